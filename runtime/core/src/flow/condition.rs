//! Decides conditions, on all the values or on as much as is known before a run.

use std::borrow::Cow;

use serde_json::Value;

use crate::flow::table::{Path, Read, Step, Test};

/// What is known of a slot.
#[derive(Clone, Copy, Debug)]
pub enum Known<'a> {
    /// It has this value.
    Value(&'a Value),
    /// It will have no value.
    Absent,
    /// It will have a value, but which is open.
    Present,
    /// It may or may not have one.
    Nothing,
}

impl<'a> From<Option<&'a Value>> for Known<'a> {
    fn from(value: Option<&'a Value>) -> Self {
        value.map_or(Self::Absent, Self::Value)
    }
}

impl Test {
    /// Whether the test holds, or `None` if that depends on what is not known.
    pub fn holds<'a>(&self, known: &impl Fn(Read) -> Known<'a>) -> Option<bool> {
        self.holds_by(&|atom, path, test| match known(path.read) {
            Known::Value(value) => Some(path.follow(value).is_some_and(|value| test(&value))),
            Known::Absent => Some(false),
            Known::Present if matches!(atom, Self::Has(_)) && path.steps.is_empty() => Some(true),
            Known::Present | Known::Nothing => None,
        })
    }

    /// The same, where `follow` takes each test of a path, and applies it to what the path leads to.
    pub(crate) fn holds_by(
        &self,
        follow: &impl Fn(&Self, &Path, &dyn Fn(&Value) -> bool) -> Option<bool>,
    ) -> Option<bool> {
        let on = |path: &Path, test: &dyn Fn(&Value) -> bool| follow(self, path, test);
        match self {
            Self::Not(test) => test.holds_by(follow).map(|holds| !holds),
            Self::All(tests) => settled_by(false, tests.iter().map(|test| test.holds_by(follow))),
            Self::Any(tests) => settled_by(true, tests.iter().map(|test| test.holds_by(follow))),
            Self::True(path) => on(path, &|value| *value == true),
            Self::OneOf(path, names) => on(path, &|value| names.iter().any(|name| value == name)),
            Self::Has(path) => on(path, &|_| true),
            Self::Empty(path) => on(path, &|value| match value {
                Value::String(text) => text.is_empty(),
                Value::Array(items) => items.is_empty(),
                Value::Object(entries) => entries.is_empty(),
                _ => false,
            }),
        }
    }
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
    pub(crate) fn follow<'a>(&self, start: &'a Value) -> Option<Cow<'a, Value>> {
        self.steps.iter().try_fold(Cow::Borrowed(start), |value, step| {
            let next = match (step, value) {
                (Step::View(view), value) => Cow::Owned(view(&value)),
                (Step::Field(name), Cow::Borrowed(value)) => Cow::Borrowed(value.get(name)?),
                (Step::Field(name), Cow::Owned(mut value)) => {
                    Cow::Owned(value.get_mut(name)?.take())
                }
            };
            (!next.is_null()).then_some(next)
        })
    }
}
