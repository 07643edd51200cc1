//! No agent can starve the driver: under a flood on any stream, a timeout, a budget and a signal end the run.
//!
//! Each flood is endless, so a test that fails does so by never ending, which `eventually` gives up on.

use std::fs::File;
use std::process::Stdio;

use preflow_test_support::{Process, Sandbox, eventually, wait_until};
use serde_json::{Value, json};

use crate::BINARY;
use crate::mcp;
use crate::mock::model::calls;
use crate::mock::server::{End, Response, Server};
use crate::mock::stdio::MockProgram;
use crate::task::assert_has;

/// Runs the agent that `start` configures until each kind of limit ends it, and returns the last run's events.
fn ends<T>(start: impl Fn() -> (String, T)) -> String {
    let limits = [
        ("--jobs=1", 130, "interrupted"),
        ("--max-time=1s", 1, "1s"),
        ("--flag=hurry=true", 1, "timed out"),
    ];
    let [.., events] = limits.map(|(option, code, cause)| {
        let (sandbox, (settings, _mock)) = (Sandbox::new(BINARY), start());
        sandbox.write("../home/config.toml", format!("agent = 'it'\n[agents.it]\n{settings}"));
        let mut command = sandbox.command();
        command.args(["run", "noisy", "--json", "--events=events", option]).stderr(Stdio::null());
        let mut run = Process::spawn(command.stdout(File::create(sandbox.path("result")).unwrap()));
        if code == 130 {
            wait_until("the task", || sandbox.read_or_empty("events").contains("task_started"));
            sandbox.sh(&format!("sleep 0.5; kill -INT {}", run.0.id()));
        }
        let status = eventually("the end of the run", || run.0.try_wait().unwrap());
        let (result, events) = (sandbox.read("result"), sandbox.read("events"));
        assert_eq!(status.code(), Some(code), "{result}");
        assert_has(result, cause);
        assert!(events.lines().count() < 25_000 && events.len() < 25_000_000, "{}", events.len());
        events
    });
    events
}

fn command(script: &str) -> (String, ()) {
    (format!("use = {}", toml::Value::from(format!("cmd:sh -c '{script}'"))), ())
}

fn coding_agent(prelude: &str, message: Value) -> (String, MockProgram<()>) {
    let program = MockProgram::new(prelude, move |wire| {
        wire.prompted();
        wire.flood(message);
    });
    (format!("use = 'acp:{}'", program.command), program)
}

fn update(update: Value) -> Value {
    json!({ "method": "session/update", "params": { "sessionId": "s", "update": update } })
}

fn model(response: Response) -> (String, Server) {
    let server = Server::scripted([response]);
    (format!("use = 'openai:small'\nurl = '{}/v1'\n", server.url), server)
}

#[test]
fn lines_on_a_commands_stderr() {
    assert_has(ends(|| command("yes warning >&2")), "lines of progress were dropped");
}

#[test]
fn one_endless_line_on_a_commands_stderr() {
    ends(|| command("cat /dev/zero >&2"));
}

#[test]
fn a_coding_agents_stderr_and_thoughts() {
    let thought = json!({ "sessionUpdate": "agent_thought_chunk", "content": { "type": "text", "text": "Hm.\n" } });
    ends(|| coding_agent("yes warning >&2 &", update(thought.clone())));
}

#[test]
fn a_coding_agents_words_and_calls() {
    let words = json!({ "sessionUpdate": "agent_message_chunk", "content": { "type": "text", "text": "a\n" } });
    let call = json!({ "sessionUpdate": "tool_call", "toolCallId": "1", "title": "Read" });
    for flood in [words, call] {
        ends(|| coding_agent("", update(flood.clone())));
    }
}

#[test]
fn a_models_deltas_and_comments() {
    let delta = json!({ "choices": [{ "index": 0, "delta": { "content": "a" } }] });
    for event in [format!("data: {delta}\n\n"), ": still here\n\n".to_owned()] {
        ends(|| model(Response::stream([event.repeat(100)], End::Repeats)));
    }
}

#[test]
fn an_mcp_servers_stderr_and_log() {
    ends(|| {
        let program = MockProgram::new("yes warning >&2 &", |wire| {
            while let Some(request) = wire.next().filter(|it| it["method"] != "tools/call") {
                mcp::result(&request).into_iter().for_each(|result| wire.respond(&request, result));
            }
            let params = json!({ "level": "info", "data": "Adding." });
            wire.flood(json!({ "method": "notifications/message", "params": params }));
        });
        let (settings, server) = model(calls("mcp__calc__add", json!({})));
        (format!("{settings}[mcp.calc]\ncommand = '{}'", program.command), (program, server))
    });
}

#[test]
fn a_reply_that_is_slow_to_check() {
    ends(|| command(r#"echo "{status: \"done\", summary: \"Said.\", value: {text: \"slow\"}}""#));
}
