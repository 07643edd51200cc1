//! `preflow::process`.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, ExitStatus, Output};
use std::time::Duration;

use preflow::RunId;
use preflow::process::{self, CommandLine, CommandLineError, Env, Tree};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

/// Finds a program, with an environment.
pub fn command(dir: &Path) -> Result<Command, CommandLineError> {
    let mut env: Env = [("A", "1")].into_iter().collect();
    env.extend(Env::inherited().with("B", "2").iter());
    let _: (Option<&str>, Option<(&OsStr, &OsStr)>) = (env.get("A"), env.iter().next());
    let line = CommandLine::find("git", dir, &env)?.args(["status"]);
    let _: (Cow<'_, str>, &Env) = (line.name(), line.env());
    Ok(line.command())
}

/// Starts, waits for and ends commands.
pub async fn tree(command: Command, run: &RunId) -> std::io::Result<Output> {
    let mut tree = Tree::spawn(command, run)?;
    let _: Option<ChildStdin> = tree.stdin.take();
    let _: (Option<ChildStdout>, Option<ChildStderr>) = (tree.stdout.take(), tree.stderr.take());
    let _: [ExitStatus; 2] = [tree.wait().await?, tree.end(Duration::ZERO).await?];
    process::output(process::shell("true"), run, 1024_usize).await
}
