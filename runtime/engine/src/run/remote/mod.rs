//! Runs whose attempts are made on other machines: what leaves the host, and what a worker holds.

mod encoded_params;
mod request;
mod version;
mod worker_program;

pub use self::encoded_params::EncodedParams;
pub use self::request::RunRequest;
pub use self::version::FlowVersion;
pub use self::worker_program::{Assignment, Bind, CheckedParams, WorkerProgram};
