//! The methods of lists, promises and text.

use oxc_span::Span;

use super::machine::Machine;
use super::value::{Atoms, Operation};
use super::{Atom, Class, Kind, ObjectId, Outcome, Value};
use crate::workflow_check::js::tree::Name;

/// Methods that give a number, a boolean or text, and neither change nor keep their receiver or
/// their arguments.
const HARMLESS: &[&str] = &[
    "endsWith",
    "getTime",
    "has",
    "includes",
    "indexOf",
    "join",
    "lastIndexOf",
    "localeCompare",
    "padEnd",
    "padStart",
    "startsWith",
    "substring",
    "test",
    "toFixed",
    "toISOString",
    "toLowerCase",
    "toString",
    "toUpperCase",
    "trim",
];

pub(super) fn is_of_data(method: &str) -> bool {
    is_of_lists(method) || HARMLESS.contains(&method)
}

fn is_of_lists(method: &str) -> bool {
    [
        "every", "filter", "find", "flatMap", "forEach", "includes", "join", "map", "push",
        "reduce", "slice", "some", "sort",
    ]
    .contains(&method)
}

fn is_of_plain_values(method: &str) -> bool {
    matches!(
        method,
        "endsWith"
            | "padStart"
            | "replace"
            | "split"
            | "startsWith"
            | "substring"
            | "toFixed"
            | "toLowerCase"
            | "toUpperCase"
            | "trim"
    )
}

/// Whether a `Date` has the method, and the text that JSON makes of one has not.
fn is_of_dates(method: &str) -> bool {
    ["get", "set", "toISO", "toUTC", "toJSON", "toDate", "toTime", "toLocaleDate", "toLocaleTime"]
        .iter()
        .any(|it| method.starts_with(it))
}

impl Machine<'_> {
    /// Logs the call of a method that `receiver` surely lacks.
    pub(super) fn check_method(&mut self, receiver: &Value, name: &Name, span: Span) {
        match (&receiver.atoms[..], receiver.read) {
            (&[Atom::Instance(Class::Date, made_in)], Some(read))
                if made_in != self.unit && is_of_dates(name) =>
            {
                let read = &mut self.log.reads[read];
                if let Outcome::Found(write) = read.outcome {
                    read.outcome = Outcome::NotKept(write, Some(Class::Date));
                }
            }
            (&[Atom::Object(id)], _) if is_of_lists(name) && self.is_surely_no_list(id) => {
                self.get(receiver, &Some((name.clone(), span)));
            }
            _ => {}
        }
    }

    fn is_surely_no_list(&self, id: ObjectId) -> bool {
        let object = &self.heap[id];
        object.kind == Kind::Record
            && !object.shape_tested
            && self.is_closed(id)
            && !self.is_placeholder(id)
    }

    /// Calls a method that the code has not defined itself.
    pub(super) fn call_method(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &[Value],
    ) -> Value {
        let first = arguments.first().cloned().unwrap_or_default();
        if is_of_plain_values(name) {
            self.take_for_plain(receiver);
        }
        match name {
            "then" | "catch" | "finally" => self.chain(receiver, name, arguments),
            "map" | "flatMap" => {
                let mapped = self.visit(receiver, &first);
                let items = if name == "map" { mapped } else { self.flatten(mapped) };
                self.list_of(items)
            }
            "forEach" => {
                self.repeatedly(|this| _ = this.visit(receiver, &first));
                Value::default()
            }
            "filter" | "find" | "findLast" | "findIndex" | "some" | "every" => {
                let verdict =
                    self.with(|here| here.testing = true, |this| this.visit(receiver, &first));
                self.guard(&verdict);
                match name {
                    "filter" => self.same_items(receiver),
                    "find" | "findLast" => self.items(receiver),
                    _ => Value::plain(),
                }
            }
            "reduce" | "reduceRight" => self.reduce(receiver, &first, arguments.get(1)),
            "sort" | "toSorted" => {
                let item = self.items(receiver);
                if first.is_code() {
                    self.conditionally(|this| this.invoke(&first, &[item.clone(), item]));
                }
                receiver.clone()
            }
            "slice" | "reverse" | "toReversed" => receiver.clone(),
            "at" | "pop" | "shift" => self.items(receiver),
            "flat" | "concat" => {
                let items = self.items(receiver);
                let mut parts: Vec<Value> =
                    arguments.iter().map(|it| self.flatten(it.clone())).collect();
                parts.push(if name == "flat" { self.flatten(items) } else { items });
                let items = self.any_of(parts);
                self.list_of(items)
            }
            "push" | "unshift" | "splice" | "fill" => {
                let added =
                    arguments.get(if name == "splice" { 2 } else { 0 }..).unwrap_or_default();
                self.push(receiver, added);
                receiver.clone()
            }
            "hasOwnProperty" => {
                self.note_checks(receiver, &first);
                Value::plain()
            }
            _ if HARMLESS.contains(&name) => Value::plain(),
            _ => {
                self.escape(std::slice::from_ref(receiver));
                self.escape(arguments)
            }
        }
    }

    /// Calls `callback` on an item of `list`.
    fn visit(&mut self, list: &Value, callback: &Value) -> Value {
        let arguments = [self.items(list), Value::plain(), list.clone()];
        self.conditionally(|this| this.invoke(callback, &arguments))
    }

    fn same_items(&mut self, list: &Value) -> Value {
        let items = self.items(list);
        self.list_of(items)
    }

    fn flatten(&mut self, value: Value) -> Value {
        let is_list =
            |atom: &Atom| matches!(atom, Atom::Object(id) if self.heap[*id].kind == Kind::List);
        let (lists, single): (Atoms, Atoms) = value.atoms.iter().cloned().partition(is_list);
        let path = value.path.filter(|_| lists.is_empty() != single.is_empty());
        let items = self.items(&Value {
            path: path.clone().filter(|_| single.is_empty()),
            atoms: lists,
            read: None,
        });
        self.any_of([items, Value { atoms: single, path, read: None }])
    }

    fn reduce(&mut self, list: &Value, callback: &Value, start: Option<&Value>) -> Value {
        let item = self.items(list);
        let mut total = start.unwrap_or(&item).clone();
        self.repeatedly(|this| {
            let next =
                this.invoke(callback, &[total.clone(), item.clone(), Value::plain(), list.clone()]);
            this.heap.join(&mut total, next);
        });
        total
    }

    fn push(&mut self, list: &Value, added: &[Value]) {
        self.items(list);
        let is_followed = |atom: &Atom| match atom {
            Atom::Traced(it) => self.is_guarded_absence(it.id),
            _ => matches!(atom, Atom::Object(_)),
        };
        let followed = !list.atoms.is_empty() && list.atoms.iter().all(is_followed);
        for item in added {
            list.objects().for_each(|id| self.heap.join_others(id, item.clone()));
            if !followed {
                self.heap.open(item);
            }
        }
    }

    /// A promise is taken for the value that it resolves to.
    fn chain(&mut self, receiver: &Value, name: &str, handlers: &[Value]) -> Value {
        let Some(handler) = handlers.first() else { return receiver.clone() };
        if receiver.is_code() {
            if !self.here.wants_operation && !self.calls.is_empty() {
                // This may be a helper's promise, which nothing will apply to the state.
                self.escape(handlers);
            }
            let (first, next) = (receiver.clone(), handler.clone());
            return self.add_operation(match name {
                "then" => Operation::Then { first, next },
                _ => Operation::Catch { first, handler: next },
            });
        }
        let (settled, recovery) = match name {
            "then" => (self.invoke_with(handler, receiver.clone()), handlers.get(1)),
            _ => (receiver.clone(), Some(handler)),
        };
        let recovered =
            recovery.map(|it| self.conditionally(|this| this.invoke_with(it, Value::unknown())));
        self.any_of([settled].into_iter().chain(recovered))
    }
}
