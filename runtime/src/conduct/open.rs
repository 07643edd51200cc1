//! Begins a sitting: a new run, or a resume with all its rules.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Conductor, Outbox};
use crate::given::Given;
use crate::journal::{Entry, Header, History, Outline, Sitting};
use crate::schedule::{Answer, Rules, Scheduler};
use crate::secret::Redactor;
use crate::{Budget, Error, EventKind, GraphMode, PromptSource, RunId, TaskId};

/// What a host chooses for a sitting. A resume keeps its run's folder and graph mode, and its jobs and
/// budgets unless it is given others.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    pub dir: Option<PathBuf>,
    pub jobs: Option<usize>,
    pub graph: GraphMode,
    pub budget: Budget,
    pub yes: bool,
    /// For a resume: the tasks to go back to, joined by commas.
    pub from: Option<String>,
    /// For a resume: given before anything starts. If one does not fit, none is.
    pub answers: Vec<(TaskId, Answer)>,
    /// See [`Sitting::host`].
    pub host: Value,
    pub prompts: PromptSource,
    pub overrides: Vec<String>,
    /// What is amiss with the prompts.
    pub warnings: Vec<String>,
    /// See [`Rules::rehearsal`].
    pub rehearsal: bool,
}

impl Terms {
    /// Takes over what a resume keeps.
    pub fn inherit(&mut self, history: &History) {
        self.dir.clone_from(&history.header.dir);
        self.graph = history.header.graph;
        if let Some(sitting) = &history.sitting {
            self.jobs = self.jobs.or(Some(sitting.jobs));
            self.budget = self.budget.or(sitting.budget);
        }
    }

    fn rules(&self) -> Rules {
        let jobs = self.jobs.unwrap_or(Rules::default().jobs).max(1);
        Rules {
            jobs,
            graph: self.graph,
            yes: self.yes || self.rehearsal,
            rehearsal: self.rehearsal,
        }
    }
}

impl Conductor {
    /// Starts a run, or with a history resumes it. Entries are made only if it is `recorded`.
    pub fn open(
        run: RunId,
        given: &Given,
        mut terms: Terms,
        mut history: Option<History>,
        recorded: bool,
    ) -> Result<Self, Error> {
        let flow = given.flow();
        let mut forgot = None;
        if let Some(history) = &mut history {
            history.check_program(flow)?;
            history.reopen();
            terms.inherit(history);
            forgot = terms
                .from
                .as_deref()
                .map(|from| rewind(history, given, &terms, from))
                .transpose()?;
        }
        let mut this = Self::new(run, given, &terms, history.as_ref(), recorded);

        let outline = recorded.then(|| Outline::new(flow, this.scheduler.resolved()));
        match (&history, &outline) {
            (Some(history), Some(outline)) => history.check_flow(outline)?,
            (Some(_), None) => {}
            (None, _) => this.entries.put(|| {
                let (program, given) = (flow.name.to_owned(), this.redactor.blocks(given.blocks()));
                Entry::Created(Box::new(Header {
                    program,
                    dir: terms.dir.clone(),
                    given,
                    graph: terms.graph,
                }))
            }),
        }
        this.entries.put(|| {
            Entry::Opened(Box::new(Sitting {
                outline: outline
                    .filter(|now| history.as_ref().is_none_or(|was| was.outline != *now)),
                jobs: terms.rules().jobs,
                budget: terms.budget,
                yes: terms.yes,
                prompts: terms.prompts,
                overrides: terms.overrides.clone(),
                host: terms.host.clone(),
            }))
        });
        forgot.into_iter().for_each(|tasks| this.entries.put(|| Entry::Forgot { tasks }));

        let Terms { prompts: source, overrides, warnings, answers, .. } = terms;
        let (run, program, resumed) = (this.run.clone(), flow.name.to_owned(), history.is_some());
        this.events.put(|| EventKind::RunStarted { run, program, resumed });
        if !flow.prompts.is_empty() {
            this.events.put(|| EventKind::PromptsLoaded { source, overrides, warnings });
        }
        for (task, answer) in answers {
            this.scheduler
                .handle_answer(&task, this.redactor.answer(answer))
                .map_err(Error::Invalid)?;
        }
        this.record_notices();
        Ok(this)
    }

    /// The last sitting of a history, just as it stood. Unlike a resume, this tries nothing again.
    pub fn restore(run: RunId, given: &Given, history: &History) -> Self {
        let yes = history.sitting.as_ref().is_some_and(|sitting| sitting.yes);
        let mut terms = Terms { yes, ..Terms::default() };
        terms.inherit(history);
        let mut this = Self::new(run, given, &terms, Some(history), true);
        while this.scheduler.poll_notice().is_some() {}
        this
    }

    fn new(
        run: RunId,
        given: &Given,
        terms: &Terms,
        history: Option<&History>,
        recorded: bool,
    ) -> Self {
        let past = history.map(|history| history.tasks.clone()).unwrap_or_default();
        let (usage, busy) =
            history.map(|history| (history.usage, history.busy)).unwrap_or_default();
        let mut this = Self {
            entries: Outbox::new(recorded),
            events: Outbox::new(true),
            run,
            scheduler: Scheduler::new(given, terms.rules(), past),
            redactor: Redactor::new(given.secrets().map(|(_, secret)| secret)),
            budget: terms.budget,
            usage,
            busy,
            halted: None,
            stopping: false,
            usage_by_task: HashMap::new(),
            retrying: HashMap::new(),
        };
        this.check_budgets();
        this
    }
}

/// Makes a history forget the tasks in `from` and all after them, and returns their names.
fn rewind(
    history: &mut History,
    given: &Given,
    terms: &Terms,
    from: &str,
) -> Result<Vec<String>, Error> {
    let find = |name: &str| {
        given.flow().find_task(name.trim().parse::<TaskId>()?.name()).map_err(Error::Invalid)
    };
    let starts = from.split(',').map(find).collect::<Result<Vec<_>, _>>()?;
    // What comes after a task may depend on the planner's queue, which a replay brings back.
    let replayed = Scheduler::new(given, terms.rules(), history.tasks.clone());
    let tasks: Vec<_> = replayed.onwards_from(&starts).into_iter().map(str::to_owned).collect();
    history.forget(&tasks);
    Ok(tasks)
}
