//! A mock agent for the `cmd` back end, whose replies a test sets.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

const SCRIPT: &str = r#"here=$(dirname "$0")
echo "$PREFLOW_TASK" >> "$here/calls"
stem=$here/$(echo "$PREFLOW_TASK" | tr / %)
cat > "$stem.request"
if [ -f "$stem.sh" ]; then . "$stem.sh"; fi
if [ -f "$stem.hold" ]; then touch held; until [ -f go ]; do sleep 0.02; done; fi
cat "$stem.reply" 2> /dev/null || echo '{"status": "done", "summary": "Did it."}'
"#;

/// A shell script that logs each call, keeps each request, and prints the reply that was set for the
/// task. With none set, it reports the task as done. A task is named by its id, such as `write#2[0]`.
#[derive(Debug)]
pub struct MockAgent {
    folder: PathBuf,
}

impl MockAgent {
    pub(crate) fn install(folder: PathBuf) -> Self {
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("agent.sh"), SCRIPT).unwrap();
        Self { folder }
    }

    /// What to pass to `--agent`.
    pub fn spec(&self) -> String {
        if cfg!(windows) {
            format!("cmd:'{}' '{}'", Self::program().display(), self.folder.display())
        } else {
            format!("cmd:sh {}", self.folder.join("agent.sh").display())
        }
    }

    /// What takes the script's place on Windows. `cargo test --workspace` builds it.
    pub fn program() -> PathBuf {
        let test = std::env::current_exe().unwrap();
        test.parent().unwrap().with_file_name("mock-agent.exe")
    }

    /// Sets the whole reply to a task.
    pub fn reply(&self, task: &str, reply: impl ToString) {
        fs::write(self.file(task, "reply"), reply.to_string()).unwrap();
    }

    /// Makes it finish a task with this value.
    pub fn value(&self, task: &str, value: Value) {
        let summary = format!("Did {task}.");
        self.reply(task, json!({"status": "done", "summary": summary, "value": value}));
    }

    /// Sets shell commands that it runs, in the run's folder, before it replies to a task.
    pub fn before_reply(&self, task: &str, script: &str) {
        if cfg!(windows) {
            panic!("this test needs sh");
        }
        fs::write(self.file(task, "sh"), script).unwrap();
    }

    /// Makes it create the file `held` in a task, and stay there until the file `go` exists.
    pub fn hold(&self, task: &str) {
        fs::write(self.file(task, "hold"), "").unwrap();
    }

    /// Makes it start a child in a task, which keeps the file `child.lock` locked until it is ended.
    #[cfg(windows)]
    pub fn leave_child(&self, task: &str) {
        fs::write(self.file(task, "child"), "").unwrap();
    }

    /// The tasks that it was called for, in order.
    pub fn calls(&self) -> Vec<String> {
        let calls = fs::read_to_string(self.folder.join("calls")).unwrap_or_default();
        calls.lines().map(str::to_owned).collect()
    }

    /// How often it was called for a task.
    pub fn calls_of(&self, task: &str) -> usize {
        self.calls().iter().filter(|call| *call == task).count()
    }

    /// The last request for a task.
    #[track_caller]
    pub fn request(&self, task: &str) -> String {
        fs::read_to_string(self.file(task, "request")).unwrap()
    }

    fn file(&self, task: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", task.replace('/', "%")))
    }
}
