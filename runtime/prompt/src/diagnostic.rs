//! An error or warning about a prompt, and its rustc-style text.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use crate::sanitize::sanitize;
use crate::{Code, Fix};

/// A file stops being checked after this many faults, which keeps the work linear in its size.
pub(crate) const MAX_PER_FILE: usize = 20;

/// How many bytes of a line an excerpt may hold on either side of the fault.
const MAX_EXCERPT_CONTEXT: usize = 2000;

/// An error or a warning. `Display` gives the whole text, with the place and an excerpt.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic(Box<Inner>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Inner {
    code: Code,
    error: bool,
    message: String,
    path: Option<String>,
    place: Option<Place>,
    label: Option<String>,
    help: Option<String>,
    notes: Vec<String>,
    fixes: Vec<Fix>,
    item: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Place {
    line: usize,
    column: usize,
    span: Range<usize>,
    /// The line, and the part of it at fault. Absent when the fault lies too far to the right.
    excerpt: Option<(String, Range<usize>)>,
}

/// What two diagnostics share if they are of one fault, whichever task each was found for.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct Identity(Code, Option<String>, Option<Place>);

impl Diagnostic {
    pub(crate) fn identity(&self) -> Identity {
        Identity(self.0.code, self.0.path.clone(), self.0.place.clone())
    }

    /// A diagnostic with no place yet.
    pub fn new(code: Code, message: impl AsRef<str>) -> Self {
        Diagnostic(Box::new(Inner {
            code,
            error: !code.is_warning(),
            message: sanitize(message.as_ref()),
            path: None,
            place: None,
            label: None,
            help: None,
            notes: Vec::new(),
            fixes: Vec::new(),
            item: None,
        }))
    }

    /// Names the file at fault.
    #[must_use]
    pub fn in_file(mut self, path: &str) -> Self {
        self.0.path = Some(sanitize(path));
        self
    }

    /// Says how to fix it.
    #[must_use]
    pub fn with_help(mut self, help: impl AsRef<str>) -> Self {
        self.0.help = Some(sanitize(help.as_ref()));
        self
    }

    /// Adds a fact that the reader needs.
    #[must_use]
    pub fn with_note(mut self, note: impl AsRef<str>) -> Self {
        self.0.notes.push(sanitize(note.as_ref()));
        self
    }

    /// The same fault, as one that stops nothing.
    #[must_use]
    pub fn into_warning(mut self) -> Self {
        self.0.error = false;
        self
    }

    /// The words beside the carets.
    pub(crate) fn with_label(mut self, label: impl AsRef<str>) -> Self {
        self.0.label = Some(sanitize(label.as_ref()));
        self
    }

    /// Offers each of these, the likeliest first.
    pub(crate) fn with_fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.0.fixes.extend(fixes);
        self
    }

    /// Names the task or template that a fault in no file is about.
    pub(crate) fn of_item(mut self, name: &str) -> Self {
        self.0.item = Some(name.to_owned());
        self
    }

    /// Points at `span` of `text`. Only the span's first line is shown.
    pub(crate) fn at(mut self, path: &str, text: &str, span: Range<usize>) -> Self {
        let start = text.floor_char_boundary(span.start);
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let rest = &text[start..text.floor_char_boundary(start + MAX_EXCERPT_CONTEXT)];
        let rest = rest.split('\n').next().unwrap_or_default();
        let (marked, after) =
            rest.split_at(rest.floor_char_boundary(span.end.saturating_sub(start)));
        let before = &text[line_start..start];
        let excerpt = (before.len() <= MAX_EXCERPT_CONTEXT).then(|| {
            let [before, marked, after] = [before, marked, after].map(sanitize);
            (format!("{before}{marked}{after}"), before.len()..before.len() + marked.len())
        });
        let line = text[..line_start].matches('\n').count() + 1;
        self.0.place = Some(Place { line, column: before.chars().count() + 1, span, excerpt });
        self.in_file(path)
    }

    /// The stable code, such as `P001`.
    pub fn code(&self) -> &'static str {
        self.0.code.as_str()
    }

    /// False for a warning.
    pub fn is_error(&self) -> bool {
        self.0.error
    }

    /// Whether its code is one that never stops anything.
    pub(crate) fn is_always_warning(&self) -> bool {
        self.0.code.is_warning()
    }

    /// What is wrong, in one line, without the code or the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The explanation and the fix, in one line.
    pub fn help(&self) -> Option<String> {
        match (&self.0.label, &self.0.help) {
            (Some(label), Some(help)) => Some(format!("{label}; {help}")),
            (label, help) => label.clone().or_else(|| help.clone()),
        }
    }

    /// The file at fault.
    pub fn path(&self) -> Option<&str> {
        self.0.path.as_deref()
    }

    /// The line and the column in characters, both from 1.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.0.place.as_ref().map(|place| (place.line, place.column))
    }

    /// The bytes at fault, in the file's [normalized](crate::editor::normalize) text.
    pub fn span(&self) -> Option<Range<usize>> {
        self.0.place.as_ref().map(|place| place.span.clone())
    }

    /// The task or template that it is about, in kebab-case, if the fault is in no file.
    pub fn item(&self) -> Option<&str> {
        self.0.item.as_deref()
    }

    /// Further facts, one a line.
    pub fn notes(&self) -> &[String] {
        &self.0.notes
    }

    /// The edits that would mend it.
    pub fn fixes(&self) -> &[Fix] {
        &self.0.fixes
    }

    fn located<'a>(&'a self, group: Group<'a>) -> Group<'a> {
        let Inner { path, place, label, .. } = &*self.0;
        let group = match (path, place) {
            (Some(path), Some(Place { line, excerpt: Some((text, span)), .. })) => {
                let carets = AnnotationKind::Primary.span(span.clone()).label(label.as_deref());
                return group.element(
                    Snippet::source(text).line_start(*line).path(path).annotation(carets),
                );
            }
            (Some(path), Some(place)) => {
                group.element(Origin::path(path).line(place.line).char_column(place.column))
            }
            (Some(path), None) => group.element(Origin::path(path)),
            (None, _) => group,
        };
        group.elements(label.iter().map(|label| Level::NOTE.message(label)))
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let title = level.primary_title(format!("[{}] {}", self.code(), self.message()));
        let group = self
            .located(Group::with_title(title))
            .elements(self.0.notes.iter().map(|note| Level::NOTE.message(note)))
            .elements(self.0.help.iter().map(|help| Level::HELP.message(help)));
        f.write_str(&Renderer::plain().render(&[group]))
    }
}

impl std::error::Error for Diagnostic {}

/// "`a`, `b` and `c`", cut short when there are many.
pub fn listing<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MAX_SHOWN: usize = 12;
    let mut names = names.into_iter();
    let mut shown: Vec<String> =
        names.by_ref().take(MAX_SHOWN).map(|name| format!("`{name}`")).collect();
    let last = match names.count() {
        0 => shown.pop().unwrap_or_else(|| "nothing".to_owned()),
        more => format!("{more} more"),
    };
    if shown.is_empty() { last } else { format!("{} and {last}", shown.join(", ")) }
}

/// The start of a user's text, for quoting in a message.
pub fn clip(text: &str) -> String {
    match text.char_indices().enumerate().find(|&(count, (_, c))| count == 80 || c == '\n') {
        Some((_, (at, _))) => format!("{}…", &text[..at]),
        None => text.to_owned(),
    }
}
