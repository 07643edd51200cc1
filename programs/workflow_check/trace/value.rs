//! What the checker knows of a JavaScript value: the set of things that it may be.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::log::{ReadId, Site, TracedId};
use super::scope::ScopeId;
use super::{ObjectId, Origin};
use crate::workflow_check::js::tree::{Expr, Function, Name};
use crate::workflow_check::project::Unit;

/// With no atoms, a value is `null` or `undefined`.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Value {
    pub atoms: Atoms,
    /// How it was reached, if from the state: `state.patients[*].name`.
    pub path: Option<Name>,
    /// The read that gave it, so that a later test of the value can mark that read as guarded.
    pub read: Option<ReadId>,
}

/// Nearly every value can be only one thing.
pub(crate) type Atoms = SmallVec<[Atom; 1]>;

#[derive(Clone, PartialEq)]
pub(crate) enum Atom {
    /// A number, a boolean or text that was computed.
    Plain,
    Text(Name, Site),
    /// Any one of these texts: an item of a list of names, or a key of a known object.
    Names(Shared<Vec<(Name, Site)>>),
    /// An instance of a class that JSON cannot hold, and the code that made it.
    Instance(Class, Unit),
    /// An object or a list.
    Object(ObjectId),
    Unknown(Origin),
    /// Unknown too, but what the code does with it is recorded as evidence.
    Traced(Outside),
    /// A name that no code declares, with the members taken from it: `each`, `Object.keys`.
    Global(Name),
    Function(Shared<Function>, ScopeId),
    /// An argument that mentions `$`.
    Lazy(Shared<Expr>, ScopeId),
    Operation(OperationId),
    /// The `resolve` of a `new Promise`. What it is given collects in this list.
    Resolver(ObjectId),
}

/// A traced value, or any item of it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Outside {
    pub id: TracedId,
    pub is_item: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Class {
    Date,
    Map,
    Set,
    RegExp,
}

/// An index into the machine's operations. They refer to each other by it, so that no chain of
/// them is dropped by recursion.
pub(crate) type OperationId = usize;

/// A function from state to state, as an adaptor makes them.
pub(crate) enum Operation {
    Call {
        name: Name,
        arguments: Vec<Value>,
        site: Site,
    },
    Then {
        first: Value,
        next: Value,
    },
    Catch {
        first: Value,
        handler: Value,
    },
    /// What a call in an earlier job left on the state, and so was a helper's result after all.
    Past,
}

/// A pointer that equals only its own copies.
pub(crate) struct Shared<T>(pub Rc<T>);

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Atom {
    pub(super) fn is_scalar(&self) -> bool {
        matches!(self, Self::Plain | Self::Text(..) | Self::Names(_))
    }
}

impl Value {
    pub(super) fn plain() -> Self {
        Atom::Plain.into()
    }

    /// The result of code that the checker does not follow.
    pub(super) fn unknown() -> Self {
        Atom::Unknown(Origin::Code).into()
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = ObjectId> {
        self.atoms.iter().filter_map(|atom| match atom {
            Atom::Object(id) => Some(*id),
            _ => None,
        })
    }

    /// The text, if the value can be nothing else.
    pub(super) fn text(&self) -> Option<(&Name, Site)> {
        match &self.atoms[..] {
            [Atom::Text(text, site)] => Some((text, *site)),
            _ => None,
        }
    }

    /// The function, if the value can be nothing else.
    pub(super) fn function(&self) -> Option<&Function> {
        match &self.atoms[..] {
            [Atom::Function(function, _)] => Some(&function.0),
            _ => None,
        }
    }

    pub(crate) fn is_scalar(&self) -> bool {
        !self.atoms.is_empty() && self.atoms.iter().all(Atom::is_scalar)
    }

    pub(super) fn is_code(&self) -> bool {
        let is_code =
            |atom: &Atom| matches!(atom, Atom::Function(..) | Atom::Lazy(..) | Atom::Operation(_));
        self.atoms.iter().any(is_code)
    }
}

impl From<Atom> for Value {
    fn from(atom: Atom) -> Self {
        Self { atoms: smallvec![atom], ..Self::default() }
    }
}

impl Class {
    pub(super) fn named(name: &str) -> Option<Self> {
        match name {
            "Date" => Some(Self::Date),
            "Map" => Some(Self::Map),
            "Set" => Some(Self::Set),
            "RegExp" => Some(Self::RegExp),
            _ => None,
        }
    }
}

impl Outside {
    pub(super) fn whole(id: TracedId) -> Atom {
        Atom::Traced(Self { id, is_item: false })
    }
}

impl From<ObjectId> for Value {
    fn from(id: ObjectId) -> Self {
        Atom::Object(id).into()
    }
}
