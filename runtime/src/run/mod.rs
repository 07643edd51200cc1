//! Running a program on tokio: setting a run up, driving it, and holding on to it.

mod builder;
mod driver;
mod dry;
mod handle;
mod inbox;
mod launch;
#[cfg(feature = "sqlite")]
mod resume;

pub use self::builder::{RunBuilder, StateOf};
pub use self::dry::{DryRun, DryTask};
pub use self::handle::{Control, Handle, Order, Run, Watcher};
pub(crate) use self::launch::{Launch, Options, folder};
#[cfg(feature = "sqlite")]
pub use self::resume::ResumeBuilder;
