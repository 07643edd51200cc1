//! Completes the keys and values of frontmatter. A value is offered only once it has passed the checks.

use std::ops::Range;

use super::{Completion, Offer, OfferKind};
use crate::frontmatter::{self, Flow, same_key};
use crate::set::Slot;
use crate::source::{Source, lines};
use crate::{Code, Diagnostic, File, Interface, Task};

/// Each key, what it does, and whether it does so only in a task's own prompt.
const KEYS: [(&str, &str, bool); 15] = [
    ("label", "the task's name in progress and for the planner", true),
    ("description", "what it is for, shown in progress and to the planner", false),
    ("model", "a hint or a list of hints, looked up in the agent's `models` table", true),
    ("effort", "how hard the model is to think: a hint or a list of hints", true),
    ("tools", "all the tools that the task may use", true),
    ("disallowedTools", "tools that the task may not use, whatever is allowed", true),
    ("report", "`false` makes the whole reply the task's value", true),
    ("literal", "the tags to keep as text: `code`, `all` or a list of names", false),
    ("waive", "rules of the scan to waive, each with its reason", false),
    ("type", "the task's name, which must agree with the flow", true),
    ("dependsOn", "some tasks that it waits for, which must agree with the flow", true),
    ("seed", "whether it is the planner, which must agree with the flow", true),
    ("sink", "whether it is the sink, which must agree with the flow", true),
    ("optional", "whether it is optional, which must agree with the flow", true),
    ("runnerSeeded", "whether it is seeded, which must agree with the flow", true),
];

/// One name for each thing that a built-in tool can do.
const TOOLS: [&str; 8] = ["Read", "Glob", "Grep", "Write", "Edit", "Bash", "WebFetch", "WebSearch"];

/// The key of the frontmatter at `offset`, and what it does.
pub fn key_at(text: &str, offset: usize) -> Option<(Range<usize>, &'static str)> {
    let (start, line) = header(text).find(|(start, line)| offset <= start + line.len())?;
    let (key, _) = line.split_once(':')?;
    let (_, meaning, _) = KEYS.iter().find(|(known, ..)| same_key(known, key))?;
    (start..=start + key.len()).contains(&offset).then_some((start..start + key.len(), meaning))
}

/// The lines of the frontmatter, which need not be closed yet.
fn header(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let mut lines =
        lines(text).chain([(text.len(), "")]).skip_while(|(_, it)| it.trim().is_empty());
    let is_open = lines.next().is_some_and(|(_, first)| first.trim() == "---");
    lines.take_while(move |(_, line)| is_open && !["---", "..."].contains(&line.trim_end()))
}

/// Gives nothing if `offset` is not in the frontmatter. `base` is the file that this one overrides.
pub(super) fn complete(
    interface: &Interface,
    file: &File,
    base: Option<&File>,
    text: &str,
    offset: usize,
) -> Option<Completion> {
    let (start, _) = header(text).find(|(at, line)| (*at..=at + line.len()).contains(&offset))?;
    let typed = text.get(start..offset)?;
    let name = File::canonical_name(&file.name);
    let tasks = interface.tasks.iter().filter(|task| task.prompt_name() == Some(&name)).collect();
    let trial = Trial { flow: Flow::new(interface), tasks, base };
    let keys = header(text).filter_map(|(at, line)| Some((at, line.split_once(':')?.0)));
    let keys = keys.filter(|(_, key)| key.starts_with(char::is_alphabetic));
    if !typed.contains(':') && !typed.starts_with([' ', '-', '#']) {
        let given = Vec::from_iter(keys.filter(|&(at, _)| at != start).map(|(_, key)| key));
        return Some(Completion { start, offers: trial.keys(&given) });
    }
    let Some((from, key)) = keys.take_while(|&(at, _)| at <= start).last() else {
        return Some(Completion::default());
    };
    let is_word = |c: char| c.is_alphanumeric() || "_-".contains(c);
    let start = start + typed.trim_end_matches(is_word).len();
    let given = Vec::from_iter(text.get(from + key.len()..start)?.split(|c| !is_word(c)));
    let mut offers = trial.values(key);
    offers.retain(|offer| !given.contains(&offer.label.as_str()));
    Some(Completion { start, offers })
}

/// Tries entries out as the frontmatter of one file.
struct Trial<'a> {
    flow: Flow<'a>,
    /// Those whose prompt it is.
    tasks: Vec<&'a Task>,
    base: Option<&'a File>,
}

impl Trial<'_> {
    fn keys(&self, given: &[&str]) -> Vec<Offer> {
        let is_valid = |&&(key, _, needs_task): &&(&str, &str, bool)| {
            !given.iter().any(|it| same_key(key, it))
                && (!needs_task || !self.tasks.is_empty())
                && (key != "report" || self.accepts(key, "false"))
        };
        let offer =
            |&(key, meaning, _): &(&str, &str, bool)| Offer::new(key, OfferKind::Field, meaning);
        KEYS.iter().filter(is_valid).map(offer).collect()
    }

    fn values(&self, key: &str) -> Vec<Offer> {
        let known = KEYS.iter().map(|(known, ..)| *known).find(|known| same_key(known, key));
        let words = |words: &[&str]| Vec::from_iter(words.iter().map(|&word| word.to_owned()));
        let (kind, candidates) = match known.unwrap_or_default() {
            "tools" | "disallowedTools" => {
                let further = self.tools_of_base().into_iter().filter(|it| !TOOLS.contains(&&**it));
                (OfferKind::Function, words(&TOOLS).into_iter().chain(further).collect())
            }
            "type" | "dependsOn" => {
                let tasks = self.flow.interface.tasks.iter();
                (OfferKind::Function, tasks.map(|task| task.name.clone()).collect())
            }
            "literal" => (OfferKind::Variant, words(&["code", "all"])),
            "report" | "seed" | "sink" | "optional" | "runnerSeeded" => {
                (OfferKind::Variant, words(&["true", "false"]))
            }
            _ => return Vec::new(),
        };
        // To disallow one more tool is always valid, though an override must keep those of its base too.
        let is_valid =
            |value: &String| known == Some("disallowedTools") || self.accepts(key, value);
        candidates.into_iter().filter(is_valid).map(|value| Offer::new(value, kind, "")).collect()
    }

    fn tools_of_base(&self) -> Vec<String> {
        let read = |base: &File| frontmatter::read(&Source::new("", &base.text), &mut Vec::new());
        let header = self.base.and_then(read).unwrap_or_default();
        header.frontmatter.tools().allowed().unwrap_or_default().to_vec()
    }

    fn accepts(&self, key: &str, value: &str) -> bool {
        let text = format!("---\n{key}: {value}\n---\n").into();
        let (file, mut faults) =
            (File { name: String::new(), path: String::new(), text }, Vec::new());
        for task in &self.tasks {
            if let Some(mut opened) = Slot::of(&file, self.base).open(&mut faults) {
                opened.check_header(&self.flow, task, &mut faults);
            }
        }
        // One tool need not be a way to write, since it is not the whole list.
        faults.iter().map(Diagnostic::code).all(|code| code == Code::NoWayToWrite.as_str())
    }
}
