//! The types of the keys, and their values.

use preflow_core::flow::table::{Codec, Flow, SlotId};
use preflow_core::types::SharedValue;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::source::KeyType;
use crate::rng::Rng;

#[derive(Serialize, Deserialize, JsonSchema)]
struct Bare {
    ok: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Noted {
    ok: bool,
    note: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Sized {
    ok: bool,
    #[serde(default)]
    size: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Counted {
    ok: bool,
    count: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Routed {
    Go { ok: bool, count: u32 },
    Stop {},
}

pub(super) fn codec(ty: KeyType) -> Codec {
    match ty {
        KeyType::Bare => Codec::of::<Bare>(),
        KeyType::Noted => Codec::of::<Noted>(),
        KeyType::Sized => Codec::of::<Sized>(),
        KeyType::Counted => Codec::of::<Counted>(),
        KeyType::Routed => Codec::of::<Routed>(),
    }
}

/// A value of a key, whichever of these types it has. A lucky one ends a `repeat`.
pub(super) fn value(flow: &Flow, key: SlotId, lucky: bool, rng: &mut Rng) -> SharedValue {
    let kind = if lucky || !rng.one_in(3) { "go" } else { "stop" };
    let all = json!({ "kind": kind, "ok": lucky || rng.one_in(2), "count": rng.below(4) });
    (flow.slot(key).codec.decode)(&all).unwrap()
}
