//! The MCP server that gives `cmd:` and `acp:` a task's Rust tools, and the record of a coding agent's calls.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::thread;

use preflow::Status;
use preflow::agent::AnyAgent;
use preflow_suite::tools::sums;
use preflow_test_support::eventually;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::acp::acp;
use crate::mock::coder::{self, CLAUDE_CODE};
use crate::mock::stdio::{MockProgram, Wire};
use crate::rust_tools::{ORDER, SUM, desk};
use crate::stored::Stored;
use crate::task::{DONE, KEY, agent, assert_has, attempt, put, request};

/// An attempt's server, as its agent is told of it.
struct Client {
    address: String,
    token: String,
}

impl Client {
    fn new(url: &str, token: &str) -> Self {
        let address = url.strip_prefix("http://").unwrap().strip_suffix("/mcp").unwrap();
        assert!(address.starts_with("127.0.0.1:"), "{url}");
        Self { address: address.to_owned(), token: token.to_owned() }
    }

    /// The first server of an ACP session.
    fn of(new_session: &Value) -> Self {
        let server = &new_session["mcpServers"][0];
        let token = server["headers"][0]["value"].as_str().unwrap().strip_prefix("Bearer ");
        Self::new(server["url"].as_str().unwrap(), token.unwrap())
    }

    fn connect(&self) -> TcpStream {
        TcpStream::connect(&self.address).unwrap()
    }

    /// The whole response, or as much as came before the server hung up.
    fn post(&self, mut stream: TcpStream, token: Option<&str>, body: &str) -> String {
        let token = token.map(|it| format!("authorization: Bearer {it}\r\n")).unwrap_or_default();
        let kinds = "accept: application/json, text/event-stream\r\ncontent-type: application/json";
        let (host, length) = (&self.address, body.len());
        let head = format!(
            "POST /mcp HTTP/1.1\r\nhost: {host}\r\n{token}{kinds}\r\ncontent-length: {length}"
        );
        let mut response = String::new();
        _ = stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes());
        _ = stream.read_to_string(&mut response);
        response
    }

    fn send(&self, body: &str) -> String {
        self.post(self.connect(), Some(&self.token), body)
    }

    fn result(&self, body: &str) -> Value {
        let response = self.send(body);
        let body = response.split_once("\r\n\r\n").unwrap().1;
        serde_json::from_str::<Value>(body).expect(&response)["result"].take()
    }
}

fn rpc(method: &str, params: Value) -> String {
    json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()
}

fn call(tool: &str, arguments: Value) -> String {
    rpc("tools/call", json!({ "name": tool, "arguments": arguments }))
}

/// A command that tells the test where its server is, and prints the reply that the test then gives it.
fn relay(dir: &Path) -> AnyAgent {
    let script = r#"cd "$(dirname "$0")"
        echo "$PREFLOW_MCP_URL $PREFLOW_MCP_TOKEN" > part && mv part "$PREFLOW_TASK.server"
        while [ ! -e "$PREFLOW_TASK.go" ]; do sleep 0.02; done
        echo "my token is $PREFLOW_MCP_TOKEN" >&2
        cat "$PREFLOW_TASK.reply""#;
    put(dir, "relay", script);
    agent(&format!("cmd:sh {}/relay", dir.display()), &format!("env.MY_KEY = '{KEY}'"))
}

/// Plays the command's part in one task. The task goes on even if `act` panics.
fn play<T>(dir: &Path, task: &str, act: impl FnOnce(Client) -> (String, T)) -> T {
    struct Go<'a>(&'a Path, String);
    impl Drop for Go<'_> {
        fn drop(&mut self) {
            put(self.0, &self.1, "");
        }
    }
    let _go = Go(dir, format!("{task}.go"));
    let line =
        eventually("it starts", || fs::read_to_string(dir.join(format!("{task}.server"))).ok());
    let (url, token) = line.trim().split_once(' ').unwrap();
    let (reply, kept) = act(Client::new(url, token));
    put(dir, &format!("{task}.reply"), reply);
    kept
}

#[tokio::test]
async fn a_command_lists_and_calls_its_tools_and_no_token_or_key_is_shown() {
    let dir = TempDir::new().unwrap();
    let path = dir.path().to_owned();
    let player = thread::spawn(move || {
        play(&path, "add", |client| {
            let tools = client.result(&rpc("tools/list", json!({})))["tools"].take();
            assert_eq!(tools[0]["description"], "Returns the sum of two numbers.");
            assert_eq!(tools[0]["inputSchema"]["required"], json!(["a", "b"]));
            let sum = client.result(&call("get_sum", json!({ "a": 4817, "b": 2396 })));
            assert_eq!(sum["content"][0]["text"], SUM);
            let wrong = client.result(&call("get_sum", json!({ "a": client.token, "b": KEY })));
            assert_eq!(wrong["isError"], true);
            assert_has(client.result(&call("note", json!({}))), "get_sum");
            (format!("I used {}.", client.token), client.token)
        })
    });
    let ran =
        Stored::run(sums::PROGRAM.run(sums::Inputs::default()).agent(relay(dir.path()))).await;
    let (token, ran) = (player.join().unwrap(), ran.done());
    assert_eq!(token.len(), 64);
    assert_eq!(ran.summary.values["answer"], "I used [secret].");
    assert_has(&ran.progress, "get_sum\nget_sum\nget_sum failed: the arguments are wrong");
    assert_has(&ran.progress, "my token is [secret]");
    assert_eq!(ran.calls("add").len(), 3);
    let all = format!("{} {}", ran.shown, ran.progress);
    assert!(!all.contains(&token[..20]) && !all.contains(KEY), "{all}");
}

#[tokio::test]
async fn a_request_with_no_token_a_wrong_one_a_bad_body_or_too_late_runs_nothing() {
    let dir = TempDir::new().unwrap();
    let path = dir.path().to_owned();
    let player = thread::spawn(move || {
        let (first, left_open) = play(&path, "answer", |client| {
            let stream = client.connect();
            assert_has(client.send(&call("read", json!({}))), "answer reads");
            (ORDER.to_owned(), (client, stream))
        });
        play(&path, "file", |client| {
            let note = |text: &str| call("note", json!({ "text": text }));
            let with = |token| client.post(client.connect(), token, &note("Refused."));
            assert_has(with(None), "401 Unauthorized");
            assert_has(with(None), "the request has no token");
            assert_has(with(Some(&client.token[..63])), "the token is not this attempt's");
            assert_has(with(Some(&first.token)), "the token is not this attempt's");
            assert_eq!(first.post(left_open, Some(&first.token), &call("read", json!({}))), "");
            let late = first.send(&call("read", json!({})));
            assert_has(&late, "410 Gone");
            assert_has(&late, "the task's attempt is over");
            assert_has(client.send("{oops"), "HTTP/1.1 4");
            assert_has(client.send(&note(&"x".repeat(4 << 20))), "413 Payload Too Large");
            assert_has(client.send(&note("Taken.")), "Done.");
            (DONE.to_owned(), ())
        });
    });
    let (ran, shop) = desk(relay(dir.path()), "Hello").await;
    player.join().unwrap();
    assert_eq!(*shop.notes.lock().unwrap(), ["Taken."]);
    assert_eq!(ran.done().calls("answer").len(), 1);
}

#[tokio::test]
async fn the_server_speaks_the_clients_version_with_or_without_a_handshake() {
    let dir = TempDir::new().unwrap();
    let path = dir.path().to_owned();
    let player = thread::spawn(move || {
        play(&path, "add", |client| {
            for (wanted, agreed) in [("2025-03-26", "2025-03-26"), ("2099-01-01", "2025-11-25")] {
                let hello = rpc("initialize", json!({ "protocolVersion": wanted }));
                assert_eq!(client.result(&hello)["protocolVersion"], agreed);
            }
            let done = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
            assert_has(client.send(&done.to_string()), "202 Accepted");
            let list = |version| {
                let meta = json!({ "io.modelcontextprotocol/protocolVersion": version });
                rpc("tools/list", json!({ "_meta": meta }))
            };
            assert_eq!(client.result(&list("2026-07-28"))["resultType"], "complete");
            assert_has(client.send(&list("2099-01-01")), r#""supported":["2026-07-28","#);
            assert_has(client.send(&rpc("resources/list", json!({}))), "-32601");
            (SUM.to_owned(), ())
        });
    });
    sums::PROGRAM.run(sums::Inputs::default()).agent(relay(dir.path())).await.unwrap();
    player.join().unwrap();
}

#[tokio::test]
async fn a_task_with_no_rust_tools_does_not_inherit_a_server() {
    let inherited = "env.PREFLOW_MCP_URL = 'u'\nenv.PREFLOW_MCP_TOKEN = 't'";
    let agent = agent("cmd:sh -c 'echo ${PREFLOW_MCP_URL-no} ${PREFLOW_MCP_TOKEN-no}'", inherited);
    assert_eq!(
        attempt(&agent, &request("")).await.unwrap(),
        preflow::agent::Reply::text("no no\n")
    );
}

#[tokio::test]
async fn a_command_is_told_to_reach_its_server_past_any_proxy() {
    let proxied = "env.HTTP_PROXY = 'unused'\nenv.NO_PROXY = 'intranet'";
    let agent = agent("cmd:sh -c 'echo $NO_PROXY $no_proxy'", proxied);
    let answer = sums::PROGRAM.run(sums::Inputs::default()).agent(agent).await.unwrap().answer;
    assert_eq!(answer.trim(), "intranet,127.0.0.1 intranet,127.0.0.1");
}

fn opencode_mcp(server: &str, tool: &str) -> coder::Call {
    let call = json!({ "kind": "other", "title": format!("{server}_{tool}") });
    (call.clone(), call)
}

fn end(wire: &mut Wire, id: &str, status: &str, text: &str) {
    let content = json!([{ "type": "content", "content": { "type": "text", "text": text } }]);
    wire.update(json!({ "sessionUpdate": "tool_call_update", "toolCallId": id, "status": status, "content": content, "title": "Finished" }));
}

async fn add(program: &MockProgram<impl Sized>, settings: &str) -> Stored {
    Stored::run(sums::PROGRAM.run(sums::Inputs::default()).agent(acp(program, settings))).await
}

#[tokio::test]
async fn each_coding_agent_is_allowed_the_call_and_it_is_recorded_once() {
    for shape in [coder::claude_code_mcp, coder::codex_mcp, coder::gemini_mcp, opencode_mcp] {
        let program = MockProgram::new("", move |wire| {
            let client = Client::of(&wire.open(json!([])));
            let prompt = wire.expect("session/prompt");
            let ours = shape("preflow", "get_sum");
            let id = ours.0.to_string();
            let allowed = [ours, shape("preflow", "other"), shape("other", "get_sum")]
                .map(|it| wire.tries(it));
            client.result(&call("get_sum", json!({ "a": 4817, "b": 2396 })));
            end(wire, &id, "completed", SUM);
            wire.say(&client.token);
            wire.stop(&prompt, "end_turn");
            allowed
        });
        let ran = add(&program, "").await.done();
        assert_eq!(program.finish(), [true, false, false]);
        assert_eq!(ran.streamed, "[secret]");
        assert_eq!(ran.summary.values["answer"], "[secret]");
        let calls = ran.calls("add");
        assert_eq!(calls[0], format!(r#"get_sum {{"a":4817,"b":2396}} -> {SUM}"#));
        assert_eq!(calls.len(), 3, "{calls:#?}");
        calls[1..].iter().for_each(|call| assert_has(call, "!> denied"));
    }
}

#[tokio::test]
async fn a_coding_agents_own_calls_are_recorded_from_its_updates() {
    let program = MockProgram::new("", |wire| {
        let prompt = wire.prompted();
        let announce = |wire: &mut Wire, id: &str, title: &str| {
            wire.update(json!({ "sessionUpdate": "tool_call", "toolCallId": id, "title": title }));
        };
        announce(wire, "1", "grep");
        wire.update(json!({ "sessionUpdate": "tool_call_update", "toolCallId": "1", "rawInput": { "pattern": KEY } }));
        end(wire, "1", "completed", &format!("found {KEY}"));
        end(wire, "1", "completed", "said twice");
        wire.update(
            json!({ "sessionUpdate": "tool_call_update", "toolCallId": "1", "title": "Late news" }),
        );
        wire.update(json!({ "sessionUpdate": "tool_call", "toolCallId": "2", "title": "ls", "status": "failed", "rawOutput": { "code": 2 } }));
        announce(wire, "3", "preflow_get_sum");
        end(wire, "3", "failed", "the agent found the arguments wrong");
        announce(wire, "4", "sleep");
        let disguised = json!({ "kind": "execute", "title": "preflow_get_sum" });
        assert!(!wire.tries((disguised.clone(), disguised)));
        wire.say("No idea.");
        wire.stop(&prompt, "end_turn");
    });
    let ran = add(&program, &format!("env.MY_KEY = '{KEY}'")).await.done();
    program.finish();
    assert_eq!(
        ran.calls("add"),
        [
            r#"grep {"pattern":"[secret]"} -> found [secret]"#,
            r#"ls {} !> {"code":2}"#,
            "preflow_get_sum {} !> the agent found the arguments wrong",
            "sleep {} !> the call had not ended when it was given up",
            "preflow_get_sum {} !> denied preflow_get_sum: a command needs `Bash` among the prompt's tools",
        ]
    );
}

#[tokio::test]
async fn a_coding_agent_that_takes_no_http_server_fails_before_it_is_prompted() {
    let program = MockProgram::new("", |wire| CLAUDE_CODE.open(wire).is_some());
    let summary = add(&program, "").await.summary;
    assert!(!program.finish());
    assert_eq!(summary.status, Status::Failed);
    let reason = summary.task("add").unwrap().reason.as_ref().unwrap();
    assert_has(reason, "takes no MCP server over HTTP, so it cannot call the task's Rust tools");
}

#[tokio::test]
async fn so_does_one_whose_task_needs_a_server_over_http() {
    let program = MockProgram::new("", |wire| CLAUDE_CODE.open(wire).is_some());
    let mut request = request("");
    request.needs = &["mcp__tracker"];
    let agent = acp(&program, "[mcp.tracker]\nurl = 'http://127.0.0.1:1/mcp'");
    assert_has(attempt(&agent, &request).await.unwrap_err(), "`mcp__tracker` is needed, but");
    assert!(!program.finish());
}
