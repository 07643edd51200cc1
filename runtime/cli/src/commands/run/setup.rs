//! What a run needs besides its parameters and prompts: an agent and secrets.

use std::collections::HashSet;
use std::path::PathBuf;

use preflow_core::coordinator::journal::History;
use preflow_core::flow::{Params, ParamsJson};
use preflow_core::schedule::Answer;
use preflow_core::types::{Budget, Secret, TaskId};
use preflow_engine::agent::AnyAgent;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ask;
use crate::config::Config;
use crate::failure::Failure;
use crate::home::Home;
use crate::options::agent::{AgentArgs, Purpose};
use crate::options::prompts::Source;
use crate::options::routes::Tasks;
use crate::{options, params};

/// The options that a resume repeats unless it is given others. Their JSON is a stored format.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SavedOptions {
    #[serde(flatten)]
    pub(super) agent: AgentArgs,
    pub(super) config: Option<PathBuf>,
    pub(super) prompts: Source,
    pub(super) record: Option<PathBuf>,
}

impl SavedOptions {
    /// The JSON to store with the run.
    pub(super) fn store(&mut self, params: &Params, config: &Config) -> Result<Value, Failure> {
        self.agent.remember_sandbox(&Tasks::of(params), config);
        serde_json::to_value(self).map_err(Failure::usage)
    }

    /// The agent, if the run needs one. One that the user has just named is checked in any case.
    pub(super) fn agent(
        &self,
        params: &Params,
        invocation: &super::InvocationArgs,
        budget: Budget,
        config: &Config,
        home: &Home,
    ) -> Result<Option<AnyAgent>, Failure> {
        self.require_agent(params, invocation, config)?;
        let purpose =
            Purpose::Run { record: self.record.as_deref(), limits_cost: budget.limits_cost() };
        let tasks = [Tasks::of(params)];
        Ok(self.agent.build(&invocation.agent, &tasks, config, home, purpose)?.pop().flatten())
    }

    /// Takes back each request that waits for a person, if its task now has another agent and no reply is brought.
    pub(super) fn withdraw_requests(
        &self,
        history: &mut History,
        answers: &[(TaskId, Answer)],
        params: &Params,
        config: &Config,
    ) {
        let backends = self.agent.backends(&Tasks::of(params), config).into_iter();
        let manual = backends.filter(|(_, kind)| *kind == Some("manual"));
        let manual: HashSet<_> = manual.map(|(path, _)| path).collect();
        history.withdraw_requests(|task| {
            manual.contains(&*task.path()) || answers.iter().any(|(typed, _)| task.matches(typed))
        });
    }

    /// Rejects a run that needs an agent and has none. It is called before any secret is asked for.
    pub(super) fn require_agent(
        &self,
        params: &Params,
        invocation: &super::InvocationArgs,
        config: &Config,
    ) -> Result<(), Failure> {
        let tasks = Tasks::of(params);
        let unassigned =
            self.agent.backends(&tasks, config).into_iter().find(|(_, it)| it.is_none());
        invocation.agent.check_routes(&[tasks])?;
        unassigned.map_or(Ok(()), |(task, _)| Err(options::agent::no_agent_error(&task, config)))
    }
}

/// Takes each secret from its variable, or else asks for it on a terminal. A resume has just those
/// that the run had `before`, since a condition may test for one.
pub(in crate::commands) fn gather_secrets(
    params: &mut Params,
    before: Option<&ParamsJson>,
) -> Result<(), Failure> {
    let flow = params.flow();
    for (id, slot) in params::secrets(flow) {
        let required = !slot.is_optional() || before.is_some_and(|before| before.had_secret(slot));
        if before.is_some() && !required {
            continue;
        }
        match params::secret_from_environment(slot).or_else(|| ask::secret(slot, required)) {
            Some(text) => params.set_secret(id, Secret::new(text)),
            None if !required => {}
            None => return Err(Failure::usage(params::lacks_secret(flow, slot))),
        }
    }
    Ok(())
}
