//! Programs that exist to be tested.

pub mod cli;
pub mod durable;
pub mod eval;
pub mod language;
pub mod loads;
pub mod lossy;
pub mod memo;
pub mod noisy;
pub mod postcard;
pub mod requests;
pub mod runtime;
pub mod scribe;
pub mod tools;
pub mod trust;
pub mod workshop;

/// Runs the examples of the manual's page on the library.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct LibraryPage;

/// Runs the examples of the guides that are whole programs.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/guides/checks.md")]
#[doc = include_str!("../../../docs/guides/overrides.md")]
#[doc = include_str!("../../../docs/guides/own-agent.md")]
#[doc = include_str!("../../../docs/guides/testing.md")]
struct Guides;

/// Runs the example of the page on evals.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/eval.md")]
struct EvalPage;
