//! Makes one attempt at one task. It knows its job and nothing of the graph, so any driver can use it.

mod agent;
mod guard;
mod rust;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use tokio_util::sync::CancellationToken;

pub(crate) use self::agent::attempt as by_agent;
pub(crate) use self::rust::attempt as by_rust;
use crate::agent::{AnyAgent, Usage};
use crate::conduct::Note;
use crate::given::Given;
use crate::plan::{GraphMode, Planning};
use crate::program::Bound;
use crate::prompts::Prompts;
use crate::resolve::Resolved;
use crate::schedule::{Job, Outcome, Ticket};
use crate::secret::Redactor;
use crate::table::Task;
use crate::{Budget, RunId};

/// What all the attempts of a run share.
pub(crate) struct Stage {
    pub(crate) run: RunId,
    pub(crate) given: Given,
    pub(crate) bound: Arc<dyn Bound>,
    pub(crate) dir: Option<PathBuf>,
    pub(crate) agent: Option<AnyAgent>,
    pub(crate) prompts: Prompts,
    pub(crate) resolved: Resolved,
    pub(crate) graph: GraphMode,
    pub(crate) redactor: Redactor,
    /// Whether anybody keeps a copy of each request.
    pub(crate) recorded: bool,
    budget: Budget,
    /// Over all sittings.
    usage: Mutex<Usage>,
    /// Ends every attempt.
    pub(crate) stop: CancellationToken,
    tell: Tell,
}

/// Where an attempt's notes go.
pub(crate) type Tell = Box<dyn Fn(Ticket, Note) + Send + Sync>;

/// Who does a run's tasks, and with what.
pub(crate) struct Cast {
    pub(crate) given: Given,
    pub(crate) bound: Arc<dyn Bound>,
    pub(crate) agent: Option<AnyAgent>,
    pub(crate) prompts: Prompts,
}

impl Stage {
    pub(crate) fn new(
        run: RunId,
        Cast { given, bound, agent, prompts }: Cast,
        dir: Option<PathBuf>,
        graph: GraphMode,
        (budget, spent): (Budget, Usage),
        tell: Tell,
    ) -> Self {
        let resolved = Resolved::new(given.flow(), &given.known());
        let redactor = Redactor::new(given.secrets().map(|(_, secret)| secret));
        let (usage, stop) = (Mutex::new(spent), CancellationToken::new());
        Self {
            run,
            given,
            bound,
            dir,
            agent,
            prompts,
            resolved,
            graph,
            redactor,
            recorded: true,
            budget,
            usage,
            stop,
            tell,
        }
    }

    pub(crate) fn end(&self, ticket: Ticket, outcome: Outcome) {
        (self.tell)(ticket, Note::Ended(outcome));
    }

    pub(crate) fn planning(&self) -> Planning<'_> {
        Planning { flow: self.given.flow(), resolved: &self.resolved, mode: self.graph }
    }

    pub(crate) fn spent_budget(&self) -> Option<String> {
        self.budget.reached_by(*self.usage.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn output(&self, ticket: Ticket, text: String) {
        (self.tell)(ticket, Note::Output(self.redactor.text(text)));
    }

    fn task(&self, job: &Job) -> &'static Task {
        self.given.flow().node(job.node).task().unwrap_or(&Task::RUST)
    }

    /// The folder that a task's `dir` names. A relative one starts at the run's.
    pub(crate) fn own_dir(&self, job: &Job) -> Option<PathBuf> {
        job.dir
            .as_ref()
            .map(|dir| self.dir.as_ref().map_or_else(|| dir.clone(), |run| run.join(dir)))
    }

    /// The same, if it exists. A task must never fall back to the run's folder by mistake.
    fn checked_dir(&self, job: &Job) -> Result<Option<PathBuf>, Outcome> {
        let cause = match (&self.task(job).dir, self.own_dir(job)) {
            (None, _) => return Ok(None),
            (Some(_), _) if job.dir.as_ref().is_none_or(|dir| dir.as_os_str().is_empty()) => {
                "its `dir` has no value".to_owned()
            }
            (Some(_), Some(dir)) if !dir.is_dir() => {
                format!("its folder {} does not exist", dir.display())
            }
            (Some(_), dir) => return Ok(dir),
        };
        Err(self.failed(cause, false))
    }

    fn failed(&self, cause: String, retry: bool) -> Outcome {
        Outcome::Failed { cause: self.redactor.text(cause), retry }
    }

    fn cut_short(&self, why: guard::Cut) -> Outcome {
        match why {
            guard::Cut::Stopped => Outcome::Interrupted,
            guard::Cut::TimedOut(limit) => self
                .failed(format!("it timed out after {}", humantime::format_duration(limit)), true),
            guard::Cut::Panicked(message) => self.failed(format!("it panicked: {message}"), true),
        }
    }
}
