//! What a slot's value must look like. The schema, the contract line and the check all come from the
//! one Rust type, so they cannot disagree.

mod allowed;
mod bounds;
mod check;
mod description;
mod fault;
pub(crate) mod lenient;
mod pattern;
mod respell;
mod sample;
pub(super) mod schema;
mod shape;
mod tool;

use std::sync::{Arc, OnceLock};

use preflow_prompt::ATTACHMENT_ID;
use serde_json::Value;

pub use self::allowed::Allowed;
use self::check::{Rules, check};
pub(crate) use self::description::{Description, Details};
use self::pattern::Patterns;
pub use self::respell::variant;
use self::respell::{Edit, Respeller};
pub use self::sample::{Choose, sample, sample_by};
pub(super) use self::sample::{is_within_bounds, resize_sample, varied_samples};
pub use self::schema::Schema;
pub use self::shape::Shape;
pub use self::tool::ToolContract;
use crate::flow::table::{Flow, Slot, SlotId};
use crate::types::{Codec, Redactor, SharedValue, wording};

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
    patterns: Patterns,
    /// A JSON Schema document that allows no unknown field.
    pub schema: Value,
    /// The type with its exact fields.
    pub shape: Arc<Shape>,
    reads_what_it_writes: OnceLock<bool>,
    /// Whether any part of the type is declared outside the flow.
    pub(crate) has_outside_type: bool,
    /// Whether any part of it is an `Attachment`.
    pub has_attachment: bool,
}

impl Flow {
    /// A slot's contract, made when it is first needed.
    pub fn contract(&self, slot: SlotId) -> &'static Contract {
        let Slot { codec, ty, .. } = *self.slot(slot);
        let make = || Contract::new(codec, self.has_outside_type(ty));
        self.derived.contracts.get_or_init(slot, self.slots.len(), make)
    }

    /// Whether a value of it, or of a flow that it calls, can hold an attachment.
    pub fn has_attachments(&self) -> bool {
        *self.derived.has_attachments.get_or_init(|| {
            let mut outside = (0..).zip(self.slots).filter(|(_, it)| self.has_outside_type(it.ty));
            outside.any(|(id, _)| self.contract(id).has_attachment)
                || self.calls().any(|(_, call)| call.flow().has_attachments())
        })
    }
}

impl Schema<'_> {
    /// Each way in which a part of an answer departs from this schema. The faults call that part `name`.
    pub fn faults(self, name: &str, json: &Value) -> Vec<String> {
        let patterns = Patterns::default();
        check(self, Rules { patterns: Some(&patterns), ..Rules::default() }, name, json).faults
    }
}

impl Contract {
    fn new(codec: Codec, has_outside_type: bool) -> Self {
        let schema = schema::of_read(codec);
        let has_attachment = has_outside_type && schema.to_string().contains(ATTACHMENT_ID);
        let shape = Arc::new(Shape::of(Schema::root(&schema)));
        Self {
            codec,
            patterns: Patterns::default(),
            schema,
            shape,
            reads_what_it_writes: OnceLock::new(),
            has_outside_type,
            has_attachment,
        }
    }

    /// The type, for agents and people to read.
    pub fn shown(&self) -> Shape {
        Shape::shown(Schema::root(&self.schema))
    }

    /// Values that fit the schema, and differ from each other wherever they can.
    pub(super) fn samples(&self) -> [Value; 3] {
        varied_samples(Schema::root(&self.schema))
    }

    /// Makes a value of JSON that fits, or lists each way in which it does not. The faults call the
    /// whole of it `name`.
    pub fn accept(&self, name: &str, json: &Value) -> Result<SharedValue, Vec<String>> {
        // Release 0.1.0 held a value that no model wrote to few of its type's bounds, so only those that
        // the flow itself sets on a parameter bring in the rest.
        let patterns = self.codec.is_bounded.then_some(&self.patterns);
        self.check(Rules { patterns, ..Rules::default() }, name, json)?;
        self.decode(name, json)
    }

    /// The same for an agent's answer, which is held to every bound that it was shown, and may spell a
    /// value in any way that can mean only one thing.
    pub(crate) fn accept_answer(
        &self,
        name: &str,
        mut json: Value,
        redactor: &Redactor,
    ) -> Result<SharedValue, Vec<String>> {
        let exact = Rules { patterns: Some(&self.patterns), ..Rules::default() };
        let lenient = Rules { respeller: Some(Respeller::new(redactor)), ..exact };
        let edits = self.check(lenient, name, &json)?;
        if !edits.is_empty() {
            respell::apply(&edits, &mut json);
            // Items that differed only in their spelling are now the same.
            self.check(exact, name, &json)?;
        }
        self.decode(name, &json)
    }

    fn check(&self, rules: Rules<'_>, name: &str, json: &Value) -> Result<Vec<Edit>, Vec<String>> {
        let found = check(Schema::root(&self.schema), rules, name, json);
        if found.faults.is_empty() {
            return Ok(found.edits);
        }
        // A type may write fields that its schema lacks: a struct's tag, or one with `skip_deserializing`.
        let open = Rules { respeller: None, allows_unknown_fields: true, ..rules };
        let is_as_written = self.has_outside_type
            && self.reads_what_it_writes()
            && check(Schema::root(&self.schema), open, name, json).faults.is_empty()
            && self.codec.writes_every_key(json);
        if is_as_written { Ok(Vec::new()) } else { Err(found.faults) }
    }

    fn reads_what_it_writes(&self) -> bool {
        let find_out = || self.samples().iter().all(|one| self.codec.read_back(one).is_ok());
        *self.reads_what_it_writes.get_or_init(find_out)
    }

    fn decode(&self, name: &str, json: &Value) -> Result<SharedValue, Vec<String>> {
        // A type may ask for more than its schema can say.
        (self.codec.decode)(json)
            .map_err(|why| vec![format!("{name}: {}", wording::shorten(&why.to_string(), 300))])
    }
}
