//! The same workflow in the form that OpenFn's command line loads: `steps`, each with its `next`.

use anyhow::Result;
use serde::Serialize;

use super::app::Keyed;
use crate::workflow_builder::Design;

pub(super) const FILE: &str = "workflow.json";

#[derive(Serialize)]
struct Plan<'a> {
    options: Options<'a>,
    workflow: Workflow<'a>,
}

#[derive(Serialize)]
struct Options<'a> {
    start: &'a str,
}

#[derive(Serialize)]
struct Workflow<'a> {
    id: String,
    name: &'a str,
    steps: Vec<Step<'a>>,
}

#[derive(Serialize)]
struct Step<'a> {
    id: &'a str,
    #[serde(flatten)]
    work: Work<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<Keyed<&'a str, Edge>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Work<'a> {
    Trigger {
        r#type: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        cron_expression: Option<&'a str>,
        enabled: bool,
    },
    Job {
        name: &'a str,
        adaptor: &'a str,
        expression: &'a str,
    },
}

#[derive(Serialize)]
struct Edge {
    condition: String,
}

/// The text of workflow.json. `code` holds a body for each step.
pub(super) fn json<'a>(design: &'a Design, code: impl Iterator<Item = &'a str>) -> Result<String> {
    let start = design.trigger();
    let trigger = Step {
        id: start,
        work: Work::Trigger {
            r#type: start,
            cron_expression: design.cron.as_deref(),
            enabled: false,
        },
        next: design
            .steps
            .first()
            .map(|first| Keyed(vec![(&*first.id, Edge { condition: "always".to_owned() })])),
    };
    let jobs = design.steps.iter().zip(code).map(|(step, expression)| Step {
        id: &step.id,
        work: Work::Job { name: &step.name, adaptor: &step.adaptor, expression },
        next: next(design, &step.id),
    });
    let workflow = Workflow {
        id: slug(&design.name),
        name: &design.name,
        steps: [trigger].into_iter().chain(jobs).collect(),
    };
    Ok(serde_json::to_string_pretty(&Plan { options: Options { start }, workflow })? + "\n")
}

fn next<'a>(design: &'a Design, source: &str) -> Option<Keyed<&'a str, Edge>> {
    let edges = design.steps.iter().filter_map(|step| {
        let link = step.links().find(|link| link.step == source)?;
        let condition = design.expression(link).unwrap_or_else(|| link.on.condition().to_owned());
        Some((&*step.id, Edge { condition }))
    });
    Some(Keyed(edges.collect())).filter(|edges| !edges.0.is_empty())
}

fn slug(name: &str) -> String {
    let words: Vec<&str> =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "workflow".to_owned() } else { words.join("-").to_lowercase() }
}
