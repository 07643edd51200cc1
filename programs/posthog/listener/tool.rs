//! The Rust tool. An attempt's first call starts a listener, which ends with that attempt.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::Context as _;
use preflow::{Context, Signature};

use super::{Listener, Queries, Query};

/// A run, a task in it, and the number of the attempt.
type Attempt = (String, String, u32);

/// The programs have no state, and hosts rely on that, so their listeners are kept here.
fn listeners() -> MutexGuard<'static, BTreeMap<Attempt, Listener>> {
    static LISTENERS: Mutex<BTreeMap<Attempt, Listener>> = Mutex::new(BTreeMap::new());
    LISTENERS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Forgets an attempt's listener, even if the whole runtime is dropped.
struct Registration(Attempt);

impl Drop for Registration {
    fn drop(&mut self) {
        listeners().remove(&self.0);
    }
}

pub(crate) fn listen<S: Signature>(cx: &Context<S>, query: Query) -> anyhow::Result<String> {
    let attempt = (cx.run_id().to_string(), cx.task().to_string(), cx.attempt());
    let (listener, server) = match listeners().entry(attempt.clone()) {
        Entry::Occupied(entry) => (entry.get().clone(), None),
        Entry::Vacant(entry) => {
            let (listener, server) = Listener::bind(cx.dir(), Queries::InProcess)
                .context("cannot listen on 127.0.0.1")?;
            (entry.insert(listener).clone(), Some(server))
        }
    };
    if let Some(server) = server {
        let (registration, attempt_over) = (Registration(attempt), cx.cancelled());
        tokio::spawn(async move {
            let _registration = registration;
            tokio::select! {
                () = attempt_over => {}
                _ = server => {}
            }
        });
    }
    listener.query(query)
}
