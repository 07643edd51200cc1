//! Checks every task that can still run against its agent, before the first one starts.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use preflow_core::flow::plan::{GraphMode, Planning};
use preflow_core::flow::prompts::Prompts;
use preflow_core::flow::table::{Call, Read, Source};
use preflow_core::flow::{Expanded, Params};
use preflow_core::protocol::{RequestContext, outline};
use preflow_core::schedule::Focus;
use preflow_core::types::{Error, RunId, error, wording};

use crate::agent::{Agent, AnyAgent, Assess, Assessment};

/// What the agents of a run have said of its tasks, by their paths.
#[derive(Default)]
pub(crate) struct Readiness(pub(crate) Vec<(String, Assessment)>);

/// The run that is to be assessed.
pub(crate) struct Prospect<'a> {
    pub(crate) run: &'a RunId,
    pub(crate) params: &'a Params,
    pub(crate) prompts: &'a Prompts,
    pub(crate) dir: Option<&'a Path>,
    pub(crate) focus: Option<&'a Focus>,
}

impl Prospect<'_> {
    /// `ended` gives the paths of the tasks that will not run again.
    pub(crate) fn assess(
        &self,
        agent: Option<&AnyAgent>,
        ended: impl FnOnce() -> HashSet<String>,
    ) -> Result<Readiness, Error> {
        let mut readiness = Readiness::default();
        if let Some(assessor) = agent.and_then(Agent::assessor) {
            let mut walk =
                Walk { prospect: self, assessor, ended: ended(), readiness: &mut readiness };
            let params = self.focus.map_or(self.params, |focus| &focus.params);
            let expanded = self.focus.map_or_else(|| params.expanded(), Focus::expanded);
            walk.program(&expanded, params, self.dir.map(Path::to_owned), self.focus)?;
        }
        Ok(readiness)
    }
}

struct Walk<'a> {
    prospect: &'a Prospect<'a>,
    assessor: &'a dyn Assess,
    ended: HashSet<String>,
    readiness: &'a mut Readiness,
}

impl Walk<'_> {
    fn program(
        &mut self,
        expanded: &Expanded,
        params: &Params,
        dir: Option<PathBuf>,
        focus: Option<&Focus>,
    ) -> Result<(), Error> {
        let (Expanded { flow, resolved, .. }, Prospect { run, prompts, .. }) =
            (expanded, self.prospect);
        let (redactor, planning) =
            (params.redactor(), Planning { flow, resolved, mode: GraphMode::Typed });
        let outer = Some(self.prospect.params).filter(|_| !expanded.prefix.is_empty());
        let context = RequestContext { run, params, outer, prompts, redactor: &redactor, planning };
        let runs = |node| focus.map_or(!resolved.is_dropped(node), |focus| focus.node == node);
        for (node, task) in flow.tasks().filter(|&(node, _)| runs(node)) {
            // Which folder a `dir` will name is not known yet, and any will do to say that there is one.
            let dir = dir.clone().or_else(|| task.dir.as_ref().map(|_| ".".into()));
            let path = expanded.path(node);
            if let Some((call, inside)) = task.call.zip(expanded.calls.get(&node)) {
                self.program(inside, &passed(params, call), dir, None)?;
            } else if task.is_agent() && !self.ended.contains(&path) {
                let given = |(at, read): (usize, &Read)| {
                    params
                        .values()
                        .get(read.slot() as usize)
                        .or_else(|| focus?.reads.get(at))?
                        .clone()
                };
                let reads = Vec::from_iter(task.reads.iter().enumerate().map(given));
                let request =
                    outline(context, node, path.parse()?, &reads, dir).map_err(Error::Invalid)?;
                self.readiness.0.push((path, self.assessor.assess(&request, &flow.tools_of(task))));
            }
        }
        Ok(())
    }
}

/// A callee's parameters, as far as they are the caller's own passed on whole.
fn passed(caller: &Params, call: &Call) -> Params {
    let mut values = vec![None; call.flow().globals().len()];
    for (slot, argument) in call.filled() {
        if let Source::Path(path) = &argument.source
            && path.steps.is_empty()
        {
            values[slot as usize] =
                caller.values().get(path.read.slot() as usize).cloned().flatten();
        }
    }
    caller.of_callee(call, values)
}

impl Readiness {
    /// Refuses a run in which a task has no agent, or one that cannot give it what it needs.
    pub(crate) fn require(&self) -> Result<(), Error> {
        self.unassigned().map_or(Ok(()), Err)?;
        let errors = self.errors();
        if errors.is_empty() { Ok(()) } else { Err(Error::Invalid(errors.join("\n"))) }
    }

    fn unassigned(&self) -> Option<Error> {
        let (task, _) = self.0.iter().find(|(_, assessment)| assessment.is_unassigned)?;
        Some(error::no_agent(task))
    }

    pub(crate) fn errors(&self) -> Vec<String> {
        let errors = self.by_message(|assessment| &assessment.errors);
        errors.map(|(message, tasks)| format!("{tasks} cannot run: {message}")).collect()
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        let warnings = self.by_message(|assessment| &assessment.warnings);
        let warnings = warnings.map(|(message, tasks)| format!("warning: for {tasks}, {message}"));
        // Only a dry run gets this far without an agent.
        let unassigned = self.unassigned().map(|why| format!("warning: for a real run, {why}"));
        warnings.chain(unassigned).collect()
    }

    /// Each message once, with the tasks that it is about.
    fn by_message(&self, of: fn(&Assessment) -> &[String]) -> impl Iterator<Item = (&str, String)> {
        let mut tasks = BTreeMap::<_, Vec<_>>::new();
        for (task, assessment) in &self.0 {
            of(assessment).iter().for_each(|it| tasks.entry(it.as_str()).or_default().push(task));
        }
        tasks.into_iter().map(|(message, tasks)| (message, wording::list(tasks)))
    }
}
