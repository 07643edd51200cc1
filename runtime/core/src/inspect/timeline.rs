//! Follows a journal in order, and keeps what each task went through and when.
//!
//! Times called `at` are on the run's own clock, which stands still between a stop and a resume.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::attempts::{Attempts, Transition};
use super::step::{Attempt, Reply, Request, Step, StepKind};
use crate::coordinator::journal::{Entry, Invocation, Unstarted};
use crate::flow::plan::{ExclusionsDiffer, GraphDiff};
use crate::flow::prompts::PromptSource;
use crate::inspect::StoredEntry;
use crate::schedule::{Answer, CallRecord};
use crate::types::time::{rfc3339, seconds};
use crate::types::{State, Status, TaskId, Wait};

#[derive(Default)]
pub(super) struct Timeline {
    pub(super) steps: HashMap<TaskId, Vec<Step>>,
    /// The tasks that have recorded anything since they were last forgotten.
    pub(super) current: HashSet<TaskId>,
    pub(super) invocations: Vec<InvocationReport>,
    pub(super) unstarted: Vec<Unstarted>,
    pub(super) plan: Option<Plan>,
    pub(super) longest_gap: Option<Gap>,
    pub(super) clock: Duration,
    now: Option<SystemTime>,
    attempts: Attempts,
    /// When a task last started, ended or began to wait in this invocation, and which.
    last_change: Option<(Duration, TaskId)>,
}

/// One start or resume, until the run stopped.
#[derive(Serialize)]
pub struct InvocationReport {
    /// When, on the wall clock.
    #[serde(serialize_with = "rfc3339")]
    pub started: SystemTime,
    /// When, on the run's own clock.
    #[serde(serialize_with = "seconds")]
    pub at: Duration,
    /// Absent while it lasts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// What halted the run, if that was no task's fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The most agent tasks under way at once.
    pub jobs: usize,
    /// Whether every approval is given.
    pub yes: bool,
    /// Where the prompts that are not overridden come from.
    pub prompts: PromptSource,
    /// The files that override prompts.
    pub overrides: Vec<String>,
    /// What its `--from` forgot.
    pub forgot: Vec<String>,
}

/// What came of the planner's queue.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) diff: Option<Box<GraphDiff>>,
    pub(super) exclusions: Option<Box<ExclusionsDiffer>>,
    pub(super) rewired: BTreeMap<String, BTreeSet<String>>,
}

/// A stretch in which no task started, ended or began to wait.
#[derive(Serialize)]
pub struct Gap {
    /// When, on the run's own clock.
    #[serde(serialize_with = "seconds")]
    pub at: Duration,
    /// How long it lasted.
    #[serde(serialize_with = "seconds")]
    pub seconds: Duration,
    /// The last task that changed before it.
    pub after: TaskId,
    /// The first that changed after it.
    pub before: TaskId,
}

impl Timeline {
    pub(super) fn follow(&mut self, StoredEntry { timed, whole }: &StoredEntry) {
        if matches!(timed.entry, Entry::Opened(_)) {
            self.now = None;
        }
        self.advance(timed.time);
        let transitions = self.attempts.follow(&timed.entry);
        self.apply(transitions);
        match timed.entry.clone() {
            Entry::Created(_)
            | Entry::Retrying { .. }
            | Entry::Finished { .. }
            | Entry::Answered { answer: Answer::Reply(_), .. } => {}
            Entry::Opened(invocation) => self.open(*invocation, timed.time),
            Entry::Started { task, tainted, .. } => {
                self.amend(&task, |attempt, _| attempt.tainted = tainted);
            }
            Entry::Forgot { tasks } => self.forget(tasks),
            Entry::Called { task, record, superseded, .. } => {
                let superseded = superseded.into_iter().filter(|task| self.current.remove(task));
                let superseded = Vec::from_iter(superseded);
                self.mark_forgotten(superseded, true);
                let CallRecord { program, arguments, large_arguments, rest, .. } =
                    Arc::unwrap_or_clone(record);
                let traits = rest.traits;
                self.add(task, StepKind::Called { program, arguments, large_arguments, traits });
            }
            Entry::Requested { task, contract, brief } => {
                let split = whole.clone().map(|parts| Request::Split { parts });
                let request = split.unwrap_or(Request::Whole { contract, brief });
                self.amend(&task, |attempt, _| attempt.request = Some(request));
            }
            Entry::Replied { task, reply: text, faults } => {
                self.amend(&task, |attempt, _| attempt.replies.push(Reply { text, faults }));
            }
            Entry::ToolCalled { task, call } => {
                self.amend(&task, |attempt, _| attempt.tool_calls.push(*call))
            }
            Entry::Spent { task, usage } => self.amend(&task, |attempt, _| attempt.usage += usage),
            Entry::Waiting { task, wait, .. } => self.wait(task, wait),
            Entry::Answered { task, answer: Answer::Text(answer) } => {
                self.add(task, StepKind::Answered { answer });
            }
            Entry::Answered { task, answer: Answer::Value(value) } => {
                self.add(task, StepKind::AnsweredValue { value })
            }
            Entry::Answered { task, answer: Answer::Reject } => self.add(task, StepKind::Rejected),
            Entry::Answered { task, answer: answer @ (Answer::Approve | Answer::ApproveAll) } => {
                self.add(task, StepKind::Approved { by_yes: answer == Answer::ApproveAll });
            }
            Entry::Compared { diff, exclusions, rewired } => {
                self.plan = Some(Plan { diff, exclusions, rewired });
            }
            Entry::Closed { status, reason, unstarted } => {
                self.stop(status, reason);
                self.unstarted = unstarted;
            }
        }
    }

    /// Ends the timeline: at `now` if the run is still under way, and otherwise at its last entry.
    pub(super) fn end(&mut self, now: Option<SystemTime>) {
        let Some(now) = now else {
            let transitions = self.attempts.interrupt_all();
            self.apply(transitions);
            return self.stop(Status::Interrupted, None);
        };
        if self.invocations.last().is_some_and(|last| last.status.is_none()) {
            self.advance(now);
            let transitions = self.attempts.snapshot_all();
            self.apply(transitions);
        }
    }

    /// The wall clock may be set back, and the run's own never is.
    fn advance(&mut self, time: SystemTime) {
        let before = self.now.replace(time).unwrap_or(time);
        self.clock += time.duration_since(before).unwrap_or_default();
    }

    fn open(&mut self, invocation: Invocation, started: SystemTime) {
        self.stop(Status::Interrupted, None);
        let Invocation { jobs, yes, prompts, overrides, .. } = invocation;
        let (at, (status, reason, forgot)) = (self.clock, Default::default());
        self.invocations.push(InvocationReport {
            started,
            at,
            status,
            reason,
            jobs,
            yes,
            prompts,
            overrides,
            forgot,
        });
        self.unstarted.clear();
    }

    fn stop(&mut self, status: Status, reason: Option<String>) {
        self.last_change = None;
        if let Some(invocation) = self.invocations.last_mut().filter(|last| last.status.is_none()) {
            (invocation.status, invocation.reason) = (Some(status), reason);
        }
    }

    fn forget(&mut self, names: Vec<String>) {
        let forgotten: HashSet<_> = names.iter().map(String::as_str).collect();
        let tasks = Vec::from_iter(self.current.extract_if(|task| task.is_under(&forgotten)));
        self.mark_forgotten(tasks, false);
        if let Some(invocation) = self.invocations.last_mut() {
            invocation.forgot = names;
        }
    }

    fn mark_forgotten(&mut self, tasks: Vec<TaskId>, by_call: bool) {
        for task in tasks {
            if self.steps.contains_key(&task) {
                self.add(task, StepKind::Forgotten { by_call });
            }
        }
    }

    fn start(&mut self, task: TaskId, attempt: u32) {
        let (state, (reason, tainted, seconds, usage, request, replies, tool_calls)) =
            (State::Running, Default::default());
        let attempt = Attempt {
            attempt,
            state,
            reason,
            tainted,
            seconds,
            usage,
            request,
            replies,
            tool_calls,
        };
        self.add(task, StepKind::Attempt(attempt));
    }

    fn wait(&mut self, task: TaskId, wait: Wait) {
        let step = match wait {
            Wait::Answer { questions, .. } => StepKind::Asked { questions },
            Wait::Approval { text } => StepKind::AskedApproval { text },
            Wait::Reply { request } => StepKind::AskedReply { file: request },
            Wait::Value { question, .. } => StepKind::AskedValue { question },
        };
        self.add(task, step);
    }

    fn apply(&mut self, transitions: Vec<Transition>) {
        for transition in transitions {
            let (Transition::Started(task, _)
            | Transition::Ended(task, ..)
            | Transition::Changed(task, _)) = &transition;
            self.current.insert(task.clone());
            self.end_gap(task);
            match transition {
                Transition::Started(task, attempt) => self.start(task, attempt),
                Transition::Ended(task, state, reason) => self.amend(&task, |attempt, so_far| {
                    (attempt.state, attempt.reason, attempt.seconds) = (state, reason, so_far);
                }),
                Transition::Changed(..) => {}
            }
        }
    }

    fn end_gap(&mut self, task: &TaskId) {
        if let Some((at, after)) = self.last_change.replace((self.clock, task.clone())) {
            let seconds = self.clock - at;
            if self.longest_gap.as_ref().is_none_or(|longest| seconds > longest.seconds) {
                self.longest_gap = Some(Gap { at, seconds, after, before: task.clone() });
            }
        }
    }

    /// Changes a task's last attempt, given how long ago that began.
    fn amend(&mut self, task: &TaskId, change: impl FnOnce(&mut Attempt, Duration)) {
        let last = self.steps.get_mut(task).and_then(|steps| steps.last_mut());
        if let Some(Step { kind: StepKind::Attempt(attempt), at, .. }) = last {
            change(attempt, self.clock - *at);
        }
    }

    fn add(&mut self, task: TaskId, kind: StepKind) {
        let time = self.now.unwrap_or(SystemTime::UNIX_EPOCH);
        self.steps.entry(task).or_default().push(Step { kind, time, at: self.clock });
    }
}
