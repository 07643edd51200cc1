//! What a run needs besides its values and prompts: an agent and secrets.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ask;
use crate::agent::AnyAgent;
use crate::cli::prompts::Source;
use crate::cli::{Config, Failure, Home, agent, values};
use crate::given::{Blocks, Given};
use crate::resolve::Resolved;
use crate::{Budget, Secret, secret};

/// The choices that a resume repeats unless it is given others. Their JSON is a stored format.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Kept {
    #[serde(flatten)]
    pub(super) agent: agent::Choice,
    pub(super) config: Option<PathBuf>,
    pub(super) prompts: Source,
    pub(super) record: Option<PathBuf>,
}

impl Kept {
    pub(super) fn to_json(&self) -> Result<Value, Failure> {
        serde_json::to_value(self).map_err(Failure::usage)
    }

    /// The agent, if the run needs one. One that the user has just named is checked in any case.
    pub(super) fn agent(
        &self,
        given: &Given,
        sitting: &super::SittingArgs,
        budget: Budget,
        config: &Config,
        home: &Home,
    ) -> Result<Option<AnyAgent>, Failure> {
        self.require_agent(given, config)?;
        if first_agent_task(given).is_none() && !sitting.agent.is_made() {
            return Ok(None);
        }
        self.agent.build(config, home, self.record.as_deref(), budget.cost.is_some())
    }

    /// Refuses a run that needs an agent and has none, which is best known before a secret is typed.
    pub(super) fn require_agent(&self, given: &Given, config: &Config) -> Result<(), Failure> {
        let unserved = first_agent_task(given).filter(|_| !self.agent.is_made());
        unserved.map_or(Ok(()), |task| Err(agent::missing(task, config)))
    }
}

/// Takes each secret from its variable, or else asks for it on a terminal. A resume has just those
/// that the run had `before`, since a condition may test for one.
pub(super) fn gather_secrets(given: &mut Given, before: Option<&Blocks>) -> Result<(), Failure> {
    let flow = given.flow();
    for (id, slot) in values::secrets(flow) {
        let required = !slot.is_optional() || before.is_some_and(|before| before.had_secret(slot));
        if before.is_some() && !required {
            continue;
        }
        match values::secret_from_environment(slot).or_else(|| ask::secret(slot, required)) {
            Some(text) => given.set_secret(id, Secret::new(text)),
            None if !required => {}
            None => {
                let (name, variable) = (slot.name, secret::variable(slot.name));
                let program = flow.name;
                return Err(Failure::usage(format!(
                    "`{program}` needs the secret input `{name}`: set {variable}"
                )));
            }
        }
    }
    Ok(())
}

fn first_agent_task(given: &Given) -> Option<&'static str> {
    Resolved::new(given.flow(), &given.known()).first_agent_task(given.flow())
}
