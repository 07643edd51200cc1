//! Commands on Windows. Each runs in a job object of its own, which its descendants cannot leave and which
//! the system ends when this process does.

use std::any::Any;
use std::io;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus};

use preflow_core::types::RunId;
use process_wrap::tokio::{
    ChildWrapper, CommandWrap, CreationFlags, JobObject, JobObjectChild, JobObjectHandle,
    KillOnDrop,
};
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};

/// What is added to a command's name in looking for its file. The standard library starts no other kind.
pub(crate) const EXTENSIONS: &[&str] = &["", ".exe", ".com", ".cmd", ".bat"];

/// Keeps Ctrl-C from the command, so that preflow decides how it ends.
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// A command that has the system's shell run `script`.
pub fn shell(script: &str) -> Command {
    let mut command = Command::new("cmd.exe");
    // With `/S`, cmd takes off the outer quotes and leaves the rest as it was written.
    command.raw_arg(format!("/D /S /C \"{script}\""));
    command
}

/// Splits a line as on Unix, except that `\` is a path's separator and escapes nothing.
pub(crate) fn split(line: &str) -> Option<Vec<String>> {
    let words = shlex::split(&line.replace('\\', "\0"))?;
    Some(words.iter().map(|word| word.replace('\0', "\\")).collect())
}

/// A word as it is typed in cmd or PowerShell.
pub fn quote(word: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || r"_-+./\:".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("\"{}\"", word.replace('"', "\"\""))
    }
}

/// npm puts a shell script named `npx` beside `npx.cmd`, so a file with no extension does not count.
pub(crate) fn is_executable(file: &Path) -> bool {
    let extension = file.extension().map(|it| format!(".{}", it.display()).to_lowercase());
    extension.is_some_and(|it| EXTENSIONS.contains(&it.as_str())) && file.is_file()
}

pub(crate) fn how_to_run(name: &str) -> String {
    format!("name the program that runs it, as in `python {name}`")
}

/// The part of tokio's `Child` that a tree uses.
#[derive(Debug)]
pub(crate) struct Child {
    pub(crate) stdin: Option<ChildStdin>,
    pub(crate) stdout: Option<ChildStdout>,
    pub(crate) stderr: Option<ChildStderr>,
    job: Box<dyn ChildWrapper>,
}

impl Child {
    /// Waits for the command alone, where the job would wait for its descendants too.
    pub(crate) async fn wait(&mut self) -> io::Result<ExitStatus> {
        self.job.inner_mut().wait().await
    }

    pub(crate) fn start_kill(&mut self) -> io::Result<()> {
        self.job.start_kill()
    }
}

/// Every process of one tree. Dropping it kills them.
#[derive(Debug)]
pub(crate) struct ProcessGroup(JobObjectHandle);

// Windows has no signal to ask with. A command learns of its end only from its input being closed.
impl ProcessGroup {
    pub(crate) fn ask_to_end(&self) {}

    pub(crate) fn ask_descendants_to_end(&self) {}
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        _ = self.0.terminate(1);
    }
}

pub(crate) fn spawn(command: Command, _: &RunId) -> io::Result<(Child, ProcessGroup)> {
    let mut job = CommandWrap::from(tokio::process::Command::from(command))
        .wrap(CreationFlags(CREATE_NEW_PROCESS_GROUP))
        .wrap(KillOnDrop)
        .wrap(JobObject)
        .spawn()?;
    let handle = (&*job as &dyn Any).downcast_ref().map(JobObjectChild::job_handle).cloned();
    let group = ProcessGroup(handle.ok_or_else(|| io::Error::other("the command is in no job"))?);
    let (stdin, stdout, stderr) = (job.stdin().take(), job.stdout().take(), job.stderr().take());
    Ok((Child { stdin, stdout, stderr, job }, group))
}

/// A job never outlives the process that made it.
pub(crate) fn end_leftovers(_: &RunId) -> usize {
    0
}
