//! The values of a run. Each is held once, as JSON, and shared by all who read it.

mod finite;
mod round_trip;

use std::any::{self, Any};
use std::panic::catch_unwind;
use std::sync::{Arc, OnceLock};

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use crate::types::BoxError;

/// What a key or an input can hold.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a value in a flow",
    note = "declare the type inside `flow!`, or derive `serde::Serialize`, `serde::Deserialize` and `schemars::JsonSchema` for it"
)]
pub trait Data: Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static> Data for T {}

/// One value. Its Rust form is made once, however many tasks read it.
#[derive(Debug)]
pub struct SharedValue {
    json: Value,
    typed: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl SharedValue {
    /// A value that is known to fit its type.
    pub fn new(json: Value) -> Self {
        Self { json, typed: OnceLock::new() }
    }

    /// Takes a value through JSON and back, so that readers see just what they would after a resume.
    pub fn of<T: Data>(value: &T) -> Result<Self, BoxError> {
        let round_trip = || {
            let json = to_json(value)?;
            let typed: Box<dyn Any + Send + Sync> = Box::new(T::deserialize(&json)?);
            Ok(Self { json, typed: typed.into() })
        };
        round_trip().map_err(does_not_survive)
    }

    /// The value as JSON.
    pub fn json(&self) -> &Value {
        &self.json
    }

    /// The JSON, which is copied only if somebody else holds the value.
    pub(crate) fn into_json(self: Arc<Self>) -> Value {
        Arc::try_unwrap(self).map_or_else(|shared| shared.json.clone(), |own| own.json)
    }

    /// The value as its Rust type.
    pub fn typed<T: Data>(&self) -> Result<&T, BoxError> {
        let typed = match self.typed.get() {
            Some(typed) => typed,
            None => {
                let fresh = Box::new(T::deserialize(&self.json)?);
                self.typed.get_or_init(|| fresh)
            }
        };
        typed.downcast_ref().ok_or_else(|| "one value was read as two types".into())
    }
}

impl PartialEq for SharedValue {
    fn eq(&self, other: &Self) -> bool {
        self.json == other.json
    }
}

impl Serialize for SharedValue {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        self.json.serialize(to)
    }
}

impl<'de> Deserialize<'de> for SharedValue {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Value::deserialize(from).map(Self::new)
    }
}

/// A value as JSON with its keys sorted, so that equal values give equal requests whatever the order of
/// a hash map or the features of serde_json.
pub fn to_json<T: Serialize + ?Sized>(value: &T) -> serde_json::Result<Value> {
    // By way of text, which keeps an `f32` as short as it was written and bounds the depth.
    let text = serde_json::to_string(value)?;
    if text.contains("null") {
        finite::check(value)?;
    }
    let mut json: Value = serde_json::from_str(&text)?;
    json.sort_all_objects();
    Ok(json)
}

/// A slot's Rust type, behind functions.
#[derive(Clone, Copy, Debug)]
pub struct Codec {
    pub(crate) schema: fn(&mut SchemaGenerator) -> Schema,
    /// Checks JSON against the type itself.
    pub decode: fn(&Value) -> Result<SharedValue, BoxError>,
    rewrite: round_trip::Rewrite,
    /// The type's path in Rust.
    pub(crate) type_name: fn() -> &'static str,
    /// Whether the schema has bounds of the slot's own.
    pub(crate) is_bounded: bool,
}

impl Codec {
    /// The codec of `T`.
    pub const fn of<T: Data>() -> Self {
        Self {
            schema: SchemaGenerator::subschema_for::<T>,
            decode: decode::<T>,
            rewrite: rewrite::<T>,
            type_name: any::type_name::<T>,
            is_bounded: false,
        }
    }

    /// The same with the schema of the field `value` of `B`, which is of the same type and has bounds.
    #[must_use]
    pub const fn bounded_by<B: JsonSchema>(self) -> Self {
        Self { schema: schema_of_field::<B>, is_bounded: true, ..self }
    }

    /// The same value as the type itself writes it, which is with its fields in order. The JSON may be a
    /// sample that the type's own code never expected, so a panic is taken as a refusal.
    pub(crate) fn rewrite(self, json: &Value) -> serde_json::Result<String> {
        catch_unwind(|| (self.rewrite)(json))
            .unwrap_or_else(|_| Err(de::Error::custom("it panicked")))
    }

    /// Refuses if the type reads this JSON, and then cannot read all of that from what it writes.
    pub(crate) fn read_back(self, json: &Value) -> serde_json::Result<()> {
        let Ok(written) = self.rewrite(json) else { return Ok(()) };
        round_trip::read_back(json, &serde_json::from_str(&written)?, self.rewrite)
    }

    /// Whether the type reads this JSON, and then writes each of its keys in the same place.
    pub(crate) fn writes_every_key(self, json: &Value) -> bool {
        let written = self.rewrite(json).and_then(|text| serde_json::from_str(&text));
        written.is_ok_and(|written| round_trip::has_every_key(&[&written], &[json]))
    }
}

fn schema_of_field<B: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    B::json_schema(generator).to_value()["properties"]["value"]
        .take()
        .try_into()
        .unwrap_or_default()
}

fn decode<T: Data>(json: &Value) -> Result<SharedValue, BoxError> {
    let value = T::deserialize(json)?;
    let written = to_json(&value).map_err(does_not_survive)?;
    if written == *json {
        let typed: Box<dyn Any + Send + Sync> = Box::new(value);
        return Ok(SharedValue { json: written, typed: typed.into() });
    }
    round_trip::to_keep(json, written, rewrite::<T>).map(SharedValue::new).map_err(does_not_survive)
}

fn rewrite<T: Data>(json: &Value) -> serde_json::Result<String> {
    serde_json::to_string(&T::deserialize(json)?)
}

fn does_not_survive(why: serde_json::Error) -> BoxError {
    format!("the value does not survive JSON: {why}").into()
}
