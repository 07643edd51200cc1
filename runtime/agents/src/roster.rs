//! Builds all the agents of a run or a worker, each once, with their limits and fallbacks.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use preflow_engine::agent::{AnyAgent, SetupError, wording};
use preflow_engine::sys::process::CommandLine;

use crate::choose::{Choices, build, split_spec};
use crate::config::Settings;
use crate::wrappers::{Fallback, Limited};

/// An agent that a user has asked for.
#[derive(Clone, Copy, Debug)]
pub struct Wanted<'a> {
    /// A back end such as `openai:qwen3`, or one of the named agents.
    pub spec: &'a str,
    /// Where a relative path in it starts.
    pub base: &'a Path,
    /// Whether it is the run's own. [`Choices::url`] is for that one, and for any model API that has no name.
    pub is_default: bool,
}

/// The agent that `spec` names: a back end such as `openai:qwen3`, or one of the named agents.
///
/// ```
/// use preflow_agents::{Choices, choose};
///
/// let error = choose("manaul", &Choices::default()).unwrap_err();
/// assert!(error.to_string().contains("did you mean `manual`?"));
/// ```
pub fn choose(spec: &str, choices: &Choices) -> Result<AnyAgent, SetupError> {
    let wanted = Wanted { spec, base: &choices.base, is_default: true };
    let mut agent = Roster::new(&[wanted], choices)?.agent(wanted)?;
    choices.record([&mut agent])?;
    Ok(agent)
}

/// An agent for each that is wanted, in order. One that is reached in several ways has one set of limits.
/// None is recorded: see [`Choices::record`].
pub fn choose_all(wanted: &[Wanted<'_>], choices: &Choices) -> Result<Vec<AnyAgent>, SetupError> {
    let mut roster = Roster::new(wanted, choices)?;
    wanted.iter().map(|&wanted| roster.agent(wanted)).collect()
}

struct Roster<'a> {
    choices: &'a Choices,
    /// The agents that take the user's URL.
    redirected: Vec<&'a str>,
    /// The words of every agent's command. One agent's model may not rewrite another's script.
    commands: Vec<(PathBuf, Vec<String>)>,
    /// The agents that are to be confined, with their fallbacks: an outage must not lift a sandbox.
    sandboxed: HashSet<&'a str>,
    /// Without their fallbacks.
    built: HashMap<(&'a str, &'a Path), AnyAgent>,
}

impl<'a> Roster<'a> {
    fn new(wanted: &[Wanted<'a>], choices: &'a Choices) -> Result<Self, SetupError> {
        let kind = |spec: &'a str| {
            split_spec(choices.agents.get(spec).map_or(spec, |named| &named.backend))
        };
        let (mut redirected, mut commands) = (Vec::new(), Vec::new());
        let mut sandboxed = HashSet::new();
        for Wanted { spec, base, is_default } in wanted {
            let spec = spec.trim();
            if matches!(kind(spec).0, "openai" | "anthropic")
                && (*is_default || !choices.agents.contains_key(spec))
            {
                redirected.push(spec);
            }
            for name in chain(spec, choices)? {
                if choices.sandboxed.contains(name)
                    || choices.agents.get(name).is_some_and(|it| it.sandbox)
                {
                    sandboxed.extend(chain(name, choices)?);
                }
                if let ("cmd" | "acp", line) = kind(name) {
                    // A command that is not found is reported when its agent is built.
                    let line = CommandLine::parse(line, choices.base_of(name, base), &choices.env);
                    commands.extend(line.map(CommandLine::into_words));
                }
            }
        }
        if choices.url.is_some() && redirected.is_empty() {
            // Building it says that a URL does not apply.
            let default = wanted.iter().find(|wanted| wanted.is_default).ok_or_else(|| {
                SetupError::new(
                    "--agent-url is for `openai:` and `anthropic:`; a named agent has `url`",
                )
            })?;
            redirected.push(default.spec.trim());
        }
        Ok(Self { choices, redirected, commands, sandboxed, built: HashMap::new() })
    }

    fn agent(&mut self, Wanted { spec, base, .. }: Wanted<'a>) -> Result<AnyAgent, SetupError> {
        let spec = spec.trim();
        let first = self.alone(spec, base)?;
        let mut others = Vec::new();
        for name in chain(spec, self.choices)?.into_iter().skip(1) {
            let in_chain = |error| SetupError::new(format!("a fallback of `{spec}`: {error}"));
            others.push(self.alone(name, base).map_err(in_chain)?);
        }
        if others.is_empty() {
            return Ok(first);
        }
        Ok(AnyAgent::new(others.into_iter().fold(Fallback::new(first), Fallback::or)))
    }

    fn alone(&mut self, spec: &'a str, base: &'a Path) -> Result<AnyAgent, SetupError> {
        let base = self.choices.base_of(spec, base);
        if let Some(agent) = self.built.get(&(spec, base)) {
            return Ok(agent.clone());
        }
        let mut choices = self.choices.clone();
        choices.record = choices.record.map(|file| self.choices.base.join(file));
        choices.url = choices.url.filter(|_| self.redirected.contains(&spec));
        choices.base = base.to_owned();
        choices.sandbox = choices.sandbox.or(self.sandboxed.contains(spec).then_some(true));
        choices.commands.extend_from_slice(&self.commands);
        let agent = match self.choices.agents.get(spec) {
            Some(settings) => limited(build_or_keyless(Some(spec), settings, &choices)?, settings),
            None => {
                let settings = Settings { backend: spec.to_owned(), ..Settings::default() };
                build_or_keyless(None, &settings, &choices)?
            }
        };
        self.built.insert((spec, base), agent.clone());
        Ok(agent)
    }
}

/// A dry run calls nobody, so there a model API does without its credentials.
fn build_or_keyless(
    name: Option<&str>,
    settings: &Settings,
    choices: &Choices,
) -> Result<AnyAgent, SetupError> {
    let error = match (build(name, settings, choices), name) {
        (Ok(agent), _) => return Ok(agent),
        (Err(error), Some(name)) => SetupError::new(format!("agent `{name}`: {error}")),
        (Err(error), None) => error,
    };
    let mut keyless = Settings { key_env: Some(String::new()), ..settings.clone() };
    keyless.headers.clear();
    let Some(Ok(agent)) = choices.is_dry_run.then(|| build(name, &keyless, choices)) else {
        return Err(error);
    };
    if let Some(warn) = choices.warn {
        warn(&format!("a real run would not start: {error}"));
    }
    Ok(agent)
}

fn limited(agent: AnyAgent, settings: &Settings) -> AnyAgent {
    if settings.max_concurrent.is_none() && settings.requests_per_minute.is_none() {
        return agent;
    }
    let mut agent = Limited::new(agent);
    if let Some(attempts) = settings.max_concurrent {
        agent = agent.max_concurrent(attempts.get());
    }
    if let Some(requests) = settings.requests_per_minute {
        agent = agent.requests_per_minute(requests.get());
    }
    AnyAgent::new(agent)
}

/// An agent and then its fallbacks, each followed by its own, and each once.
fn chain<'a>(spec: &'a str, choices: &'a Choices) -> Result<Vec<&'a str>, SetupError> {
    let mut chain = Vec::new();
    follow(spec, choices, &mut Vec::new(), &mut chain)?;
    Ok(chain)
}

fn follow<'a>(
    name: &'a str,
    choices: &'a Choices,
    path: &mut Vec<&'a str>,
    chain: &mut Vec<&'a str>,
) -> Result<(), SetupError> {
    if let Some(start) = path.iter().position(|earlier| *earlier == name) {
        let cycle = path[start..].join("` to `");
        return Err(SetupError::new(format!(
            "the agents fall back in a cycle, from `{cycle}` to `{name}`; remove one `fallback`"
        )));
    }
    if chain.contains(&name) {
        return Ok(());
    }
    chain.push(name);
    path.push(name);
    for next in choices.agents.get(name).into_iter().flat_map(|named| &named.fallback) {
        if !choices.agents.contains_key(next) {
            let unknown =
                wording::unknown("agent", next, choices.agents.keys().map(String::as_str));
            return Err(SetupError::new(format!(
                "agent `{name}`: `fallback` takes the names of [agents.NAME] tables: {unknown}"
            )));
        }
        follow(next, choices, path, chain)?;
    }
    path.pop();
    Ok(())
}
