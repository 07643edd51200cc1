//! Writes what an agent is sent: the prompt and its frames, then the sections that no override can remove.

use std::path::PathBuf;
use std::sync::Arc;

use preflow_prompt::Frame;
use serde_json::Value;

use super::sections::Sections;
use super::text::{append, fenced};
use super::{Expected, Request};
use crate::flow::Params;
use crate::flow::plan::Planning;
use crate::flow::prompts::{self, Prompts};
use crate::flow::table::{Kind, Task};
use crate::schedule::Job;
use crate::types::{Redactor, RunId, secret_variable};

/// The parts of a run that its requests are written from.
#[derive(Clone, Copy)]
pub struct RequestContext<'a> {
    /// The run.
    pub run: &'a RunId,
    /// Its inputs, traits and flags.
    pub params: &'a Params,
    /// Its prompts, with any overrides.
    pub prompts: &'a Prompts,
    /// Removes its secrets.
    pub redactor: &'a Redactor,
    /// What a planner is offered.
    pub planning: Planning<'a>,
}

/// The request for a job, and what the reply has to be.
pub fn compose<'a>(
    context: RequestContext<'a>,
    job: &Job,
    dir: Option<PathBuf>,
) -> Result<(Request, Expected<'a>), String> {
    let flow = context.params.flow();
    let node = flow.node(job.node);
    let task = node.task().unwrap_or(&Task::AGENT);
    let set = context.prompts.set(flow)?;
    let prompt = (set.task(flow.index().task_number[job.node as usize] as usize))
        .ok_or_else(|| format!("`{}` has no prompt", node.name))?;
    let expected = Expected {
        key: task.owns.map(|key| (flow.slot(key).name, flow.contract(key))),
        optional: task.optional,
        planning: task.planner.then_some(context.planning),
        reports: prompt.frontmatter.report(),
    };
    let agent_context = job.agent_context.as_deref().cloned().unwrap_or_default();
    let progress = &agent_context.progress;

    let globals = context.params.values();
    let last = progress.dialogue.last();
    let quoted = |text: &String| fenced("text", text).trim_end().into();
    let of_frames: [Option<Value>; 5] = [
        Some(node.name.into()),
        Some(prompt.frontmatter.label().unwrap_or(node.name).into()),
        progress.resumed.as_deref().map(Value::from),
        last.map(|last| &last.answer).map(quoted),
        last.map(|last| &last.summary).filter(|summary| !summary.is_empty()).map(quoted),
    ];
    // Were each item's request to hold the whole list, a `for` would cost the square of its length.
    let unlisted: Vec<usize> = (flow.outwards(job.node))
        .filter_map(|block| match &flow.node(block).kind {
            Kind::For { list, .. } => Some(list.read.slot() as usize),
            _ => None,
        })
        .collect();
    let frame = |frame| {
        prompts::render_frame(set.frame(frame), globals, &unlisted, |at| {
            of_frames.get(at)?.as_ref()
        })
    };

    let mut contract = prompts::render_task(&prompt.template, globals, &job.reads)?;
    if expected.reports {
        append(&mut contract, &frame(Frame::Report)?);
    }
    let mut brief = frame(Frame::Task)?;
    if progress.resumed.is_some() {
        append(&mut brief, &frame(Frame::Continuation)?);
    }
    let sections = Sections { flow, set, task, job, agent_context: &agent_context, expected };
    sections.write(&mut brief);

    // A request is kept for as long as its agent takes, and thousands may be open at once.
    let exact = |text| String::from(context.redactor.text(text).into_boxed_str());
    let secrets =
        context.params.secrets().map(|(name, value)| (secret_variable(name), value.clone()));
    let request = Request {
        run: context.run.clone(),
        program: flow.name.to_owned(),
        task: job.id.clone(),
        attempt: job.attempt,
        contract: exact(contract),
        brief: exact(brief),
        repairs: progress.repairs.clone(),
        report_schema: expected.schema(flow, job.node),
        dir,
        edits: task.edits,
        frontmatter: Arc::clone(&prompt.frontmatter),
        secrets: secrets.collect(),
    };
    Ok((request, expected))
}
