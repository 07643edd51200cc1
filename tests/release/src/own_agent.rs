//! An agent of the user's own, which wraps another.

use std::sync::atomic::{AtomicU32, Ordering};

use preflow::agent::{Agent, AnyAgent, Error, Reply, Request, Session, Usage};

/// Charges for each call of the agent inside it, and counts the calls of attempts that have closed.
#[derive(Debug)]
pub struct Metered {
    inner: AnyAgent,
    calls: AtomicU32,
}

impl Metered {
    /// Wraps an agent.
    pub fn new(inner: impl Agent) -> Self {
        Self { inner: AnyAgent::new(inner), calls: AtomicU32::new(0) }
    }

    /// The calls of all attempts that have closed.
    pub fn calls(&self) -> u32 {
        self.calls.load(Ordering::SeqCst)
    }
}

impl Agent for Metered {
    async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        session.check_budget()?;
        *session.kept::<u32>().get_or_insert(0) += 1;
        session.progress(format!("asking for {}", request.task));
        session.spend(Usage::tokens(10, 5).costing(0.5));
        let reply = self.inner.reply(request, &mut session.handle()).await;
        reply.map_err(|error| error.map_message(|message| format!("metered: {message}")))
    }

    async fn close(&self, session: &mut Session) {
        self.calls.fetch_add(session.kept::<u32>().take().unwrap_or(0), Ordering::SeqCst);
        self.inner.close(session).await;
    }
}
