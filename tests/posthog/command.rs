//! Runs `preflow` on a scratch project, with a scratch home and an empty environment.

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub(crate) struct Project {
    dir: TempDir,
    home: TempDir,
}

impl Project {
    pub(crate) fn with(files: &[(&str, &str)]) -> Self {
        let project = Self { dir: TempDir::new().unwrap(), home: TempDir::new().unwrap() };
        for (name, text) in files {
            let path = project.dir.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        project
    }

    /// What `preflow ARGUMENTS --dir PROJECT` prints, which must exit with `code`.
    pub(crate) fn preflow(&self, arguments: &str, code: i32) -> String {
        let output = Command::new(env!("CARGO_BIN_EXE_preflow"))
            .args(arguments.split_whitespace())
            .arg("--dir")
            .arg(self.dir.path())
            .env_clear()
            .env("PREFLOW_HOME", self.home.path())
            .output()
            .unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "preflow {arguments}\n{stderr}");
        String::from_utf8(output.stdout).unwrap()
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
        fs::read_to_string(plan.unwrap()["waiting"]["request"].as_str().unwrap()).unwrap()
    }
}
