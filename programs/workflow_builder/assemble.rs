//! Puts a design and the code of its jobs together as an OpenFn workflow.

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_saphyr::LitStr;

use super::{Design, Ending, Link, Step};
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
struct Keyed<K, V>(Vec<(K, V)>);

impl<K: Serialize, V: Serialize> Serialize for Keyed<K, V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

/// The text of workflow.yaml. `code` holds a body for each step.
pub(super) fn yaml<'a>(design: &'a Design, code: impl Iterator<Item = &'a str>) -> Result<String> {
    let kind = if design.cron.is_some() { "cron" } else { "webhook" };
    let jobs = design.steps.iter().zip(code).map(|(step, code)| {
        (&*step.id, Job { name: &step.name, adaptor: &step.adaptor, body: LitStr(code) })
    });
    // Nothing runs until a person has read the workflow and turned its trigger on.
    let trigger = Trigger { r#type: kind, cron_expression: design.cron.as_deref(), enabled: false };
    Ok(serde_saphyr::to_string(&Workflow {
        name: &design.name,
        jobs: Keyed(jobs.collect()),
        triggers: Keyed(vec![(kind, trigger)]),
        edges: Keyed(design.steps.iter().map(|step| edge(step, kind)).collect()),
    })?)
}

/// Checks the very text that would be saved.
pub(super) fn observe<'a>(
    design: &'a Design,
    code: impl Iterator<Item = &'a str>,
) -> Result<(Analysis, Vec<StateUsage>)> {
    Ok(usage::observe(&Project::from_text(FILE, &yaml(design, code)?)?)?)
}

fn edge<'a>(step: &'a Step, trigger: &'a str) -> (String, Edge<'a>) {
    let (condition_type, condition_expression) = match &step.after {
        None => ("always", None),
        Some(Link { on: Ending::Failure, .. }) => ("on_job_failure", None),
        Some(Link { condition: None, .. }) => ("on_job_success", None),
        // OpenFn tests an expression after a failure too.
        Some(Link { condition: Some(test), .. }) => {
            ("js_expression", Some(format!("!state.errors && ({})", test.trim())))
        }
    };
    let source_job = step.after.as_ref().map(|link| &*link.step);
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
