//! Goes through the parts of a value in the order declared, and fills a draft of it in place. So when a
//! part is asked for again, what was typed for it is still there.

use console::style;
use preflow_core::flow::contract::Schema;
use serde_json::{Map, Value, json};

use super::dialogue::{Dialogue, Stop};
use super::entry::Blank;
use super::kind::{Kind, Line, Part, Variant};
use super::preamble::Preamble;
use crate::terminal::{bounds, sanitize};

/// Further in than this, a part is typed as JSON. That ends a struct that holds itself.
const MAX_DEPTH: usize = 24;

pub(super) struct Filler<'a> {
    pub(super) dialogue: &'a mut dyn Dialogue,
    pub(super) preamble: &'a Preamble,
}

/// Where in the value a part is.
pub(super) struct Place {
    /// As a fault names it: `plan.steps[0]`.
    pub(super) name: String,
    depth: usize,
}

impl Place {
    fn inner(&self, step: &str) -> Self {
        Self { name: format!("{}{}", self.name, sanitize::line(step)), depth: self.depth + 1 }
    }
}

impl Filler<'_> {
    pub(super) fn whole(
        &mut self,
        name: &str,
        schema: Schema<'_>,
        draft: &mut Value,
    ) -> Result<(), Stop> {
        self.describe(Part::of(schema).description);
        self.fill(&Place { name: name.to_owned(), depth: 0 }, schema, Blank::Refused, draft)
    }

    /// Asks until the part fits its schema, or is left out, which makes its draft null.
    fn fill(
        &mut self,
        place: &Place,
        schema: Schema<'_>,
        blank: Blank,
        draft: &mut Value,
    ) -> Result<(), Stop> {
        let part = Part::of(schema);
        let blank = if part.is_nullable && blank == Blank::Refused { Blank::Omits } else { blank };
        loop {
            match &part.kind {
                _ if place.depth > MAX_DEPTH => {
                    self.entry(&place.name, &Line::Json, part.schema, blank, draft)?;
                }
                Kind::Line(line) => self.entry(&place.name, line, part.schema, blank, draft)?,
                Kind::Tagged(tag, variants) => {
                    self.tagged(place, &part, (tag, variants), blank, draft)?
                }
                _ if !self.is_wanted(&place.name, blank, !draft.is_null())? => *draft = Value::Null,
                Kind::Struct => self.fields(place, part.schema, None, draft)?,
                Kind::List(items) => self.list(place, part.schema, *items, draft)?,
                Kind::Map(values) => self.map(place, part.schema, *values, draft)?,
            }
            let is_left_out = draft.is_null() && blank != Blank::Refused;
            if is_left_out || self.fits(&place.name, schema, draft) {
                return Ok(());
            }
        }
    }

    fn fits(&mut self, place: &str, schema: Schema<'_>, value: &Value) -> bool {
        let faults = schema.faults(place, value);
        faults.iter().for_each(|fault| self.dialogue.refuse(fault));
        faults.is_empty()
    }

    fn describe(&mut self, description: &str) {
        if !description.is_empty() {
            let line = style(sanitize::line(description)).for_stderr().dim();
            self.dialogue.say(&format!("  {line}"));
        }
    }

    fn tagged(
        &mut self,
        place: &Place,
        part: &Part<'_>,
        (tag, variants): (&str, &[Variant<'_>]),
        blank: Blank,
        draft: &mut Value,
    ) -> Result<(), Stop> {
        let mut name = draft[tag].clone();
        self.entry(&place.name, &Line::Choice(variants.to_vec()), part.schema, blank, &mut name)?;
        let chosen = variants.iter().find(|variant| name == variant.name);
        let Some(schema) = chosen.and_then(|variant| variant.schema) else {
            *draft = Value::Null;
            return Ok(());
        };
        if draft[tag] != name {
            *draft = json!({ tag: name });
        }
        self.fields(place, schema, Some(tag), draft)
    }

    fn fields(
        &mut self,
        place: &Place,
        schema: Schema<'_>,
        tag: Option<&str>,
        draft: &mut Value,
    ) -> Result<(), Stop> {
        let fields = schema.all_fields().filter(|field| Some(field.0) != tag);
        let draft = object(draft);
        for (name, field, is_required) in fields {
            self.describe(Part::of(field).description);
            let blank = if is_required { Blank::Refused } else { Blank::Omits };
            let value = draft.entry(name).or_insert(Value::Null);
            self.fill(&place.inner(&format!(".{name}")), field, blank, value)?;
            if value.is_null() && !is_required {
                draft.remove(name);
            }
        }
        Ok(())
    }

    fn list(
        &mut self,
        place: &Place,
        schema: Schema<'_>,
        items: Schema<'_>,
        draft: &mut Value,
    ) -> Result<(), Stop> {
        let bounds = bounds::describe(schema, None);
        self.describe(&[vec![format!("{} is a list", place.name)], bounds].concat().join(", "));
        let count = |keyword| schema.keyword(keyword).as_u64().map(|count| count as usize);
        let (least, most) = (count("minItems").unwrap_or(0), count("maxItems"));
        if !draft.is_array() {
            *draft = json!([]);
        }
        let Value::Array(list) = draft else { return Ok(()) };
        let is_nullable = Part::of(items).is_nullable;
        // A restart may have left an item unfilled.
        list.retain(|item| is_nullable || !item.is_null());
        let mut at = 0;
        while most.is_none_or(|most| at < most) {
            let (place, is_new) = (place.inner(&format!("[{at}]")), at == list.len());
            let blank = if at < least { Blank::Refused } else { Blank::Ends };
            // A blank line cannot mean both a null item and the end of the list.
            let is_wanted = !is_nullable || self.is_wanted(&place.name, blank, !is_new)?;
            list.extend(is_new.then_some(Value::Null));
            if is_wanted {
                self.fill(
                    &place,
                    items,
                    if is_nullable { Blank::Omits } else { blank },
                    &mut list[at],
                )?;
            }
            if is_wanted && (is_nullable || !list[at].is_null()) {
                at += 1;
            } else if is_new {
                break;
            } else {
                list.remove(at);
            }
        }
        list.truncate(at);
        Ok(())
    }

    fn map(
        &mut self,
        place: &Place,
        schema: Schema<'_>,
        values: Schema<'_>,
        draft: &mut Value,
    ) -> Result<(), Stop> {
        let entries = object(draft);
        let mut earlier = Vec::from_iter(entries.keys().cloned()).into_iter();
        loop {
            let (key, blank) = match earlier.next() {
                Some(key) => (key, Blank::Omits),
                None => {
                    let (mut key, name) = (Value::Null, format!("a key of {}", place.name));
                    self.entry(&name, &Line::Text, schema, Blank::Ends, &mut key)?;
                    let Value::String(key) = key else { return Ok(()) };
                    (key, Blank::Refused)
                }
            };
            let value = entries.entry(&key).or_insert(Value::Null);
            self.fill(&place.inner(&format!(".{key}")), values, blank, value)?;
            if value.is_null() && blank == Blank::Omits {
                entries.remove(&key);
            }
        }
    }
}

fn object(draft: &mut Value) -> &mut Map<String, Value> {
    match draft {
        Value::Object(fields) => fields,
        other => {
            *other = Map::new().into();
            object(other)
        }
    }
}
