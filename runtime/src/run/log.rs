//! Where a run's entries and events go. What nobody would read is never made.

use std::time::SystemTime;

use tokio::sync::mpsc;

use crate::journal::{Entry, Journal, Timed};
use crate::schedule::{Notice, Scheduler};
use crate::{Event, EventKind, RunId};

pub(super) struct Log {
    run: RunId,
    journal: Option<Box<dyn Journal>>,
    unwritten: Vec<Timed>,
    watcher: mpsc::UnboundedSender<Event>,
    /// Events wait for the entries made before them, so that nobody hears of what a crash could undo.
    untold: Vec<Event>,
}

impl Log {
    pub(super) fn new(
        run: RunId,
        journal: Option<Box<dyn Journal>>,
    ) -> (Self, mpsc::UnboundedReceiver<Event>) {
        let (watcher, events) = mpsc::unbounded_channel();
        (Self { run, journal, unwritten: Vec::new(), watcher, untold: Vec::new() }, events)
    }

    pub(super) fn entry(&mut self, entry: impl FnOnce() -> Entry) {
        if self.journal.is_some() {
            self.unwritten.push(Timed { time: SystemTime::now(), entry: entry() });
        }
    }

    pub(super) fn notice(&mut self, notice: &Notice, scheduler: &Scheduler) {
        if self.journal.is_some()
            && let Some(entry) = Entry::of(notice.clone(), scheduler)
        {
            self.entry(|| entry);
        }
    }

    pub(super) fn event(&mut self, kind: impl FnOnce() -> EventKind) {
        if !self.watcher.is_closed() || Event::is_traced() {
            self.untold.push(Event { kind: kind(), time: SystemTime::now() });
        }
    }

    /// Makes the entries durable in one write, and then sends the events. After an error the journal
    /// is given up, since it must have no gap.
    pub(super) async fn commit(&mut self) -> Result<(), String> {
        if !self.unwritten.is_empty()
            && let Some(mut journal) = self.journal.take()
        {
            let entries = std::mem::take(&mut self.unwritten);
            let write =
                tokio::task::spawn_blocking(move || journal.append(&entries).map(|()| journal));
            let written = write.await.unwrap_or_else(|error| Err(error.to_string()));
            self.journal = Some(written.inspect_err(|_| self.untold.clear())?);
        }
        self.tell();
        Ok(())
    }

    /// Lets go of the journal, and so of the run, before the last event invites others to pick it up.
    pub(super) async fn finish(mut self, last: EventKind) {
        if let Some(journal) = self.journal.take() {
            let _ = tokio::task::spawn_blocking(move || drop(journal)).await;
        }
        self.event(|| last);
        self.tell();
    }

    fn tell(&mut self) {
        for event in self.untold.drain(..) {
            if Event::is_traced() {
                event.trace(&self.run);
            }
            // The watcher may have left.
            let _ = self.watcher.send(event);
        }
    }
}
