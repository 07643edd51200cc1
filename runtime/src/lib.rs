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
//! [`Program::run`] sets a run up, and [`Run`] is its handle. [`agent`] has whatever answers a
//! prompt, [`testing`] has scripted agents, `eval` scores a real one, and `cli::main` gives a binary the whole
//! command line.

pub mod agent;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "eval")]
pub mod eval;
mod macros;
#[cfg(feature = "process")]
pub mod process;
pub mod testing;

pub use preflow_core::coordinator::{Event, EventKind};
pub use preflow_core::flow::plan::{Edge, ExclusionsDiffer, GraphDiff, GraphMode};
pub use preflow_core::flow::prompts::PromptSource;
#[cfg(feature = "sqlite")]
pub use preflow_core::inspect::StoredRun;
pub use preflow_core::types::{
    Attachment, Budget, Error, Failure, RunId, Secret, State, Status, Summary, TaskId, TaskSummary,
    Wait,
};
pub use preflow_engine::run::{
    AnyProgram, Context, Control, DryRun, DryTask, Key, Overrides, Program, Run, RunBuilder,
    Signature, StateOf, Types,
};
#[cfg(feature = "telemetry")]
pub use preflow_engine::telemetry::Telemetry;
#[cfg(feature = "sqlite")]
pub use preflow_engine::{run::ResumeBuilder, store::Store};

/// What generated code names. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use std::option::Option::{None, Some};

    pub use preflow_core::flow::table;
    pub use preflow_engine::run::bindings;
    pub use preflow_macros::{flow, raise};
    pub use {schemars, serde, serde_json};

    pub use crate::{Context, Error, Key, Program, Secret, Types};
}
