//! What an editor asks about a place in a file. Every path is a real one, and every offset is of the text as it is now.

mod complete;
mod context;
mod hover;
mod left;
mod name;
mod navigate;
mod rename;

pub(crate) use self::complete::{Candidate, complete};
pub(crate) use self::hover::hover;
pub(crate) use self::navigate::{Place, definitions, references};
pub(crate) use self::rename::{Renamed, prepare_rename, rename};
