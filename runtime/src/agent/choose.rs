//! Turns what a user wrote after `--agent` into an agent, or says what is wrong before any task starts.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;

use preflow_prompt::nearest;

use super::{AnyAgent, Manual, McpServer, Settings, SetupError};
use crate::process::Env;

/// Each back end of this build: its name, what follows the colon, and what it is.
const BACKENDS: &[(&str, &str, &str)] = &[
    #[cfg(feature = "acp")]
    ("acp", "COMMAND", "a coding agent that speaks the Agent Client Protocol"),
    #[cfg(feature = "anthropic")]
    ("anthropic", "MODEL", "Anthropic's API, or a compatible server at --agent-url"),
    #[cfg(feature = "openai")]
    ("openai", "MODEL", "OpenAI's API, or a compatible server at --agent-url"),
    #[cfg(feature = "cmd")]
    ("cmd", "COMMAND", "any program that reads a request and prints a reply"),
    ("manual", "", "you, with any assistant: each request is written to a file"),
    #[cfg(feature = "replay")]
    ("replay", "FILE", "the replies that --record FILE saved"),
];

/// What [`choose`] may draw on. It reads no config and no environment but these.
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
}

impl Choices {
    /// The back ends and the named agents, one a line.
    pub fn describe(&self) -> String {
        let backends =
            BACKENDS.iter().map(|&(kind, argument, about)| (form(kind, argument), about));
        let named = self.agents.iter().map(|(name, agent)| (name.clone(), agent.backend.as_str()));
        let rows: Vec<_> = backends.chain(named).collect();
        let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let mut text = String::new();
        for (name, about) in rows {
            _ = writeln!(text, "  {name:width$}  {about}");
        }
        text.trim_end().to_owned()
    }
}

/// The agent that `spec` names: a back end such as `openai:qwen3`, or one of the named agents.
///
/// ```
/// use preflow::agent::{Choices, choose};
///
/// let error = choose("manaul", &Choices::default()).unwrap_err();
/// assert!(error.to_string().contains("did you mean `manual`?"));
/// ```
pub fn choose(spec: &str, choices: &Choices) -> Result<AnyAgent, SetupError> {
    let spec = spec.trim();
    let agent = match choices.agents.get(spec) {
        Some(settings) => build(Some(spec), settings, choices)
            .map_err(|error| SetupError(format!("agent `{spec}`: {error}")))?,
        None => {
            build(None, &Settings { backend: spec.to_owned(), ..Settings::default() }, choices)?
        }
    };
    match &choices.record {
        None => Ok(agent),
        #[cfg(feature = "replay")]
        Some(file) => Ok(AnyAgent::new(super::Record::new(agent, choices.base.join(file))?)),
        #[cfg(not(feature = "replay"))]
        Some(_) => Err(SetupError("recording needs preflow's feature `replay`".into())),
    }
}

fn build(
    name: Option<&str>,
    settings: &Settings,
    choices: &Choices,
) -> Result<AnyAgent, SetupError> {
    let (kind, argument) = split(&settings.backend, name.is_none(), choices)?;
    if let Some(key) = settings.stray_key(kind) {
        return Err(SetupError(format!("`{key}` has no effect on the back end `{kind}`")));
    }
    if choices.url.is_some() && !matches!(kind, "openai" | "anthropic") {
        return Err(SetupError(format!(
            "--agent-url is for `openai:` and `anthropic:`, not `{kind}`"
        )));
    }
    let hints = settings.hints(name.unwrap_or(kind));
    let mut env = choices.env.clone();
    env.extend(&settings.env);
    #[cfg(any(feature = "cmd", feature = "acp"))]
    let command = || crate::process::CommandLine::parse(argument, &choices.base, &env);

    Ok(match kind {
        #[cfg(feature = "cmd")]
        "cmd" => AnyAgent::new(super::Cmd::new(command()?).hints(hints)),
        #[cfg(feature = "acp")]
        "acp" => {
            let agent = super::Acp::new(command()?).hints(hints);
            AnyAgent::new(agent.toolbox(toolbox(settings, choices, &env)?))
        }
        #[cfg(feature = "anthropic")]
        "anthropic" => {
            model_api(super::ModelApi::anthropic(argument).hints(hints), settings, choices, &env)?
        }
        #[cfg(feature = "openai")]
        "openai" => {
            model_api(super::ModelApi::openai(argument).hints(hints), settings, choices, &env)?
        }
        #[cfg(feature = "replay")]
        "replay" => AnyAgent::new(super::Replay::open(choices.base.join(argument))?),
        _ => AnyAgent::new(Manual::new(&choices.requests)),
    })
}

/// Splits `kind:argument`, for a kind that this build has.
fn split<'a>(
    spec: &'a str,
    may_be_named: bool,
    choices: &Choices,
) -> Result<(&'a str, &'a str), SetupError> {
    let (kind, argument) = spec.split_once(':').unwrap_or((spec, ""));
    let (kind, argument) = (kind.trim(), argument.trim());
    let Some(&(_, expected, _)) = BACKENDS.iter().find(|(known, ..)| *known == kind) else {
        let named = choices.agents.keys().map(String::as_str).filter(|_| may_be_named);
        let meant = nearest(kind, BACKENDS.iter().map(|(kind, ..)| *kind).chain(named));
        let hint = meant.map(|meant| match argument {
            "" => format!("; did you mean `{meant}`?"),
            _ => format!("; did you mean `{meant}:{argument}`?"),
        });
        let (hint, list) = (hint.unwrap_or_default(), choices.describe());
        return Err(SetupError(format!(
            "there is no agent `{kind}`{hint}\nthe choices are:\n{list}"
        )));
    };
    if argument.is_empty() != expected.is_empty() {
        return Err(SetupError(format!("write `{spec}` as `{}`", form(kind, expected))));
    }
    Ok((kind, argument))
}

fn form(kind: &str, argument: &str) -> String {
    if argument.is_empty() { kind.to_owned() } else { format!("{kind}:{argument}") }
}

#[cfg(feature = "model-api")]
fn model_api(
    api: super::ModelApiBuilder,
    settings: &Settings,
    choices: &Choices,
    env: &Env,
) -> Result<AnyAgent, SetupError> {
    if choices.limits_cost && settings.prices.is_empty() {
        return Err(SetupError(
            "--max-cost would count nothing: give the model's `prices` in an [agents.NAME] table, \
             or use --max-tokens"
                .into(),
        ));
    }
    let api = api.configured(settings, choices.url.as_deref(), env)?;
    Ok(AnyAgent::new(api.toolbox(toolbox(settings, choices, env)?).build()?))
}

#[cfg(any(feature = "acp", feature = "model-api"))]
fn toolbox(
    settings: &Settings,
    choices: &Choices,
    env: &Env,
) -> Result<super::Toolbox, SetupError> {
    let mut toolbox =
        super::Toolbox::new(env.clone()).allow_run(settings.allow_run || choices.allow_run);
    for path in choices.protected.iter().chain(&choices.record) {
        toolbox = toolbox.protect(choices.base.join(path));
    }
    for variable in choices.agents.values().filter_map(|agent| agent.key_env.as_deref()) {
        toolbox = toolbox.withhold(variable);
    }
    for (name, server) in &choices.mcp {
        toolbox = toolbox.mcp(name, server, &choices.base)?;
    }
    Ok(toolbox)
}
