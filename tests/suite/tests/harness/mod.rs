//! Runs the suite's binary as a user would: in a scratch folder, with a home of its own and an empty
//! environment. A test binary takes it in with `#[path = "../harness/mod.rs"] mod harness;`.

#![allow(dead_code, reason = "each test binary uses a part of it")]

pub(crate) mod browser;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_preflow-suite");

/// Logs each call, keeps each request, and prints the reply that [`Sandbox::reply`] left for the task.
/// It runs `TASK.sh` first, if there is one.
const AGENT: &str = r#"here=$(dirname "$0")
echo "$PREFLOW_TASK" >> "$here/calls"
cat > "$here/$PREFLOW_TASK.request"
if [ -f "$here/$PREFLOW_TASK.sh" ]; then . "$here/$PREFLOW_TASK.sh"; fi
cat "$here/$PREFLOW_TASK.reply" 2> /dev/null || echo '{"status": "done", "summary": "Did it."}'
"#;

pub(crate) struct Sandbox {
    _folder: TempDir,
    root: PathBuf,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir(root.join("work")).unwrap();
        let sandbox = Self { _folder: folder, root };
        sandbox.write("../agent/agent.sh", AGENT);
        sandbox
    }

    /// The folder that commands start in.
    pub(crate) fn dir(&self) -> PathBuf {
        self.root.join("work")
    }

    /// `PREFLOW_HOME`, which is `../home` from the folder. `HOME` is `../user`.
    pub(crate) fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// Writes a file, and the folders that lead to it. The name starts at [`Self::dir`].
    pub(crate) fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.dir().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.dir().join(name)).unwrap()
    }

    /// The binary, with no arguments yet.
    pub(crate) fn command(&self) -> Command {
        self.command_of(BINARY)
    }

    /// Another program, in the same folder and environment.
    pub(crate) fn command_of(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.dir()).stdin(Stdio::null()).env_clear();
        command.env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.root.join("user")).env("PREFLOW_HOME", self.home());
        command
    }

    pub(crate) fn run(&self, args: &[&str]) -> Ran {
        Ran::of(self.command().args(args))
    }

    /// Runs the binary with the words of a line, which is split at each space.
    pub(crate) fn line(&self, line: &str) -> Ran {
        Ran::of(self.command().args(line.split(' ')))
    }

    /// A sandbox whose home config chooses the scripted agent.
    pub(crate) fn with_agent() -> Self {
        let sandbox = Self::new();
        sandbox.write("../home/config.toml", format!("agent = {:?}", sandbox.agent()));
        sandbox
    }

    /// What to pass to `--agent` for the scripted agent.
    pub(crate) fn agent(&self) -> String {
        format!("cmd:sh {}", self.root.join("agent/agent.sh").display())
    }

    /// Sets the scripted agent's whole reply to a task.
    pub(crate) fn reply(&self, task: &str, reply: impl ToString) {
        self.write(format!("../agent/{task}.reply"), reply.to_string());
    }

    /// Makes the scripted agent finish a task with this value.
    pub(crate) fn value(&self, task: &str, value: Value) {
        self.reply(
            task,
            json!({"status": "done", "summary": format!("Did {task}."), "value": value}),
        );
    }

    /// Sets shell commands that the scripted agent runs before it replies to a task.
    pub(crate) fn before_reply(&self, task: &str, script: &str) {
        self.write(format!("../agent/{task}.sh"), script);
    }

    /// The tasks that the scripted agent was called for, in order.
    pub(crate) fn calls(&self) -> Vec<String> {
        let calls = fs::read_to_string(self.root.join("agent/calls")).unwrap_or_default();
        calls.lines().map(str::to_owned).collect()
    }

    /// The last request for a task.
    pub(crate) fn request(&self, task: &str) -> String {
        self.read(format!("../agent/{task}.request"))
    }
}

/// A command that has ended.
#[derive(Debug)]
pub(crate) struct Ran {
    /// -1 after a signal.
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let code = output.status.code().unwrap_or(-1);
        Self { code, stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that stderr holds this text.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}:\n{}", self.stderr);
        self
    }

    /// Stdout as JSON.
    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|why| panic!("{why}: {self:?}"))
    }
}

/// Waits until `found` gives something, for a minute at most.
#[track_caller]
pub(crate) fn eventually<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(began.elapsed() < Duration::from_secs(60), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
