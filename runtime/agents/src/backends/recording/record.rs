//! Saves what another agent answers.

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use preflow_engine::agent::{Agent, Assess, Error, Reply, Request, Session, SetupError};

use super::{Exchange, Outcome, Pins, Recording, VERSION, trial_of};

/// An agent that passes each request to another, and saves both for [`Replay`](super::Replay).
///
/// It records one run or one eval: an older recording in the file is replaced when the first reply arrives.
#[derive(Debug)]
pub struct Record<A> {
    agent: A,
    path: PathBuf,
    output: Arc<Mutex<Output>>,
}

#[derive(Debug)]
struct Output {
    file: File,
    /// The run whose exchanges the file holds.
    run: Option<String>,
    started: bool,
}

impl<A: Agent> Record<A> {
    /// Records `agent` in a file. It refuses one that cannot be written, or that holds anything else.
    pub fn new(agent: A, file: impl AsRef<Path>) -> Result<Self, SetupError> {
        let path = file.as_ref().to_owned();
        let unwritable =
            |error| SetupError::new(format!("cannot record to {}: {error}", path.display()));
        let file = OpenOptions::new().create(true).append(true).open(&path).map_err(unwritable)?;
        let mut output = Output { file, run: None, started: false };
        if output.file.metadata().map_err(unwritable)?.len() == 0 {
            output.file.write_all(header().as_bytes()).map_err(unwritable)?;
        } else {
            let not_overwritten = |error| {
                SetupError::new(format!("{error}\nit was left as it is: record to another file"))
            };
            output.run = Recording::read(&path).map_err(not_overwritten)?.run;
        }
        Ok(Self { agent, path, output: Arc::new(Mutex::new(output)) })
    }

    /// Records another agent in the same file, as the other side of an eval needs.
    #[doc(hidden)]
    pub fn beside<B: Agent>(&self, agent: B) -> Record<B> {
        Record { agent, path: self.path.clone(), output: Arc::clone(&self.output) }
    }

    fn save(&self, trial: Option<String>, request: &Request, outcome: Outcome) -> io::Result<()> {
        let exchange = Exchange {
            trial,
            task: request.task.to_string(),
            attempt: request.attempt,
            repair: request.repairs.len(),
            pins: if request.repairs.is_empty() { Pins::of(request) } else { Pins::default() },
            request: None,
            outcome,
        };
        let table = toml::to_string(&BTreeMap::from([("exchange", [exchange])]));
        let table = table.map_err(io::Error::other)?;
        let run = request.run.to_string();

        let mut output = self.output.lock().unwrap_or_else(PoisonError::into_inner);
        if !std::mem::replace(&mut output.started, true) && output.run.as_ref() != Some(&run) {
            std::fs::write(&self.path, format!("{}run = \"{run}\"\n", header()))?;
        }
        output.file.write_all(format!("\n{table}").as_bytes())
    }
}

impl<A: Agent> Agent for Record<A> {
    async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        let result = self.agent.reply(request, session).await;
        // A spent budget belongs to this run, and a replay should not repeat that error.
        let out_of_budget = result.is_err() && session.check_budget().is_err();
        if let Some(outcome) = Outcome::new(&result, &request.redactor()).filter(|_| !out_of_budget)
        {
            self.save(trial_of(session), request, outcome).map_err(|error| {
                Error::permanent(format!("cannot record to {}: {error}", self.path.display()))
            })?;
        }
        result
    }

    async fn close(&self, session: &mut Session) {
        self.agent.close(session).await;
    }

    fn assessor(&self) -> Option<&dyn Assess> {
        self.agent.assessor()
    }
}

fn header() -> String {
    format!("# A preflow recording. Replay it with `--agent replay:FILE`.\nversion = {VERSION}\n")
}
