//! The user's choice of agent, from the options or the config.

use std::path::{Path, PathBuf};

use preflow_agents::{Choices, Wanted, choose_all, split_spec};
use preflow_engine::agent::AnyAgent;
use preflow_engine::run::route;
use preflow_engine::sys::process::Env;
use serde::{Deserialize, Serialize};

use super::routes::{self, Route, Tasks};
use super::sandbox::SandboxArgs;
use crate::config::Config;
use crate::failure::Failure;
use crate::home::{self, Home};
use crate::terminal::output;

/// The options that choose an agent. A stored run keeps them, so their JSON is a stored format.
#[derive(Clone, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct AgentArgs {
    /// Who answers the agent tasks: acp:COMMAND, anthropic:MODEL, openai:MODEL, cmd:COMMAND, manual,
    /// replay:FILE, or a name from the config
    #[arg(long)]
    agent: Option<String>,
    /// Give one task, or all inside a call, an agent of its own
    #[arg(long, value_name = "TASK=AGENT", help_heading = "An agent for each task")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    agent_for: Vec<Route>,
    /// The address of a compatible server, for openai: and anthropic:
    #[arg(long, value_name = "URL")]
    agent_url: Option<String>,
    /// Let a model run commands
    #[arg(long)]
    allow_run: bool,
    #[command(flatten)]
    #[serde(flatten)]
    sandbox: SandboxArgs,
    /// Where a relative path in `agent` starts, if not in the current folder.
    #[arg(skip)]
    base: Option<PathBuf>,
}

/// What agents are built for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    Run { record: Option<&'a Path>, limits_cost: bool },
    DryRun,
}

impl AgentArgs {
    /// Whether the user named an agent on the command line.
    pub(crate) fn is_named(&self) -> bool {
        self.agent.is_some()
    }

    /// Each task, with the kind of its back end if it has an agent. That is `anthropic` or `acp`, say, whatever
    /// name the config gives the agent.
    pub(crate) fn backends<'a>(
        &'a self,
        tasks: &Tasks,
        config: &'a Config,
    ) -> Vec<(String, Option<&'a str>)> {
        let default = self.default_agent(config);
        let routed = self.routed(tasks, config).into_iter();
        routed.map(|(path, own)| (path, own.or(default).map(|it| kind(it.spec, config)))).collect()
    }

    fn default_agent<'a>(&'a self, config: &'a Config) -> Option<Wanted<'a>> {
        let (spec, base) = match (&self.agent, &config.agent) {
            (Some(spec), _) => (spec, self.base.as_deref().unwrap_or(Path::new("."))),
            (None, Some(default)) => (&default.value, default.folder.as_path()),
            (None, None) => return None,
        };
        Some(Wanted { spec, base, is_default: true })
    }

    fn routed<'a>(
        &'a self,
        tasks: &Tasks,
        config: &'a Config,
    ) -> Vec<(String, Option<Wanted<'a>>)> {
        // A recording is of the whole run, and whoever replays one expects to pay for no model.
        let replays =
            self.default_agent(config).is_some_and(|it| kind(it.spec, config) == "replay");
        tasks.routed(&self.agent_for, Some(config).filter(|_| !replays))
    }

    /// Each task that has an agent, with that agent as it was asked for.
    fn specs<'a>(
        &'a self,
        tasks: &Tasks,
        config: &'a Config,
    ) -> impl Iterator<Item = (String, &'a str)> + use<'a> {
        let default = self.default_agent(config);
        let routed = self.routed(tasks, config).into_iter();
        routed.filter_map(move |(path, own)| Some((path, own.or(default)?.spec)))
    }

    /// Notes what the config confines, so that a resume with another config or agent confines no less.
    pub(crate) fn remember_sandbox(&mut self, tasks: &Tasks, config: &Config) {
        let mut sandbox = self.sandbox.clone();
        sandbox.remember(config, self.specs(tasks, config));
        self.sandbox = sandbox;
    }

    /// Rejects an `--agent-for` that names a task of none of the flows.
    pub(crate) fn check_routes(&self, flows: &[Tasks]) -> Result<(), Failure> {
        routes::check(&self.agent_for, flows)
    }

    /// An agent that is named now replaces the `earlier` one, along with its URL, `--allow-run` and
    /// `--agent-for`. It does not lift the sandbox.
    pub(crate) fn or(self, earlier: Self) -> Self {
        let sandbox = self.sandbox.or(&earlier.sandbox, self.is_named());
        if self.is_named() {
            return Self { sandbox, ..self };
        }
        let agent_url = self.agent_url.or(earlier.agent_url);
        let is_replaced = |route: &Route| self.agent_for.iter().any(|now| now.task == route.task);
        let kept = earlier.agent_for.iter().filter(|route| !is_replaced(route));
        let agent_for = kept.chain(&self.agent_for).cloned().collect();
        let allow_run = self.allow_run || earlier.allow_run;
        Self { agent_for, agent_url, allow_run, sandbox, ..earlier }
    }

    /// Fills in the config's default agent and the base folder, so that a resume from any folder, with
    /// any config, gets the same agent.
    pub(crate) fn resolved(mut self, config: &Config) -> Result<Self, Failure> {
        for route in self.agent_for.iter_mut().filter(|route| route.base.is_none()) {
            route.base = Some(home::absolute(Path::new("."))?);
        }
        Ok(match (&self.agent, &config.agent) {
            (None, Some(default)) => Self {
                agent: Some(default.value.clone()),
                base: Some(default.folder.clone()),
                ..self
            },
            _ if self.base.is_some() => self,
            _ => Self { base: Some(home::absolute(Path::new("."))?), ..self },
        })
    }

    /// For each flow, the one agent that passes each task to its own. The flows share the agents and their limits.
    ///
    /// An agent that no task has is left alone, unless the user has just `named` it.
    pub(crate) fn build(
        &self,
        named: &Self,
        flows: &[Tasks],
        config: &Config,
        home: &Home,
        purpose: Purpose<'_>,
    ) -> Result<Vec<Option<AnyAgent>>, Failure> {
        self.build_with(None, named, flows, config, home, purpose)
    }

    /// The same, followed by an `other` agent that has no routes, and shares the limits and the recording.
    pub(crate) fn build_with(
        &self,
        other: Option<&str>,
        named: &Self,
        flows: &[Tasks],
        config: &Config,
        home: &Home,
        purpose: Purpose<'_>,
    ) -> Result<Vec<Option<AnyAgent>>, Failure> {
        named.check_routes(flows)?;
        let resolved = self.clone().resolved(config)?;
        let routed = Vec::from_iter(flows.iter().map(|tasks| resolved.routed(tasks, config)));
        let needs_default =
            named.is_named() || routed.iter().flatten().any(|(_, own)| own.is_none());
        let default = resolved.default_agent(config).filter(|_| needs_default);
        let own = routed.iter().flatten().filter_map(|(_, own)| *own);
        let named = named.agent_for.iter().map(Route::wanted);
        let here = home::absolute(Path::new("."))?;
        let other = other.map(|spec| Wanted { spec, base: &here, is_default: false });
        let wanted = Vec::from_iter(default.into_iter().chain(own).chain(named).chain(other));
        if wanted.is_empty() {
            return Ok(vec![None; flows.len()]);
        }

        let mut choices = self.choices(config, home, purpose)?;
        choices.sandboxed =
            self.sandbox.agents(flows.iter().flat_map(|tasks| resolved.specs(tasks, config)));
        let mut built = choose_all(&wanted, &choices).map_err(Failure::usage)?.into_iter();
        let (default, other) =
            (default.and_then(|_| built.next()), other.map(|_| built.next_back()));
        let whole = |(tasks, routed): (&Tasks, Vec<(String, Option<Wanted<'_>>)>)| {
            let paths = routed.into_iter().filter_map(|(path, own)| own.map(|_| path));
            route(tasks.flow, default.clone(), paths.zip(&mut built).collect())
        };
        let mut agents = flows.iter().zip(routed).map(whole).collect::<Result<Vec<_>, _>>()?;
        agents.extend(other);
        choices.record(agents.iter_mut().flatten()).map_err(Failure::usage)?;
        Ok(agents)
    }

    /// The agent for a command that has no tasks, if one is named here or in the config.
    pub(crate) fn build_one(
        &self,
        config: &Config,
        home: &Home,
    ) -> Result<Option<AnyAgent>, Failure> {
        if !self.agent_for.is_empty() {
            return Err(Failure::usage("--agent-for is for `run`, `resume`, `eval` and `worker`"));
        }
        let resolved = self.clone().resolved(config)?;
        let Some(wanted) = resolved.default_agent(config) else { return Ok(None) };
        let choices =
            self.choices(config, home, Purpose::Run { record: None, limits_cost: false })?;
        Ok(choose_all(&[wanted], &choices).map_err(Failure::usage)?.pop())
    }

    fn choices(
        &self,
        config: &Config,
        home: &Home,
        purpose: Purpose<'_>,
    ) -> Result<Choices, Failure> {
        let mut choices = choices(config);
        match purpose {
            Purpose::Run { record, limits_cost } => {
                choices.record = record.map(home::absolute).transpose()?;
                choices.limits_cost = limits_cost;
            }
            Purpose::DryRun => choices.is_dry_run = true,
        }
        choices.url = self.agent_url.clone();
        choices.allow_run = self.allow_run;
        choices.sandbox = self.sandbox.for_all(config);
        choices.requests = home.requests();
        choices.protected = config.protected_paths().chain([home.path().to_owned()]).collect();
        let bases = config.agents.iter().map(|(name, agent)| (name.clone(), agent.folder.clone()));
        choices.bases = bases.collect();
        choices.env = Env::inherited();
        choices.warn = Some(output::warn);
        Ok(choices)
    }
}

/// The back end of an agent, whatever name the config gives it.
pub(crate) fn kind<'a>(spec: &'a str, config: &'a Config) -> &'a str {
    let spec = config.agents.get(spec.trim()).map_or(spec, |named| &named.value.backend);
    split_spec(spec).0
}

/// The error for a run that has this agent task, and no agent.
pub(crate) fn no_agent_error(task: &str, config: &Config) -> Failure {
    Failure::usage(format!(
        "`{task}` is an agent task, and no agent was chosen\n\
         choose one with --agent, or with `agent` in the config:\n{}",
        choices(config).describe()
    ))
    .with_help("--dry-run shows each request, and needs no agent")
}

fn choices(config: &Config) -> Choices {
    let agents = config.agents.iter().map(|(name, agent)| (name.clone(), agent.value.clone()));
    let mut choices = Choices::default();
    choices.agents = agents.collect();
    choices.mcp = config.mcp.clone();
    choices
}
