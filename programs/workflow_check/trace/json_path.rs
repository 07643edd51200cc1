//! JSONPath, as in `each('$.patients[*]', …)` and `dataValue('name')`.

use super::machine::Machine;
use super::{ObjectId, Value};

enum Step<'a> {
    Name(&'a str),
    /// `[*]`, an index, a slice or a filter.
    Members,
    /// `..`, or something else that is not followed.
    Unknown,
}

impl Machine<'_> {
    /// Any one match of the JSONPath in `path`, which starts from the state's key `under` if given.
    pub(super) fn select(&mut self, state: ObjectId, under: Option<&str>, path: &Value) -> Value {
        let Some((text, site)) = path.text().filter(|(_, site)| site.unit == self.unit) else {
            return Value::unknown();
        };
        let mut value = Value::from(state);
        for step in under.map(Step::Name).into_iter().chain(steps(text)) {
            let next = self.step(|this| match step {
                Step::Name(name) => {
                    let key = Some((this.parser.name(name), site.span));
                    Some(this.get(&value, &key))
                }
                Step::Members => Some(this.items(&value)),
                Step::Unknown => None,
            });
            let Some(next) = next.flatten() else { return Value::unknown() };
            value = next;
        }
        value
    }
}

fn steps(path: &str) -> impl Iterator<Item = Step<'_>> {
    let mut rest = path.trim().trim_start_matches('$');
    std::iter::from_fn(move || {
        if rest.starts_with("..") {
            rest = "";
            return Some(Step::Unknown);
        }
        rest = rest.trim_start_matches('.');
        let (step, after) = match rest.strip_prefix('[') {
            Some(inside) => bracketed(inside),
            None if rest.is_empty() => return None,
            None => {
                let (name, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
                (named(name), after)
            }
        };
        rest = after;
        Some(step)
    })
}

fn bracketed(text: &str) -> (Step<'_>, &str) {
    let end = if text.starts_with(['?', '(']) { ")]" } else { "]" };
    let Some((inside, after)) = text.split_once(end) else { return (Step::Unknown, "") };
    let is_selector = inside.starts_with(['?', '(', '-', ':'])
        || inside.starts_with(|c: char| c.is_ascii_digit());
    (if is_selector { Step::Members } else { named(inside.trim_matches(['\'', '"'])) }, after)
}

fn named(name: &str) -> Step<'_> {
    match name {
        "*" => Step::Members,
        _ if name.contains([',', '^', '~', '@']) => Step::Unknown,
        _ => Step::Name(name),
    }
}
