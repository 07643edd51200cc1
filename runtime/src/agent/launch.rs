//! Starts an agent that is a program, and says why it stopped.

use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use super::{Error, Hints, Request};
use crate::process::{CommandLine, Tail, Tree};

/// How long a program has to clean up after it is asked to end.
pub(super) const GRACE: Duration = Duration::from_millis(1500);

/// How much of a program's error output a failure shows.
pub(super) const LAST_WORDS: usize = 2 << 10;

/// Starts the program in `dir` with all three streams piped, and tells it of the task in its environment.
pub(super) fn launch(
    line: &CommandLine,
    hints: &Hints,
    request: &Request,
    dir: Option<&Path>,
) -> Result<Tree, Error> {
    let mut command = line.command();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.env("PREFLOW_RUN", request.run.to_string());
    command.env("PREFLOW_TASK", request.task.to_string());
    command.env("PREFLOW_ATTEMPT", request.attempt.to_string());
    for (name, value) in [
        ("PREFLOW_MODEL", hints.model(&request.frontmatter)),
        ("PREFLOW_EFFORT", hints.effort(&request.frontmatter)),
    ] {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    command.envs(request.secrets.iter().map(|(name, secret)| (name, secret.expose())));
    if let Some(dir) = dir {
        // The system would report a missing folder as a missing program.
        if !dir.is_dir() {
            return Err(Error::permanent(format!(
                "the task's folder {} is missing",
                dir.display()
            )));
        }
        command.current_dir(dir).env("PWD", std::path::absolute(dir)?);
    }
    Tree::spawn(command, &request.run)
        .map_err(|error| Error::new(format!("cannot start `{}`: {error}", line.name())))
}

/// The failure of a program that stopped when it should not have.
pub(super) fn stopped(name: &str, status: ExitStatus, stderr: &mut Tail) -> Error {
    let how = match status.code() {
        Some(code) => format!("exited with status {code}"),
        None => format!("was ended by {status}"),
    };
    match stderr.text() {
        words if words.is_empty() => Error::new(format!("`{name}` {how}")),
        words => Error::new(format!("`{name}` {how}: {words}")),
    }
}
