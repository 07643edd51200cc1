//! The edits that mend a fault, as data for an editor to apply.

use std::ops::Range;

/// One way to mend a fault.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fix {
    /// What it does, for a menu.
    pub title: String,
    /// What to change.
    pub change: Change,
}

/// What a [`Fix`] changes. Prompts and tasks are named in kebab-case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    /// Replaces parts of the file at fault, by their offsets in its [normalized](crate::editor::normalize) text.
    Edit(Vec<(Range<usize>, String)>),
    /// Creates the prompt of this name.
    Create(String),
    /// Makes the file at fault the prompt of this name.
    Move(String),
    /// Deletes the file at fault.
    Delete,
    /// Changes a task in the flow.
    Task(String, TaskChange),
}

/// A change to a task, in the flow's spelling.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum TaskChange {
    /// Adds this to its reads.
    AddRead(String),
    /// Gives it this option, in place of any of the same name.
    SetOption(String),
    /// Removes the option of this name.
    RemoveOption(&'static str),
}

impl Fix {
    pub(crate) fn edit(title: impl Into<String>, span: Range<usize>, text: &str) -> Self {
        Self { title: title.into(), change: Change::Edit(vec![(span, text.to_owned())]) }
    }

    pub(crate) fn write(span: Range<usize>, text: &str) -> Self {
        Self::edit(format!("Write `{text}`"), span, text)
    }

    /// Keeps the `{{` at `at` as text.
    pub(crate) fn escape(at: usize) -> Self {
        Self::edit("Keep the braces as text", at..at, "\\")
    }

    pub(crate) fn create(name: &str) -> Self {
        Self { title: format!("Create {name}.md"), change: Change::Create(name.to_owned()) }
    }

    pub(crate) fn move_to(name: &str) -> Self {
        Self { title: format!("Move it to {name}.md"), change: Change::Move(name.to_owned()) }
    }

    pub(crate) fn delete() -> Self {
        Self { title: "Delete the file".to_owned(), change: Change::Delete }
    }

    pub(crate) fn task(task: &str, change: TaskChange) -> Self {
        let name = task.replace('-', "_");
        let title = match &change {
            TaskChange::AddRead(read) => format!("Add `{read}` to the reads of `{name}`"),
            TaskChange::SetOption(option) => format!("Give `{name}` the option `{option}`"),
            TaskChange::RemoveOption(option) => format!("Remove `{option}` from `{name}`"),
        };
        Self { title, change: Change::Task(task.to_owned(), change) }
    }

    /// Removes the frontmatter's key at `span`, with all the lines of its value.
    pub(crate) fn remove_key(text: &str, span: &Range<usize>) -> Option<Self> {
        let (before, rest) = text.split_at_checked(span.start)?;
        let mut lines = rest.split_inclusive('\n');
        let (key, _) = lines.clone().next()?.split_once(':').filter(|_| before.ends_with('\n'))?;
        let first = lines.next()?.len();
        let value =
            lines.take_while(|line| line.starts_with([' ', '\t']) || line.starts_with("- "));
        let end = span.start + first + value.map(str::len).sum::<usize>();
        Some(Self::edit(format!("Remove `{key}`"), span.start..end, ""))
    }

    /// Removes the entry at `span` of a list. The only entry stays, since no list of tools means all of them.
    pub(crate) fn remove_entry(text: &str, span: &Range<usize>, name: &str) -> Option<Self> {
        text.get(span.clone()).filter(|entry| *entry == name)?;
        let (before, after) = (text[..span.start].trim_end_matches(' '), &text[span.end..]);
        let is_item = |line: Option<&str>| line.is_some_and(|it| it.trim_start().starts_with("- "));
        let span = if let Some(rest) = after.strip_prefix(',') {
            span.start..text.len() - rest.trim_start_matches(' ').len()
        } else if let Some(rest) = before.strip_suffix(',') {
            rest.len()..span.end
        } else {
            let above = before.strip_suffix('-')?.trim_end_matches(' ').strip_suffix('\n')?;
            let below = after.strip_prefix('\n')?;
            (is_item(above.lines().next_back()) || is_item(below.lines().next()))
                .then_some(above.len()..span.end)?
        };
        Some(Self::edit(format!("Remove `{name}`"), span, ""))
    }
}
