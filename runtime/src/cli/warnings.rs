//! Prints on stderr the warnings that programs and the runtime send to `tracing`, and where tasks panic.

use std::backtrace::Backtrace;
use std::backtrace::BacktraceStatus::Captured;
use std::fmt::{Debug, Write};
use std::{panic, thread};

use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Metadata, Subscriber, span};

/// The back ends report these crates' faults in their own words.
const QUIET: &[&str] =
    &["agent_client_protocol", "hyper", "hyper_util", "reqwest", "rmcp", "rustls"];

pub(super) fn install() {
    // The binary's own subscriber, if it has set one, stays.
    let _ = tracing::subscriber::set_global_default(Warnings);

    // Off this thread, a panic is a task's. Its message may hold an agent's text or a secret, and is
    // shown without either as the cause of that task's failure.
    let (main, usual) = (thread::current().id(), panic::take_hook());
    panic::set_hook(Box::new(move |panic| match panic.location() {
        Some(place) if thread::current().id() != main => {
            let trace = Some(Backtrace::capture()).filter(|trace| trace.status() == Captured);
            let trace = trace.map(|trace| format!("\n{trace}")).unwrap_or_default();
            super::output::warn(&format!("panic at {place}{trace}"));
        }
        _ => usual(panic),
    }));
}

struct Warnings;

impl Subscriber for Warnings {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        let origin = metadata.target().split("::").next().unwrap_or_default();
        metadata.is_event() && *metadata.level() <= Level::WARN && !QUIET.contains(&origin)
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(LevelFilter::WARN)
    }

    fn event(&self, event: &Event<'_>) {
        let (mut message, mut fields) = (String::new(), String::new());
        event.record(&mut |field: &Field, value: &dyn Debug| {
            let _ = match field.name() {
                "message" => write!(message, "{value:?}"),
                name => write!(fields, " {name}={value:?}"),
            };
        });
        super::output::warn(&(message + &fields));
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}

    fn enter(&self, _: &span::Id) {}

    fn exit(&self, _: &span::Id) {}
}
