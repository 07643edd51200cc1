//! The operations of every other adaptor. The checker has no list of them, and goes by convention:
//! an operation works out its arguments, puts a result in `state.data`, and then runs a callback.

use super::machine::Machine;
use super::value::Operation;
use super::{Atom, Field, Kind, ObjectId, Origin, Outside, Site, Source, Value};
use crate::workflow_check::js::tree::Name;

/// Adaptors with versions or operations that leave `state.data` as it was.
const MAY_KEEP_DATA: [&str; 5] = ["salesforce", "postgresql", "mysql", "mssql", "mongodb"];
/// How the names of operations start when they fetch, and so take no payload.
const FETCHING: [&str; 8] = ["get", "list", "fetch", "search", "query", "read", "find", "parse"];
/// Operations whose third argument is a payload or options.
const LATE_PAYLOAD: [&str; 5] = ["upsert", "update", "request", "import", "bulk"];

/// What an operation does with one of its arguments.
#[derive(PartialEq)]
enum Role {
    Argument,
    Callback,
    /// A last function that returns something new. Only the adaptor knows which of the two it is.
    Either,
}

impl Machine<'_> {
    pub(super) fn apply_adaptor(
        &mut self,
        name: &Name,
        arguments: &[Value],
        site: Site,
        state: ObjectId,
    ) -> ObjectId {
        let roles: Vec<Role> =
            (0..arguments.len()).map(|index| self.role(name, arguments, index)).collect();
        let with_role =
            |wanted| arguments.iter().zip(&roles).filter(move |(_, role)| **role == wanted);
        let mut returned = Vec::new();
        for (argument, _) in with_role(Role::Argument) {
            let value = self.resolve(argument, state);
            // A function that gave a state back was a callback after all.
            returned.extend(
                value
                    .objects()
                    .filter(|&id| argument.is_code() && self.heap[id].kind == Kind::State),
            );
        }
        let mut next = self.copy(state);
        returned.into_iter().for_each(|other| self.heap.merge(next, other));
        self.reply(next, name, site);
        for (function, _) in with_role(Role::Either) {
            self.argument_or_callback(function, state, next);
        }
        for (callback, _) in with_role(Role::Callback) {
            next = self.call_back(callback, next);
        }
        next
    }

    fn reply(&mut self, state: ObjectId, operation: &Name, site: Site) {
        let source = if MAY_KEEP_DATA.contains(&&*self.workflow.jobs[self.heap.job].adaptor) {
            Source::Part { name: "data".into(), origin: Origin::Adaptor }
        } else {
            let fetches = is_one_of(operation, &FETCHING);
            let before = self.heap[state].fields.clone();
            Source::Reply { operation: operation.clone(), site, fetches, before }
        };
        let data = self.trace(source);
        self.supply(state, "data", Outside::whole(data));
        self.supply(state, "response", Atom::Unknown(Origin::Adaptor));
        self.supply(state, "references", Atom::Unknown(Origin::Adaptor));
    }

    fn call_back(&mut self, callback: &Value, state: ObjectId) -> ObjectId {
        if callback.function().is_none() {
            return self.apply(callback, state);
        }
        // `collections.each` and `parseCsv` pass their data after the state.
        let data = Value::from(Atom::Unknown(Origin::Adaptor));
        let returned = self.invoke(callback, &[state.into(), data.clone(), data]);
        if returned.atoms.is_empty() { state } else { self.adopt(&returned) }
    }

    /// Follows `function` so that either reading holds: `state.data` is unknown inside it, and what
    /// it returns may be the next state.
    fn argument_or_callback(&mut self, function: &Value, before: ObjectId, next: ObjectId) {
        let seen = self.copy(before);
        self.supply(seen, "data", Atom::Unknown(Origin::Adaptor));
        let returned = self.resolve(function, seen);
        self.heap.merge(next, seen);
        let state = self.shallow_copy(&returned);
        for (key, field) in self.heap[state].fields.clone().iter() {
            self.heap.join_field(next, key, Field::supplied(field.value.clone()));
        }
        if !self.is_closed(state) {
            self.heap.join_others(next, Value::unknown());
        }
    }

    fn role(&self, operation: &str, arguments: &[Value], index: usize) -> Role {
        let argument = &arguments[index];
        let Some(function) = argument.function() else {
            return if self.is_state_operation(argument) { Role::Callback } else { Role::Argument };
        };
        let first_callback = if is_one_of(operation, &FETCHING) {
            1
        } else {
            2 + usize::from(is_one_of(operation, &LATE_PAYLOAD))
        };
        if function.is_callback
            || (function.parameters.len() > 1 && function.first_parameter_is("state"))
        {
            Role::Callback
        } else if index + 1 == arguments.len() && index >= first_callback {
            Role::Either
        } else {
            Role::Argument
        }
    }

    fn is_state_operation(&self, value: &Value) -> bool {
        let [Atom::Operation(operation)] = &value.atoms[..] else { return false };
        match &*self.operation(*operation) {
            Operation::Call { name, .. } => {
                matches!(&**name, "fn" | "alterState" | "each" | "combine" | "fnIf")
            }
            Operation::Then { .. } | Operation::Catch { .. } => true,
            Operation::Past => false,
        }
    }
}

fn is_one_of(operation: &str, verbs: &[&str]) -> bool {
    let name = operation.rsplit('.').next().unwrap_or(operation);
    verbs.iter().any(|verb| name.starts_with(verb))
}
