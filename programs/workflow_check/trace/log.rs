//! What following a workflow leaves behind: each read of the state, each write, and what stood in
//! the way. The log holds no verdicts.

use std::collections::HashMap;

use oxc_span::Span;

use super::{Fields, ObjectId, Write};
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
    pub writes: HashMap<Name, Vec<Write>>,
    pub traced: Vec<Traced>,
    pub hazards: Vec<(Site, Hazard)>,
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
    /// The code allows for its absence: `x ?? 0`, `x?.y`, `if (x)`.
    pub guarded: bool,
    /// It is one side of an `a || b` whose other side is there.
    pub has_alternative: bool,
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
    },
    /// None of the objects that it may be read from has the field.
    NoField(Vec<ObjectId>),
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
    pub uses: Vec<Use>,
    /// Whether it was used as a list.
    pub iterated: bool,
}

pub(crate) enum Source {
    /// `state.data` as the trigger gave it.
    Payload,
    /// `state.data` after an adaptor's operation, and the state's keys before that.
    Reply { operation: Name, site: Site, fetches: bool, before: Fields },
    /// A key that is not on the state.
    Absent(ReadId),
}

/// A field that was read from a traced value, or from one of its items.
pub(crate) struct Use {
    pub name: Name,
    pub of_item: bool,
    pub read: Option<ReadId>,
    /// The state that the reading job was given.
    pub input: Option<ObjectId>,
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
    Undefined(Name),
    /// Part of Node.js or a browser that OpenFn's sandbox leaves out.
    Unavailable(Name),
}

impl Source {
    pub(super) fn origin(&self) -> Origin {
        match self {
            Self::Payload | Self::Absent(_) => Origin::Trigger,
            Self::Reply { .. } => Origin::Adaptor,
        }
    }
}
