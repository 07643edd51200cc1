//! A queue of the entries or events that a driver has yet to take.

use std::collections::VecDeque;

pub(super) struct Outbox<T> {
    /// While this is false, items are not even made.
    pub(super) wanted: bool,
    pub(super) items: VecDeque<T>,
}

impl<T> Outbox<T> {
    pub(super) fn new(wanted: bool) -> Self {
        Self { wanted, items: VecDeque::new() }
    }

    pub(super) fn put(&mut self, item: impl FnOnce() -> T) {
        if self.wanted {
            self.items.push_back(item());
        }
    }

    /// The oldest item. An empty queue gives its memory back, since a run may then wait for days.
    pub(super) fn take(&mut self) -> Option<T> {
        let item = self.items.pop_front();
        if item.is_none() {
            self.items = VecDeque::new();
        }
        item
    }
}
