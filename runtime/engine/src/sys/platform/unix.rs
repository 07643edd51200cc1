//! Process trees on Unix. A command leads a session of its own, so its group can be signalled as one. A
//! [`Mark`] finds the descendants that left the group, and a [`Watchdog`] acts if this process cannot.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use preflow_core::types::RunId;
use rustix::process::{Pid, Signal, kill_process, kill_process_group, setsid};
pub(crate) use shlex::split;
pub(crate) use tokio::process::Child;

use super::mark::Mark;
use super::watchdog::Watchdog;

/// What is added to a command's name in looking for its file.
pub(crate) const EXTENSIONS: &[&str] = &[""];

/// A command that has the system's shell run `script`.
pub fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.arg("-c").arg(script);
    command
}

/// A word as it is typed in a shell.
pub fn quote(word: &str) -> String {
    shlex::try_quote(word).map_or_else(|_| word.to_owned(), String::from)
}

pub(crate) fn is_executable(file: &Path) -> bool {
    file.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

pub(crate) fn how_to_run(name: &str) -> String {
    format!("try `chmod +x {name}`")
}

/// Every process of one tree. Dropping it kills them.
#[derive(Debug)]
pub(crate) struct ProcessGroup {
    group: Pid,
    mark: Mark,
    _watchdog: Option<Watchdog>,
}

pub(crate) fn spawn(mut command: Command, run: &RunId) -> io::Result<(Child, ProcessGroup)> {
    let mark = Mark::next(run);
    // The watchdog comes first, so that there is no moment at which the command runs unwatched.
    let mut watchdog = Watchdog::start(mark)
        .inspect_err(
            |error| tracing::warn!(%error, "a command would outlive a kill of this process"),
        )
        .ok();
    detach(&mut command, mark);
    let child = tokio::process::Command::from(command).spawn()?;
    let group = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
    let group = group.ok_or_else(|| io::Error::other("the command has no process id"))?;
    if let Some(watchdog) = &mut watchdog {
        watchdog.watch(group);
    }
    Ok((child, ProcessGroup { group, mark, _watchdog: watchdog }))
}

/// Has the command start in a new session, marked with `mark`.
#[expect(
    unsafe_code,
    reason = "only code between fork and exec can do this before the command forks"
)]
pub(super) fn detach(command: &mut Command, mark: Mark) {
    // SAFETY: the closure only makes system calls. It neither allocates nor takes a lock.
    unsafe {
        command.pre_exec(move || {
            setsid()?;
            mark.apply();
            Ok(())
        });
    }
}

// Signals fail only for a process that has already gone or is not ours to end, so failures are ignored.
impl ProcessGroup {
    pub(crate) fn ask_to_end(&self) {
        _ = kill_process_group(self.group, Signal::TERM);
        // A second signal tells many programs to skip their cleanup, so the group's members get no more.
        for stray in self.mark.processes() {
            if rustix::process::getpgid(Some(stray)) != Ok(self.group) {
                _ = kill_process(stray, Signal::TERM);
            }
        }
    }

    pub(crate) fn ask_descendants_to_end(&self) {
        for process in self.mark.processes().into_iter().filter(|&it| it != self.group) {
            _ = kill_process(process, Signal::TERM);
        }
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        _ = kill_process_group(self.group, Signal::KILL);
        kill_all(|| self.mark.processes());
    }
}

pub(crate) fn end_leftovers(run: &RunId) -> usize {
    kill_all(|| Mark::processes_of_run(run))
}

/// Kills until `find` finds nothing, since a process may fork between being found and being killed.
/// Returns how many it first found.
fn kill_all(find: impl Fn() -> Vec<Pid>) -> usize {
    /// A process stuck in the kernel lingers, but never runs again once it has been killed.
    const MAX_ROUNDS: usize = 250;

    let mut alive = find();
    let found = alive.len();
    for _ in 0..MAX_ROUNDS {
        if alive.is_empty() {
            break;
        }
        for process in alive {
            _ = kill_process(process, Signal::KILL);
        }
        std::thread::sleep(Duration::from_millis(1));
        alive = find();
    }
    found
}
