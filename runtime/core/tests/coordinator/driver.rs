//! A driver that keeps the journal and the events in memory.

use std::iter::from_fn;
use std::sync::Arc;
use std::time::SystemTime;

use preflow_core::coordinator::journal::{History, TimedEntry};
use preflow_core::coordinator::{AttemptEvent, Coordinator, RunOptions};
use preflow_core::flow::Params;
use preflow_core::flow::table::Codec;
use preflow_core::schedule::{AttemptResult, Done};
use preflow_core::types::SharedValue;
use serde_json::{Value, json};

pub(crate) struct Driver {
    pub(crate) coordinator: Coordinator,
    pub(crate) params: Params,
    pub(crate) journal: Vec<TimedEntry>,
}

impl Driver {
    pub(crate) fn start() -> Self {
        Self::start_with(Codec::of::<Vec<String>>())
    }

    pub(crate) fn start_with(notes: Codec) -> Self {
        Self::open(crate::flows::params(notes))
    }

    pub(crate) fn open(params: Params) -> Self {
        let (run, options) = ("run".parse().unwrap(), RunOptions::default());
        let coordinator = Coordinator::open(run, &params, options, None, true).unwrap();
        Self { coordinator, params, journal: Vec::new() }
    }

    /// Finishes `draft`, after which `publish` waits for approval.
    pub(crate) fn until_waiting(mut self) -> Self {
        let draft = self.coordinator.poll_start().unwrap();
        let done =
            Done { value: Some(Arc::new(SharedValue::new(json!(["Tides."])))), ..Done::default() };
        self.coordinator
            .handle_attempt_event(draft, AttemptEvent::Ended(AttemptResult::Done(done)));
        self.commit();
        assert!(self.coordinator.awaits_answers());
        self
    }

    /// Stores the new entries, and returns the kinds of those and of the new events.
    pub(crate) fn commit(&mut self) -> (Vec<String>, Vec<String>) {
        let now = SystemTime::UNIX_EPOCH;
        let entries: Vec<_> = from_fn(|| self.coordinator.poll_entry(now)).collect();
        let kind = |entry: Value| entry.as_object().unwrap().keys().next().unwrap().clone();
        let kinds = entries.iter().map(|timed| kind(json!(timed.entry))).collect();
        self.journal.extend(entries);
        let events = from_fn(|| self.coordinator.poll_event(now));
        (kinds, events.map(|event| json!(event)["event"].as_str().unwrap().to_owned()).collect())
    }

    pub(crate) fn history(&self) -> History {
        History::read(self.journal.clone()).unwrap()
    }
}
