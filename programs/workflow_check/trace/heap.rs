//! The objects and lists that a workflow's code builds.
//!
//! An object lists every field that it *may* have. Listing too many can only hide drift, so that
//! is the way to err whenever the code is not certain.

use std::collections::BTreeSet;
use std::ops::{Index, IndexMut};
use std::{mem, slice};

use super::log::Site;
use super::{Atom, Fields, Origin, Outside, Value};
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::project::{JobId, Unit, Workflow};

/// A value that may be more things than this is not followed.
const MAX_ATOMS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ObjectId(usize);

/// A stretch of code that runs as a whole, once. A write replaces what was there only in the
/// region that made the variable or object. Anywhere else it may not happen, so it adds.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Region(pub usize);

#[derive(Clone)]
pub(crate) struct Object {
    pub kind: Kind,
    pub fields: Fields,
    /// A list's items, or what an object holds under names that are not known.
    pub others: Value,
    /// The records from outside whose fields were spread into it.
    pub copy_of: Vec<Outside>,
    /// The jobs that handed it to code which is not followed, and which may have changed it.
    pub escaped_in: Vec<JobId>,
    /// Whether the code has asked if it is a list, and so allows for it being an object.
    pub shape_tested: bool,
    /// Whether it is the initial state or a copy of it, and so may have settings that no job wrote.
    pub has_initial_keys: bool,
    pub job: JobId,
    pub(super) region: Region,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    State,
    Record,
    List,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Field {
    pub value: Value,
    /// Absent for what the trigger, an adaptor or the runtime put there.
    pub written: Option<Write>,
    /// The job that added it to an object from upstream. Other branches do not see it.
    pub only_after: Option<JobId>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Write {
    pub site: Site,
    /// Which of the job's top-level operations made it.
    pub operation: usize,
}

#[derive(Default)]
pub(crate) struct Heap {
    objects: Vec<Object>,
    /// The job that is being followed.
    pub(super) job: JobId,
}

impl Object {
    pub(super) fn copies(&mut self, record: Outside) {
        if self.kind != Kind::State
            && self.copy_of.len() < MAX_ATOMS
            && !self.copy_of.contains(&record)
        {
            self.copy_of.push(record);
        }
    }

    /// Whether, as `unit` sees it, code that is not followed may have changed it.
    pub(crate) fn has_escaped(&self, workflow: &Workflow, unit: Unit) -> bool {
        self.escaped_in.iter().rev().any(|&job| workflow.follows(unit, job))
    }

    /// Whether, as `unit` sees it, it has no fields but those that are listed.
    pub(crate) fn is_closed(&self, workflow: &Workflow, unit: Unit) -> bool {
        let open =
            if self.kind == Kind::List { self.shape_tested } else { !self.others.atoms.is_empty() };
        !open && !self.has_escaped(workflow, unit)
    }
}

impl Field {
    pub(crate) fn is_seen_by(&self, workflow: &Workflow, unit: Unit) -> bool {
        self.only_after.is_none_or(|job| workflow.follows(unit, job))
    }

    pub(super) fn supplied(value: impl Into<Value>) -> Self {
        Self { value: value.into(), written: None, only_after: None }
    }
}

impl Heap {
    pub(super) fn add(&mut self, object: Object) -> ObjectId {
        self.objects.push(object);
        ObjectId(self.objects.len() - 1)
    }

    /// The records from outside that `value` may be, or be a copy of.
    pub(crate) fn records<'h>(&'h self, value: &'h Value) -> impl Iterator<Item = Outside> {
        let records = value.atoms.iter().flat_map(|atom| match atom {
            Atom::Traced(record) => slice::from_ref(record),
            Atom::Object(id) => &self[*id].copy_of,
            _ => &[],
        });
        records.copied()
    }

    /// The same, or with `of_item` those that its items may be.
    pub(crate) fn records_in<'h>(
        &'h self,
        value: &'h Value,
        of_item: bool,
    ) -> impl Iterator<Item = Outside> {
        let own = self.records(value).filter(move |it| !(of_item && it.is_item));
        let objects = value.objects().map(|id| &self[id]);
        let lists = objects.filter(move |it| of_item && it.kind == Kind::List);
        own.map(move |it| Outside { is_item: it.is_item || of_item, ..it })
            .chain(lists.flat_map(|list| self.records(&list.others)))
    }

    /// Lets `value` be whatever `other` may be, too.
    pub(super) fn join(&mut self, value: &mut Value, other: Value) {
        value.path = value.path.take().or(other.path);
        value.read = other.read.or(value.read);
        if value.atoms.is_empty() && other.atoms.len() <= 1 {
            value.atoms = other.atoms;
            return;
        }
        for atom in other.atoms {
            let second_text = matches!(atom, Atom::Text(..)) && !value.atoms.is_empty();
            let atom = if second_text && !value.atoms.contains(&atom) { Atom::Plain } else { atom };
            if !value.atoms.contains(&atom) {
                value.atoms.push(atom);
            }
        }
        if value.atoms.len() > MAX_ATOMS {
            // What comes from outside is only evidence, so it goes first.
            value.atoms.retain(|atom| !matches!(atom, Atom::Traced(_) | Atom::Unknown(_)));
            value.atoms.push(Atom::Unknown(Origin::Code));
        }
        if value.atoms.len() > MAX_ATOMS {
            self.open(value);
            value.atoms = Value::unknown().atoms;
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
        self[id].fields.set(name.clone(), field);
    }

    /// Lets `id` have whatever `other` has, too.
    pub(super) fn merge(&mut self, id: ObjectId, other: ObjectId) {
        for name in self[id].fields.differences(&self[other].fields) {
            if let Some(field) = self[other].fields.get(&name)
                && self[id].fields.get(&name) != Some(field)
            {
                self.join_field(id, &name, field.clone());
            }
        }
        self.share_unknowns(id, other);
    }

    /// Lets `id` have whatever `other` may have that is not listed.
    pub(super) fn share_unknowns(&mut self, id: ObjectId, other: ObjectId) {
        self.join_others(id, self[other].others.clone());
        self[id].has_initial_keys |= self[other].has_initial_keys;
        self[other].copy_of.clone().into_iter().for_each(|record| self[id].copies(record));
        if self[other].escaped_in.is_empty() {
            return;
        }
        let jobs = [&self[id].escaped_in, &self[other].escaped_in].into_iter().flatten();
        self[id].escaped_in = Vec::from_iter(jobs.copied().collect::<BTreeSet<_>>());
    }

    /// Gives up on every object that can be reached from `value`.
    pub(super) fn open(&mut self, value: &Value) {
        let mut pending: Vec<ObjectId> = value.objects().collect();
        while let Some(id) = pending.pop() {
            let object = &mut self.objects[id.0];
            if object.escaped_in.last() != Some(&self.job) {
                object.escaped_in.push(self.job);
                let held = object.fields.values().map(|field| &field.value).chain([&object.others]);
                pending.extend(held.flat_map(Value::objects));
            }
        }
    }
}

impl Index<ObjectId> for Heap {
    type Output = Object;

    fn index(&self, id: ObjectId) -> &Object {
        &self.objects[id.0]
    }
}

impl IndexMut<ObjectId> for Heap {
    fn index_mut(&mut self, id: ObjectId) -> &mut Object {
        &mut self.objects[id.0]
    }
}
