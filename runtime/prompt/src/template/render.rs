//! Runs a checked template.

use std::fmt::{self, Write};

use serde_json::Value;

use super::MAX_RENDERED_BYTES;
use super::op::{OneOf, Op, Place, Root, Step, Test};

/// A template's text would be over the limit of 64 MiB.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RenderError;

impl fmt::Display for RenderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(
            "the rendered prompt is over the limit of 64 MiB, or its loops repeat as many tags",
        )
    }
}

impl std::error::Error for RenderError {}

type Rendered = Result<(), RenderError>;

pub(super) fn render<'v>(
    ops: &[Op],
    capacity: usize,
    argument: &dyn Fn(usize) -> Option<&'v Value>,
    printed: &mut dyn FnMut(&Value),
) -> Result<String, RenderError> {
    let mut renderer =
        Renderer { argument, printed, out: String::with_capacity(capacity), steps: 0 };
    renderer.run(ops, &Item { value: &Value::Null, index: 0, last: false })?;
    Ok(renderer.out)
}

struct Renderer<'r, 'v> {
    argument: &'r dyn Fn(usize) -> Option<&'v Value>,
    printed: &'r mut dyn FnMut(&Value),
    out: String,
    /// Nested loops can spin for ever and write nothing, so the limit counts their work too.
    steps: usize,
}

/// The current item of the innermost `#each`.
struct Item<'a> {
    value: &'a Value,
    index: usize,
    last: bool,
}

impl Renderer<'_, '_> {
    fn run(&mut self, ops: &[Op], item: &Item<'_>) -> Rendered {
        self.steps += ops.len() + 1;
        if self.steps > MAX_RENDERED_BYTES {
            return Err(RenderError);
        }
        for op in ops {
            match op {
                Op::Text(text) => self.push(text)?,
                Op::Print(place) => self.with(place, item, Self::print)?,
                Op::If { arms, otherwise } => {
                    let taken = arms.iter().find(|(test, _)| self.holds(test, item));
                    self.run(taken.map_or(otherwise, |(_, body)| body), item)?;
                }
                Op::Each { list, body, otherwise } => {
                    self.with(list, item, |this, list| match list {
                        Some(Value::Array(items)) if !items.is_empty() => this.repeat(body, items),
                        _ => this.run(otherwise, item),
                    })?
                }
            }
        }
        Ok(())
    }

    fn repeat(&mut self, body: &[Op], items: &[Value]) -> Rendered {
        let item = |(index, value)| Item { value, index, last: index + 1 == items.len() };
        items.iter().enumerate().map(item).try_for_each(|item| self.run(body, &item))
    }

    fn holds(&mut self, test: &Test, item: &Item<'_>) -> bool {
        self.steps += 1;
        let holds = self.with(&test.place, item, |_, value| match (value, &test.one_of) {
            (None | Some(Value::Null), _) => false,
            (Some(value), Some(OneOf { view, tag, variants })) => {
                let viewed = view.map(|view| view(value));
                let value = viewed.as_ref().unwrap_or(value);
                let name = tag.as_ref().map_or(value, |tag| &value[tag]);
                variants.iter().any(|variant| name == variant)
            }
            (Some(Value::Bool(value)), None) => *value,
            (Some(Value::Number(_)), None) => true,
            (Some(Value::String(text)), None) => !text.is_empty(),
            (Some(Value::Array(items)), None) => !items.is_empty(),
            (Some(Value::Object(fields)), None) => !fields.is_empty(),
        });
        holds != test.negated
    }

    /// Lends the value at `place`, which may be a temporary, to `then`.
    fn with<R>(
        &mut self,
        place: &Place,
        item: &Item<'_>,
        then: impl FnOnce(&mut Self, Option<&Value>) -> R,
    ) -> R {
        let made;
        let root = match &place.root {
            Root::Argument(position) => (self.argument)(*position),
            Root::Item(_) => Some(item.value),
            computed => {
                made = match computed {
                    Root::First => Value::Bool(item.index == 0),
                    Root::Last => Value::Bool(item.last),
                    _ => Value::from(item.index),
                };
                Some(&made)
            }
        };
        follow(root, &place.steps, |value| then(self, value))
    }

    fn print(&mut self, value: Option<&Value>) -> Rendered {
        let Some(value) = value else { return Ok(()) };
        (self.printed)(value);
        // Most values are text, which holds no attachment.
        if let Value::String(text) = value {
            return self.push(text);
        }
        match &*crate::with_attachments_named(value) {
            Value::String(text) => self.push(text),
            value => write!(self, "{value}").map_err(|fmt::Error| RenderError),
        }
    }

    fn push(&mut self, text: &str) -> Rendered {
        if self.out.len() + text.len() > MAX_RENDERED_BYTES {
            return Err(RenderError);
        }
        self.out.push_str(text);
        Ok(())
    }
}

impl Write for Renderer<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.push(text).map_err(|RenderError| fmt::Error)
    }
}

fn follow<R>(
    mut value: Option<&Value>,
    mut steps: &[Step],
    then: impl FnOnce(Option<&Value>) -> R,
) -> R {
    while let (Some(outer), [step, rest @ ..]) = (value, steps) {
        match step.view {
            Some(view) if !outer.is_null() => {
                return follow(view(outer).get(&*step.field), rest, then);
            }
            _ => (value, steps) = (outer.get(&*step.field), rest),
        }
    }
    then(value)
}
