//! Turns a journal into spans by OpenTelemetry's GenAI conventions: one for each start or resume, and
//! under it one for each attempt. They hold no prompt, reply or value.

use std::collections::{HashMap, HashSet};
use std::time::SystemTime;

use opentelemetry::trace::{Span as _, Status as SpanStatus, TraceContextExt, Tracer};
use opentelemetry::{Context, KeyValue};
use opentelemetry_sdk::trace::{SdkTracer, Span};

use crate::agent::Usage;
use crate::journal::{Entry, Timed};
use crate::run::Launch;
use crate::table::Flow;
use crate::{RunId, State, Status, TaskId, wording};

/// The most characters of a failure's cause.
const CAUSE: usize = 500;

pub(super) struct Spans {
    tracer: SdkTracer,
    run: RunId,
    flow: &'static Flow,
    resumed: bool,
    provider: String,
    agent_tasks: HashSet<&'static str>,
    /// Holds the span of this sitting once it has begun, and until then its parent.
    context: Context,
    attempts: HashMap<TaskId, (Span, Usage)>,
}

impl Spans {
    pub(super) fn new(tracer: SdkTracer, context: Context, launch: &Launch) -> Self {
        let flow = launch.given.flow();
        let agent_tasks = flow.tasks().filter(|(_, task)| task.is_agent());
        Self {
            tracer,
            run: launch.id.clone(),
            flow,
            resumed: launch.history.is_some(),
            provider: provider(launch).to_owned(),
            agent_tasks: agent_tasks.map(|(id, _)| flow.node(id).name).collect(),
            context,
            attempts: HashMap::new(),
        }
    }

    pub(super) fn follow(&mut self, Timed { time, entry }: &Timed) {
        match entry {
            Entry::Opened(_) => self.open(*time),
            Entry::Started { task, attempt } => self.start(task, *attempt, *time),
            Entry::Spent { task, usage } => {
                self.attempts.get_mut(task).into_iter().for_each(|(_, sum)| *sum += *usage);
            }
            Entry::Replied { task, faults, .. } if !faults.is_empty() => {
                if let Some((span, _)) = self.attempts.get_mut(task) {
                    let faults = KeyValue::new("preflow.faults", faults.len() as i64);
                    span.add_event_with_timestamp("report_refused", *time, vec![faults]);
                }
            }
            Entry::Retrying { task, cause } => self.end(task, State::Failed, Some(cause), *time),
            Entry::Waiting { task, .. } => self.end(task, State::Waiting, None, *time),
            Entry::Finished { task, ending, .. } => {
                self.end(task, ending.state(), ending.reason().as_ref(), *time);
            }
            Entry::Closed { status, reason, .. } => self.close(*status, reason.as_deref(), *time),
            _ => {}
        }
    }

    /// Ends the spans of a run whose store has failed.
    pub(super) fn lose(&mut self, why: &str) {
        self.close(Status::Failed, Some(why), SystemTime::now());
    }

    fn open(&mut self, time: SystemTime) {
        let attributes = [
            KeyValue::new("gen_ai.workflow.name", self.flow.name),
            KeyValue::new("preflow.resumed", self.resumed),
        ];
        self.context =
            self.context.with_span(self.span("invoke_workflow", self.flow.name, attributes, time));
    }

    fn start(&mut self, task: &TaskId, attempt: u32, time: SystemTime) {
        let name = task.name().to_owned();
        let mut attributes = vec![
            KeyValue::new("preflow.task", task.to_string()),
            KeyValue::new("preflow.attempt", i64::from(attempt)),
        ];
        let operation = if self.agent_tasks.contains(task.name()) {
            attributes.push(KeyValue::new("gen_ai.agent.name", name));
            attributes.push(KeyValue::new("gen_ai.provider.name", self.provider.clone()));
            "invoke_agent"
        } else {
            attributes.push(KeyValue::new("gen_ai.tool.name", name));
            "execute_tool"
        };
        let span = self.span(operation, task.name(), attributes, time);
        self.attempts.insert(task.clone(), (span, Usage::default()));
    }

    fn span(
        &self,
        operation: &'static str,
        name: &str,
        attributes: impl IntoIterator<Item = KeyValue>,
        time: SystemTime,
    ) -> Span {
        let common = [
            KeyValue::new("gen_ai.operation.name", operation),
            KeyValue::new("gen_ai.conversation.id", self.run.to_string()),
        ];
        (self.tracer.span_builder(format!("{operation} {name}")))
            .with_start_time(time)
            .with_attributes(common.into_iter().chain(attributes))
            .start_with_context(&self.tracer, &self.context)
    }

    /// Ends a task's attempt. A task that never had one, such as a skipped one, is an event of the run.
    fn end(&mut self, task: &TaskId, state: State, reason: Option<&String>, time: SystemTime) {
        let standing = KeyValue::new("preflow.state", state.to_string());
        let Some((mut span, usage)) = self.attempts.remove(task) else {
            let event = if state == State::Waiting { "task_waiting" } else { "task_finished" };
            let attributes = vec![KeyValue::new("preflow.task", task.to_string()), standing];
            return self.context.span().add_event_with_timestamp(event, time, attributes);
        };
        span.set_attribute(standing);
        if !usage.is_zero() {
            let count = |tokens: u64| i64::try_from(tokens).unwrap_or(i64::MAX);
            span.set_attribute(KeyValue::new(
                "gen_ai.usage.input_tokens",
                count(usage.input_tokens),
            ));
            span.set_attribute(KeyValue::new(
                "gen_ai.usage.output_tokens",
                count(usage.output_tokens),
            ));
            span.set_attributes(usage.cost.map(|cost| KeyValue::new("preflow.cost", cost)));
        }
        if state == State::Failed {
            span.set_attribute(KeyValue::new("error.type", "task_failed"));
            span.set_status(SpanStatus::error(wording::shorten(
                reason.map_or("", |why| why),
                CAUSE,
            )));
        }
        span.end_with_timestamp(time);
    }

    fn close(&mut self, status: Status, reason: Option<&str>, time: SystemTime) {
        for task in Vec::from_iter(self.attempts.keys().cloned()) {
            self.end(&task, State::Pending, None, time);
        }
        let span = self.context.span();
        span.set_attribute(KeyValue::new("preflow.status", status.to_string()));
        if status == Status::Failed {
            span.set_attribute(KeyValue::new("error.type", "run_failed"));
            span.set_status(SpanStatus::error(
                reason.unwrap_or("a required task failed").to_owned(),
            ));
        }
        span.end_with_timestamp(time);
    }
}

/// The kind of back end, such as `anthropic` or `acp`, or the name that the config gives the agent.
fn provider(launch: &Launch) -> &str {
    let choice = launch.options.host["agent"].as_str().unwrap_or_default();
    choice.split_once(':').map_or(choice, |(kind, _)| kind).trim()
}
