//! A scratch folder with a repository, a remote, an agent and a stand-in for `gh`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Keeps each request as `request-N`, does the work of `work.sh`, and replies with `reply`.
const AGENT: &str = r#"#!/bin/sh
set -e
echo >> "$HOME/calls"
CALL=$(($(wc -l < "$HOME/calls")))
cat > "$HOME/request-$CALL"
. "$HOME/work.sh" >&2
cat "$HOME/reply"
"#;

/// Knows one pull request, and refuses any option that is not in the manual of `gh`.
const GH: &str = r#"#!/bin/sh
set -e
[ "$1" = --version ] && exit
command=$2
shift 2
case $command in view | comment) shift ;; esac
while [ $# -gt 0 ]; do
    case "$command $1" in
        'create --title' | 'create --head' | 'create --base') printf %s "$2" > "$HOME/pr$1" ;;
        'create --body-file' | 'comment --body-file') body=$2 ;;
        'list --head' | 'list --state' | 'list --json' | 'view --json') ;;
        *) echo "unknown flag: $1" >&2; exit 1 ;;
    esac
    shift 2
done
url=https://github.example/acme/shop/pull/7
entry() { printf '{"url": "%s", "state": "OPEN", "headRefOid": "0", "isCrossRepository": %s}' "$@"; }
case $command in
    list) echo "[$(entry from-a-fork true)$([ ! -e "$HOME/prs" ] || { echo ,; entry $url false; })]" ;;
    create) cat "$body" >> "$HOME/prs"; echo $url ;;
    view) [ ! -e "$HOME/comments" ] || cat "$HOME/comments" ;;
    comment) cat "$body" >> "$HOME/comments" ;;
esac
if rm "$HOME/drop-$command" 2> /dev/null; then echo 'connection reset' >&2; exit 1; fi
"#;

pub(crate) const PR_URL: &str = "https://github.example/acme/shop/pull/7";

pub(crate) struct Desk {
    root: PathBuf,
    _guard: TempDir,
}

impl Desk {
    /// The repository is `shop`, with one commit. The agent adds a file and gives a receipt.
    pub(crate) fn new() -> Self {
        let guard = tempfile::tempdir().unwrap();
        let desk = Self { root: guard.path().canonicalize().unwrap(), _guard: guard };
        for (name, script) in [("bin/agent", AGENT), ("bin/gh", GH)] {
            desk.write(name, script);
            fs::set_permissions(desk.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        desk.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
        desk.write("shop/total.txt", "1.005\n");
        desk.write("shop/infra/main.tf", "region = 1\n");
        desk.sh("git init -q --bare origin.git && cd shop && git init -qb main && git add . \
                 && git commit -qm Start && git remote add origin ../origin.git");
        desk.work("echo cents > rounding.txt");
        desk.value(json!({"subject": "Round totals", "receipt": {
            "intent": "Totals are whole cents",
            "risks": [{"surface": "app", "note": "Old totals may shift"}],
        }}));
        desk
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    /// The text of a file, which is empty if there is no such file.
    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// What the agent does in its folder. `$CALL` counts its calls, from 1.
    pub(crate) fn work(&self, script: &str) {
        self.write("work.sh", script);
    }

    pub(crate) fn report(&self, report: Value) {
        self.write("reply", format!("```flow-report\n{report}\n```\n"));
    }

    pub(crate) fn value(&self, value: Value) {
        self.report(json!({"status": "done", "summary": "Done.", "value": value}));
    }

    pub(crate) fn calls(&self) -> usize {
        self.read("calls").len()
    }

    pub(crate) fn request(&self, call: usize) -> String {
        self.read(&format!("request-{call}"))
    }

    pub(crate) fn decisions(&self) -> Vec<Value> {
        let log = self.read("shop/.git/preflow/decisions.jsonl");
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn command(&self, program: &str) -> Command {
        let path = format!("{}:{}", self.path("bin").display(), std::env::var("PATH").unwrap());
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().env("PATH", path).env("HOME", &self.root);
        command.env("PREFLOW_HOME", self.path("home")).env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    #[track_caller]
    pub(crate) fn sh(&self, script: &str) -> String {
        let output = self.command("sh").args(["-ec", script]).output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    /// The command that runs the item SHOP-1. Later `inputs` replace those of the item.
    pub(crate) fn run_command(&self, inputs: Value, options: &[&str]) -> Command {
        let mut item = json!({"kind": "implement", "key": "SHOP-1", "title": "Totals are off"});
        item.as_object_mut().unwrap().extend(inputs.as_object().unwrap().clone());
        self.write("item.json", item.to_string());
        let mut command = self.command(env!("CARGO_BIN_EXE_preflow"));
        command.args(["run", "work-item", "--dir", "shop", "--inputs", "item.json"]);
        command.args(["--agent", "cmd:agent"]).args(options);
        command
    }

    pub(crate) fn run(&self, inputs: Value, options: &[&str]) -> Ended {
        Ended(self.run_command(inputs, options).arg("--json").output().unwrap())
    }

    /// Implements the item under the policy `rules`.
    pub(crate) fn run_under(&self, rules: &str, options: &[&str]) -> Ended {
        self.write("policy.toml", rules);
        self.run(json!({"policy": "../policy.toml"}), options)
    }

    pub(crate) fn resume(&self, options: &[&str]) -> Ended {
        let mut command = self.command(env!("CARGO_BIN_EXE_preflow"));
        Ended(command.args(["resume", "last", "--json"]).args(options).output().unwrap())
    }
}

pub(crate) struct Ended(pub(crate) Output);

impl Ended {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.0.status.code(), Some(code), "{}", String::from_utf8_lossy(&self.0.stderr));
        self
    }

    /// Checks that it told the user `text`.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        let said =
            [&self.0.stdout, &self.0.stderr].map(|bytes| String::from_utf8_lossy(bytes)).concat();
        assert_has(&said, text);
        self
    }

    pub(crate) fn value(&self, key: &str) -> Value {
        serde_json::from_slice::<Value>(&self.0.stdout).unwrap()["values"][key].take()
    }

    #[track_caller]
    pub(crate) fn text(&self, key: &str) -> String {
        self.value(key).as_str().unwrap_or_else(|| panic!("`{key}` has no text")).to_owned()
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
