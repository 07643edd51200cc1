//! `ask`: a task that a person does. It waits until it has a value that fits, and makes an attempt only to `check` one.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::{Answer, Done, InstanceId, Scheduler, TaskResult};
use crate::flow::table::{Flow, SlotId, Task};
use crate::types::{SharedValue, TaskId, Wait, wording};

/// The most of an answer that stands as the summary of a task with no key.
const MAX_SUMMARY: usize = 200;

impl Scheduler {
    /// The next task that has begun to wait for a value and still does, with what it waits for.
    pub fn poll_question(&mut self) -> Option<(TaskId, Wait)> {
        loop {
            let instance = self.questions.pop_front()?;
            if let Some(wait) = self.wait_of(instance) {
                return Some((self.id(instance), wait.clone()));
            }
        }
    }

    fn wait_of(&self, instance: InstanceId) -> Option<&Wait> {
        self.instance(instance)
            .progress
            .as_ref()?
            .wait
            .as_ref()
            .filter(|_| self.is_waiting(instance))
    }

    /// What has come of the answer that a task was just given, unless its `check` has yet to say.
    pub fn verdict(&self, instance: InstanceId) -> Option<Result<(), String>> {
        let is_checked =
            self.node(instance).task().is_some_and(|it| it.ask.and(it.check).is_some());
        match self.wait_of(instance) {
            Some(Wait::Value { faults, .. }) => Some(Err(refusal(&self.id(instance), faults))),
            _ if is_checked && self.result(instance).is_none() => None,
            _ => Some(Ok(())),
        }
    }

    /// Goes on with the answer that the task has, or else asks for one.
    pub(super) fn ask(&mut self, instance: InstanceId, task: &Task) {
        let (flow, progress) = (self.flow_of(instance), self.progress(instance));
        let (answer, wait) = (progress.value.clone(), progress.wait.clone());
        match (answer.and_then(|answer| self.done_with(flow, task, *answer)), wait) {
            (Some(_), _) if task.check.is_some() => self.queue(instance, task),
            (Some(done), _) => self.end(instance, TaskResult::Done(done)),
            (None, Some(Wait::Value { faults, .. })) => self.wait_for_value(instance, task, faults),
            (None, _) => self.wait_for_value(instance, task, Vec::new()),
        }
    }

    /// The answer that an attempt is to `check`.
    pub(super) fn answer_to_check(
        &self,
        instance: InstanceId,
        task: &Task,
    ) -> Option<Arc<SharedValue>> {
        let answer = self.instance(instance).progress.as_ref()?.value.as_deref()?;
        self.done_with(self.flow_of(instance), task, answer.clone())?.value
    }

    pub(super) fn wait_for_value(
        &mut self,
        instance: InstanceId,
        task: &Task,
        faults: Vec<String>,
    ) {
        let flow = self.flow_of(instance);
        let reads = self.reads(instance, task);
        let question = match self.question(instance, task, &reads) {
            Ok(question) => question,
            Err(cause) => return self.fail(instance, cause),
        };
        let named = task.reads.iter().zip(reads).filter_map(|(read, value)| {
            Some((read.name(flow), self.redactor.strings(value?.json().clone())))
        });
        let (schema, optional) = (Arc::new(schema(flow, task)), task.optional);
        self.wait(
            instance,
            Wait::Value { question, schema, reads: Arc::new(named.collect()), optional, faults },
            Vec::new(),
        );
        self.questions.push_back(instance);
    }

    /// Turns what a person gave into the value that is to be recorded, or lists its faults.
    pub(super) fn checked_answer(
        &self,
        flow: &Flow,
        task: &Task,
        answer: Answer,
    ) -> Result<Answer, Vec<String>> {
        let value = match (task.owns, answer) {
            (None, Answer::Text(text)) => text.into(),
            (None, Answer::Approve) => "".into(),
            (Some(key), Answer::Text(text)) => {
                let value = flow.parse_typed(key, text).map_err(|why| {
                    let (name, shape) = (flow.slot(key).name, flow.contract(key).shown());
                    vec![format!("{name}: expected {shape}, written as JSON: {why}")]
                })?;
                self.accept(flow, key, self.redactor.json(value))?.json().clone()
            }
            (Some(key), Answer::Value(value)) => self.accept(flow, key, value)?.json().clone(),
            (_, other) => return Ok(other),
        };
        Ok(Answer::Value(value))
    }

    /// `None` if the key's type has changed since the answer was recorded.
    fn done_with(&self, flow: &Flow, task: &Task, answer: Value) -> Option<Done> {
        Some(match task.owns {
            Some(key) => Done {
                value: Some(Arc::new(self.accept(flow, key, answer).ok()?)),
                ..Done::default()
            },
            None => {
                let line = answer.as_str().and_then(|text| text.trim().lines().next());
                Done {
                    summary: wording::shorten(line.unwrap_or_default(), MAX_SUMMARY),
                    ..Done::default()
                }
            }
        })
    }

    fn accept(&self, flow: &Flow, key: SlotId, value: Value) -> Result<SharedValue, Vec<String>> {
        flow.contract(key).accept_answer(flow.slot(key).name, value, &self.redactor)
    }
}

fn schema(flow: &Flow, task: &Task) -> Value {
    task.owns.map_or_else(|| Map::new().into(), |key| flow.description(key).schema.clone())
}

pub(super) fn refusal(task: &TaskId, faults: &[String]) -> String {
    format!("the answer for `{task}` does not fit, and it goes on waiting:\n{}", faults.join("\n"))
}
