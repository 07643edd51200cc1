//! Puts a design and the code of its jobs together as a workflow for OpenFn's app.

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_saphyr::LitStr;

use crate::workflow_builder::{Design, Link, Step};
use crate::workflow_check::Analysis;
use crate::workflow_check::project::Project;
use crate::workflow_check::usage::{self, StateUsage};

pub(super) const FILE: &str = "workflow.yaml";

#[derive(Serialize)]
struct Workflow<'a> {
    name: &'a str,
    jobs: Keyed<&'a str, Job<'a>>,
    triggers: Keyed<&'a str, Trigger<'a>>,
    edges: Keyed<String, Edge<'a>>,
}

#[derive(Serialize)]
struct Job<'a> {
    name: &'a str,
    adaptor: &'a str,
    body: LitStr<'a>,
}

#[derive(Serialize)]
struct Trigger<'a> {
    r#type: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    cron_expression: Option<&'a str>,
    enabled: bool,
}

#[derive(Serialize)]
struct Edge<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    source_trigger: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source_job: Option<&'a str>,
    target_job: &'a str,
    condition_type: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    condition_expression: Option<String>,
    enabled: bool,
}

/// A map that keeps its order.
pub(super) struct Keyed<K, V>(pub Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Keyed<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// The text of workflow.yaml. `code` holds a body for each step.
pub(super) fn yaml<'a>(design: &'a Design, code: impl Iterator<Item = &'a str>) -> Result<String> {
    let kind = design.trigger();
    let jobs = design.steps.iter().zip(code).map(|(step, code)| {
        (&*step.id, Job { name: &step.name, adaptor: &step.adaptor, body: LitStr(code) })
    });
    // Nothing runs until a person has read the workflow and turned its trigger on.
    let trigger = Trigger { r#type: kind, cron_expression: design.cron.as_deref(), enabled: false };
    let first = design.steps.iter().take(1).map(|step| edge(design, None, step));
    let links = design
        .steps
        .iter()
        .flat_map(|step| step.links().map(move |link| edge(design, Some(link), step)));
    let edges = first.chain(links);
    Ok(serde_saphyr::to_string(&Workflow {
        name: &design.name,
        jobs: Keyed(jobs.collect()),
        triggers: Keyed(vec![(kind, trigger)]),
        edges: Keyed(edges.collect()),
    })?)
}

/// Checks the very text that would be saved.
pub(crate) fn observe<'a>(
    design: &'a Design,
    code: impl Iterator<Item = &'a str>,
) -> Result<(Analysis, Vec<StateUsage>)> {
    Ok(usage::observe(&Project::from_text(FILE, &yaml(design, code)?)?)?)
}

/// The edge `link` to `step`, or else the trigger's.
fn edge<'a>(design: &Design, link: Option<&'a Link>, step: &'a Step) -> (String, Edge<'a>) {
    let trigger = design.trigger();
    let condition_expression = link.and_then(|link| design.expression(link));
    let condition_type = match link {
        None => "always",
        Some(_) if condition_expression.is_some() => "js_expression",
        Some(link) => link.on.condition(),
    };
    let source_job = link.map(|link| &*link.step);
    let source_trigger = source_job.is_none().then_some(trigger);
    let edge = Edge {
        source_trigger,
        source_job,
        target_job: &step.id,
        condition_type,
        condition_expression,
        enabled: true,
    };
    (format!("{}->{}", source_job.unwrap_or(trigger), step.id), edge)
}
