//! A flow's errors and their fixes, with offsets in the place of spans.

use std::ops::Range;

use preflow_prompt::TaskChange;

use super::layout::Layout;
use super::{Analysis, Cursor, Need, TextEdit, range};
use crate::diagnostic::{Diagnostic, Edit, Fix};
use crate::model::Node;

/// An error or a warning.
#[derive(Clone)]
pub struct Fault {
    /// Such as `F021`.
    pub code: String,
    /// False for a warning.
    pub is_error: bool,
    /// The tokens at fault.
    pub span: Range<usize>,
    /// The build's text after the code: the message, and then any notes and help on lines of their own.
    pub text: String,
    /// The edits that would mend it, the likeliest first.
    pub repairs: Vec<Repair>,
}

/// One way to mend a fault.
#[derive(Clone)]
pub struct Repair {
    /// What it does, for a menu.
    pub title: String,
    /// What to change.
    pub edits: Vec<TextEdit>,
}

impl Fault {
    /// `open` is the flow's first bracket, which stands in where there is no token to point at.
    pub(super) fn of(diagnostic: &Diagnostic, layout: &Layout, open: &Range<usize>) -> Self {
        let repair = |Fix { title, edits }: &Fix| {
            let edits = edits.iter().map(|edit| text_edit(edit, layout)).collect::<Option<_>>()?;
            Some(Repair { title: title.clone(), edits })
        };
        let span = Some(range(diagnostic.place)).filter(|span| span.start >= open.start);
        Self {
            is_error: diagnostic.is_error(),
            repairs: diagnostic.fixes.iter().filter_map(repair).collect(),
            ..Self::of_message(&diagnostic.to_string(), span.unwrap_or(open.clone()))
        }
    }

    /// The error whose whole text, as the build prints it, is `message`.
    pub fn of_message(message: &str, span: Range<usize>) -> Self {
        let (code, text) = message.split_once(' ').unwrap_or_default();
        let code = code.trim_matches(['[', ']']).to_owned();
        Self { code, is_error: true, span, text: text.to_owned(), repairs: Vec::new() }
    }
}

fn text_edit(edit: &Edit, layout: &Layout) -> Option<TextEdit> {
    match edit {
        Edit::Replace(place, text) => Some((range(*place), text.clone())),
        Edit::Respell(place, name) => Some(layout.respell(range(*place), name)),
        Edit::Append(place, text) => Some((range(*place).end..range(*place).end, text.clone())),
        Edit::RemoveEntry(place) => layout.remove_entry(range(*place).start),
        Edit::SetRead(task, read) => layout.set_read(range(*task).start, read),
        Edit::SetOption(item, option) => layout.set_option(range(*item).start, option),
        Edit::RemoveOption(item, option) => layout.remove_option(range(*item).start, option),
    }
}

impl Analysis {
    /// The edit by which a prompt's fix changes the task of this name, in kebab-case.
    pub fn change_task(&self, task: &str, change: &TaskChange) -> Option<TextEdit> {
        let (flow, task) = (&self.compiled.flow, self.task_named(task)?);
        let name = self.nodes[task].start;
        match change {
            TaskChange::SetOption(option) => self.layout.set_option(name, option),
            TaskChange::RemoveOption(option) => self.layout.remove_option(name, option),
            // As completion would offer it: with a `?` if it may be absent, and not at all if it makes a cycle.
            TaskChange::AddRead(read) => {
                let blocks_before =
                    |block| flow.nodes[..block].iter().filter(|it| it.task().is_none()).count();
                let Node { name: task, scope, .. } = &flow.nodes[task];
                let cursor = Cursor {
                    task: Some(task.clone()),
                    block: scope.map(blocks_before),
                    ..Cursor::default()
                };
                let mut reads =
                    self.offers(&cursor, &Need::Read).into_iter().map(|offer| offer.label);
                self.layout.set_read(
                    name,
                    &reads.find(|it| it.trim_end_matches('?').replace("r#", "") == *read)?,
                )
            }
        }
    }
}
