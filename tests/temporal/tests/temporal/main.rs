//! The same programs, locally and on a real Temporal server. `.ci/tier2/temporal` installs one.

mod faults;
mod library;
mod parity;

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use preflow_temporal_suite::server::{DevServer, Process, wait_until};
use serde_json::Value;
use tempfile::TempDir;

const AGENT: &str = concat!("cmd:sh '", env!("CARGO_MANIFEST_DIR"), "/tests/temporal/agent.sh'");
const SECRET: &str = "correct-horse-battery";

/// A folder to work in, and the way to the runs: a server, or the local store.
struct Desk {
    root: TempDir,
    address: Option<String>,
}

impl Desk {
    fn new(server: Option<&DevServer>) -> Self {
        let desk =
            Self { root: tempfile::tempdir().unwrap(), address: server.map(DevServer::address) };
        std::fs::create_dir(desk.file("")).unwrap();
        desk
    }

    fn file(&self, name: &str) -> PathBuf {
        self.root.path().join("project").join(name)
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_on-temporal"));
        command.env_clear().env("PATH", "/usr/bin:/bin").env("HOME", self.root.path());
        command.env("PREFLOW_HOME", self.root.path().join("home")).current_dir(self.file(""));
        command.args(words).args(self.address.iter().flat_map(|address| ["--temporal", address]));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn worker_command(&self, options: &[&str]) -> Command {
        let mut worker = self.command(&["worker"]);
        worker.args(options).stdout(Stdio::null()).stderr(Stdio::inherit());
        worker
    }

    fn worker(&self, options: &[&str]) -> Process {
        Process(self.worker_command(options).env("PREFLOW_SECRET_TOKEN", SECRET).spawn().unwrap())
    }

    fn call(&self, words: &[&str]) -> Said {
        self.command(words).output().unwrap().into()
    }

    /// Each step that has begun, and the process that began it.
    fn trace(&self) -> Vec<(String, u32)> {
        let trace = std::fs::read_to_string(self.file("trace")).unwrap_or_default();
        trace
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(task, pid)| (task.to_owned(), pid.parse().unwrap()))
            .collect()
    }

    fn steps(&self) -> String {
        Vec::from_iter(self.trace().into_iter().map(|(task, _)| task)).join(" ")
    }

    /// Starts the program `steps`, and waits until it is held in its second.
    fn start_held(&self) -> std::process::Child {
        std::fs::write(self.file("hold-second"), "").unwrap();
        let client = self.command(&["run", "steps", "--json"]).spawn().unwrap();
        wait_until("the second step runs", || self.steps() == "first second");
        client
    }

    fn release(&self) {
        std::fs::remove_file(self.file("hold-second")).unwrap();
    }
}

/// What a command came to.
#[derive(Debug)]
struct Said {
    exit: Option<i32>,
    stdout: String,
    stderr: String,
}

impl From<Output> for Said {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            exit: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Said {
    #[track_caller]
    fn exits(self, code: i32) -> Self {
        let last: Vec<_> = self.stderr.lines().rev().take(20).collect();
        assert_eq!(self.exit, Some(code), "{last:#?}");
        self
    }

    #[track_caller]
    fn complains(self, of: &str) {
        assert!(self.stderr.contains(of), "{}", self.stderr);
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or(Value::Null)
    }
}

/// The commands that Temporal adds to are an interface, so a change to them must be seen.
#[test]
fn help() {
    let desk = Desk::new(None);
    let help =
        |command| Said::from(desk.command(&[command, "-h"]).output().unwrap()).exits(0).stdout;
    insta::assert_snapshot!(["worker", "run", "resume", "show", "runs"].map(help).join("\n====\n"));
}
