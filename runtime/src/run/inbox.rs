//! Carries the notes of a run's attempts to its driver.
//!
//! A tokio channel sets room aside for 32 notes, which is a tenth of a small run's memory, and is slower to drain.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

use crate::conduct::Note;
use crate::schedule::Ticket;

pub(super) type Notes = Vec<(Ticket, Note)>;

#[derive(Default)]
pub(super) struct Inbox(Mutex<Inside>);

#[derive(Default)]
struct Inside {
    notes: Notes,
    reader: Option<Waker>,
    is_closed: bool,
}

impl Inbox {
    pub(super) fn put(&self, ticket: Ticket, note: Note) {
        let mut inside = self.lock();
        if !inside.is_closed {
            inside.notes.push((ticket, note));
        }
        let reader = inside.reader.take();
        drop(inside);
        reader.into_iter().for_each(Waker::wake);
    }

    /// Swaps all its notes for an empty list, once there are any.
    pub(super) fn poll_take(&self, cx: &Context<'_>, empty: &mut Notes) -> Poll<()> {
        let mut inside = self.lock();
        if inside.notes.is_empty() {
            inside.reader = Some(cx.waker().clone());
            return Poll::Pending;
        }
        std::mem::swap(&mut inside.notes, empty);
        Poll::Ready(())
    }

    /// Keeps no more notes, though something that a task spawned may go on sending them.
    pub(super) fn close(&self) {
        *self.lock() = Inside { is_closed: true, ..Inside::default() };
    }

    fn lock(&self) -> MutexGuard<'_, Inside> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
