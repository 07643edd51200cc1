//! Runs cases against an agent, and scores them.
//!
//! This crate is internal: use it through [`preflow`](https://docs.rs/preflow), which re-exports its stable part
//! as `preflow::eval`. The rest may change in any release.
//!
//! `case` reads and checks a [`Suite`], `run` makes its trials, and `report` scores them. [`Eval`] joins the three
//! for the library, and the command line does so itself, since the cases decide which agents it needs.

mod builder;
mod case;
mod folder;
mod recall;
mod report;
mod run;

pub use self::builder::Eval;
pub use self::case::{Source, Suite};
pub use self::recall::{Recalled, recall};
pub use self::report::{CaseReport, Comparison, Report, Score, Side, Stop, Trial};
pub use self::run::{Contender, Outcome, Plan};
