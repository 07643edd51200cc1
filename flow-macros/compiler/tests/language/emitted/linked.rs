//! What rustc would link the table of a random flow to: the Rust types and functions that it names.

use preflow::__private::table::{Codec, View};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Serialize, Deserialize, JsonSchema)]
struct V {
    ok: bool,
    kind: Kind,
    items: Vec<V>,
    extra: Option<bool>,
    n: u8,
    score: f64,
    name: String,
    step: Step,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Step {
    A { items: Vec<V>, depth: u8 },
    B { depth: u8 },
    C,
}

#[derive(Serialize, JsonSchema)]
struct Width {
    #[schemars(range(min = 1, max = 2))]
    value: u8,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Kind {
    A,
    B,
    C,
}

/// The `extern` types have other names in JSON than in Rust, so a table that lacks a view goes wrong.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Plan {
    A,
    B,
    Unlisted,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Ticket {
    is_urgent: bool,
    plan: Plan,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Deal {
    Free,
    Paid { seats: u32 },
    Unlisted,
}

/// The codec of each type that a condition can test in an input, trait or flag. Any other takes all JSON.
pub(super) fn codec(call: &str) -> Codec {
    match call {
        "Codec::of::<bool>" => Codec::of::<bool>(),
        "Codec::of::<V>" => Codec::of::<V>(),
        "Codec::of::<::std::vec::Vec<V>>" => Codec::of::<Vec<V>>(),
        "Codec::of::<Kind>" => Codec::of::<Kind>(),
        "Codec::of::<Plan>" => Codec::of::<Plan>(),
        "Codec::of::<Ticket>" => Codec::of::<Ticket>(),
        "Codec::of::<Deal>" => Codec::of::<Deal>(),
        "Codec::of::<f64>" => Codec::of::<f64>(),
        "Codec::of::<u32>" => Codec::of::<u32>(),
        "Codec::of::<u8>().bounded_by::<__Inputs_width>()" => {
            Codec::of::<u8>().bounded_by::<Width>()
        }
        _ => Codec::of::<Value>(),
    }
}

pub(super) fn view(function: &str) -> View {
    match function {
        "|item|item.clone()" => Value::clone,
        "__view_Plan" => |plan| match Plan::deserialize(plan) {
            Ok(Plan::A) => json!("A"),
            Ok(Plan::B) => json!("B"),
            Ok(Plan::Unlisted) | Err(_) => Value::Null,
        },
        "__view_Deal" => |deal| match Deal::deserialize(deal) {
            Ok(Deal::Free) => json!({ "#": "Free" }),
            Ok(Deal::Paid { seats }) => json!({ "#": "Paid", "seat_count": seats }),
            Ok(Deal::Unlisted) | Err(_) => json!({ "#": ".." }),
        },
        "__view_Ticket" => |it| json!({ "is_urgent": it["isUrgent"], "plan": it["plan"] }),
        _ => panic!("{function} is no view"),
    }
}

pub(super) fn default() -> Value {
    panic!("a default is Rust code, so a test must give the value")
}
