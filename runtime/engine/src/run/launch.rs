//! Checks all that a run is given, and starts it. The library and the command line both come through here.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use preflow_core::coordinator::journal::History;
use preflow_core::coordinator::{Coordinator, RunOptions};
use preflow_core::flow::Params;
use preflow_core::flow::plan::GraphMode;
use preflow_core::flow::prompts::Prompts;
use preflow_core::schedule::{Answer, Focus};
use preflow_core::types::{Budget, Error, RunId, TaskId, error};
use serde_json::Value;
use tokio::sync::mpsc;

use super::handle::Handle;
use super::local_driver::Driver;
use super::readiness::{Prospect, Readiness};
use super::{Meter, route};
use crate::agent::AnyAgent;
use crate::run::attempt::{EventSink, RunDeps, RunEnv};
use crate::run::bound::BoundFunctions;
use crate::store::Journal;

/// A run that is about to be started or resumed.
pub struct Launch {
    /// The run's id.
    pub id: RunId,
    /// Complete, secrets included. For a resume, see [`Params::restore`].
    pub params: Params,
    /// The program's Rust tasks.
    pub bound: Arc<dyn BoundFunctions>,
    /// The host's choices.
    pub settings: Settings,
    /// For a resume. Its folder and graph mode hold, and its jobs and budgets unless others are given.
    pub history: Option<History>,
    /// Without one, the run is in memory.
    pub journal: Option<Box<dyn Journal>>,
}

/// A host's choices for one invocation.
#[derive(Default)]
pub struct Settings {
    /// The folder that tasks work in.
    pub dir: Option<PathBuf>,
    /// Who answers the agent tasks.
    pub agent: Option<AnyAgent>,
    /// The tasks and calls that have agents of their own.
    pub routes: Vec<(String, AnyAgent)>,
    /// The prompts, with any overrides.
    pub prompts: Prompts,
    /// The most agent tasks under way at once.
    pub jobs: Option<usize>,
    /// Whose edges are followed, if there is a planner.
    pub graph: GraphMode,
    /// The limits on what the run may spend.
    pub budget: Budget,
    /// Limits that it shares with other runs, in place of those on tokens and cost. It is interrupted by them.
    pub meter: Option<Arc<Meter>>,
    /// The one task to run, if not the whole program.
    pub focus: Option<Arc<Focus>>,
    /// Whether every approval is given.
    pub yes: bool,
    /// Ends the run as waiting as soon as nothing else can run, instead of staying for answers.
    pub stop_when_waiting: bool,
    /// For a resume: the task to go back to.
    pub from: Option<String>,
    /// For a resume: given before anything starts. If one does not fit, none is.
    pub answers: Vec<(TaskId, Answer)>,
    /// What the host wants back on a resume.
    pub host: Value,
    /// For a resume: the command that makes it, without its options.
    pub resume_command: Option<String>,
    /// Called just before the run starts.
    pub observer: Option<Observer>,
}

/// Puts itself between a run and its agents and journal.
pub type Observer = Box<dyn FnOnce(&mut Launch) + Send + Sync>;

impl Settings {
    /// The part that the coordinator needs, whoever drives it.
    pub fn run_options(&self) -> RunOptions {
        RunOptions {
            dir: self.dir.clone(),
            jobs: self.jobs,
            graph: self.graph,
            budget: self.budget,
            yes: self.yes,
            focus: self.focus.clone(),
            from: self.from.clone(),
            answers: self.answers.clone(),
            host: self.host.clone(),
            prompts: self.prompts.source,
            overrides: self.prompts.overrides.clone(),
            warnings: self.prompts.warnings.clone(),
            resume_command: self.resume_command.clone(),
            ..RunOptions::default()
        }
    }
}

impl Launch {
    /// Starts the run on the current tokio runtime. After an error, nothing has run or been recorded.
    pub fn start(mut self) -> Result<Handle, Error> {
        if let Some(observe) = self.settings.observer.take() {
            observe(&mut self);
        }
        let (journal, wait_for_answers) = (self.journal.take(), !self.settings.stop_when_waiting);
        let (to_driver, attempts) = mpsc::unbounded_channel();
        // Something that a task spawned may go on sending after the run has stopped.
        let sink =
            Box::new(move |instance, event| drop(to_driver.send(Box::new((instance, event)))));
        let (coordinator, run_env, _) = self.open_ready(journal.is_some(), sink)?;
        let stop = run_env.stop.clone();
        let mut handle = Handle::spawn(run_env.run.clone(), |commands, events, keys| {
            let coordinator = Box::new(coordinator);
            Driver {
                coordinator,
                run_env,
                attempts,
                commands,
                events,
                keys,
                journal,
                wait_for_answers,
            }
            .run()
        });
        handle.stop = Some(stop);
        Ok(handle)
    }

    /// Gives the error that [`start`](Self::start) would, or else the warnings about the agents.
    pub fn check(self) -> Result<Vec<String>, Error> {
        Ok(self.open_ready(false, Box::new(|_, _| {}))?.2.warnings())
    }

    fn open_ready(
        self,
        recorded: bool,
        sink: EventSink,
    ) -> Result<(Coordinator, Arc<RunEnv>, Readiness), Error> {
        let (options, focus) = (self.settings.run_options(), self.settings.focus.clone());
        let (coordinator, run_env, readiness) = self.open(options, recorded, sink)?;
        readiness.require()?;
        let first_agent_task = || match &focus {
            Some(focus) => focus.agent_tasks().into_iter().next(),
            None => run_env.root.params.first_agent_task(),
        };
        if let Some(task) = run_env.agent.is_none().then(first_agent_task).flatten() {
            return Err(error::no_agent(&task));
        }
        Ok((coordinator, run_env, readiness))
    }

    pub(super) fn open(
        self,
        mut options: RunOptions,
        recorded: bool,
        sink: EventSink,
    ) -> Result<(Coordinator, Arc<RunEnv>, Readiness), Error> {
        let Self {
            id,
            params,
            bound,
            settings: Settings { agent, routes, prompts, meter, focus, .. },
            history,
            ..
        } = self;
        let agent = route(params.flow(), agent, routes)?;
        match &history {
            Some(history) => options.inherit(history),
            None => params.preflight()?,
        }
        options.dir = options.dir.as_deref().map(existing_dir).transpose()?;
        let (dir, graph) = (options.dir.clone(), options.graph);
        let mut coordinator = Coordinator::open(id.clone(), &params, options, history, recorded)?;
        let prospect = Prospect {
            run: &id,
            params: &params,
            prompts: &prompts,
            dir: dir.as_deref(),
            focus: focus.as_deref(),
        };
        let readiness = prospect.assess(agent.as_ref(), || coordinator.ended_paths())?;
        coordinator.add_warnings(readiness.warnings());
        let deps = RunDeps { params, bound, agent, prompts, recorded };
        let meter =
            meter.unwrap_or_else(|| Meter::new(coordinator.budget(), coordinator.usage()).into());
        let run_env = RunEnv::new(id, deps, dir, graph, meter, sink);
        Ok((coordinator, Arc::new(run_env), readiness))
    }
}

/// The id for a new run.
pub fn new_run_id() -> RunId {
    RunId::generate((SystemTime::now(), std::process::id()))
}

/// A folder that exists, as a path that a resume from anywhere can use.
pub fn existing_dir(dir: &Path) -> Result<PathBuf, Error> {
    let refuse = |why: &str| Err(Error::Invalid(format!("the folder {} {why}", dir.display())));
    match dunce::canonicalize(dir) {
        Ok(dir) if dir.is_dir() => Ok(dir),
        Ok(_) => refuse("is a file"),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => refuse("does not exist"),
        Err(error) => refuse(&format!("cannot be opened: {error}")),
    }
}
