//! `acp:`, against a mock coding agent that each test scripts.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use preflow::EventKind;
use preflow::agent::{Agent, AnyAgent, Error, Repair, Reply, Request, Session};
use preflow_suite::scribe;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock::children::{SCRIPT, survivors};
use crate::mock::coder::{self, CLAUDE_CODE, CODEX, Coder, GEMINI, Opened};
use crate::mock::stdio::{MockProgram, Wire};
use crate::runs::watch;
use crate::task::{DONE, KEY, agent, assert_has, attempt, editor, interrupt, request};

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

    pub(crate) fn stop(&mut self, prompt: &Value, reason: &str) {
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

    /// Announces a call, and then asks leave for it.
    pub(crate) fn tries(&mut self, (mut call, mut asked): coder::Call) -> bool {
        let id = Value::from(call.to_string());
        (call["toolCallId"], asked["toolCallId"]) = (id.clone(), id);
        call["sessionUpdate"] = "tool_call".into();
        self.update(call);
        self.may(asked)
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
    assert_eq!(
        new,
        json!({ "cwd": dunce::canonicalize(dir.path()).unwrap(), "mcpServers": servers })
    );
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
async fn what_cannot_be_read_is_left_out_and_what_is_not_offered_is_refused() {
    let dir = TempDir::new().unwrap();
    let request = editor("", dir.path());
    let reply = reply_from(&request, |wire| {
        let prompt = wire.prompted();
        let edit = |path| json!({ "kind": "edit", "title": 7, "locations": [1, { "path": path }] });
        assert_eq!([wire.may(edit("a")), wire.may(edit("../a"))], [true, false]);
        assert!(!wire.may(json!({ "kind": "not_invented_yet" })));
        assert_eq!(wire.ask("fs/read_text_file", json!({}))["error"]["code"], -32601);
        assert_eq!(wire.ask("session/request_permission", json!({}))["error"]["code"], -32602);
        wire.send(json!({ "id": 99, "result": {} }));
        wire.say(DONE);
        wire.respond(&prompt, json!({ "stopReason": "end_turn", "usage": "much" }));
    });
    assert_eq!(reply.await.unwrap(), Reply::text(DONE));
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

/// The session that `coder` is prompted in.
async fn opened(coder: Coder, settings: &str, request: &Request) -> Result<Opened, Error> {
    let program = MockProgram::new("", move |wire| {
        coder.open(wire).inspect(|opened| {
            wire.say(DONE);
            wire.stop(&opened.prompt, "end_turn");
        })
    });
    let reply = attempt(&acp(&program, settings), request).await;
    let opened = program.finish();
    assert_eq!(reply?, Reply::text(DONE));
    Ok(opened.unwrap())
}

async fn modes(settings: &str, request: &Request) -> [String; 3] {
    let mode = async |coder| opened(coder, settings, request).await.unwrap().mode;
    [mode(CLAUDE_CODE).await, mode(CODEX).await, mode(Coder { mode: "yolo", ..GEMINI }).await]
}

#[tokio::test]
async fn a_task_without_edits_gets_the_mode_in_which_the_agent_asks() {
    let dir = TempDir::new().unwrap();
    for (settings, frontmatter) in [("", ""), ("allow_run = true", ""), ("", "tools: Read, Bash")] {
        let mut reader = request(frontmatter);
        reader.dir = Some(dir.path().to_owned());
        assert_eq!(modes(settings, &reader).await, ["default", "read-only", "default"]);
    }
    let meta = opened(CLAUDE_CODE, "", &request("")).await.unwrap().meta;
    let asks = &meta["claudeCode"]["options"]["settings"]["permissions"]["ask"];
    assert_eq!(*asks, json!(["Edit", "Write", "NotebookEdit"]));
}

#[tokio::test]
async fn a_task_with_edits_gets_a_mode_in_which_it_can_still_run_its_tests() {
    let dir = TempDir::new().unwrap();
    for (settings, frontmatter, expected) in [
        // preflow would deny every command, so the agent goes on judging them.
        ("", "", ["auto", "agent", "yolo"]),
        ("", "disallowedTools: WebFetch", ["auto", "agent", "yolo"]),
        ("allow_run = true", "", ["default", "workspace-write", "default"]),
        ("", "tools: Edit, Bash", ["default", "workspace-write", "default"]),
        ("", "tools: Edit, Bash(make:*)", ["default", "read-only", "default"]),
        ("", "tools: Edit(src/**), Bash", ["default", "read-only", "default"]),
        ("", "tools: Edit", ["default", "read-only", "default"]),
        ("", "disallowedTools: Bash", ["default", "read-only", "default"]),
    ] {
        let modes = modes(settings, &editor(frontmatter, dir.path())).await;
        assert_eq!(modes, expected, "{settings} {frontmatter}");
    }
    let wary = Coder { mode: "read-only", ..CODEX };
    let opened = opened(wary, "allow_run = true", &editor("", dir.path())).await.unwrap();
    assert_eq!(opened.mode, "read-only");
}

#[tokio::test]
async fn a_named_agents_mode_holds_for_every_task_and_must_exist() {
    for (coder, mode) in [(CLAUDE_CODE, "acceptEdits"), (CODEX, "agent"), (GEMINI, "yolo")] {
        let opened = opened(coder, &format!("mode = '{mode}'"), &request("")).await.unwrap();
        assert_eq!((opened.mode.as_str(), opened.meta), (mode, Value::Null));
    }
    let error = opened(CODEX, "mode = 'readonly'", &request("")).await.err().unwrap();
    assert!(error.is_permanent());
    assert_has(error, "has no mode `readonly`; did you mean `read-only`?");

    let program = MockProgram::new("", |wire| _ = wire.open(json!([])));
    let error = attempt(&acp(&program, "mode = 'plan'"), &request("")).await.unwrap_err();
    assert_has(error, "has no mode `plan`; it offers none");
}

#[tokio::test]
async fn an_agent_that_refuses_the_mode_is_not_prompted() {
    let coder = Coder { trusts_folder: false, ..GEMINI };
    let error = opened(coder, "mode = 'yolo'", &request("")).await.err().unwrap();
    assert_has(error, "in an untrusted folder");
}

#[tokio::test]
async fn each_agents_mcp_calls_are_judged_as_such() {
    let dir = TempDir::new().unwrap();
    for mcp in [coder::claude_code_mcp, coder::codex_mcp, coder::gemini_mcp] {
        // The server `own` is in the agent's settings, and not in preflow's.
        let calls = [mcp("db", "query"), mcp("db", "drop"), mcp("own", "query")];
        for (settings, frontmatter, expected) in [
            ("", "tools: mcp__db__query", "ynn"),
            ("", "tools: mcp__own, Bash", "nny"),
            ("", "disallowedTools: mcp__db__drop", "ynn"),
            ("", "", "yyn"),
            ("allow_run = true", "", "yyy"),
        ] {
            let calls = calls.clone();
            let program = MockProgram::new("", |wire| {
                let prompt = wire.prompted();
                let verdicts = calls.map(|call| if wire.tries(call) { 'y' } else { 'n' });
                wire.stop(&prompt, "end_turn");
                String::from_iter(verdicts)
            });
            let agent = acp(&program, &format!("{settings}\n[mcp.db]\ncommand = 'cat'"));
            attempt(&agent, &editor(frontmatter, dir.path())).await.unwrap();
            assert_eq!(program.finish(), expected, "{frontmatter}: {}", mcp("db", "query").0);
        }
    }
}

#[tokio::test]
async fn arguments_named_server_and_tool_make_no_call_an_mcp_call() {
    let dir = TempDir::new().unwrap();
    let calls = vec![
        json!({ "kind": "execute", "rawInput": { "server": "db", "tool": "query", "command": "make" } }),
        json!({ "kind": "edit", "rawInput": { "server": "db", "tool": "query" } }),
        json!({ "kind": "other", "title": "mcp__db__drop", "rawInput": { "server": "db", "tool": "query" } }),
    ];
    let request = editor("tools: mcp__db__query", dir.path());
    assert_eq!(verdicts("[mcp.db]\ncommand = 'cat'", &request, calls).await, "nnn");
}

#[tokio::test]
async fn a_turn_that_a_denial_cancels_goes_on_with_the_reason() {
    let dir = TempDir::new().unwrap();
    let program = MockProgram::new("", |wire| {
        let mut prompt = CODEX.open(wire).unwrap().prompt;
        let command = json!({ "kind": "execute", "title": "test.sh", "rawInput": { "command": "sh test.sh" } });
        let told = [coder::codex_edit("a", "../b"), (command.clone(), command)].map(|call| {
            wire.say("I will try.");
            assert!(!wire.tries(call));
            wire.stop(&prompt, "cancelled");
            prompt = wire.expect("session/prompt");
            assert_eq!(prompt["params"]["sessionId"], "s");
            prompt["params"]["prompt"][0]["text"].take()
        });
        wire.say(DONE);
        wire.stop(&prompt, "end_turn");
        told
    });
    let reply = attempt(&acp(&program, ""), &editor("tools: Edit", dir.path())).await;
    assert_eq!(reply.unwrap(), Reply::text(DONE));
    let [edit, command] = program.finish();
    assert_has(edit, "../b leads outside the task's folder");
    assert_has(command, "denied sh test.sh: a command needs `Bash` among the prompt's tools");
}

#[tokio::test]
async fn an_agent_that_only_ever_asks_or_cancels_by_itself_fails_the_attempt() {
    let dir = TempDir::new().unwrap();
    let mut reader = request("");
    reader.dir = Some(dir.path().to_owned());
    let stubborn = reply_from(&reader, |wire| {
        let mut prompt = CODEX.open(wire).map(|opened| opened.prompt);
        while let Some(pending) = prompt {
            assert!(!wire.tries(coder::codex_edit("a.txt", "a.txt")));
            wire.stop(&pending, "cancelled");
            prompt = wire.next();
        }
    });
    assert_eq!(
        stubborn.await.unwrap_err().to_string(),
        "`sh` keeps asking for what the task may not do; denied Edit files (a.txt): the task has no `edits`"
    );
    let fickle = reply_from(&reader, |wire| {
        let prompt = wire.prompted();
        wire.stop(&prompt, "cancelled");
    });
    assert_has(fickle.await.unwrap_err(), "cancelled its own work");
}

#[tokio::test]
async fn gemini_takes_a_model_whether_it_lists_it_or_not() {
    for (wanted, expected) in [("gemini-pro", "gemini-pro-customtools"), ("older", "older")] {
        let settings = format!("model = '{wanted}'");
        assert_eq!(opened(GEMINI, &settings, &request("")).await.unwrap().model, expected);
    }
}

#[tokio::test]
async fn a_folder_that_gemini_does_not_trust_is_named_with_the_fix() {
    let db = "[mcp.db]\ncommand = 'cat'";
    for (trusts_folder, settings, is_named) in
        [(false, db, true), (true, db, false), (false, "", false)]
    {
        let program = MockProgram::new("", move |wire| {
            let opened = Coder { trusts_folder, ..GEMINI }.open(wire).unwrap();
            wire.stop(&opened.prompt, "refusal");
            opened.mode
        });
        let dir = TempDir::new().unwrap();
        let run = scribe::PROGRAM.run(scribe::Inputs::default()).dir(dir.path());
        let (_, lines) = watch(run.agent(acp(&program, settings))).await;
        assert_eq!(program.finish(), "default");
        let fix =
            "starts no MCP server; trust the folder in `gemini`, or set GEMINI_CLI_TRUST_WORKSPACE";
        assert_eq!(lines.iter().any(|line| line.contains(fix)), is_named, "{lines:?}");
    }
}

#[tokio::test]
async fn codex_with_only_an_api_key_is_told_what_it_needs() {
    let request = request("");
    let reply = reply_from(&request, |wire| {
        CODEX.greet(wire);
        let id = wire.expect("session/new")["id"].take();
        wire.send(
            json!({ "id": id, "error": { "code": -32000, "message": "Authentication required" } }),
        );
    });
    assert_has(reply.await.unwrap_err(), r#"set DEFAULT_AUTH_REQUEST to {"methodId":"api-key"}"#);
}

#[tokio::test]
async fn an_agents_text_is_streamed_with_no_part_of_a_key() {
    let (start, end) = KEY.split_at(9);
    // What only looks like the start of a key is held back until the text is known to be whole.
    for (stop_reason, last) in [("end_turn", start), ("max_tokens", "")] {
        let program = MockProgram::new("", move |wire| {
            let prompt = wire.prompted();
            ["It is ", start, end, "."].iter().for_each(|piece| wire.say(piece));
            wire.update(
                json!({ "sessionUpdate": "tool_call", "toolCallId": "1", "title": "Read" }),
            );
            ["Not ", start].iter().for_each(|piece| wire.say(piece));
            wire.stop(&prompt, stop_reason);
            let repair = wire.expect("session/prompt");
            wire.stop(&repair, "refusal");
        });
        let run = scribe::PROGRAM.run(scribe::Inputs::default()).agent(acp(&program, ""));
        let (mut run, mut deltas) = (run.start().await.unwrap(), Vec::new());
        while let Some(event) = run.next_event().await {
            if let EventKind::TaskDelta { text, .. } = event.kind {
                deltas.push(text);
            }
        }
        program.finish();
        assert_eq!(deltas[0], "It is ");
        assert_eq!(deltas.concat(), format!("It is [secret].\n\nNot {last}"));
    }
}
