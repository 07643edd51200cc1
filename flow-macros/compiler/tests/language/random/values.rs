//! Random values for the random flows, and what a condition makes of them.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::condition::holds;
use super::{Cond, Flow, Measure, Path, Sort};

/// The inputs, traits and flags by name. One that a flow does not declare is passed over.
pub(crate) fn settings(flow: &Flow, random: &mut Rng) -> Map<String, Value> {
    let plan = |random: &mut Rng| random.choice(["a", "b", "unlisted"]);
    let switches = ["a", "t", "x", "y"].map(|name| (name, json!(random.bool())));
    let others = [
        ("mode", json!(plan(random))),
        ("note", json!(random.bool().then(|| value(random, 2)))),
        ("list", value(random, 2)["items"].take()),
        ("ticket", json!({ "isUrgent": random.bool(), "plan": plan(random) })),
        ("likely_kind", json!(random.choice([None, Some("a"), Some("b")]))),
        ("bar", one_of(Sort::Float, random)),
        ("width", json!(random.u8(1..=2))),
        (
            "deal",
            json!(random.choice([
                json!("free"),
                json!({ "paid": { "seats": 2 } }),
                json!({ "paid": { "seats": 3 } })
            ])),
        ),
    ];
    let named = switches.into_iter().chain(others).map(|(name, value)| (name.to_owned(), value));
    named.chain(flow.bounds().map(|name| (name, json!(random.u8(1..=3))))).collect()
}

fn one_of(sort: Sort, random: &mut Rng) -> Value {
    random.choice(sort.values()).unwrap()
}

/// A `V` whose items nest `depth` deep at most.
pub(crate) fn value(random: &mut Rng, depth: usize) -> Value {
    let items: Vec<_> = (0..random.usize(..=depth)).map(|_| value(random, depth - 1)).collect();
    let (kind, extra) =
        (random.choice(["a", "b", "c"]), random.choice([None, Some(false), Some(true)]));
    let [n, depth, score, name] =
        [Sort::Byte, Sort::Byte, Sort::Float, Sort::Text].map(|sort| one_of(sort, random));
    let step = match random.u8(..3) {
        0 => json!({ "kind": "a", "depth": depth, "items": items[random.usize(..=items.len())..] }),
        1 => json!({ "kind": "b", "depth": depth }),
        _ => json!({ "kind": "c" }),
    };
    json!({
        "ok": random.bool(), "kind": kind, "items": items, "extra": extra,
        "n": n, "score": score, "name": name, "step": step,
    })
}

impl Cond {
    /// Whether it holds for these settings and reads, among which an absent one is null.
    pub(crate) fn holds_for(&self, values: &Map<String, Value>) -> bool {
        let at = |path: &Path| path.follow(values);
        let measured = |Measure(path, _): &Measure| {
            at(path).as_array().map_or_else(|| at(path).clone(), |items| items.len().into())
        };
        let order = |a: Value, b: Value| match (a.as_str(), b.as_str()) {
            (Some(a), Some(b)) => Some(a.cmp(b)),
            _ => a.as_f64()?.partial_cmp(&b.as_f64()?),
        };
        match self {
            Self::Not(inner) => !inner.holds_for(values),
            Self::And(parts) => parts.iter().all(|part| part.holds_for(values)),
            Self::Or(parts) => parts.iter().any(|part| part.holds_for(values)),
            Self::True(path) => at(path) == true,
            Self::OneOf(path, variants) => {
                let name = at(path).get("kind").unwrap_or(at(path));
                variants.iter().any(|&variant| name == ["a", "b", "c"][variant])
            }
            Self::Literal(left, operator, literal) => {
                holds(operator, order(measured(left), left.1.values().remove(*literal)))
            }
            Self::Pair(left, operator, right) => {
                holds(operator, order(measured(left), measured(right)))
            }
            Self::Has(path) => !at(path).is_null(),
            Self::Empty(path) => at(path) == "" || *at(path) == json!([]),
            Self::Offered(text) => panic!("`{text}` has not been parsed"),
        }
    }
}

impl Path {
    /// Null if it leads to nothing.
    pub(crate) fn follow<'v>(&self, values: &'v Map<String, Value>) -> &'v Value {
        let root = &values[self.root.trim_start_matches("traits.").trim_start_matches("flags.")];
        self.field.split('.').skip(1).fold(root, |value, field| &value[field])
    }
}
