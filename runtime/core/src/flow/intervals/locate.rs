//! Finds what a condition compares in the JSON of a value. An `extern` type has names there that the flow
//! does not know, so each part is changed in turn, until the condition sees the change.

use serde_json::Value;

use super::scale::Scale;
use super::source::Source;
use crate::flow::contract::Schema;
use crate::flow::table::Flow;

/// An untagged enum may refer to itself.
const MAX_REFERENCES: usize = 8;

/// Its JSON pointer, and the values that it may take.
pub(super) fn find(
    flow: &Flow,
    source: &Source,
    whole: &Value,
) -> Option<(String, Scale<'static>)> {
    let now = source.point(whole)?;
    let mut left = vec![(String::new(), Schema::root(&flow.contract(source.slot).schema), whole)];
    while let Some((pointer, schema, json)) = left.pop() {
        let schemas = applying(schema, json, MAX_REFERENCES);
        if let Some(scale) = schemas.iter().find_map(|&one| Scale::of(one, &now, source.of_length))
        {
            let mut changed = whole.clone();
            scale.set(changed.pointer_mut(&pointer)?, &scale.other_than(&now), "");
            if source.point(&changed).is_some_and(|seen| seen != now) {
                return Some((pointer, scale));
            }
        }
        if let Some(first) = json.get(0) {
            let items = schemas.iter().find_map(|one| one.inner("items"));
            left.extend(items.map(|items| (format!("{pointer}/0"), items, first)));
        }
        for (name, part) in json.as_object().into_iter().flatten() {
            let field = schemas.iter().find_map(|one| one.field(name));
            let escaped = name.replace('~', "~0").replace('/', "~1");
            left.extend(field.map(|field| (format!("{pointer}/{escaped}"), field, part)));
        }
    }
    None
}

/// A schema and all that it leads to, but for the variants that the value is not.
fn applying<'a>(schema: Schema<'a>, json: &Value, depth: usize) -> Vec<Schema<'a>> {
    let has_its_tag = |variant: &Schema<'_>| {
        let mut fields = variant.fields().into_iter();
        fields.all(|(name, field, _)| field.json.get("const").is_none_or(|tag| json[name] == *tag))
    };
    let referent = schema.referent().map(|(_, referent)| referent).into_iter();
    let inner =
        referent.chain(schema.listed("allOf")).chain(schema.alternatives().filter(has_its_tag));
    let inner = inner.filter(|_| depth > 0).flat_map(|one| applying(one, json, depth - 1));
    [schema].into_iter().chain(inner).collect()
}
