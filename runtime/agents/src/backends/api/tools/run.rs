//! The tool that runs a command. It is offered only once the user has allowed it.

use std::io;
use std::process::{Command, Stdio};
use std::time::Duration;

use preflow_engine::agent::{Error, Redactor, Request, RunId, Session};
use preflow_engine::sys::process::{Env, Tail, shell};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{MAX_TOOL_RESULT_BYTES, Output};
use crate::backends::api::ModelApiBuilder;
use crate::sandbox::Confinement;
use crate::shared::pipe::for_each_text;
use crate::toolbox::Permissions;

const DEFAULT_TIMEOUT_SECS: u64 = 120;

/// Runs a shell command in the task's folder. Whatever it leaves running is ended when it exits.
#[cfg_attr(windows, doc = "The shell is cmd.exe, which reads one line.")]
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
    redactor: Redactor,
    confinement: Option<Confinement>,
    session: Session,
}

impl Shell {
    pub(super) async fn open(
        options: &ModelApiBuilder,
        request: &Request,
        session: &Session,
    ) -> Result<Self, Error> {
        let toolbox = &options.toolbox;
        let sandbox = toolbox.extend(&options.sandbox);
        let confinement = sandbox.open(&options.subject(request), Vec::new()).await?;
        let mut env = toolbox.keys.scrub_env(&toolbox.env);
        env.extend(request.secrets.iter().map(|(name, secret)| (name, secret.expose())));
        let (run, redactor) = (request.run.clone(), toolbox.keys.redactor(request));
        Ok(Self { run, env, redactor, confinement, session: session.handle() })
    }

    pub(super) async fn close(self) {
        if let Some(confinement) = self.confinement {
            confinement.close().await;
        }
    }

    pub(super) async fn run(
        &self,
        permissions: &Permissions,
        Run { command: line, timeout }: Run,
    ) -> Output {
        permissions.check_command(&line)?;
        let dir = permissions.resolve("".as_ref())?;
        let mut command = shell(&line);
        command.env_clear().envs(self.env.iter()).env("PWD", &dir).current_dir(dir);
        let time_limit = Duration::from_secs(timeout.unwrap_or(DEFAULT_TIMEOUT_SECS).max(1));
        self.capture(command, time_limit).await.map_err(|error| format!("cannot run it: {error}"))
    }

    async fn capture(&self, command: Command, time_limit: Duration) -> io::Result<String> {
        let confinement = self.confinement.as_ref();
        let mut tree = Confinement::spawn(confinement, command, Stdio::null(), &self.run)?;
        let (mut stdout, mut stderr) =
            (Tail::new(MAX_TOOL_RESULT_BYTES / 2), Tail::new(MAX_TOOL_RESULT_BYTES / 2));
        let redactor = || self.redactor.clone();
        let out = for_each_text(tree.stdout.take(), redactor(), |it| stdout.push(it.as_bytes()));
        let err = for_each_text(tree.stderr.take(), redactor(), |it| stderr.push(it.as_bytes()));
        let pipes = async { tokio::try_join!(out, err).map(drop) };
        let ended = tokio::time::timeout(time_limit, tree.wait_with(pipes)).await;
        let mut text = match ended {
            Ok(status) => status?.to_string(),
            Err(_) => format!("ended after {time_limit:?}, before it had finished"),
        };
        for (name, printed) in [("stdout", stdout.text()), ("stderr", stderr.text())] {
            if !printed.is_empty() {
                text += &format!("\n{name}:\n{printed}");
            }
        }
        if let Some(note) = confinement.and_then(|it| it.denials().explain(&text)) {
            text += &format!("\n{note}");
            self.session.progress(note);
        }
        Ok(text)
    }
}
