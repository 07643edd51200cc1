//! Sets up an eval from a host's own code.

use std::fmt;
use std::path::PathBuf;

use preflow_core::flow::{ParamKind, Params};
use preflow_core::types::{Budget, Error, Secret};
use preflow_engine::agent::{Agent, AnyAgent};
use preflow_engine::run::{AnyProgram, Overrides, Program, Signature, route, with_state};

use crate::case::{Source, Suite};
use crate::report::{Report, Trial};
use crate::run::{Contender, Outcome, Plan};

/// An eval that is being set up. `docs/eval.md` has the format of its cases.
///
/// ```
/// use preflow::eval::Eval;
///
/// preflow::flow! {
///     program shout;
///
///     inputs { text: String }
///
///     task raise(text) -> loud: String { run: raise }
/// }
///
/// async fn raise(_: &Context, text: &str) -> std::io::Result<String> {
///     Ok(text.to_uppercase())
/// }
///
/// #[tokio::main]
/// async fn main() -> Result<(), preflow::Error> {
///     let cases = r#"
///         [[case]]
///         name = "a greeting"
///         inputs = { text = "hello" }
///         contains = { loud = "HELL" }
///     "#;
///     let eval = Eval::new(&PROGRAM).cases(cases).repeat(3).judge(|outcome| {
///         let loud: String = outcome.value("loud")?;
///         if loud.len() < 20 { Ok(()) } else { Err("it is too long".into()) }
///     });
///     let report = eval.run().await?;
///     assert!(report.passes(1.0), "{report}");
///     Ok(())
/// }
/// ```
#[must_use = "an eval does nothing until it is run"]
pub struct Eval {
    program: &'static dyn AnyProgram,
    sources: Vec<Cases>,
    secrets: Vec<(String, Secret)>,
    base: Setup,
    against: Option<Setup>,
    routes: Vec<(String, AnyAgent)>,
    plan: Plan,
    watch: Box<dyn FnMut(&Trial) + Send>,
}

enum Cases {
    File(PathBuf),
    Text(String),
}

/// What was chosen for one side.
#[derive(Default)]
struct Setup {
    agent: Option<AnyAgent>,
    overrides: Option<Overrides>,
}

impl Eval {
    /// For a program that has no state, or one that each trial makes with `Default`.
    pub fn new(program: &'static dyn AnyProgram) -> Self {
        let (sources, secrets, base, against, routes, plan) = Default::default();
        Self { program, sources, secrets, base, against, routes, plan, watch: Box::new(|_| {}) }
    }

    /// For a program of which each trial gets a clone of this state. The state is kept until the process ends.
    pub fn with_state<S: Signature<State: Clone>>(
        program: &'static Program<S>,
        state: S::State,
    ) -> Self {
        Self::new(with_state(program, state))
    }

    /// Adds the cases of a file. The paths in it start at its folder.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.sources.push(Cases::File(path.into()));
        self
    }

    /// Adds the cases of a text in TOML. The paths in it start at the current folder.
    pub fn cases(mut self, toml: impl Into<String>) -> Self {
        self.sources.push(Cases::Text(toml.into()));
        self
    }

    /// Sets a secret input, which no case may hold.
    pub fn secret(mut self, input: &str, secret: impl Into<Secret>) -> Self {
        self.secrets.push((input.to_owned(), secret.into()));
        self
    }

    /// Sets who answers the agent tasks.
    pub fn agent(mut self, agent: impl Agent) -> Self {
        self.base.agent = Some(AnyAgent::new(agent));
        self
    }

    /// Gives one task, or all inside a call, an agent of its own.
    pub fn agent_for(mut self, task: impl ToString, agent: impl Agent) -> Self {
        self.routes.push((task.to_string(), AnyAgent::new(agent)));
        self
    }

    /// Lets files replace the embedded prompts.
    pub fn overrides(mut self, overrides: Overrides) -> Self {
        self.base.overrides = Some(overrides);
        self
    }

    /// Also runs the cases on another side, where these overrides come before the base's.
    pub fn against(mut self, overrides: Overrides) -> Self {
        self.against.get_or_insert_default().overrides = Some(overrides);
        self
    }

    /// Also runs the cases on another side, where this agent answers every agent task. With
    /// [`against`](Self::against), that is the same side.
    pub fn against_agent(mut self, agent: impl Agent) -> Self {
        self.against.get_or_insert_default().agent = Some(AnyAgent::new(agent));
        self
    }

    /// Runs each case so many times on each side. The least is 1.
    pub fn repeat(mut self, times: u32) -> Self {
        self.plan.repeat = times;
        self
    }

    /// Caps the trials under way at once, and the agent tasks of all of them. The default is 4, and the least is 1.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.plan.jobs = Some(jobs);
        self
    }

    /// Limits what all trials together may spend.
    pub fn budget(mut self, budget: Budget) -> Self {
        self.plan.budget = budget;
        self
    }

    /// Adds a test of the host's own to what the cases expect. An `Err` or a panic fails the trial.
    ///
    /// It is called for each trial whose run got to its end, on a thread where it may block: to run a project's
    /// tests in [`Outcome::dir`], or to ask a model through tokio's `Handle::block_on`.
    pub fn judge(
        mut self,
        judge: impl Fn(&Outcome<'_>) -> Result<(), Box<dyn std::error::Error + Send + Sync>>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        self.plan.judge = Some(Box::new(judge));
        self
    }

    /// Shows each trial to `watch` as it ends.
    pub fn on_trial(self, watch: impl FnMut(&Trial) + Send + 'static) -> Self {
        Self { watch: Box::new(watch), ..self }
    }

    /// Runs every trial. Warnings about the prompts and agents go to `tracing`.
    ///
    /// # Errors
    ///
    /// If a case, an override or an agent is wrong. No agent has then been called. A trial that fails is no error.
    pub async fn run(self) -> Result<Report, Error> {
        self.run_until(std::future::pending()).await
    }

    /// The same, until `interrupt` is ready. The report then has the trials that had ended.
    ///
    /// # Errors
    ///
    /// As for [`run`](Self::run).
    pub async fn run_until(self, interrupt: impl Future<Output = ()>) -> Result<Report, Error> {
        let Self { program, sources, secrets, base, against, routes, mut plan, watch } = self;
        let flow = program.flow();
        let base_overrides = base.overrides.unwrap_or_default();
        let prompts = base_overrides.load(flow).await?;
        plan.base = Contender { agent: route(flow, base.agent, routes)?, prompts };
        if let Some(Setup { agent, overrides }) = against {
            let prompts = match overrides {
                Some(overrides) => overrides.over(&base_overrides).load(flow).await?,
                None => plan.base.prompts.clone(),
            };
            plan.against =
                Some(Contender { agent: agent.or_else(|| plan.base.agent.clone()), prompts });
        }
        let checking = tokio::task::spawn_blocking(move || {
            let suite = load(program, sources, secrets)?;
            Ok::<_, Error>((plan.check(&suite)?, plan, suite))
        });
        let (warnings, plan, suite) =
            checking.await.map_err(|why| Error::Broken(why.to_string()))??;
        warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Ok(plan.run(suite, interrupt, watch).await)
    }
}

fn load(
    program: &'static dyn AnyProgram,
    sources: Vec<Cases>,
    secrets: Vec<(String, Secret)>,
) -> Result<Suite, Error> {
    let (flow, mut defaults) = (program.flow(), Params::new(program.flow()));
    for (name, secret) in secrets {
        match ParamKind::Inputs.find(flow, &name)? {
            slot if flow.slot(slot).is_secret() => defaults.set_secret(slot, secret),
            _ => {
                return Err(Error::Invalid(format!(
                    "the input `{name}` is no secret, so a case gives it"
                )));
            }
        }
    }
    let sources = sources.into_iter().map(|cases| match cases {
        Cases::File(path) => Source::read(&path),
        Cases::Text(text) => Ok(Source::new("cases", text)),
    });
    Suite::load(program, &defaults, &sources.collect::<Result<Vec<_>, _>>()?)
}

impl fmt::Debug for Eval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Eval").field("program", &self.program.flow().name).finish_non_exhaustive()
    }
}
