//! A host's hold on a run: its events, its answers, its end.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use super::driver::{Message, Stopped};
use crate::glue::Keys;
use crate::schedule::Answer;
use crate::{Error, Event, Program, RunId, Signature, Status, Summary, TaskId};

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

    /// Waits for the end, and gives the keys.
    ///
    /// # Errors
    ///
    /// [`Error::Unfinished`] if the run failed, was cancelled, or waits for a person with no
    /// [`Control`] left to answer through. [`Error::Store`] if it could not be recorded.
    pub async fn finish(self) -> Result<S::Values, Error> {
        let stopped = self.handle.stopped().await?;
        if stopped.status != Status::Done {
            return Err(Error::Unfinished(Box::new(stopped.summary())));
        }
        (self.program.glue.values)(&Keys(&|slot| stopped.scheduler.value(slot))).map_err(|why| {
            Error::Invalid(format!("the run's values do not fit their types: {why}"))
        })
    }

    /// Waits for the end, and says how each task stands, whatever the run came to.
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

/// A [`Run`] without its types.
pub(crate) struct Handle {
    pub(crate) control: Control,
    events: mpsc::UnboundedReceiver<Event>,
    driver: JoinHandle<Result<Stopped, Error>>,
    _cancel: CancelOnDrop,
}

impl Handle {
    pub(super) fn new(
        id: RunId,
        inbox: mpsc::UnboundedSender<Message>,
        stop: CancellationToken,
        events: mpsc::UnboundedReceiver<Event>,
        driver: JoinHandle<Result<Stopped, Error>>,
    ) -> Self {
        let line = Line { inbox, stop };
        let control = Control(Arc::new(Attendance { id, line: line.clone() }));
        Self { control, events, driver, _cancel: CancelOnDrop(line) }
    }

    pub(crate) async fn next_event(&mut self) -> Option<Event> {
        self.events.recv().await
    }

    pub(crate) async fn summary(self) -> Result<Summary, Error> {
        Ok(self.stopped().await?.summary())
    }

    async fn stopped(self) -> Result<Stopped, Error> {
        let Self { control, events, driver, _cancel } = self;
        drop((control, events));
        driver
            .await
            .unwrap_or_else(|error| Err(Error::Invalid(format!("the run was lost: {error}"))))
    }
}

/// Answers, approves, rejects or cancels in a run. Clones share it.
///
/// A task is named as in `"draft"` or `"write-job[2]"`, or by the [`TaskId`] of an event. Each method
/// returns once the run has recorded the word, and gives [`Error::Invalid`] if the task is not waiting
/// for it.
#[derive(Clone)]
pub struct Control(Arc<Attendance>);

impl Control {
    /// The run's id.
    pub fn id(&self) -> &RunId {
        &self.0.id
    }

    /// Answers the questions of a task's agent.
    pub async fn answer(&self, task: impl ToString, text: impl Into<String>) -> Result<(), Error> {
        self.give(task.to_string().parse()?, Answer::Text(text.into())).await
    }

    /// Lets a task with a `confirm` start.
    pub async fn approve(&self, task: impl ToString) -> Result<(), Error> {
        self.give(task.to_string().parse()?, Answer::Approve).await
    }

    /// Refuses a task with a `confirm`. That skips it if it is optional, and otherwise fails it.
    pub async fn reject(&self, task: impl ToString) -> Result<(), Error> {
        self.give(task.to_string().parse()?, Answer::Reject).await
    }

    /// Brings the reply that an agent left to a person.
    pub async fn reply(&self, task: impl ToString, reply: impl Into<String>) -> Result<(), Error> {
        self.give(task.to_string().parse()?, Answer::Reply(reply.into())).await
    }

    /// Ends every attempt under way, and stops the run as interrupted. What has finished is kept.
    pub fn cancel(&self) {
        self.0.line.cancel();
    }

    pub(crate) async fn give(&self, task: TaskId, answer: Answer) -> Result<(), Error> {
        let (receipt, received) = oneshot::channel();
        self.0.line.send(Message::Answer(task, answer, receipt));
        let over =
            || Error::Invalid(format!("run {} has stopped, and takes no more answers", self.id()));
        received.await.unwrap_or_else(|_| Err(over()))
    }

    /// Lets the run stop as waiting, though controls are still alive.
    pub(crate) fn leave(&self) {
        self.0.line.send(Message::Unattended);
    }
}

impl std::fmt::Debug for Control {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Control").field("id", self.id()).finish_non_exhaustive()
    }
}

#[derive(Clone)]
struct Line {
    inbox: mpsc::UnboundedSender<Message>,
    stop: CancellationToken,
}

impl Line {
    /// A run that has stopped needs no telling.
    fn send(&self, message: Message) {
        let _ = self.inbox.send(message);
    }

    /// The token ends the attempts at once, and the message wakes a driver that only waits.
    fn cancel(&self) {
        self.stop.cancel();
        self.send(Message::Cancel);
    }
}

/// Lives for as long as somebody could answer.
struct Attendance {
    id: RunId,
    line: Line,
}

impl Drop for Attendance {
    fn drop(&mut self) {
        self.line.send(Message::Unattended);
    }
}

struct CancelOnDrop(Line);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}
