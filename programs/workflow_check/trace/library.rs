//! JavaScript's own functions, and which global names a job has.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::machine::Machine;
use super::{Atom, Kind, Value};
use crate::workflow_check::js::tree::{Call, Expr, Key};

/// Globals that OpenFn's sandbox has.
const BUILTINS: &str = "Array ArrayBuffer BigInt Boolean Buffer DataView Date Error Infinity Intl JSON \
    Map Math NaN Number Object Promise Proxy RangeError ReferenceError Reflect RegExp Set String \
    Symbol SyntaxError TypeError Uint8Array WeakMap WeakSet clearInterval clearTimeout console \
    decodeURI decodeURIComponent encodeURI encodeURIComponent escape globalThis isFinite isNaN \
    parseFloat parseInt setInterval setTimeout unescape AggregateError EvalError Float32Array \
    Float64Array Int8Array Int16Array Int32Array Uint16Array Uint32Array URIError WeakRef";

/// Globals of Node.js that it has not.
const UNAVAILABLE: &str = "Blob FormData Function TextDecoder TextEncoder URL URLSearchParams atob btoa \
    crypto eval fetch process require structuredClone";

/// The helpers and operations of `@openfn/language-common` whose meaning the checker knows.
const COMMON: &str = "alterState as assert combine cursor dataPath dataValue debug each execute field \
    fields fn fnIf lastReferenceValue log source sourceValue";

/// What else adaptors export that a job may use without calling it: namespaces, and helpers to
/// pass to `map`. An edge's condition has `upstreamStepId`.
const EXPORTED: &str = "_ arrayToString axios b beta builders bulk1 bulk2 chunk collections common dateFns \
    fhir http humanProper lodash metadata moment scrubEmojis toArray tracker upstreamStepId util utils";

/// Where a global name comes from.
#[derive(Clone, Copy, PartialEq)]
enum Provider {
    Sandbox,
    Node,
    Common,
    Adaptor,
}

fn provider(name: &str) -> Option<Provider> {
    static NAMES: LazyLock<FxHashMap<&str, Provider>> = LazyLock::new(|| {
        let lists = [
            (BUILTINS, Provider::Sandbox),
            (UNAVAILABLE, Provider::Node),
            (COMMON, Provider::Common),
            (EXPORTED, Provider::Adaptor),
        ];
        lists.iter().flat_map(|&(names, it)| names.split(' ').map(move |name| (name, it))).collect()
    });
    NAMES.get(name).copied()
}

pub(super) fn is_builtin(path: &str) -> bool {
    let root = path.split_once('.').map_or(path, |(root, _)| root);
    matches!(provider(root), Some(Provider::Sandbox | Provider::Node))
}

pub(super) fn is_unavailable(name: &str) -> bool {
    provider(name) == Some(Provider::Node)
}

pub(super) fn is_common(name: &str) -> bool {
    provider(name) == Some(Provider::Common)
}

pub(super) fn is_known(name: &str) -> bool {
    provider(name).is_some()
}

impl Machine<'_> {
    pub(super) fn call_builtin(&mut self, name: &str, call: &Call) -> Value {
        if let Some(copied) = json_round_trip(name, call) {
            let original = self.evaluate(copied);
            return self.run_builtin("structuredClone", &[original]);
        }
        let logs = name.starts_with("console.");
        let arguments =
            self.with(|here| here.logging |= logs, |this| this.evaluate_all(&call.arguments));
        self.run_builtin(name, &arguments)
    }

    pub(super) fn run_builtin(&mut self, name: &str, arguments: &[Value]) -> Value {
        let first = arguments.first().cloned().unwrap_or_default();
        match name {
            "Promise.resolve" | "Promise.all" | "Object.freeze" => first,
            "Promise.reject" => {
                self.throws += 1;
                Value::default()
            }
            "Object.assign" => self.assign_all(first, arguments.get(1..).unwrap_or_default()),
            "Object.keys" => self.list_of(self.key_of(&first)),
            "Object.hasOwn" | "Object.prototype.hasOwnProperty.call" => {
                arguments.iter().skip(1).for_each(|key| self.note_checks(&first, key));
                Value::plain()
            }
            "Object.values" | "Array.from" if arguments.len() == 1 => {
                let members = self.members(&first);
                self.list_of(members)
            }
            "Object.entries" => {
                let members = self.members(&first);
                let members = if members.atoms.is_empty() { Value::unknown() } else { members };
                let parts = self.any_of([members, self.key_of(&first)]);
                let entry = self.list_of(parts);
                self.list_of(entry)
            }
            "Object.fromEntries" => self.record_of_entries(&first),
            "structuredClone" if first.objects().all(|id| self.heap[id].kind != Kind::List) => {
                Value { path: first.path.clone(), ..self.shallow_copy(&first).into() }
            }
            "structuredClone" => first,
            "Array.isArray" => self.allow_either_shape(&first),
            "Boolean" => {
                self.guard(&first);
                Value::plain()
            }
            "setTimeout" => self.conditionally(|this| {
                this.invoke(&first, arguments.get(2..).unwrap_or_default());
                Value::plain()
            }),
            "JSON.stringify" | "String" | "Date.now" => Value::plain(),
            "Number" | "parseInt" | "parseFloat" | "isNaN" | "encodeURIComponent" => {
                self.take_for_plain(&first);
                Value::plain()
            }
            _ if name.starts_with("Math.") || name.starts_with("Number.") => {
                self.take_for_plain(&first);
                Value::plain()
            }
            _ if name.starts_with("console.") => Value::default(),
            _ => self.escape(arguments),
        }
    }

    /// A record with unknown names. An entry's key and value are not told apart, but no key is an object.
    fn record_of_entries(&mut self, entries: &Value) -> Value {
        let entry = self.items(entries);
        let mut values = self.members(&entry);
        let is_pair = |atom: &Atom| matches!(atom, Atom::Object(_));
        if entry.atoms.iter().all(is_pair) && values.objects().next().is_some() {
            values.atoms.retain(|atom| is_pair(atom) || matches!(atom, Atom::Unknown(_)));
        } else {
            self.heap.open(&values);
            values = Value::unknown();
        }
        self.create(Kind::Record, values).into()
    }

    fn assign_all(&mut self, target: Value, sources: &[Value]) -> Value {
        if target.objects().count() < target.atoms.len() {
            self.escape(sources);
            for id in sources.iter().flat_map(Value::objects) {
                for (name, field) in self.heap[id].fields.clone().iter() {
                    let span = field.written.map(|it| it.site.span).unwrap_or_default();
                    self.step(|this| this.note_write(&target, name, span));
                }
            }
        }
        for id in target.objects() {
            sources.iter().for_each(|source| self.spread(id, source));
        }
        target
    }

    /// After `Array.isArray(x)` or `typeof x`, code that takes a list for an object is on the branch not taken.
    pub(super) fn allow_either_shape(&mut self, value: &Value) -> Value {
        self.guard(value);
        if let Some(read) = value.read {
            self.log.reads[read].type_tested = true;
        }
        value.objects().for_each(|id| self.heap[id].shape_tested = true);
        Value::plain()
    }
}

/// The `x` of `JSON.parse(JSON.stringify(x))`.
fn json_round_trip<'c>(name: &str, call: &'c Call) -> Option<&'c Expr> {
    let ("JSON.parse", [Expr::Call(inner)]) = (name, &call.arguments[..]) else { return None };
    let Expr::Member(member) = &inner.callee else { return None };
    let stringifies = matches!(&member.key, Key::Named(name, _) if &**name == "stringify");
    inner.arguments.first().filter(|_| stringifies)
}
