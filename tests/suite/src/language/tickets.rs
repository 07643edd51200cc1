//! Types from outside the flow, private state, `detect`, and defaults of every form. It has no prompts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use preflow::__private::{schemars, serde};

/// A type whose JSON names are not its Rust names. It is neither `Debug` nor `Clone`.
#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(crate = "serde", rename_all = "SCREAMING_SNAKE_CASE")]
#[schemars(crate = "schemars")]
pub struct Ticket {
    /// Whether it cannot wait.
    pub is_urgent: bool,
    /// What the sender pays for.
    pub plan: Option<Plan>,
    /// Not restated.
    pub subject: String,
}

/// An enum with data, and a variant that the flow does not restate.
#[derive(Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(crate = "serde", tag = "tier")]
#[schemars(crate = "schemars")]
pub enum Plan {
    /// Pays nothing.
    Free,
    /// Pays by the seat.
    Enterprise {
        /// How many.
        seats: u32,
    },
    /// Not restated.
    Trial,
}

/// Who takes the tickets that nobody else does.
#[derive(Debug)]
pub struct Desk(pub &'static str);

preflow::flow! {
    program tickets { state: Desk, detect: look }

    inputs {
        ticket: Ticket,
        r#type: Kind = Kind::Question,
        folder: PathBuf = ".",
        labels: Vec<String> = ["new", "open"],
        weights: BTreeMap<Kind, f32> = BTreeMap::new(),
        note: Option<String>,
    }
    traits { plan: Plan = Free, staffed: bool }

    extern struct Ticket { is_urgent: bool, plan: Option<Plan>, .. }
    extern enum Plan { Free, Enterprise, .. }

    #[derive(Default)]
    #[serde(rename_all = "kebab-case")]
    enum Kind { #[default] Question, BugReport, #[serde(rename = "misc")] Other }

    struct Thread { text: String, replies: Vec<Thread>, parent: Option<Box<Thread>>, plan: Option<Plan> }

    task page -> handler: String { when: ticket.is_urgent && ticket.plan == Enterprise, run: page }
    task file(note) -> handler: String {
        when: has(note) && !ticket.is_urgent && matches!(r#type, BugReport | Other),
        dir: folder,
        run: blocking file,
    }
    task queue(handler?) -> handler: String { when: !has(handler), run: queue }
    task open(handler) -> thread: Thread { run: blocking open, retries: 2 }
}

struct Found {
    plan: Plan,
    staffed: bool,
}

fn look(dir: &Path) -> Result<Found> {
    Ok(Found { plan: Plan::Trial, staffed: dir.exists() })
}

async fn page(_: &Context) -> Result<String> {
    Ok("on call".into())
}

fn file(_: &Context, note: &str) -> Result<String> {
    Ok(format!("tracker: {note}"))
}

async fn queue(cx: &Context, _: Option<&str>) -> Result<String> {
    Ok(cx.state().0.into())
}

fn open(_: &Context, handler: &str) -> Result<Thread> {
    Ok(Thread { text: handler.into(), replies: Vec::new(), parent: None, plan: None })
}
