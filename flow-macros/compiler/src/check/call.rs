//! The two ends of a call, as far as one flow shows them: its arguments, and a program's `returns`.

use std::collections::HashSet;

use super::{Checker, Result};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Argument, Call, NodeId, Origin, Passed, Path};
use crate::syntax;

impl Checker<'_> {
    /// The task keeps its call despite a bad argument, so that the import of the callee counts as used.
    pub(super) fn call(&mut self, id: NodeId, written: &syntax::Call) -> Result<()> {
        let mut seen = HashSet::new();
        let argument = |syntax::Argument { group, name, value, place }: &syntax::Argument| {
            if !seen.insert(group.spell(&name.text)) {
                let message = format!("the argument `{}` is given twice", group.spell(&name.text));
                let twice = Diagnostic::new(Code::DeclaredTwice, name, message);
                return Err(self.report(twice.help("keep one of them").or_remove()));
            }
            let value = match value {
                Passed::Literal(tokens) => Passed::Literal(tokens.clone()),
                Passed::Path(path) => Passed::Path(self.passed(id, path)?),
            };
            Ok(Argument {
                group: *group,
                name: name.clone(),
                value,
                place: *place,
                absent: None,
                tainted: None,
            })
        };
        let (mut arguments, mut outcome) = (Vec::new(), Ok(()));
        for checked in written.arguments.iter().map(argument) {
            outcome = outcome.and(checked.map(|it| arguments.push(it)));
        }
        let (module, place) = (written.module.clone(), written.place);
        let call = Call { module, place, arguments, tainted_files: None };
        self.task_mut(id, |task| task.call = Some(call));
        outcome
    }

    fn passed(&mut self, id: NodeId, written: &syntax::Path) -> Result<Path> {
        let (scope, first) = (self.flow.nodes[id].scope, &written.first);
        let is_variant = written.rest.is_empty() && first.text.starts_with(char::is_uppercase);
        if is_variant && self.value(scope, &first.text).is_none() {
            let message = format!("no key or input is called `{first}`");
            let help = format!("for a variant, write its type too: `Type::{first}`");
            return Err(self.report(Diagnostic::new(Code::UnknownKey, first, message).help(help)));
        }
        self.path(id, scope, written).map(|(path, _)| path)
    }

    pub(super) fn resolve_returns(&mut self) {
        let Some(name) = &self.source.program.returns else { return };
        match self.known_value(None, name) {
            Ok(slot) if self.flow.slots[slot].origin == Origin::Key => {
                self.flow.returns = Some(slot)
            }
            Ok(_) => {
                let message = format!("a program returns a key, and `{name}` is an input");
                let input = Diagnostic::new(Code::UnknownKey, name, message);
                self.report(input.help("name the key of one of its tasks"));
            }
            Err(_) => {}
        }
    }
}
