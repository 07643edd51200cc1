//! One task from ready to ended: approval, attempts, retries, waits, and what a resume keeps.

use std::sync::Arc;
use std::time::Duration;

use super::ready_queue::Claim;
use super::{
    Answer, AttemptResult, InstanceId, Phase, Progress, Scheduler, SchedulerEvent, Skip,
    TaskHistory, TaskResult, ask, causes,
};
use crate::flow::prompts;
use crate::flow::table::{Read, Task};
use crate::types::{Repair, SharedValue, TaskId, Wait, wording};

/// Doubling stops here.
const MAX_BACKOFF: Duration = Duration::from_secs(24 * 3600);

impl Scheduler {
    /// The next task to make an attempt at. See [`Scheduler::job`] for what it needs. There may be events
    /// after this, too.
    pub fn poll_start(&mut self) -> Option<InstanceId> {
        let mut instance = self.ready_queue.pop()?;
        while !self.admit(instance) {
            instance = self.ready_queue.pop()?;
        }
        let continues = self.continues(instance);
        let state = self.instance_mut(instance);
        state.attempts += u32::from(!continues);
        state.phase = Phase::Running;
        self.running += 1;
        Some(instance)
    }

    /// Whether a task's next start only takes up the reply to an attempt that has begun.
    pub(super) fn continues(&self, instance: InstanceId) -> bool {
        self.instance(instance).progress.as_ref().is_some_and(|it| it.manual_reply.is_some())
    }

    /// Takes the result of an attempt that [`Scheduler::poll_start`] gave, and decides whether to retry.
    /// An attempt at a call only detects the callee's traits, and has them as its value.
    pub fn handle_result(&mut self, instance: InstanceId, result: AttemptResult) {
        let (Some(task), Phase::Running) =
            (self.node(instance).task(), &self.instance(instance).phase)
        else {
            return;
        };
        self.running -= 1;
        self.note_attempt_over(instance);
        self.ready_queue.release(self.claim(instance, task));
        match result {
            AttemptResult::Done(done) => match task.call {
                Some(call) => {
                    self.begin_call(instance, call, done.value.as_deref().map(SharedValue::json))
                }
                None => self.end(instance, TaskResult::Done(done)),
            },
            AttemptResult::NotNeeded(why) => {
                self.end(instance, TaskResult::Skipped(Skip::NotNeeded(why)))
            }
            AttemptResult::Refused(faults) => self.wait_for_value(instance, task, faults),
            AttemptResult::Wait(wait) => self.wait(instance, wait, Vec::new()),
            AttemptResult::Later { request, repairs } => {
                self.wait(instance, Wait::Reply { request }, repairs)
            }
            AttemptResult::Failed { cause, retry }
                if retry && self.instance(instance).retries < task.retries =>
            {
                let doubled = 2_u32.saturating_pow(self.instance(instance).retries);
                let backoff = task
                    .backoff
                    .map(|first| first.saturating_mul(doubled).min(first.max(MAX_BACKOFF)));
                self.instance_mut(instance).retries += 1;
                self.progress(instance).record_failure(cause.clone());
                self.events.push_back(SchedulerEvent::Retrying { instance, cause, backoff });
                if backoff.is_some() {
                    self.instance_mut(instance).phase = Phase::BackingOff;
                    self.backing_off += 1;
                } else {
                    self.queue(instance, task);
                }
            }
            AttemptResult::Failed { cause, .. } => self.fail(instance, cause),
            AttemptResult::Interrupted => self.instance_mut(instance).phase = Phase::Pending,
            AttemptResult::Lost => {
                self.progress(instance).mark_interrupted();
                self.queue(instance, task);
            }
        }
        self.advance();
    }

    /// Lets a task whose `backoff` has passed be tried again.
    pub fn handle_backoff_over(&mut self, instance: InstanceId) {
        if let (Some(task), Phase::BackingOff) =
            (self.node(instance).task(), &self.instance(instance).phase)
        {
            self.backing_off -= 1;
            self.queue(instance, task);
        }
    }

    /// Gives a waiting task what a person said, or says why that cannot be done.
    pub fn handle_answer(&mut self, typed: &TaskId, answer: Answer) -> Result<InstanceId, String> {
        let instance = self.find_waiting(typed)?;
        let answer = match (self.node(instance).task().filter(|task| task.ask.is_some()), answer) {
            (Some(task), answer) => self
                .checked_answer(self.flow_of(instance), task, answer)
                .map_err(|faults| ask::refusal(typed, &faults))?,
            (None, Answer::Text(text)) if text.trim().is_empty() => {
                return Err(format!("the answer for `{typed}` is empty"));
            }
            (None, answer) => answer,
        };
        self.apply_answer(instance, answer).map_err(|why| format!("`{typed}` {why}"))?;
        self.advance();
        Ok(instance)
    }

    pub(super) fn find_waiting(&self, typed: &TaskId) -> Result<InstanceId, String> {
        let waiting = || self.waiting.iter().copied();
        let node = self.flow().find_task(&typed.path())?.node;
        let meant = |&instance: &InstanceId| {
            self.instance(instance).node == node && self.id(instance).matches(typed)
        };
        waiting().find(meant).ok_or_else(|| match self.waiting.len() {
            0 => format!("`{typed}` is not waiting, and no other task is"),
            _ => {
                let others = wording::list(waiting().map(|instance| self.id(instance)));
                format!("`{typed}` is not waiting; the run waits at {others}")
            }
        })
    }

    fn apply_answer(&mut self, instance: InstanceId, answer: Answer) -> Result<(), &'static str> {
        let task = self.node(instance).task().ok_or("is a block")?;
        if answer == Answer::ApproveAll && self.is_reviewed(instance) {
            return Err("can be approved only by a person");
        }
        self.progress(instance).apply_answer(&answer)?;
        self.waiting.remove(&instance);
        if matches!(answer, Answer::Reply(_)) {
            self.ready_queue.release(self.claim(instance, task).manual());
        }
        let rejected = answer == Answer::Reject;
        self.events.push_back(SchedulerEvent::Answered { instance, answer });
        match (rejected, task.optional) {
            (false, _) if task.ask.is_some() => self.ask(instance, task),
            (false, _) => self.queue(instance, task),
            (true, true) => self.end(instance, TaskResult::Skipped(Skip::Declined)),
            (true, false) => self.fail(instance, causes::REFUSED_APPROVAL.to_owned()),
        }
        Ok(())
    }

    /// What the history has of an instance, unless it is in a call that has since begun anew.
    pub(super) fn history(&self, instance: InstanceId) -> Option<&TaskHistory> {
        if self.history.is_empty() || self.is_in_new_call(instance) {
            return None;
        }
        self.history.get(&self.id(instance))
    }

    fn is_in_new_call(&self, instance: InstanceId) -> bool {
        self.activation(instance).call.as_ref().is_some_and(|call| call.is_new)
    }

    pub(super) fn load_history(&mut self, instance: InstanceId) {
        if !self.history.is_empty() && self.is_in_new_call(instance) {
            let past = self.history.get(&self.id(instance));
            self.instance_mut(instance).attempts = past.map_or(0, |past| past.attempts);
        }
        if let Some(history) = self.history(instance) {
            let (attempts, retries, mut progress) =
                (history.attempts, history.retries, history.progress.clone());
            let is_tainted = history.is_tainted;
            let told = || self.upstream_failures(instance).told();
            if history.told_when_waiting.is_some_and(|then| then != told()) {
                progress.withdraw();
            }
            let state = self.instance_mut(instance);
            (state.attempts, state.retries, state.progress) =
                (attempts, retries, Some(progress.into()));
            state.is_tainted = is_tainted;
        }
    }

    /// Moves on a task whose turn has come and whose condition holds.
    pub(super) fn prepare_task(&mut self, instance: InstanceId) {
        let Some(task) = self.node(instance).task() else { return };
        if task.call.is_some_and(|call| self.resume_call(instance, call)) {
            return;
        }
        // A resume has cleared each failure that is to be tried again.
        if let Some(TaskHistory { result: Some(result), told, finished_dialogue, .. }) =
            self.history(instance)
            && (result.survives_resume() || matches!(result, TaskResult::Failed { .. }))
            && told.stands_for(self.upstream_failures(instance).told())
        {
            let (result, dialogue) = (result.clone(), finished_dialogue.clone());
            if result.survives_resume() {
                self.progress(instance).dialogue = dialogue;
            }
            return self.end(instance, result);
        }
        // A result that no longer stands has left nothing behind.
        if self.instance(instance).is_tainted
            && self.history(instance).is_some_and(TaskHistory::is_finished)
        {
            self.instance_mut(instance).is_tainted = false;
        }
        let scope = self.instance(instance).scope;
        let absent =
            |read: &&Read| matches!(read, Read::Plain(_)) && self.read(scope, **read).is_none();
        if let Some(read) = task.reads.iter().find(absent) {
            return self.fail(instance, causes::absent_read(&read.name(self.flow_of(instance))));
        }
        // A wait that an earlier invocation began can be answered at once, whatever other items do.
        let progress = self.instance(instance).progress.as_ref();
        if progress.is_none_or(|progress| progress.wait.is_none()) && self.hold_for_limit(instance)
        {
            return;
        }
        if task.ask.is_some() && !self.config.simulated {
            return self.ask(instance, task);
        }
        if let Some(text) = self.standing_review(instance) {
            return self.ask_approval(instance, text);
        }
        if task.confirm.is_some() {
            match self.approval_text(instance, task) {
                Ok(text) if self.progress(instance).approved.as_ref() == Some(&text) => {}
                Ok(_) if self.hold_for_editors(instance) => return,
                Ok(text) => return self.ask_approval(instance, text),
                Err(cause) => return self.fail(instance, cause),
            }
        }
        let progress = self.instance(instance).progress.as_ref();
        match progress.and_then(|progress| Some((progress.wait.clone()?, progress.repairs.clone())))
        {
            // An approval or a value that the flow no longer asks for.
            Some((Wait::Approval { .. } | Wait::Value { .. }, _)) | None => {
                self.queue(instance, task)
            }
            Some((wait, repairs)) => self.wait(instance, wait, repairs),
        }
    }

    /// The text of a task's `confirm` or `ask`.
    pub(super) fn question(
        &self,
        instance: InstanceId,
        task: &Task,
        reads: &[Option<Arc<SharedValue>>],
    ) -> Result<String, String> {
        let (node, globals) = (self.instance(instance).node, self.globals_for(instance, task));
        prompts::question(self.flow_of(instance), node, &globals, reads)
            .map(|text| self.redactor.text(text))
    }

    pub(super) fn ask_approval(&mut self, instance: InstanceId, text: String) {
        self.wait(instance, Wait::Approval { text }, Vec::new());
        if self.config.yes && !self.is_reviewed(instance) {
            let applied = self.apply_answer(instance, Answer::ApproveAll);
            debug_assert_eq!(applied, Ok(()));
        }
    }

    pub(super) fn wait(&mut self, instance: InstanceId, wait: Wait, repairs: Vec<Repair>) {
        let progress = self.progress(instance);
        let new = progress.wait.as_ref() != Some(&wait);
        progress.start_wait(wait.clone(), repairs.clone());
        self.instance_mut(instance).phase = Phase::Waiting;
        self.waiting.insert(instance);
        self.set_active(instance, true);
        if let (Wait::Reply { .. }, Some(task)) = (&wait, self.node(instance).task()) {
            self.ready_queue.hold(self.claim(instance, task).manual());
        }
        self.events.push_back(SchedulerEvent::Waiting { instance, wait, repairs, new });
    }

    pub(super) fn queue(&mut self, instance: InstanceId, task: &Task) {
        self.instance_mut(instance).phase = Phase::Pending;
        let is_held = self.hold_for_limit(instance);
        self.set_active(instance, !is_held);
        if is_held {
            return;
        }
        if let Some(call) = task.call.filter(|call| !call.detects()) {
            return self.begin_call(instance, call, None);
        }
        let claim = self.claim(instance, task);
        let rank = if claim.is_contended() { self.rank(instance) } else { 0 };
        self.ready_queue.push(instance, claim, rank);
    }

    pub(super) fn claim(&self, instance: InstanceId, task: &Task) -> Claim {
        let call = self.activation(instance).call.as_ref();
        Claim::of(task, call.is_some_and(|call| call.exclusive) || self.is_reviewed(instance))
    }

    pub(super) fn fail(&mut self, instance: InstanceId, cause: String) {
        let optional = self.node(instance).task().is_some_and(|task| task.optional);
        self.end(instance, TaskResult::Failed { cause, optional });
    }

    pub(super) fn progress(&mut self, instance: InstanceId) -> &mut Progress {
        self.instance_mut(instance).progress.get_or_insert_default()
    }
}
