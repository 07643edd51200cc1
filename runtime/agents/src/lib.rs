//! The back ends that answer a task's requests, and the tools that they offer a model.
//!
//! This crate is internal: use it through [`preflow`](https://docs.rs/preflow), which re-exports its
//! stable part. The rest may change in any release.
//!
//! Each module imports only from those before it: `hints`, then `config`, `shared` and `wrappers` side by
//! side, `sandbox`, `toolbox`, `backends`, `choose` and `roster`.
//! A new back end is a module in `backends`, and a row in `choose`.

mod backends;
#[cfg(feature = "process")]
mod choose;
#[cfg(feature = "process")]
mod config;
mod hints;
#[cfg(feature = "process")]
mod roster;
#[cfg(any(feature = "acp", feature = "cmd", feature = "model-api"))]
mod sandbox;
mod shared;
#[cfg(any(feature = "acp", feature = "model-api"))]
mod toolbox;
#[cfg(feature = "process")]
mod wrappers;

#[cfg(feature = "acp")]
pub use self::backends::acp::Acp;
#[cfg(feature = "model-api")]
pub use self::backends::api::{ModelApi, ModelApiBuilder};
#[cfg(feature = "cmd")]
pub use self::backends::cmd::Cmd;
pub use self::backends::manual::Manual;
#[cfg(feature = "replay")]
pub use self::backends::recording::{Record, Replay};
pub use self::hints::Hints;
#[cfg(any(feature = "acp", feature = "cmd", feature = "model-api"))]
pub use self::sandbox::Sandbox;
pub use self::shared::attachment_files::save as save_attachment;
#[cfg(any(feature = "acp", feature = "model-api"))]
pub use self::toolbox::Toolbox;
#[cfg(feature = "process")]
pub use self::{
    choose::{Choices, split_spec},
    config::{McpServer, OpenAiApi, Price, Settings},
    roster::{Wanted, choose, choose_all},
    wrappers::{Fallback, Limited},
};
