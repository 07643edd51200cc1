//! Checks all that a run is given, and starts it. The library and the command line both come through here.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::Value;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::driver::{Driver, Message};
use super::handle::Handle;
use super::log::Log;
use crate::agent::AnyAgent;
use crate::attempt::Stage;
use crate::given::Given;
use crate::journal::{Entry, Header, History, Journal, Outline, Sitting};
use crate::program::Bound;
use crate::prompts::Prompts;
use crate::schedule::{Answer, Rules, Scheduler};
use crate::secret::Redactor;
use crate::{Budget, Error, EventKind, GraphMode, RunId, TaskId};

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

/// A run that has passed every check, and of which nothing is recorded yet.
pub(super) struct Prepared {
    pub(super) scheduler: Scheduler,
    pub(super) stage: Arc<Stage>,
    inbox: (mpsc::UnboundedSender<Message>, mpsc::UnboundedReceiver<Message>),
    opening: Vec<Entry>,
    busy: Duration,
}

impl Launch {
    /// Starts the run on the current tokio runtime. After an error, nothing has run or been recorded.
    pub(crate) fn start(mut self) -> Result<Handle, Error> {
        let (resumed, attended) = (self.history.is_some(), !self.options.unattended);
        let journal = self.journal.take();
        let Prepared { scheduler, stage, inbox, opening, busy } =
            self.prepare(journal.is_some(), false)?;
        if let (Some(task), None) = (scheduler.first_agent_task(), &stage.agent) {
            return Err(Error::NoAgent { task: task.to_owned() });
        }

        let flow = scheduler.flow();
        let (mut log, events) = Log::new(stage.run.clone(), journal);
        opening.into_iter().for_each(|entry| log.entry(|| entry));
        log.event(|| EventKind::RunStarted {
            run: stage.run.clone(),
            program: flow.name.into(),
            resumed,
        });
        if !flow.prompts.is_empty() {
            let Prompts { source, overrides, .. } = &stage.prompts;
            log.event(|| EventKind::PromptsLoaded {
                source: *source,
                overrides: overrides.clone(),
            });
        }
        let (id, stop) = (stage.run.clone(), stage.stop.clone());
        let driver = Driver::new(scheduler, stage, inbox.1, log, busy, attended);
        Ok(Handle::new(id, inbox.0, stop, events, tokio::spawn(driver.run())))
    }

    pub(super) fn prepare(self, recorded: bool, rehearsal: bool) -> Result<Prepared, Error> {
        let Self { id, given, bound, mut options, mut history, .. } = self;
        if let Some(history) = &history {
            options.inherit(history);
        }
        let dir = options.dir.as_deref().map(folder).transpose()?;
        let defaults = Rules::default();
        let jobs = options.jobs.unwrap_or(defaults.jobs).max(1);
        let rules = Rules { jobs, graph: options.graph, yes: options.yes || rehearsal, rehearsal };
        let redactor = Redactor::new(given.secrets().map(|(_, secret)| secret));

        let mut forgot = None;
        let mut past = HashMap::new();
        if let Some(history) = &mut history {
            forgot = rewind(history, &given, rules, options.from.as_deref())?;
            past = history.tasks.clone();
        }
        let mut scheduler = Scheduler::new(&given, rules, past);
        let outline = recorded.then(|| Outline::new(given.flow(), scheduler.resolved()));
        if let (Some(history), Some(outline)) = (&history, &outline) {
            history.check_flow(outline)?;
        }
        for (task, answer) in options.answers {
            scheduler.handle_answer(&task, redactor.answer(answer)).map_err(Error::Invalid)?;
        }

        let mut opening = Vec::new();
        if recorded {
            opening.extend(history.is_none().then(|| {
                let (program, given) =
                    (given.flow().name.to_owned(), redactor.blocks(given.blocks()));
                Entry::Created(Box::new(Header {
                    program,
                    dir: dir.clone(),
                    given,
                    graph: options.graph,
                }))
            }));
            opening.push(Entry::Opened(Box::new(Sitting {
                outline: outline
                    .filter(|now| history.as_ref().is_none_or(|was| was.outline != *now)),
                jobs,
                budget: options.budget,
                yes: options.yes,
                prompts: options.prompts.source,
                overrides: options.prompts.overrides.clone(),
                host: options.host,
            })));
            opening.extend(forgot.map(|tasks| Entry::Forgot { tasks }));
        }

        let (usage, busy) =
            history.map(|history| (history.usage, history.busy)).unwrap_or_default();
        let inbox = mpsc::unbounded_channel();
        let to_driver = inbox.0.clone();
        let stage = Arc::new(Stage {
            run: id,
            given,
            bound,
            dir,
            agent: options.agent,
            prompts: options.prompts,
            resolved: Arc::clone(scheduler.resolved()),
            graph: options.graph,
            redactor,
            budget: options.budget,
            usage: Mutex::new(usage),
            stop: CancellationToken::new(),
            // Once the driver is gone, nobody is left to tell.
            tell: Box::new(move |ticket, note| drop(to_driver.send(Message::Note(ticket, note)))),
        });
        Ok(Prepared { scheduler, stage, inbox, opening, busy })
    }
}

impl Options {
    fn inherit(&mut self, history: &History) {
        self.dir.clone_from(&history.header.dir);
        self.graph = history.header.graph;
        if let Some(sitting) = &history.sitting {
            self.jobs = self.jobs.or(Some(sitting.jobs));
            self.budget = self.budget.or(sitting.budget);
        }
    }
}

/// Readies a history for a new sitting, and returns the tasks that `from` made it forget.
fn rewind(
    history: &mut History,
    given: &Given,
    rules: Rules,
    from: Option<&str>,
) -> Result<Option<Vec<String>>, Error> {
    let flow = given.flow();
    history.check_program(flow)?;
    history.reopen();
    let Some(from) = from else { return Ok(None) };
    let task = flow.find_task(from.parse::<TaskId>()?.name()).map_err(Error::Invalid)?;
    // What comes after a task may depend on the planner's queue, which a replay brings back.
    let replayed = Scheduler::new(given, rules, history.tasks.clone());
    let tasks: Vec<_> = replayed.onwards_from(task).into_iter().map(str::to_owned).collect();
    history.forget(&tasks);
    Ok(Some(tasks))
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
