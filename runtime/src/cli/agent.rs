//! The user's choice of agent, from the options or the config.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Config, Failure, Home, home};
use crate::agent::{AnyAgent, Choices, choose};
use crate::process::Env;

/// The options that choose an agent. A stored run keeps them, so their JSON is a stored format.
#[derive(Clone, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Choice {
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

impl Choice {
    /// Whether the user named an agent on the command line.
    pub(super) fn is_made(&self) -> bool {
        self.agent.is_some()
    }

    /// Whether the agent is a person, who brings each reply.
    pub(super) fn is_manual(&self, config: &Config) -> bool {
        let spec = self.agent.as_deref().unwrap_or_default().trim();
        config.agents.get(spec).map_or(spec, |named| named.value.backend.trim()) == "manual"
    }

    /// An agent that is named now takes the place of the `earlier` one, and of its address and rights.
    pub(super) fn or(self, earlier: Self) -> Self {
        if self.is_made() {
            return self;
        }
        let agent_url = self.agent_url.or(earlier.agent_url);
        Self { agent_url, allow_run: self.allow_run || earlier.allow_run, ..earlier }
    }

    /// The same choice, in a form that a resume from any folder, under any default, would repeat.
    pub(super) fn settled(self, config: &Config) -> Result<Self, Failure> {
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
    pub(super) fn build(
        &self,
        config: &Config,
        home: &Home,
        record: Option<&Path>,
        limits_cost: bool,
    ) -> Result<Option<AnyAgent>, Failure> {
        let Self { agent: Some(spec), agent_url, allow_run, base } =
            self.clone().settled(config)?
        else {
            return Ok(None);
        };
        let named = config.agents.get(spec.trim()).map(|agent| agent.folder.clone());
        let choices = Choices {
            url: agent_url,
            allow_run,
            limits_cost,
            record: record.map(home::absolute).transpose()?,
            requests: home.requests(),
            protected: config.own_paths().chain([home.path().to_owned()]).collect(),
            base: named.or(base).unwrap_or_default(),
            env: Env::inherited(),
            ..choices(config)
        };
        choose(&spec, &choices).map(Some).map_err(Failure::usage)
    }
}

/// The refusal to start a run that has this agent task, and no agent.
pub(super) fn missing(task: &str, config: &Config) -> Failure {
    Failure::usage(format!(
        "`{task}` is an agent task, and no agent was chosen\n\
         choose one with --agent, or with `agent` in the config:\n{}",
        choices(config).describe()
    ))
    .with_help("--dry-run shows each request, and needs no agent")
}

fn choices(config: &Config) -> Choices {
    let agents = config.agents.iter().map(|(name, agent)| (name.clone(), agent.value.clone()));
    Choices { agents: agents.collect(), mcp: config.mcp.clone(), ..Choices::default() }
}
