//! Finds what one task of a stored run was given.

use super::Focus;
use crate::flow::Params;
use crate::schedule::{Scheduler, Skip, TaskResult};
use crate::types::TaskId;

impl Scheduler {
    /// What a task has been given, and whether some handoffs were cut from that. Later tasks change what it
    /// reads, so the history must lack its own result, which ends the replay there.
    pub(crate) fn recall(&self, run: &Params, id: &TaskId) -> Result<(Focus, bool), String> {
        let has_turn = |&at: &_| self.instance(at).pending_dependencies == 0 && self.id(at) == *id;
        let instance = self.instance_ids().find(has_turn).ok_or("the run did not come to it")?;
        if let Some(
            passed @ (TaskResult::Unreached
            | TaskResult::Skipped(Skip::Condition(_) | Skip::LeftOut)),
        ) = self.result(instance)
        {
            return Err(passed.reason().unwrap_or_default());
        }
        let (mut focus, job) = (Focus::new(&mut run.clone(), id)?, self.job(instance));
        for (slot, value) in (0..).zip(self.globals(self.activation(instance))) {
            focus.params.pass(slot, value.clone()).map_err(|why| why.to_string())?;
        }
        let context = job.agent_context.map(|context| *context).unwrap_or_default();
        let handoffs =
            context.handoffs.into_iter().map(|(author, text)| (author.within(None), text));
        let failures =
            job.failures.iter().map(|it| (it.task.clone().within(None), it.cause.clone()));
        (focus.handoffs, focus.failures) = (handoffs.collect(), failures.collect());
        (focus.reads, focus.note) = (job.reads, context.note);
        Ok((focus, context.handoffs_cut))
    }
}
