//! Reads `expect`, `contains` and `absent`, and checks them against the types of the keys.

use preflow_core::flow::contract::Allowed;
use preflow_core::flow::table::{Flow, SlotId};
use preflow_core::types::wording;
use serde_json::Value;

use super::source::{Fault, Node, entries_of};
use super::value::{allowed_in, pattern};

/// One thing that must hold of a trial's values.
pub(crate) struct Expectation {
    /// From a key inwards. An item is named by its position.
    pub(super) path: Vec<String>,
    /// The same for a message.
    pub(super) name: String,
    pub(super) test: Test,
}

pub(super) enum Test {
    /// Each field that this has is equal.
    Matches(Value),
    HasText(String),
    /// Some item matches this.
    HasItem(Value),
    Absent,
}

/// The keys that a case gives.
pub(super) struct Keys<'a> {
    pub(super) flow: &'static Flow,
    pub(super) slots: &'a [SlotId],
    /// The task, if the case is of one.
    pub(super) task: Option<String>,
}

/// A key or a part of one.
struct Place {
    path: Vec<String>,
    name: String,
    allowed: Allowed<'static>,
}

impl Keys<'_> {
    pub(super) fn read(
        &self,
        [expect, contains, absent]: [Option<Node<'_>>; 3],
    ) -> Result<Vec<Expectation>, Fault> {
        let mut all = Vec::new();
        for entry in entries_of(expect)? {
            let place = self.place(entry, entry.key)?;
            all.push(place.holds(Test::Matches(pattern(entry, &place.name, &place.allowed)?)));
        }
        for entry in entries_of(contains)? {
            self.place(entry, entry.key)?.contains(entry, &mut all)?;
        }
        for path in absent.into_iter().flat_map(Node::items) {
            all.push(self.place(path, path.text()?)?.holds(Test::Absent));
        }
        Ok(all)
    }

    /// Follows a path such as `ticket.labels[0]`.
    fn place(&self, node: Node<'_>, path: &str) -> Result<Place, Fault> {
        let mut steps = path.split(['.', '[']).map(|step| step.trim_end_matches(']'));
        let key = steps.next().unwrap_or_default().replace('-', "_");
        let name = |&slot: &SlotId| self.flow.slot(slot).name;
        let Some(&slot) = self.slots.iter().find(|slot| name(slot) == key) else {
            let is_elsewhere = self.flow.slots.iter().any(|slot| slot.name == key);
            return Err(node.fault(match (&self.task, self.slots) {
                (Some(task), []) => {
                    format!("`{task}` owns no key, so nothing can be expected of `{key}`")
                }
                (Some(task), [own]) if is_elsewhere => {
                    format!("`{task}` owns `{}`, and not `{key}`", name(own))
                }
                _ => wording::unknown("key", &key, self.slots.iter().map(name)),
            }));
        };
        let whole =
            Place { path: vec![key.clone()], name: key, allowed: allowed_in(self.flow, slot) };
        steps.try_fold(whole, |place, step| place.inner(step).map_err(|why| node.fault(why)))
    }
}

impl Place {
    fn holds(&self, test: Test) -> Expectation {
        Expectation { path: self.path.clone(), name: self.name.clone(), test }
    }

    fn inner(&self, step: &str) -> Result<Self, String> {
        let Self { name, allowed, .. } = self;
        let (name, allowed) = match (step.parse(), allowed.field_names()) {
            (Ok(at), _) if allowed.admits("array") => (format!("{name}[{at}]"), allowed.item(at)),
            _ if allowed.admits("array") && !allowed.admits("object") => {
                return Err(format!("`{name}` is a list; name an item, as in `{name}[0].{step}`"));
            }
            (_, Some(fields)) if !fields.contains(&step) => {
                return Err(format!("{name}: {}", wording::unknown("field", step, fields)));
            }
            _ => (format!("{name}.{step}"), allowed.field(step)),
        };
        Ok(Self { path: [&self.path[..], &[step.to_owned()]].concat(), name, allowed })
    }

    fn contains(&self, node: Node<'_>, all: &mut Vec<Expectation>) -> Result<(), Fault> {
        let Self { name, allowed, .. } = self;
        if node.value().is_table() && allowed.admits("object") {
            return node.entries()?.into_iter().try_for_each(|entry| {
                self.inner(entry.key).map_err(|why| entry.fault(why))?.contains(entry, all)
            });
        }
        for part in node.items() {
            let test = if allowed.admits("string") {
                let is_scalar = !part.value().is_table() && !part.value().is_array();
                let text =
                    part.text().or_else(|fault| is_scalar.then(|| part.written()).ok_or(fault));
                Test::HasText(text?.to_owned())
            } else if allowed.admits("array") {
                Test::HasItem(pattern(part, &format!("{name}[]"), &allowed.item(0))?)
            } else {
                return Err(node.fault(format!(
                    "`{name}` is neither text nor a list; compare it in `expect`"
                )));
            };
            all.push(self.holds(test));
        }
        Ok(())
    }
}
