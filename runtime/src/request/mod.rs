//! Writes what an agent is sent: the prompt and its frames, then the sections that no override can remove.

mod sections;
mod text;

use std::path::PathBuf;
use std::sync::Arc;

use preflow_prompt::Frame;
use serde_json::Value;

pub(crate) use self::text::{append, fenced, repair_message, repair_section};
use crate::agent::Request;
use crate::attempt::Stage;
use crate::report::Expected;
use crate::schedule::Job;
use crate::table::{Kind, Task};
use crate::{prompts, secret};

/// The request for a job, and what the reply has to be.
pub(crate) fn compose<'a>(
    stage: &'a Stage,
    job: &Job,
    dir: Option<PathBuf>,
) -> Result<(Request, Expected<'a>), String> {
    let flow = stage.given.flow();
    let node = flow.node(job.node);
    let task = node.task().unwrap_or(&Task::AGENT);
    let set = stage.prompts.set(flow)?;
    let prompt = (set.task(flow.layout().task_number[job.node as usize] as usize))
        .ok_or_else(|| format!("`{}` has no prompt", node.name))?;
    let expected = Expected {
        key: task.owns.map(|key| (flow.slot(key).name, flow.contract(key))),
        optional: task.optional,
        planning: task.planner.then(|| stage.planning()),
        reports: prompt.frontmatter.report(),
    };
    let briefing = job.briefing.as_deref().cloned().unwrap_or_default();
    let progress = &briefing.progress;

    let globals = stage.given.values();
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
    let sections = sections::Sections { flow, set, task, job, briefing: &briefing, expected };
    sections.write(&mut brief);

    // A request is kept for as long as its agent takes, and thousands may be open at once.
    let exact = |text| String::from(stage.redactor.text(text).into_boxed_str());
    let secrets =
        stage.given.secrets().map(|(name, value)| (secret::variable(name), value.clone()));
    let request = Request {
        run: stage.run.clone(),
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
