//! The programs that ship with preflow.

pub mod detect;
pub mod error_tracking;
pub mod feature_flags;
mod git;
mod markdown;
pub mod metrics;
pub mod posthog;
pub mod posthog_integration;
pub mod project_brief;
pub mod replay_vision;
mod spelling;
mod text_file;
pub mod work_item;
pub mod workflow_builder;
pub mod workflow_check;
