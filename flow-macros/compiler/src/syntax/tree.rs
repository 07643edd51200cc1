//! A flow as it was written. No name has been looked up yet.

use std::collections::HashSet;
use std::fmt::{self, Display};
use std::time::Duration;

use proc_macro2::{Ident, Span, TokenStream};

use super::{Condition, Path};
use crate::diagnostic::Place;

/// A name, and where it was written.
#[derive(Clone, Debug)]
pub struct Name {
    pub(crate) ident: Ident,
    /// Without `r#`.
    pub text: String,
}

impl Name {
    pub(crate) fn new(ident: Ident) -> Self {
        let text = ident.to_string();
        Self { text: text.strip_prefix("r#").map(str::to_owned).unwrap_or(text), ident }
    }

    pub(crate) fn span(&self) -> Span {
        self.ident.span()
    }

    /// As it is spelled outside Rust.
    pub fn dashed(&self) -> String {
        self.text.replace('_', "-")
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.ident.fmt(f)
    }
}

impl From<&Name> for Place {
    fn from(name: &Name) -> Self {
        name.span().into()
    }
}

#[derive(Clone, Default)]
pub(crate) struct Flow {
    pub program: Program,
    pub settings: Vec<Settings>,
    pub types: Vec<TypeItem>,
    /// In the order of the source, each block before what it holds.
    pub nodes: Vec<Node>,
    pub templates: Vec<Template>,
    pub tools: Vec<Tool>,
    /// Each word that means something only in a guarded program, and where it is.
    pub guarded_words: Vec<(&'static str, Place)>,
    pub unparsed: Unparsed,
}

/// What the items that could not be parsed might have declared.
#[derive(Clone, Debug, Default)]
pub(crate) struct Unparsed {
    /// Every word in them. Such a name is not reported as unknown.
    pub words: HashSet<String>,
    /// The types that they would have made, which get a stub.
    pub types: Vec<Name>,
    /// The templates, whose functions get a stub.
    pub templates: Vec<Name>,
    /// The keys, which keep their fields in `Values`.
    pub keys: Vec<Name>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Program {
    pub name: Option<Name>,
    pub description: String,
    pub state: Option<TokenStream>,
    pub detect: Option<Function>,
    pub returns: Option<Name>,
    /// Also true of a guarded program.
    pub isolated: bool,
    pub guarded: bool,
    pub untrusted: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Attributes {
    /// The doc comment.
    pub description: String,
    /// The doc comment and whatever else goes on the generated item as it is.
    pub kept: TokenStream,
    /// The first that is neither a doc comment nor `#[schemars]`.
    pub first: Option<Place>,
    /// Each derive's last segment, and its whole path.
    pub derives: Vec<(String, TokenStream)>,
    pub rename: Option<Text>,
    pub rename_all: Option<Text>,
    pub rename_all_fields: Option<Text>,
    pub tag: Option<Text>,
    /// Its `#[schemars]` attributes, whole.
    pub schemars: TokenStream,
    /// What those say.
    pub hints: Vec<Hint>,
    /// Its `#[untrusted]`.
    pub untrusted: Option<Place>,
}

/// One setting in a `#[schemars(…)]`.
#[derive(Clone, Debug)]
pub(crate) struct Hint {
    pub name: Name,
    /// Its `min` and `max`, where they are literals.
    pub ends: [Option<Numeral>; 2],
}

/// A number literal, whose value depends on the type that it meets.
#[derive(Clone, Debug)]
pub(crate) struct Numeral {
    /// In base 10, with its sign and no `_`.
    pub digits: String,
    pub place: Place,
}

/// A string literal.
#[derive(Clone, Debug)]
pub(crate) struct Text {
    pub value: String,
    pub span: Span,
}

/// One of the three blocks that a run starts from.
#[derive(Clone)]
pub(crate) struct Settings {
    pub group: Group,
    pub keyword: Span,
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    Inputs,
    Traits,
    Flags,
}

impl Group {
    pub(crate) const ALL: [Self; 3] = [Self::Inputs, Self::Traits, Self::Flags];

    pub(crate) fn keyword(self) -> &'static str {
        ["inputs", "traits", "flags"][self as usize]
    }

    pub(crate) fn member(self) -> &'static str {
        ["input", "trait", "flag"][self as usize]
    }

    /// A member as a condition, a prompt or a call spells it.
    pub(crate) fn spell(self, name: &str) -> String {
        if self == Self::Inputs { name.to_owned() } else { format!("{}.{name}", self.keyword()) }
    }

    pub(crate) fn type_name(self) -> &'static str {
        ["Inputs", "Traits", "Flags"][self as usize]
    }
}

#[derive(Clone)]
pub(crate) struct Field {
    pub attributes: Attributes,
    pub name: Name,
    pub ty: Type,
    pub default: Option<(TokenStream, Place)>,
}

#[derive(Clone)]
pub(crate) struct TypeItem {
    pub attributes: Attributes,
    pub name: Name,
    pub external: bool,
    /// It ends in `..`.
    pub open: bool,
    pub body: Body,
}

#[derive(Clone)]
pub(crate) enum Body {
    Struct(Vec<Field>),
    Enum(Vec<VariantItem>),
}

/// A variant, where its enum is declared.
#[derive(Clone)]
pub(crate) struct VariantItem {
    pub attributes: Attributes,
    pub name: Name,
    pub fields: Vec<Field>,
    /// In an `extern enum`, it is bare or ends in `..`.
    pub open: bool,
}

/// A path with arguments: the only form of type that a flow has.
#[derive(Clone)]
pub(crate) struct Type {
    /// With its `::`, and without its arguments.
    pub path: TokenStream,
    pub segments: Vec<Name>,
    pub arguments: Vec<Type>,
    pub place: Place,
}

#[derive(Clone)]
pub(crate) struct Node {
    /// The position of the block that it is in.
    pub scope: Option<usize>,
    pub description: String,
    pub when: Option<Condition>,
    /// A part of it could not be parsed.
    pub damaged: bool,
    /// A task's name, or a block's header.
    pub place: Place,
    pub kind: Kind,
}

#[derive(Clone)]
pub(crate) enum Kind {
    Task(Box<Task>),
    For { item: Name, list: Path, pace: Pace<Path> },
    Repeat { rounds: Bound<Path>, until: Condition, or_continue: bool },
}

/// How many items of a `for` may be under way. `P` names an input, trait or flag.
#[derive(Clone)]
pub enum Pace<P> {
    /// All of them.
    Together,
    /// `limit 4`.
    Limit(Bound<P>),
    /// `in order`.
    InOrder,
}

/// A count of at least 1 in a block's header.
#[derive(Clone)]
pub enum Bound<P> {
    /// A literal.
    Fixed(u32),
    /// An input, trait or flag.
    Given(P),
}

impl<P: Display> Display for Bound<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(count) => count.fmt(f),
            Self::Given(path) => path.fmt(f),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Task {
    pub name: Name,
    pub reads: Vec<Read>,
    pub owns: Option<(Name, Type)>,
    pub after: Vec<After>,
    pub dir: Option<Path>,
    pub call: Option<Call>,
    pub tools: Vec<Name>,
    pub handoffs: Vec<Name>,
    pub options: Options,
    /// Each option that was given, as written.
    pub given: Vec<Name>,
}

/// The options of a task that name nothing in the flow, and so pass through the checker unchanged.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "the switches are the options of the same names")]
pub struct Options {
    pub(crate) run: Option<Function>,
    pub(crate) confirm: Option<Text>,
    pub(crate) ask: Option<Text>,
    pub(crate) prompt: Option<Name>,
    pub(crate) check: Option<Function>,
    pub(crate) needs: Vec<Text>,
    /// It has a `call`, even one that could not be parsed.
    pub calls: bool,
    /// It has a `when`, even one that is wrong.
    pub(crate) conditional: bool,
    pub(crate) retries: Option<u32>,
    pub(crate) backoff: Option<Duration>,
    pub(crate) timeout: Option<Duration>,
    pub edits: bool,
    pub exclusive: bool,
    /// Also true of a seeded task.
    pub optional: bool,
    pub seeded: bool,
    pub sink: bool,
    pub always: bool,
    pub planner: bool,
    /// Also true of each agent task of an isolated program, once it is checked.
    pub isolated: bool,
    /// Also true of a task that lists such a tool, once it is checked.
    pub untrusted: bool,
    pub acts: bool,
    pub vets: bool,
    pub(crate) unreviewed: Option<Text>,
}

impl Options {
    /// Whether an agent does the task, and no function, person or other program.
    pub(crate) fn is_agent(&self) -> bool {
        self.run.is_none() && self.ask.is_none() && !self.calls
    }

    /// Whether it has a prompt, a question or a `confirm`.
    pub(crate) fn has_template(&self) -> bool {
        self.run.is_none() && !self.calls || self.confirm.is_some()
    }
}

/// What follows `call:`.
#[derive(Clone)]
pub(crate) struct Call {
    /// The path of the callee's module.
    pub module: TokenStream,
    pub place: Place,
    pub arguments: Vec<Argument>,
}

#[derive(Clone)]
pub(crate) struct Argument {
    pub group: Group,
    pub name: Name,
    pub value: Passed<Path>,
    /// Where the value is.
    pub place: Place,
}

/// The value of an argument.
#[derive(Clone)]
pub enum Passed<P> {
    /// A literal or a variant, as Rust.
    Literal(TokenStream),
    /// One of the caller's values, or a part of one.
    Path(P),
}

/// The path after `run:`, `check:` or `detect:`.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub path: TokenStream,
    pub place: Place,
    pub blocking: bool,
}

#[derive(Clone)]
pub(crate) struct Read {
    pub name: Name,
    /// It was written `traits.name`.
    pub is_trait: bool,
    pub mode: Mode,
    pub place: Place,
}

/// How a key is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    /// `key`.
    Plain,
    /// `key?`.
    Optional,
    /// `prev key`.
    Prev,
    /// `rounds key`.
    Rounds,
}

impl Mode {
    /// The word before the key.
    pub(crate) fn keyword(self) -> Option<&'static str> {
        match self {
            Self::Plain | Self::Optional => None,
            Self::Prev => Some("prev"),
            Self::Rounds => Some("rounds"),
        }
    }

    /// How a condition or a prompt spells such a read of `key`.
    pub(crate) fn spell(self, key: &str) -> String {
        self.keyword().map_or_else(|| key.to_owned(), |keyword| format!("{keyword}.{key}"))
    }

    pub(crate) fn may_be_absent(self) -> bool {
        matches!(self, Self::Optional | Self::Prev)
    }
}

#[derive(Clone)]
pub(crate) enum After {
    Task(Name),
    Editors { keyword: Span, except: Vec<Name> },
}

#[derive(Clone)]
pub(crate) struct Template {
    pub attributes: Attributes,
    pub name: Name,
    pub ty: Type,
    pub lenient: bool,
}

#[derive(Clone)]
pub(crate) struct Tool {
    pub description: String,
    pub name: Name,
    pub parameters: Vec<Field>,
    pub result: Option<Type>,
    pub options: ToolOptions,
}

#[derive(Clone, Default)]
pub(crate) struct ToolOptions {
    /// It is missing only after an error.
    pub run: Option<Function>,
    pub timeout: Option<Duration>,
    pub edits: bool,
    pub untrusted: bool,
    pub acts: bool,
}
