//! An error or a warning in a file, whichever checker found it, and the changes that would mend it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use preflow_build::editor::{Fault, TextEdit};
use preflow_prompt::Diagnostic;

#[derive(Clone)]
pub(crate) struct Problem {
    /// A fault of a manifest, a config or a build script has none.
    pub(crate) code: Option<String>,
    pub(crate) is_error: bool,
    /// A real path.
    pub(crate) file: PathBuf,
    /// It is absent if the whole file is at fault.
    pub(crate) span: Option<Range<usize>>,
    /// The checker's words: the message, and then any notes and help on lines of their own.
    pub(crate) text: String,
    /// What the prompt checker said, if it is that one's.
    pub(crate) of_prompt: Option<Diagnostic>,
    pub(crate) actions: Vec<Action>,
}

/// One way to mend a problem.
#[derive(Clone)]
pub(crate) struct Action {
    pub(crate) title: String,
    pub(crate) changes: Changes,
}

/// Changes to files. The edits come first, and name each file as it is before any move.
#[derive(Clone, Default)]
pub(crate) struct Changes {
    pub(crate) edits: BTreeMap<PathBuf, Vec<TextEdit>>,
    pub(crate) operations: Vec<Operation>,
}

#[derive(Clone)]
pub(crate) enum Operation {
    Create(PathBuf),
    Move(PathBuf, PathBuf),
    Delete(PathBuf),
}

impl Problem {
    pub(crate) fn new(
        is_error: bool,
        file: PathBuf,
        span: Option<Range<usize>>,
        text: String,
    ) -> Self {
        Self { code: None, is_error, file, span, text, of_prompt: None, actions: Vec::new() }
    }

    pub(crate) fn of_flow(
        file: &Path,
        Fault { code, is_error, span, text, repairs }: Fault,
    ) -> Self {
        let actions = repairs.into_iter().map(|repair| Action {
            title: repair.title,
            changes: Changes::editing(file, repair.edits),
        });
        let problem = Self::new(is_error, file.to_owned(), Some(span), text);
        Self { code: Some(code), actions: actions.collect(), ..problem }
    }

    pub(crate) fn of_prompt(file: PathBuf, span: Option<Range<usize>>, fault: Diagnostic) -> Self {
        let notes = fault.notes().iter().map(|note| format!("\nnote: {note}"));
        let help = fault.help().map(|help| format!("\nhelp: {help}"));
        let text = std::iter::once(fault.message().to_owned()).chain(notes).chain(help).collect();
        let problem = Self::new(fault.is_error(), file, span, text);
        Self { code: Some(fault.code().to_owned()), of_prompt: Some(fault), ..problem }
    }

    /// Whether it has an F code, and so is one that rustc and rust-analyzer show too.
    pub(crate) fn is_of_flow(&self) -> bool {
        self.code.is_some() && self.of_prompt.is_none()
    }

    /// What two reports of one problem share.
    pub(crate) fn identity(&self) -> (&Path, Option<usize>, &str) {
        (&self.file, self.span.as_ref().map(|span| span.start), &self.text)
    }
}

impl Changes {
    pub(crate) fn editing(file: &Path, edits: Vec<TextEdit>) -> Self {
        Self { edits: [(file.to_owned(), edits)].into(), operations: Vec::new() }
    }
}

impl From<Operation> for Changes {
    fn from(operation: Operation) -> Self {
        Self { edits: BTreeMap::new(), operations: vec![operation] }
    }
}
