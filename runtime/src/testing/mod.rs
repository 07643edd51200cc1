//! Testing a program with no model.
//!
//! A [`Script`] is an agent that answers each task as it was told to, and keeps the requests. Its delays,
//! like every timeout of a run, are on tokio's clock, so under `#[tokio::test(start_paused = true)]` an
//! hour passes in no time.

mod script;

pub use self::script::{Line, Script};
