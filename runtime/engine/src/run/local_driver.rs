//! Drives a [`Coordinator`] on tokio, in the order that its module gives. It holds none of a run's rules.

use std::collections::BTreeSet;
use std::future::poll_fn;
use std::iter::from_fn;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, SystemTime};

use preflow_core::coordinator::{AttemptEvent, Coordinator};
use preflow_core::schedule::{AttemptResult, InstanceId};
use preflow_core::types::Error;
use tokio::sync::mpsc;
use tokio::time::Instant;

use super::attempt::{self, RunEnv};
use super::control::{Ack, Command};
use super::events::EventSender;
use super::keys::KeyWatch;
use crate::agent::Agent;
use crate::store::Journal;

/// The most events of attempts that are handled between two commits.
const MAX_BATCH: usize = 4096;

/// A channel sets room aside for 32 messages, so they are boxed.
pub(super) type AttemptMessage = Box<(InstanceId, AttemptEvent)>;

pub(super) struct Driver {
    /// Boxed, since the future of `run` would keep room for it twice over.
    pub(super) coordinator: Box<Coordinator>,
    pub(super) run_env: Arc<RunEnv>,
    pub(super) attempts: mpsc::UnboundedReceiver<AttemptMessage>,
    pub(super) commands: mpsc::UnboundedReceiver<Command>,
    pub(super) events: EventSender,
    pub(super) keys: KeyWatch,
    pub(super) journal: Option<Box<dyn Journal>>,
    pub(super) wait_for_answers: bool,
}

/// When each task that is backing off may be tried again.
#[derive(Default)]
struct Retries(BTreeSet<(Instant, InstanceId)>);

impl Retries {
    /// Takes the new waits, and ends those that have passed.
    fn update(&mut self, coordinator: &mut Coordinator) {
        while let Some((instance, wait)) = coordinator.poll_backoff() {
            // One that is past the end of time is never due.
            self.0.extend(Instant::now().checked_add(wait).map(|due| (due, instance)));
        }
        while self.next_in() == Some(Duration::ZERO)
            && let Some((_, instance)) = self.0.pop_first()
        {
            coordinator.handle_backoff_over(instance);
        }
    }

    fn next_in(&self) -> Option<Duration> {
        self.0.first().map(|(due, _)| due.saturating_duration_since(Instant::now()))
    }
}

impl Driver {
    pub(super) async fn run(mut self) -> Result<Box<Coordinator>, Error> {
        let driven = self.drive().await;
        if let Err(cause) = &driven {
            self.abort(cause).await;
        }
        // The run's lock is released before the last event invites others to resume it.
        if let Some(journal) = self.journal.take() {
            let _ = tokio::task::spawn_blocking(move || drop(journal)).await;
        }
        self.send_events(SystemTime::now());
        driven.map_err(Error::Store)?;
        self.keys.finish(&self.coordinator);
        Ok(self.coordinator)
    }

    /// Runs to the end of the invocation, or to the first error of the store.
    async fn drive(&mut self) -> Result<(), String> {
        let (mut starting, mut acks, mut batch) = (Vec::new(), Vec::new(), Vec::new());
        let (mut counted_until, mut retries) = (None, Retries::default());
        loop {
            self.coordinator.set_watched(self.events.is_watched());
            self.answer_from_script();
            retries.update(&mut self.coordinator);
            starting.extend(from_fn(|| self.coordinator.poll_start()));
            // Results and starts go to disk together, before anything that depends on them begins.
            let committed = self.commit().await;
            self.acknowledge(&mut acks, &committed);
            if committed.is_err() {
                for instance in starting {
                    let ended = AttemptEvent::Ended(AttemptResult::Interrupted);
                    self.coordinator.handle_attempt_event(instance, ended);
                }
                return committed;
            }
            self.keys.update(&self.coordinator);
            starting.drain(..).for_each(|instance| self.begin(instance));
            if self.coordinator.running() == 0
                && !self.coordinator.awaits_retries()
                && !(self.wait_for_answers && self.coordinator.awaits_answers())
            {
                self.coordinator.close();
                return self.store_entries(SystemTime::now()).await;
            }
            if let Some(command) =
                self.receive(&mut batch, &mut counted_until, retries.next_in()).await
            {
                acks.extend(self.handle_command(command));
            }
            // A handle that is dropped ends the attempts itself, and they may say so before it does.
            if self.run_env.stop.is_cancelled() {
                self.coordinator.handle_stop(None);
            }
            self.handle_batch(&mut batch);
            if self.coordinator.is_stopping() {
                self.run_env.stop.cancel();
            }
        }
    }

    /// A test's script may stand in for the person that an `ask` waits for.
    fn answer_from_script(&mut self) {
        while let Some((task, wait)) = self.coordinator.poll_question() {
            let agent = self.run_env.agent.as_ref();
            let Some(answer) = agent.and_then(|agent| {
                agent.scripted_answer(self.run_env.root.params.flow(), &task, &wait)
            }) else {
                continue;
            };
            if let Err(why) =
                answer.and_then(|answer| self.coordinator.handle_answer(&task, answer))
            {
                self.coordinator.handle_stop(Some(format!("the script is wrong: {why}")));
                self.run_env.stop.cancel();
            }
        }
    }

    /// Tells whoever gave an answer what has come of it, once that is known and durable.
    fn acknowledge(&self, acks: &mut Vec<(InstanceId, Ack)>, committed: &Result<(), String>) {
        for (instance, ack) in std::mem::take(acks) {
            match (committed, self.coordinator.verdict(instance)) {
                (Err(cause), _) => drop(ack.send(Err(Error::Store(cause.clone())))),
                (Ok(()), Some(verdict)) => drop(ack.send(verdict)),
                (Ok(()), None) => acks.push((instance, ack)),
            }
        }
    }

    /// Returns the acknowledgement of an answer that was taken.
    fn handle_command(&mut self, command: Command) -> Option<(InstanceId, Ack)> {
        match command {
            Command::Answer(answer, ack) => {
                let (task, answer) = *answer;
                match self.coordinator.handle_answer(&task, answer) {
                    Ok(instance) => return Some((instance, ack)),
                    Err(error) => drop(ack.send(Err(error))),
                }
            }
            Command::Value(key, waiter) => self.keys.add(key, waiter),
            Command::StopWhenWaiting => self.wait_for_answers = false,
            Command::Cancel | Command::Dropped => self.coordinator.handle_stop(None),
        }
        None
    }

    fn handle_batch(&mut self, batch: &mut Vec<AttemptMessage>) {
        for message in batch.drain(..) {
            let (instance, event) = *message;
            self.coordinator.handle_attempt_event(instance, event);
        }
    }

    /// Waits for a command or for events of attempts, and no longer than the budget of time lasts or the
    /// next retry is away.
    ///
    /// The budget also pays for the time between two waits, or a driver that never has to wait would spend none.
    async fn receive(
        &mut self,
        batch: &mut Vec<AttemptMessage>,
        counted_until: &mut Option<Instant>,
        next_retry: Option<Duration>,
    ) -> Option<Command> {
        let Self { commands, attempts, coordinator, .. } = self;
        let next = poll_fn(|cx| {
            match (commands.poll_recv(cx), attempts.poll_recv_many(cx, batch, MAX_BATCH)) {
                (Poll::Ready(Some(command)), _) => Poll::Ready(Some(command)),
                (_, received) => received.map(|_| None),
            }
        });
        let counted = counted_until.take();
        let budget =
            coordinator.poll_timeout().map(|left| (left, counted.unwrap_or_else(Instant::now)));
        let left = budget.map(|(left, since)| left.saturating_sub(since.elapsed()));
        let Some(timeout) = left.into_iter().chain(next_retry).min() else { return next.await };
        let command = tokio::time::timeout(timeout, next).await;
        if let Some((_, since)) = budget {
            coordinator.handle_elapsed(*counted_until.insert(Instant::now()) - since);
        }
        command.ok().flatten()
    }

    fn begin(&self, instance: InstanceId) {
        let (run_env, job) = (Arc::clone(&self.run_env), self.coordinator.job(instance));
        // Two futures, so that a Rust task does not pay for the size of an agent's.
        if job.agent_context.is_some() {
            let job = Box::new(job);
            tokio::spawn(async move {
                run_env.end(instance, attempt::by_agent(&run_env, instance, job).await)
            });
            return;
        }
        let attempt =
            async move { run_env.end(instance, attempt::by_rust(&run_env, instance, job).await) };
        if !self.has_one_thing_to_do() {
            tokio::spawn(attempt);
            return;
        }
        // A task that never waits is over sooner than it could be spawned.
        let mut attempt = Box::pin(attempt);
        if attempt.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
            tokio::spawn(attempt);
        }
    }

    /// Whether nothing can need the driver before its one attempt ends, so that the attempt may keep its thread.
    /// The host is then only awaiting the end.
    fn has_one_thing_to_do(&self) -> bool {
        self.coordinator.running() == 1
            && self.coordinator.poll_timeout().is_none()
            && !self.coordinator.awaits_retries()
            && !self.events.is_watched()
            && self.commands.sender_strong_count() == 1
            && self.commands.is_empty()
    }

    async fn commit(&mut self) -> Result<(), String> {
        if self.coordinator.has_output() {
            let now = SystemTime::now();
            self.store_entries(now).await?;
            self.send_events(now);
        }
        Ok(())
    }

    async fn store_entries(&mut self, now: SystemTime) -> Result<(), String> {
        let entries: Vec<_> = from_fn(|| self.coordinator.poll_entry(now)).collect();
        if let Some(mut journal) = self.journal.take_if(|_| !entries.is_empty()) {
            let write = tokio::task::spawn_blocking(move || (journal.append(&entries), journal));
            let (written, journal) = write.await.map_err(|error| error.to_string())?;
            self.journal = Some(journal);
            written?;
        }
        Ok(())
    }

    fn send_events(&mut self, now: SystemTime) {
        while let Some(event) = self.coordinator.poll_event(now) {
            self.events.send(event);
        }
    }

    /// Cancels every attempt after a write has failed, and waits for them to end.
    async fn abort(&mut self, cause: &str) {
        self.run_env.stop.cancel();
        let mut batch = Vec::new();
        while self.coordinator.running() > 0 {
            self.attempts.recv_many(&mut batch, MAX_BATCH).await;
            self.handle_batch(&mut batch);
        }
        self.coordinator.abort(cause.to_owned());
    }
}
