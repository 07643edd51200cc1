//! The plain types that every layer shares: ids, states, values, secrets and errors.

mod budget;
pub mod error;
mod id;
mod repair;
mod secret;
mod state;
mod summary;
pub mod time;
mod usage;
mod value;
pub mod wording;

pub use self::budget::Budget;
pub use self::error::{BoxError, Error};
#[doc(hidden)]
pub use self::id::Iteration;
pub use self::id::{RunId, TaskId, fields as id_fields};
pub use self::repair::Repair;
pub(crate) use self::secret::{MAX_JSON_LAYERS, secret_parts};
pub use self::secret::{REDACTED, Redactor, Secret, StreamRedactor, secret_variable};
pub use self::state::{Failure, State, Wait};
pub use self::summary::{Status, Summary, TaskSummary};
pub use self::usage::Usage;
pub use self::value::{Codec, Data, SharedValue, to_json};
