//! The programs that a binary passed to the command line.

use preflow_core::types::wording;
use preflow_engine::run::AnyProgram;

use crate::failure::Failure;

/// The programs of this binary.
#[derive(Clone, Copy)]
pub(crate) struct Programs<'a>(pub(crate) &'a [&'static dyn AnyProgram]);

impl Programs<'_> {
    pub(crate) fn iter(self) -> impl Iterator<Item = &'static dyn AnyProgram> {
        self.0.iter().copied()
    }

    pub(crate) fn names(self) -> impl Iterator<Item = &'static str> {
        self.iter().map(|program| program.flow().name)
    }

    /// The program with this name, spelled with `-` or `_`.
    pub(crate) fn find(self, name: &str) -> Result<&'static dyn AnyProgram, Failure> {
        let spelled = name.replace('_', "-");
        let found = self.iter().find(|program| program.flow().name == spelled);
        found.ok_or_else(|| Failure::usage(wording::unknown("program", name, self.names())))
    }
}
