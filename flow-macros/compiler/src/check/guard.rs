//! The words of a guarded program, as far as they can be checked without a proof.

use super::task::given;
use super::{Checker, Result};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Name, Read, Ty};
use crate::syntax::{self, Group};

impl Checker<'_> {
    pub(super) fn check_guard(&mut self) {
        let source = self.source;
        if !source.program.guarded {
            return self.refuse_guarded_words();
        }
        for node in &source.nodes {
            if let syntax::Kind::Task(task) = &node.kind {
                self.diagnostics.extend(misuse(task));
            }
        }
        let secrets = self.flow.slots.iter().filter(|slot| matches!(slot.ty, Ty::Secret(_)));
        self.diagnostics.extend(secrets.filter_map(|slot| {
            let message = "a secret cannot be `#[untrusted]`, since no task may read it";
            let misused = Diagnostic::new(Code::MisusedSecret, slot.attributes.untrusted?, message);
            Some(misused.help("remove the attribute, or make the input a `String`"))
        }));
    }

    /// They are all one mistake.
    fn refuse_guarded_words(&mut self) {
        let (Some(name), Some(&(word, place))) =
            (&self.source.program.name, self.source.guarded_words.first())
        else {
            return;
        };
        let message = format!("`{word}` protects nothing unless the program is `guarded`");
        self.unknown(&Name::new(proc_macro2::Ident::new("guarded", place.start)), |_| {
            Diagnostic::new(Code::NotGuarded, place, message)
                .help(format!("write `program {name} {{ guarded }}`"))
                .or_set(name, "guarded")
        });
    }

    /// Every task sees a trait without reading it, unless a stranger wrote it.
    pub(super) fn read_of_trait(&mut self, read: &syntax::Read) -> Result<Read> {
        let slot = self.known_setting(Group::Traits, &read.name, read.place)?;
        if self.flow.slots[slot].untrusted
            || self.flow.program.untrusted && !self.flow.program.guarded
        {
            return Ok(Read { slot, mode: read.mode, place: read.place });
        }
        let needless = Diagnostic::new(Code::Syntax, read.place, "only an untrusted trait is read");
        Err(self.report(needless.help("remove it; every task sees the other traits").or_remove()))
    }
}

fn misuse(task: &syntax::Task) -> Option<Diagnostic> {
    let (name, options) = (&task.name, &task.options);
    let refuse = |option, message: String, help: &str| {
        Some(Diagnostic::new(Code::BreaksGuard, given(task, option), message).help(help))
    };
    match &options.unreviewed {
        _ if options.planner => refuse(
            "planner",
            "a guarded program has no planner, which could change the order that the proof rests on".to_owned(),
            "make it a `task` that owns a choice, and test that in each `when`",
        ),
        _ if options.vets && options.is_agent() => refuse(
            "vets",
            format!("an agent does `{name}`, and only Rust can vet a value"),
            "remove it, and let a Rust task with `vets` read its key",
        ),
        Some(_) if options.is_agent() => refuse(
            "unreviewed",
            format!("an agent does `{name}`, and only a Rust task can be `unreviewed`"),
            "let the agent own a proposal, and a Rust task act on it",
        ),
        Some(_) if options.run.is_some() && !options.acts => refuse(
            "unreviewed",
            format!("`{name}` does not act, so it needs no `unreviewed`"),
            "add `acts`, or remove it",
        ),
        Some(reason) if reason.value.trim().is_empty() => refuse(
            "unreviewed",
            "this `unreviewed` gives no reason".to_owned(),
            "say why a stranger's text can do no harm here",
        ),
        _ => None,
    }
}
