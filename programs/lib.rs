//! The programs that ship with preflow.

pub mod detect;
mod text_file;
