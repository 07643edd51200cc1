//! A sandbox with a repository, a remote, an agent and a mock of `gh`.

use std::fs;
use std::ops::Deref;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use preflow_test_support::{Ran, Sandbox};
use serde_json::{Value, json};

/// Keeps each request as `request-N`, does the work of `work.sh`, and replies with `reply`.
const AGENT: &str = r#"#!/bin/sh
set -e
echo >> "$HOME/calls"
CALL=$(($(wc -l < "$HOME/calls")))
cat > "$HOME/request-$CALL"
. "$HOME/work.sh" >&2
cat "$HOME/reply"
"#;

/// Knows one pull request, and answers each query with `review.json`. The tests in `github` use the real `gh`.
const GH: &str = r#"#!/bin/sh
set -e
if [ "$1" = api ]; then
    for last; do :; done
    case $last in body=@*) cp "${last#body=@}" "$HOME/new-body" ;; esac
    cat "$HOME/review.json"
    exit
fi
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

pub(crate) const PUBLISH: &[&str] = &["--flag", "publish=true"];

pub(crate) struct Fixture(Sandbox);

impl Deref for Fixture {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Fixture {
    /// The repository is `shop`, with one commit. The agent adds a file and gives a receipt.
    pub(crate) fn new() -> Self {
        let mut sandbox = Sandbox::new(env!("CARGO_BIN_EXE_preflow"));
        let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
        sandbox.set_env("PATH", path);
        // The scripts run in other folders, and find the test's files through `HOME`.
        sandbox.set_env("HOME", sandbox.dir());
        let fixture = Self(sandbox);
        for (name, script) in [("bin/agent", AGENT), ("bin/gh", GH)] {
            fixture.write(name, script);
            fs::set_permissions(fixture.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        }
        fixture.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
        fixture.write("shop/total.txt", "1.005\n");
        fixture.write("shop/infra/main.tf", "region = 1\n");
        fixture.sh("git init -q --bare origin.git && cd shop && git init -qb main && git add . \
                 && git commit -qm Start && git remote add origin ../origin.git");
        let none = json!({"totalCount": 0, "nodes": []});
        let review = json!({"comments": none, "reviews": none, "reviewThreads": none});
        fixture.write("review.json", json!({"data": {"node": review}}).to_string());
        fixture.work("echo cents > rounding.txt");
        fixture.value(json!({"subject": "Round totals", "receipt": {
            "intent": "Totals are whole cents",
            "risks": [{"surface": "app", "note": "Old totals may shift"}],
        }}));
        fixture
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

    /// The agent now adds a line to its file, and answers the reviewers.
    pub(crate) fn revise(&self) {
        self.work("echo even >> rounding.txt");
        self.value(json!({
            "subject": "Round totals", "description": "Halves go to even.",
            "revision": {"subject": "Round halves to even", "replies": "Done, in rounding.txt."},
        }));
    }

    pub(crate) fn set_env(&mut self, name: &'static str, value: &str) {
        self.0.set_env(name, value);
    }

    pub(crate) fn calls(&self) -> usize {
        self.read_or_empty("calls").len()
    }

    pub(crate) fn request(&self, call: usize) -> String {
        self.read(format!("request-{call}"))
    }

    pub(crate) fn decisions(&self) -> Vec<Value> {
        let log = self.read_or_empty("shop/.git/preflow/decisions.jsonl");
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// The command that runs the item SHOP-1. Later `inputs` replace those of the item.
    pub(crate) fn run_command(&self, inputs: Value, options: &[&str]) -> Command {
        let mut item = json!({"kind": "implement", "key": "SHOP-1", "title": "Totals are off"});
        item.as_object_mut().unwrap().extend(inputs.as_object().unwrap().clone());
        self.write("item.json", item.to_string());
        let mut command = self.command();
        command.args(["run", "work-item", "--dir", "shop", "--inputs", "item.json"]);
        command.args(["--agent", "cmd:agent"]).args(options);
        command
    }

    pub(crate) fn run_item(&self, inputs: Value, options: &[&str]) -> Ran {
        Ran::of(self.run_command(inputs, options).arg("--json"))
    }

    /// Implements the item under the policy `rules`.
    pub(crate) fn run_under(&self, rules: &str, options: &[&str]) -> Ran {
        self.write("policy.toml", rules);
        self.run_item(json!({"policy": "../policy.toml"}), options)
    }

    pub(crate) fn resume(&self, options: &[&str]) -> Ran {
        self.run(&[&["resume", "last", "--json"], options].concat())
    }
}

/// The values of a run that printed JSON.
pub(crate) trait Values {
    fn value(&self, key: &str) -> Value;

    #[track_caller]
    fn text(&self, key: &str) -> String {
        self.value(key).as_str().unwrap_or_else(|| panic!("`{key}` has no text")).to_owned()
    }
}

impl Values for Ran {
    fn value(&self, key: &str) -> Value {
        self.json()["values"][key].take()
    }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}
