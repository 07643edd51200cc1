//! The same programs, locally and on a real Temporal server. `.ci/tier2/temporal` installs one.

mod calls;
mod faults;
mod heartbeat;
mod histories;
mod library;
mod paced;
mod parity;

use std::process::{Command, Stdio};

use preflow_temporal_suite::server::DevServer;
use preflow_test_support::{Process, Ran, Sandbox, wait_until};

const AGENT: &str = concat!("cmd:sh '", env!("CARGO_MANIFEST_DIR"), "/tests/temporal/agent.sh'");
const SECRET: &str = "correct-horse-battery";

/// A sandbox whose runs are on the server at `address`, or else in the local store.
struct Project {
    sandbox: Sandbox,
    address: Option<String>,
}

impl Project {
    fn new(server: Option<&DevServer>) -> Self {
        let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_on-temporal"));
        Self { sandbox, address: server.map(DevServer::address) }
    }

    fn command(&self, words: &[&str]) -> Command {
        let mut command = self.sandbox.command();
        command.args(words).args(self.address.iter().flat_map(|address| ["--temporal", address]));
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn worker_command(&self, options: &[&str]) -> Command {
        let mut worker = self.command(&["worker"]);
        worker.args(options).stdout(Stdio::null()).stderr(Stdio::inherit());
        worker
    }

    fn worker(&self, options: &[&str]) -> Process {
        Process::spawn(self.worker_command(options).env("PREFLOW_SECRET_TOKEN", SECRET))
    }

    fn call(&self, words: &[&str]) -> Ran {
        Ran::of(&mut self.command(words))
    }

    /// Each step that has begun, and the process that began it.
    fn trace(&self) -> Vec<(String, u32)> {
        let trace = self.sandbox.read_or_empty("trace");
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
        self.sandbox.write("hold-second", "");
        let client = self.command(&["run", "steps", "--json"]).spawn().unwrap();
        wait_until("the second step runs", || self.steps() == "first second");
        client
    }

    fn release(&self) {
        std::fs::remove_file(self.sandbox.path("hold-second")).unwrap();
    }
}

/// The commands that Temporal adds to are an interface, so a change to them must be seen.
#[test]
fn help() {
    let project = Project::new(None);
    let help = |command| project.call(&[command, "-h"]).exits(0).stdout;
    insta::assert_snapshot!(["worker", "run", "resume", "show", "runs"].map(help).join("\n====\n"));
}
