//! Writes to stdout and stderr, and formats text for them.

pub(crate) mod bounds;
pub(crate) mod labels;
pub(crate) mod output;
pub(crate) mod readable;
pub(crate) mod sanitize;
pub(crate) mod table;
pub(crate) mod warnings;
