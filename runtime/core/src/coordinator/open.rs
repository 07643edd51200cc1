//! Begins an invocation: a new run, or a resume.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::resume::{self, Resumed};
use super::{Coordinator, Outbox};
use crate::coordinator::EventKind;
use crate::coordinator::journal::{
    Entry, Header, History, Invocation, Outline, TimedEntry, check_program,
};
use crate::flow::Params;
use crate::flow::plan::GraphMode;
use crate::flow::prompts::PromptSource;
use crate::flow::table::Flow;
use crate::schedule::{Answer, Focus, Scheduler, SchedulerConfig};
use crate::types::{Budget, Error, RunId, Status, TaskId};

/// What a host chooses for an invocation. A resume keeps its run's folder and graph mode, and its jobs and
/// budgets unless it is given others. Its JSON is stored in Temporal's histories.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunOptions {
    /// The folder that tasks work in.
    pub dir: Option<PathBuf>,
    /// The most agent tasks under way at once.
    pub jobs: Option<usize>,
    /// Whose edges are followed, if there is a planner.
    pub graph: GraphMode,
    /// The limits on what the run may spend.
    pub budget: Budget,
    /// Whether every approval is given.
    pub yes: bool,
    /// For a resume: the tasks to go back to, joined by commas.
    pub from: Option<String>,
    /// For a resume: given before anything starts. If one does not fit, none is.
    pub answers: Vec<(TaskId, Answer)>,
    /// See [`Invocation::host`].
    pub host: Value,
    /// Where the prompts that are not overridden come from.
    pub prompts: PromptSource,
    /// The files that override prompts.
    pub overrides: Vec<String>,
    /// What is wrong with the prompts.
    pub warnings: Vec<String>,
    /// See [`SchedulerConfig::dry_run`].
    #[serde(rename = "rehearsal")]
    pub dry_run: bool,
    /// See [`SchedulerConfig::simulated`].
    #[serde(skip)]
    pub simulated: bool,
    /// The one task to run, if not the whole program.
    #[serde(skip)]
    pub focus: Option<Arc<Focus>>,
    /// The command that resumes this run, if the host has one, for a refusal to build its advice on.
    #[serde(skip)]
    pub resume_command: Option<String>,
    /// Whether release 0.1.0 wrote these options, which is so if they lack this field. They are then in a
    /// Temporal history that is being replayed, and the resume must decide as it did: it tries every failed
    /// task again, and withdraws no wait.
    #[serde(default = "written_by_first_release")]
    pub first_release: bool,
}

fn written_by_first_release() -> bool {
    true
}

impl RunOptions {
    /// Takes over what a resume keeps.
    pub fn inherit(&mut self, history: &History) {
        self.dir.clone_from(&history.header.dir);
        self.graph = history.header.graph;
        if let Some(invocation) = &history.invocation {
            self.jobs = self.jobs.or(Some(invocation.jobs));
            self.budget = self.budget.or(invocation.budget);
        }
    }

    pub(super) fn config(&self) -> SchedulerConfig {
        let jobs = self.jobs.unwrap_or(SchedulerConfig::default().jobs).max(1);
        SchedulerConfig {
            jobs,
            graph: self.graph,
            yes: self.yes || self.dry_run,
            dry_run: self.dry_run,
            simulated: self.simulated,
            ..SchedulerConfig::default()
        }
    }
}

impl Coordinator {
    /// Starts a run, or with a history resumes it. Entries are made only if it is `recorded`.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the history is of another program, the flow has changed under a finished task,
    /// or `from` or an answer does not fit.
    pub fn open(
        run: RunId,
        params: &Params,
        mut options: RunOptions,
        mut history: Option<History>,
        recorded: bool,
    ) -> Result<Self, Error> {
        let flow = params.flow();
        let outline = (recorded || history.is_some()).then(|| Outline::new(&params.expanded()));
        let mut resumed = Resumed::default();
        if let (Some(history), Some(outline)) = (&mut history, &outline) {
            check_program(&history.header.program, flow)?;
            options.inherit(history);
            resumed = resume::prepare(history, params, &options, outline)?;
        }
        let Resumed { forgot, reopening } = resumed;
        let mut this = Self::new(run, params, &options, history.as_ref(), recorded);

        if history.is_none() {
            this.entries.put(|| {
                let (program, params) =
                    (flow.name.to_owned(), params.to_json().redacted(this.scheduler.redactor()));
                Entry::Created(Box::new(Header {
                    program,
                    dir: options.dir.clone(),
                    params,
                    graph: options.graph,
                }))
            });
        }
        this.entries.put(|| {
            Entry::Opened(Box::new(Invocation {
                outline: outline
                    .filter(|now| history.as_ref().is_none_or(|was| was.outline != *now)),
                jobs: options.config().jobs,
                budget: options.budget,
                yes: options.yes,
                prompts: options.prompts,
                overrides: options.overrides.clone(),
                host: options.host.clone(),
                reopening,
                marks: resume::marks(flow),
            }))
        });
        forgot.into_iter().for_each(|tasks| this.entries.put(|| Entry::Forgot { tasks }));

        let RunOptions { prompts: source, overrides, warnings, answers, resume_command, .. } =
            options;
        let (run, program, resumed) = (this.run.clone(), flow.name.to_owned(), history.is_some());
        this.events.put(|| EventKind::RunStarted { run, program, resumed });
        if flow.programs().iter().any(|program| !program.prompts.is_empty()) {
            this.events.put(|| EventKind::PromptsLoaded { source, overrides, warnings });
        }
        for (task, answer) in answers {
            if answer == Answer::Approve {
                this.scheduler.check_was_shown(&task).map_err(|why| {
                    Error::Invalid(format!(
                        "{why}\n{}",
                        resume::without_it(resume_command.as_deref())
                    ))
                })?;
            }
            this.apply_answer(&task, answer).map_err(|refusal| match &history {
                Some(history) => resume::explain_refusal(
                    refusal,
                    &task,
                    history,
                    &this.scheduler,
                    resume_command.as_deref(),
                ),
                None => refusal,
            })?;
        }
        this.drain_scheduler();
        Ok(this)
    }

    /// Adds to the warnings of an invocation that has just been opened.
    pub fn add_warnings(&mut self, more: Vec<String>) {
        let loaded = self.events.items.iter_mut().find_map(|event| match event {
            EventKind::PromptsLoaded { warnings, .. } => Some(warnings),
            _ => None,
        });
        if let Some(warnings) = loaded {
            warnings.extend(more);
        }
    }

    /// The last invocation of a history, just as it stood. Unlike a resume, this tries nothing again.
    pub fn restore(run: RunId, params: &Params, history: &History) -> Self {
        let yes = history.invocation.as_ref().is_some_and(|invocation| invocation.yes);
        let mut options = RunOptions { yes, ..RunOptions::default() };
        options.inherit(history);
        let mut history = history.clone();
        resume::refit(&mut history.tasks, params.flow(), &HashMap::new());
        let mut this = Self::new(run, params, &options, Some(&history), true);
        while this.scheduler.poll_event().is_some() {}
        this
    }

    /// What one task of a stored run was given, and whether some handoffs were cut from that.
    ///
    /// # Errors
    ///
    /// Why the task did not run.
    pub fn recall(
        run: RunId,
        params: &Params,
        history: &History,
        task: &TaskId,
    ) -> Result<(Focus, bool), String> {
        let mut before = history.clone();
        before.tasks.remove(task);
        Self::restore(run, params, &before).scheduler.recall(params, task)
    }

    /// The last invocation of a journal as it ended, for a client of the driver that made the journal.
    ///
    /// # Errors
    ///
    /// If the journal is damaged, or its parameters do not fit the flow.
    pub fn replay(
        run: RunId,
        flow: &'static Flow,
        entries: Vec<TimedEntry>,
    ) -> Result<Self, Error> {
        let stopped = match entries.last().map(|last| &last.entry) {
            Some(Entry::Closed { status: Status::Waiting, .. }) => None,
            Some(Entry::Closed { reason, .. }) => Some(reason.clone()),
            _ => Some(None),
        };
        let history = History::read(entries)?;
        let params = Params::with_placeholders(flow, &history.header.params)?;
        let mut this = Self::restore(run, &params, &history);
        stopped.into_iter().for_each(|reason| this.handle_stop(reason));
        Ok(this)
    }

    /// Takes a resume of a run that is still under way, which can bring answers and no other change.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] for any other change, or at the first answer that fits no waiting task.
    pub fn handle_join(&mut self, options: RunOptions) -> Result<(), Error> {
        let RunOptions { from, yes, jobs, budget, answers, .. } = options;
        if from.is_some() || yes || jobs.is_some() || budget != Budget::default() {
            let why = "the run is under way, so it takes answers and no other change";
            return Err(Error::Invalid(why.to_owned()));
        }
        answers
            .into_iter()
            .try_for_each(|(task, answer)| self.handle_answer(&task, answer).map(drop))
    }

    /// Takes a resume of a run that its driver has kept open while it only waits. This invocation is
    /// closed, with no event, and the next begins with the same host and prompts.
    ///
    /// # Errors
    ///
    /// As for [`open`](Self::open). The invocation then goes on as it was.
    pub fn handle_resume(
        &mut self,
        params: &Params,
        mut options: RunOptions,
        history: History,
    ) -> Result<(), Error> {
        if let Some(last) = &history.invocation {
            (options.host, options.prompts, options.overrides) =
                (last.host.clone(), last.prompts, last.overrides.clone());
        }
        let next = Self::open(self.run.clone(), params, options, Some(history), true)?;
        let mut last = std::mem::replace(self, next);
        last.close();
        last.entries.items.append(&mut self.entries.items);
        (self.entries, self.lost_workers) = (last.entries, last.lost_workers);
        Ok(())
    }

    fn new(
        run: RunId,
        params: &Params,
        options: &RunOptions,
        history: Option<&History>,
        recorded: bool,
    ) -> Self {
        let tasks = history.map(|history| history.tasks.clone()).unwrap_or_default();
        let (usage, busy) =
            history.map(|history| (history.usage, history.busy)).unwrap_or_default();
        let mut this = Self {
            entries: Outbox::new(recorded),
            events: Outbox::new(true),
            run,
            scheduler: match &options.focus {
                Some(focus) => Scheduler::focused(params, options.config(), Arc::clone(focus)),
                None => Scheduler::new(params, options.config(), tasks),
            },
            budget: options.budget,
            usage,
            busy,
            halted: None,
            stopping: false,
            usage_by_task: HashMap::new(),
            retrying: HashMap::new(),
            backoffs: VecDeque::new(),
            lost_workers: HashMap::new(),
            attachments: BTreeMap::new(),
        };
        this.keep_attachments(&mut params.attachments());
        this.keep_attachments(
            &mut history.iter().flat_map(|it| &it.attachments).cloned().collect(),
        );
        this.check_budgets();
        this
    }
}
