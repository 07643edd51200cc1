//! An attempt at an agent task: the request, the reply, and the repairs.

use std::pin::pin;
use std::sync::{Arc, PoisonError};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::guard::guard;
use super::{Note, Stage};
use crate::agent::{Agent, AnyAgent, Listener, Repair, Reply, Request, Session, Usage};
use crate::report::Expected;
use crate::request;
use crate::schedule::{Job, Outcome, Ticket};
use crate::table::Flow;

/// How often one attempt's reply is sent back.
const REPAIRS: usize = 2;

/// How long an agent has to wind its session down.
const CLOSING: Duration = Duration::from_secs(10);

pub(crate) async fn attempt(stage: &Arc<Stage>, ticket: Ticket, job: Box<Job>) -> Outcome {
    let Some(agent) = &stage.agent else {
        return stage.failed("no agent was chosen".to_owned(), false);
    };
    let line = Arc::new(Line { stage: Arc::clone(stage), ticket });
    let mut session = Session::new(line.clone());
    let limit = stage.task(&job).timeout;
    let result = guard(pin!(line.converse(agent, job, &mut session)), limit, &stage.stop).await;
    // However closing goes, the outcome stands, and dropping the session ends what is left.
    let _ = guard(pin!(agent.close(&mut session)), Some(CLOSING), &CancellationToken::new()).await;
    result.unwrap_or_else(|cut| stage.cut_short(cut))
}

/// One attempt's line to the driver.
struct Line {
    stage: Arc<Stage>,
    ticket: Ticket,
}

impl Line {
    fn tell(&self, note: Note) {
        (self.stage.tell)(self.ticket, note);
    }

    /// The request, what the reply has to be, and the reply if a person has brought it.
    fn open(&self, job: &Job) -> Result<(Request, Expected<'_>, Option<String>), Outcome> {
        let stage = &*self.stage;
        let dir = stage.checked_dir(job)?.or_else(|| stage.dir.clone());
        let (request, expected) =
            request::compose(stage, job, dir).map_err(|cause| stage.failed(cause, false))?;
        let brought = job.briefing.as_ref().and_then(|briefing| briefing.progress.brought.clone());
        if stage.recorded && brought.is_none() {
            let (contract, brief) = (request.contract.clone(), request.brief.clone());
            self.tell(Note::Requested { contract, brief });
        }
        Ok((request, expected, brought))
    }

    async fn converse(&self, agent: &AnyAgent, job: Box<Job>, session: &mut Session) -> Outcome {
        let stage = &*self.stage;
        let (mut request, expected, mut brought) = match self.open(&job) {
            Ok(opened) => opened,
            Err(failed) => return failed,
        };
        drop(job);
        loop {
            let reply = match brought.take() {
                Some(reply) => Ok(Reply::Text(reply)),
                None if stage.spent_budget().is_some() => return Outcome::Interrupted,
                None => agent.reply(&request, session).await,
            };
            let refuse = |fault: &str| Err(vec![fault.to_owned()]);
            let (verdict, reply) = match reply {
                Ok(Reply::Later(file)) => {
                    return Outcome::Later { request: file, repairs: request.repairs };
                }
                Ok(Reply::Text(text) | Reply::CutOff(text)) if text.len() > Reply::LIMIT => {
                    (refuse("the reply is longer than the limit of 16 MiB"), String::new())
                }
                Ok(Reply::CutOff(text)) => (
                    refuse("the reply was cut off at the limit on its length; make it shorter"),
                    text,
                ),
                Ok(Reply::Text(text)) => (expected.read(&text, &stage.redactor), text),
                Err(error) if self.is_to_blame(&error) => return Outcome::Interrupted,
                Err(error) => return stage.failed(error.to_string(), !error.is_permanent()),
            };
            let reply = stage.redactor.text(reply);
            let faults = verdict.as_ref().err().into_iter().flatten();
            let faults: Vec<_> = faults.map(|fault| stage.redactor.text(fault.clone())).collect();
            self.tell(Note::Replied { reply: reply.clone(), faults: faults.clone() });
            match verdict {
                Ok(outcome) => return outcome,
                Err(_) if request.repairs.len() < REPAIRS => {
                    request.repairs.push(Repair { reply, faults })
                }
                Err(_) => {
                    let cause = format!(
                        "its reply was refused {} times: {}",
                        REPAIRS + 1,
                        faults.join("; ")
                    );
                    return stage.failed(cause, true);
                }
            }
        }
    }

    /// Whether the run itself brought an agent's error about, by stopping or by its budget.
    fn is_to_blame(&self, error: &crate::agent::Error) -> bool {
        self.stage.stop.is_cancelled() || error.is_permanent() && self.spent_budget().is_some()
    }
}

impl Listener for Line {
    fn flow(&self) -> &'static Flow {
        self.stage.given.flow()
    }

    fn progress(&self, text: String) {
        self.stage.output(self.ticket, text);
    }

    fn spend(&self, usage: Usage) {
        *self.stage.usage.lock().unwrap_or_else(PoisonError::into_inner) += usage;
        self.tell(Note::Spent(usage));
    }

    fn spent_budget(&self) -> Option<String> {
        self.stage.spent_budget()
    }
}
