//! What a slot's value must look like. The schema, the contract line and the check all come from the
//! one Rust type, so they cannot disagree.

mod check;
mod sample;
mod schema;
mod shape;

use std::sync::Arc;

use serde_json::Value;

pub use self::sample::{Choose, sample, sample_by};
pub use self::schema::Schema;
pub use self::shape::Shape;
use crate::flow::table::{Flow, Origin, SlotId};
use crate::types::{Codec, SharedValue, wording};

/// The statuses of a report, which is the JSON that carries an agent's value.
pub(crate) const REPORT_STATUSES: [&str; 5] =
    ["done", "not_needed", "needs_input", "blocked", "failed"];

/// The fields of a report.
pub(crate) const REPORT_FIELDS: [&str; 6] =
    ["status", "summary", "value", "handoff", "questions", "queue"];

/// What the values of one slot must look like.
#[derive(Debug)]
pub struct Contract {
    codec: Codec,
    /// A JSON Schema document that allows no unknown field.
    pub schema: Value,
    /// The type with its exact fields.
    pub shape: Arc<Shape>,
    /// The line that every request has for this key.
    pub(crate) line: String,
}

impl Flow {
    /// A slot's contract, made when it is first needed.
    pub fn contract(&self, slot: SlotId) -> &'static Contract {
        self.derived.contracts.get_or_init(slot, self.slots.len(), || Contract::new(self, slot))
    }
}

impl Contract {
    fn new(flow: &Flow, id: SlotId) -> Self {
        let slot = flow.slot(id);
        let schema = schema::document(slot.codec);
        let shape = Arc::new(Shape::of(Schema::root(&schema)));
        let source = match slot.origin {
            Origin::Key => {
                let owners = flow.tasks().filter(|(_, task)| {
                    task.owns.is_some_and(|key| flow.slot(key).name == slot.name)
                });
                format!("Owned by {}", wording::list(owners.map(|(id, _)| flow.node(id).name)))
            }
            Origin::Item => "One item of a list".to_owned(),
            Origin::Input { .. } | Origin::Trait { .. } | Origin::Flag => {
                "Given to the run".to_owned()
            }
        };
        let line = format!("- `{}`: {shape}. {source}.", slot.name);
        Self { codec: slot.codec, schema, shape, line }
    }

    /// Makes a value of JSON that fits, or lists each way in which it does not. The faults call the
    /// whole of it `name`.
    pub(crate) fn accept(&self, name: &str, json: &Value) -> Result<SharedValue, Vec<String>> {
        let faults = check::faults(Schema::root(&self.schema), name, json);
        if !faults.is_empty() {
            return Err(faults);
        }
        // A type may ask for more than its schema can say.
        (self.codec.decode)(json)
            .map_err(|why| vec![format!("{name}: {}", wording::shorten(&why.to_string(), 300))])
    }
}
