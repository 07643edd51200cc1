//! Follows a journal in order, and keeps what each task went through and when.
//!
//! Times called `at` are on the run's own clock, which stands still between a stop and a resume.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::{Duration, SystemTime};

use serde::Serialize;

use super::step::{Attempt, CUT_SHORT, Reply, Request, Step, StepKind, seconds};
use crate::event::rfc3339;
use crate::journal::{Entry, Unstarted};
use crate::schedule::Answer;
use crate::store::Stored;
use crate::{ExclusionsDiffer, GraphDiff, PromptSource, State, Status, TaskId, Wait};

#[derive(Default)]
pub(super) struct Story {
    pub(super) steps: HashMap<TaskId, Vec<Step>>,
    /// The tasks that have recorded anything since they were last forgotten.
    pub(super) current: HashSet<TaskId>,
    pub(super) sittings: Vec<Sitting>,
    pub(super) unstarted: Vec<Unstarted>,
    pub(super) plan: Option<Plan>,
    pub(super) longest_gap: Option<Gap>,
    pub(super) clock: Duration,
    now: Option<SystemTime>,
    running: HashSet<TaskId>,
    /// When a task last started, ended or began to wait in this sitting, and which.
    last_change: Option<(Duration, TaskId)>,
}

/// One start or resume, until the run stopped.
#[derive(Serialize)]
pub(super) struct Sitting {
    #[serde(serialize_with = "rfc3339")]
    pub(super) started: SystemTime,
    #[serde(serialize_with = "seconds")]
    pub(super) at: Duration,
    /// Absent while it lasts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) status: Option<Status>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reason: Option<String>,
    pub(super) jobs: usize,
    pub(super) yes: bool,
    pub(super) prompts: PromptSource,
    pub(super) overrides: Vec<String>,
    /// What its `--from` forgot.
    pub(super) forgot: Vec<String>,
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
pub(super) struct Gap {
    #[serde(serialize_with = "seconds")]
    pub(super) at: Duration,
    #[serde(serialize_with = "seconds")]
    pub(super) seconds: Duration,
    /// The tasks that were last heard of before it, and first after it.
    pub(super) after: TaskId,
    pub(super) before: TaskId,
}

impl Story {
    pub(super) fn follow(&mut self, Stored { timed, whole }: &Stored) {
        if matches!(timed.entry, Entry::Opened(_)) {
            self.stop(Status::Interrupted, None);
            self.now = None;
        }
        self.advance(timed.time);
        match timed.entry.clone() {
            Entry::Created(_) | Entry::Answered { answer: Answer::Reply(_), .. } => {}
            Entry::Opened(sitting) => self.open(*sitting, timed.time),
            Entry::Forgot { tasks } => self.forget(tasks),
            Entry::Started { task, attempt } => self.start(task, attempt),
            Entry::Requested { task, contract, brief } => {
                let split = whole.clone().map(|parts| Request::Split { parts });
                let request = split.unwrap_or(Request::Whole { contract, brief });
                self.amend(&task, |attempt, _| attempt.request = Some(request));
            }
            Entry::Replied { task, reply: text, faults } => {
                self.amend(&task, |attempt, _| attempt.replies.push(Reply { text, faults }));
            }
            Entry::Spent { task, usage } => self.amend(&task, |attempt, _| attempt.usage += usage),
            Entry::Retrying { task, cause } => self.change(&task, State::Failed, Some(cause)),
            Entry::Waiting { task, wait, .. } => self.wait(task, wait),
            Entry::Answered { task, answer: Answer::Text(answer) } => {
                self.add(task, StepKind::Answered { answer });
            }
            Entry::Answered { task, answer: Answer::Reject } => self.add(task, StepKind::Rejected),
            Entry::Answered { task, answer: answer @ (Answer::Approve | Answer::ApproveAll) } => {
                self.add(task, StepKind::Approved { by_yes: answer == Answer::ApproveAll });
            }
            Entry::Finished { task, ending, .. } => {
                self.change(&task, ending.state(), ending.reason());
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

    /// Ends the story of a run that a process may still have under way.
    pub(super) fn end(&mut self, under_way: bool) {
        if !under_way {
            return self.stop(Status::Interrupted, None);
        }
        if self.sittings.last().is_some_and(|last| last.status.is_none()) {
            self.advance(SystemTime::now());
            self.end_attempts(State::Running, None);
        }
    }

    /// The wall clock may be set back, and the run's own never is.
    fn advance(&mut self, time: SystemTime) {
        let before = self.now.replace(time).unwrap_or(time);
        self.clock += time.duration_since(before).unwrap_or_default();
    }

    fn open(&mut self, sitting: crate::journal::Sitting, started: SystemTime) {
        let crate::journal::Sitting { jobs, yes, prompts, overrides, .. } = sitting;
        let (at, (status, reason, forgot)) = (self.clock, Default::default());
        self.sittings.push(Sitting {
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
        self.end_attempts(State::Pending, Some(CUT_SHORT));
        self.last_change = None;
        if let Some(sitting) = self.sittings.last_mut().filter(|last| last.status.is_none()) {
            (sitting.status, sitting.reason) = (Some(status), reason);
        }
    }

    fn forget(&mut self, names: Vec<String>) {
        let forgotten: HashSet<_> = names.iter().map(String::as_str).collect();
        let tasks = self.current.extract_if(|task| forgotten.contains(task.name()));
        for task in tasks.collect::<Vec<_>>() {
            if self.steps.contains_key(&task) {
                self.add(task, StepKind::Forgotten);
            }
        }
        if let Some(sitting) = self.sittings.last_mut() {
            sitting.forgot = names;
        }
    }

    fn start(&mut self, task: TaskId, attempt: u32) {
        self.change(&task, State::Pending, Some(CUT_SHORT.to_owned()));
        self.running.insert(task.clone());
        let (state, (reason, seconds, usage, request, replies)) =
            (State::Running, Default::default());
        let attempt = Attempt { attempt, state, reason, seconds, usage, request, replies };
        self.add(task, StepKind::Attempt(attempt));
    }

    fn wait(&mut self, task: TaskId, wait: Wait) {
        self.change(&task, State::Waiting, None);
        let step = match wait {
            Wait::Answer { questions, .. } => StepKind::Asked { questions },
            Wait::Approval { text } => StepKind::AskedApproval { text },
            Wait::Reply { request } => StepKind::AskedReply { file: request },
        };
        self.add(task, step);
    }

    /// Notes that a task has changed its state, which ends the attempt that it had under way.
    fn change(&mut self, task: &TaskId, state: State, reason: Option<String>) {
        if self.running.remove(task) {
            self.end_attempt(task, state, reason);
        }
        self.current.insert(task.clone());
        self.end_gap(task);
    }

    fn end_gap(&mut self, task: &TaskId) {
        if let Some((at, after)) = self.last_change.replace((self.clock, task.clone())) {
            let seconds = self.clock - at;
            if self.longest_gap.as_ref().is_none_or(|longest| seconds > longest.seconds) {
                self.longest_gap = Some(Gap { at, seconds, after, before: task.clone() });
            }
        }
    }

    fn end_attempts(&mut self, state: State, reason: Option<&str>) {
        self.running.iter().min().cloned().inspect(|task| self.end_gap(task));
        for task in std::mem::take(&mut self.running) {
            self.end_attempt(&task, state, reason.map(str::to_owned));
        }
    }

    fn end_attempt(&mut self, task: &TaskId, state: State, reason: Option<String>) {
        self.amend(task, |attempt, so_far| {
            (attempt.state, attempt.reason, attempt.seconds) = (state, reason, so_far);
        });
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
