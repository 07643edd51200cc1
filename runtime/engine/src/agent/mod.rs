//! The [`Agent`] trait, and all that a back end may know: requests and replies, and no flow.

mod assess;
mod error;
mod notes;
mod session;
mod stream;

use std::future::Future;
use std::pin::Pin;
use std::sync::Arc;

use preflow_core::flow::table::Flow;
pub use preflow_core::protocol::{Authored, Guard, Reply, Request, append, repair_section};
use preflow_core::schedule::Answer;
use preflow_core::types::Wait;
pub use preflow_core::types::{
    Attachment, MAX_TOOL_RESULT_BYTES, REDACTED, Redactor, Repair, RunId, Secret, StreamRedactor,
    TaskId, Tool, ToolCall, Usage, cut, fenced, secret_variable, wording,
};

pub use self::assess::{Assess, Assessment};
pub use self::error::{Error, SetupError};
pub use self::notes::{Brought, InTrial, Superseded};
pub(crate) use self::session::Listener;
#[cfg(feature = "otel")]
pub(crate) use self::session::Recipient;
pub use self::session::Session;
pub use self::stream::TextStream;

/// A future on the heap.
pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// Answers requests. One agent serves every task of a run, side by side, and may serve many runs.
///
/// ```
/// use preflow::agent::{Agent, Error, Reply, Request, Session};
///
/// struct Agreeable;
///
/// impl Agent for Agreeable {
///     async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
///         session.progress(format!("reading {} bytes", request.text().len()));
///         Ok(Reply::text(r#"{"status": "done", "summary": "Nothing to add."}"#))
///     }
/// }
/// ```
pub trait Agent: Send + Sync + 'static {
    /// Answers one request.
    ///
    /// If the reply is refused, this is called again with the same session, and with the faults in
    /// [`Request::repairs`]. When the attempt times out or is cancelled, the future is dropped.
    fn reply(
        &self,
        request: &Request,
        session: &mut Session,
    ) -> impl Future<Output = Result<Reply, Error>> + Send;

    /// Winds down whatever an attempt kept in its session, however the attempt ended.
    ///
    /// The task's next attempt starts only after this. It is given a few seconds, and is not called
    /// if the tokio runtime shuts down first, so what must end should also end on drop.
    fn close(&self, session: &mut Session) -> impl Future<Output = ()> + Send {
        let _ = session;
        async {}
    }

    /// Itself, if it knows what it can give a task.
    #[doc(hidden)]
    fn assessor(&self) -> Option<&dyn Assess> {
        None
    }

    /// What a test's script has a person say to an `ask`. No other agent answers for a person.
    #[doc(hidden)]
    fn scripted_answer(&self, flow: &'static Flow, task: &TaskId, wait: &Wait) -> ScriptedAnswer {
        let _ = (flow, task, wait);
        None
    }
}

pub(crate) type ScriptedAnswer = Option<Result<Answer, preflow_core::types::Error>>;

impl<A: Agent> Agent for Arc<A> {
    fn reply(
        &self,
        request: &Request,
        session: &mut Session,
    ) -> impl Future<Output = Result<Reply, Error>> + Send {
        A::reply(self, request, session)
    }

    fn close(&self, session: &mut Session) -> impl Future<Output = ()> + Send {
        A::close(self, session)
    }

    fn assessor(&self) -> Option<&dyn Assess> {
        A::assessor(self)
    }

    fn scripted_answer(&self, flow: &'static Flow, task: &TaskId, wait: &Wait) -> ScriptedAnswer {
        A::scripted_answer(self, flow, task, wait)
    }
}

/// An agent of any type, for choosing one at run time. Clones share it.
#[derive(Clone)]
pub struct AnyAgent(Arc<dyn Erased>);

impl AnyAgent {
    /// Hides the agent's type.
    pub fn new(agent: impl Agent) -> Self {
        Self(Arc::new(agent))
    }

    /// What it would give a task. An agent that cannot say has no objection.
    #[doc(hidden)]
    pub fn assess(&self, request: &Request, tools: &[Tool]) -> Assessment {
        self.assessor().map(|it| it.assess(request, tools)).unwrap_or_default()
    }
}

impl Agent for AnyAgent {
    async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        self.0.boxed_reply(request, session).await
    }

    async fn close(&self, session: &mut Session) {
        self.0.boxed_close(session).await;
    }

    fn assessor(&self) -> Option<&dyn Assess> {
        self.0.erased_assessor()
    }

    fn scripted_answer(&self, flow: &'static Flow, task: &TaskId, wait: &Wait) -> ScriptedAnswer {
        self.0.erased_answer(flow, task, wait)
    }
}

impl std::fmt::Debug for AnyAgent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AnyAgent").finish_non_exhaustive()
    }
}

/// [`Agent`] in a form that can stand behind `dyn`.
trait Erased: Send + Sync {
    fn boxed_reply<'a>(
        &'a self,
        request: &'a Request,
        session: &'a mut Session,
    ) -> BoxFuture<'a, Result<Reply, Error>>;

    fn boxed_close<'a>(&'a self, session: &'a mut Session) -> BoxFuture<'a, ()>;

    fn erased_assessor(&self) -> Option<&dyn Assess>;

    fn erased_answer(&self, flow: &'static Flow, task: &TaskId, wait: &Wait) -> ScriptedAnswer;
}

impl<A: Agent> Erased for A {
    fn boxed_reply<'a>(
        &'a self,
        request: &'a Request,
        session: &'a mut Session,
    ) -> BoxFuture<'a, Result<Reply, Error>> {
        Box::pin(self.reply(request, session))
    }

    fn boxed_close<'a>(&'a self, session: &'a mut Session) -> BoxFuture<'a, ()> {
        Box::pin(self.close(session))
    }

    fn erased_assessor(&self) -> Option<&dyn Assess> {
        self.assessor()
    }

    fn erased_answer(&self, flow: &'static Flow, task: &TaskId, wait: &Wait) -> ScriptedAnswer {
        self.scripted_answer(flow, task, wait)
    }
}
