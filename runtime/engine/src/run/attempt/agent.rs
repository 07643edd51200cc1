//! An attempt at an agent task: the request, the reply, and the repairs.

use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use preflow_core::flow::table::{Flow, NodeId};
use preflow_core::protocol::{Expected, Reply, Request, Verdict, compose};
use preflow_core::schedule::{AttemptResult, CallEnv, Done, InstanceId, Job};
use preflow_core::types::{Redactor, Repair, Tool, ToolCall, Usage, wording};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;

use super::clock::Clock;
use super::functions::Functions;
use super::guard::{Abort, guard, guard_by};
use super::throttle::{Due, Merger};
use super::{AttemptEvent, RunEnv, lock};
use crate::agent::{Agent, AnyAgent, BoxFuture, Brought, Listener, Session, Superseded};
use crate::run::AttemptEnv;

/// How often one attempt's reply is sent back.
const MAX_REPAIRS: usize = 2;

/// How many of one attempt's calls of tools are kept.
const MAX_TOOL_CALLS: usize = 1_000;

/// How long an agent has to wind its session down.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(10);

/// A reply up to this size is checked in about a millisecond, if the flow declares its type.
const MAX_QUICK_REPLY_BYTES: usize = 32 << 10;

pub(crate) async fn attempt(
    run_env: &Arc<RunEnv>,
    instance: InstanceId,
    job: Box<Job>,
) -> AttemptResult {
    let Some(agent) = &run_env.agent else {
        return run_env.failed("no agent was chosen".to_owned(), false);
    };
    let attempt = AgentAttempt::new(run_env, instance, &job);
    let mut session = Session::new(attempt.clone());
    let limit = run_env.program(&job).task(job.node).timeout;
    let timer = |limit| attempt.clock.reaches(limit);
    let result =
        guard_by(timer, pin!(attempt.converse(agent, job, &mut session)), limit, &run_env.stop)
            .await;
    attempt.close(agent, &mut session, result).await
}

/// One attempt, which also passes on what its session reports.
struct AgentAttempt {
    run_env: Arc<RunEnv>,
    instance: InstanceId,
    call: Option<Arc<CallEnv>>,
    /// Only if the task has tools or a `check`.
    functions: Option<Box<Functions>>,
    tool_calls: AtomicUsize,
    clock: Clock,
    merger: Mutex<Merger>,
    /// A session may report from a thread that has no runtime.
    runtime: Handle,
    this: Weak<Self>,
}

impl AgentAttempt {
    fn new(run_env: &Arc<RunEnv>, instance: InstanceId, job: &Job) -> Arc<Self> {
        let task = run_env.program(job).task(job.node);
        let functions = (task.check.is_some() || !task.tools.is_empty()).then(|| {
            let env = AttemptEnv {
                run_env: Arc::clone(run_env),
                instance,
                id: job.id.clone(),
                attempt: job.attempt,
                dir: run_env.own_dir(job),
                failures: job.failures.clone(),
                own_stop: None,
            };
            Box::new(Functions::new(job, env))
        });
        Arc::new_cyclic(|this| Self {
            run_env: Arc::clone(run_env),
            instance,
            call: job.call.clone(),
            functions,
            tool_calls: AtomicUsize::new(0),
            clock: Clock::start(),
            merger: Mutex::default(),
            runtime: Handle::current(),
            this: Weak::clone(this),
        })
    }

    /// It takes the result, which would otherwise have room of its own in every open attempt's future.
    async fn close(
        &self,
        agent: &AnyAgent,
        session: &mut Session,
        result: Result<AttemptResult, Abort>,
    ) -> AttemptResult {
        self.functions.iter().for_each(|functions| functions.end());
        // However closing goes, the result stands, and dropping the session ends what is left.
        _ = guard(pin!(agent.close(session)), Some(CLOSE_TIMEOUT), &CancellationToken::new()).await;
        if let Some(functions) = &self.functions {
            Box::pin(functions.effects_ended()).await;
        }
        self.flush();
        // A session that outlives its attempt records nothing more.
        self.tool_calls.store(MAX_TOOL_CALLS + 1, Ordering::Relaxed);
        result.unwrap_or_else(|abort| self.run_env.aborted(abort))
    }

    fn send(&self, event: AttemptEvent) {
        self.flush();
        self.run_env.send(self.instance, event);
    }

    fn flush(&self) {
        lock(&self.merger).drain().for_each(|event| self.run_env.send(self.instance, event));
    }

    fn flush_when(&self, due: Due) {
        match due {
            Due::Now => self.flush(),
            Due::After(delay) => {
                let this = Weak::clone(&self.this);
                self.runtime.spawn(async move {
                    tokio::time::sleep(delay).await;
                    if let Some(attempt) = this.upgrade() {
                        attempt.flush();
                    }
                });
            }
            Due::Scheduled => {}
        }
    }

    /// The request, what the reply has to be, and the reply if a person has given it.
    fn open(&self, job: &Job) -> Result<(Request, Expected<'_>, Option<String>), AttemptResult> {
        let run_env = &*self.run_env;
        let task = run_env.program(job).task(job.node);
        let dir = run_env.checked_dir(job, task)?.or_else(|| run_env.dir.clone());
        let (request, expected) = compose(run_env.request_context(self.call.as_deref()), job, dir)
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
        let node = job.node;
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
                Ok(reply) if is_quick_to_check(&reply, &expected) => {
                    expected.check(reply, &run_env.redactor)
                }
                Ok(reply) => match self.check_on_thread(node, reply).await {
                    Ok(verdict) => verdict,
                    Err(failed) => return failed,
                },
                Err(error) if self.is_caused_by_run(&error) => return AttemptResult::Interrupted,
                Err(error) => return run_env.failed(error.to_string(), !error.is_permanent()),
            };
            let verdict = match &self.functions {
                Some(functions) => match Box::pin(checked(functions, verdict)).await {
                    Ok(verdict) => verdict,
                    Err(abort) => return run_env.aborted(abort),
                },
                None => verdict,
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

    /// Checks a reply where that holds up no timeout, signal or other task.
    async fn check_on_thread(&self, node: NodeId, reply: Reply) -> Result<Verdict, AttemptResult> {
        let (run_env, call) = (Arc::clone(&self.run_env), self.call.clone());
        let checking = tokio::task::spawn_blocking(move || {
            let expected = Expected::of(run_env.request_context(call.as_deref()), node);
            let expected = expected.map_err(|cause| run_env.failed(cause, false))?;
            Ok(expected.check(reply, &run_env.redactor))
        });
        checking.await.map_err(|error| self.run_env.aborted(Abort::from(error)))?
    }

    /// Whether the run itself brought an agent's error about, by stopping or by its budget.
    fn is_caused_by_run(&self, error: &crate::agent::Error) -> bool {
        self.run_env.stop.is_cancelled() || error.is_permanent() && self.spent_budget().is_some()
    }
}

/// Holds a value that fits its type to the task's `check`.
async fn checked(functions: &Functions, verdict: Verdict) -> Result<Verdict, Abort> {
    let fault = match &verdict {
        Verdict::Accepted(_, AttemptResult::Done(Done { value: Some(value), .. })) => {
            functions.check(value).await?
        }
        _ => None,
    };
    Ok(match (verdict, fault) {
        (Verdict::Accepted(reply, _), Some(fault)) => {
            Verdict::Refused(Repair::after_check(reply, fault))
        }
        (verdict, _) => verdict,
    })
}

/// A type from outside the flow is read by its own code, which may take any time.
fn is_quick_to_check(reply: &Reply, expected: &Expected<'_>) -> bool {
    match reply {
        Reply::Text(text) | Reply::CutOff(text) => {
            text.len() <= MAX_QUICK_REPLY_BYTES && !expected.has_outside_type()
        }
        _ => true,
    }
}

impl Listener for AgentAttempt {
    fn flow(&self) -> &'static Flow {
        self.run_env.root.params.flow()
    }

    fn progress(&self, text: String) {
        self.run_env.output(self.instance, text);
    }

    fn redactor(&self) -> &Redactor {
        &self.run_env.redactor
    }

    fn delta(&self, text: String) {
        let due = lock(&self.merger).add_text(&text);
        self.flush_when(due);
    }

    fn spend(&self, usage: Usage) {
        self.run_env.meter.spend(usage);
        let due = lock(&self.merger).add_usage(usage);
        self.flush_when(due);
    }

    fn spent_budget(&self) -> Option<String> {
        self.run_env.spent_budget()
    }

    fn set_waiting(&self, is_waiting: bool) {
        self.clock.set_paused(is_waiting);
    }

    fn tools(&self) -> &[Tool] {
        self.functions.as_ref().map_or(&[], |functions| &functions.tools)
    }

    fn call_tool<'a>(
        &'a self,
        name: &'a str,
        arguments: Value,
        keys: &'a Redactor,
    ) -> BoxFuture<'a, Result<String, String>> {
        Box::pin(async move {
            // A fault quotes only the start of a value, in which half of a key would not be recognised.
            let (started, arguments) = (Instant::now(), keys.json(arguments));
            let result = match &self.functions {
                Some(functions) => functions.call_tool(name, arguments.clone(), keys).await,
                None => Err(wording::unknown("tool", name, [])),
            };
            let texts = result.as_deref().map_err(String::as_str);
            self.record_tool_call(name, &arguments, texts, started.elapsed());
            result
        })
    }

    fn record_tool_call(
        &self,
        name: &str,
        arguments: &Value,
        result: Result<&str, &str>,
        took: Duration,
    ) {
        let record = |name, arguments, result, took| {
            let call = ToolCall::new(name, arguments, result, took, &self.run_env.redactor);
            self.send(AttemptEvent::ToolCalled(Box::new(call)));
        };
        match self.tool_calls.fetch_add(1, Ordering::Relaxed) {
            _ if !self.run_env.recorded => {}
            ..MAX_TOOL_CALLS => record(name, arguments, result, took),
            MAX_TOOL_CALLS => {
                record(
                    "…",
                    &Value::Null,
                    Ok("the later calls of this attempt are not kept"),
                    Duration::ZERO,
                );
            }
            _ => {}
        }
    }
}
