//! The programs that a worker has.

use std::collections::HashMap;

use preflow_engine::driver::{FlowVersion, WorkerProgram};

use crate::wire::UNFIT;

#[derive(Default)]
pub(crate) struct Catalog(HashMap<String, (FlowVersion, WorkerProgram)>);

impl Catalog {
    pub(crate) fn new(programs: impl IntoIterator<Item = WorkerProgram>) -> Self {
        let entry = |program: WorkerProgram| {
            (program.flow.name.to_owned(), (FlowVersion::of(program.flow), program))
        };
        Self(programs.into_iter().map(entry).collect())
    }

    /// The program, if this worker has just that version of its flow.
    pub(crate) fn find(&self, wanted: &FlowVersion) -> Result<&WorkerProgram, String> {
        let FlowVersion { program: name, fingerprint, .. } = wanted;
        match self.0.get(name) {
            Some((version, program)) if version.matches(wanted) => Ok(program),
            Some((version, _)) => Err(format!(
                "{UNFIT}: it was built from a different version of the flow `{name}` ({}, and the \
                 run has {fingerprint})",
                version.fingerprint
            )),
            None => Err(format!("{UNFIT}: it has no program `{name}`")),
        }
    }
}
