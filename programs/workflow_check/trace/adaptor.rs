//! The operations of every other adaptor. The checker has no list of them, and goes by convention:
//! an operation works out its arguments, puts a result in `state.data`, and then runs a callback.

use super::machine::Machine;
use super::value::Operation;
use super::{Atom, Effect, Field, Kind, ObjectId, Origin, Outside, Site, Source, Value};
use crate::workflow_check::js::tree::Name;

/// The adaptors of databases, each with the major version from which it is taken to replace
/// `state.data`. Before that, some operations leave it as it was.
const DATABASES: [(&str, Option<u32>); 5] = [
    ("mongodb", Some(2)),
    ("mssql", None),
    ("mysql", Some(4)),
    ("postgresql", Some(8)),
    ("salesforce", Some(5)),
];
/// How the names of a database's operations start when they write to it.
const STORING: [&str; 4] = ["create", "insert", "update", "upsert"];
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
        let (mut returned, mut query) = (Vec::new(), None);
        for (argument, _) in with_role(Role::Argument) {
            let value = self.resolve(argument, state);
            query = query.or_else(|| self.query_in(name, &value));
            // A function that gave a state back was a callback after all.
            returned.extend(
                value
                    .objects()
                    .filter(|&id| argument.is_code() && self.heap[id].kind == Kind::State),
            );
        }
        let mut next = self.copy(state);
        returned.into_iter().for_each(|other| self.heap.merge(next, other));
        self.reply(next, name, site, query.as_deref());
        for (function, _) in with_role(Role::Either) {
            self.argument_or_callback(function, state, next);
        }
        for (callback, _) in with_role(Role::Callback) {
            next = self.call_back(callback, next);
        }
        next
    }

    fn reply(&mut self, state: ObjectId, operation: &Name, site: Site, query: Option<&str>) {
        let job = &self.workflow.jobs[self.heap.job];
        let database = DATABASES.iter().find(|(name, _)| *name == job.adaptor);
        let replaces_data = database.is_none_or(|(_, since)| {
            since.is_some_and(|since| job.major_version.is_none_or(|major| major >= since))
        });
        let effect = if query.is_some() || is_one_of(operation, &FETCHING) {
            Effect::Fetch
        } else if database.is_some() && is_one_of(operation, &STORING) {
            Effect::Store
        } else {
            Effect::Send
        };
        let data = self.trace(if replaces_data {
            let before = self.heap[state].fields.clone();
            Source::Reply { operation: operation.clone(), site, effect, before }
        } else {
            Source::Leftover
        });
        self.supply(state, "data", Outside::whole(data));
        match query {
            Some(query) if !replaces_data => {
                let response = self.trace(Source::Leftover);
                self.supply(state, "response", Outside::whole(response));
                self.note_selection(response, query, site);
            }
            _ => {
                self.supply(state, "response", Atom::Unknown(Origin::Adaptor));
                query.into_iter().for_each(|query| self.note_selection(data, query, site));
            }
        }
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
