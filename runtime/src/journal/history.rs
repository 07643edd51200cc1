//! Folds a journal into what a resume starts from.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, SystemTime};

use super::{Entry, Header, Outline, Sitting, Timed};
use crate::agent::Usage;
use crate::schedule::{Ending, Past};
use crate::table::Flow;
use crate::{Error, TaskId};

/// What the sittings of a run have come to.
#[derive(Clone, Debug)]
pub struct History {
    pub header: Header,
    /// The last sitting's choices.
    pub sitting: Option<Sitting>,
    /// The flow as it last was.
    pub outline: Outline,
    pub tasks: HashMap<TaskId, Past>,
    /// The tasks with an attempt under way.
    pub running: HashSet<TaskId>,
    pub usage: Usage,
    /// For how long at least one task was running.
    pub busy: Duration,
    last: SystemTime,
}

impl History {
    pub fn read(entries: impl IntoIterator<Item = Timed>) -> Result<Self, Error> {
        let mut entries = entries.into_iter();
        let Some(Timed { time, entry: Entry::Created(header) }) = entries.next() else {
            return Err(Error::Store(
                "the record of the run is damaged: it has no start".to_owned(),
            ));
        };
        let mut history = Self {
            header: *header,
            sitting: None,
            outline: Outline::default(),
            tasks: HashMap::new(),
            running: HashSet::new(),
            usage: Usage::default(),
            busy: Duration::ZERO,
            last: time,
        };
        entries.for_each(|timed| history.apply(timed));
        Ok(history)
    }

    fn apply(&mut self, Timed { time, entry }: Timed) {
        if !self.running.is_empty() && !matches!(entry, Entry::Opened(_)) {
            self.busy += time.duration_since(self.last).unwrap_or_default();
        }
        self.last = time;
        match entry {
            Entry::Opened(mut sitting) => {
                self.reopen();
                self.outline =
                    sitting.outline.take().unwrap_or_else(|| std::mem::take(&mut self.outline));
                self.sitting = Some(*sitting);
            }
            Entry::Forgot { tasks } => self.forget(&tasks),
            Entry::Started { task, attempt } => {
                let was_lost = !self.running.insert(task.clone());
                let past = self.tasks.entry(task).or_default();
                if was_lost {
                    past.progress.is_cut_short();
                }
                (past.attempts, past.ending, past.progress.wait) = (attempt, None, None);
            }
            Entry::Spent { usage, .. } => self.usage += usage,
            Entry::Retrying { task, cause } => {
                let past = self.stopped(task);
                past.retries += 1;
                past.progress.fails(cause);
            }
            Entry::Waiting { task, wait, repairs } => {
                let past = self.stopped(task);
                past.ending = None;
                past.progress.waits(wait, repairs);
            }
            Entry::Answered { task, answer } => {
                // Only answers that the scheduler accepted are recorded.
                let _ = self.stopped(task).progress.receives(&answer);
            }
            Entry::Finished { task, ending, told } => {
                let past = self.stopped(task);
                if ending.is_earned() {
                    past.progress = Default::default();
                }
                (past.ending, past.told) = (Some(ending), told);
            }
            Entry::Created(_)
            | Entry::Requested { .. }
            | Entry::Replied { .. }
            | Entry::Compared { .. }
            | Entry::Closed { .. } => {}
        }
    }

    fn stopped(&mut self, task: TaskId) -> &mut Past {
        self.running.remove(&task);
        self.tasks.entry(task).or_default()
    }

    /// Readies the tasks for a new sitting: what was cut short, failed or was not reached is open again.
    pub(crate) fn reopen(&mut self) {
        for task in self.running.drain() {
            self.tasks.entry(task).or_default().progress.is_cut_short();
        }
        for past in self.tasks.values_mut() {
            past.retries = 0;
            match past.ending.take() {
                // A task whose approval was refused has no work to carry on with.
                Some(Ending::Failed { optional: false, .. }) if past.attempts == 0 => {}
                Some(Ending::Failed { optional: false, cause }) => {
                    past.progress.fails(cause);
                    past.progress.resumes("this task failed, and the run has been resumed");
                }
                Some(Ending::Unreached) => {}
                ending => past.ending = ending,
            }
        }
    }

    /// Lets an agent take over the requests that wait for a person, but for those that are being answered.
    #[cfg(feature = "cli")]
    pub(crate) fn withdraw_requests(&mut self, answers: &[(TaskId, crate::schedule::Answer)]) {
        for (task, Past { progress, .. }) in &mut self.tasks {
            let is_answered = || answers.iter().any(|(typed, _)| task.answers_to(typed));
            if matches!(progress.wait, Some(crate::Wait::Reply { .. })) && !is_answered() {
                (progress.wait, progress.repairs) = (None, Vec::new());
                progress.resumes("a person had this task, and has handed it over");
            }
        }
    }

    pub(crate) fn forget(&mut self, names: &[String]) {
        let names: HashSet<_> = names.iter().map(String::as_str).collect();
        for (_, past) in self.tasks.iter_mut().filter(|(task, _)| names.contains(task.name())) {
            *past = Past { attempts: past.attempts, ..Past::default() };
        }
    }

    /// Refuses the flow of another program.
    pub(crate) fn check_program(&self, flow: &Flow) -> Result<(), Error> {
        let (was, now) = (&self.header.program, flow.name);
        if was == now {
            return Ok(());
        }
        Err(Error::Invalid(format!("that is a run of `{was}`, not of `{now}`")))
    }

    /// Refuses a flow that has changed under a task whose work would be kept.
    pub(crate) fn check_flow(&self, now: &Outline) -> Result<(), Error> {
        let earned = |past: &Past| past.ending.as_ref().is_some_and(Ending::is_earned);
        let finished: HashSet<_> = self
            .tasks
            .iter()
            .filter(|(_, past)| earned(past))
            .map(|(task, _)| task.name())
            .collect();
        let changes = self.outline.changes_under(now, |task| finished.contains(task));
        let Some((task, change)) = changes.first() else { return Ok(()) };
        let all = Vec::from_iter(changes.iter().map(|&(task, _)| task)).join(",");
        Err(Error::Invalid(format!(
            "the flow has changed since `{task}` finished: {change}\n\
             resume from `{all}` to do it again, or use the build that started the run"
        )))
    }
}
