//! A running command, with everything that it starts.

use std::io;
use std::process::{Command, ExitStatus};
use std::time::Duration;

use preflow_core::types::RunId;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

use super::Tail;
use crate::sys::platform::os::{self, Child, ProcessGroup};

/// How long the pipes of a tree that has ended may stay open. Only a process that escaped holds them.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

/// A running command and its descendants. Dropping it kills them all.
///
/// On Unix the command has no controlling terminal, so one that would ask for a password fails and does
/// not hang.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// use preflow::process::{Tree, shell};
///
/// # let run = "example".parse().unwrap();
/// let mut tree = Tree::spawn(shell("sleep 600 & exit 0"), &run)?;
/// assert!(tree.wait().await?.success()); // and `sleep` is gone too
/// # Ok(())
/// # }
/// ```
#[derive(Debug)]
pub struct Tree {
    /// The command's input, if it was piped.
    pub stdin: Option<ChildStdin>,
    /// The command's output, if it was piped.
    pub stdout: Option<ChildStdout>,
    /// The command's error output, if it was piped.
    pub stderr: Option<ChildStderr>,
    /// Kills on drop. It comes before `child`, so that the command's id is not yet free for reuse.
    group: Option<ProcessGroup>,
    child: Child,
    is_wrapper: bool,
}

impl Tree {
    /// Starts a command on behalf of a run. It needs a tokio runtime with I/O enabled.
    pub fn spawn(command: Command, run: &RunId) -> io::Result<Self> {
        let (mut child, group) = os::spawn(command, run)?;
        Ok(Self {
            stdin: child.stdin.take(),
            stdout: child.stdout.take(),
            stderr: child.stderr.take(),
            group: Some(group),
            child,
            is_wrapper: false,
        })
    }

    /// Starts a command that only waits for the real one, and passes no signal on. It is not asked to end,
    /// since its exit would cut the real one's cleanup short.
    #[doc(hidden)]
    pub fn spawn_wrapper(command: Command, run: &RunId) -> io::Result<Self> {
        Ok(Self { is_wrapper: true, ..Self::spawn(command, run)? })
    }

    /// Waits for the command to exit, and kills what it left running. It is safe to cancel.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        let status = self.child.wait().await;
        self.group = None;
        status
    }

    /// Asks every process to end, and kills those that remain once the command has exited or `grace`
    /// has passed.
    pub async fn end(&mut self, grace: Duration) -> io::Result<ExitStatus> {
        self.stdin = None;
        match &self.group {
            Some(group) if self.is_wrapper => group.ask_descendants_to_end(),
            Some(group) => group.ask_to_end(),
            None => {}
        }
        if let Ok(status) = tokio::time::timeout(grace, self.wait()).await {
            return status;
        }
        self.group = None;
        self.child.start_kill()?;
        self.wait().await
    }

    /// Waits for the command, and keeps the end of what it prints.
    pub(super) async fn wait_into(
        &mut self,
        stdout: &mut Tail,
        stderr: &mut Tail,
    ) -> io::Result<ExitStatus> {
        let (out, err) = (stdout.follow(self.stdout.take()), stderr.follow(self.stderr.take()));
        self.wait_with(async { tokio::try_join!(out, err).map(drop) }).await
    }

    /// Waits for the command while `pipes` talks to it, and then for `pipes` to read the rest.
    #[doc(hidden)]
    pub async fn wait_with(
        &mut self,
        pipes: impl Future<Output = io::Result<()>>,
    ) -> io::Result<ExitStatus> {
        tokio::pin!(pipes);
        tokio::select! {
            talked = &mut pipes => {
                talked?;
                self.wait().await
            }
            status = self.wait() => {
                tokio::time::timeout(DRAIN_TIMEOUT, pipes).await.unwrap_or(Ok(()))?;
                status
            }
        }
    }
}
