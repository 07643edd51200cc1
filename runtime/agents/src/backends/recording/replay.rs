//! Answers from a recording.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use preflow_engine::agent::{
    Agent, Assess, Assessment, Error, Reply, Request, Session, SetupError, Superseded, Tool,
};

use super::{Exchange, Pins, Recording, trial_of, version1};

/// An agent that gives the replies that [`Record`](super::Record) saved, in whatever order tasks ask.
///
/// A task whose prompt or values have changed fails, and says which. Only replies are replayed: no file is
/// edited.
#[derive(Debug)]
pub struct Replay {
    path: PathBuf,
    /// By their trial, if they are of an eval, and their task.
    by_task: HashMap<(Option<String>, String), Vec<Exchange>>,
}

impl Replay {
    /// Reads a recording.
    pub fn open(file: impl AsRef<Path>) -> Result<Self, SetupError> {
        let path = file.as_ref().to_owned();
        let mut by_task = HashMap::<_, Vec<_>>::new();
        for exchange in Recording::read(&path)?.exchanges {
            by_task
                .entry((exchange.trial.clone(), exchange.task.clone()))
                .or_default()
                .push(exchange);
        }
        Ok(Self { path, by_task })
    }

    /// The exchange that followed so many refused replies, and whether its own was refused too.
    fn find(
        &self,
        trial: Option<String>,
        request: &Request,
        refused: usize,
    ) -> Result<(&Exchange, bool), Error> {
        let (task, path) = (request.task.to_string(), self.path.display());
        // The recording of a plain run answers any trial.
        let of = |trial| self.by_task.get(&(trial, task.clone()));
        let exchanges = of(trial).or_else(|| of(None)).map_or(&[][..], Vec::as_slice);
        let has_attempt = |attempt| exchanges.iter().any(|exchange| exchange.attempt == attempt);
        let Some(last) = exchanges.iter().map(|exchange| exchange.attempt).max() else {
            return Err(Error::permanent(format!(
                "{path} has no reply for `{task}`; record it again"
            )));
        };
        // A resume may go past the last attempt that was recorded.
        let attempt = request.attempt.min(last);
        if !has_attempt(attempt) {
            return Err(Error::new(format!(
                "in {path}, attempt {attempt} ended before it had a reply"
            )));
        }
        let at = |wanted| exchanges.iter().rfind(|it| (it.attempt, it.repair) == wanted);
        let next_request =
            attempt.checked_add(1).and_then(|next| at((next, 0))?.request.as_deref());
        let were_all_refused = next_request.is_some_and(version1::follows_refusals);
        let Some(exchange) = at((attempt, refused)) else {
            if were_all_refused {
                return Err(Error::new(format!(
                    "in {path}, every reply of attempt {attempt} was refused"
                )));
            }
            let faults = request.repairs.last().map(|repair| repair.faults.join("; "));
            let faults = faults.unwrap_or_default();
            return Err(Error::permanent(format!(
                "the reply in {path} is now refused ({faults}); record it again"
            )));
        };
        // An attempt that was not recorded may have asked a question, which a replay cannot repeat.
        let with_answers = attempt <= 1 || has_attempt(attempt - 1);
        let difference = match &exchange.request {
            Some(text) => version1::difference(text, request, with_answers),
            None => exchange.pins.difference(&Pins::of(request), with_answers),
        };
        match difference {
            None => Ok((exchange, were_all_refused || at((attempt, refused + 1)).is_some())),
            Some(difference) => Err(Error::permanent(format!(
                "the request has changed since {path} was recorded; record it again\n{difference}"
            ))),
        }
    }
}

/// How many of its recorded replies an attempt has had.
struct Given(usize);

impl Agent for Replay {
    async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        session.set_backend("replay");
        // A reply that was passed over is not among the request's repairs.
        let given = session.kept::<Given>().as_ref().map_or(0, |given| given.0);
        let refused = given.max(request.repairs.len());
        let (exchange, was_refused) = self.find(trial_of(session), request, refused)?;
        let reply = exchange.outcome.result()?;
        *session.kept() = was_refused.then_some(Given(refused + 1));
        *session.kept() = was_refused.then_some(Superseded);
        Ok(reply)
    }

    fn assessor(&self) -> Option<&dyn Assess> {
        Some(self)
    }
}

impl Assess for Replay {
    fn assess(&self, _: &Request, _: &[Tool]) -> Assessment {
        Assessment { agent: Some("replay".to_owned()), ..Assessment::default() }
    }
}
