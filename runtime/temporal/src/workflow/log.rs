//! An execution's entries and events, served a page at a time since a query's result is one payload.

use std::time::SystemTime;

use preflow_engine::driver::{Coordinator, Entry, Event, History, TimedEntry};
use serde::Serialize;

use crate::wire::{self, EventPage, JournalPage, JournalRequest};

const MAX_PAGE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Log {
    entries: Vec<TimedEntry>,
    events: Vec<Event>,
    /// The execution before, and how many of the first entries were taken over from it.
    earlier: Option<(String, usize)>,
}

impl Log {
    /// Starts from the journal of the execution before.
    pub(super) fn take_over(&mut self, earlier: &str, entries: Vec<TimedEntry>) {
        self.earlier = Some((earlier.to_owned(), entries.len()));
        self.entries = entries;
    }

    pub(super) fn take(&mut self, coordinator: &mut Coordinator, time: SystemTime) {
        self.entries.extend(std::iter::from_fn(|| coordinator.poll_entry(time)));
        self.events.extend(std::iter::from_fn(|| coordinator.poll_event(time)));
    }

    pub(super) fn history(&self) -> Result<History, String> {
        History::read(self.entries.iter().cloned()).map_err(|why| why.to_string())
    }

    pub(super) fn event_count(&self) -> usize {
        self.events.len()
    }

    pub(super) fn is_closed(&self) -> bool {
        matches!(self.entries.last(), Some(TimedEntry { entry: Entry::Closed { .. }, .. }))
    }

    pub(super) fn journal(&self, request: &JournalRequest) -> JournalPage {
        let wanted = |timed: &TimedEntry| {
            request.transcripts
                || !matches!(timed.entry, Entry::Requested { .. } | Entry::Replied { .. })
        };
        let (entries, next) = page(&self.entries, request.from, wanted);
        JournalPage { entries, next, earlier: self.earlier.clone(), idle: false }
    }

    pub(super) fn events(&self, from: usize) -> EventPage {
        let (events, next) = page(&self.events, from, |_| true);
        EventPage { events, more: next.is_some(), idle: false }
    }
}

/// As many of the wanted items as fit a page, and at least one. Also where the next page starts.
fn page<T: Clone + Serialize>(
    items: &[T],
    from: usize,
    wanted: impl Fn(&T) -> bool,
) -> (Vec<T>, Option<usize>) {
    let (mut page, mut bytes) = (Vec::new(), 0);
    for (index, item) in items.iter().enumerate().skip(from).filter(|(_, item)| wanted(item)) {
        bytes += wire::size(item);
        if bytes > MAX_PAGE_BYTES && !page.is_empty() {
            return (page, Some(index));
        }
        page.push(item.clone());
    }
    (page, None)
}
