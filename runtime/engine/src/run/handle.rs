//! The handle of a run that has been started: its events, and its result.

use std::sync::Arc;

use preflow_core::coordinator::{Coordinator, Event};
use preflow_core::types::{Error, RunId, Status, Summary};
use serde::de::DeserializeOwned;
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::bindings::Keys;
use super::control::{Command, CommandSender, Control};
use super::events::{EventReceiver, EventSender};
use super::keys::{Key, KeyWatch, LastValues};
use super::{Program, Signature};

/// A run that has been started. Dropping it cancels the run and ends its agents.
///
/// It derefs to a [`Control`], for answers, approvals and cancellation.
#[must_use = "dropping a run cancels it"]
pub struct Run<S: Signature> {
    pub(super) program: &'static Program<S>,
    pub(super) handle: Handle,
}

impl<S: Signature> Run<S> {
    /// The next event, or `None` once the run has stopped. Events are kept until they are read, so
    /// none is missed. Dropping this future loses none.
    pub async fn next_event(&mut self) -> Option<Event> {
        self.handle.next_event().await
    }

    /// A way to answer or cancel from elsewhere, such as another request of a service. A run that has
    /// nothing to do but wait stays open for as long as any control is alive.
    pub fn control(&self) -> Control {
        self.handle.control.clone()
    }

    /// Waits for one key outside any block, as in `run.value(|keys| keys.report)`, and gives its value as soon
    /// as it is made. It is `None` once no task can make it, or the run has stopped without it.
    ///
    /// The future borrows nothing, so the run's events can be read meanwhile.
    pub fn value<T: DeserializeOwned, F: FnOnce(S::Keys) -> Key<T>>(
        &self,
        key: F,
    ) -> impl Future<Output = Option<T>> + Send + use<S, T, F> {
        let key = key((self.program.bindings.keys)()).slot;
        let ((waiter, made), last) = (oneshot::channel(), Arc::clone(&self.handle.last_values));
        self.handle.commands.send(Command::Value(key, waiter));
        async move {
            let value = match made.await {
                Ok(value) => value?,
                Err(_) => Arc::clone(&last.lock().await.iter().find(|(slot, _)| *slot == key)?.1),
            };
            T::deserialize(value.json()).ok()
        }
    }

    /// Waits for the end, and gives the keys.
    ///
    /// # Errors
    ///
    /// [`Error::Unfinished`] if the run failed, was cancelled, or waits for a person with no
    /// [`Control`] left to answer through. [`Error::Store`] if it could not be recorded.
    pub async fn finish(self) -> Result<S::Values, Error> {
        let stopped = self.handle.stopped().await?;
        if stopped.status().0 != Status::Done {
            return Err(Error::Unfinished(Box::new(stopped.summary())));
        }
        (self.program.bindings.values)(&Keys(&|slot| stopped.value(slot)))
            .map_err(|why| Error::Broken(format!("the run's values do not fit their types: {why}")))
    }

    /// Waits for the end, and gives the state of each task, whatever the run's outcome.
    ///
    /// # Errors
    ///
    /// [`Error::Store`] if the run could not be recorded.
    pub async fn summary(self) -> Result<Summary, Error> {
        self.handle.summary().await
    }
}

impl<S: Signature> std::ops::Deref for Run<S> {
    type Target = Control;

    fn deref(&self) -> &Control {
        &self.handle.control
    }
}

impl<S: Signature> std::fmt::Debug for Run<S> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Run").field("id", self.id()).finish_non_exhaustive()
    }
}

/// A [`Run`] without its types. It works with any driver.
pub struct Handle {
    /// For answers and cancellation.
    pub control: Control,
    events: EventReceiver,
    driver: JoinHandle<Result<Box<Coordinator>, Error>>,
    last_values: LastValues,
    /// Dropping it cancels the run.
    commands: CommandSender,
    /// Ends the attempts of a local run, whose driver may be busy with one.
    pub(super) stop: Option<CancellationToken>,
}

impl Handle {
    /// Spawns a driver, which takes commands, sends events and keys, and returns the coordinator as it ended.
    pub fn spawn<F>(
        id: RunId,
        drive: impl FnOnce(mpsc::UnboundedReceiver<Command>, EventSender, KeyWatch) -> F,
    ) -> Self
    where
        F: Future<Output = Result<Box<Coordinator>, Error>> + Send + 'static,
    {
        let (to_driver, commands) = mpsc::unbounded_channel();
        let (events_out, events) = EventSender::new(id.clone());
        let control = Control::new(id, to_driver.clone());
        let (keys, last_values) = KeyWatch::new();
        let driver = tokio::spawn(drive(commands, events_out, keys));
        Self {
            control,
            events,
            driver,
            last_values,
            commands: CommandSender(to_driver, || Command::Dropped),
            stop: None,
        }
    }

    /// Gives the handle its program's types.
    pub fn typed<S: Signature>(self, program: &'static Program<S>) -> Run<S> {
        Run { program, handle: self }
    }

    /// See [`Run::next_event`].
    pub async fn next_event(&mut self) -> Option<Event> {
        self.events.recv().await.map(|event| *event)
    }

    /// See [`Run::summary`].
    pub async fn summary(self) -> Result<Summary, Error> {
        Ok(self.stopped().await?.summary())
    }

    async fn stopped(self) -> Result<Box<Coordinator>, Error> {
        let Self { control, events, driver, commands: _cancel_on_drop, stop, .. } = self;
        let stop_on_drop = stop.map(CancellationToken::drop_guard);
        drop((control, events));
        let ended = driver.await;
        stop_on_drop.map(DropGuard::disarm);
        ended.unwrap_or_else(|error| Err(Error::Broken(format!("the run was lost: {error}"))))
    }
}
