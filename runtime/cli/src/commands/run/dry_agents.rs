//! What `--dry-run` says of each task's agent, model and tools.

use preflow_core::flow::Params;
use preflow_engine::agent::AnyAgent;
use preflow_engine::run::{DryRun, DryTask};
use serde::Serialize;

use crate::config::Config;
use crate::failure::Failure;
use crate::home::Home;
use crate::options::agent::{AgentArgs, Purpose};
use crate::options::routes::Tasks;
use crate::terminal::{output, sanitize};

/// The run's agent, as far as it can be built. A dry run needs none, so what is wrong with one is a warning.
pub(super) fn agent(
    args: &AgentArgs,
    params: &Params,
    config: &Config,
    home: &Home,
) -> Result<Option<AnyAgent>, Failure> {
    let tasks = [Tasks::of(params)];
    args.check_routes(&tasks)?;
    Ok(args.build(args, &tasks, config, home, Purpose::DryRun).map_or_else(
        |failure| {
            output::warn(&format!("a real run would not start: {}", failure.message));
            None
        },
        |mut agents| agents.pop().flatten(),
    ))
}

/// Shows the warnings that a real run would, and then fails as it would.
pub(super) fn report(dry: &DryRun) -> Result<(), Failure> {
    dry.warnings.iter().for_each(|warning| output::warn(warning));
    if dry.errors.is_empty() { Ok(()) } else { Err(Failure::usage(dry.errors.join("\n"))) }
}

/// What is known of who does a task, and with what.
#[derive(Serialize)]
pub(super) struct Given<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<&'a [String]>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rust_tools: Vec<&'static str>,
}

impl<'a> Given<'a> {
    pub(super) fn of(task: &'a DryTask) -> Self {
        let assessment = task.assessment.as_ref();
        Self {
            agent: assessment.and_then(|it| it.agent.as_deref()),
            model: assessment.and_then(|it| it.model.as_deref()),
            tools: assessment.and_then(|it| it.tools.as_deref()),
            rust_tools: task.rust_tools.iter().map(|tool| tool.name).collect(),
        }
    }

    /// A line to put under the task's own, or nothing.
    pub(super) fn line(&self) -> String {
        let tools = self.tools.map(|it| if it.is_empty() { "none".into() } else { it.join(", ") });
        let parts = [
            self.agent.map(|agent| format!("agent: {agent}")),
            self.model.map(|model| format!("model: {model}")),
            tools.map(|tools| format!("tools: {tools}")),
            self.rust_tools.first().map(|_| format!("Rust tools: {}", self.rust_tools.join(", "))),
        ];
        match Vec::from_iter(parts.into_iter().flatten()).join("; ") {
            text if text.is_empty() => text,
            text => format!("     {}\n", sanitize::line(&text)),
        }
    }
}
