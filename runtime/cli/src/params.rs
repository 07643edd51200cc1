//! Turns what a user typed, or wrote in a file, into a run's inputs, traits and flags.

use preflow_core::flow::contract::Schema;
use preflow_core::flow::table::{Flow, Slot, SlotId};
use preflow_core::flow::{ParamKind, Params};
use preflow_core::types::{self, Error, Secret, wording};
use preflow_prompt::Type;
use serde_json::Value;

use crate::document::json_limit;
use crate::failure::Failure;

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

/// A parameter's type, in a few words.
pub(crate) fn describe_type(flow: &Flow, id: SlotId) -> String {
    let (slot, contract) = (flow.slot(id), flow.contract(id));
    match Schema::root(&contract.schema).choices() {
        _ if slot.is_secret() => {
            format!("a secret, from {}", types::secret_variable(slot.name))
        }
        Some(choices) => choices.into_iter().map(as_typed).collect::<Vec<_>>().join(" | "),
        None => wording::shorten(&contract.shown().to_string(), 200),
    }
}

/// A value as a user would type it.
pub(crate) fn as_typed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub(crate) fn secrets(flow: &Flow) -> impl Iterator<Item = (SlotId, &'static Slot)> + use<> {
    ParamKind::Inputs.slots(flow).filter(|(_, slot)| slot.is_secret())
}

pub(crate) fn secret_from_environment(slot: &Slot) -> Option<String> {
    std::env::var(types::secret_variable(slot.name)).ok().filter(|text| !text.trim().is_empty())
}

/// For commands that run no task, and need to know only which secrets would be set.
pub(crate) fn set_placeholder_secrets(params: &mut Params) {
    for (id, slot) in secrets(params.flow()) {
        let placeholder = || (!slot.is_optional()).then(|| types::REDACTED.to_owned());
        if let Some(text) = secret_from_environment(slot).or_else(placeholder) {
            params.set_secret(id, Secret::new(text));
        }
    }
}

/// Sets one parameter. Text is parsed as a value of the parameter's type.
pub(crate) fn set(
    params: &mut Params,
    kind: ParamKind,
    name: &str,
    value: Value,
) -> Result<(), Error> {
    let flow = params.flow();
    let id = kind.find(flow, name)?;
    let slot = flow.slot(id);
    if slot.is_secret() {
        let variable = types::secret_variable(slot.name);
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

/// Text that does not parse as the slot's type stays text, so that the contract reports the error.
fn parse(flow: &Flow, id: SlotId, text: String) -> Result<Value, String> {
    let (slot, contract) = (flow.slot(id), flow.contract(id));
    let schema = Schema::root(&contract.schema);
    let is = |kind| schema.types().any(|named| named == kind);
    let word = text.trim();
    if word.is_empty() && slot.is_optional() {
        return Ok(Value::Null);
    }
    let parsed = if let Some(choices) = schema.choices() {
        variant(flow, id, &choices, word)
    } else if is("string") {
        return Ok(text.into());
    } else if is("boolean") {
        parse_bool(word).map(Value::Bool)
    } else if (is("array") || is("object")) && !word.is_empty() {
        let error = |why| {
            json_limit(&why)
                .unwrap_or_else(|| format!("expected {}, written as JSON: {why}", contract.shown()))
        };
        Some(serde_json::from_str(word).map_err(error)?)
    } else {
        serde_json::from_str(word).ok().filter(|json: &Value| !json.is_null())
    };
    Ok(parsed.unwrap_or_else(|| text.into()))
}

fn parse_bool(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// The variant with this name in JSON or in Rust, whatever its case and its `-` or `_`.
fn variant(flow: &Flow, id: SlotId, choices: &[&Value], word: &str) -> Option<Value> {
    let fold = |name: &str| name.replace(['-', '_'], "").to_lowercase();
    let exact = choices.iter().find(|choice| **choice == word).map(|&choice| choice.clone());
    let renamed = || match (flow.types)().get(flow.slot(id).ty.0 as usize)? {
        Type::Enum { variants, view: None, .. } => {
            variants.iter().find(|(rust, _)| rust == word).map(|(_, json)| json.as_str().into())
        }
        _ => None,
    };
    let is_alike = |choice: &Value| choice.as_str().is_some_and(|name| fold(name) == fold(word));
    let alike = || choices.iter().copied().find(|choice| is_alike(choice)).cloned();
    exact.or_else(renamed).or_else(alike)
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
