//! Random values for the random flows, and what a condition makes of them.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::{Cond, Path};

/// The inputs, traits and flags by name. One that a flow does not declare is passed over.
pub(crate) fn settings(random: &mut Rng) -> Map<String, Value> {
    let plan = |random: &mut Rng| random.choice(["a", "b", "unlisted"]);
    let switches = ["a", "t", "x", "y"].map(|name| (name, json!(random.bool())));
    let others = [
        ("mode", json!(plan(random))),
        ("note", json!(random.bool().then(|| value(random, 2)))),
        ("list", value(random, 2)["items"].take()),
        ("ticket", json!({ "isUrgent": random.bool(), "plan": plan(random) })),
        ("likely_kind", json!(random.choice([None, Some("a"), Some("b")]))),
    ];
    switches.into_iter().chain(others).map(|(name, value)| (name.to_owned(), value)).collect()
}

/// A `V` whose items nest `depth` deep at most.
pub(crate) fn value(random: &mut Rng, depth: usize) -> Value {
    let items: Vec<_> = (0..random.usize(..=depth)).map(|_| value(random, depth - 1)).collect();
    let (kind, extra) =
        (random.choice(["a", "b", "c"]), random.choice([None, Some(false), Some(true)]));
    json!({ "ok": random.bool(), "kind": kind, "items": items, "extra": extra })
}

impl Cond {
    /// Whether it holds for these settings and reads, among which an absent one is null.
    pub(crate) fn holds_for(&self, values: &Map<String, Value>) -> bool {
        let at = |path: &Path| {
            let root =
                &values[path.root.trim_start_matches("traits.").trim_start_matches("flags.")];
            path.field.strip_prefix('.').map_or(root, |field| &root[field])
        };
        match self {
            Self::Not(inner) => !inner.holds_for(values),
            Self::And(parts) => parts.iter().all(|part| part.holds_for(values)),
            Self::Or(parts) => parts.iter().any(|part| part.holds_for(values)),
            Self::True(path) => at(path) == true,
            Self::OneOf(path, variants) => variants.iter().any(|&v| at(path) == ["a", "b", "c"][v]),
            Self::Has(path) => !at(path).is_null(),
            Self::Empty(path) => at(path).as_array().is_some_and(Vec::is_empty),
            Self::Offered(text) => panic!("`{text}` has not been parsed"),
        }
    }
}
