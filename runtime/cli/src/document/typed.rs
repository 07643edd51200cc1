//! Reads values by the types that they are to have, so that `007` and `1.10` stay as written where text
//! is expected.

use std::fmt;

use preflow_core::flow::contract::{Allowed, Schema};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Number, Value};

use super::{Document, Format};

/// From here on, an `f64` may be a rounded integer.
const MAX_EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// The outermost table, in the order of the file.
pub(super) struct Members<'a> {
    pub(super) document: &'a Document,
    pub(super) schema_of: &'a dyn Fn(&str) -> Option<Schema<'static>>,
}

impl<'de> DeserializeSeed<'de> for Members<'_> {
    type Value = Vec<(String, Value)>;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Self::Value, D::Error> {
        from.deserialize_map(self)
    }
}

impl<'de> Visitor<'de> for Members<'_> {
    type Value = Vec<(String, Value)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        let mut members = Vec::new();
        while let Some(name) = map.next_key::<String>()? {
            let expected = &Allowed::one_of((self.schema_of)(&name));
            members.push((name, map.next_value_seed(Typed { document: self.document, expected })?));
        }
        Ok(members)
    }
}

#[derive(Clone, Copy)]
struct Typed<'a> {
    document: &'a Document,
    expected: &'a Allowed<'static>,
}

impl<'de> DeserializeSeed<'de> for Typed<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<Value, D::Error> {
        if !self.expected.is_text() {
            return from.deserialize_any(self);
        }
        match self.document.format {
            Format::Yaml => Ok(Option::<String>::deserialize(from)?.into()),
            Format::Json => match <&RawValue>::deserialize(from)?.get() {
                other if other.starts_with(['"', '[', '{', 'n']) => {
                    serde_json::from_str(other).map_err(Error::custom)
                }
                written => Ok(written.into()),
            },
            Format::Toml => {
                let value = toml::Spanned::<toml::Value>::deserialize(from)?;
                match value.get_ref() {
                    toml::Value::String(_) | toml::Value::Array(_) | toml::Value::Table(_) => {
                        serde_json::to_value(value.into_inner()).map_err(Error::custom)
                    }
                    _ => Ok(self.document.text.get(value.span()).into()),
                }
            }
        }
    }
}

impl<'de> Visitor<'de> for Typed<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Value, E> {
        // Programs write `1200.0` in JSON. In a file that a person typed, `1.000` may be a thousand.
        let is_whole = value.fract() == 0.0 && value.abs() < MAX_EXACT;
        if is_whole && self.expected.is_integer() && matches!(self.document.format, Format::Json) {
            return Ok((value as i64).into());
        }
        let number = Number::from_f64(value).map(Value::Number);
        number.ok_or_else(|| E::custom(format!("a number must be finite, and this is {value}")))
    }

    /// YAML's `007` comes as text, and is a number only where nothing else will do.
    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        let is_padded = text.trim_start_matches(['-', '+']).starts_with('0');
        let number = text.parse::<i64>().ok().filter(|_| is_padded && self.expected.is_number());
        Ok(number.map_or_else(|| text.into(), Value::from))
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut list: S) -> Result<Value, S::Error> {
        let (mut items, mut expected) = (Vec::new(), self.expected.item(0));
        let is_tuple = self.expected.is_tuple();
        while let Some(item) = list.next_element_seed(Typed { expected: &expected, ..self })? {
            items.push(item);
            if is_tuple {
                expected = self.expected.item(items.len());
            }
        }
        Ok(items.into())
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Value, M::Error> {
        let mut fields = Map::new();
        while let Some(name) = map.next_key::<String>()? {
            let expected = &self.expected.field(&name);
            fields.insert(name, map.next_value_seed(Typed { expected, ..self })?);
        }
        Ok(fields.into())
    }
}
