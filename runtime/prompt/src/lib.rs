//! Prompt files: frontmatter, typed templates and the scan.

mod nearest;
mod types;

pub use nearest::nearest;
pub use types::{Type, TypeId, View};
