//! The arguments of operations, which can depend on the state that the operation is given.

use rustc_hash::FxHashSet;

use super::machine::Machine;
use super::scope::ScopeId;
use super::value::Operation;
use super::{Atom, Kind, ObjectId, Origin, Value};
use crate::workflow_check::js::tree::Expr;

impl Machine<'_> {
    /// What a helper such as `dataValue('name')` gives, or `None` for a true operation.
    pub(super) fn source_value(&mut self, operation: &Operation, state: ObjectId) -> Option<Value> {
        let Operation::Call { name, arguments, .. } = operation else { return None };
        match (&**name, &arguments[..]) {
            ("dataValue", [path]) => Some(self.select(state, Some("data"), path)),
            ("sourceValue", [path]) => Some(self.select(state, None, path)),
            ("source" | "merge" | "join", [path, others @ ..]) => {
                self.select(state, None, path);
                others.iter().for_each(|other| _ = self.resolve(other, state));
                Some(Value::unknown())
            }
            ("lastReferenceValue" | "index", _) => Some(Atom::Unknown(Origin::Runtime).into()),
            _ => None,
        }
    }

    /// Works out an operation's argument as adaptors do: each function in it, however deep, is
    /// called with the state.
    pub(super) fn resolve(&mut self, argument: &Value, state: ObjectId) -> Value {
        self.resolve_unseen(argument, state, &mut FxHashSet::default())
    }

    fn resolve_unseen(
        &mut self,
        argument: &Value,
        state: ObjectId,
        seen: &mut FxHashSet<ObjectId>,
    ) -> Value {
        let mut resolved =
            Value { path: argument.path.clone(), read: argument.read, ..Value::default() };
        for atom in &argument.atoms {
            let value =
                self.step(|this| this.resolve_atom(atom, argument.path.is_some(), state, seen));
            self.heap.join(&mut resolved, value.unwrap_or_else(Value::unknown));
        }
        resolved
    }

    fn resolve_atom(
        &mut self,
        atom: &Atom,
        from_state: bool,
        state: ObjectId,
        seen: &mut FxHashSet<ObjectId>,
    ) -> Value {
        let (result, inner) = match atom {
            Atom::Lazy(code, scope) => {
                let value = self.force(&code.0, *scope);
                return self.resolve_unseen(&value, state, seen);
            }
            Atom::Function(function, _) if function.0.parameters.len() > 1 => {
                return self.escape(&[atom.clone().into()]);
            }
            Atom::Function(..) => {
                let value = self.invoke_with(&atom.clone().into(), state.into());
                return self.resolve_unseen(&value, state, seen);
            }
            Atom::Operation(operation) => {
                let operation = self.operation(*operation);
                match (self.source_value(&operation, state), &*operation) {
                    (Some(value), _) => return value,
                    (None, Operation::Call { arguments, .. }) => {
                        (Value::unknown(), arguments.clone())
                    }
                    (None, _) => return Value::unknown(),
                }
            }
            Atom::Object(id)
                if !from_state && self.heap[*id].kind != Kind::State && seen.insert(*id) =>
            {
                let object = &self.heap[*id];
                let held = object.fields.values().map(|field| &field.value).chain([&object.others]);
                let nested =
                    held.filter(|value| value.is_code() || value.objects().next().is_some());
                (atom.clone().into(), nested.cloned().collect())
            }
            _ => return atom.clone().into(),
        };
        inner.iter().for_each(|value| _ = self.resolve_unseen(value, state, seen));
        result
    }

    /// Works out an argument that mentions `$`.
    pub(super) fn force(&mut self, code: &Expr, scope: ScopeId) -> Value {
        if !self.scopes.is_live(scope) {
            return Value::unknown();
        }
        self.with(
            |here| (here.scope, here.wants_operation) = (scope, true),
            |this| this.evaluate(code),
        )
    }
}
