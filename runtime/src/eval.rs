//! Runs cases against an agent and scores them, as `preflow eval` does. Start from [`Eval`].

pub use preflow_eval::{CaseReport, Comparison, Eval, Outcome, Report, Score, Side, Stop, Trial};
