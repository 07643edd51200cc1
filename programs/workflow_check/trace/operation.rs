//! Applying operations to the state, and what those of `@openfn/language-common` do to it.

use oxc_span::Span;

use super::machine::Machine;
use super::value::Operation;
use super::{Atom, Field, Hazard, Kind, ObjectId, Origin, Site, Value};
use crate::workflow_check::js::tree::{Expr, Name};

impl Machine<'_> {
    /// Follows the job's operation number `index`, and returns the state after it.
    pub(super) fn top_level(
        &mut self,
        index: usize,
        call: &Expr,
        span: Span,
        state: ObjectId,
    ) -> ObjectId {
        self.operation = index;
        // The arguments of every operation are worked out before the first one runs.
        self.state = Some(state).filter(|_| mentions_lazy_state(call));
        let operation = self.with(|here| here.wants_operation = true, |this| this.evaluate(call));
        if !operation.is_code()
            && !operation.atoms.iter().any(|atom| matches!(atom, Atom::Global(_)))
        {
            self.hazard(span, Hazard::NotAnOperation);
            if operation.atoms.iter().all(|atom| !matches!(atom, Atom::Unknown(_))) {
                return state;
            }
        }
        let next = self.apply(&operation, state);
        // However it was made, it is now the one and only state.
        self.heap[next].region = self.here.region;
        next
    }

    /// The state after `operation`, which may be an adaptor's or any function of the state.
    pub(super) fn apply(&mut self, operation: &Value, state: ObjectId) -> ObjectId {
        let outer = self.state.replace(state);
        let next = self.step(|this| match &operation.atoms[..] {
            [atom] => Some(this.apply_atom(atom, state)),
            atoms => {
                let states: Vec<_> = atoms
                    .iter()
                    .map(|it| this.conditionally(|this| this.apply_atom(it, state)))
                    .collect();
                this.any_state(&states)
            }
        });
        self.state = outer;
        next.flatten().unwrap_or_else(|| self.unknown_state())
    }

    fn apply_atom(&mut self, operation: &Atom, state: ObjectId) -> ObjectId {
        match operation {
            Atom::Lazy(code, scope) => {
                let operation = self.force(&code.0, *scope);
                self.apply(&operation, state)
            }
            Atom::Operation(operation) => match &*self.operation(*operation) {
                Operation::Call { name, arguments, site } => {
                    self.apply_named(name, arguments, *site, state)
                }
                Operation::Past => self.unknown_state(),
                Operation::Then { first, next } => {
                    let state = self.apply(first, state);
                    self.apply(next, state)
                }
                Operation::Catch { first, handler } => {
                    let done = self.apply(first, state);
                    let arguments = [Value::unknown(), self.copy(state).into()];
                    let recovered = self.conditionally(|this| this.invoke(handler, &arguments));
                    let either = self.any_of([done.into(), recovered]);
                    self.adopt(&either)
                }
            },
            _ => self.apply_function(&operation.clone().into(), state),
        }
    }

    fn apply_function(&mut self, function: &Value, state: ObjectId) -> ObjectId {
        let throws = self.throws;
        let returned = self.invoke_with(function, state.into());
        match function.function() {
            Some(function)
                if returned.atoms.is_empty() && function.is_callback && self.throws == throws =>
            {
                self.hazard(function.span, Hazard::ReturnsNoState);
                self.create(Kind::State, Value::default())
            }
            _ => self.adopt(&returned),
        }
    }

    fn apply_named(
        &mut self,
        name: &Name,
        arguments: &[Value],
        site: Site,
        state: ObjectId,
    ) -> ObjectId {
        let plain_name = name.trim_start_matches("beta.").trim_start_matches("common.");
        match (plain_name, arguments) {
            ("fn" | "alterState" | "combine" | "execute" | "steps", operations) => {
                operations.iter().fold(state, |state, operation| self.apply(operation, state))
            }
            ("fnIf", [condition, operation]) => {
                let condition = self.resolve(condition, state);
                self.guard(&condition);
                let changed = self.conditionally(|this| this.apply(operation, state));
                let either = self.any_of([state.into(), changed.into()]);
                self.adopt(&either)
            }
            ("each", [source, operation]) => self.for_each_item(source, operation, site, state),
            ("map", [source, callback]) => self.map(source, callback, site, state),
            ("as", [key, operation]) => self.save_as(key, operation, site, state),
            ("cursor", [value, options @ ..]) => self.cursor(value, options.first(), site, state),
            ("log" | "debug" | "assert" | "validate" | "collections.remove", values)
            | ("collections.set", [_, _, values @ ..]) => {
                let logs = matches!(plain_name, "log" | "debug");
                self.with(
                    |here| here.logging |= logs,
                    |this| values.iter().for_each(|it| _ = this.resolve(it, state)),
                );
                if plain_name == "validate" {
                    self.supply(state, "validationErrors", Atom::Unknown(Origin::Adaptor));
                }
                state
            }
            _ => self.apply_adaptor(name, arguments, site, state),
        }
    }

    /// `each` gives the operation one item at a time as `state.data`, and keeps what it returns.
    fn for_each_item(
        &mut self,
        source: &Value,
        operation: &Value,
        site: Site,
        state: ObjectId,
    ) -> ObjectId {
        let item = self.item_of(source, state);
        let mut last = state;
        self.repeatedly(|this| {
            let scoped = this.copy(last);
            let data =
                Field { written: Some(this.write_at(site.span)), ..Field::supplied(item.clone()) };
            this.heap[scoped].fields.set("data".into(), data);
            let next = this.apply(operation, scoped);
            // A callback that forgets to return the state breaks its own loop, and that is all.
            last = if this.heap[next].fields.is_empty() && this.is_closed(next) {
                scoped
            } else {
                next
            };
        });
        let either = self.any_of([last.into(), state.into()]);
        self.adopt(&either)
    }

    fn map(&mut self, source: &Value, callback: &Value, site: Site, state: ObjectId) -> ObjectId {
        // Before version 3 of the common adaptor, `map` took an operation, much as `each` does.
        let takes_item = callback.function().is_some_and(|it| !it.first_parameter_is("state"));
        if !takes_item {
            self.for_each_item(source, callback, site, state);
            return self.unknown_state();
        }
        let arguments = [self.item_of(source, state), Value::plain(), state.into()];
        let mapped = self.conditionally(|this| this.invoke(callback, &arguments));
        let (next, list) = (self.copy(state), self.list_of(mapped));
        self.set(&next.into(), &Some(("data".into(), site.span)), list);
        next
    }

    /// An item of a data source, which is a JSONPath, a list, or a function that gives one.
    fn item_of(&mut self, source: &Value, state: ObjectId) -> Value {
        match &source.atoms[..] {
            [Atom::Text(..)] => return self.select(state, None, source),
            [Atom::Operation(operation)] => {
                if let Operation::Call { name, arguments, .. } = &*self.operation(*operation)
                    && let ("dataPath" | "source", [path]) = (&**name, &arguments[..])
                {
                    return self.select(state, (&**name == "dataPath").then_some("data"), path);
                }
            }
            _ => {}
        }
        let list = self.resolve(source, state);
        self.items(&list)
    }

    /// `as` puts an operation's result under a key, and leaves `state.data` as it was.
    fn save_as(&mut self, key: &Value, operation: &Value, site: Site, state: ObjectId) -> ObjectId {
        let data = |this: &Self, state| this.field(state, "data").cloned();
        let key = self.resolve(key, state).text().map(|(key, _)| (key.clone(), site.span));
        let before = data(self, state);
        let done = self.apply(operation, state);
        let next = self.copy(done);
        let result = data(self, next).map_or_else(Value::unknown, |field| field.value);
        self.set(&next.into(), &key, result);
        let before = before.unwrap_or_else(|| Field::supplied(Value::unknown()));
        self.heap[next].fields.set("data".into(), before);
        next
    }

    fn cursor(
        &mut self,
        value: &Value,
        options: Option<&Value>,
        site: Site,
        state: ObjectId,
    ) -> ObjectId {
        let value = self.resolve(value, state);
        self.guard(&value);
        self.supply(state, "cursor", Atom::Unknown(Origin::Adaptor));
        let options = match options.map(|options| &options.atoms[..]) {
            Some([Atom::Lazy(code, scope)]) => self.force(&code.0, *scope),
            _ => options.cloned().unwrap_or_default(),
        };
        let [key, default] = ["key", "defaultValue"]
            .map(|name| options.objects().find_map(|id| self.field(id, name).cloned()));
        if let Some(default) = default {
            self.resolve(&default.value, state);
        }
        let key = match key {
            Some(key) => key.value.text().map(|(key, _)| key.clone()),
            None => Some("cursor".into()),
        };
        match key {
            Some(key) => {
                self.supply(state, &key, Atom::Unknown(Origin::Adaptor));
                self.log_key(&key, Some(self.write_at(site.span)));
            }
            None => self.heap.join_others(state, Value::unknown()),
        }
        state
    }
}

fn mentions_lazy_state(call: &Expr) -> bool {
    let Expr::Call(call) = call else { return false };
    call.arguments.iter().any(|argument| matches!(argument, Expr::Lazy(_)))
}
