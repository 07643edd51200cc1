//! Testing a program with no model.
//!
//! A [`Script`] is an agent that answers each task as it was told to, and keeps the requests. Its delays,
//! like every timeout of a run, are on tokio's clock, so under `#[tokio::test(start_paused = true)]` an
//! hour passes in no time.
//!
//! [`check_variants`] shows a test what the agents would be sent under each combination of flags and values.

pub use preflow_engine::testing::{Coverage, Line, Script, Variant, check_variants};
