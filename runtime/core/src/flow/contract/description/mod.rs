//! A slot's type as an agent is shown it: with its fields in the order declared, since a model writes
//! them in the order that it is given.

mod details;
mod notes;
mod order;
mod write;

use serde_json::Value;

use self::details::Comments;
use self::write::InOrder;
use super::{Contract, Schema, Shape};
use crate::flow::table::{Flow, Origin, SlotId};
use crate::types::wording;

#[derive(Debug)]
pub(crate) struct Description {
    /// The line that every request has for this key.
    pub(crate) line: String,
    /// What its JSON Schema says beyond the line.
    pub(crate) details: Option<Details>,
    /// Its JSON Schema, which is in order if serde_json's maps keep one.
    pub(crate) schema: Value,
}

#[derive(Debug)]
pub(crate) enum Details {
    /// A list of its doc comments, if those are all. The whole schema would be over twice as long.
    Notes(String),
    /// The text of the whole schema.
    Schema(String),
}

const IS_JSON: &str = "a schema's keys are text";

impl Flow {
    /// A slot's description, made when a request first needs it.
    pub(crate) fn description(&self, slot: SlotId) -> &'static Description {
        let make = || Description::new(self, slot);
        self.derived.descriptions.get_or_init(slot, self.slots.len(), make)
    }

    /// A slot's schema, of which [`Schema`] gives the fields and variants in the order declared.
    pub fn ordered_schema(&self, slot: SlotId) -> Value {
        self.noted(self.contract(slot))
    }

    fn noted(&self, contract: &Contract) -> Value {
        order::noted(&contract.schema, contract.codec, &self.embedded().interface.types)
    }

    /// A contract's schema as an agent is sent it.
    pub(super) fn in_order(&self, contract: &Contract) -> Value {
        serde_json::to_value(InOrder(Schema::root(&self.noted(contract)))).expect(IS_JSON)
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
        let schema = || Details::Schema(serde_json::to_string(&InOrder(ordered)).expect(IS_JSON));
        let details = || {
            let notes = (!details::says_more(Schema::root(document), Comments::Ignored))
                .then(|| notes::of(slot.name, ordered));
            notes.flatten().map_or_else(schema, Details::Notes)
        };
        let shape = match flow.contract(id).has_attachment {
            true => "it holds attached files, which go by their names".to_owned(),
            false => Shape::shown(ordered).to_string(),
        };
        Self {
            line: format!("- `{}`: {shape}. {source}.", slot.name),
            details: details::says_more(Schema::root(document), Comments::Count).then(details),
            schema: serde_json::to_value(InOrder(ordered)).expect(IS_JSON),
        }
    }
}
