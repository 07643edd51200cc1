//! Drives a sitting on tokio. It sleeps until a message comes, and holds none of the rules.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;
use std::time::SystemTime;

use tokio::sync::mpsc;
use tokio::task::coop;
use tokio::time::Instant;

use super::handle::{Order, Receipt, Watcher};
use super::inbox::{Inbox, Notes};
use crate::attempt::{self, Stage};
use crate::conduct::{Conductor, Note};
use crate::journal::{Journal, Timed};
use crate::schedule::{Outcome, Ticket};
use crate::{Error, Event, EventKind, Status};

pub(super) struct Driver {
    /// Boxed, since the future of `run` would keep room for it twice over.
    pub(super) conductor: Box<Conductor>,
    pub(super) stage: Arc<Stage>,
    pub(super) inbox: Arc<Inbox>,
    pub(super) orders: mpsc::UnboundedReceiver<Order>,
    pub(super) watcher: Watcher,
    pub(super) journal: Option<Box<dyn Journal>>,
    pub(super) attended: bool,
}

impl Driver {
    pub(super) async fn run(mut self) -> Result<Box<Conductor>, Error> {
        let driven = self.drive().await;
        if let Err(cause) = &driven {
            self.abandon(cause).await;
        }
        self.inbox.close();
        // The run is let go of before the last event invites others to pick it up.
        if let Some(journal) = self.journal.take() {
            let _ = tokio::task::spawn_blocking(move || drop(journal)).await;
        }
        self.tell(SystemTime::now());
        driven.map(|()| self.conductor).map_err(Error::Store)
    }

    /// Runs to the end of the sitting, or to the first fault of the store.
    async fn drive(&mut self) -> Result<(), String> {
        let (mut starting, mut receipts, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            self.conductor.events.wanted = !self.watcher.is_closed() || Event::is_traced();
            starting.extend(std::iter::from_fn(|| self.conductor.poll_start()));
            // Results and starts go to disk together, before anything that depends on them begins.
            let committed = self.commit().await;
            for receipt in receipts.drain(..) {
                let _ = Receipt::send(receipt, committed.clone().map_err(Error::Store));
            }
            for ticket in starting.drain(..) {
                match committed {
                    Ok(_) => self.spawn(ticket),
                    Err(_) => self.conductor.handle_note(ticket, Note::Ended(Outcome::Interrupted)),
                }
            }
            committed?;
            if self.conductor.scheduler().running() == 0
                && !(self.attended && self.conductor.awaits_answers())
            {
                self.conductor.close();
                return self.write(SystemTime::now()).await;
            }
            if let Some(order) = self.receive(&mut notes).await {
                receipts.extend(self.obey(order));
            }
            notes.drain(..).for_each(|(ticket, note)| self.conductor.handle_note(ticket, note));
            if self.conductor.is_stopping() {
                self.stage.stop.cancel();
            }
        }
    }

    /// Carries out an order. An answer's receipt waits until the answer is durable.
    fn obey(&mut self, order: Order) -> Option<Receipt> {
        match order {
            Order::Answer(word, receipt) => {
                let (task, answer) = *word;
                match self.conductor.handle_answer(&task, answer) {
                    Ok(()) => return Some(receipt),
                    Err(why) => drop(receipt.send(Err(Error::Invalid(why)))),
                }
            }
            Order::Leave => self.attended = false,
            Order::Cancel | Order::Dropped => self.conductor.stop(None),
        }
        None
    }

    /// Waits for an order or for notes, and no longer than the budget of time lasts.
    async fn receive(&mut self, notes: &mut Notes) -> Option<Order> {
        let Self { orders, inbox, conductor, .. } = self;
        let next = coop::cooperative(poll_fn(|cx| {
            match (orders.poll_recv(cx), inbox.poll_take(cx, notes)) {
                (Poll::Ready(Some(order)), _) => Poll::Ready(Some(order)),
                (_, taken) => taken.map(|()| None),
            }
        }));
        let Some(left) = conductor.time_left() else { return next.await };
        let since = Instant::now();
        let order = tokio::time::timeout(left, next).await;
        conductor.handle_time(since.elapsed());
        order.ok().flatten()
    }

    fn spawn(&self, ticket: Ticket) {
        let (stage, job) = (Arc::clone(&self.stage), self.conductor.scheduler().job(ticket));
        // Two futures, so that a Rust task does not pay for the size of an agent's.
        if job.briefing.is_some() {
            let job = Box::new(job);
            tokio::spawn(
                async move { stage.end(ticket, attempt::by_agent(&stage, ticket, job).await) },
            );
        } else {
            tokio::spawn(
                async move { stage.end(ticket, attempt::by_rust(&stage, ticket, job).await) },
            );
        }
    }

    /// Events follow the entries made with them, so that nobody hears of what a crash could undo.
    async fn commit(&mut self) -> Result<(), String> {
        if !(self.conductor.entries.items.is_empty() && self.conductor.events.items.is_empty()) {
            let time = SystemTime::now();
            self.write(time).await?;
            self.tell(time);
        }
        Ok(())
    }

    async fn write(&mut self, time: SystemTime) -> Result<(), String> {
        let entries = &mut self.conductor.entries.items;
        if let Some(mut journal) = self.journal.take_if(|_| !entries.is_empty()) {
            let entries: Vec<_> = entries.drain(..).map(|entry| Timed { time, entry }).collect();
            let write = tokio::task::spawn_blocking(move || (journal.append(&entries), journal));
            let (written, journal) = write.await.map_err(|error| error.to_string())?;
            self.journal = Some(journal);
            written?;
        }
        Ok(())
    }

    fn tell(&mut self, time: SystemTime) {
        for kind in std::mem::take(&mut self.conductor.events.items) {
            Event { kind, time }.send(self.conductor.run(), &self.watcher);
        }
    }

    /// Ends every attempt after a write has failed. Nothing more is written: a journal has no gaps.
    async fn abandon(&mut self, cause: &str) {
        self.stage.stop.cancel();
        let mut notes = Vec::new();
        while self.conductor.scheduler().running() > 0 {
            poll_fn(|cx| self.inbox.poll_take(cx, &mut notes)).await;
            notes.drain(..).for_each(|(ticket, note)| self.conductor.handle_note(ticket, note));
        }
        let last =
            EventKind::RunFinished { status: Status::Failed, reason: Some(cause.to_owned()) };
        self.conductor.events.items = vec![last];
    }
}
