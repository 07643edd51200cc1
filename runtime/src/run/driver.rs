//! Drives a sitting on tokio. It sleeps until a message comes, and holds none of the rules.

use std::sync::Arc;
use std::time::SystemTime;

use tokio::sync::mpsc;
use tokio::time::Instant;

use super::handle::{Order, Receipt};
use crate::attempt::{self, Stage};
use crate::conduct::{Conductor, Note};
use crate::journal::{Journal, Timed};
use crate::schedule::{Outcome, Ticket};
use crate::{Error, Event, EventKind, Status};

/// How many notes are taken in before the next commit, so that a chatty task cannot hold others up.
const BATCH: usize = 4096;

pub(super) struct Driver {
    pub(super) conductor: Conductor,
    pub(super) stage: Arc<Stage>,
    pub(super) notes: mpsc::UnboundedReceiver<(Ticket, Note)>,
    pub(super) orders: mpsc::UnboundedReceiver<Order>,
    pub(super) watcher: mpsc::UnboundedSender<Event>,
    pub(super) journal: Option<Box<dyn Journal>>,
    pub(super) attended: bool,
}

enum Message {
    Note(Ticket, Note),
    Order(Order),
}

impl Driver {
    pub(super) async fn run(mut self) -> Result<Conductor, Error> {
        let driven = self.drive().await;
        if let Err(cause) = &driven {
            self.abandon(cause).await;
        }
        // The run is let go of before the last event invites others to pick it up.
        if let Some(journal) = self.journal.take() {
            let _ = tokio::task::spawn_blocking(move || drop(journal)).await;
        }
        self.tell(SystemTime::now());
        driven.map(|()| self.conductor).map_err(Error::Store)
    }

    /// Runs to the end of the sitting, or to the first fault of the store.
    async fn drive(&mut self) -> Result<(), String> {
        let (mut starting, mut receipts) = (Vec::new(), Vec::new());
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
            match self.receive().await {
                Some(Message::Note(ticket, note)) => self.conductor.handle_note(ticket, note),
                Some(Message::Order(order)) => receipts.extend(self.obey(order)),
                None => {}
            }
            for (ticket, note) in std::iter::from_fn(|| self.notes.try_recv().ok()).take(BATCH) {
                self.conductor.handle_note(ticket, note);
            }
            if self.conductor.is_stopping() {
                self.stage.stop.cancel();
            }
        }
    }

    /// Carries out an order. An answer's receipt waits until the answer is durable.
    fn obey(&mut self, order: Order) -> Option<Receipt> {
        match order {
            Order::Answer(task, answer, receipt) => {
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

    /// The next message, or `None` when the budget of time runs out first.
    async fn receive(&mut self) -> Option<Message> {
        let Self { orders, notes, conductor, .. } = self;
        let next = std::future::poll_fn(|cx| match orders.poll_recv(cx) {
            std::task::Poll::Ready(Some(order)) => {
                std::task::Poll::Ready(Some(Message::Order(order)))
            }
            _ => notes
                .poll_recv(cx)
                .map(|note| note.map(|(ticket, note)| Message::Note(ticket, note))),
        });
        let Some(left) = conductor.time_left() else { return next.await };
        let since = Instant::now();
        let message = tokio::time::timeout(left, next).await;
        conductor.handle_time(since.elapsed());
        message.ok().flatten()
    }

    fn spawn(&self, ticket: Ticket) {
        let (stage, job) = (Arc::clone(&self.stage), self.conductor.scheduler().job(ticket));
        // Two futures, so that a Rust task does not pay for the size of an agent's.
        if job.briefing.is_some() {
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
        while self.conductor.scheduler().running() > 0
            && let Some((ticket, note)) = self.notes.recv().await
        {
            self.conductor.handle_note(ticket, note);
        }
        let last =
            EventKind::RunFinished { status: Status::Failed, reason: Some(cause.to_owned()) };
        self.conductor.events.items = vec![last];
    }
}
