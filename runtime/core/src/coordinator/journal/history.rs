//! Folds a journal into what a resume starts from.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, SystemTime};

use super::{Entry, Header, Invocation, Outline, TimedEntry};
use crate::flow::table::Flow;
use crate::schedule::{Tainted, TaskHistory, TaskResult, Told};
use crate::types::{Attachment, Error, TaskId, Usage, Wait};

/// The state of a run, over all its invocations.
#[derive(Clone, Debug)]
pub struct History {
    /// What stays the same for the whole run.
    pub header: Header,
    /// The last invocation's settings.
    pub invocation: Option<Invocation>,
    /// The flow as it last was.
    pub outline: Outline,
    /// Each task that has an entry.
    pub tasks: HashMap<TaskId, TaskHistory>,
    /// The tasks with an attempt under way.
    pub running: HashSet<TaskId>,
    /// What its agents have spent.
    pub usage: Usage,
    /// For how long at least one task was running.
    pub busy: Duration,
    /// Those that its tasks have made. Forgetting a task leaves them, since another's value may name one too.
    pub attachments: Vec<Attachment>,
    /// Whether a tainted task has edited. That lasts for the rest of the run.
    pub has_tainted_files: bool,
    last: SystemTime,
}

impl History {
    /// Folds a journal, which must begin with [`Entry::Created`].
    pub fn read(entries: impl IntoIterator<Item = TimedEntry>) -> Result<Self, Error> {
        let mut entries = entries.into_iter();
        let Some(TimedEntry { time, entry: Entry::Created(header) }) = entries.next() else {
            return Err(Error::Store(
                "the record of the run is damaged: it has no start".to_owned(),
            ));
        };
        let mut history = Self {
            header: *header,
            invocation: None,
            outline: Outline::default(),
            tasks: HashMap::new(),
            running: HashSet::new(),
            usage: Usage::default(),
            busy: Duration::ZERO,
            attachments: Vec::new(),
            has_tainted_files: false,
            last: time,
        };
        entries.for_each(|timed| history.apply(timed));
        Ok(history)
    }

    fn apply(&mut self, TimedEntry { time, entry }: TimedEntry) {
        if !self.running.is_empty() && !matches!(entry, Entry::Opened(_)) {
            self.busy += time.duration_since(self.last).unwrap_or_default();
        }
        self.last = time;
        match entry {
            Entry::Opened(mut invocation) => {
                self.reopen_each(&invocation.reopening.also);
                self.reopen(&invocation.reopening.except);
                self.outline =
                    invocation.outline.take().unwrap_or_else(|| std::mem::take(&mut self.outline));
                self.invocation = Some(*invocation);
            }
            Entry::Forgot { tasks } => self.forget(&tasks),
            Entry::Started { task, attempt, tainted } => {
                let was_lost = !self.running.insert(task.clone());
                let task_history = self.tasks.entry(task).or_default();
                if was_lost {
                    task_history.progress.mark_interrupted();
                }
                let is_counted = attempt == task_history.attempts && task_history.tainted_edits > 0;
                (task_history.attempts, task_history.result, task_history.progress.wait) =
                    (attempt, None, None);
                let taints_files = tainted == Some(Tainted::Files);
                task_history.is_tainted = tainted.is_some();
                task_history.tainted_edits += u32::from(taints_files && !is_counted);
                self.has_tainted_files |= taints_files;
            }
            Entry::Called { task, attempt, record, superseded } => {
                for task in &superseded {
                    self.tasks.get_mut(task).into_iter().for_each(forget_task);
                }
                let call = self.stopped(task);
                (call.attempts, call.result, call.call) = (attempt, None, Some(record));
            }
            Entry::Spent { usage, .. } => self.usage += usage,
            Entry::Retrying { task, cause } => {
                let task_history = self.stopped(task);
                task_history.retries += 1;
                task_history.progress.record_failure(cause);
            }
            Entry::Waiting { task, wait, repairs, told } => {
                let task_history = self.stopped(task);
                (task_history.result, task_history.told_when_waiting) = (None, told);
                task_history.progress.start_wait(wait, repairs);
            }
            Entry::Answered { task, answer } => {
                // Only answers that the scheduler accepted are recorded.
                let _ = self.stopped(task).progress.apply_answer(&answer);
            }
            Entry::Finished { task, result, upstream_failures, told_digest } => {
                self.attachments
                    .extend(result.done().iter().flat_map(|it| it.attachments.iter()).cloned());
                let task_history = self.stopped(task);
                if result.survives_resume() {
                    task_history.finished_dialogue =
                        std::mem::take(&mut task_history.progress).dialogue;
                }
                task_history.told = told_digest.unwrap_or_else(|| Told::of(&upstream_failures));
                task_history.result = Some(result);
            }
            Entry::Created(_)
            | Entry::Requested { .. }
            | Entry::Replied { .. }
            | Entry::ToolCalled { .. }
            | Entry::Compared { .. }
            | Entry::Closed { .. } => {}
        }
    }

    fn stopped(&mut self, task: TaskId) -> &mut TaskHistory {
        let has_seen_files = self.running.remove(&task) && self.has_tainted_files;
        let task_history = self.tasks.entry(task).or_default();
        task_history.is_tainted |= has_seen_files;
        task_history
    }

    /// Prepares the tasks for a new invocation: what was cut short, was not reached, or failed and is not
    /// in `except`, is open again. A call whose result is kept stays as it is inside.
    pub(crate) fn reopen(&mut self, except: &[TaskId]) {
        for task in self.running.drain() {
            self.tasks.entry(task).or_default().progress.mark_interrupted();
        }
        let except: HashSet<_> = except.iter().collect();
        let calls = self.tasks.iter().filter(|(_, past)| past.call.is_some());
        let kept = calls.filter(|(call, past)| past.is_finished() || except.contains(call));
        let kept: HashSet<_> = kept.map(|(call, _)| call.clone()).collect();
        for (task, task_history) in &mut self.tasks {
            task_history.retries = 0;
            let is_open = matches!(
                task_history.result,
                Some(TaskResult::Failed { optional: false, .. } | TaskResult::Unreached)
            );
            if is_open && !except.contains(task) && !task.callers().any(|call| kept.contains(call))
            {
                reopen_task(task_history);
            }
        }
    }

    /// Opens these tasks again, however they ended.
    pub(crate) fn reopen_each(&mut self, tasks: &[TaskId]) {
        for task in tasks {
            self.tasks.get_mut(task).into_iter().for_each(reopen_task);
        }
    }

    /// Lets an agent take over the requests that wait for a person, but for the tasks whose request `stays`.
    pub fn withdraw_requests(&mut self, stays: impl Fn(&TaskId) -> bool) {
        for (task, TaskHistory { progress, .. }) in &mut self.tasks {
            if matches!(progress.wait, Some(Wait::Reply { .. })) && !stays(task) {
                (progress.wait, progress.repairs) = (None, Vec::new());
                progress.mark_resumed("a person had this task, and has handed it over");
            }
        }
    }

    /// A call takes along all that it ever held, whatever has since become of its callee.
    pub(crate) fn forget(&mut self, paths: &[String]) {
        let paths: HashSet<_> = paths.iter().map(String::as_str).collect();
        self.running.retain(|task| !task.is_under(&paths));
        let forgotten = self.tasks.iter_mut().filter(|(task, _)| task.is_under(&paths));
        forgotten.for_each(|(_, task_history)| forget_task(task_history));
    }
}

fn forget_task(task: &mut TaskHistory) {
    let TaskHistory { attempts, tainted_edits, .. } = *task;
    *task = TaskHistory { attempts, tainted_edits, ..TaskHistory::default() };
}

fn reopen_task(task: &mut TaskHistory) {
    // A task whose approval was refused has no work to carry on with.
    if let (Some(TaskResult::Failed { cause, .. }), 1..) = (task.result.take(), task.attempts) {
        task.progress.record_failure(cause);
        task.progress.mark_resumed("this task failed, and the run has been resumed");
    }
}

/// Refuses to go on with a run of `program` by the flow of another.
pub fn check_program(program: &str, flow: &Flow) -> Result<(), Error> {
    if program == flow.name {
        return Ok(());
    }
    Err(Error::Invalid(format!("that is a run of `{program}`, not of `{}`", flow.name)))
}
