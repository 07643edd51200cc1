//! Prints on stderr the warnings that programs and the runtime send to `tracing`, and where tasks panic.

use std::backtrace::Backtrace;
use std::backtrace::BacktraceStatus::Captured;
use std::fmt::{Debug, Write};
use std::{panic, thread};

use tracing::field::Field;
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Metadata, Subscriber, span};

use super::output;

/// The back ends report these crates' errors themselves. Every other target is printed.
const IGNORED_CRATES: &[&str] = &["hyper", "hyper_util", "reqwest", "rustls"];

pub(crate) fn install() {
    // The binary's own subscriber, if it has set one, stays.
    let _ = tracing::subscriber::set_global_default(Warnings);

    // A panic on another thread is a task's. Its message may hold an agent's text or a secret, so only
    // its location is printed here. The task's failure shows the message, sanitized and redacted.
    let (main, default_hook) = (thread::current().id(), panic::take_hook());
    panic::set_hook(Box::new(move |panic| match panic.location() {
        Some(location) if thread::current().id() != main => {
            let trace = Some(Backtrace::capture()).filter(|trace| trace.status() == Captured);
            let trace = trace.map(|trace| format!("\n{trace}")).unwrap_or_default();
            output::warn(&format!("panic at {location}{trace}"));
        }
        _ => default_hook(panic),
    }));
}

struct Warnings;

impl Subscriber for Warnings {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        let origin = metadata.target().split("::").next().unwrap_or_default();
        metadata.is_event() && *metadata.level() <= Level::WARN && !IGNORED_CRATES.contains(&origin)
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
        output::warn(&(message + &fields));
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}

    fn enter(&self, _: &span::Id) {}

    fn exit(&self, _: &span::Id) {}
}
