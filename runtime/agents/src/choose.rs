//! Turns what a user wrote after `--agent` into an agent, or says what is wrong before any task starts.
//! [`BACKENDS`] lists the kinds that it knows.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use preflow_engine::agent::{AnyAgent, SetupError};
#[cfg(any(feature = "acp", feature = "cmd", feature = "model-api"))]
use preflow_engine::sys::process::CommandLine;
use preflow_engine::sys::process::Env;
use preflow_prompt::nearest;

use crate::backends;
#[cfg(feature = "model-api")]
use crate::backends::api::{ANTHROPIC, ModelApiBuilder, OPENAI, Provider};
use crate::config::{McpServer, Settings};
use crate::hints::Hints;
#[cfg(any(feature = "acp", feature = "cmd", feature = "model-api"))]
use crate::sandbox::{self, Sandbox};
#[cfg(any(feature = "acp", feature = "model-api"))]
use crate::{shared::variables, toolbox::Toolbox};

/// A kind of agent that `--agent` can name.
struct Backend {
    /// What precedes the colon.
    kind: &'static str,
    /// What follows the colon, as the help shows it. If this is empty, nothing may.
    argument: &'static str,
    about: &'static str,
    /// Whether its feature is on. The model APIs share their code, so each is compiled with the other.
    enabled: bool,
    /// Makes the agent from the argument.
    build: fn(&str, Hints, &Settings, &Choices) -> Result<AnyAgent, SetupError>,
}

/// The back ends, in the order that the help lists them.
const BACKENDS: &[Backend] = &[
    #[cfg(feature = "acp")]
    Backend {
        kind: "acp",
        argument: "COMMAND",
        about: "a coding agent that speaks the Agent Client Protocol",
        enabled: true,
        build: |line, hints, settings, choices| {
            let env = choices.env_for(settings);
            let mut agent = backends::acp::Acp::new(CommandLine::parse(line, &choices.base, &env)?)
                .hints(hints)
                .sandbox(choices.sandbox_for(settings));
            if let Some(mode) = &settings.mode {
                agent = agent.mode(mode);
            }
            Ok(AnyAgent::new(agent.toolbox(toolbox(settings, choices, &env)?)))
        },
    },
    #[cfg(feature = "model-api")]
    Backend {
        kind: "anthropic",
        argument: "MODEL",
        about: "Anthropic's API, or a compatible server at --agent-url",
        enabled: cfg!(feature = "anthropic"),
        build: |model, hints, settings, choices| {
            model_api(&ANTHROPIC, model, hints, settings, choices)
        },
    },
    #[cfg(feature = "model-api")]
    Backend {
        kind: "openai",
        argument: "MODEL",
        about: "OpenAI's API, or a compatible server at --agent-url",
        enabled: cfg!(feature = "openai"),
        build: |model, hints, settings, choices| {
            model_api(&OPENAI, model, hints, settings, choices)
        },
    },
    #[cfg(feature = "cmd")]
    Backend {
        kind: "cmd",
        argument: "COMMAND",
        about: "any program that reads a request and prints a reply",
        enabled: true,
        build: |line, hints, settings, choices| {
            let command = CommandLine::parse(line, &choices.base, &choices.env_for(settings))?;
            Ok(AnyAgent::new(
                backends::cmd::Cmd::new(command)
                    .hints(hints)
                    .sandbox(choices.sandbox_for(settings)),
            ))
        },
    },
    Backend {
        kind: "manual",
        argument: "",
        about: "you, with any assistant: each request is written to a file",
        enabled: true,
        build: |_, _, _, choices| {
            Ok(AnyAgent::new(backends::manual::Manual::new(&choices.requests)))
        },
    },
    #[cfg(feature = "replay")]
    Backend {
        kind: "replay",
        argument: "FILE",
        about: "the replies that --record FILE saved",
        enabled: true,
        build: |file, _, _, choices| {
            Ok(AnyAgent::new(backends::recording::Replay::open(choices.base.join(file))?))
        },
    },
];

impl Backend {
    fn all() -> impl Iterator<Item = &'static Self> {
        BACKENDS.iter().filter(|backend| backend.enabled)
    }

    /// How a user writes it, such as `cmd:COMMAND`.
    fn usage(&self) -> String {
        let Self { kind, argument, .. } = self;
        if argument.is_empty() { kind.to_string() } else { format!("{kind}:{argument}") }
    }
}

/// The inputs of [`choose`](crate::choose()). It reads no config and no environment but these.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Choices {
    /// The named agents.
    pub agents: BTreeMap<String, Settings>,
    /// The MCP servers, by name.
    pub mcp: BTreeMap<String, McpServer>,
    /// The address of a compatible server, in place of the agent's own.
    pub url: Option<String>,
    /// Whether a model may run commands, whatever the agent's settings say.
    pub allow_run: bool,
    /// Whether every agent is confined, or none. Otherwise each agent's settings and each program decide.
    pub sandbox: Option<bool>,
    /// The agents, as they are asked for, that are confined as if their settings said so.
    pub sandboxed: BTreeSet<String>,
    /// Whether the run has a budget in money. A model API with no prices is then refused.
    pub limits_cost: bool,
    /// The file to record the run in.
    pub record: Option<PathBuf>,
    /// The folder under which `manual` writes requests.
    pub requests: PathBuf,
    /// Files and folders that a model may not change, besides `.git` and `preflow.toml`.
    pub protected: Vec<PathBuf>,
    /// Where a relative path to a command or a recording starts.
    pub base: PathBuf,
    /// Where keys and commands are looked up, and what commands are given.
    pub env: Env,
    /// Shows the user a warning about the agent, before any task starts.
    pub warn: Option<fn(&str)>,
    /// For a named agent, what takes the place of `base`.
    pub bases: BTreeMap<String, PathBuf>,
    /// Whether the agents will only be assessed. A missing key is then a warning.
    pub is_dry_run: bool,
    /// The programs and arguments of other agents' commands, whose files a model may not change.
    pub(crate) commands: Vec<(PathBuf, Vec<String>)>,
}

impl Choices {
    /// If a recording is wanted, puts each agent inside a recorder. They share the file.
    pub fn record<'a>(
        &self,
        agents: impl IntoIterator<Item = &'a mut AnyAgent>,
    ) -> Result<(), SetupError> {
        let mut agents = agents.into_iter().peekable();
        match self.record.as_ref().zip(agents.peek()) {
            None => Ok(()),
            #[cfg(feature = "replay")]
            Some((file, first)) => {
                let first =
                    backends::recording::Record::new(AnyAgent::clone(first), self.base.join(file))?;
                agents.for_each(|agent| *agent = AnyAgent::new(first.beside(agent.clone())));
                Ok(())
            }
            #[cfg(not(feature = "replay"))]
            Some(_) => Err(SetupError::new("recording needs preflow's feature `replay`")),
        }
    }

    /// Where an agent's relative paths start, if it was asked for at `base`.
    pub(crate) fn base_of<'a>(&'a self, spec: &str, base: &'a Path) -> &'a Path {
        match self.agents.contains_key(spec) {
            true => self.bases.get(spec).unwrap_or(&self.base),
            false => base,
        }
    }

    /// The back ends and the named agents, one a line.
    pub fn describe(&self) -> String {
        let backends = Backend::all().map(|backend| (backend.usage(), backend.about));
        let named = self.agents.iter().map(|(name, agent)| (name.clone(), agent.backend.as_str()));
        let rows: Vec<_> = backends.chain(named).collect();
        let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let mut text = String::new();
        for (name, about) in rows {
            _ = writeln!(text, "  {name:width$}  {about}");
        }
        text.trim_end().to_owned()
    }

    /// The environment of one agent's commands.
    #[cfg(any(feature = "acp", feature = "cmd", feature = "model-api"))]
    fn env_for(&self, settings: &Settings) -> Env {
        let mut env = self.env.clone();
        env.extend(&settings.env);
        env
    }

    /// The sandbox of one agent's commands.
    #[cfg(any(feature = "acp", feature = "cmd", feature = "model-api"))]
    fn sandbox_for(&self, settings: &Settings) -> Sandbox {
        let sandbox = match self.sandbox {
            Some(true) => Sandbox::on(),
            Some(false) => Sandbox::off(),
            None => Sandbox::default(),
        };
        let from_base = |path: &PathBuf| self.base.join(path);
        let writable = settings.writable.iter();
        let writable =
            writable.map(|it| if it.starts_with("~") { it.clone() } else { from_base(it) });
        let protected = self.protected.iter().chain(&self.record).map(from_base);
        let sandbox = protected.fold(writable.fold(sandbox, Sandbox::writable), Sandbox::protect);
        // An MCP server is no less worth rewriting for being another agent's.
        let servers =
            self.mcp.values().filter_map(|it| it.command_line(&self.base, &self.env)?.ok());
        let commands = self.commands.iter().cloned().chain(servers.map(CommandLine::into_words));
        sandbox.protect_words(commands.flat_map(sandbox::words))
    }
}

/// One back end, with no limits and no fallback.
pub(crate) fn build(
    name: Option<&str>,
    settings: &Settings,
    choices: &Choices,
) -> Result<AnyAgent, SetupError> {
    let (backend, argument) = parse_spec(&settings.backend, name.is_none(), choices)?;
    let kind = backend.kind;
    if let Some(key) = settings.unused_key(kind) {
        return Err(SetupError::new(format!("`{key}` has no effect on the back end `{kind}`")));
    }
    if choices.url.is_some() && !matches!(kind, "openai" | "anthropic") {
        return Err(SetupError::new(format!(
            "--agent-url is for `openai:` and `anthropic:`, not `{kind}`"
        )));
    }
    (backend.build)(argument, settings.hints(name.unwrap_or(kind)), settings, choices)
}

/// Splits `kind:argument`.
pub fn split_spec(spec: &str) -> (&str, &str) {
    let (kind, argument) = spec.split_once(':').unwrap_or((spec, ""));
    (kind.trim(), argument.trim())
}

/// The same, for a kind that this build has.
fn parse_spec<'a>(
    spec: &'a str,
    may_be_named: bool,
    choices: &Choices,
) -> Result<(&'static Backend, &'a str), SetupError> {
    let (kind, argument) = split_spec(spec);
    let Some(backend) = Backend::all().find(|backend| backend.kind == kind) else {
        let named = choices.agents.keys().map(String::as_str).filter(|_| may_be_named);
        let suggestion = nearest(kind, Backend::all().map(|backend| backend.kind).chain(named));
        let hint = suggestion.map(|suggestion| match argument {
            "" => format!("; did you mean `{suggestion}`?"),
            _ => format!("; did you mean `{suggestion}:{argument}`?"),
        });
        let (hint, list) = (hint.unwrap_or_default(), choices.describe());
        return Err(SetupError::new(format!(
            "there is no agent `{kind}`{hint}\nthe choices are:\n{list}"
        )));
    };
    if argument.is_empty() != backend.argument.is_empty() {
        return Err(SetupError::new(format!("write `{spec}` as `{}`", backend.usage())));
    }
    Ok((backend, argument))
}

#[cfg(feature = "model-api")]
fn model_api(
    provider: &'static Provider,
    model: &str,
    hints: Hints,
    settings: &Settings,
    choices: &Choices,
) -> Result<AnyAgent, SetupError> {
    if choices.limits_cost && settings.prices.is_empty() {
        return Err(SetupError::new(
            "--max-cost would count nothing: give the model's `prices` in an [agents.NAME] table, \
             or use --max-tokens",
        ));
    }
    let env = choices.env_for(settings);
    let api = ModelApiBuilder::new(provider, model.to_owned()).hints(hints);
    let api = api.sandbox(choices.sandbox_for(settings));
    let api = api.with_settings(settings, choices.url.as_deref(), &env)?;
    if let (Some(warn), Some(warning)) = (choices.warn, api.warning()) {
        warn(&format!("agent `{}`: {warning}", settings.backend.trim()));
    }
    Ok(AnyAgent::new(api.toolbox(toolbox(settings, choices, &env)?).build()?))
}

#[cfg(any(feature = "acp", feature = "model-api"))]
fn toolbox(settings: &Settings, choices: &Choices, env: &Env) -> Result<Toolbox, SetupError> {
    let mut toolbox = Toolbox::new(env.clone()).allow_run(settings.allow_run || choices.allow_run);
    for path in choices.protected.iter().chain(&choices.record) {
        toolbox = toolbox.protect(choices.base.join(path));
    }
    choices.commands.iter().for_each(|words| toolbox.protect_command(words.clone()));
    for agent in choices.agents.values() {
        let in_headers = agent.headers.values().flat_map(|text| variables::names(text.expose()));
        toolbox = in_headers.chain(agent.key_env.as_deref()).fold(toolbox, Toolbox::withhold);
    }
    for (name, server) in &choices.mcp {
        toolbox = toolbox.mcp(name, server, &choices.base)?;
    }
    Ok(toolbox)
}
