//! The user's choice of agent, from the options or the config.

use std::path::{Path, PathBuf};

use preflow_agents::{Choices, choose};
use preflow_engine::agent::AnyAgent;
use preflow_engine::sys::process::Env;
use serde::{Deserialize, Serialize};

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
    /// The address of a compatible server, for openai: and anthropic:
    #[arg(long, value_name = "URL")]
    agent_url: Option<String>,
    /// Let a model run commands
    #[arg(long)]
    allow_run: bool,
    /// Where a relative path in `agent` starts, if not in the current folder.
    #[arg(skip)]
    base: Option<PathBuf>,
}

impl AgentArgs {
    /// Whether the user named an agent on the command line.
    pub(crate) fn is_named(&self) -> bool {
        self.agent.is_some()
    }

    /// Whether the agent is a person, who supplies each reply.
    pub(crate) fn is_manual(&self, config: &Config) -> bool {
        self.backend(config) == "manual"
    }

    /// The kind of back end, such as `anthropic` or `acp`, whatever name the config gives the agent.
    pub(crate) fn backend<'a>(&'a self, config: &'a Config) -> &'a str {
        let spec = self.agent.as_deref().unwrap_or_default().trim();
        let spec = config.agents.get(spec).map_or(spec, |named| &named.value.backend);
        spec.split_once(':').map_or(spec, |(kind, _)| kind).trim()
    }

    /// An agent that is named now replaces the `earlier` one, along with its URL and `--allow-run`.
    pub(crate) fn or(self, earlier: Self) -> Self {
        if self.is_named() {
            return self;
        }
        let agent_url = self.agent_url.or(earlier.agent_url);
        Self { agent_url, allow_run: self.allow_run || earlier.allow_run, ..earlier }
    }

    /// Fills in the config's default agent and the base folder, so that a resume from any folder, with
    /// any config, gets the same agent.
    pub(crate) fn resolved(self, config: &Config) -> Result<Self, Failure> {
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

    /// The agent, if one is named here or in the config.
    pub(crate) fn build(
        &self,
        config: &Config,
        home: &Home,
        record: Option<&Path>,
        limits_cost: bool,
    ) -> Result<Option<AnyAgent>, Failure> {
        let Self { agent: Some(spec), agent_url, allow_run, base } =
            self.clone().resolved(config)?
        else {
            return Ok(None);
        };
        let named = config.agents.get(spec.trim()).map(|agent| agent.folder.clone());
        let mut choices = choices(config);
        choices.url = agent_url;
        choices.allow_run = allow_run;
        choices.limits_cost = limits_cost;
        choices.record = record.map(home::absolute).transpose()?;
        choices.requests = home.requests();
        choices.protected = config.protected_paths().chain([home.path().to_owned()]).collect();
        choices.base = named.or(base).unwrap_or_default();
        choices.env = Env::inherited();
        choices.warn = Some(output::warn);
        choose(&spec, &choices).map(Some).map_err(Failure::usage)
    }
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
