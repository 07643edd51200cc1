//! The tool that runs a command. It is offered only once the user has allowed it.

use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{MOST_OUTPUT, Output};
use crate::RunId;
use crate::agent::toolbox::Rights;
use crate::agent::{Request, Toolbox};
use crate::process::{Env, Tail, Tree, shell};

const SECONDS: u64 = 120;

/// Runs a shell command in the task's folder. Whatever it leaves running is ended when it exits.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Run {
    /// It gets no input.
    command: String,
    /// How many seconds to wait for it: 120 unless given.
    timeout: Option<u64>,
}

pub(super) struct Shell {
    run: RunId,
    env: Env,
}

impl Shell {
    pub(super) fn new(toolbox: &Toolbox, request: &Request) -> Self {
        let mut env = toolbox.keys.withheld_from(&toolbox.env);
        env.extend(request.secrets.iter().map(|(name, secret)| (name, secret.expose())));
        Self { run: request.run.clone(), env }
    }

    pub(super) async fn run(&self, rights: &Rights, Run { command: line, timeout }: Run) -> Output {
        rights.command(&line)?;
        let dir = rights.locate("".as_ref())?;
        let mut command = shell(&line);
        command.env_clear().envs(self.env.iter()).env("PWD", &dir).current_dir(dir);
        let patience = Duration::from_secs(timeout.unwrap_or(SECONDS).max(1));
        self.capture(command, patience).await.map_err(|error| format!("cannot run it: {error}"))
    }

    async fn capture(&self, mut command: Command, patience: Duration) -> io::Result<String> {
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut tree = Tree::spawn(command, &self.run)?;
        let (mut stdout, mut stderr) = (Tail::new(MOST_OUTPUT / 2), Tail::new(MOST_OUTPUT / 2));
        let ended = tokio::time::timeout(patience, tree.wait_into(&mut stdout, &mut stderr)).await;
        let mut text = match ended {
            Ok(status) => status?.to_string(),
            Err(_) => format!("ended after {patience:?}, before it had finished"),
        };
        for (name, printed) in [("stdout", stdout.text()), ("stderr", stderr.text())] {
            if !printed.is_empty() {
                text += &format!("\n{name}:\n{printed}");
            }
        }
        Ok(text)
    }
}
