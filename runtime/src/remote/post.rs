//! One program as a worker holds it, with all that never travels: agent, prompts, state and secrets.

use std::path::PathBuf;
use std::pin::pin;
use std::sync::{Arc, mpsc};

use serde::{Deserialize, Serialize};

use crate::agent::{AnyAgent, Usage};
use crate::attempt::{self, Cast, Stage};
use crate::conduct::{Note, Terms};
use crate::given::{Block, Blocks, Given};
use crate::program::Bound;
use crate::prompts::Prompts;
use crate::resolve::Resolved;
use crate::run::folder;
use crate::schedule::{Job, Ticket};
use crate::table::{Flow, SlotId};
use crate::{Budget, Error, GraphMode, Overrides, Program, RunId, Secret, Signature};

type Bind = dyn Fn(&Given) -> Result<Arc<dyn Bound>, Error> + Send + Sync;

pub struct Post {
    pub(crate) flow: &'static Flow,
    pub(crate) bind: Box<Bind>,
    pub(crate) agent: Option<AnyAgent>,
    pub(crate) prompts: Prompts,
    pub(crate) secrets: Vec<(SlotId, Secret)>,
}

/// One attempt, with as much of its run as it needs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assignment {
    pub run: RunId,
    pub given: Blocks,
    pub dir: Option<PathBuf>,
    pub graph: GraphMode,
    pub budget: Budget,
    pub spent: Usage,
    pub job: Job,
}

impl Post {
    pub fn new<S: Signature<State: Clone>>(program: &'static Program<S>, state: S::State) -> Self {
        let bind = Box::new(move |given: &Given| program.bind(given, state.clone()));
        Self {
            flow: &program.flow,
            bind,
            agent: None,
            prompts: Prompts::default(),
            secrets: Vec::new(),
        }
    }

    /// Adds an agent if it has none, and those of the secrets that its program takes.
    #[must_use]
    pub fn equipped(mut self, agent: Option<AnyAgent>, secrets: &[(String, Secret)]) -> Self {
        self.agent = self.agent.or(agent);
        for (name, secret) in secrets {
            let slot = Block::Inputs
                .find(self.flow, name)
                .ok()
                .filter(|&id| self.flow.slot(id).is_secret());
            self.secrets.extend(slot.map(|slot| (slot, secret.clone())));
        }
        self
    }

    /// Reads and checks the overrides of its prompts.
    pub async fn load(&mut self, overrides: &Overrides) -> Result<(), Error> {
        self.prompts = overrides.load(self.flow).await?;
        Ok(())
    }

    pub fn flow(&self) -> &'static Flow {
        self.flow
    }

    /// Whether a run's tasks must all see the same files.
    pub fn uses_files(&self, terms: &Terms) -> bool {
        terms.dir.is_some() || self.flow.tasks().any(|(_, task)| task.edits || task.dir.is_some())
    }

    /// Checks that this worker could carry a run out. It fills in where the prompts come from, and
    /// returns what the run is given now that its secrets are known.
    pub fn accept(
        &self,
        blocks: &Blocks,
        resumed: bool,
        terms: &mut Terms,
    ) -> Result<Blocks, Error> {
        let given = self.given(blocks, resumed)?;
        terms.dir = terms.dir.as_deref().map(folder).transpose()?;
        let resolved = Resolved::new(self.flow, &given.known());
        if let (Some(task), None) = (resolved.first_agent_task(self.flow), &self.agent) {
            return Err(Error::NoAgent { task: task.to_owned() });
        }
        let Prompts { source, overrides, warnings, .. } = &self.prompts;
        (terms.prompts, terms.overrides, terms.warnings) =
            (*source, overrides.clone(), warnings.clone());
        Ok(given.blocks())
    }

    /// Makes one attempt, and returns its notes. Progress goes to `output` as it comes. An error means
    /// that this worker does not fit the run, and that nothing was tried.
    pub async fn attempt(
        &self,
        assignment: Assignment,
        cancelled: impl Future<Output = ()>,
        output: impl Fn(String) + Send + Sync + 'static,
    ) -> Result<Vec<Note>, Error> {
        let Assignment { run, given, dir, graph, budget, spent, job } = assignment;
        let given = self.given(&given, true)?;
        let dir = dir.as_deref().map(folder).transpose()?;
        if job.briefing.is_some() && self.agent.is_none() {
            return Err(Error::NoAgent { task: job.id.name().to_owned() });
        }
        let (bound, agent, prompts) =
            ((self.bind)(&given)?, self.agent.clone(), self.prompts.clone());
        let (keep, kept) = mpsc::channel();
        let tell = Box::new(move |_, note| match note {
            Note::Output(text) => output(text),
            // Once the attempt is over, nobody is left to tell.
            note => drop(keep.send(note)),
        });
        let stage = Arc::new(Stage::new(
            run,
            Cast { given, bound, agent, prompts },
            dir,
            graph,
            (budget, spent),
            tell,
        ));

        let ticket = Ticket::default();
        let mut attempt = pin!(async {
            match job.briefing {
                Some(_) => attempt::by_agent(&stage, ticket, job.into()).await,
                None => attempt::by_rust(&stage, ticket, job).await,
            }
        });
        let outcome = tokio::select! {
            outcome = attempt.as_mut() => outcome,
            () = cancelled => {
                stage.stop.cancel();
                attempt.await
            }
        };
        stage.end(ticket, outcome);
        Ok(kept.try_iter().collect())
    }

    /// A run that has `begun` must keep just the secrets that it had, since conditions may test them.
    fn given(&self, blocks: &Blocks, begun: bool) -> Result<Given, Error> {
        let mut given = Given::restore(self.flow, blocks)?;
        for (id, secret) in &self.secrets {
            if !begun || blocks.had_secret(self.flow.slot(*id)) {
                given.set_secret(*id, secret.clone());
            }
        }
        if begun {
            given.require_secrets_of(blocks)?;
        }
        given.complete()?;
        Ok(given)
    }
}
