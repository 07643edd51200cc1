//! Answers from a recording.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use preflow_engine::agent::{Agent, Error, Reply, Request, Session, SetupError};

use super::{Exchange, Recording, normalized_text};

/// An agent that gives the replies that [`Record`](super::Record) saved, in whatever order tasks ask.
///
/// A task whose request has changed fails, with the first line that differs. Only replies are replayed:
/// no file is edited.
#[derive(Debug)]
pub struct Replay {
    path: PathBuf,
    by_task: HashMap<String, Vec<Exchange>>,
}

impl Replay {
    /// Reads a recording.
    pub fn open(file: impl AsRef<Path>) -> Result<Self, SetupError> {
        let path = file.as_ref().to_owned();
        let mut by_task = HashMap::<_, Vec<_>>::new();
        for exchange in Recording::read(&path)?.exchanges {
            by_task.entry(exchange.task.clone()).or_default().push(exchange);
        }
        Ok(Self { path, by_task })
    }

    fn find(&self, request: &Request) -> Result<&Exchange, Error> {
        let (task, path) = (request.task.to_string(), self.path.display());
        let exchanges = self.by_task.get(&task).map_or(&[][..], Vec::as_slice);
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
        let wanted = (attempt, request.repairs.len());
        let exchange =
            exchanges.iter().rfind(|exchange| (exchange.attempt, exchange.repair) == wanted);
        let exchange = exchange.ok_or_else(|| {
            let faults = request.repairs.last().map(|repair| repair.faults.join("; "));
            let faults = faults.unwrap_or_default();
            Error::permanent(format!(
                "the reply in {path} is now refused ({faults}); record it again"
            ))
        })?;
        // The request after an unrecorded attempt tells how that one ended, which a replay cannot repeat.
        let comparable = attempt <= 1 || has_attempt(attempt - 1);
        let old = exchange.request.as_deref().filter(|_| comparable);
        match old.and_then(|old| first_difference(old, &normalized_text(request))) {
            None => Ok(exchange),
            Some(difference) => Err(Error::permanent(format!(
                "the request has changed since {path} was recorded; record it again\n{difference}"
            ))),
        }
    }
}

impl Agent for Replay {
    async fn reply(&self, request: &Request, _: &mut Session) -> Result<Reply, Error> {
        self.find(request)?.outcome.result()
    }
}

/// Shows the first line on which two texts differ, from a little before the first character that does.
fn first_difference(old: &str, new: &str) -> Option<String> {
    let (mut old, mut new) = (old.lines(), new.lines());
    let pairs =
        std::iter::from_fn(|| Some((old.next(), new.next())).filter(|&pair| pair != (None, None)));
    let (index, (old, new)) = pairs.enumerate().find(|(_, (old, new))| old != new)?;
    let [old, new] = [old, new].map(|line| line.unwrap_or("(the end of the request)"));
    let start = old.chars().zip(new.chars()).take_while(|(a, b)| a == b).count().saturating_sub(60);
    let [old, new] = [old, new].map(|line| line.chars().skip(start).take(160).collect::<String>());
    Some(format!("line {} was: {old}\nand is now: {new}", index + 1))
}
