//! All that a driver on other machines needs, such as `preflow-temporal`.
//!
//! | it runs on | and uses |
//! | --- | --- |
//! | the host | [`RunRequest`] to send a run off, and [`Handle`] to follow it |
//! | wherever the run is decided | the [`Coordinator`], whose [module](preflow_core::coordinator) gives the order of its calls |
//! | a worker | [`WorkerProgram`] to make each [`Assignment`] |
//!
//! A driver has no rules of its own: it carries what the coordinator gives, and reports what happened.

pub use preflow_core::coordinator::journal::{Entry, History, TimedEntry, check_program};
pub use preflow_core::coordinator::{
    AttemptEvent, Coordinator, Event, RunOptions, WorkerReport, run_finished,
};
pub use preflow_core::flow::plan::GraphMode;
pub use preflow_core::flow::table::{Flow, SlotId};
pub use preflow_core::flow::{Params, ParamsJson};
pub use preflow_core::inspect::{Record, RunReport, StoredRun};
pub use preflow_core::schedule::{Answer, AttemptResult, InstanceId};
pub use preflow_core::types::{
    Attachment, Attachments, Budget, Error, RunId, Secret, Status, TaskId, error,
};

pub use crate::agent::{Agent, AnyAgent};
pub use crate::run::remote::{
    Assignment, CheckedParams, EncodedParams, FlowVersion, RunRequest, WorkerProgram,
};
pub use crate::run::{
    AnyProgram, Command, EventSender, Handle, KeyWatch, Overrides, Program, Run, RunBuilder,
    Signature, flow_of, route, route_path,
};
