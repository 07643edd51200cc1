//! The scratch folders and the environment that commands run in.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::agent::MockAgent;
use crate::process::{Process, Ran};

/// Scratch folders for one test, which are deleted when this is dropped.
///
/// File names start at the working folder. From there, `PREFLOW_HOME` is `../home` and `HOME` is
/// `../user`. Of the test's own environment, a command gets only `PATH`, and what Windows cannot do without.
#[derive(Debug)]
pub struct Sandbox {
    binary: PathBuf,
    variables: Vec<(&'static str, OsString)>,
    agent: MockAgent,
    root: PathBuf,
    _folder: TempDir,
}

impl Sandbox {
    /// An empty sandbox in which to run `binary`.
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        for name in ["work", "user"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        let mut variables = vec![
            ("PATH", std::env::var_os("PATH").unwrap_or_default()),
            ("HOME", root.join("user").into()),
            ("PREFLOW_HOME", root.join("home").into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
        ];
        if cfg!(windows) {
            variables.push(("USERPROFILE", root.join("user").into()));
            let system = ["SystemRoot", "ComSpec", "TEMP"].into_iter();
            variables.extend(system.filter_map(|name| Some((name, std::env::var_os(name)?))));
        }
        let agent = MockAgent::install(root.join("agent"));
        Self { binary: binary.into(), variables, agent, root, _folder: folder }
    }

    /// A sandbox whose home config chooses the [mock agent](Self::agent).
    pub fn with_agent(binary: impl Into<PathBuf>) -> Self {
        let sandbox = Self::new(binary);
        sandbox.write("../home/config.toml", format!("agent = {:?}", sandbox.agent.spec()));
        sandbox
    }

    /// Adds files, each given by its name and its text.
    pub fn with_files(self, files: &[(&str, &str)]) -> Self {
        for (name, text) in files {
            self.write(name, text);
        }
        self
    }

    /// Sets a variable for every later command.
    pub fn set_env(&mut self, name: &'static str, value: impl Into<OsString>) {
        self.variables.push((name, value.into()));
    }

    /// The mock agent.
    pub fn agent(&self) -> &MockAgent {
        &self.agent
    }

    /// The working folder, in which commands start.
    pub fn dir(&self) -> PathBuf {
        self.root.join("work")
    }

    /// `PREFLOW_HOME`. It does not exist until something is written to it.
    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// The database that runs are stored in.
    pub fn store(&self) -> PathBuf {
        self.home().join("runs.db")
    }

    /// The absolute path of a file.
    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.dir().join(name)
    }

    /// Writes a file, and the folders that lead to it.
    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// The text of a file that must exist.
    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The text of a file, which is empty if there is no such file.
    pub fn read_or_empty(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// The binary, with no arguments yet.
    pub fn command(&self) -> Command {
        self.command_of(&self.binary)
    }

    /// Another program, in the same folder and environment.
    pub fn command_of(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.dir()).stdin(Stdio::null());
        command.env_clear().envs(self.variables.iter().cloned());
        command
    }

    /// Runs the binary to its end.
    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(self.command().args(args))
    }

    /// Runs the binary with the words of a line, which is split at each space.
    pub fn line(&self, line: &str) -> Ran {
        Ran::of(self.command().args(line.split(' ')))
    }

    /// Starts the binary with the words of a line, and discards what it prints.
    pub fn start(&self, line: &str) -> Process {
        let mut command = self.command();
        Process::spawn(command.args(line.split(' ')).stdout(Stdio::null()).stderr(Stdio::null()))
    }

    /// Runs a shell script that must succeed, and gives its stdout without trailing white space.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        let ran = Ran::of(self.command_of("sh").args(["-ec", script]));
        assert_eq!(ran.code, 0, "{script}: {ran:?}");
        ran.stdout.trim_end().to_owned()
    }
}
