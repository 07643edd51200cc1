//! What the compiler has to say about a flow, and the catalogue of its codes.

use std::fmt::{self, Display};

use proc_macro2::Span;

/// The kind of a mistake. Each number is stable, and has a section in `docs/errors.md`. F032 to F036 and F044 are
/// for calls, which rustc checks, so their texts are in the runtime's `bindings`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Code {
    Syntax = 1,
    DeclaredTwice = 2,
    ReservedName = 3,
    UnknownTask = 4,
    UnknownKey = 5,
    UnknownFlagOrTrait = 6,
    UnknownField = 7,
    UnknownVariant = 8,
    UnknownOption = 9,
    BadOption = 10,
    UnsupportedType = 11,
    UnsupportedAttribute = 12,
    BadDefault = 13,
    WrongType = 14,
    NotRead = 15,
    Cycle = 16,
    OwnersDisagree = 17,
    SecondSinkOrPlanner = 18,
    WaitsForSeeded = 19,
    AlwaysReadsPlainly = 20,
    AbsentRead = 21,
    ProducedTwice = 22,
    NeverRuns = 23,
    BadBlock = 24,
    BadPrev = 25,
    MisusedSecret = 26,
    PastLimit = 27,
    BadConfirm = 28,
    UselessExclusion = 29,
    ProgramsClash = 30,
    NotEmbedded = 31,
    UnknownTool = 37,
    ToolEdits = 38,
    UnusedTool = 39,
    Tainted = 40,
    NotGuarded = 41,
    BreaksGuard = 42,
    BadHandoffs = 43,
}

impl Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[F{:03}]", *self as u8)
    }
}

/// A run of the user's tokens. Stable Rust cannot join two spans, so both ends are kept.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub(crate) start: Span,
    pub(crate) end: Span,
}

impl Place {
    pub(crate) fn to(self, last: impl Into<Self>) -> Self {
        Self { start: self.start, end: last.into().end }
    }
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self { start: span, end: span }
    }
}

/// One way to mend a mistake, for an editor to apply.
#[derive(Clone, Debug)]
pub struct Fix {
    /// What it does, for a menu.
    pub title: String,
    /// What to change.
    pub edits: Vec<Edit>,
}

/// A change to the flow's text. The place of a task or a program is that of its name.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Writes this in place of some tokens.
    Replace(Place, String),
    /// Writes this name in place of a word, or inside a string's quotes.
    Respell(Place, String),
    /// Writes this after some tokens.
    Append(Place, String),
    /// Removes the entry of a list that holds this place, and its comma.
    RemoveEntry(Place),
    /// Gives a task this read, in place of any of the same key.
    SetRead(Place, String),
    /// Gives an item this option, in place of any of the same name.
    SetOption(Place, String),
    /// Removes an item's option.
    RemoveOption(Place, &'static str),
}

impl Fix {
    pub(crate) fn new(title: impl Into<String>, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self { title: title.into(), edits: edits.into_iter().collect() }
    }
}

/// An error or a warning. `Display` gives the text that rustc shows.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub(crate) code: Code,
    pub(crate) place: Place,
    message: Box<str>,
    notes: Vec<String>,
    help: Option<String>,
    /// The edits that would mend it, the likeliest first.
    pub fixes: Vec<Fix>,
}

impl Diagnostic {
    pub(crate) fn new(code: Code, place: impl Into<Place>, message: impl Into<String>) -> Self {
        let (place, message) = (place.into(), message.into().into());
        Self { code, place, message, notes: Vec::new(), help: None, fixes: Vec::new() }
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub(crate) fn notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn fix(self, title: impl Into<String>, edit: Edit) -> Self {
        self.fixes([Fix::new(title, [edit])])
    }

    pub(crate) fn fixes(mut self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        self.fixes.extend(fixes);
        self
    }

    /// Offers to write `text` in the place of the tokens at fault.
    pub(crate) fn or_write(self, text: impl Display) -> Self {
        let edit = Edit::Replace(self.place, text.to_string());
        self.fix(format!("Write `{text}`"), edit)
    }

    /// Says to write `text` in the place of the tokens at fault, and offers to.
    pub(crate) fn write(self, text: impl Display) -> Self {
        self.help(format!("write `{text}`")).or_write(text)
    }

    /// Offers to remove the entry of a list that is at fault.
    pub(crate) fn or_remove(self) -> Self {
        let edit = Edit::RemoveEntry(self.place);
        self.fix("Remove it", edit)
    }

    /// Offers to remove the tokens at fault, and nothing around them.
    pub(crate) fn or_erase(self) -> Self {
        let edit = Edit::Replace(self.place, String::new());
        self.fix("Remove it", edit)
    }

    /// Offers to give an option to the task, tool or program whose name is at `item`.
    pub(crate) fn or_set(self, item: impl Into<Place>, option: impl Display) -> Self {
        self.fix(format!("Add `{option}`"), Edit::SetOption(item.into(), option.to_string()))
    }

    /// Asks whether the word at fault was meant to be `name`, and offers to make it so.
    pub(crate) fn meant(self, name: &str) -> Self {
        let edit = Edit::Respell(self.place, name.to_owned());
        self.help(format!("did you mean `{name}`?")).fix(format!("Write `{name}`"), edit)
    }

    /// Offers the candidate that `name` was most likely meant to be, or else lists them.
    pub(crate) fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        match preflow_prompt::nearest(name, known.iter().copied()) {
            Some(nearest) => self.meant(nearest),
            None if known.is_empty() => self,
            None => self.help(format!("expected {}", list(known, "or"))),
        }
    }

    /// Offers `help` if nothing better has been offered.
    pub(crate) fn or_help(mut self, help: impl Into<String>) -> Self {
        self.help.get_or_insert_with(|| help.into());
        self
    }

    /// Its text up to the help, and the help.
    pub(crate) fn split_help(mut self) -> (String, String) {
        let help = self.help.take().unwrap_or_default();
        (self.to_string(), help)
    }

    /// Whether the flow is refused for it.
    pub fn is_error(&self) -> bool {
        !matches!(self.code, Code::UselessExclusion | Code::UnusedTool)
    }
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.code, self.message)?;
        self.notes.iter().try_for_each(|note| write!(f, "\n{note}"))?;
        self.help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

/// Names in a sentence: "`a`, `b` or `c`". A long list is cut short.
pub(crate) fn list(names: impl IntoIterator<Item = impl Display>, last_word: &str) -> String {
    const MAX_LISTED: usize = 16;
    let mut names = names.into_iter();
    let mut shown: Vec<_> =
        names.by_ref().take(MAX_LISTED).map(|name| format!("`{name}`")).collect();
    if let more @ 1.. = names.count() {
        shown.push(format!("{more} more"));
    }
    join(shown, last_word)
}

/// Phrases in a sentence: "a, b and c".
pub(crate) fn join(mut phrases: Vec<String>, last_word: &str) -> String {
    let last = phrases.pop().unwrap_or_default();
    if phrases.is_empty() { last } else { format!("{} {last_word} {last}", phrases.join(", ")) }
}
