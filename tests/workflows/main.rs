//! Tests of `workflow-check` and `workflow-builder`.

mod cases;
mod formats;
mod limits;
mod scratch;
