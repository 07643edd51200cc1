//! Runs a program on tokio. A builder makes a [`Launch`], which starts the driver, which spawns attempts.

mod attempt;
pub mod bindings;
mod bound;
mod builder;
mod context;
mod control;

mod dry;
mod events;
mod handle;
mod keys;
mod launch;
mod local_driver;
mod meter;
pub mod overrides;
mod program;
mod readiness;
#[cfg(feature = "remote")]
pub mod remote;
#[cfg(feature = "sqlite")]
mod resume;
mod routes;

pub use self::bindings::{Signature, Types};
pub(crate) use self::bound::typed_params;
pub use self::bound::{BoundFunctions, Called, Detected};
pub use self::builder::{RunBuilder, StateOf};
pub use self::context::{AttemptEnv, Context};
pub use self::control::{Command, Control};
pub use self::dry::{DryRun, DryTask};
pub use self::events::EventSender;
pub use self::handle::{Handle, Run};
pub use self::keys::{Key, KeyWatch};
pub use self::launch::{Launch, Observer, Settings, existing_dir, new_run_id};
pub use self::meter::Meter;
pub use self::overrides::Overrides;
pub use self::program::{AnyProgram, Program, flow_of, with_state};
#[cfg(feature = "sqlite")]
pub use self::resume::ResumeBuilder;
pub use self::routes::{route, route_path};
