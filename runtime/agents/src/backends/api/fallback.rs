//! What to leave out of a request that a server has refused. Servers that speak one API differ in the
//! parts of it that they know, and none says so in advance.

use std::collections::HashMap;
use std::sync::Mutex;

use super::dialect::Extras;
use super::error::{CallError, ErrorKind};
use super::lock::lock;

/// A plainer request.
pub(super) struct Plainer {
    pub(super) extras: Extras,
    /// Ends the phrase "going on without".
    pub(super) without: &'static str,
}

/// The fallbacks that an error points at, in the order to try them. Each only turns extras off.
pub(super) fn named(error: &CallError, extras: Extras) -> impl Iterator<Item = Plainer> {
    let is_garbled = matches!(error.kind, ErrorKind::InvalidStream | ErrorKind::InvalidResponse);
    let names_limit = error.names(&["max_tokens"]);
    let fallbacks = [
        (
            is_garbled || error.names(&["stream", "streaming", "stream_options", "include_usage"]),
            Extras { stream: false, ..extras },
            "streaming",
        ),
        (
            // The limit counts against the context, and against what is left of a balance.
            names_limit || error.kind == ErrorKind::ContextTooLong,
            Extras { high_limit: false, ..extras },
            "a high limit on the answer",
        ),
        (
            names_limit && error.kind == ErrorKind::Rejected,
            Extras { max_tokens: false, ..extras },
            "`max_tokens`",
        ),
        (error.names(&["cache_control"]), Extras { cache: false, ..extras }, "the cache"),
        (
            error.names(&["include", "encrypted_content"]),
            Extras { encrypted_reasoning: false, ..extras },
            "encrypted reasoning",
        ),
    ];
    let fallbacks = fallbacks.into_iter().filter(|&(applies, ..)| applies);
    fallbacks.map(|(_, extras, without)| Plainer { extras, without })
}

/// The last resort, for a server that calls a request malformed and does not say why.
pub(super) fn plainest(error: &CallError) -> Option<Plainer> {
    let extras = Extras {
        stream: false,
        high_limit: false,
        cache: false,
        max_tokens: false,
        encrypted_reasoning: false,
    };
    error.rejects_form().then_some(Plainer { extras, without: "the optional parts of a request" })
}

/// The fallback that has worked for each model, so that later tasks do not meet the same refusal.
#[derive(Debug, Default)]
pub(super) struct Learned(Mutex<HashMap<String, Extras>>);

impl Learned {
    pub(super) fn get(&self, model: &str) -> Option<Extras> {
        lock(&self.0).get(model).copied()
    }

    pub(super) fn set(&self, model: &str, extras: Extras) {
        lock(&self.0).insert(model.to_owned(), extras);
    }
}
