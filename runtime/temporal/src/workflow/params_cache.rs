//! The parameters of the executions that a worker makes attempts for. To check them anew for each attempt would
//! make a `for` over an input take time with the square of its items.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::Duration;

use preflow_engine::driver::CheckedParams;
use tokio::sync::OnceCell;

/// How long an entry lasts at least, so that attempts which end at once still share it.
const MIN_LIFETIME: Duration = Duration::from_secs(2);

type Entry = OnceCell<CheckedParams>;

/// By the id of the execution, within which the parameters do not change. An entry lasts while an attempt holds it.
#[derive(Default)]
pub(crate) struct ParamsCache(Mutex<HashMap<String, Weak<Entry>>>);

impl ParamsCache {
    pub(super) fn entry(&self, execution: &str) -> Arc<Entry> {
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(entry) = entries.get(execution).and_then(Weak::upgrade) {
            return entry;
        }
        entries.retain(|_, entry| entry.strong_count() > 0);
        let entry = Arc::default();
        entries.insert(execution.to_owned(), Arc::downgrade(&entry));
        let held = Arc::clone(&entry);
        tokio::spawn(async move {
            tokio::time::sleep(MIN_LIFETIME).await;
            drop(held);
        });
        entry
    }
}
