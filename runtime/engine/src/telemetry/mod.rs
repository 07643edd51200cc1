//! Sends a run to OpenTelemetry over OTLP/HTTP, if the standard variables say where to.

mod export;
mod models;
mod spans;

use std::collections::HashMap;

use opentelemetry::Context;
use opentelemetry::propagation::TextMapPropagator;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use preflow_core::coordinator::journal::TimedEntry;

use self::export::Export;
use self::models::Models;
use self::spans::Spans;
use crate::run::Launch;
use crate::store::Journal;
use crate::sys::process::Env;

/// Shows a warning to the user.
pub type Warn = fn(&str);

/// Makes spans of all that the run records. Telemetry never stops a run: its errors go to `warn`.
///
/// It must be called on a tokio runtime.
pub fn observe(mut launch: Launch, warn: Warn) -> Launch {
    let env = Env::inherited();
    match Export::from_env(&env, warn) {
        Ok(None) => {}
        Ok(Some(export)) => {
            let models = Models::default();
            launch.settings.agent = launch.settings.agent.map(|agent| models.watch(agent));
            let spans = Spans::new(export.tracer(), parent(&env), &launch, models);
            let observed = |journal| Box::new(Observed { journal, spans, _export: export }) as _;
            launch.journal = launch.journal.map(observed);
        }
        Err(why) => warn(&format!("no spans are sent: {why}")),
    }
    launch
}

/// The span that started this process, such as a CI job's.
fn parent(env: &Env) -> Context {
    let header = |name: &str| Some((name.to_lowercase(), env.get(name)?.to_owned()));
    let headers: HashMap<_, _> =
        ["TRACEPARENT", "TRACESTATE"].into_iter().filter_map(header).collect();
    TraceContextPropagator::new().extract_with_context(&Context::new(), &headers)
}

/// The fields are dropped in order, so the run is free for others before the last spans are sent.
struct Observed {
    journal: Box<dyn Journal>,
    spans: Spans,
    _export: Export,
}

impl Journal for Observed {
    fn append(&mut self, entries: &[TimedEntry]) -> Result<(), String> {
        self.journal.append(entries).inspect_err(|why| self.spans.abort(why))?;
        entries.iter().for_each(|entry| self.spans.follow(entry));
        Ok(())
    }
}
