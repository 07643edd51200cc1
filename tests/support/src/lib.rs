//! Runs a command line as a user would: in a scratch folder, with a home of its own and an empty
//! environment. It does not depend on preflow, so it can drive any build of any binary.
//!
//! ```no_run
//! use preflow_test_support::Sandbox;
//!
//! // A test passes `env!("CARGO_BIN_EXE_preflow")`.
//! let sandbox = Sandbox::with_agent("/usr/local/bin/preflow");
//! sandbox.agent().value("overview", "A tea shop.".into());
//! let run = sandbox.line("run project-brief --flag overview=true --json").exits(0).json();
//! assert_eq!(run["status"], "done");
//! assert_eq!(sandbox.agent().calls(), ["overview"]);
//! ```

mod agent;
pub mod browser;
mod language_client;
pub mod manual;
mod port;
mod process;
mod sandbox;
mod shapes;
mod terminal;
mod wait;

pub use agent::MockAgent;
pub use language_client::LanguageClient;
pub use port::free_port;
pub use process::{Process, Ran, slashed};
pub use sandbox::Sandbox;
pub use shapes::Shapes;
pub use terminal::Terminal;
pub use wait::{eventually, wait_until};
