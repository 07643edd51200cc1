//! What one cron run leaves for the next, and the reads that count on it.

use super::keys::MissingKey;
use super::names::Words;
use super::{DriftFinder, Explanation, Verdict};
use crate::workflow_check::analysis::{DriftKind, Level};
use crate::workflow_check::project::{JobId, Start, Unit, Workflow};
use crate::workflow_check::trace::{ObjectId, Trace, Write};

/// A workflow with more last jobs than this is not searched for what it carries over.
const MAX_LAST_JOBS: usize = 50;

pub(super) fn carried_states(workflow: &Workflow, trace: &Trace) -> Vec<(JobId, ObjectId)> {
    let last = if workflow.start == Start::Cron { workflow.last_jobs() } else { Vec::new() };
    if last.len() > MAX_LAST_JOBS {
        return Vec::new();
    }
    last.into_iter().filter_map(|job| Some((job, trace.outputs[job]?))).collect()
}

impl DriftFinder<'_> {
    /// The key is read before this run writes it, and no run ends with it.
    pub(super) fn dropped_cursor(&self, missing: &MissingKey, writes: &[Write]) -> Option<Verdict> {
        let read = missing.read;
        let step = self.workflow.step(read.site.unit);
        let write = writes
            .iter()
            .rfind(|it| self.workflow.graph.reaches(step, self.workflow.step(it.site.unit)))?;
        let may_have_it = |&(job, state): &(JobId, ObjectId)| {
            let state = &self.heap[state];
            state.fields.contains_key(&read.name) || !state.is_closed(self.workflow, Unit::Job(job))
        };
        if !missing.can_be_absent()
            || self.carried.is_empty()
            || self.carried.iter().any(may_have_it)
        {
            return None;
        }
        // `state.rows ??= []` starts a list for this run, which is right to be rid of it.
        let level = match Words::of(&read.name).sounds_like_a_cursor() {
            true => Level::Certain,
            false if missing.is_rewritten(writes) || missing.is_iterated() => return None,
            false => Level::Likely,
        };
        let writer = self.workflow.step(write.site.unit);
        let (last, _) = self
            .carried
            .iter()
            .find(|(job, _)| self.workflow.graph.reaches(writer, *job))
            .unwrap_or(&self.carried[0]);
        let last = &self.workflow.jobs[*last].id;
        let explanation = Explanation::certain(
            DriftKind::Key,
            "which no run leaves for the next, so each starts without it",
        )
        .relate([self.writing(*write, &read.path)])
        .help(format!(
            "a cron run starts from the state that `{last}` ends with; keep the key on it"
        ));
        Some(Verdict::Drift(Explanation { level, ..explanation }))
    }
}
