//! A `confirm` that the proof relies on. A person is shown all that is tainted, once no editor can add to it.
//!
//! An approval is of one text, which counts the tainted edits, so it lapses with the next. No editor runs beside the
//! task itself, which is `exclusive`.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::Value;

use super::{InstanceId, Progress, Scheduler};
use crate::flow::table::{Kind, Pace, Task};
use crate::types::{TaskId, Wait, fenced, wording};

#[derive(Debug, Default)]
pub(super) struct Reviews {
    /// The tasks that are ready, running or waiting, and that can taint the files or lead to a task that can.
    before_edits: BTreeSet<InstanceId>,
    /// The tasks whose approval is asked for once there are none of those.
    held: Vec<InstanceId>,
}

impl Scheduler {
    /// Whether only a person can approve a task.
    pub(crate) fn is_reviewed(&self, instance: InstanceId) -> bool {
        let found = self.taint.as_ref().zip(self.node(instance).task());
        found.is_some_and(|(taint, task)| {
            task.is_confirmed_action() && (task.can_be_tainted() || taint.began_tainted)
        })
    }

    /// What a person is to approve.
    pub(super) fn approval_text(
        &self,
        instance: InstanceId,
        task: &Task,
    ) -> Result<String, String> {
        let question = self.question(instance, task, &self.reads(instance, task))?;
        Ok(match self.is_reviewed(instance) {
            true => wording::visible(
                &(question + &self.redactor.text(self.describe_taint(instance, task))),
            ),
            false => question,
        })
    }

    fn describe_taint(&self, instance: InstanceId, task: &Task) -> String {
        let (flow, scope) = (self.flow_of(instance), self.instance(instance).scope);
        let mut text =
            "\n\nUntrusted text can reach this task, so only a person can approve it.\n".to_owned();
        for &read in task.reads.iter().filter(|&&read| self.carries_taint(scope, read)) {
            let Some(value) = self.read(scope, read) else { continue };
            let shown = match value.json() {
                Value::String(text) => fenced("text", text),
                json => fenced("json", &format!("{json:#}")),
            };
            _ = write!(text, "\n`{}` is tainted:\n\n{shown}", read.name(flow));
        }
        let failures = self.upstream_failures(instance);
        for failure in failures.iter().filter(|_| failures.is_tainted()) {
            _ = write!(text, "\n`{}` failed:\n\n{}", failure.task, fenced("text", &failure.cause));
        }
        if task.untrusted {
            text += "\nIt brings in untrusted text itself, which cannot be shown.\n";
        }
        if flow.untrusted {
            text += "\nIts folder is untrusted.\n";
        }
        if let Some(taint) = &self.taint {
            // Its own retries need no new approval.
            let id = self.id(instance);
            let own = taint.editors.get(&id).copied();
            let others = taint.editors.keys().filter(|editor| **editor != id);
            let others = wording::list_of(taint.editors.len() - usize::from(own.is_some()), others);
            _ = match taint.edits - own.unwrap_or(0) {
                0 => Ok(()),
                1 => write!(text, "\nThe files are tainted by {others}. Look at them first."),
                edits => write!(
                    text,
                    "\nThe files are tainted by {others}, in {edits} attempts. Look at them first."
                ),
            };
        }
        text.trim_end().to_owned()
    }

    /// Whether a task that was approved would now be shown something else.
    pub(super) fn has_lapsed(&self, instance: InstanceId, task: &Task) -> bool {
        let approved = || self.instance(instance).progress.as_ref()?.approved.as_ref();
        self.is_reviewed(instance) && self.approval_text(instance, task).ok().as_ref() != approved()
    }

    /// What an earlier invocation asked. An answer is to those words, so they stand even if they are out of date.
    pub(super) fn standing_review(&self, instance: InstanceId) -> Option<String> {
        let progress = self.instance(instance).progress.as_ref()?;
        approval(progress).filter(|_| self.is_reviewed(instance)).cloned()
    }

    /// Refuses an approval that comes with a resume, if nobody can have seen what it is of.
    pub(crate) fn check_was_shown(&self, typed: &TaskId) -> Result<(), String> {
        let Ok(instance) = self.find_waiting(typed) else { return Ok(()) };
        let shown = self.history(instance).and_then(|past| approval(&past.progress));
        match self.standing_review(instance).is_some_and(|text| shown != Some(&text)) {
            true => Err(format!("`{typed}` has not yet shown what there is to approve")),
            false => Ok(()),
        }
    }

    /// Holds back the asking of an approval, and says whether it did.
    pub(super) fn hold_for_editors(&mut self, instance: InstanceId) -> bool {
        if !self.is_reviewed(instance) {
            return false;
        }
        self.set_active(instance, false);
        self.taint.iter_mut().for_each(|taint| taint.reviews.held.push(instance));
        true
    }

    /// Asks for the approvals that were held back, if it is time, and says whether there were any.
    pub(super) fn release_reviews(&mut self) -> bool {
        let reviews = self.taint.as_mut().map(|taint| &mut taint.reviews);
        let Some(reviews) = reviews.filter(|it| it.before_edits.is_empty() && !it.held.is_empty())
        else {
            return false;
        };
        for instance in std::mem::take(&mut reviews.held) {
            match self.approval_text(instance, self.node(instance).task().unwrap_or(&Task::RUST)) {
                Ok(text) => self.ask_approval(instance, text),
                Err(cause) => self.fail(instance, cause),
            }
        }
        true
    }

    /// Says whether a task is ready, running or waiting, and so will go on whatever becomes of the others.
    pub(super) fn set_active(&mut self, instance: InstanceId, is_active: bool) {
        let counts = is_active && self.taint.is_some() && self.leads_to_edits(instance);
        if let Some(taint) = &mut self.taint {
            match counts {
                true => taint.reviews.before_edits.insert(instance),
                false => taint.reviews.before_edits.remove(&instance),
            };
        }
    }

    fn leads_to_edits(&self, instance: InstanceId) -> bool {
        let began_tainted = self.taint.as_ref().is_some_and(|taint| taint.began_tainted);
        let calls = std::iter::successors(Some(instance), |&inner| self.caller(inner));
        let leads = |at: InstanceId| {
            // What is inside a call, or a `for` with all its items begun, speaks for itself.
            let has_more = at == instance
                || !matches!(
                    self.node(at).kind,
                    Kind::Task(_) | Kind::For { pace: Pace::Together, .. }
                );
            let tainting = self.activation(at).index.tainting.get(self.instance(at).node as usize);
            tainting.is_some_and(|it| it.later || it.within && has_more)
        };
        began_tainted && self.node(instance).task().is_some_and(|task| task.edits)
            || calls.flat_map(|call| self.with_blocks(call)).any(leads)
    }
}

fn approval(progress: &Progress) -> Option<&String> {
    match &progress.wait {
        Some(Wait::Approval { text }) => Some(text),
        _ => None,
    }
}
