//! Works out which agent each task has, from `--agent-for`, the config's `[tasks]` and `--agent`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use preflow_agents::Wanted;
use preflow_core::flow::Params;
use preflow_core::flow::table::Flow;
use preflow_engine::run::route_path;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::failure::Failure;

/// One `--agent-for`. A stored run keeps it, so its JSON is a stored format.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Route {
    pub(super) task: String,
    pub(super) agent: String,
    /// Where a relative path in `agent` starts.
    pub(super) base: Option<PathBuf>,
}

impl FromStr for Route {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('=').map(|(task, agent)| (task.trim(), agent.trim())) {
            Some((task, agent)) if !task.is_empty() && !agent.is_empty() => {
                Ok(Self { task: task.to_owned(), agent: agent.to_owned(), base: None })
            }
            _ => Err("expected TASK=AGENT, such as review=anthropic:MODEL"),
        }
    }
}

impl Route {
    pub(super) fn wanted(&self) -> Wanted<'_> {
        let base = self.base.as_deref().unwrap_or(Path::new("."));
        Wanted { spec: &self.agent, base, is_default: false }
    }
}

/// A flow, and the agent tasks of it that can run.
pub(crate) struct Tasks {
    pub(super) flow: &'static Flow,
    paths: Vec<String>,
}

impl Tasks {
    /// Those of any run.
    pub(crate) fn all(flow: &'static Flow) -> Self {
        let tasks = flow.all_tasks().into_iter().filter(|found| found.task.is_agent());
        Self { flow, paths: tasks.map(|found| found.path).collect() }
    }

    /// Those of these paths.
    pub(crate) fn only(flow: &'static Flow, paths: Vec<String>) -> Self {
        Self { flow, paths }
    }

    /// Those that a run's parameters leave.
    pub(crate) fn of(params: &Params) -> Self {
        let (mut tasks, dropped) = (Self::all(params.flow()), params.expanded().dropped());
        let dropped = std::collections::HashSet::<_>::from_iter(dropped.iter().map(String::as_str));
        tasks.paths.retain(|path| !outwards(path).any(|it| dropped.contains(it)));
        tasks
    }

    /// Each task, with the agent of its own if it has one. An option wins over the config. Within either the
    /// nearer name holds, or else the later.
    pub(super) fn routed<'a>(
        &self,
        options: &'a [Route],
        config: Option<&'a Config>,
    ) -> Vec<(String, Option<Wanted<'a>>)> {
        let of_option =
            |route: &'a Route| Some((route_path(&[self.flow], &route.task).ok()?, route.wanted()));
        let options = Vec::from_iter(options.iter().filter_map(of_option));
        let tables = config.into_iter().flat_map(|config| config.tasks.of(self.flow));
        let tables = Vec::from_iter(tables.map(|(path, agent)| {
            (path, Wanted { spec: &agent.value, base: &agent.folder, is_default: false })
        }));
        let own = |path: &str| {
            [&options, &tables].into_iter().find_map(|routes| {
                let named = |name| routes.iter().rfind(|(known, _)| known == name);
                outwards(path).find_map(named).map(|&(_, wanted)| wanted)
            })
        };
        self.paths.iter().map(|path| (path.clone(), own(path))).collect()
    }
}

/// Rejects an option that names a task of none of the flows.
pub(super) fn check(options: &[Route], flows: &[Tasks]) -> Result<(), Failure> {
    let flows = Vec::from_iter(flows.iter().map(|tasks| tasks.flow));
    Ok(options.iter().try_for_each(|route| route_path(&flows, &route.task).map(drop))?)
}

/// A path, and then those of the calls that it is in.
fn outwards(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0))
}
