//! Saves what another agent answers.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{Exchange, Outcome, Recording, VERSION, portable};
use crate::agent::{Agent, Error, Reply, Request, Session, SetupError};

/// An agent that passes each request to another, and saves both for [`Replay`](super::Replay).
///
/// It records one run: an older recording in the file is replaced when the first reply arrives.
#[derive(Debug)]
pub struct Record<A> {
    agent: A,
    path: PathBuf,
    tape: Mutex<Tape>,
}

#[derive(Debug)]
struct Tape {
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
            |error| SetupError(format!("cannot record to {}: {error}", path.display()));
        let file = OpenOptions::new().create(true).append(true).open(&path).map_err(unwritable)?;
        let mut tape = Tape { file, run: None, started: false };
        if tape.file.metadata().map_err(unwritable)?.len() == 0 {
            tape.file.write_all(header().as_bytes()).map_err(unwritable)?;
        } else {
            let kept = |error| {
                SetupError(format!("{error}\nit was left as it is: record to another file"))
            };
            tape.run = Recording::read(&path).map_err(kept)?.run;
        }
        Ok(Self { agent, path, tape: Mutex::new(tape) })
    }

    fn save(&self, request: &Request, outcome: Outcome) -> io::Result<()> {
        let exchange = Exchange {
            task: request.task.to_string(),
            attempt: request.attempt,
            repair: request.repairs.len(),
            request: request.repairs.is_empty().then(|| portable(request)),
            outcome,
        };
        let table = toml::to_string(&exchange).map_err(io::Error::other)?;
        let run = request.run.to_string();

        let mut tape = self.tape.lock().unwrap_or_else(PoisonError::into_inner);
        if !std::mem::replace(&mut tape.started, true) && tape.run.as_ref() != Some(&run) {
            std::fs::write(&self.path, format!("{}run = \"{run}\"\n", header()))?;
        }
        tape.file.write_all(format!("\n[[exchange]]\n{table}").as_bytes())
    }
}

impl<A: Agent> Agent for Record<A> {
    async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        let result = self.agent.reply(request, session).await;
        // A spent budget belongs to this run, and a replay should not meet it.
        let out_of_budget = result.is_err() && session.check_budget().is_err();
        if let Some(outcome) = Outcome::of(&result, &request.redactor()).filter(|_| !out_of_budget)
        {
            self.save(request, outcome).map_err(|error| {
                Error::permanent(format!("cannot record to {}: {error}", self.path.display()))
            })?;
        }
        result
    }

    async fn close(&self, session: &mut Session) {
        self.agent.close(session).await;
    }
}

fn header() -> String {
    format!("# A preflow recording. Replay it with `--agent replay:FILE`.\nversion = {VERSION}\n")
}
