//! What following a workflow leaves behind: each read of the state, each write, and what stood in
//! the way. The log holds no verdicts.

use oxc_span::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::value::OperationId;
use super::{Class, Fields, ObjectId, Outside, Write};
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::project::Unit;

pub(crate) type ReadId = usize;
pub(crate) type TracedId = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub unit: Unit,
    pub span: Span,
}

#[derive(Default)]
pub(crate) struct Log {
    pub reads: Vec<Read>,
    /// Every write to each key of the state.
    pub writes: FxHashMap<Name, Vec<Write>>,
    /// The name of every field that a job writes, in any object.
    pub field_names: FxHashSet<Name>,
    pub traced: Vec<Traced>,
    /// What each field of a traced value has been found to hold.
    pub parts: FxHashMap<(Outside, Name), TracedId>,
    pub aliases: Vec<Alias>,
    /// In the order of their replies.
    pub selections: Vec<Selection>,
    /// The reads of a `state.data` that the job has been handed by an earlier one.
    pub inherited_data: Vec<InheritedData>,
    pub hazards: Vec<(Site, Hazard)>,
    /// The names that are used, and that nothing in their job declares.
    pub undeclared: Vec<Undeclared>,
    /// The calls of what OpenFn will import from the adaptor: `get`, `tracker.import`.
    pub adaptor_calls: Vec<(Site, Name)>,
    /// The requests that were made inside a function. Each is itself a function, until it is given the state.
    pub inner_requests: FxHashSet<OperationId>,
    /// The calls of unknown methods on what was taken from the state: `state.order.total`.
    pub method_calls: Vec<(Site, Name)>,
    /// A job that declares each name at its top level.
    pub declared: FxHashMap<Name, Unit>,
    /// The statements of operations that are joined by commas.
    pub joined: Vec<Site>,
    /// Code that could not be parsed, and why.
    pub unparsed: Vec<(Site, String)>,
    /// Code that was given up on, as too much work to follow.
    pub abandoned: Vec<Unit>,
}

/// A read of a key of the state, or of a field of something taken from the state.
pub(crate) struct Read {
    pub site: Site,
    /// Which of the job's top-level operations made it. `None` is before any has run.
    pub operation: Option<usize>,
    pub name: Name,
    pub path: Name,
    pub is_key: bool,
    pub outcome: Outcome,
    /// The write of the value that it is read from.
    pub holder: Option<Write>,
    /// The code allows for its absence: `x ?? 0`, `x?.y`, `if (x)`.
    pub guarded: bool,
    /// It is part of a condition, or of a filter.
    pub in_condition: bool,
    /// It is compared with `true`, `'yes'` or the like, for which absence is an answer too.
    pub is_flag: bool,
    /// It gives a record that a job built, and is used as a number or a text.
    pub is_record_as_plain: bool,
    /// It is one side of an `a || b` whose other side is there.
    pub has_alternative: bool,
    /// It is one side of an `a || b` whose other side may be there.
    pub has_fallback: bool,
    /// The code asks for its type, and so allows for more than one.
    pub type_tested: bool,
    /// It is called as a function.
    pub called: bool,
    /// It was taken out by destructuring, and never used.
    pub discarded: bool,
    /// It is only printed.
    pub logged: bool,
}

pub(crate) enum Outcome {
    Found(Write),
    Unchecked(Origin),
    /// The state has only the keys `present`. What the code went on to do with the value is `traced`.
    NoKey {
        present: Fields,
        traced: TracedId,
        /// Whether a job has made a new state, which has none of the initial state's keys.
        is_rebuilt: bool,
    },
    /// None of the objects that it may be read from has the field.
    NoField(Vec<ObjectId>),
    /// It is read from a number, a boolean or text.
    NoFields,
    /// Another job wrote what JSON cannot hold: an instance of this class, or else a function.
    NotKept(Write, Option<Class>),
}

/// The name under which code puts a field of outside data in an object: `gender: form.sex`.
pub(crate) struct Alias {
    pub part: TracedId,
    pub name: Name,
    pub site: Site,
}

/// A reply to a `SELECT` that names all its columns.
pub(crate) struct Selection {
    pub reply: TracedId,
    pub site: Site,
    /// The path of each column in a row. Only Salesforce nests them.
    pub columns: Vec<Vec<Name>>,
    pub is_salesforce: bool,
}

pub(crate) struct InheritedData {
    pub read: ReadId,
    pub data: TracedId,
    /// The state that the job was given.
    pub input: ObjectId,
}

/// A use of a name that its job does not declare.
pub(crate) struct Undeclared {
    pub site: Site,
    pub name: Name,
    pub usage: Usage,
    /// The write of the state's key of that name, if it has one.
    pub key: Option<Write>,
}

/// What code does with a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    Value,
    /// It calls a method that lists or texts have, as a library's namespace may too.
    Receiver,
    /// It calls it where no operation is expected.
    Helper,
}

/// Where an unknown value came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Trigger,
    Adaptor,
    Runtime,
    /// A job that failed, which may or may not have got as far as writing it.
    Failure,
    Code,
}

/// An unknown value, and what the code took it for.
pub(crate) struct Traced {
    pub source: Source,
    /// The payload or reply that it is, or is a part of.
    pub root: TracedId,
    pub uses: Vec<Use>,
    /// Whether it was used as a list.
    pub iterated: bool,
    /// The reads that take it for a number or a text.
    pub plain_reads: Vec<ReadId>,
}

pub(crate) enum Source {
    /// `state.data` as the trigger gave it.
    Payload,
    /// `state.data` after an adaptor's operation, and the state's keys before that.
    Reply { operation: Name, site: Site, effect: Effect, before: Fields },
    /// A field of the payload or of a reply, at any depth.
    Part { name: Name, of: Outside, origin: Origin },
    /// What an adaptor has left, which may be its reply or what was there before.
    Leftover,
    /// `state.data`, as this read finds it once a job has deleted or emptied it.
    Dropped(ReadId),
    /// A key that is not on the state.
    Absent(ReadId),
}

/// What an operation does, which says what its reply may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    Fetch,
    /// It sends a payload, which the reply may echo.
    Send,
    /// It writes to a database, which replies with no more than ids and counts.
    Store,
}

/// A field of a traced value, or of one of its items, that the code names.
pub(crate) struct Use {
    pub name: Name,
    pub of_item: bool,
    pub site: Site,
    pub access: Access,
    /// The state that the reading job was given.
    pub input: Option<ObjectId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// `may_be_other` is whether it may be read from something that is neither traced nor scalar.
    Read {
        read: Option<ReadId>,
        may_be_other: bool,
    },
    /// The code asks whether it is there, or has it in a list of names to look up.
    Check,
    Write,
}

/// Code that parses, and that OpenFn would not run as it was meant.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Hazard {
    NoOperations,
    NotAnOperation,
    /// An operation that is built inside other code and never given the state.
    NeverRun(Name),
    ReturnsNoState,
    MisplacedLazyState,
    Import,
    /// Part of Node.js or a browser that OpenFn's sandbox leaves out.
    Unavailable(Name),
}

impl Log {
    /// What the field `name` of `record` holds, if any code reads it.
    pub(crate) fn part(&self, record: Outside, name: &Name) -> Option<TracedId> {
        self.parts.get(&(record, name.clone())).copied()
    }

    /// The fields that code names in `record`.
    pub(crate) fn uses_of(&self, record: Outside) -> impl Iterator<Item = &Use> + Clone {
        self.traced[record.id].uses.iter().filter(move |it| it.of_item == record.is_item)
    }
}

impl Source {
    pub(crate) fn origin(&self) -> Origin {
        match self {
            Self::Payload | Self::Absent(_) => Origin::Trigger,
            Self::Reply { .. } | Self::Leftover => Origin::Adaptor,
            Self::Dropped(_) => Origin::Runtime,
            Self::Part { origin, .. } => *origin,
        }
    }
}

impl Read {
    /// The path of what it is read from.
    pub(crate) fn holder_path(&self) -> &str {
        self.path.strip_suffix(&*self.name).map_or(&self.path, |it| it.trim_end_matches('.'))
    }
}

impl Use {
    pub(crate) fn read(&self) -> Option<ReadId> {
        if let Access::Read { read, .. } = self.access { read } else { None }
    }
}

impl Outcome {
    /// Whether the read gets nothing of what the code takes it for.
    pub(crate) fn is_missing(&self) -> bool {
        !matches!(self, Self::Found(_) | Self::Unchecked(_))
    }
}
