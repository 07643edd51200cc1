//! Sets up a run from a host's typed values.

use std::future::IntoFuture;
use std::path::PathBuf;

use preflow_core::flow::plan::GraphMode;
use preflow_core::flow::{ParamKind, Params};
use preflow_core::types::{Budget, Error, RunId};

use super::{DryRun, Launch, Run, Settings, existing_dir, new_run_id};
use crate::agent::{Agent, AnyAgent, BoxFuture};
use crate::run::program::members;
use crate::run::{Overrides, Program, Signature};
use crate::store::Journal;

/// A run that is being set up, from [`Program::run`]. Start it to get a [`Run`], or await it to get the
/// values.
///
/// The run touches nothing that it is not given here: no home folder, config, environment, signal
/// handler or stdout. `T` is the host's state, so that a run cannot be started without it.
#[must_use = "a run does nothing until it is started or awaited"]
pub struct RunBuilder<S: Signature, T = ()> {
    setup: Setup<S>,
    state: T,
}

struct Setup<S: Signature> {
    program: &'static Program<S>,
    inputs: S::Inputs,
    traits: Option<S::Traits>,
    flags: Option<S::Flags>,
    overrides: Option<Overrides>,
    settings: Settings,
    id: RunId,
    journal: Option<Box<dyn Journal>>,
}

/// The type of a program's `state`. It lets the compiler say what is missing when a run has none.
/// It is not for implementing.
#[diagnostic::on_unimplemented(
    message = "this program's tasks need a `{State}` as their state",
    label = "call `.state(…)` before this"
)]
pub trait StateOf<State> {
    #[doc(hidden)]
    fn into_state(self) -> State;
}

impl<State> StateOf<State> for State {
    fn into_state(self) -> State {
        self
    }
}

impl<S: Signature> RunBuilder<S> {
    pub(crate) fn new(program: &'static Program<S>, inputs: S::Inputs) -> Self {
        let (traits, flags, overrides, settings, journal) = Default::default();
        let setup = Setup {
            program,
            inputs,
            traits,
            flags,
            overrides,
            settings,
            id: new_run_id(),
            journal,
        };
        Self { setup, state: () }
    }

    /// The run, for workers elsewhere to carry out.
    #[cfg(feature = "remote")]
    pub(super) async fn into_parts(
        self,
    ) -> Result<(&'static Program<S>, RunId, Params, Settings), Error> {
        let mut setup = self.setup;
        let has_agent = setup.settings.agent.is_some() || !setup.settings.routes.is_empty();
        let is_recorded = setup.journal.is_some() || setup.settings.observer.is_some();
        if has_agent || setup.overrides.is_some() || is_recorded {
            let why = "a run that workers carry out takes no agent or overrides, which are theirs, and no store or telemetry";
            return Err(Error::Invalid(why.to_owned()));
        }
        let params = setup.params().await?;
        Ok((setup.program, setup.id, params, setup.settings))
    }
}

impl<S: Signature, T> RunBuilder<S, T> {
    /// Gives Rust tasks the host's own state, such as a pool or a client. It is never stored.
    pub fn state(self, state: S::State) -> RunBuilder<S, S::State> {
        RunBuilder { setup: self.setup, state }
    }

    /// Sets the traits. Without this they come from the program's `detect` if the run has a folder,
    /// and otherwise from their defaults.
    pub fn traits(mut self, traits: S::Traits) -> Self {
        self.setup.traits = Some(traits);
        self
    }

    /// Sets the flags.
    pub fn flags(mut self, flags: S::Flags) -> Self {
        self.setup.flags = Some(flags);
        self
    }

    /// Sets the folder that tasks work in. Without one, an agent is offered no files.
    pub fn dir(self, dir: impl Into<PathBuf>) -> Self {
        self.with(|settings| settings.dir = Some(dir.into()))
    }

    /// Sets who answers the agent tasks.
    pub fn agent(self, agent: impl Agent) -> Self {
        self.with(|settings| settings.agent = Some(AnyAgent::new(agent)))
    }

    /// Gives one task an agent of its own. The name of a call means all the tasks inside it, and one of those
    /// is named like `review/fix`.
    pub fn agent_for(self, task: impl ToString, agent: impl Agent) -> Self {
        self.with(|settings| settings.routes.push((task.to_string(), AnyAgent::new(agent))))
    }

    /// Records the run, so that [`Program::resume`] can pick it up after a crash, a failure or a wait.
    /// Without a store, the run is in memory.
    #[cfg(feature = "sqlite")]
    pub fn store(mut self, store: crate::store::Store) -> Self {
        self.setup.journal = Some(store.create(&self.setup.id));
        self
    }

    /// Lets files replace the embedded prompts. They are read and checked when the run starts.
    pub fn overrides(mut self, overrides: Overrides) -> Self {
        self.setup.overrides = Some(overrides);
        self
    }

    /// Caps the agent tasks under way at once. The default is 4, and the least is 1.
    pub fn jobs(self, jobs: usize) -> Self {
        self.with(|settings| settings.jobs = Some(jobs))
    }

    /// Chooses whose edges are followed, if the program has a planner.
    pub fn graph(self, mode: GraphMode) -> Self {
        self.with(|settings| settings.graph = mode)
    }

    /// Limits what the run may spend.
    pub fn budget(self, budget: Budget) -> Self {
        self.with(|settings| settings.budget = budget)
    }

    /// Gives every approval that a `confirm` asks for.
    pub fn approve_all(self) -> Self {
        self.with(|settings| settings.yes = true)
    }

    /// Stops the run as waiting as soon as it has nothing to do but wait, instead of keeping it open
    /// for answers. With a store, it can then be picked up later or elsewhere.
    pub fn stop_when_waiting(self) -> Self {
        self.with(|settings| settings.stop_when_waiting = true)
    }

    pub(crate) fn with(mut self, change: impl FnOnce(&mut Settings)) -> Self {
        change(&mut self.setup.settings);
        self
    }

    /// Starts the run on the current tokio runtime.
    ///
    /// # Errors
    ///
    /// If something that the run was given is wrong, or it needs an agent and has none. Nothing has run.
    pub async fn start(self) -> Result<Run<S>, Error>
    where
        T: StateOf<S::State>,
    {
        let program = self.setup.program;
        let handle = self.setup.launch(self.state.into_state()).await?.start()?;
        Ok(Run { program, handle })
    }

    /// Works out the order of the tasks and each agent's request, with made-up values. It runs no task
    /// and needs no agent.
    ///
    /// # Errors
    ///
    /// If something that the run was given is wrong.
    pub async fn dry_run(self) -> Result<DryRun, Error>
    where
        T: StateOf<S::State>,
    {
        self.setup.launch(self.state.into_state()).await?.dry_run()
    }
}

impl<S: Signature> Setup<S> {
    async fn launch(mut self, state: S::State) -> Result<Launch, Error> {
        if let Some(overrides) = &self.overrides {
            self.settings.prompts = overrides.load(&self.program.flow).await?;
        }
        let mut params = self.params().await?;
        params.complete()?;
        let bound = self.program.bind(&params, state)?;
        let Self { settings, id, journal, .. } = self;
        Ok(Launch { id, params, bound, settings, history: None, journal })
    }

    async fn params(&mut self) -> Result<Params, Error> {
        let Self { program, inputs, traits, flags, settings, .. } = self;
        let program = *program;
        let flow = &program.flow;
        let mut params = Params::new(flow);
        params.extend(ParamKind::Inputs, &members(inputs)?)?;
        let slots = ParamKind::Inputs.slots(flow).filter(|(_, slot)| slot.is_secret());
        for ((slot, _), secret) in slots.zip((program.bindings.secrets)(inputs)) {
            secret.into_iter().for_each(|secret| params.set_secret(slot, secret.clone()));
        }
        let traits = match (traits, &settings.dir) {
            (Some(traits), _) => Some(members(traits)?),
            (None, Some(dir)) if program.bindings.detect.is_some() => {
                let dir = existing_dir(dir)?;
                let detected = tokio::task::spawn_blocking(move || program.detect(&dir)).await;
                detected.map_err(|error| Error::Invalid(error.to_string()))??
            }
            (None, _) => None,
        };
        params.extend(ParamKind::Traits, &traits.unwrap_or_default())?;
        params.extend(
            ParamKind::Flags,
            &flags.as_ref().map(members).transpose()?.unwrap_or_default(),
        )?;
        Ok(params)
    }
}

impl<S: Signature, T: StateOf<S::State> + Send + 'static> IntoFuture for RunBuilder<S, T> {
    type Output = Result<S::Values, Error>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async { self.start().await?.finish().await })
    }
}

impl<S: Signature, T> std::fmt::Debug for RunBuilder<S, T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RunBuilder").field("program", self.setup.program).finish_non_exhaustive()
    }
}
