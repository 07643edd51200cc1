//! Finds bubblewrap, checks that it works here, and writes its command line.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::layout::Layout;
use super::scratch::Scratch;
use super::{Mount, Rules};
use crate::sys::links;

/// The `PATH` is not searched: it often has folders that some task can write, such as `node_modules/.bin`.
const PLACES: [&str; 4] =
    ["/usr/bin/bwrap", "/bin/bwrap", "/usr/local/bin/bwrap", "/run/current-system/sw/bin/bwrap"];

/// There is no `--new-session`, since a tree has its own already, and its process group must hold the
/// sandbox's first process: the kernel ends all the others with that one. Nor is there `--die-with-parent`,
/// which follows the thread that started it and not the process.
const ISOLATION: [&str; 5] =
    ["--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"];

/// How long a failed trial stands. A worker outlives the mending of its system.
const FAILURE_LIFETIME: Duration = Duration::from_secs(10);

/// What each program was found to do, and when.
type Trials = Mutex<BTreeMap<PathBuf, (Result<(), String>, Instant)>>;

/// A bubblewrap that can make its namespaces.
#[derive(Debug)]
pub(super) struct Bubblewrap(PathBuf);

impl Bubblewrap {
    pub(super) fn find(rules: &Rules) -> Result<Self, String> {
        static TRIALS: Trials = Mutex::new(BTreeMap::new());

        let installed = || PLACES.iter().map(Path::new).find(|place| place.is_file());
        let program = rules.program.as_deref().or_else(installed).ok_or(
            "bubblewrap is not installed; install the package `bubblewrap`, \
             or set PREFLOW_BWRAP to the path of `bwrap`",
        )?;
        if !program.is_absolute() || !program.is_file() {
            return Err(format!(
                "PREFLOW_BWRAP is {}, which is not the full path of a file; \
                 install the package `bubblewrap`, and unset it",
                program.display()
            ));
        }
        let found = Self(out_of_reach(program, rules)?);
        found.remembered(&TRIALS, || found.trial(&[])).map_err(|why| {
            format!(
                "{} cannot make one here ({why}); allow it to make user namespaces",
                program.display()
            )
        })?;
        Ok(found)
    }

    /// Overlays take bubblewrap 0.11, Linux 5.11, and a temporary folder on a file system that suits them.
    pub(super) fn has_overlays(&self, scratch: &mut Scratch) -> bool {
        static TRIALS: Trials = Mutex::new(BTreeMap::new());

        let trial = || {
            let mut folder = || scratch.folder().map_err(|error| error.to_string());
            let (lower, upper, work) = (folder()?, folder()?, folder()?);
            let [source, overlay] = ["--overlay-src", "--overlay"].map(Path::new);
            self.trial(&[source, &lower, overlay, &upper, &work, &lower])
        };
        self.remembered(&TRIALS, trial).is_ok()
    }

    fn remembered(
        &self,
        trials: &Trials,
        trial: impl FnOnce() -> Result<(), String>,
    ) -> Result<(), String> {
        let mut trials = trials.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((outcome, when)) = trials.get(&self.0)
            && (outcome.is_ok() || when.elapsed() < FAILURE_LIFETIME)
        {
            return outcome.clone();
        }
        let outcome = trial();
        trials.insert(self.0.clone(), (outcome.clone(), Instant::now()));
        outcome
    }

    /// Runs an empty script, with every namespace that a sandbox can have.
    fn trial(&self, mounts: &[&Path]) -> Result<(), String> {
        let mut command = self.command(false);
        command.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]).args(mounts);
        command.args(["--", "/bin/sh", "-c", ":"]).stdin(Stdio::null());
        let output = command.output().map_err(|error| error.to_string())?;
        if output.status.success() {
            return Ok(());
        }
        let said = String::from_utf8_lossy(&output.stderr);
        Err(said.lines().next().map_or_else(|| output.status.to_string(), str::to_owned))
    }

    fn command(&self, has_network: bool) -> Command {
        let mut command = Command::new(&self.0);
        command.env_clear().current_dir("/").args(ISOLATION);
        command.args((!has_network).then_some("--unshare-net"));
        command
    }

    pub(super) fn wrap(
        &self,
        inner: &Command,
        layout: &Layout,
        rules: &Rules,
    ) -> io::Result<Command> {
        let mut command = self.command(rules.has_network);
        // The kernel asks this of whoever maps user 0 into a new namespace.
        if rules.nests && rustix::process::geteuid().is_root() {
            command.args(["--cap-add", "CAP_SETFCAP"]);
        }
        let mounts = layout.for_next_command()?;
        for (path, mount) in &mounts {
            match mount {
                Mount::ReadOnly => command.arg("--ro-bind").arg(path),
                Mount::Writable if path.starts_with("/dev") => command.arg("--dev-bind").arg(path),
                Mount::Writable => command.arg("--bind").arg(path),
                Mount::Temporary(own) | Mount::Copy(own) => command.arg("--bind").arg(own),
                Mount::Overlay { upper, work } => {
                    command.arg("--overlay-src").arg(path).arg("--overlay").args([upper, work])
                }
                Mount::Empty => command.arg("--tmpfs"),
                Mount::Link(target) => command.arg("--symlink").arg(target),
                Mount::Masked => command.args(["--ro-bind", "/dev/null"]),
                Mount::Devices => command.arg("--dev"),
                Mount::Processes { .. } => command.arg("--proc"),
            }
            .arg(path);
        }
        let is_sealed =
            |mount: &Mount| matches!(mount, Mount::Empty | Mount::Processes { is_writable: false });
        for (path, _) in mounts.iter().filter(|(_, mount)| is_sealed(mount)) {
            command.arg("--remount-ro").arg(path);
        }

        // Any user can read a process's arguments, so the variables are inherited wherever that is safe.
        for (name, value) in inner.get_envs().filter_map(|(name, value)| Some((name, value?))) {
            if loads_code(name) {
                command.arg("--setenv").args([name, value]);
            } else if name != "XDG_RUNTIME_DIR" || layout.access.can_write(value.as_ref()) {
                command.env(name, value);
            }
        }
        if let Some(folder) = layout.temporary() {
            command.arg("--setenv").arg("TMPDIR").arg(folder);
        }
        let dir = inner.get_current_dir().unwrap_or(Path::new("."));
        command.arg("--chdir").arg(dunce::canonicalize(dir)?);
        command.arg("--").arg(inner.get_program()).args(inner.get_args());
        Ok(command)
    }
}

/// bubblewrap starts unconfined, and these could make it load a library that a task wrote.
fn loads_code(variable: &OsStr) -> bool {
    variable.as_encoded_bytes().starts_with(b"LD_") || variable == "GCONV_PATH"
}

/// The program's real path, unless a task could have replaced it. Another task of the same folder may have `edits`.
fn out_of_reach(program: &Path, rules: &Rules) -> Result<PathBuf, String> {
    let found =
        links::resolve(program).map_err(|error| format!("{}: {error}", program.display()))?;
    let places = rules.dir.iter().chain(&rules.writable);
    // No task may change the root folder.
    let mut places = places
        .filter_map(|place| Some(links::resolve(place).ok()?.real))
        .filter(|place| place.parent().is_some());
    let holds_it =
        |place: &PathBuf| found.links.iter().chain([&found.real]).any(|it| it.starts_with(place));
    match places.find(holds_it) {
        Some(place) => Err(format!(
            "{} is in {}, where a task could replace it; install bubblewrap elsewhere",
            program.display(),
            place.display()
        )),
        None => Ok(found.real),
    }
}
