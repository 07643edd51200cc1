//! Stands between one trial and its agent, to share the jobs with the other trials.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use preflow_engine::agent::{Agent, AnyAgent, Assess, Error, InTrial, Reply, Request, Session};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub(super) struct TrialAgent {
    pub(super) agent: AnyAgent,
    pub(super) trial: InTrial,
    pub(super) jobs: Arc<Semaphore>,
    pub(super) repairs: Arc<AtomicUsize>,
}

/// An attempt holds its job until its session is dropped.
struct Job {
    _permit: OwnedSemaphorePermit,
}

impl Agent for TrialAgent {
    async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        if session.kept::<Job>().is_none() {
            let permit = session.wait_for_turn(Arc::clone(&self.jobs).acquire_owned()).await;
            *session.kept() = Some(Job { _permit: permit.map_err(Error::permanent)? });
            *session.kept() = Some(self.trial.clone());
            // Those who went first may have spent the budget.
            session.check_budget()?;
        }
        self.repairs.fetch_add(usize::from(!request.repairs.is_empty()), Ordering::Relaxed);
        self.agent.reply(request, session).await
    }

    async fn close(&self, session: &mut Session) {
        self.agent.close(session).await;
    }

    fn assessor(&self) -> Option<&dyn Assess> {
        self.agent.assessor()
    }
}
