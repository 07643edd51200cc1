//! A host's hold on a run: its events, its answers, its end.

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinHandle;

use crate::conduct::Conductor;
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
        if stopped.verdict().0 != Status::Done {
            return Err(Error::Unfinished(Box::new(stopped.summary())));
        }
        (self.program.glue.values)(&Keys(&|slot| stopped.scheduler().value(slot)))
            .map_err(|why| Error::Broken(format!("the run's values do not fit their types: {why}")))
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

/// A [`Run`] without its types. Any driver can stand behind it.
#[doc(hidden)]
pub struct Handle {
    pub(crate) control: Control,
    events: mpsc::UnboundedReceiver<Box<Event>>,
    driver: JoinHandle<Result<Box<Conductor>, Error>>,
    _held: OnDrop,
}

/// What a host tells a driver.
#[derive(Debug)]
#[doc(hidden)]
pub enum Order {
    /// A person's word for a waiting task.
    Answer(Box<(TaskId, Answer)>, Receipt),
    /// Nobody is left who could answer.
    Leave,
    /// The host has cancelled the run.
    Cancel,
    /// The host has dropped its handle.
    Dropped,
}

/// Where a run's events go. A channel sets room aside for 32 messages, so large ones are boxed.
#[doc(hidden)]
pub type Watcher = mpsc::UnboundedSender<Box<Event>>;

pub(super) type Receipt = oneshot::Sender<Result<(), Error>>;

impl Handle {
    /// Spawns a driver, which takes orders, sends events, and returns the sitting as it ended.
    pub fn spawn<F>(
        id: RunId,
        drive: impl FnOnce(mpsc::UnboundedReceiver<Order>, Watcher) -> F,
    ) -> Self
    where
        F: Future<Output = Result<Box<Conductor>, Error>> + Send + 'static,
    {
        let (to_driver, orders) = mpsc::unbounded_channel();
        let (watcher, events) = mpsc::unbounded_channel();
        let control =
            Control(Arc::new(Attendance { id, line: OnDrop(to_driver.clone(), || Order::Leave) }));
        let driver = tokio::spawn(drive(orders, watcher));
        Self { control, events, driver, _held: OnDrop(to_driver, || Order::Dropped) }
    }

    /// Gives the handle its program's types.
    pub fn typed<S: Signature>(self, program: &'static Program<S>) -> Run<S> {
        Run { program, handle: self }
    }

    pub(crate) async fn next_event(&mut self) -> Option<Event> {
        self.events.recv().await.map(|event| *event)
    }

    pub(crate) async fn summary(self) -> Result<Summary, Error> {
        Ok(self.stopped().await?.summary())
    }

    async fn stopped(self) -> Result<Box<Conductor>, Error> {
        let Self { control, events, driver, _held } = self;
        drop((control, events));
        driver
            .await
            .unwrap_or_else(|error| Err(Error::Broken(format!("the run was lost: {error}"))))
    }
}

/// Answers, approves, rejects or cancels in a run. Clones share it.
///
/// A task is named as in `"draft"` or `"write-job[2]"`, or by the [`TaskId`] of an event. Each method
/// returns once the run has recorded the word, and gives [`Error::Invalid`] if the task is not waiting
/// for it.
#[derive(Clone)]
pub struct Control(Arc<Attendance>);

/// Lives for as long as somebody could answer.
struct Attendance {
    id: RunId,
    line: OnDrop,
}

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
        self.0.line.send(Order::Cancel);
    }

    pub(crate) async fn give(&self, task: TaskId, answer: Answer) -> Result<(), Error> {
        let (receipt, received) = oneshot::channel();
        self.0.line.send(Order::Answer(Box::new((task, answer)), receipt));
        let over =
            || Error::Invalid(format!("run {} has stopped, and takes no more answers", self.id()));
        received.await.unwrap_or_else(|_| Err(over()))
    }

    /// Lets the run stop as waiting, though controls are still alive.
    #[cfg(feature = "cli")]
    pub(crate) fn leave(&self) {
        self.0.line.send(Order::Leave);
    }
}

impl std::fmt::Debug for Control {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Control").field("id", self.id()).finish_non_exhaustive()
    }
}

/// A line to the driver that sends one last order when it is dropped.
struct OnDrop(mpsc::UnboundedSender<Order>, fn() -> Order);

impl OnDrop {
    /// A run that has stopped needs no telling.
    fn send(&self, order: Order) {
        let _ = self.0.send(order);
    }
}

impl Drop for OnDrop {
    fn drop(&mut self) {
        self.send(self.1());
    }
}
