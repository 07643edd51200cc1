//! Decides conditions, on all the values or on as much as is known before a run.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Deref;

use serde_json::Value;

use crate::flow::table::{Operand, Operator, Path, Read, Step, Test};

/// What is known of a slot.
pub type Known<'a> = Found<&'a Value>;

/// What is known of a slot, or of the end of a path.
#[derive(Clone, Copy, Debug)]
pub enum Found<V> {
    /// It has this value.
    Value(V),
    /// It will have no value.
    Absent,
    /// It will have a value, but which is open.
    Present,
    /// It may or may not have one.
    Nothing,
}

impl Found<Cow<'_, Value>> {
    /// The same, with its value borrowed.
    pub fn as_deref(&self) -> Known<'_> {
        self.map(|value| &**value)
    }

    /// The same, with a copy of its value.
    pub fn to_static(&self) -> Found<Cow<'static, Value>> {
        self.map(|value| Cow::Owned(Value::clone(value)))
    }
}

impl<V> Found<V> {
    fn map<'a, W>(&'a self, change: impl FnOnce(&'a V) -> W) -> Found<W> {
        match self {
            Self::Value(value) => Found::Value(change(value)),
            Self::Absent => Found::Absent,
            Self::Present => Found::Present,
            Self::Nothing => Found::Nothing,
        }
    }
}

impl<V> From<Option<V>> for Found<V> {
    fn from(value: Option<V>) -> Self {
        value.map_or(Self::Absent, Self::Value)
    }
}

impl Test {
    /// Whether the test holds, or `None` if that depends on what is not known.
    pub fn holds<'a>(&self, known: &impl Fn(Read) -> Known<'a>) -> Option<bool> {
        self.holds_by(&|path| match known(path.read) {
            Found::Value(value) => path.follow(value).into(),
            Found::Absent => Found::Absent,
            Found::Present if path.steps.is_empty() => Found::Present,
            Found::Present | Found::Nothing => Found::Nothing,
        })
    }

    /// The same, where `follow` says what a path leads to.
    pub(crate) fn holds_by<V: Deref<Target = Value>>(
        &self,
        follow: &impl Fn(&Path) -> Found<V>,
    ) -> Option<bool> {
        let on = |path: &Path, test: &dyn Fn(&Value) -> bool| match follow(path) {
            Found::Value(value) => Some(test(&value)),
            Found::Absent => Some(false),
            Found::Present => matches!(self, Self::Has(_)).then_some(true),
            Found::Nothing => None,
        };
        match self {
            Self::Not(test) => test.holds_by(follow).map(|holds| !holds),
            Self::All(tests) => settled_by(false, tests.iter().map(|test| test.holds_by(follow))),
            Self::Any(tests) => settled_by(true, tests.iter().map(|test| test.holds_by(follow))),
            Self::True(path) => on(path, &|value| *value == true),
            Self::OneOf(path, names) => on(path, &|value| names.iter().any(|name| value == name)),
            Self::Has(path) => on(path, &|_| true),
            Self::Empty(path) => on(path, &|value| value == "" || length(value) == Some(0)),
            Self::Compare(left, operator, right) => {
                let found = [left, right].map(|side| side.path().map(follow));
                if found.iter().any(|side| matches!(side, Some(Found::Absent))) {
                    return Some(false);
                }
                let order =
                    left.scalar(found[0].as_ref())?.compare(right.scalar(found[1].as_ref())?);
                Some(order.is_some_and(|order| operator.holds_for(order)))
            }
        }
    }

    /// Each test in it that joins no others, from left to right.
    pub fn atoms(&self) -> Vec<&Self> {
        match self {
            Self::Not(test) => test.atoms(),
            Self::All(tests) | Self::Any(tests) => tests.iter().flat_map(Self::atoms).collect(),
            atom => vec![atom],
        }
    }

    /// Each path in it.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        let paths = self.atoms().into_iter().flat_map(|atom| match atom {
            Self::True(path) | Self::OneOf(path, _) | Self::Has(path) | Self::Empty(path) => {
                [Some(path), None]
            }
            Self::Compare(left, _, right) => [left.path(), right.path()],
            Self::Not(_) | Self::All(_) | Self::Any(_) => [None, None],
        });
        paths.flatten()
    }
}

impl Operator {
    /// Whether it holds of two sides that are in this order.
    pub fn holds_for(self, order: Ordering) -> bool {
        match self {
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::AtLeast => order.is_ge(),
            Self::Greater => order.is_gt(),
        }
    }
}

/// A side of a comparison. Integers are kept apart, since an `f64` holds only 53 bits of one.
#[derive(Clone, Copy)]
enum Scalar<'a> {
    Integer(i128),
    Float(f64),
    Text(&'a str),
    Other,
}

impl Operand {
    /// Its path, unless it is a literal.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::Value(path) | Self::Length(path) => Some(path),
            Self::Integer(_) | Self::Float(_) | Self::Text(_) => None,
        }
    }

    /// Its value, given what its path has found, if that is known.
    fn scalar<'a>(
        &self,
        found: Option<&'a Found<impl Deref<Target = Value>>>,
    ) -> Option<Scalar<'a>> {
        Some(match (self, found) {
            (&Self::Integer(number), _) => Scalar::Integer(number),
            (&Self::Float(number), _) => Scalar::Float(number),
            (&Self::Text(text), _) => Scalar::Text(text),
            (Self::Length(_), Some(Found::Value(value))) => {
                length(value).map_or(Scalar::Other, |length| Scalar::Integer(length as i128))
            }
            (Self::Value(_), Some(Found::Value(value))) => Scalar::of(value),
            _ => return None,
        })
    }
}

impl<'a> Scalar<'a> {
    fn of(value: &'a Value) -> Self {
        let integer = value.as_number().and_then(serde_json::Number::as_i128).map(Self::Integer);
        let other = || value.as_f64().map(Self::Float).or_else(|| value.as_str().map(Self::Text));
        integer.or_else(other).unwrap_or(Self::Other)
    }

    fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(a), Self::Integer(b)) => Some(a.cmp(&b)),
            (Self::Text(a), Self::Text(b)) => Some(a.cmp(b)),
            (Self::Float(a), Self::Float(b)) => a.partial_cmp(&b),
            // JSON may write a float with no fraction.
            (Self::Integer(a), Self::Float(b)) => (a as f64).partial_cmp(&b),
            (Self::Float(a), Self::Integer(b)) => a.partial_cmp(&(b as f64)),
            _ => None,
        }
    }
}

/// The order of two numbers or of two texts.
pub(super) fn order(a: &Value, b: &Value) -> Option<Ordering> {
    Scalar::of(a).compare(Scalar::of(b))
}

pub(super) fn length(value: &Value) -> Option<usize> {
    value.as_array().map(Vec::len).or_else(|| value.as_object().map(serde_json::Map::len))
}

/// `&&` is settled by one false operand, and `||` by one true.
fn settled_by(decisive: bool, operands: impl Iterator<Item = Option<bool>>) -> Option<bool> {
    let mut result = Some(!decisive);
    for operand in operands {
        match operand {
            Some(value) if value == decisive => return Some(decisive),
            Some(_) => {}
            None => result = None,
        }
    }
    result
}

impl Path {
    /// The part of `start` that the path leads to, unless that is null or missing.
    pub fn follow<'a>(&self, start: &'a Value) -> Option<Cow<'a, Value>> {
        self.steps.iter().try_fold(Cow::Borrowed(start), |value, step| step.take(value))
    }
}

impl Step {
    pub(super) fn take<'a>(&self, from: Cow<'a, Value>) -> Option<Cow<'a, Value>> {
        let next = match (self, from) {
            (Self::View(view), value) => Cow::Owned(view(&value)),
            (Self::Field(name), Cow::Borrowed(value)) => Cow::Borrowed(value.get(name)?),
            (Self::Field(name), Cow::Owned(mut value)) => Cow::Owned(value.get_mut(name)?.take()),
        };
        (!next.is_null()).then_some(next)
    }
}
