//! Tests of `workflow-check` and `workflow-builder`.

mod adaptors;
mod builder;
mod cases;
mod command;
mod formats;
mod golden;
mod joins;
mod limits;
mod planted;
mod planted_sets;
mod real_runtime;
mod recorded;
mod request;
mod scratch;
