//! All that there is to say of a run, from its journal alone. As JSON, it is what `show --json` prints.

use std::sync::Arc;
use std::time::Duration;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::step::{Request, Step, StepKind, seconds};
use super::story::{Gap, Sitting, Story};
use super::walk::{Walked, walk};
use crate::agent::Usage;
use crate::data::Datum;
use crate::given::Blocks;
use crate::journal::{History, Outline};
use crate::schedule::{Ending, Past};
use crate::store::{Chunks, Record};
use crate::{
    Error, ExclusionsDiffer, GraphDiff, GraphMode, State, Status, StoredRun, TaskId, TaskSummary,
};

pub(super) struct Account {
    pub(super) overview: Overview,
    pub(super) tasks: Vec<Task>,
    /// Tasks that worked, and that `--from` or a changed flow has since taken out of the run.
    pub(super) forgotten: Vec<Task>,
    /// The keys of a run that is done.
    pub(super) values: Option<Map<String, Value>>,
    /// The flow, with the edges that the run followed.
    pub(super) outline: Outline,
    pub(super) chunks: Chunks,
}

#[derive(Serialize)]
pub(super) struct Overview {
    #[serde(flatten)]
    pub(super) run: StoredRun,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) reason: Option<String>,
    #[serde(flatten)]
    pub(super) given: Blocks,
    pub(super) graph: GraphMode,
    pub(super) usage: Usage,
    /// Without the time between a stop and a resume.
    #[serde(serialize_with = "seconds")]
    pub(super) seconds: Duration,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) first_task: Option<FirstTask>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) longest_gap: Option<Gap>,
    pub(super) critical_path: CriticalPath,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) graph_diff: Option<Box<GraphDiff>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) exclusions_differ: Option<Box<ExclusionsDiffer>>,
    pub(super) sittings: Vec<Sitting>,
}

/// The first task to start, a planner aside.
#[derive(Serialize)]
pub(super) struct FirstTask {
    pub(super) task: TaskId,
    #[serde(serialize_with = "seconds")]
    pub(super) seconds: Duration,
}

/// The chain of dependent tasks that worked longest. No number of jobs makes the run shorter than it.
#[derive(Serialize)]
pub(super) struct CriticalPath {
    #[serde(serialize_with = "seconds")]
    pub(super) seconds: Duration,
    pub(super) tasks: Vec<TaskId>,
}

/// One task, in one item or round.
#[derive(Clone, Serialize)]
pub(super) struct Task {
    #[serde(flatten)]
    pub(super) summary: TaskSummary,
    /// Over all its attempts, like its usage.
    #[serde(serialize_with = "seconds")]
    pub(super) seconds: Duration,
    #[serde(skip_serializing_if = "Usage::is_zero")]
    pub(super) usage: Usage,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) value: Option<Arc<Datum>>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) handoff: String,
    pub(super) history: Vec<Step>,
}

impl Account {
    pub(super) fn new(Record { mut run, entries, chunks }: Record) -> Result<Self, Error> {
        let mut story = Story::default();
        let entries = entries.into_iter().inspect(|entry| story.follow(entry));
        let mut history = History::read(entries.map(|entry| entry.timed))?;
        story.end(run.status.is_none());
        // The journal was read after the run's row, and may be further along.
        let last = story.sittings.last();
        let reason = last.and_then(|last| last.reason.clone());
        run.status = last.map_or(run.status, |last| last.status);

        // A plan is forgotten along with its planner.
        let mut plan = story.plan.take().filter(|_| has_planned(&history)).unwrap_or_default();
        for task in &mut history.outline.tasks {
            task.after = plan.rewired.remove(&task.name).unwrap_or(std::mem::take(&mut task.after));
        }
        let Walked { tasks, forgotten, values, critical_path } = walk(&history, &mut story);
        let values = (run.status == Some(Status::Done)).then_some(values);
        let overview = Overview {
            run,
            reason,
            given: history.header.given,
            graph: history.header.graph,
            usage: history.usage,
            seconds: story.clock,
            first_task: first_task(tasks.iter().chain(&forgotten), &history.outline),
            longest_gap: story.longest_gap,
            critical_path: CriticalPath { seconds: critical_path.work, tasks: critical_path.tasks },
            graph_diff: plan.diff,
            exclusions_differ: plan.exclusions,
            sittings: story.sittings,
        };
        Ok(Self { overview, tasks, forgotten, values, outline: history.outline, chunks })
    }

    /// A task with the text of each request.
    pub(super) fn in_full(&self, task: &Task) -> Task {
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
    outline.tasks.iter().find(|task| task.planner).map(|task| task.name.as_str())
}

fn has_planned(history: &History) -> bool {
    let id = planner(&history.outline).map(|name| TaskId::new(name.to_owned(), Vec::new()));
    id.and_then(|id| history.tasks.get(&id)?.ending.as_ref()?.done()).is_some()
}

fn first_task<'a>(tasks: impl Iterator<Item = &'a Task>, outline: &Outline) -> Option<FirstTask> {
    let planner = planner(outline);
    let start = |task: &'a Task| {
        Some((task.history.iter().find(|step| step.attempt().is_some())?.at, &task.summary.task))
    };
    let others = tasks.filter(|task| Some(task.summary.task.name()) != planner);
    let (seconds, task) = others.filter_map(start).min_by_key(|(at, _)| *at)?;
    Some(FirstTask { task: task.clone(), seconds })
}

impl Serialize for Account {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        /// Holds the requests of one task at a time.
        struct InFull<'a>(&'a Account, &'a [Task]);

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

impl Task {
    pub(super) fn new(id: TaskId, past: Option<&Past>, history: Vec<Step>) -> Self {
        let ending = past.and_then(|past| past.ending.as_ref());
        let mut summary = TaskSummary::new(id, ending);
        summary.waiting =
            past.and_then(|past| past.progress.wait.clone()).filter(|_| ending.is_none());
        if summary.waiting.is_some() {
            summary.state = State::Waiting;
        }
        let (mut seconds, mut usage) = (Duration::ZERO, Usage::default());
        for attempt in history.iter().filter_map(Step::attempt) {
            summary.attempts = attempt.attempt;
            seconds += attempt.seconds;
            usage += attempt.usage;
        }
        let done = ending.and_then(Ending::done);
        let value = done.and_then(|done| done.value.clone());
        let handoff = done.map(|done| done.handoff.clone()).unwrap_or_default();
        Self { summary, seconds, usage, key: None, value, handoff, history }
    }

    /// How long it has worked since it was last forgotten, if it has at all.
    pub(super) fn kept_work(&self) -> Option<Duration> {
        let steps = self.history.iter().rev();
        let kept = steps.take_while(|step| !matches!(step.kind, StepKind::Forgotten));
        kept.filter_map(Step::attempt).map(|attempt| attempt.seconds).reduce(|a, b| a + b)
    }
}
