//! The objects and lists that a workflow's code builds.
//!
//! An object lists every field that it *may* have. Listing too many can only hide drift, so that
//! is the way to err whenever the code is not certain.

use std::mem;
use std::ops::{Index, IndexMut};

use rpds::RedBlackTreeMap;

use super::log::Site;
use super::{Atom, Origin, Value};
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::project::JobId;

/// A value that may be more things than this is not followed.
const MAX_ATOMS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ObjectId(usize);

/// A stretch of code that runs as a whole, once. A write replaces what was there only in the
/// region that made the variable or object. Anywhere else it may not happen, so it adds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Region(pub usize);

/// Every operation copies the state, so the map is one whose copies share their nodes.
pub(crate) type Fields = RedBlackTreeMap<Name, Field>;

#[derive(Clone)]
pub(crate) struct Object {
    pub kind: Kind,
    pub fields: Fields,
    /// A list's items, or what an object holds under names that are not known.
    pub others: Value,
    /// Whether code that is not followed may have changed it.
    pub escaped: bool,
    /// Whether the code has asked if it is a list, and so allows for it being an object.
    pub shape_tested: bool,
    pub job: JobId,
    pub(super) region: Region,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    State,
    Record,
    List,
}

#[derive(Clone)]
pub(crate) struct Field {
    pub value: Value,
    /// Absent for what the trigger, an adaptor or the runtime put there.
    pub written: Option<Write>,
    /// The job that added it to an object from upstream. Other branches do not see it.
    pub only_after: Option<JobId>,
}

#[derive(Clone, Copy)]
pub(crate) struct Write {
    pub site: Site,
    /// Which of the job's top-level operations made it.
    pub operation: usize,
}

#[derive(Default)]
pub(crate) struct Heap(Vec<Object>);

impl Object {
    /// Whether it has no fields but those that are listed.
    pub(crate) fn is_closed(&self) -> bool {
        let open =
            if self.kind == Kind::List { self.shape_tested } else { !self.others.atoms.is_empty() };
        !self.escaped && !open
    }
}

impl Field {
    pub(super) fn supplied(value: impl Into<Value>) -> Self {
        Self { value: value.into(), written: None, only_after: None }
    }
}

impl Heap {
    pub(super) fn add(&mut self, object: Object) -> ObjectId {
        self.0.push(object);
        ObjectId(self.0.len() - 1)
    }

    /// Lets `value` be whatever `other` may be, too.
    pub(super) fn join(&mut self, value: &mut Value, other: Value) {
        value.path = value.path.take().or(other.path);
        value.read = other.read.or(value.read);
        for atom in other.atoms {
            let second_text = matches!(atom, Atom::Text(..)) && !value.atoms.is_empty();
            let atom = if second_text && !value.atoms.contains(&atom) { Atom::Plain } else { atom };
            if !value.atoms.contains(&atom) {
                value.atoms.push(atom);
            }
        }
        if value.atoms.len() > MAX_ATOMS {
            self.open(value);
            value.atoms = vec![Atom::Unknown(Origin::Code)];
        }
    }

    pub(super) fn join_others(&mut self, id: ObjectId, value: Value) {
        let mut others = mem::take(&mut self[id].others);
        self.join(&mut others, value);
        self[id].others = others;
    }

    /// Lets the field `name` hold `field`'s value, or what it held before.
    pub(super) fn join_field(&mut self, id: ObjectId, name: &Name, mut field: Field) {
        if let Some(old) = self[id].fields.get(name).cloned() {
            let new = mem::replace(&mut field.value, old.value);
            self.join(&mut field.value, new);
            field.written = old.written.or(field.written);
            field.only_after = old.only_after.filter(|_| old.only_after == field.only_after);
        }
        self[id].fields.insert_mut(name.clone(), field);
    }

    /// Lets `id` have whatever `other` has, too.
    pub(super) fn merge(&mut self, id: ObjectId, other: ObjectId) {
        let Object { fields, others, escaped, .. } = self[other].clone();
        for (name, field) in &fields {
            let own = self[id].fields.get(name);
            if !own.is_some_and(|own| std::ptr::eq(own, field)) {
                self.join_field(id, name, field.clone());
            }
        }
        self.join_others(id, others);
        self[id].escaped |= escaped;
    }

    /// Gives up on every object that can be reached from `value`.
    pub(super) fn open(&mut self, value: &Value) {
        let mut pending: Vec<ObjectId> = value.objects().collect();
        while let Some(id) = pending.pop() {
            let object = &mut self[id];
            if !mem::replace(&mut object.escaped, true) {
                let held = object.fields.values().map(|field| &field.value).chain([&object.others]);
                pending.extend(held.flat_map(Value::objects));
            }
        }
    }
}

impl Index<ObjectId> for Heap {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.0[id.0]
    }
}

impl IndexMut<ObjectId> for Heap {
    fn index_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.0[id.0]
    }
}
