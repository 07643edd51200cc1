//! Makes one attempt at one task. It knows its job and nothing of the graph, so any driver can use it.

mod agent;
mod clock;
pub(super) mod detect;
mod functions;
mod guard;
mod program_env;
mod rust;
mod throttle;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use preflow_core::coordinator::AttemptEvent;
use preflow_core::flow::Params;
use preflow_core::flow::plan::GraphMode;
use preflow_core::flow::prompts::Prompts;
use preflow_core::flow::table::Task;
use preflow_core::protocol::RequestContext;
use preflow_core::schedule::{AttemptResult, CallEnv, InstanceId, Job, NO_DIR};
use preflow_core::types::{Redactor, RunId, cut, error};
use tokio_util::sync::CancellationToken;

pub(crate) use self::agent::attempt as by_agent;
pub(crate) use self::program_env::ProgramEnv;
pub(crate) use self::rust::attempt as by_rust;
use self::throttle::LineLimit;
use crate::agent::AnyAgent;
use crate::run::Meter;
use crate::run::bound::BoundFunctions;

/// The most that is sent back of what a `check` says.
const MAX_FAULT_BYTES: usize = 8 << 10;

/// What all the attempts of a run share.
pub(crate) struct RunEnv {
    pub(crate) run: RunId,
    /// The run's own program.
    pub(crate) root: ProgramEnv,
    pub(crate) dir: Option<PathBuf>,
    pub(crate) agent: Option<AnyAgent>,
    pub(crate) prompts: Prompts,
    pub(crate) graph: GraphMode,
    pub(crate) redactor: Redactor,
    /// Whether anybody keeps a copy of each request.
    pub(crate) recorded: bool,
    /// Over all invocations.
    meter: Arc<Meter>,
    /// For each attempt under way that has sent progress.
    line_limits: Mutex<HashMap<InstanceId, LineLimit>>,
    /// Ends every attempt.
    pub(crate) stop: CancellationToken,
    sink: EventSink,
}

/// Where an attempt's events go.
pub(crate) type EventSink = Box<dyn Fn(InstanceId, AttemptEvent) + Send + Sync>;

/// What a host gives the attempts of a run.
pub(crate) struct RunDeps {
    pub(crate) params: Params,
    pub(crate) bound: Arc<dyn BoundFunctions>,
    pub(crate) agent: Option<AnyAgent>,
    pub(crate) prompts: Prompts,
    /// See [`RunEnv::recorded`].
    pub(crate) recorded: bool,
}

impl RunEnv {
    pub(crate) fn new(
        run: RunId,
        RunDeps { params, bound, agent, prompts, recorded }: RunDeps,
        dir: Option<PathBuf>,
        graph: GraphMode,
        meter: Arc<Meter>,
        sink: EventSink,
    ) -> Self {
        let redactor = params.redactor();
        Self {
            run,
            root: ProgramEnv::new(params, bound),
            dir,
            agent,
            prompts,
            graph,
            redactor,
            recorded,
            meter,
            line_limits: Mutex::default(),
            stop: CancellationToken::new(),
            sink,
        }
    }

    fn send(&self, instance: InstanceId, event: AttemptEvent) {
        (self.sink)(instance, event);
    }

    pub(crate) fn end(&self, instance: InstanceId, result: AttemptResult) {
        let limit = lock(&self.line_limits).remove(&instance);
        if let Some(note) = limit.and_then(|mut limit| limit.take_note()) {
            self.send(instance, AttemptEvent::Output(note));
        }
        self.send(instance, AttemptEvent::Ended(result));
    }

    /// For a task of the run's own program, or one inside `call`.
    pub(crate) fn request_context<'a>(&'a self, call: Option<&'a CallEnv>) -> RequestContext<'a> {
        let (Self { run, prompts, redactor, .. }, program) = (self, self.root.inside(call));
        let (params, outer) = (&program.params, call.and(Some(&self.root.params)));
        RequestContext {
            run,
            params,
            outer,
            prompts,
            redactor,
            planning: program.planning(self.graph),
        }
    }

    pub(crate) fn spent_budget(&self) -> Option<String> {
        self.meter.spent_budget()
    }

    pub(crate) fn output(&self, instance: InstanceId, text: String) {
        let mut limits = lock(&self.line_limits);
        let limit = limits.entry(instance).or_default();
        if limit.admits(&text) {
            let note = limit.take_note();
            drop(limits);
            for line in note.into_iter().chain([self.redactor.text(text)]) {
                self.send(instance, AttemptEvent::Output(line));
            }
        }
    }

    /// The program that a job's task is of.
    pub(crate) fn program<'a>(&'a self, job: &'a Job) -> &'a ProgramEnv {
        self.root.inside(job.call.as_deref())
    }

    /// The folder that the `dir` of a task, or of a call around it, names. A relative one starts at the run's.
    pub(crate) fn own_dir(&self, job: &Job) -> Option<PathBuf> {
        job.named_dir()
            .map(|dir| self.dir.as_ref().map_or_else(|| dir.clone(), |run| run.join(&dir)))
    }

    /// The same, if it exists. A task must never fall back to the run's folder by mistake.
    fn checked_dir(&self, job: &Job, task: &Task) -> Result<Option<PathBuf>, AttemptResult> {
        let is_blank = || job.dir.as_ref().is_none_or(|dir| dir.as_os_str().is_empty());
        let cause = match self.own_dir(job) {
            _ if task.dir.is_some() && is_blank() => NO_DIR.to_owned(),
            Some(dir) if !dir.is_dir() => format!("its folder {} does not exist", dir.display()),
            dir => return Ok(dir),
        };
        Err(self.failed(cause, false))
    }

    /// What a `check` has said of the value called `name`.
    fn fault(&self, name: &str, why: &(dyn std::error::Error + 'static)) -> String {
        cut(self.redactor.text(format!("{name}: {}", error::chain(why))), MAX_FAULT_BYTES)
    }

    fn failed(&self, cause: String, retry: bool) -> AttemptResult {
        AttemptResult::Failed { cause: self.redactor.text(cause), retry }
    }

    fn aborted(&self, why: guard::Abort) -> AttemptResult {
        match why {
            guard::Abort::Stopped => AttemptResult::Interrupted,
            guard::Abort::TimedOut(limit) => self
                .failed(format!("it timed out after {}", humantime::format_duration(limit)), true),
            guard::Abort::Panicked(message) => self.failed(format!("it panicked: {message}"), true),
        }
    }
}

/// Nothing that is locked here can be left half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
