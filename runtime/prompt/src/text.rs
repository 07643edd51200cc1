//! For `preflow-scan`, which reads a file's text just as the checker does.

use std::ops::Range;

pub use crate::diagnostic::{clip, listing};
pub use crate::hidden::{Hidden, find as find_hidden};
pub use crate::markdown::CodeRanges;
pub use crate::sanitize::sanitize;
pub use crate::source::{Source, lines};

/// Each rule that a file's frontmatter waives, with its reason, and where.
pub fn waivers(source: &Source<'_>) -> Vec<((String, String), Range<usize>)> {
    crate::frontmatter::read(source, &mut Vec::new()).map(|it| it.waivers).unwrap_or_default()
}
