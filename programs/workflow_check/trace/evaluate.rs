//! Expressions and assignments.

use oxc_span::Span;

use super::machine::Machine;
use super::value::{Operation, Shared};
use super::{Atom, Class, Hazard, Kind, ObjectId, Value};
use crate::workflow_check::js::tree::{Expr, Key, Member, Name, Pattern, Property};

/// A property's name and where it is written, unless it is computed in a way that is not followed.
pub(super) type KnownKey = Option<(Name, Span)>;

impl Machine<'_> {
    pub(super) fn evaluate(&mut self, expression: &Expr) -> Value {
        self.step(|this| this.value_of(expression)).unwrap_or_else(Value::unknown)
    }

    fn value_of(&mut self, expression: &Expr) -> Value {
        match expression {
            Expr::Nothing => Value::default(),
            Expr::Text(text, span) => Atom::Text(text.clone(), self.site(*span)).into(),
            Expr::Plain(operands) => {
                operands.iter().for_each(|operand| _ = self.evaluate(operand));
                Value::plain()
            }
            Expr::Formula(operands) => {
                for operand in operands {
                    let operand = self.evaluate(operand);
                    self.take_for_plain(&operand);
                }
                Value::plain()
            }
            Expr::Equality(sides) => self.compare(&sides[0], &sides[1]),
            Expr::Probe(operand) => {
                self.test(operand);
                Value::plain()
            }
            Expr::TypeOf(operand) => {
                self.type_of(operand);
                Value::plain()
            }
            Expr::Has(operands) => {
                let [key, record] = operands.each_ref().map(|it| self.evaluate(it));
                self.note_checks(&record, &key);
                Value::plain()
            }
            Expr::Regex => Atom::Instance(Class::RegExp, self.unit).into(),
            Expr::Unknown(operands) => {
                let operands = self.evaluate_all(operands);
                self.escape(&operands)
            }
            Expr::Variable(name, span) => self.variable(name, *span),
            Expr::LazyState { span, well_placed } => self.lazy_state(*span, *well_placed),
            Expr::Lazy(inner) => self.evaluate(inner),
            Expr::Member(member) => {
                let (receiver, key) = self.locate(member);
                self.get(&receiver, &key)
            }
            Expr::Call(call) => self.call(call),
            Expr::New(call) => self.construct(call),
            Expr::Object(properties) => self.object(properties),
            Expr::List(items) => {
                let items = self.evaluate_all(items);
                let items = Self::one_name_of(&items).unwrap_or_else(|| self.any_of(items));
                self.list_of(items)
            }
            Expr::Spread(list) => {
                let list = self.evaluate(list);
                self.items(&list)
            }
            Expr::Function(function) => {
                Atom::Function(Shared(function.clone()), self.here.scope).into()
            }
            Expr::Fallback(sides) => self.either(&sides[0], &sides[1]),
            Expr::Choice(parts) => {
                self.test(&parts[0]);
                let arms =
                    [&parts[1], &parts[2]].map(|arm| self.conditionally(|this| this.evaluate(arm)));
                self.any_of(arms)
            }
            Expr::Sequence(parts) => self.evaluate_all(parts).pop().unwrap_or_default(),
            Expr::Assign(assignment) => {
                let value = self.evaluate(&assignment.1);
                self.assign(&assignment.0, value.clone());
                value
            }
            Expr::Update(sides) => self.update(&sides[0], &sides[1]),
            Expr::Delete(member) => {
                let (receiver, key) = self.locate(member);
                self.delete(&receiver, &key);
                Value::plain()
            }
        }
    }

    pub(super) fn evaluate_all(&mut self, expressions: &[Expr]) -> Vec<Value> {
        expressions.iter().map(|expression| self.evaluate(expression)).collect()
    }

    pub(super) fn any_of(&mut self, values: impl IntoIterator<Item = Value>) -> Value {
        let mut any = Value::default();
        values.into_iter().for_each(|value| self.heap.join(&mut any, value));
        any
    }

    /// Evaluates a statement for its effects.
    pub(super) fn discard(&mut self, expression: &Expr) {
        let value = self.evaluate(expression);
        if let (Expr::Call(call), [Atom::Operation(operation)]) = (expression, &value.atoms[..])
            && let Operation::Call { name, .. } = &*self.operation(*operation)
        {
            self.hazard(call.span, Hazard::NeverRun(name.clone()));
        }
    }

    /// Evaluates a condition, for which absence is an answer like any other.
    pub(super) fn test(&mut self, expression: &Expr) {
        let value = self.with(|here| here.testing = true, |this| this.evaluate(expression));
        self.guard(&value);
    }

    pub(super) fn guard(&mut self, value: &Value) {
        if let Some(read) = value.read {
            self.log.reads[read].guarded = true;
        }
    }

    fn update(&mut self, target: &Expr, other: &Expr) -> Value {
        let place =
            if let Expr::Member(member) = target { Some(self.locate(member)) } else { None };
        let old = match &place {
            Some((receiver, key)) => self.get(receiver, key),
            None => self.evaluate(target),
        };
        let new = self.fall_back(old, other);
        match (place, target) {
            (Some((receiver, key)), _) => self.set(&receiver, &key, new.clone()),
            (None, Expr::Variable(name, _)) => self.set_variable(name, new.clone()),
            (None, _) => {}
        }
        new
    }

    pub(super) fn locate(&mut self, member: &Member) -> (Value, KnownKey) {
        let receiver = self.evaluate(&member.object);
        if member.optional {
            self.guard(&receiver);
        }
        let key = self.key(&receiver, &member.key);
        (receiver, key)
    }

    pub(super) fn key(&mut self, of: &Value, key: &Key) -> KnownKey {
        match key {
            Key::Named(name, span) => Some((name.clone(), *span)),
            Key::Computed(expression) => {
                let value = self.evaluate(expression);
                if value.text().is_none() {
                    self.note_checks(of, &value);
                }
                let (name, site) = value.text().filter(|(_, site)| site.unit == self.unit)?;
                Some((name.clone(), site.span))
            }
        }
    }

    fn object(&mut self, properties: &[Property]) -> Value {
        let id = self.create(Kind::Record, Value::default());
        let mut object = Value::from(id);
        for property in properties {
            match property {
                Property::Field(key, value) => {
                    let key = self.key(&Value::default(), key);
                    self.last_part = None;
                    let value = self.evaluate(value);
                    key.iter().for_each(|(name, span)| self.note_alias(name, *span, &value));
                    self.set(&object, &key, value);
                }
                Property::Spread(source) => {
                    let source = self.evaluate(source);
                    self.spread(id, &source);
                    object.path = object.path.or(source.path);
                }
            }
        }
        object
    }

    /// A new object with the fields of `source`.
    pub(super) fn shallow_copy(&mut self, source: &Value) -> ObjectId {
        let id = self.create(Kind::Record, Value::default());
        self.spread(id, source);
        id
    }

    pub(super) fn assign(&mut self, pattern: &Pattern, value: Value) {
        match pattern {
            Pattern::Ignored => {}
            Pattern::Variable(name) => self.set_variable(name, value),
            Pattern::Member(member) => {
                let (receiver, key) = self.locate(member);
                self.set(&receiver, &key, value);
            }
            Pattern::Default(inner) => {
                let value = self.fall_back(value, &inner.1);
                self.assign(&inner.0, value);
            }
            Pattern::List { items, rest } => {
                let item = self.items(&value);
                items.iter().for_each(|pattern| self.assign(pattern, item.clone()));
                self.assign(rest, value);
            }
            Pattern::Object { fields, rest } => self.destructure(fields, rest, &value),
        }
    }

    fn destructure(&mut self, fields: &[(Key, Pattern)], rest: &Pattern, value: &Value) {
        let remainder = (!matches!(rest, Pattern::Ignored))
            .then(|| Value { path: value.path.clone(), ..self.shallow_copy(value).into() });
        for (key, pattern) in fields {
            let key = self.key(value, key);
            let field = self.get(value, &key);
            if let Some(remainder) = &remainder {
                self.delete(remainder, &key);
                // `({ scratch, ...state }) => state` names a field in order to be rid of it.
                if let (Some(read), Pattern::Variable(_)) = (field.read, pattern) {
                    self.log.reads[read].discarded = true;
                }
            }
            self.assign(pattern, field);
        }
        self.assign(rest, remainder.unwrap_or_default());
    }
}
