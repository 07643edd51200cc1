//! The report of a run, from its journal alone. As JSON, it is what `show --json` prints.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::calls::{self, CallReport};
use super::step::{Request, Step, StepKind};
use super::task_tree::TaskTree;
use super::timeline::{Gap, InvocationReport, Timeline};
use crate::coordinator::journal::{History, Outline};
use crate::flow::ParamsJson;
use crate::flow::plan::{ExclusionsDiffer, GraphDiff, GraphMode};
use crate::inspect::{Chunks, Record, StoredRun};
use crate::schedule::{TaskHistory, TaskResult, summarize};
use crate::types::time::seconds;
use crate::types::{Attachment, Error, SharedValue, State, Status, TaskId, TaskSummary, Usage};

/// A run's tasks, times and values.
pub struct RunReport {
    /// The run as a whole.
    pub overview: Overview,
    /// In the order of the source, and in a block once per item or round. A call is followed by its own.
    pub tasks: Vec<TaskReport>,
    /// Tasks that worked, and that `--from` or a changed flow has since taken out of the run.
    pub forgotten: Vec<TaskReport>,
    /// The keys of a run that is done.
    pub values: Option<Map<String, Value>>,
    /// The flow, with the edges that the run followed.
    pub outline: Outline,
    /// Those that the run was given, and those that its tasks made.
    pub attachments: Vec<Attachment>,
    /// What [`Request::Split`] points into.
    pub chunks: Chunks,
}

/// What is reported of a run as a whole.
#[derive(Serialize)]
pub struct Overview {
    /// Its id, program and status.
    #[serde(flatten)]
    pub run: StoredRun,
    /// What halted the run, if that was no task's fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The inputs, traits and flags, with a placeholder for each secret.
    #[serde(flatten)]
    pub params: ParamsJson,
    /// Whose edges are followed, if there is a planner.
    pub graph: GraphMode,
    /// What was spent.
    pub usage: Usage,
    /// Without the time between a stop and a resume.
    #[serde(serialize_with = "seconds")]
    pub seconds: Duration,
    /// When work began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_task: Option<FirstTask>,
    /// The longest time in which no task changed its state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub longest_gap: Option<Gap>,
    /// What bounds its duration.
    pub critical_path: CriticalPath,
    /// Where the planner and the flow disagree on tasks or edges.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graph_diff: Option<Box<GraphDiff>>,
    /// Where the planner and the flow left out different tasks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exclusions_differ: Option<Box<ExclusionsDiffer>>,
    /// Each start and resume.
    #[serde(rename = "sittings")]
    pub invocations: Vec<InvocationReport>,
}

/// The first task to start, a planner aside.
#[derive(Serialize)]
pub struct FirstTask {
    /// The task.
    pub task: TaskId,
    /// When, on the run's own clock.
    #[serde(serialize_with = "seconds")]
    pub seconds: Duration,
}

/// The chain of dependent tasks that worked longest. No number of jobs makes the run shorter than it.
#[derive(Serialize)]
pub struct CriticalPath {
    /// How long they worked in all.
    #[serde(serialize_with = "seconds")]
    pub seconds: Duration,
    /// In order.
    pub tasks: Vec<TaskId>,
}

/// One task, in one item or round.
#[derive(Clone, Serialize)]
pub struct TaskReport {
    /// Its state.
    #[serde(flatten)]
    pub summary: TaskSummary,
    /// Over all its attempts, like its usage.
    #[serde(serialize_with = "seconds")]
    pub seconds: Duration,
    /// What was spent.
    #[serde(skip_serializing_if = "Usage::is_zero")]
    pub usage: Usage,
    /// For a task with a `call`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<CallReport>,
    /// The key that it owns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// The value of its key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Arc<SharedValue>>,
    /// What it passes on to later agents.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub handoff: String,
    /// Its steps, oldest first.
    pub history: Vec<Step>,
}

impl RunReport {
    /// Reads a record. `now` ends the attempts of a run that is still under way.
    pub fn new(
        Record { mut run, entries, chunks }: Record,
        now: SystemTime,
    ) -> Result<Self, Error> {
        let mut timeline = Timeline::default();
        let entries = entries.into_iter().inspect(|entry| timeline.follow(entry));
        let mut history = History::read(entries.map(|entry| entry.timed))?;
        timeline.end(run.status.is_none().then_some(now));
        // The journal was read after the run's row, and may be further along.
        let last = timeline.invocations.last();
        let reason = last.and_then(|last| last.reason.clone());
        run.status = last.map_or(run.status, |last| last.status);

        // A plan is forgotten along with its planner.
        let mut plan = timeline.plan.take().filter(|_| has_planned(&history)).unwrap_or_default();
        history.outline.for_each_task_mut(&mut |task| {
            task.after = plan.rewired.remove(&task.name).unwrap_or(std::mem::take(&mut task.after));
        });
        let TaskTree { mut tasks, mut forgotten, values, critical_path } =
            TaskTree::new(&history, &mut timeline);
        calls::complete(&history.outline, &mut tasks, &mut forgotten);
        let values = (run.status == Some(Status::Done)).then_some(values);
        let given = std::mem::take(&mut history.header.params.attachments);
        let attachments = given.iter().cloned().chain(history.attachments).collect();
        let overview = Overview {
            run,
            reason,
            params: history.header.params,
            graph: history.header.graph,
            usage: history.usage,
            seconds: timeline.clock,
            first_task: first_task(tasks.iter().chain(&forgotten), &history.outline),
            longest_gap: timeline.longest_gap,
            critical_path: CriticalPath { seconds: critical_path.work, tasks: critical_path.tasks },
            graph_diff: plan.diff,
            exclusions_differ: plan.exclusions,
            invocations: timeline.invocations,
        };
        Ok(Self {
            overview,
            tasks,
            forgotten,
            values,
            outline: history.outline,
            attachments,
            chunks,
        })
    }

    /// What `show --json` prints.
    pub fn to_json(&self) -> Result<Value, Error> {
        serde_json::to_value(self).map_err(|why| Error::Store(why.to_string()))
    }

    /// A task with the text of each request.
    pub fn in_full(&self, task: &TaskReport) -> TaskReport {
        let mut task = task.clone();
        for step in &mut task.history {
            if let StepKind::Attempt(attempt) = &mut step.kind
                && let Some(Request::Split { parts }) = &attempt.request
            {
                let texts = self.chunks.request(parts);
                attempt.request = texts.map(|(contract, brief)| Request::Whole { contract, brief });
            }
        }
        task
    }
}

fn planner(outline: &Outline) -> Option<&str> {
    outline.tasks().into_iter().find(|task| task.planner).map(|task| task.name.as_str())
}

fn has_planned(history: &History) -> bool {
    let id = planner(&history.outline).map(|name| TaskId::new(name.to_owned(), Vec::new()));
    id.and_then(|id| history.tasks.get(&id)?.result.as_ref()?.done()).is_some()
}

fn first_task<'a>(
    tasks: impl Iterator<Item = &'a TaskReport>,
    outline: &Outline,
) -> Option<FirstTask> {
    let planner = planner(outline);
    let start = |task: &'a TaskReport| {
        Some((task.history.iter().find(|step| step.attempt().is_some())?.at, &task.summary.task))
    };
    let others = tasks.filter(|task| Some(&*task.summary.task.path()) != planner);
    let (seconds, task) = others.filter_map(start).min_by_key(|(at, _)| *at)?;
    Some(FirstTask { task: task.clone(), seconds })
}

impl Serialize for RunReport {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        /// Holds the requests of one task at a time.
        struct InFull<'a>(&'a RunReport, &'a [TaskReport]);

        impl Serialize for InFull<'_> {
            fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.collect_seq(self.1.iter().map(|task| self.0.in_full(task)))
            }
        }

        #[derive(Serialize)]
        struct Json<'a> {
            #[serde(flatten)]
            overview: &'a Overview,
            tasks: InFull<'a>,
            forgotten: InFull<'a>,
            #[serde(skip_serializing_if = "Option::is_none")]
            values: &'a Option<Map<String, Value>>,
        }

        let (tasks, forgotten) = (InFull(self, &self.tasks), InFull(self, &self.forgotten));
        Json { overview: &self.overview, tasks, forgotten, values: &self.values }.serialize(to)
    }
}

impl TaskReport {
    pub(super) fn new(id: TaskId, history: Option<&TaskHistory>, steps: Vec<Step>) -> Self {
        let result = history.and_then(|history| history.result.as_ref());
        let mut summary = summarize(id, result);
        summary.waiting =
            history.and_then(|history| history.progress.wait.clone()).filter(|_| result.is_none());
        if summary.waiting.is_some() {
            summary.state = State::Waiting;
        }
        let (mut seconds, mut usage) = (Duration::ZERO, Usage::default());
        for attempt in steps.iter().filter_map(Step::attempt) {
            summary.attempts = attempt.attempt;
            seconds += attempt.seconds;
            usage += attempt.usage;
        }
        // A call begins with no attempt of its own, unless it has traits to detect.
        summary.attempts = summary.attempts.max(history.map_or(0, |history| history.attempts));
        let done = result.and_then(TaskResult::done);
        let value = done.and_then(|done| done.value.clone());
        let handoff = done.map(|done| done.handoff.clone()).unwrap_or_default();
        Self { summary, seconds, usage, call: None, key: None, value, handoff, history: steps }
    }

    /// How long it worked and what it spent, with a call's tasks.
    pub fn totals(&self) -> (Duration, Usage) {
        self.call.as_ref().map_or((self.seconds, self.usage), |call| (call.seconds, call.usage))
    }

    /// How long it has worked since it was last forgotten, if it has at all.
    pub(super) fn kept_work(&self) -> Option<Duration> {
        let steps = self.history.iter().rev();
        let kept = steps.take_while(|step| !matches!(step.kind, StepKind::Forgotten { .. }));
        kept.filter_map(Step::attempt).map(|attempt| attempt.seconds).reduce(|a, b| a + b)
    }
}
