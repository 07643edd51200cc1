//! Keys whose fields and variants are declared in no sorted order, with optional fields first.
// Doc comments would become descriptions, and the tests need types with none.
#![allow(missing_docs)]

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Outside {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<String>,
    pub steps: Vec<Step>,
    pub by_name: BTreeMap<String, (bool, Leaf)>,
    #[serde(flatten)]
    pub flat: Flat,
    pub again: Option<Box<Outside>>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Step {
    Stop,
    Search { thought: Option<String>, query: String },
    Wrapped(Wrapped),
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Wrapped {
    pub second_thought: Option<String>,
    pub action: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Leaf {
    #[serde(default)]
    pub zeal: u8,
    pub leaf: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Flat {
    pub yarn: Option<String>,
    pub cloth: String,
}

preflow::flow! {
    program ordered;

    struct Solution { reasoning: Option<String>, working: Vec<Line>, answer: u32, caveat: Option<String> }
    struct Line { note: Option<String>, equation: String }

    enum Grade {
        /// Nothing is right.
        Poor,
        Fair,
        /// All is right.
        Good,
    }
    struct Review { thoughts: Option<String>, grade: Grade }
    struct Score {
        #[schemars(range(max = 10))]
        points: u8,
    }

    task solve -> solution: Solution;
    task review(solution) -> review: Review { optional }
    task score -> score: Score;
    task explore -> outside: Outside;
    task act -> steps: Vec<Step>;
    task tidy;
}
