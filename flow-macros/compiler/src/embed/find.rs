//! A `flow!` that was found in a file by lexing, so that a syntax error elsewhere in the file hides nothing.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::cfg::Cfg;
use crate::compile::Compiled;

/// A flow, and where it is.
pub struct Found {
    /// The file that holds it.
    pub file: PathBuf,
    /// The flow.
    pub compiled: Rc<Compiled>,
    /// When it is compiled. Beyond its own file, that is worked out only if two flows have one name.
    pub(crate) cfg: Cfg,
}

impl Found {
    /// The folder of its file, which its `agent/` is in.
    pub fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    pub(super) fn name(&self) -> String {
        self.compiled.flow.name()
    }
}

/// A quick test that spares most files the lexer.
pub fn may_hold_flow(text: &str) -> bool {
    text.split("flow").skip(1).any(|rest| rest.trim_start().starts_with(['!', '/']))
}
