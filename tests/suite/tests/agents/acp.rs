//! `acp:`, against a mock coding agent that each test scripts.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use preflow::agent::{Agent, AnyAgent, Error, Repair, Reply, Request, Session};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock::children::{SCRIPT, survivors};
use crate::mock::stdio::{MockProgram, Wire};
use crate::task::{DONE, agent, assert_has, attempt, editor, interrupt, request};

/// A coding agent's side of the protocol.
impl Wire {
    /// Answers the handshake, and returns the parameters of `session/new`.
    pub(crate) fn open(&mut self, config_options: Value) -> Value {
        let hello = self.expect("initialize");
        self.respond(&hello, json!({ "protocolVersion": 1, "agentCapabilities": { "mcpCapabilities": { "http": true } } }));
        let new = self.expect("session/new");
        self.respond(&new, json!({ "sessionId": "s", "configOptions": config_options }));
        new["params"].clone()
    }

    pub(crate) fn prompted(&mut self) -> Value {
        self.open(json!([]));
        self.expect("session/prompt")
    }

    pub(crate) fn update(&mut self, update: Value) {
        self.send(
            json!({ "method": "session/update", "params": { "sessionId": "s", "update": update } }),
        );
    }

    pub(crate) fn say(&mut self, text: &str) {
        self.update(json!({ "sessionUpdate": "agent_message_chunk", "content": { "type": "text", "text": text } }));
    }

    fn stop(&mut self, prompt: &Value, reason: &str) {
        self.respond(prompt, json!({ "stopReason": reason }));
    }

    /// Asks leave for a tool call, and says whether it was given.
    fn may(&mut self, mut call: Value) -> bool {
        call["toolCallId"] =
            call.get("toolCallId").cloned().unwrap_or_else(|| call.to_string().into());
        let kinds = ["allow_always", "reject_always", "allow_once", "reject_once"];
        let options = kinds.map(|kind| json!({ "optionId": kind, "name": kind, "kind": kind }));
        let params = json!({ "sessionId": "s", "toolCall": call, "options": options });
        let chosen =
            self.ask("session/request_permission", params)["result"]["outcome"]["optionId"].take();
        assert!(chosen == "allow_once" || chosen == "reject_once", "{chosen}");
        chosen == "allow_once"
    }
}

pub(crate) fn acp<T>(program: &MockProgram<T>, settings: &str) -> AnyAgent {
    agent(&format!("acp:{}", program.command), settings)
}

async fn reply_from(
    request: &Request,
    peer: impl FnOnce(&mut Wire) + Send + 'static,
) -> Result<Reply, Error> {
    let program = MockProgram::new("", peer);
    let reply = attempt(&acp(&program, ""), request).await;
    program.finish();
    reply
}

/// Which of these calls are allowed, as a `y` or an `n` for each.
async fn verdicts(settings: &str, request: &Request, calls: Vec<Value>) -> String {
    let program = MockProgram::new("", |wire| {
        let prompt = wire.prompted();
        let verdicts =
            calls.into_iter().map(|call| if wire.may(call) { 'y' } else { 'n' }).collect();
        wire.stop(&prompt, "end_turn");
        verdicts
    });
    attempt(&acp(&program, settings), request).await.unwrap();
    program.finish()
}

fn on(kind: &str, path: impl AsRef<std::path::Path>) -> Value {
    json!({ "kind": kind, "locations": [{ "path": path.as_ref() }] })
}

#[tokio::test]
async fn a_session_opens_in_the_tasks_folder_and_takes_the_repairs() {
    let dir = TempDir::new().unwrap();
    let program = MockProgram::new("", |wire| {
        let new = wire.open(json!([]));
        let prompts = [["No ", "report."], [DONE, ""]].map(|pieces| {
            let prompt = wire.expect("session/prompt");
            pieces.iter().for_each(|piece| wire.say(piece));
            wire.stop(&prompt, "end_turn");
            prompt["params"]["prompt"][0]["text"].clone()
        });
        (new, prompts)
    });
    let servers = "[mcp.db]\ncommand = '/bin/sh -e'\nenv.A = 'b'\n[mcp.other]\ncommand = 'cat'\n[mcp.web]\nurl = 'http://127.0.0.1:1'";
    let (agent, mut session) = (acp(&program, servers), Session::default());
    let mut request = editor("tools: mcp__db, mcp__web__get", dir.path());
    let first = request.text();
    assert_eq!(agent.reply(&request, &mut session).await.unwrap(), Reply::text("No report."));
    request.repairs.push(Repair::new("No report.", vec!["the reply has no report".into()]));
    assert_eq!(agent.reply(&request, &mut session).await.unwrap(), Reply::text(DONE));
    agent.close(&mut session).await;

    let (new, prompts) = program.finish();
    assert_eq!(prompts, [first, request.repairs[0].message()]);
    let servers = json!([
        { "name": "db", "command": "/bin/sh", "args": ["-e"], "env": [{ "name": "A", "value": "b" }] },
        { "type": "http", "name": "web", "url": "http://127.0.0.1:1", "headers": [] },
    ]);
    assert_eq!(new, json!({ "cwd": dir.path().canonicalize().unwrap(), "mcpServers": servers }));
}

#[tokio::test]
async fn files_are_allowed_by_edits_tools_and_place() {
    let dir = TempDir::new().unwrap();
    let (inside, outside) = (dir.path().join("a"), dir.path().join("../elsewhere"));
    let calls = vec![
        on("read", &inside),
        on("edit", &inside),
        on("delete", "a"),
        on("read", &outside),
        on("edit", &outside),
        json!({ "kind": "edit", "rawInput": { "filepath": dir.path().join(".git/config") } }),
        json!({ "kind": "edit", "content": [{ "type": "diff", "path": dir.path().join("preflow.toml"), "newText": "" }] }),
        on("other", &outside),
        json!({ "kind": "switch_mode" }),
    ];
    let mut request = editor("", dir.path());
    assert_eq!(verdicts("", &request, calls.clone()).await, "yyynnnnnn");
    assert_eq!(verdicts("", &editor("tools: Read", dir.path()), calls.clone()).await, "ynnnnnnnn");
    request.edits = false;
    assert_eq!(verdicts("", &request, calls.clone()).await, "ynnnnnnnn");
    request.dir = None;
    assert_eq!(verdicts("", &request, calls).await, "nnnnnnnnn");
}

#[tokio::test]
async fn commands_the_web_and_mcp_are_allowed_by_the_tools() {
    let dir = TempDir::new().unwrap();
    let calls = vec![
        json!({ "kind": "execute", "rawInput": { "command": "git status" } }),
        json!({ "kind": "execute", "rawInput": { "command": ["bash", "-lc", "git status; make"] } }),
        json!({ "kind": "fetch", "rawInput": { "url": "https://example.com" } }),
        json!({ "kind": "other", "title": "mcp__db__query" }),
        json!({ "title": "db_drop" }),
    ];
    let db = "[mcp.db]\ncommand = 'cat'";
    assert_eq!(verdicts(db, &editor("", dir.path()), calls.clone()).await, "nnyyy");
    assert_eq!(verdicts("allow_run = true", &editor("", dir.path()), calls.clone()).await, "yyynn");
    assert_eq!(
        verdicts(db, &editor("tools: Bash(git:*), mcp__db__query", dir.path()), calls).await,
        "ynnyn"
    );
}

#[tokio::test]
async fn a_bare_request_is_judged_by_the_call_that_it_names() {
    let dir = TempDir::new().unwrap();
    let request = editor("report: false", dir.path());
    let reply = reply_from(&request, |wire| {
        let prompt = wire.prompted();
        wire.say("Let me look.");
        for (id, path) in [("1", "a"), ("2", ".git/config")] {
            wire.update(json!({ "sessionUpdate": "tool_call", "toolCallId": id, "title": "Edit", "kind": "edit" }));
            wire.update(json!({ "sessionUpdate": "tool_call_update", "toolCallId": id, "locations": [{ "path": path }] }));
            assert_eq!(wire.may(json!({ "toolCallId": id })), path == "a");
        }
        let unoffered = wire
            .ask("fs/write_text_file", json!({ "sessionId": "s", "path": "/a", "content": "" }));
        assert_eq!(unoffered["error"]["code"], -32601);
        wire.say("The answer.");
        wire.stop(&prompt, "end_turn");
    });
    assert_eq!(reply.await.unwrap(), Reply::text("The answer."));
}

#[tokio::test]
async fn a_hint_chooses_among_the_agents_models() {
    fn models() -> Value {
        let options = [
            json!({ "value": "big-1", "name": "Big" }),
            json!({ "value": "tiny-1", "name": "Tiny" }),
        ];
        json!([{ "id": "m", "name": "Model", "category": "model", "type": "select", "currentValue": "big-1", "options": options }])
    }
    let hinted = request("model_it: tiny\neffort_it: high");
    let chosen = reply_from(&hinted, |wire| {
        wire.open(models());
        let change = wire.expect("session/set_config_option");
        assert_eq!(
            change["params"],
            json!({ "sessionId": "s", "configId": "m", "value": "tiny-1" })
        );
        wire.respond(&change, json!({ "configOptions": models() }));
        let prompt = wire.expect("session/prompt");
        wire.stop(&prompt, "end_turn");
    });
    chosen.await.unwrap();
    let error =
        reply_from(&request("model_it: tiny-2"), |wire| _ = wire.open(models())).await.unwrap_err();
    assert_has(error, "has no model `tiny-2`; did you mean `tiny-1`?");
}

#[tokio::test]
async fn each_stop_reason_and_error_has_its_effect() {
    let ending = async |mut response: Value| {
        let peer = move |wire: &mut Wire| {
            response["id"] = wire.prompted()["id"].take();
            wire.say("Well");
            wire.send(response);
        };
        reply_from(&request(""), peer)
            .await
            .map_err(|error| (error.to_string(), error.is_permanent()))
    };
    let stop = |reason| json!({ "result": { "stopReason": reason } });
    let error = |code| json!({ "error": { "code": code, "message": "Oh no" } });
    assert_eq!(ending(stop("max_tokens")).await, Ok(Reply::CutOff("Well".into())));
    assert_eq!(ending(stop("refusal")).await, Err(("`sh` refused: Well".into(), true)));
    assert_eq!(
        ending(stop("max_turn_requests")).await,
        Err(("`sh` reached its limit on turns".into(), false))
    );
    assert_eq!(ending(error(-32603)).await, Err(("`sh` failed: Oh no".into(), false)));
    assert_eq!(
        ending(error(-32000)).await,
        Err(("`sh` wants you to sign in first: Oh no".into(), true))
    );
}

#[tokio::test]
async fn noise_is_passed_over() {
    let program = MockProgram::new("echo Welcome!; seq 100000 >&2", |wire| {
        let prompt = wire.prompted();
        wire.print(b"\xff\xfe\n\n{\"level\": \"info\"}\n\x1b[2K");
        wire.say(DONE);
        wire.update(json!({ "sessionUpdate": "not_invented_yet" }));
        wire.stop(&prompt, "end_turn");
    });
    assert_eq!(attempt(&acp(&program, ""), &request("")).await.unwrap(), Reply::text(DONE));
}

#[tokio::test]
async fn a_crash_shows_the_last_words_even_if_a_child_holds_the_pipes() {
    for script in
        ["echo out of memory >&2; exit 9", "sleep 300 & read hello; echo out of memory >&2; exit 9"]
    {
        let error =
            attempt(&agent(&format!("acp:sh -c '{script}'"), ""), &request("")).await.unwrap_err();
        assert_eq!(error.to_string(), "`sh` exited with status 9: out of memory");
    }
}

#[tokio::test]
async fn an_agent_that_hangs_is_cancelled_and_then_ended() {
    let (dir, working) = (TempDir::new().unwrap(), Arc::new(AtomicBool::new(false)));
    let flag = Arc::clone(&working);
    let program = MockProgram::new(SCRIPT, move |wire| {
        wire.prompted();
        flag.store(true, Ordering::Relaxed);
        wire.expect("session/cancel")["params"].take()
    });
    interrupt(&acp(&program, ""), &editor("", dir.path()), || working.load(Ordering::Relaxed))
        .await;
    assert_eq!((program.finish(), survivors(dir.path())), (json!({ "sessionId": "s" }), 0));
}
