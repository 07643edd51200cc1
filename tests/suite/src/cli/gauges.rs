//! Comparisons of every kind that resolving can settle, and texts that a graph must not take for markup.

use std::convert::Infallible;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A type from outside the flow, whose JSON has other names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    /// No condition tests it, and its sample is the same number as the next field's.
    pub age_years: u32,
    /// How many tickets are open.
    pub open_tickets: u32,
    /// What it pays for.
    pub plan: Plan,
}

/// An enum that serde tags from outside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Plan {
    /// It pays nothing.
    Free,
    /// It pays by the seat.
    Team {
        /// How many.
        seats: u32,
    },
}

preflow::flow! {
    /// Compares things.
    program gauges;

    inputs {
        bar: f64 = 0.75,
        step: Step = Step::Finish,
        limits: Option<Limits>,
        lang: String = "en",
        least: u32 = 1,
        most: Option<u32>,
        names: Vec<String> = [],
        account: Option<Account>,
    }
    flags { width: u32 = 2 }

    enum Step { Search { depth: u32, topics: Vec<String> }, Wait { seconds: u32 }, Finish }
    struct Limits { size: i32, strict: bool }
    extern struct Account { open_tickets: u32, plan: Plan, .. }
    extern enum Plan { Free, Team { seats: u32 } }

    task low { when: bar < 0.7, run: nothing }
    task high { when: bar >= 0.8, run: nothing }
    task deep { when: step.depth > 3, run: nothing }
    task wide { when: step == Search && step.topics.len() >= 2, run: nothing }
    task small { when: limits.size <= 10 && limits.strict, run: nothing }
    task busy { when: account.open_tickets > 5 || account.plan.seats >= 50, run: nothing }
    task english { when: lang == "en", run: nothing }
    task ordered { when: least < most, run: nothing }
    task same { when: most == least, run: nothing }
    task count -> total: u32 { when: bar >= 0.7, run: count }
    task over(total?) { when: total > most, run: over }
    for name in names limit flags.width {
        task greet { run: nothing }
    }
    for name in names when names.len() > 1 in order {
        task wave { run: nothing }
    }
    repeat 2 until word == "<b>\"#1\"[2] &lt; `_x_` \\ \n\u{1b}[31m</script>" {
        task say -> word: String { ask: "Which word?" }
    }
}

async fn nothing(_: &Context) -> Result<(), Infallible> {
    Ok(())
}

async fn count(_: &Context) -> Result<u32, Infallible> {
    Ok(3)
}

async fn over(_: &Context, _: Option<&u32>) -> Result<(), Infallible> {
    Ok(())
}
