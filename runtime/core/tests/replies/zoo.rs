//! Types of many shapes. The benchmark and the fuzz target use them too.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Zoo {
    text: String,
    count: u8,
    offset: i64,
    ratio: f64,
    flag: bool,
    tone: Tone,
    fallback: Option<Tone>,
    point: Option<Point>,
    pair: (u8, String),
    tags: BTreeSet<String>,
    by_tone: BTreeMap<Tone, u8>,
    figures: Vec<Figure>,
    filter: Filter,
    tree: Tree,
    #[schemars(length(max = 8), regex(pattern = r"^[A-Z]+-\d+$"))]
    ticket: String,
}

#[derive(Serialize, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Tone {
    High,
    VeryFormal,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(crate) struct Point {
    x: i32,
    label: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Figure {
    /// A description makes this an alternative of its own.
    EmptySpace,
    Dot(Point),
    RoundedBox {
        width: u8,
        height: u8,
        radius: u8,
    },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(crate) enum Filter {
    AllOf { args: Vec<Filter> },
    AnyOf { args: Vec<Filter> },
    Above { limit: u8 },
}

/// No tag tells its variants apart, so each is tried on all that it holds.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub(crate) enum Tree {
    Leaf(u8),
    Left { below: Vec<Tree>, left: bool },
    Right { below: Vec<Tree>, right: bool },
}
