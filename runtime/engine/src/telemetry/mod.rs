//! Sends runs to OpenTelemetry over OTLP/HTTP.

mod export;
mod models;
mod spans;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use opentelemetry::Context;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use preflow_core::coordinator::journal::TimedEntry;
use preflow_core::types::Error;

use self::export::Export;
use self::models::Models;
use self::spans::Spans;
use crate::run::{Launch, Observer, RunBuilder, Signature};
use crate::store::Journal;
use crate::sys::process::Env;

/// Shows a warning to the user.
pub type Warn = fn(&str);

/// Sends OpenTelemetry spans of the runs that it is given to: one for each start or resume, and under it one for
/// each attempt and call. They hold no prompt, reply or value.
///
/// Make one for the process. Its clones share a queue, and dropping the last waits until that is sent.
/// It never stops a run: a receiver that is down gives one warning through `tracing`.
#[derive(Clone)]
pub struct Telemetry {
    export: Option<Arc<Export>>,
    parent: Context,
}

impl Telemetry {
    /// Reads OpenTelemetry's standard variables. If `OTEL_EXPORTER_OTLP_ENDPOINT` and its `TRACES_` variant are
    /// unset, nothing is sent.
    ///
    /// # Errors
    ///
    /// [`Error::Invalid`] if the address is not one, or the protocol is gRPC.
    pub fn from_env() -> Result<Self, Error> {
        Self::for_library(None)
    }

    /// Sends to this URL, such as `http://localhost:4318/v1/traces`. The standard variables give the rest.
    ///
    /// # Errors
    ///
    /// As for [`from_env`](Self::from_env).
    pub fn with_endpoint(traces_url: &str) -> Result<Self, Error> {
        Self::for_library(Some(traces_url))
    }

    fn for_library(traces_url: Option<&str>) -> Result<Self, Error> {
        Self::new(traces_url, |warning| tracing::warn!("{warning}"))
            .map_err(|why| Error::Invalid(format!("no spans can be sent: {why}")))
    }

    fn new(traces_url: Option<&str>, warn: Warn) -> Result<Self, String> {
        let env = Env::inherited();
        // The span that started this process, such as a CI job's.
        let parent = parent(env.get("TRACEPARENT"), env.get("TRACESTATE"));
        Ok(Self { export: Export::new(traces_url, &env, warn)?.map(Arc::new), parent })
    }

    /// A clone whose runs are children of the span that a W3C `traceparent` header names, such as a request's.
    /// If the header is malformed, each run begins a trace of its own.
    #[must_use]
    pub fn with_parent(&self, traceparent: &str) -> Self {
        Self { export: self.export.clone(), parent: parent(Some(traceparent), None) }
    }

    /// Sends the spans that have ended, without waiting for the next batch.
    pub async fn flush(&self) {
        if let Some(export) = self.export.clone() {
            // It fails only if the runtime is shutting down.
            let _ = tokio::task::spawn_blocking(move || export.flush()).await;
        }
    }

    fn observer(self) -> Option<Observer> {
        let Self { export, parent } = self;
        let export = export?;
        Some(Box::new(move |launch: &mut Launch| {
            let models = Models::default();
            let routed = launch.settings.routes.iter_mut().map(|(_, agent)| agent);
            for agent in launch.settings.agent.iter_mut().chain(routed) {
                *agent = models.watch(agent.clone());
            }
            let spans = Spans::new(export.tracer(), parent, launch, models);
            let journal = launch.journal.take();
            launch.journal = Some(Box::new(Observed { journal, spans, _export: export }));
        }))
    }
}

impl fmt::Debug for Telemetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Telemetry").field("sends", &self.export.is_some()).finish_non_exhaustive()
    }
}

impl<S: Signature, T> RunBuilder<S, T> {
    /// Sends the run's spans. It needs no store.
    pub fn telemetry(self, telemetry: Telemetry) -> Self {
        self.with(|settings| settings.observer = telemetry.observer())
    }
}

#[cfg(feature = "sqlite")]
impl<S: Signature, T> crate::run::ResumeBuilder<S, T> {
    /// Sends the run's spans.
    pub fn telemetry(self, telemetry: Telemetry) -> Self {
        self.observed_by(telemetry.observer())
    }
}

/// For the command line, which goes on without spans if the variables are wrong.
pub fn observer(warn: Warn) -> Option<Observer> {
    let telemetry =
        Telemetry::new(None, warn).inspect_err(|why| warn(&format!("no spans are sent: {why}")));
    telemetry.ok()?.observer()
}

fn parent(traceparent: Option<&str>, tracestate: Option<&str>) -> Context {
    let headers = [("traceparent", traceparent), ("tracestate", tracestate)];
    let headers: HashMap<_, _> = headers
        .into_iter()
        .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())))
        .collect();
    TraceContextPropagator::new().extract_with_context(&Context::new(), &headers)
}

/// The fields are dropped in order, so the run is free for others before the last spans are sent.
struct Observed {
    journal: Option<Box<dyn Journal>>,
    spans: Spans,
    _export: Arc<Export>,
}

impl Journal for Observed {
    fn append(&mut self, entries: &[TimedEntry]) -> Result<(), String> {
        if let Some(journal) = &mut self.journal {
            journal.append(entries).inspect_err(|why| self.spans.abort(why))?;
        }
        entries.iter().for_each(|entry| self.spans.follow(entry));
        Ok(())
    }
}
