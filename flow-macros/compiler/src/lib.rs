//! The compiler of [preflow](https://docs.rs/preflow), and [`embed`] for build scripts.
//!
//! A crate whose programs have prompts calls [`embed`] from its `build.rs`:
//!
//! ```no_run
//! preflow_build::embed("src");
//! ```
//!
//! The `flow!` macro is a shim over this crate. A flow passes through `syntax`, `check`, `prove` and
//! `expand`, and `embed` shares the first three.

mod check;
mod compile;
mod diagnostic;
#[cfg(feature = "editor")]
#[doc(hidden)]
pub mod editor;
mod embed;
mod expand;
mod interface;
mod limits;
#[doc(hidden)]
pub mod model;
mod prove;
mod syntax;

pub use embed::embed;

/// For `preflow-macros`, `preflow-editor` and this crate's tests and benchmarks. It may change in any release.
#[doc(hidden)]
pub mod __private {
    pub use crate::compile::{Compiled, compile};
    pub use crate::diagnostic::{Diagnostic, Edit, Fix, Place};
    pub use crate::embed::{
        Disk, Embedded, Folder, Found, Notice, Outcome, Sources, Survey, Unlisted, embed_into,
        may_hold_flow,
    };
    pub use crate::expand::{expand, expand_with, raise};
    pub use crate::interface::interface;
}
