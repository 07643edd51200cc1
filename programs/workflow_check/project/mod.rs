//! OpenFn workflows, read from any of the file formats that OpenFn uses into one form: jobs with
//! their code, and the edges between them.

mod folder;
mod formats;
mod graph;
mod script;
mod source;
mod yaml;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use oxc_span::Span;

use formats::Location;
pub(crate) use graph::{Graph, JobId};
pub(crate) use script::Script;
pub(crate) use source::{Place, Source};

/// The workflows of one file or folder.
#[derive(Default)]
pub(crate) struct Project {
    pub workflows: Vec<Workflow>,
    /// Each file of the folder that seems to hold a workflow and cannot be read, and why.
    pub refused: Vec<(String, String)>,
}

pub(crate) struct Workflow {
    pub name: String,
    pub jobs: Vec<Job>,
    /// The edges that leave a job. Those that leave a trigger are in [`Job::triggered`].
    pub edges: Vec<Edge>,
    pub graph: Graph,
    pub start: Start,
    /// The job whose state starts the next cron run, if the trigger names one.
    pub cursor_job: Option<JobId>,
    /// Whether it has `globals`, which declare names for all its jobs.
    pub has_globals: bool,
}

pub(crate) struct Job {
    pub id: String,
    /// The adaptor's short name, such as `http`.
    pub adaptor: String,
    /// The adaptor's major version, unless the job takes the latest.
    pub major_version: Option<u32>,
    /// The code, or why it could not be read.
    pub body: Result<Script, Unreadable>,
    /// Keys that the job's own `state:` block supplies.
    pub defaults: Vec<String>,
    pub triggered: bool,
}

/// A job body that is kept in a file which cannot be used.
pub(crate) struct Unreadable {
    pub place: Place,
    pub reason: String,
}

pub(crate) struct Edge {
    pub from: JobId,
    pub to: JobId,
    pub condition: Condition,
    pub place: Place,
}

pub(crate) enum Condition {
    /// `on_job_success`, or `always`: what is wrong after a success is wrong under either.
    Success,
    Failure,
    Expression(Script),
}

/// What starts a run, which decides what the first job finds on its state.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Start {
    /// A webhook or a Kafka message: each run starts afresh.
    Message,
    /// A run starts from the state that the last one ended with.
    Cron,
    /// The file names no trigger.
    Manual,
}

/// A piece of code in a workflow.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Unit {
    Job(JobId),
    /// The condition of the edge with this index.
    Condition(usize),
}

impl Project {
    /// Reads the file or folder at `path`, which is relative to `dir`, and the job bodies that it names.
    pub(crate) fn load(dir: &Path, path: &Path) -> Result<Self> {
        if dir.join(path).is_dir() {
            return folder::read(dir, path);
        }
        if let Some(parent) =
            path.parent().filter(|_| folder::is_marker(path) && dir.join(path).is_file())
        {
            return folder::read(dir, parent);
        }
        let file = dir.join(path);
        let source = Source::read(&file, path.display().to_string())?;
        formats::read(Arc::new(source), Some(Location { file: &file, folder: None }))
    }

    /// Reads a workflow that is in no file, and so holds all its code.
    pub(crate) fn from_text(name: &str, text: &str) -> Result<Self> {
        formats::read(Arc::new(Source::new(name.to_owned(), text.to_owned())), None)
    }

    pub(crate) fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.workflows.iter().flat_map(|workflow| {
            let jobs = (0..workflow.jobs.len()).map(Unit::Job);
            let conditions = (0..workflow.edges.len()).map(Unit::Condition);
            jobs.chain(conditions).filter_map(|unit| workflow.script(unit))
        })
    }
}

impl Workflow {
    pub(crate) fn script(&self, unit: Unit) -> Option<&Script> {
        match unit {
            Unit::Job(job) => self.jobs[job].body.as_ref().ok(),
            Unit::Condition(edge) => match &self.edges[edge].condition {
                Condition::Expression(script) => Some(script),
                Condition::Success | Condition::Failure => None,
            },
        }
    }

    /// Where a span of `unit`'s code is. A unit that has no code is where it is declared.
    pub(crate) fn place(&self, unit: Unit, span: Span) -> Place {
        match unit {
            Unit::Job(job) => match &self.jobs[job].body {
                Ok(script) => script.place(span),
                Err(unreadable) => unreadable.place.clone(),
            },
            Unit::Condition(edge) => self
                .script(unit)
                .map_or_else(|| self.edges[edge].place.clone(), |script| script.place(span)),
        }
    }

    /// The job that answers for `unit`. For a condition, that is the job which it guards.
    pub(crate) fn step(&self, unit: Unit) -> JobId {
        match unit {
            Unit::Job(job) => job,
            Unit::Condition(edge) => self.edges[edge].to,
        }
    }

    /// Whether the state that `unit` sees has been through `job`.
    pub(crate) fn follows(&self, unit: Unit, job: JobId) -> bool {
        let last = match unit {
            Unit::Job(own) => own,
            Unit::Condition(edge) => self.edges[edge].from,
        };
        self.graph.reaches(job, last)
    }

    /// The jobs with which a run that goes well can end, or the one whose state the trigger keeps.
    pub(crate) fn last_jobs(&self) -> Vec<JobId> {
        let is_failure = |edge: usize| matches!(self.edges[edge].condition, Condition::Failure);
        let mut goes_well = vec![false; self.jobs.len()];
        for &job in self.graph.order() {
            let mut entering = self.graph.entering(job).peekable();
            goes_well[job] = entering.peek().is_none()
                || entering.any(|edge| !is_failure(edge) && goes_well[self.edges[edge].from]);
        }
        let is_last = |&job: &JobId| goes_well[job] && self.graph.leaving(job).all(is_failure);
        self.cursor_job
            .map_or_else(|| (0..self.jobs.len()).filter(is_last).collect(), |job| vec![job])
    }

    /// Whether `unit` runs after a failure of `job`.
    pub(crate) fn follows_failure(&self, unit: Unit, job: JobId) -> bool {
        self.graph
            .leaving(job)
            .map(|edge| &self.edges[edge])
            .any(|edge| matches!(edge.condition, Condition::Failure) && self.follows(unit, edge.to))
    }
}
