//! Agent programs whose task graph and prompts are checked at compile time.
//!
//! A program is a module with a [`flow!`], which declares tasks and the data between them, and a Markdown
//! prompt for each agent task in the folder `agent/` beside it. The build proves that each task gets what
//! it reads, under every combination of flags.
//!
//! ```
//! preflow::flow! {
//!     program greeting;
//!
//!     inputs { name: String }
//!     flags { loud: bool = false }
//!
//!     task speak(name) -> words: String { when: !flags.loud, run: speak }
//!     task shout(name) -> words: String { when: flags.loud, run: shout }
//! }
//!
//! async fn speak(_: &Context, name: &str) -> std::io::Result<String> {
//!     Ok(format!("Hello, {name}."))
//! }
//!
//! async fn shout(_: &Context, name: &str) -> std::io::Result<String> {
//!     Ok(format!("HELLO, {}!", name.to_uppercase()))
//! }
//!
//! #[tokio::main(flavor = "current_thread")]
//! async fn main() -> Result<(), preflow::Error> {
//!     // Exactly one of the two tasks runs, so `words` is a `String` and no `Option`.
//!     let values = PROGRAM.run(Inputs::new("Ada")).flags(Flags { loud: true }).await?;
//!     assert_eq!(values.words, "HELLO, ADA!");
//!     Ok(())
//! }
//! ```
//!
//! [`Program::run`] sets a run up, and [`Run`] is the hold on it. [`agent`] has whatever answers a
//! prompt, [`testing`] has scripted agents, and `cli::main` gives a binary the whole command line.

// With only some of the back ends, a part of what they share goes unused. A default build shows what is truly dead.
#![cfg_attr(not(feature = "default"), allow(dead_code, unused_imports, unused_variables))]

pub mod agent;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "process")]
pub mod process;
pub mod testing;

mod attempt;
mod budget;
mod condition;
mod contract;
mod error;
mod event;
#[cfg(feature = "cli")]
mod graph;
#[cfg(feature = "http")]
mod http;
mod id;
mod layout;
mod macros;
mod platform;
mod prompts;
mod report;
mod request;
mod resolve;
mod run;
mod secret;
#[cfg(feature = "sqlite")]
mod store;
mod summary;
mod wording;

// For generated code and preflow's own crates. These may change in any release.
#[doc(hidden)]
pub mod conduct;
#[doc(hidden)]
pub mod context;
#[doc(hidden)]
pub mod data;
#[doc(hidden)]
pub mod given;
#[doc(hidden)]
pub mod glue;
#[doc(hidden)]
pub mod journal;
#[doc(hidden)]
pub mod plan;
#[doc(hidden)]
pub mod program;
#[cfg(feature = "remote")]
#[doc(hidden)]
pub mod remote;
#[doc(hidden)]
pub mod schedule;
#[doc(hidden)]
pub mod table;

#[doc(hidden)]
pub use preflow_prompt::nearest;

pub use crate::budget::Budget;
#[doc(inline)]
pub use crate::context::Context;
pub use crate::error::Error;
pub use crate::event::{Event, EventKind, PromptSource};
#[doc(inline)]
pub use crate::glue::{Signature, Types};
pub use crate::id::{RunId, TaskId};
#[doc(inline)]
pub use crate::plan::{Edge, ExclusionsDiffer, GraphDiff, GraphMode};
#[doc(inline)]
pub use crate::program::{AnyProgram, Program};
pub use crate::prompts::overrides::Overrides;
#[cfg(feature = "sqlite")]
pub use crate::run::ResumeBuilder;
pub use crate::run::{Control, DryRun, DryTask, Run, RunBuilder, StateOf};
#[doc(inline)]
pub use crate::schedule::{Failure, State, Wait};
pub use crate::secret::Secret;
#[cfg(feature = "sqlite")]
pub use crate::store::{Store, StoredRun};
pub use crate::summary::{Status, Summary, TaskSummary};

/// What generated code names.
#[doc(hidden)]
pub mod __private {
    pub use std::option::Option::{None, Some};

    pub use preflow_macros::flow;
    pub use {schemars, serde, serde_json};

    pub use crate::run::{Handle, Order, Watcher};
    pub use crate::{Context, Error, Program, Secret, Types, glue, table};

    /// For the compiler's tests: what overrides are checked against.
    pub fn interface(flow: &table::Flow) -> &'static preflow_prompt::Interface {
        &flow.embedded().interface
    }

    /// For the compiler's tests: the graph page, and the resolved graph as text.
    #[cfg(feature = "cli")]
    pub fn graph(given: &crate::given::Given) -> serde_json::Result<(String, String)> {
        use crate::graph::{Drawing, page, text};
        Ok((page(given.flow(), Some(given))?, text(&Drawing::resolved(given))))
    }
}
