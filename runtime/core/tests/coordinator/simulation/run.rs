//! A stored run: each invocation begins from the journal's JSON, and ends at a stop, a crash or a signal.

use std::iter::from_fn;
use std::sync::Arc;
use std::time::SystemTime;

use preflow_core::coordinator::journal::{Entry, History, TimedEntry};
use preflow_core::coordinator::{AttemptEvent, Coordinator, RunOptions};
use preflow_core::flow::plan::Queued;
use preflow_core::flow::table::Flow;
use preflow_core::flow::{Params, ParamsJson};
use preflow_core::schedule::{AttemptResult, Done, Job};
use preflow_core::types::{RunId, Status, Summary};
use serde_json::json;

use super::witness::Witness;
use crate::rng::Rng;

pub(super) struct Run {
    pub(super) rng: Rng,
    /// From now on no attempt fails or asks, and nothing crashes.
    pub(super) lucky: bool,
    pub(super) journal: Vec<TimedEntry>,
    given: ParamsJson,
    witness: Witness,
}

impl Run {
    pub(super) fn new(mut rng: Rng) -> Self {
        let list = vec![true; [0, 1, 2, 2][rng.below(4)]];
        let given =
            json!({ "inputs": { "list": list }, "traits": {}, "flags": { "flag": rng.one_in(2) } });
        let given = serde_json::from_value(given).unwrap();
        Self { rng, lucky: false, journal: Vec::new(), given, witness: Witness::default() }
    }

    /// Makes one invocation, and gives its summary unless it crashed. The error is a refusal.
    pub(super) fn invoke(
        &mut self,
        flow: &'static Flow,
        options: RunOptions,
    ) -> Result<Option<Summary>, String> {
        let history =
            (!self.journal.is_empty()).then(|| History::read(self.journal.clone()).unwrap());
        let given = history.as_ref().map_or(&self.given, |history| &history.header.params);
        let params = Params::with_placeholders(flow, given).unwrap();
        let id: RunId = "run".parse().unwrap();
        let options = RunOptions { resume_command: Some("resume run".to_owned()), ..options };
        let mut coordinator = Coordinator::open(id.clone(), &params, options, history, true)
            .map_err(|refusal| refusal.to_string())?;
        let mut running = Vec::new();
        loop {
            let started = Vec::from_iter(from_fn(|| coordinator.poll_start()));
            self.commit(&mut coordinator);
            for instance in started {
                let job = coordinator.job(instance);
                self.witness.see_start(flow, &job);
                running.push((instance, job));
            }
            if running.is_empty() {
                break;
            }
            match self.rng.below(30) {
                0 if !self.lucky => return Ok(None),
                1 if !self.lucky => coordinator.handle_stop(None),
                _ => {}
            }
            let (instance, job) = running.swap_remove(self.rng.below(running.len()));
            let result = if coordinator.is_stopping() {
                AttemptResult::Interrupted
            } else {
                self.attempt(flow, &job)
            };
            coordinator.handle_attempt_event(instance, AttemptEvent::Ended(result));
        }
        coordinator.close();
        self.commit(&mut coordinator);
        let summary = coordinator.summary();
        self.witness.see_summary(flow, &summary);
        if summary.status != Status::Interrupted {
            let replayed = Coordinator::replay(id, flow, self.journal.clone()).unwrap();
            assert_eq!(replayed.summary(), summary, "a client of Temporal would see another end");
        }
        Ok(Some(summary))
    }

    fn commit(&mut self, coordinator: &mut Coordinator) {
        while let Some(TimedEntry { time, entry }) = coordinator.poll_entry(SystemTime::UNIX_EPOCH)
        {
            let entry: Entry =
                serde_json::from_str(&serde_json::to_string(&entry).unwrap()).unwrap();
            self.witness.see_entry(&entry);
            self.journal.push(TimedEntry { time, entry });
        }
    }

    fn attempt(&mut self, flow: &Flow, job: &Job) -> AttemptResult {
        let task = flow.node(job.node).task().unwrap();
        let may_be_unneeded =
            task.is_agent() && !task.planner && (task.optional || task.owns.is_none());
        match if self.lucky { usize::MAX } else { self.rng.below(14) } {
            luck @ 0..3 => {
                AttemptResult::Failed { cause: format!("bad luck {}", luck / 2), retry: luck == 0 }
            }
            3 | 4 if task.is_agent() => {
                let wait = json!({ "for": "answer", "questions": ["Which?"], "summary": "" });
                AttemptResult::Wait(serde_json::from_value(wait).unwrap())
            }
            5 | 6 if task.is_agent() => {
                AttemptResult::Later { request: "request.md".into(), repairs: vec![] }
            }
            7 if may_be_unneeded => AttemptResult::NotNeeded(String::new()),
            _ => {
                let value = json!({ "ok": self.lucky || self.rng.one_in(2), "count": 1 });
                let value =
                    task.owns.map(|key| Arc::new((flow.slot(key).codec.decode)(&value).unwrap()));
                let queue = if task.planner { self.queue(flow) } else { Vec::new() };
                AttemptResult::Done(Done { value, queue, ..Done::default() })
            }
        }
    }

    fn queue(&mut self, flow: &Flow) -> Vec<Queued> {
        let mut queue: Vec<Queued> = Vec::new();
        for (id, task) in flow.tasks().skip(1) {
            if !(task.optional && self.rng.one_in(3)) {
                let after = queue.iter().filter(|_| self.rng.one_in(4)).map(|q| q.task.clone());
                let (task, after) = (flow.node(id).name.to_owned(), after.collect());
                queue.push(Queued { task, after, note: String::new() });
            }
        }
        queue
    }
}
