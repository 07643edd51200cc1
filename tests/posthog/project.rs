//! A scratch project, and what `preflow` says of it.

use preflow_test_support::{Ran, Sandbox};
use serde_json::Value;

pub(crate) struct Project(Sandbox);

impl Project {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        Self(Sandbox::new(env!("CARGO_BIN_EXE_preflow")).with_files(files))
    }

    /// What `preflow ARGUMENTS --dir PROJECT` prints, which must exit with `code`.
    #[track_caller]
    pub(crate) fn preflow(&self, arguments: &str, code: i32) -> String {
        let mut command = self.0.command();
        command.args(arguments.split_whitespace()).arg("--dir").arg(self.0.dir());
        Ran::of(command.current_dir(self.0.path("../user"))).exits(code).stdout
    }

    /// The resolved graph of a program, given with its options.
    pub(crate) fn graph(&self, program: &str) -> Value {
        serde_json::from_str(&self.preflow(&format!("graph {program} --format json"), 0)).unwrap()
    }

    /// What the planner of a program, given with its options, is sent.
    pub(crate) fn planner_request(&self, program: &str) -> String {
        let run = self.preflow(&format!("run {program} --agent manual --json"), 3);
        let run: Value = serde_json::from_str(&run).unwrap();
        let plan = run["tasks"].as_array().unwrap().iter().find(|task| task["task"] == "plan");
        self.0.read(plan.unwrap()["waiting"]["request"].as_str().unwrap())
    }
}
