//! Tests of `workflow-check` and `workflow-builder`.

mod builder;
mod cases;
mod command;
mod formats;
mod golden;
mod limits;
mod planted;
mod real_runtime;
mod scratch;
