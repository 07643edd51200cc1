//! Finds the keys that stand twice in an object of JSON, whose parser takes the last in silence.

use std::collections::HashSet;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// Each key that repeats an earlier one, and its offset.
pub(super) fn repeated_keys(json: &str) -> Vec<(String, usize)> {
    let mut search = Search { json, found: Vec::new() };
    // Whoever parses the file reports its errors.
    _ = search.deserialize(&mut serde_json::Deserializer::from_str(json));
    search.found
}

struct Search<'a> {
    json: &'a str,
    found: Vec<(String, usize)>,
}

impl<'de> DeserializeSeed<'de> for &mut Search<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for &mut Search<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<(), M::Error> {
        let mut seen = HashSet::new();
        while let Some(written) = map.next_key::<&RawValue>()?.map(RawValue::get) {
            let key: String = serde_json::from_str(written).map_err(Error::custom)?;
            let offset = written.as_ptr().addr() - self.json.as_ptr().addr();
            self.found.extend(seen.replace(key).map(|key| (key, offset)));
            map.next_value_seed(&mut *self)?;
        }
        Ok(())
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut list: S) -> Result<(), S::Error> {
        while list.next_element_seed(&mut *self)?.is_some() {}
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        Ok(())
    }
}
