//! Calls: of the job's own functions, of operations, and of what is not known.

use std::slice;

use super::access::INHERITED;
use super::machine::{Frame, Machine};
use super::scope::ScopeId;
use super::value::{Operation, Shared};
use super::{Atom, Class, Kind, Usage, Value, library, methods};
use crate::workflow_check::js::tree::{Call, Expr, Function, Key, Member, Name, Pattern};

impl Machine<'_> {
    pub(super) fn call(&mut self, call: &Call) -> Value {
        let callee = match &call.callee {
            Expr::Member(member) => return self.call_member(member, call),
            Expr::Variable(name, span) if self.here.wants_operation => self.look_up(name, *span),
            Expr::Variable(name, span) => self.look_up_for(Usage::Helper, name, *span),
            // `post(…)(state)`
            inner => self.with(|here| here.wants_operation = true, |this| this.evaluate(inner)),
        };
        self.call_value(&callee, call)
    }

    fn call_value(&mut self, callee: &Value, call: &Call) -> Value {
        match &callee.atoms[..] {
            [Atom::Global(name)] if library::is_builtin(name) => self.call_builtin(name, call),
            [Atom::Global(name)] => self.build_operation(name, call),
            _ => {
                let arguments = self.evaluate_all(&call.arguments);
                self.invoke(callee, &arguments)
            }
        }
    }

    fn call_member(&mut self, member: &Member, call: &Call) -> Value {
        let receiver = self.receiver(member);
        let key = self.key(&Value::default(), &member.key);
        if member.optional {
            self.guard(&receiver);
        }
        let is_own = |(name, _): &(Name, _)| {
            matches!(receiver.atoms[..], [Atom::Global(_)])
                || receiver.objects().any(|id| {
                    // The state has no methods but those of every object, so any other is a key.
                    let is_key = self.heap[id].kind == Kind::State && !INHERITED.contains(&&**name);
                    (is_key && receiver.atoms.len() == 1) || self.field(id, name).is_some()
                })
        };
        if let Some((name, span)) = key.as_ref().filter(|key| !is_own(key)) {
            self.check_method(&receiver, name, *span);
            if let Some(path) = receiver.path.as_ref().filter(|_| !methods::is_of_data(name)) {
                self.log.method_calls.push((self.site(*span), format!("{path}.{name}").into()));
            }
            let arguments = self.evaluate_all(&call.arguments);
            return self.call_method(&receiver, name, &arguments);
        }
        let method = self.get(&receiver, &key);
        if let Some(read) = method.read {
            self.log.reads[read].called = true;
        }
        if method.function().is_some_and(|function| !function.is_arrow) {
            // `this` is not followed.
            self.heap.open(&receiver);
        }
        self.call_value(&method, call)
    }

    /// What a method is called on. An undeclared name may be an adaptor's namespace, as in
    /// `tracker.import(…)` or `dhis2.util.attr(…)`, unless the method is one that data has.
    fn receiver(&mut self, method: &Member) -> Value {
        let logged = self.log.undeclared.len();
        let receiver = self.evaluate(&method.object);
        if matches!(receiver.atoms[..], [Atom::Global(_)])
            && self.log.undeclared.len() == logged + 1
        {
            match &method.key {
                Key::Named(name, _) if methods::is_of_data(name) => {
                    self.log.undeclared[logged].usage = Usage::Receiver
                }
                _ => self.log.undeclared.truncate(logged),
            }
        }
        receiver
    }

    /// A call of an undeclared name, which OpenFn imports from the adaptor. It may be an operation
    /// or a plain helper. Where no operation is expected, it is allowed to be either.
    fn build_operation(&mut self, name: &Name, call: &Call) -> Value {
        if !name.split('.').next().is_some_and(|root| self.imported.contains(root)) {
            self.log.adaptor_calls.push((self.site(call.span), name.clone()));
        }
        let is_operation = self.here.wants_operation || library::is_common(name);
        let arguments: Vec<Value> = self.with(
            |here| here.wants_operation = is_operation,
            |this| call.arguments.iter().map(|argument| this.defer(argument)).collect(),
        );
        if !is_operation {
            self.escape(&arguments);
        }
        let site = self.site(call.span);
        let operation = self.add_operation(Operation::Call { name: name.clone(), arguments, site });
        if let [Atom::Operation(id)] = operation.atoms[..]
            && !is_operation
            && is_request(name)
        {
            self.log.inner_requests.insert(id);
        }
        operation
    }

    fn defer(&mut self, argument: &Expr) -> Value {
        match argument {
            Expr::Lazy(code) => Atom::Lazy(Shared(code.clone()), self.here.scope).into(),
            _ => self.evaluate(argument),
        }
    }

    pub(super) fn construct(&mut self, call: &Call) -> Value {
        let class = self.evaluate(&call.callee);
        let arguments = self.evaluate_all(&call.arguments);
        match (&class.atoms[..], arguments.first()) {
            ([Atom::Global(name)], Some(executor)) if &**name == "Promise" => {
                let results = self.create(Kind::List, Value::default());
                let throws = self.throws;
                self.invoke(executor, &[Atom::Resolver(results).into(), Value::unknown()]);
                // One that is not seen to resolve may do so in code that is not followed.
                self.throws = throws + 1;
                self.items(&results.into())
            }
            ([Atom::Global(name)], _) if let Some(class) = Class::named(name) => {
                self.escape(&arguments);
                Atom::Instance(class, self.unit).into()
            }
            _ => self.escape(&arguments),
        }
    }

    /// Calls whatever `callee` may be.
    pub(super) fn invoke(&mut self, callee: &Value, arguments: &[Value]) -> Value {
        if let [atom] = &callee.atoms[..] {
            return self.invoke_atom(atom, arguments);
        }
        let results: Vec<Value> = (callee.atoms.iter())
            .map(|atom| self.conditionally(|this| this.invoke_atom(atom, arguments)))
            .collect();
        if results.is_empty() { self.escape(arguments) } else { self.any_of(results) }
    }

    fn invoke_atom(&mut self, callee: &Atom, arguments: &[Value]) -> Value {
        let first = arguments.first().cloned().unwrap_or_default();
        let result = self.step(|this| match callee {
            Atom::Function(function, scope) if this.can_enter(&function.0, *scope) => {
                this.run_function(&function.0, *scope, arguments)
            }
            Atom::Operation(operation) => {
                let state = this.adopt(&first);
                this.source_value(&this.operation(*operation), state)
                    .unwrap_or_else(|| this.apply(&callee.clone().into(), state).into())
            }
            Atom::Resolver(results) => {
                this.heap.join_others(*results, first);
                Value::default()
            }
            Atom::Global(name) if library::is_builtin(name) => this.run_builtin(name, arguments),
            _ => this.escape(arguments),
        });
        result.unwrap_or_else(Value::unknown)
    }

    /// Recursion is not followed, and a function does not outlive its job.
    fn can_enter(&self, function: &Function, scope: ScopeId) -> bool {
        self.scopes.is_live(scope) && self.calls.iter().all(|frame| frame.function != function.span)
    }

    fn run_function(&mut self, function: &Function, scope: ScopeId, arguments: &[Value]) -> Value {
        self.calls.push(Frame { function: function.span, returned: Value::default() });
        self.with(
            |here| (here.scope, here.wants_operation) = (scope, false),
            |this| {
                this.open_scope(&function.body.variables);
                for (index, parameter) in function.parameters.iter().enumerate() {
                    this.assign(parameter, arguments.get(index).cloned().unwrap_or_default());
                }
                if !matches!(function.rest, Pattern::Ignored) {
                    let rest = arguments.get(function.parameters.len()..).unwrap_or_default();
                    let rest = this.any_of(rest.iter().cloned());
                    let rest = this.list_of(rest);
                    this.assign(&function.rest, rest);
                }
                this.run_all(&function.body.statements);
            },
        );
        self.calls.pop().map(|frame| frame.returned).unwrap_or_default()
    }

    /// Hands values to code that is not followed, which may change the objects among them and call
    /// the functions. Returns what that code returns.
    pub(super) fn escape(&mut self, values: &[Value]) -> Value {
        for value in values {
            self.heap.open(value);
            for atom in &value.atoms {
                if let Atom::Function(..) | Atom::Resolver(_) = atom {
                    let arguments = [Value::unknown(), Value::unknown(), Value::unknown()];
                    let result = self.conditionally(|this| this.invoke_atom(atom, &arguments));
                    self.heap.open(&result);
                }
            }
        }
        Value::unknown()
    }

    pub(super) fn invoke_with(&mut self, callee: &Value, argument: Value) -> Value {
        self.invoke(callee, slice::from_ref(&argument))
    }
}

/// Whether the name is that of an operation in every adaptor that has it, and never of a plain helper.
fn is_request(name: &str) -> bool {
    let name = name.trim_start_matches("http.");
    let http = ["get", "post", "put", "patch", "del", "request"];
    http.contains(&name)
        || ["create", "insert", "query", "send", "sql", "update", "upsert"].contains(&name)
}
