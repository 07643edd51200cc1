//! The programs that a binary passed to the command line.

use std::path::Path;

use preflow_core::flow::Params;
use preflow_core::flow::table::Flow;
use preflow_core::types::wording;
use preflow_engine::run::AnyProgram;

use crate::failure::Failure;

/// A program's name, and the function for its runs.
pub(crate) type BeforeRun = (&'static str, fn(&mut NewRun<'_>) -> Result<(), Failure>);

/// A run that is about to start. A resume is none.
pub struct NewRun<'a> {
    pub(crate) params: &'a mut Params,
    pub(crate) dir: &'a Path,
    pub(crate) is_dry: bool,
}

/// The programs of this binary.
#[derive(Clone, Copy)]
pub(crate) struct Programs<'a>(
    pub(crate) &'a [&'static dyn AnyProgram],
    pub(crate) &'a [BeforeRun],
);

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

    /// Their flows, and then those of all that they call, each once.
    pub(crate) fn flows(self) -> Vec<&'static Flow> {
        let mut flows = Vec::<&Flow>::new();
        let own = || self.iter().map(|program| program.flow());
        for flow in own().chain(own().flat_map(Flow::programs)) {
            if !flows.iter().any(|known| known.is(flow)) {
                flows.push(flow);
            }
        }
        flows
    }

    /// The one of [`flows`](Self::flows) with this name, spelled with `-` or `_`.
    pub(crate) fn find_flow(self, name: &str) -> Result<&'static Flow, Failure> {
        let (spelled, flows) = (name.replace('_', "-"), self.flows());
        let names = flows.iter().map(|flow| flow.name);
        let found = flows.iter().copied().find(|flow| flow.name == spelled);
        found.ok_or_else(|| Failure::usage(wording::unknown("program", name, names)))
    }
}
