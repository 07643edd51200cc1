//! MCP servers as a model's tools, over stdio and HTTP.

use preflow::Secret;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock::children::{SCRIPT, survivors};
use crate::mock::model::{offered, openai, says, use_tools};
use crate::mock::server::{Response, Server};
use crate::mock::stdio::MockProgram;
use crate::task::{DONE, KEY, assert_has, attempt, editor, request, text_of};

/// The result that a server with the tools `add` and `drop.table` gives a request.
fn result(request: &Value) -> Option<Value> {
    let params = &request["params"];
    Some(match request["method"].as_str()? {
        "initialize" => json!({
            "protocolVersion": "2025-06-18",
            "capabilities": { "tools": {} },
            "serverInfo": { "name": "mock", "version": "1" },
        }),
        "tools/list" => json!({ "tools": [
            { "name": "add", "description": "Adds.", "inputSchema": { "type": "object" } },
            { "name": "drop.table", "inputSchema": { "type": "object" } },
        ] }),
        "tools/call" if params["name"] == "add" => {
            let sum = params["arguments"]["a"].as_i64()? + params["arguments"]["b"].as_i64()?;
            json!({ "content": [{ "type": "text", "text": sum.to_string() }] })
        }
        "tools/call" => {
            json!({ "content": [{ "type": "text", "text": "never" }], "isError": true })
        }
        _ => return None,
    })
}

fn http_server() -> Server {
    Server::answering(|received| match result(&received.body) {
        Some(result) => Response::new(
            200,
            json!({ "jsonrpc": "2.0", "id": received.body["id"], "result": result }),
        ),
        None if received.target.starts_with("POST") => Response::new(202, ""),
        None => Response::new(405, ""),
    })
}

#[tokio::test]
async fn a_stdio_server_is_started_called_and_ended() {
    let dir = TempDir::new().unwrap();
    let server = MockProgram::new(&format!("env > seen; echo Starting up...; {SCRIPT}"), |wire| {
        while let Some(request) = wire.next() {
            result(&request).into_iter().for_each(|result| wire.respond(&request, result));
        }
    });
    let config = format!(
        "[mcp.calc]\ncommand = '{}'\nenv.GIVEN = 'a ${{PREFLOW_SECRET_PIN}}'",
        server.command
    );
    let mut request = editor("", dir.path());
    request.secrets.push(("PREFLOW_SECRET_PIN".into(), Secret::new("1234")));
    let uses =
        [("mcp__calc__add", json!({ "a": 2, "b": 3 })), ("mcp__calc__drop_table", json!({}))];
    assert_eq!(use_tools(&config, &request, uses).await, ["5", "error: never"]);
    server.finish();

    assert_eq!(survivors(dir.path()), 0);
    let seen = text_of(dir.path(), "seen");
    assert!(seen.contains("GIVEN=a 1234") && !seen.contains(KEY), "{seen}");
}

#[tokio::test]
async fn an_http_server_is_called_with_its_headers() {
    let server = http_server();
    let config = format!(
        "env.T = 'ticket'\n[mcp.calc]\nurl = '{}/mcp'\nheaders.Authorization = 'Bearer ${{T}}'",
        server.url
    );
    assert_eq!(
        use_tools(&config, &request(""), [("mcp__calc__add", json!({ "a": 2, "b": 3 }))]).await,
        ["5"]
    );
    assert!(
        server
            .received()
            .iter()
            .all(|received| received.headers["authorization"] == "Bearer ticket")
    );
}

#[tokio::test]
async fn a_prompts_tools_choose_among_servers_and_their_tools() {
    for (frontmatter, expected) in [
        ("tools: mcp__calc", &["mcp__calc__add", "mcp__calc__drop_table"][..]),
        ("tools: mcp__calc__add, mcp__absent", &["mcp__calc__add"]),
        ("disallowedTools: mcp__calc__drop*", &["mcp__calc__add"]),
        ("tools: Read", &[]),
    ] {
        let (server, model) = (http_server(), Server::scripted([says(DONE)]));
        let agent = openai(&model, &format!("[mcp.calc]\nurl = '{}'", server.url));
        attempt(&agent, &request(frontmatter)).await.unwrap();
        assert_eq!(offered(&model.received()[0]), expected);
        assert_eq!(server.received().is_empty(), expected.is_empty());
    }
}

#[tokio::test]
async fn a_server_that_does_not_come_up_fails_the_attempt_with_its_cause() {
    let locked = Server::scripted([Response::new(401, "{}").header("www-authenticate", "Bearer")]);
    for (table, cause) in [
        (
            "command = \"sh -c 'echo no database >&2; exit 4'\"".to_owned(),
            "exited with status 4: no database",
        ),
        (
            "command = 'cat'\nenv.A = '${PREFLOW_SECRET_PIN}'".to_owned(),
            "PREFLOW_SECRET_PIN, which is not set",
        ),
        (format!("url = '{}'", locked.url), "it wants a key"),
    ] {
        let model = Server::scripted([says(DONE)]);
        let error = attempt(&openai(&model, &format!("[mcp.db]\n{table}")), &request(""))
            .await
            .unwrap_err();
        assert_has(&error, "MCP server `db`: ");
        assert_has(&error, cause);
        assert!(model.received().is_empty());
    }
}
