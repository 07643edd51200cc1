//! A slot's type as an agent is shown it: with its fields in the order declared, since a model writes
//! them in the order that it is given.

mod details;
mod order;
mod write;

use serde_json::Value;

use self::write::InOrder;
use super::{Schema, Shape};
use crate::flow::table::{Flow, Origin, SlotId};
use crate::types::wording;

#[derive(Debug)]
pub(crate) struct Description {
    /// The line that every request has for this key.
    pub(crate) line: String,
    /// The text of its JSON Schema, if that says more than the line.
    pub(crate) details: Option<String>,
    /// Its JSON Schema, which is in order if serde_json's maps keep one.
    pub(crate) schema: Value,
}

impl Flow {
    /// A slot's description, made when a request first needs it.
    pub(crate) fn description(&self, slot: SlotId) -> &'static Description {
        let make = || Description::new(self, slot);
        self.derived.descriptions.get_or_init(slot, self.slots.len(), make)
    }

    /// A slot's schema, of which [`Schema`] gives the fields and variants in the order declared.
    pub fn ordered_schema(&self, slot: SlotId) -> Value {
        let types = &self.embedded().interface.types;
        order::noted(&self.contract(slot).schema, self.slot(slot).codec, types)
    }
}

impl Description {
    fn new(flow: &Flow, id: SlotId) -> Self {
        let (slot, document) = (flow.slot(id), &flow.contract(id).schema);
        let ordered = flow.ordered_schema(id);
        let ordered = Schema::root(&ordered);
        let source = match slot.origin {
            Origin::Key => {
                let owners = flow.tasks().filter(|(_, task)| {
                    task.owns.is_some_and(|key| flow.slot(key).name == slot.name)
                });
                format!("Owned by {}", wording::list(owners.map(|(id, _)| flow.node(id).name)))
            }
            Origin::Rounds => "What each finished round made of it, oldest first".to_owned(),
            Origin::Item => "One item of a list".to_owned(),
            Origin::Input { .. } | Origin::Trait { .. } | Origin::Flag => {
                "Given to the run".to_owned()
            }
        };
        const IS_JSON: &str = "a schema's keys are text";
        let text = || serde_json::to_string(&InOrder(ordered)).expect(IS_JSON);
        Self {
            line: format!("- `{}`: {}. {source}.", slot.name, Shape::shown(ordered)),
            details: details::says_more(Schema::root(document)).then(text),
            schema: serde_json::to_value(InOrder(ordered)).expect(IS_JSON),
        }
    }
}
