//! The options that an item could be given. A task's are found by trying each on a small flow.

use preflow_prompt::editor::{Offer, OfferKind};

use super::{Analysis, Cursor};
use crate::diagnostic::Code;
use crate::syntax::{self, item, task, tool};

impl Analysis {
    /// Those of the item that starts with `keyword`. `owns` says whether it has a key.
    pub(super) fn options(&self, cursor: &Cursor, keyword: &str, owns: bool) -> Vec<Offer> {
        let known: &[_] = match keyword {
            "program" => &item::PROGRAM_OPTIONS,
            "template" => &item::TEMPLATE_OPTIONS,
            "tool" => &tool::OPTIONS,
            _ => &task::OPTIONS,
        };
        let flow = &self.compiled.flow;
        let is_given = |name: &str| cursor.given.iter().any(|it| it == name);
        let with_example = |&(name, example): &(&str, Option<&str>)| match example {
            Some(example) => format!("{name}: {example}"),
            None => name.to_owned(),
        };
        let given =
            Vec::from_iter(known.iter().filter(|(name, _)| is_given(name)).map(with_example));
        let refusals = |further: Option<String>| {
            let options = Vec::from_iter(given.iter().cloned().chain(further)).join(", ");
            self.refusals(cursor, keyword, owns, &options)
        };
        let mut others =
            flow.tasks().filter(|&(id, _)| Some(&flow.nodes[id].name) != cursor.task.as_ref());
        let (has_sink, before) = (others.any(|(_, task)| task.options.sink), refusals(None));
        let is_valid = |option: &&(&str, Option<&str>)| {
            !(is_given(option.0) || option.0 == "sink" && has_sink)
                && refusals(Some(with_example(option))) <= before
        };
        let offer = |option: &(&str, Option<&str>)| {
            Offer::new(option.0, OfferKind::Keyword, with_example(option))
        };
        known.iter().filter(is_valid).map(offer).collect()
    }

    /// How many errors the checker has for these options on such an item, whatever their values name.
    fn refusals(&self, cursor: &Cursor, keyword: &str, owns: bool, options: &str) -> usize {
        let program = &self.compiled.flow.program;
        let settings = if program.guarded {
            "guarded"
        } else if program.isolated {
            "isolated"
        } else {
            ""
        };
        let key = if owns { "-> key: String" } else { "" };
        let item = match keyword {
            "template" => return 0,
            "program" => String::new(),
            "tool" => format!("tool it() {{ {options} }}"),
            _ if cursor.block.is_some() => {
                format!("for item in list {{ {keyword} it {key} {{ {options} }} }}")
            }
            _ => format!("{keyword} it {key} {{ {options} }}"),
        };
        let text = format!(
            "program trial {{ {} }} {item}",
            if item.is_empty() { options } else { settings }
        );
        let mut faults = Vec::new();
        crate::check::check(
            &syntax::parse(text.parse().unwrap_or_default(), &mut faults),
            &mut faults,
        );
        let codes = [Code::BadOption, Code::BadBlock, Code::NotGuarded, Code::BreaksGuard];
        faults.iter().filter(|fault| codes.contains(&fault.code)).count()
    }
}
