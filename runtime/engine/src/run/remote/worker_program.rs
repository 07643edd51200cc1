//! One program as a worker holds it, with all that never leaves it: agent, prompts, state and secrets.

use std::collections::HashSet;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::{Arc, mpsc};

use preflow_core::coordinator::{AttemptEvent, RunOptions};
use preflow_core::flow::plan::GraphMode;
use preflow_core::flow::prompts::Prompts;
use preflow_core::flow::table::{Flow, SlotId};
use preflow_core::flow::{ParamKind, Params, ParamsJson};
use preflow_core::schedule::{InstanceId, Job};
use preflow_core::types::{Attachments, Budget, Error, RunId, Secret, Usage, error};
use serde::{Deserialize, Serialize};

use super::encoded_params::EncodedParams;
use crate::agent::AnyAgent;
use crate::run::Meter;
use crate::run::attempt::{self, RunDeps, RunEnv};
use crate::run::bound::BoundFunctions;
use crate::run::readiness::Prospect;
use crate::run::{Overrides, Program, Signature, existing_dir};

/// Joins a program's functions to one run.
pub type Bind = dyn Fn(&Params) -> Result<Arc<dyn BoundFunctions>, Error> + Send + Sync;

/// A program on a worker.
pub struct WorkerProgram {
    /// Its flow.
    pub flow: &'static Flow,
    /// Gives its Rust tasks their state.
    pub bind: Box<Bind>,
    /// Who answers its agent tasks.
    pub agent: Option<AnyAgent>,
    /// Its prompts, with any overrides.
    pub prompts: Prompts,
    /// Its secret inputs.
    pub secrets: Vec<(SlotId, Secret)>,
}

/// One attempt, with as much of its run as it needs. Its JSON is stored in Temporal's histories.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Assignment {
    /// The run's id.
    pub run: RunId,
    /// The inputs, traits and flags, with a placeholder for each secret. Without them, the worker must fetch them.
    #[serde(rename = "given", default, skip_serializing_if = "Option::is_none")]
    pub params: Option<EncodedParams>,
    /// The folder that tasks work in.
    pub dir: Option<PathBuf>,
    /// Whose edges are followed, if there is a planner.
    pub graph: GraphMode,
    /// The limits on what the run may spend.
    pub budget: Budget,
    /// What the run has spent so far.
    pub spent: Usage,
    /// The attempt.
    pub job: Job,
    /// The content of the attachments that it reads, but for those in `params`.
    #[serde(default, skip_serializing_if = "Attachments::is_empty")]
    pub attachments: Attachments,
}

/// A run's parameters as a worker has checked them, with its secrets. They serve all the run's attempts there.
pub struct CheckedParams {
    params: Params,
    /// The values only name these.
    _attachments: Attachments,
}

impl WorkerProgram {
    /// A program with no agent, secrets or overrides. Each attempt gets a clone of `state`.
    pub fn new<S: Signature<State: Clone>>(program: &'static Program<S>, state: S::State) -> Self {
        let bind = Box::new(move |params: &Params| program.bind(params, state.clone()));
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
    pub fn with_defaults(mut self, agent: Option<AnyAgent>, secrets: &[(String, Secret)]) -> Self {
        self.agent = self.agent.or(agent);
        for (name, secret) in secrets {
            let slot = ParamKind::Inputs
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

    /// Whether a run's tasks must all see the same files.
    pub fn uses_files(&self, options: &RunOptions) -> bool {
        let mut tasks = self.flow.programs().into_iter().flat_map(Flow::tasks);
        options.dir.is_some() || tasks.any(|(_, task)| task.edits || task.dir.is_some())
    }

    /// Checks that this worker could carry a run out. It fills in where the prompts come from, and
    /// returns what the run is given now that its secrets are known.
    pub fn accept(
        &self,
        json: &ParamsJson,
        resumed: bool,
        ended: Vec<String>,
        options: &mut RunOptions,
    ) -> Result<ParamsJson, Error> {
        let params = self.params(json, resumed)?;
        options.dir = options.dir.as_deref().map(existing_dir).transpose()?;
        if let (None, Some(task)) = (&self.agent, params.first_agent_task()) {
            return Err(error::no_agent(&task));
        }
        let Prompts { source, overrides, warnings, .. } = &self.prompts;
        let (run, dir) = (&RunId::generate(()), options.dir.as_deref());
        let prospect = Prospect { run, params: &params, prompts: &self.prompts, dir, focus: None };
        let readiness = prospect.assess(self.agent.as_ref(), || HashSet::from_iter(ended))?;
        readiness.require()?;
        (options.prompts, options.overrides, options.warnings) =
            (*source, overrides.clone(), [warnings.clone(), readiness.warnings()].concat());
        Ok(params.to_json())
    }

    /// Checks the parameters of a run that has begun. An error means that this worker does not fit it.
    pub fn check(&self, json: ParamsJson) -> Result<CheckedParams, Error> {
        Ok(CheckedParams { params: self.params(&json, true)?, _attachments: json.attachments })
    }

    /// Makes one attempt, and returns its events. Progress goes to `output` as it comes. An error means
    /// that this worker does not fit the run, and that nothing was tried.
    pub async fn attempt(
        &self,
        assignment: Assignment,
        params: &CheckedParams,
        cancelled: impl Future<Output = ()>,
        output: impl Fn(String) + Send + Sync + 'static,
    ) -> Result<Vec<AttemptEvent>, Error> {
        let Assignment { run, params: _, dir, graph, budget, spent, job, attachments: _read } =
            assignment;
        let params = params.params.clone();
        let dir = dir.as_deref().map(existing_dir).transpose()?;
        if job.agent_context.is_some() && self.agent.is_none() {
            return Err(error::no_agent(&job.id.path()));
        }
        let (bound, agent, prompts) =
            ((self.bind)(&params)?, self.agent.clone(), self.prompts.clone());
        let (keep, kept) = mpsc::channel();
        let sink = Box::new(move |_, event| match event {
            AttemptEvent::Output(text) => output(text),
            // A worker's events are stored, and these never are.
            AttemptEvent::Delta(_) => {}
            // Once the attempt is over, nobody receives it.
            event => drop(keep.send(event)),
        });
        let run_env = Arc::new(RunEnv::new(
            run,
            RunDeps { params, bound, agent, prompts, recorded: true },
            dir,
            graph,
            Meter::new(budget, spent).into(),
            sink,
        ));

        let instance = InstanceId::default();
        let mut attempt = pin!(async {
            match job.agent_context {
                Some(_) => attempt::by_agent(&run_env, instance, job.into()).await,
                None => attempt::by_rust(&run_env, instance, job).await,
            }
        });
        let result = tokio::select! {
            result = attempt.as_mut() => result,
            () = cancelled => {
                run_env.stop.cancel();
                attempt.await
            }
        };
        run_env.end(instance, result);
        Ok(kept.try_iter().collect())
    }

    /// A run that has `begun` must keep just the secrets that it had, since conditions may test them.
    fn params(&self, json: &ParamsJson, begun: bool) -> Result<Params, Error> {
        let mut params = Params::restore(self.flow, json)?;
        for (id, secret) in &self.secrets {
            if !begun || json.had_secret(self.flow.slot(*id)) {
                params.set_secret(*id, secret.clone());
            }
        }
        if begun {
            params.require_secrets_of(json)?;
        }
        params.complete()?;
        Ok(params)
    }
}
