//! The bounds that a schema sets on a value, in a few words each.

use preflow_core::flow::contract::Schema;
use serde_json::Value;

/// Such as `1 to 10` or `at most 60 characters`. An integer type's own range is left out. `floor` is a
/// least value that the schema does not know of.
pub(crate) fn describe(schema: Schema<'_>, floor: Option<u32>) -> Vec<String> {
    let schema = schema.referent().map_or(schema, |(_, referent)| referent);
    let bound = |keyword| Some(schema.keyword(keyword)).filter(|bound| bound.is_number());
    let own = schema.own_range();
    let floor = floor.map(Value::from);
    let least = bound("minimum").filter(|least| own.is_none_or(|(own, _)| **least != own));
    let most = bound("maximum").filter(|most| own.is_none_or(|(_, own)| **most != own));
    let is_tuple = schema.listed("prefixItems").next().is_some();
    let is_number = schema.types().any(|kind| kind == "integer" || kind == "number");
    let words = [
        between(least.or(floor.as_ref()), most, ""),
        bound("exclusiveMinimum").map(|least| format!("more than {least}")),
        bound("exclusiveMaximum").map(|most| format!("less than {most}")),
        bound("multipleOf").map(|step| format!("a multiple of {step}")),
        between(bound("minLength"), bound("maxLength"), " character"),
        between(bound("minItems"), bound("maxItems"), " item").filter(|_| !is_tuple),
        schema.keyword("pattern").as_str().map(|pattern| format!("matching {pattern}")),
        schema.keyword("format").as_str().filter(|_| !is_number).map(str::to_owned),
    ];
    words.into_iter().flatten().collect()
}

fn between(least: Option<&Value>, most: Option<&Value>, unit: &str) -> Option<String> {
    let plural = if unit.is_empty() || *most.or(least)? == 1 { "" } else { "s" };
    Some(match (least, most) {
        (Some(least), Some(most)) if least == most => format!("exactly {most}{unit}{plural}"),
        (Some(least), Some(most)) => format!("{least} to {most}{unit}{plural}"),
        (Some(least), None) => format!("at least {least}{unit}{plural}"),
        (None, most) => format!("at most {}{unit}{plural}", most?),
    })
}
