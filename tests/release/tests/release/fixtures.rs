//! Finds the fixtures, and sets up sandboxes for them.

use std::fs;
use std::path::{Path, PathBuf};

use preflow_test_support::Sandbox;
use serde_json::Value;

/// Where the sandbox stood when the fixtures were made. No test touches it.
pub(crate) const OLD_ROOT: &str = "/tmp/preflow-fixture";

pub(crate) fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

pub(crate) fn text(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap()
}

pub(crate) fn json(name: &str) -> Value {
    serde_json::from_str(&text(name)).unwrap()
}

/// A sandbox whose mock agent has the replies to a program's tasks.
pub(crate) fn sandbox(program: &str) -> Sandbox {
    let mut sandbox = Sandbox::new(env!("CARGO_BIN_EXE_preflow-release"));
    // workflow-builder would have npm fetch its adaptors.
    sandbox.set_env("npm_config_offline", "true");
    let replies: Value = serde_json::from_str(include_str!("../../replies.json")).unwrap();
    for (task, reply) in replies[program].as_object().unwrap() {
        // Text is the whole reply, for a prompt with `report: false`.
        sandbox.agent().reply(task, reply.as_str().map_or_else(|| reply.to_string(), String::from));
    }
    sandbox
}

/// What takes the place of [`OLD_ROOT`].
pub(crate) fn root(sandbox: &Sandbox) -> String {
    sandbox.dir().parent().unwrap().to_str().unwrap().to_owned()
}
