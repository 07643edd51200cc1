//! Turns what a user typed, or wrote in a file, into a run's inputs, traits and flags.

use preflow_core::flow::contract::{Schema, Shape};
use preflow_core::flow::table::{Bound, Flow, Slot, SlotId};
use preflow_core::flow::{ParamKind, Params};
use preflow_core::types::{self, Error, Secret, wording};
use serde_json::Value;

use crate::document::{Files, json_limit};
use crate::failure::Failure;
use crate::terminal::bounds;
use crate::typing::as_typed;

/// The most characters that describe a type, or one variant of it.
const MAX_SHAPE_CHARS: usize = 200;

/// Fails if a `needed` parameter other than a secret is missing, and says how to pass it.
pub(crate) fn require(params: &Params, needed: impl Fn(SlotId) -> bool) -> Result<(), Failure> {
    let flow = params.flow();
    let line = |(id, slot): (SlotId, &Slot)| {
        let (noun, name, kind) = (ParamKind::of(slot)?.noun(), slot.name, describe_type(flow, id));
        Some(format!("`{}` needs the {noun} `{name}`: pass --{noun} {name}=<{kind}>", flow.name))
    };
    let missing = params.missing().filter(|&(id, slot)| needed(id) && !slot.is_secret());
    let lines: Vec<_> = missing.filter_map(line).collect();
    if lines.is_empty() { Ok(()) } else { Err(Failure::usage(lines.join("\nerror: "))) }
}

/// A parameter's type and bounds, in a few words.
pub(crate) fn describe_type(flow: &Flow, id: SlotId) -> String {
    let (slot, contract) = (flow.slot(id), flow.contract(id));
    let schema = Schema::root(&contract.schema);
    if slot.is_secret() {
        return format!("a secret, from {}", types::secret_variable(slot.name));
    }
    match Files::of(schema) {
        Some(Files::One) => return "@FILE, an image or a PDF".to_owned(),
        Some(Files::List) => return "@FILE, an image or a PDF, once for each".to_owned(),
        None => {}
    }
    if let Some(choices) = schema.choices() {
        return choices.into_iter().map(as_typed).collect::<Vec<_>>().join(" | ");
    }
    if let Some(variants) = describe_variants(Schema::root(&flow.ordered_schema(id))) {
        return variants;
    }
    let bounds_a_block = flow.nodes.iter().any(|node| node.bound() == Some(Bound::Given(id)));
    let shape = wording::shorten(&contract.shown().to_string(), MAX_SHAPE_CHARS);
    let bounds = bounds::describe(schema, bounds_a_block.then_some(1));
    [shape].into_iter().chain(bounds).collect::<Vec<_>>().join(", ")
}

/// An enum with fields as it is typed: a unit variant by its name, and any other as an object.
fn describe_variants(schema: Schema<'_>) -> Option<String> {
    let (tag, variants) = schema.tagged()?;
    let describe = |(name, variant): (&str, Schema<'_>)| {
        let field = |(name, schema, required): (&str, Schema<'_>, bool)| {
            let shape = Shape::shown(schema).to_string();
            let outermost = shape.split(", where ").next().unwrap_or_default();
            format!(", {name:?}{}: {outermost}", if required { "" } else { "?" })
        };
        let fields = variant.all_fields().filter(|field| field.0 != tag);
        match fields.map(field).collect::<String>() {
            none if none.is_empty() => name.to_owned(),
            fields => {
                format!("{{{tag:?}: {name:?}{}}}", wording::shorten(&fields, MAX_SHAPE_CHARS))
            }
        }
    };
    Some(variants.into_iter().map(describe).collect::<Vec<_>>().join(" | "))
}

pub(crate) fn secrets(flow: &Flow) -> impl Iterator<Item = (SlotId, &'static Slot)> + use<> {
    ParamKind::Inputs.slots(flow).filter(|(_, slot)| slot.is_secret())
}

pub(crate) fn secret_from_environment(slot: &Slot) -> Option<String> {
    std::env::var(types::secret_variable(slot.name)).ok().filter(|text| !text.trim().is_empty())
}

pub(crate) fn lacks_secret(flow: &Flow, slot: &Slot) -> String {
    let (program, name, variable) = (flow.name, slot.name, types::secret_variable(slot.name));
    format!("`{program}` needs the secret input `{name}`: set {variable}")
}

/// For commands that run no task, and need to know only which secrets would be set. Returns the required ones
/// that are not.
pub(crate) fn set_placeholder_secrets(params: &mut Params) -> Vec<&'static Slot> {
    let mut unset = Vec::new();
    for (id, slot) in secrets(params.flow()) {
        match secret_from_environment(slot) {
            Some(text) => params.set_secret(id, Secret::new(text)),
            None if slot.is_optional() => {}
            None => {
                params.set_secret(id, Secret::new(types::REDACTED));
                unset.push(slot);
            }
        }
    }
    unset
}

/// Sets one parameter. Text is parsed as a value of the parameter's type.
pub(crate) fn set(
    params: &mut Params,
    kind: ParamKind,
    name: &str,
    value: Value,
) -> Result<(), Error> {
    set_slot(params, kind, kind.find(params.flow(), name)?, value)
}

pub(crate) fn set_slot(
    params: &mut Params,
    kind: ParamKind,
    id: SlotId,
    value: Value,
) -> Result<(), Error> {
    let (flow, slot) = (params.flow(), params.flow().slot(id));
    if slot.is_secret() {
        let (name, variable) = (slot.name, types::secret_variable(slot.name));
        return Err(Error::Invalid(format!(
            "input `{name}` is a secret; set {variable}, or leave it out to be asked on a terminal"
        )));
    }
    let value = match without_toml_dates(value) {
        Value::String(text) => parse(flow, id, text)
            .map_err(|why| Error::Invalid(format!("{} {}: {why}", kind.noun(), slot.name)))?,
        value => value,
    };
    params.set(id, &value)
}

pub(crate) fn parse(flow: &Flow, id: SlotId, text: String) -> Result<Value, String> {
    flow.parse_typed(id, text).map_err(|why| {
        let expected = || format!("expected {}, written as JSON: {why}", flow.contract(id).shown());
        json_limit(&why).unwrap_or_else(expected)
    })
}

/// TOML hands serde a date as a table with one private key. To a flow it is text.
fn without_toml_dates(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_toml_dates).collect(),
        Value::Object(mut fields) => {
            fields.remove("$__toml_private_datetime").unwrap_or_else(|| {
                fields.into_iter().map(|(name, field)| (name, without_toml_dates(field))).collect()
            })
        }
        scalar => scalar,
    }
}
