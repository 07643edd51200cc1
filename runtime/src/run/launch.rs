//! Checks all that a run is given, and starts it. The library and the command line both come through here.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::driver::Driver;
use super::handle::Handle;
use super::inbox::Inbox;
use crate::agent::AnyAgent;
use crate::attempt::{Cast, Stage, Tell};
use crate::conduct::{Conductor, Terms};
use crate::given::Given;
use crate::journal::{History, Journal};
use crate::program::Bound;
use crate::prompts::Prompts;
use crate::schedule::Answer;
use crate::{Budget, Error, GraphMode, RunId, TaskId};

/// A run that is about to be started or resumed.
pub(crate) struct Launch {
    pub(crate) id: RunId,
    /// Complete, secrets included. For a resume, see [`Given::restore`].
    pub(crate) given: Given,
    pub(crate) bound: Arc<dyn Bound>,
    pub(crate) options: Options,
    /// For a resume. Its folder and graph mode hold, and its jobs and budgets unless others are given.
    pub(crate) history: Option<History>,
    /// Without one, the run is in memory.
    pub(crate) journal: Option<Box<dyn Journal>>,
}

#[derive(Default)]
pub(crate) struct Options {
    pub(crate) dir: Option<PathBuf>,
    pub(crate) agent: Option<AnyAgent>,
    pub(crate) prompts: Prompts,
    pub(crate) jobs: Option<usize>,
    pub(crate) graph: GraphMode,
    pub(crate) budget: Budget,
    pub(crate) yes: bool,
    /// Ends the run as waiting as soon as nothing else can run, instead of staying for answers.
    pub(crate) unattended: bool,
    /// For a resume: the task to go back to.
    pub(crate) from: Option<String>,
    /// For a resume: given before anything starts. If one does not fit, none is.
    pub(crate) answers: Vec<(TaskId, Answer)>,
    /// See [`Sitting::host`].
    pub(crate) host: Value,
}

impl Options {
    /// The choices that bear on the sitting, whoever drives it.
    pub(crate) fn terms(&self) -> Terms {
        Terms {
            dir: self.dir.clone(),
            jobs: self.jobs,
            graph: self.graph,
            budget: self.budget,
            yes: self.yes,
            from: self.from.clone(),
            answers: self.answers.clone(),
            host: self.host.clone(),
            prompts: self.prompts.source,
            overrides: self.prompts.overrides.clone(),
            warnings: self.prompts.warnings.clone(),
            rehearsal: false,
        }
    }
}

impl Launch {
    /// Starts the run on the current tokio runtime. After an error, nothing has run or been recorded.
    pub(crate) fn start(mut self) -> Result<Handle, Error> {
        let (journal, attended) = (self.journal.take(), !self.options.unattended);
        let inbox = Arc::new(Inbox::default());
        let to_driver = Arc::clone(&inbox);
        let tell = Box::new(move |ticket, note| to_driver.put(ticket, note));
        let terms = self.options.terms();
        let (conductor, stage) = self.open(terms, journal.is_some(), tell)?;
        if let (Some(task), None) =
            (stage.resolved.first_agent_task(stage.given.flow()), &stage.agent)
        {
            return Err(Error::NoAgent { task: task.to_owned() });
        }
        Ok(Handle::spawn(stage.run.clone(), |orders, watcher| {
            let conductor = Box::new(conductor);
            Driver { conductor, stage, inbox, orders, watcher, journal, attended }.run()
        }))
    }

    pub(super) fn open(
        self,
        mut terms: Terms,
        recorded: bool,
        tell: Tell,
    ) -> Result<(Conductor, Arc<Stage>), Error> {
        let Self { id, given, bound, options: Options { agent, prompts, .. }, history, .. } = self;
        history.iter().for_each(|history| terms.inherit(history));
        terms.dir = terms.dir.as_deref().map(folder).transpose()?;
        let (dir, graph) = (terms.dir.clone(), terms.graph);
        let conductor = Conductor::open(id.clone(), &given, terms, history, recorded)?;
        let cast = Cast { given, bound, agent, prompts };
        let mut stage =
            Stage::new(id, cast, dir, graph, (conductor.budget(), conductor.usage()), tell);
        stage.recorded = recorded;
        Ok((conductor, Arc::new(stage)))
    }
}

/// A folder that exists, as a path that a resume from anywhere can use.
pub(crate) fn folder(dir: &Path) -> Result<PathBuf, Error> {
    let refuse = |why: &str| Err(Error::Invalid(format!("the folder {} {why}", dir.display())));
    match dir.canonicalize() {
        Ok(dir) if dir.is_dir() => Ok(dir),
        Ok(_) => refuse("is a file"),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => refuse("does not exist"),
        Err(error) => refuse(&format!("cannot be opened: {error}")),
    }
}
