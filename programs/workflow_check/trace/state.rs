//! The state object as OpenFn's runtime hands it on: at the start of a run, between operations,
//! between jobs and after a failure.

use super::machine::Machine;
use super::{Atom, Field, Kind, ObjectId, Origin, Outside, Source, Value};
use crate::workflow_check::js::tree::Name;

/// The keys that the trigger, the runtime and adaptors put on the state.
pub(crate) const RUNTIME_KEYS: [&str; 7] =
    ["data", "configuration", "references", "errors", "request", "response", "index"];

impl Machine<'_> {
    pub(super) fn initial_state(&mut self) -> ObjectId {
        let state = self.create(Kind::State, Value::default());
        self.heap[state].has_initial_keys = true;
        let payload = self.trace(Source::Payload);
        self.supply(state, "data", Outside::whole(payload));
        self.supply(state, "request", Atom::Unknown(Origin::Trigger));
        state
    }

    /// A state that may have any key.
    pub(super) fn unknown_state(&mut self) -> ObjectId {
        self.create(Kind::State, Value::unknown())
    }

    /// What a job starts with. It runs once for each edge that leads to it, on that edge's state.
    pub(super) fn job_input(&mut self, inputs: &[ObjectId]) -> ObjectId {
        let state = self.any_state(inputs).unwrap_or_else(|| self.unknown_state());
        for key in &self.workflow.jobs[self.heap.job].defaults {
            let default = Field::supplied(Atom::Unknown(Origin::Trigger));
            self.heap.join_field(state, &key.as_str().into(), default);
        }
        self.supply(state, "configuration", Atom::Unknown(Origin::Runtime));
        state
    }

    /// A failed job passes on the state that it was given, not the one that it was building. What
    /// it wrote survives only if it changed that very object, as a job does before a `throw`.
    pub(super) fn state_after_failure(
        &mut self,
        input: ObjectId,
        before_throw: &[Name],
    ) -> ObjectId {
        let state = self.copy(input);
        for key in before_throw {
            self.heap.join_field(state, key, Field::supplied(Atom::Unknown(Origin::Failure)));
        }
        self.supply(state, "errors", Atom::Unknown(Origin::Runtime));
        let mut data = Value::from(Atom::Unknown(Origin::Failure));
        let given = self.heap[input].fields.get("data").into_iter().flat_map(|it| &it.value.atoms);
        data.atoms.extend(given.filter(|atom| matches!(atom, Atom::Traced(_))).cloned());
        self.supply(state, "data", data);
        state
    }

    /// A state with the keys of all of `states`.
    pub(super) fn any_state(&mut self, states: &[ObjectId]) -> Option<ObjectId> {
        let (&first, others) = states.split_first()?;
        let state = self.copy(first);
        self.make_state(state);
        for &other in others {
            self.spread(state, &other.into());
        }
        Some(state)
    }

    /// Takes what an operation returned as the next state.
    pub(super) fn adopt(&mut self, returned: &Value) -> ObjectId {
        if let [Atom::Object(id)] = returned.atoms[..]
            && self.heap[id].kind == Kind::State
        {
            return id;
        }
        let objects: Vec<ObjectId> = returned.objects().collect();
        let state = self.any_state(&objects).unwrap_or_else(|| self.unknown_state());
        if objects.len() < returned.atoms.len() {
            self.heap.join_others(state, Value::unknown());
        }
        state
    }

    /// From here on, the object's fields are keys of the state.
    pub(super) fn make_state(&mut self, id: ObjectId) {
        if self.heap[id].kind != Kind::State {
            self.heap[id].kind = Kind::State;
            for (name, field) in self.heap[id].fields.clone().iter() {
                self.set_field(id, name, field.clone(), true);
            }
        }
    }

    /// Sets a key on behalf of the trigger, the runtime or an adaptor.
    pub(super) fn supply(&mut self, state: ObjectId, key: &str, value: impl Into<Value>) {
        let field = Field::supplied(value);
        let is_same = |old: &Field| {
            old.written.is_none()
                && old.only_after.is_none()
                && old.value.atoms == field.value.atoms
        };
        if !self.heap[state].fields.get(key).is_some_and(is_same) {
            let key = self.parser.name(key);
            self.heap[state].fields.set(key, field);
        }
    }
}
