//! What an MCP server may do besides answering at once: keep a session, stream, ask back, page and fail.

use serde_json::{Value, json};

use crate::mcp::result;
use crate::mock::model::{offered, openai, says, use_tools};
use crate::mock::server::{End, Received, Response, Server};
use crate::mock::stdio::MockProgram;
use crate::task::{DONE, assert_has, attempt, request};

fn response(request: &Value, result: Value) -> Value {
    json!({ "jsonrpc": "2.0", "id": request["id"], "result": result })
}

/// The answer of a server that does nothing unusual.
fn plain(received: &Received) -> Response {
    match result(&received.body) {
        Some(result) => Response::new(200, response(&received.body, result)),
        None => Response::new(202, ""),
    }
}

/// What a model is told when it has the server add 2 and 3.
async fn sum(table: &str) -> String {
    let call = ("mcp__calc__add", json!({ "a": 2, "b": 3 }));
    let [told] = &use_tools(&format!("[mcp.calc]\n{table}"), &request(""), [call]).await[..] else {
        panic!("there is not one result");
    };
    told.clone()
}

fn at(server: &Server) -> String {
    format!("url = '{}/mcp?key=hidden'", server.url)
}

#[tokio::test]
async fn a_session_is_named_in_each_request_renewed_when_it_expires_and_ended() {
    let mut sessions = 0;
    let server = Server::answering(move |received| match received.body["method"].as_str() {
        Some("initialize") => {
            sessions += 1;
            plain(received).header("mcp-session-id", &format!("s{sessions}"))
        }
        Some("tools/call") if sessions == 1 => Response::new(404, ""),
        _ => plain(received),
    });
    assert_eq!(sum(&at(&server)).await, "5");
    let seen = server.received().into_iter().map(|it| {
        let header = |name| it.headers.get(name).map_or("-", String::as_str);
        let what = it.body["method"].as_str().unwrap_or(&it.target[..6]);
        format!("{what} {} {}", header("mcp-session-id"), header("mcp-protocol-version"))
    });
    let expected = [
        "initialize - -",
        "notifications/initialized s1 2025-06-18",
        "tools/list s1 2025-06-18",
        "tools/call s1 2025-06-18",
        "initialize - -",
        "notifications/initialized s2 2025-06-18",
        "tools/call s2 2025-06-18",
        "DELETE s2 2025-06-18",
    ];
    assert_eq!(Vec::from_iter(seen), expected);
}

#[tokio::test]
async fn a_stream_may_ask_back_and_is_resumed_where_it_broke_off() {
    for end in [End::Finishes, End::HangsUp] {
        let mut call = Value::Null;
        let server = Server::answering(move |received| {
            let event = |id, method| {
                format!("data: {}\n\n", json!({ "jsonrpc": "2.0", "id": id, "method": method }))
            };
            if received.body["method"] == "tools/call" {
                call = received.body.clone();
                let start = "id: 7\nretry: 1\ndata:\n\n".to_owned();
                Response::stream([start, event("a", "ping"), event("b", "roots/list")], end)
            } else if received.headers.get("last-event-id").is_some_and(|id| id == "7") {
                Response::events(format!("data: {}\n\n", response(&call, result(&call).unwrap())))
            } else {
                plain(received)
            }
        });
        assert_eq!(sum(&at(&server)).await, "5");
        let answer =
            |id| server.received().into_iter().find(|it| it.body["id"] == id).unwrap().body;
        assert_eq!(answer("a")["result"], json!({}));
        assert_eq!(answer("b")["error"]["code"], -32601);
    }
}

#[tokio::test]
async fn a_call_that_fails_tells_the_model_why_and_not_where() {
    let error =
        json!({ "jsonrpc": "2.0", "id": 3, "error": { "code": -32603, "message": "No abacus" } });
    for (failure, told) in [
        (Response::new(200, &error), "No abacus"),
        (Response::new(500, &error), "it answered 500 Internal Server Error No abacus"),
        (Response::new(200, "<html>Sign in</html>"), "its answer is no MCP message: <html>"),
        (Response::events(": nothing\n\n".into()), "it ended its stream before it answered"),
        (Response::Broken(""), "connection closed"),
    ] {
        let server = Server::answering(move |received| match received.body["method"].as_str() {
            Some("tools/call") => failure.clone(),
            _ => plain(received),
        });
        let said = sum(&at(&server)).await;
        assert_has(&said, &format!("error: the MCP server failed: {told}"));
        assert!(!said.contains("hidden"), "{said}");
    }
}

#[tokio::test]
async fn every_page_of_tools_is_read_unless_there_is_no_last_one() {
    for pages in [3, u64::MAX] {
        let server = Server::answering(move |received| {
            if received.body["method"] != "tools/list" {
                return plain(received);
            }
            let page =
                received.body["params"]["cursor"].as_str().map_or(1, |it| it.parse().unwrap());
            let tool = json!({ "name": format!("t{page}"), "inputSchema": { "type": "object" } });
            let next = (page < pages).then(|| (page + 1).to_string());
            Response::new(
                200,
                response(&received.body, json!({ "tools": [tool], "nextCursor": next })),
            )
        });
        let model = Server::scripted([says(DONE)]);
        let agent = openai(&model, &format!("[mcp.m]\n{}", at(&server)));
        let reply = attempt(&agent, &request("")).await;
        match pages {
            3 => assert_eq!(
                offered(&model.received()[0]),
                ["mcp__m__t1", "mcp__m__t2", "mcp__m__t3"]
            ),
            _ => assert_has(
                reply.unwrap_err(),
                "MCP server `m`: its list of tools has over 100 pages",
            ),
        }
    }
}

#[tokio::test]
async fn a_stdio_server_may_ping_and_a_line_without_end_fails_the_call() {
    let program = MockProgram::new("", |wire| {
        while let Some(request) = wire.next().filter(|it| it["method"] != "tools/call") {
            result(&request).into_iter().for_each(|result| wire.respond(&request, result));
        }
        let pong = wire.ask("ping", json!({}));
        wire.print(&vec![b'x'; 4 * preflow::agent::Reply::LIMIT]);
        pong
    });
    let told = sum(&format!("command = '{}'", program.command)).await;
    assert_eq!(told, "error: the MCP server failed: a message is too long");
    assert_eq!(program.finish()["result"], json!({}));
}
