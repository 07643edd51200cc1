//! An attempt at an agent task: the request, the reply, and the repairs.

use std::pin::pin;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use preflow_core::flow::table::Flow;
use preflow_core::protocol::{Expected, Reply, Request, Verdict, compose};
use preflow_core::schedule::{AttemptResult, InstanceId, Job};
use preflow_core::types::{Redactor, Usage};
use tokio_util::sync::CancellationToken;

use super::guard::guard;
use super::{AttemptEvent, RunEnv};
use crate::agent::{Agent, AnyAgent, Brought, Listener, Session, Superseded};

/// How often one attempt's reply is sent back.
const MAX_REPAIRS: usize = 2;

/// How long an agent has to wind its session down.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) async fn attempt(
    run_env: &Arc<RunEnv>,
    instance: InstanceId,
    job: Box<Job>,
) -> AttemptResult {
    let Some(agent) = &run_env.agent else {
        return run_env.failed("no agent was chosen".to_owned(), false);
    };
    let attempt = Arc::new(AgentAttempt { run_env: Arc::clone(run_env), instance });
    let mut session = Session::new(attempt.clone());
    let limit = run_env.task(&job).timeout;
    let result =
        guard(pin!(attempt.converse(agent, job, &mut session)), limit, &run_env.stop).await;
    // However closing goes, the result stands, and dropping the session ends what is left.
    let _ = guard(pin!(agent.close(&mut session)), Some(CLOSE_TIMEOUT), &CancellationToken::new())
        .await;
    result.unwrap_or_else(|abort| run_env.aborted(abort))
}

/// One attempt, which also passes on what its session reports.
struct AgentAttempt {
    run_env: Arc<RunEnv>,
    instance: InstanceId,
}

impl AgentAttempt {
    fn send(&self, event: AttemptEvent) {
        self.run_env.send(self.instance, event);
    }

    /// The request, what the reply has to be, and the reply if a person has given it.
    fn open(&self, job: &Job) -> Result<(Request, Expected<'_>, Option<String>), AttemptResult> {
        let run_env = &*self.run_env;
        let dir = run_env.checked_dir(job)?.or_else(|| run_env.dir.clone());
        let (request, expected) = compose(run_env.request_context(), job, dir)
            .map_err(|cause| run_env.failed(cause, false))?;
        let manual_reply = job
            .agent_context
            .as_ref()
            .and_then(|agent_context| agent_context.progress.manual_reply.clone());
        if run_env.recorded && manual_reply.is_none() {
            let (contract, brief) = (request.contract.clone(), request.brief.clone());
            self.send(AttemptEvent::Requested { contract, brief });
        }
        Ok((request, expected, manual_reply))
    }

    async fn converse(
        &self,
        agent: &AnyAgent,
        job: Box<Job>,
        session: &mut Session,
    ) -> AttemptResult {
        let run_env = &*self.run_env;
        let (mut request, expected, mut manual_reply) = match self.open(&job) {
            Ok(opened) => opened,
            Err(failed) => return failed,
        };
        drop(job);
        if manual_reply.is_some() {
            *session.kept() =
                Some(Brought { run: request.run.clone(), task: request.task.clone() });
        }
        loop {
            let reply = match manual_reply.take() {
                Some(reply) => Ok(Reply::Text(reply)),
                None if run_env.spent_budget().is_some() => return AttemptResult::Interrupted,
                None => agent.reply(&request, session).await,
            };
            let verdict = match reply {
                Ok(reply) => expected.check(reply, &run_env.redactor),
                Err(error) if self.is_caused_by_run(&error) => return AttemptResult::Interrupted,
                Err(error) => return run_env.failed(error.to_string(), !error.is_permanent()),
            };
            let is_superseded = session.kept::<Superseded>().take().is_some();
            let repair = match verdict {
                Verdict::Accepted(..) if is_superseded => continue,
                Verdict::Accepted(reply, result) => {
                    self.send(AttemptEvent::Replied { reply, faults: Vec::new() });
                    return result;
                }
                Verdict::Deferred(file) => {
                    return AttemptResult::Later { request: file, repairs: request.repairs };
                }
                Verdict::Refused(repair) => repair,
            };
            self.send(AttemptEvent::Replied {
                reply: repair.reply.clone(),
                faults: repair.faults.clone(),
            });
            if request.repairs.len() >= MAX_REPAIRS {
                let (times, faults) = (MAX_REPAIRS + 1, repair.faults.join("; "));
                return run_env
                    .failed(format!("its reply was refused {times} times: {faults}"), true);
            }
            request.repairs.push(repair);
        }
    }

    /// Whether the run itself brought an agent's error about, by stopping or by its budget.
    fn is_caused_by_run(&self, error: &crate::agent::Error) -> bool {
        self.run_env.stop.is_cancelled() || error.is_permanent() && self.spent_budget().is_some()
    }
}

impl Listener for AgentAttempt {
    fn flow(&self) -> &'static Flow {
        self.run_env.params.flow()
    }

    fn progress(&self, text: String) {
        self.run_env.output(self.instance, text);
    }

    fn redactor(&self) -> &Redactor {
        &self.run_env.redactor
    }

    fn delta(&self, text: String) {
        self.send(AttemptEvent::Delta(text));
    }

    fn spend(&self, usage: Usage) {
        *self.run_env.usage.lock().unwrap_or_else(PoisonError::into_inner) += usage;
        self.send(AttemptEvent::Spent(usage));
    }

    fn spent_budget(&self) -> Option<String> {
        self.run_env.spent_budget()
    }
}
