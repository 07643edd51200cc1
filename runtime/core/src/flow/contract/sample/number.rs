//! Numbers that may be within a schema's bounds.

use serde_json::Value;

use super::{MAX_TRIES, Schema};

/// Those nearest to 1 come first, and then fractions between the bounds.
pub(super) fn candidates(schema: Schema<'_>) -> impl Iterator<Item = Value> {
    let bounds = |keys: [&str; 2]| keys.map(|key| schema.json[key].as_f64()).into_iter().flatten();
    let least = bounds(["minimum", "exclusiveMinimum"]).fold(f64::MIN, f64::max);
    let most = bounds(["maximum", "exclusiveMaximum"]).fold(f64::MAX, f64::min);
    let step = schema.json["multipleOf"].as_f64().filter(|&step| step > 0.0).unwrap_or(1.0);
    let nearest = (1_f64.max(least).min(most) / step).round();
    let offsets = [0.0].into_iter().chain((1..MAX_TRIES).flat_map(|n| [n as f64, -(n as f64)]));
    let multiples = offsets.map(move |offset| (nearest + offset) * step);
    let fractions = (2..MAX_TRIES).map(move |parts| least + (most - least) / parts as f64);
    let is_integer = !schema.types().any(|kind| kind == "number");
    multiples.chain(fractions).filter_map(move |number| match number.fract() == 0.0 {
        true if number.abs() < i64::MAX as f64 => Some((number as i64).into()),
        true if is_integer => Some((number as u64).into()),
        _ => (number.is_finite() && !is_integer).then(|| number.into()),
    })
}
