//! Each fault of a model API is retried, or fails with its cause.

use std::io::Read;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use preflow::agent::{Error, Reply};
use serde_json::json;
use tempfile::TempDir;

use crate::mock::events::with;
use crate::mock::model::{
    anthropic, calls, completion, error, message, openai, output_text, response, results, says,
    tool_call,
};
use crate::mock::provider::Api;
use crate::mock::server::{Response, Server};
use crate::task::{
    DONE, KEY, agent, assert_has, attempt, editor, eventually, interrupt, put, request,
};

/// How an attempt ends when the server always answers so, and how many calls it made.
async fn failure(response: Response) -> (Error, usize) {
    let server = Server::scripted([response]);
    (attempt(&openai(&server, ""), &request("")).await.unwrap_err(), server.received().len())
}

#[tokio::test]
async fn a_rate_limit_is_waited_out_for_as_long_as_the_server_asks() {
    let limited = Response::new(429, json!({ "error": { "code": "rate_limit_exceeded" } }));
    let server = Server::scripted([limited.header("Retry-After", "1"), says(DONE)]);
    assert_eq!(attempt(&openai(&server, ""), &request("")).await.unwrap(), Reply::text(DONE));
    let received = server.received();
    assert!(received[1].time - received[0].time >= Duration::from_secs(1));
}

#[tokio::test]
async fn a_wait_too_long_to_sit_through_fails_at_once() {
    for wait in ["86400", "Fri, 01 Jan 2100 00:00:00 GMT"] {
        let (error, calls) = failure(Response::new(429, "{}").header("Retry-After", wait)).await;
        assert_has(&error, "asks to wait");
        assert_eq!((error.is_permanent(), calls), (true, 1));
    }
}

#[tokio::test]
async fn what_would_only_happen_again_is_not_retried() {
    let spend_cap = json!({ "type": "rate_limit_error", "details": { "error_code": "enforced_spend_limit_reached" } });
    let routed = |raw: serde_json::Value| json!({ "message": "Provider returned error", "metadata": { "raw": raw.to_string() } });
    for (status, body, cause) in [
        (
            429,
            json!({ "type": "insufficient_quota", "message": "Top up." }),
            "quota is spent (HTTP 429): Top up.",
        ),
        (429, json!({ "code": "project_spend_limit_exceeded" }), "quota is spent"),
        (429, spend_cap, "quota is spent"),
        (400, json!({ "message": "Your credit balance is too low." }), "quota is spent"),
        (402, json!({ "type": "billing_error" }), "quota is spent"),
        (
            401,
            json!({ "message": format!("Wrong key: {KEY}.") }),
            "did not accept the key (HTTP 401): Wrong key: [secret].",
        ),
        (
            403,
            json!({ "message": "Not in your region." }),
            "refused the request (HTTP 403): Not in your region.",
        ),
        (404, json!("no such model"), "(HTTP 404): no such model"),
        (400, json!({ "code": "context_length_exceeded" }), "too long for the model's context"),
        (
            400,
            json!({ "message": "prompt is too long: 9 > 8" }),
            "too long for the model's context",
        ),
        (500, json!({ "type": "exceed_context_size_error" }), "too long for the model's context"),
        (
            400,
            json!({ "message": "The input token count (9) exceeds the maximum number of tokens allowed (8)." }),
            "too long for the model's context",
        ),
        (
            400,
            routed(json!({ "error": { "message": "prompt is too long" } })),
            "context (HTTP 400): Provider returned error: prompt is too long",
        ),
        (429, routed(json!({ "error": { "code": "insufficient_quota" } })), "quota is spent"),
        (
            403,
            routed("Not in your region.".into()),
            "Provider returned error: \"Not in your region.\"",
        ),
        (413, json!({ "type": "request_too_large" }), "too long for the model's context"),
    ] {
        let (error, calls) = failure(error(status, body)).await;
        assert_has(&error, cause);
        assert_eq!((error.is_permanent(), calls), (true, 1), "{error}");
    }
}

#[tokio::test]
async fn an_overload_is_retried_and_then_fails_the_attempt() {
    for status in [200, 408, 500, 503, 529] {
        let (error, calls) = failure(error(status, json!({ "message": "Overloaded" }))).await;
        assert_has(&error, &format!("is overloaded or failing (HTTP {status}): Overloaded"));
        assert_eq!((error.is_permanent(), calls), (false, 6));
    }
}

#[tokio::test]
async fn a_dropped_connection_or_a_garbled_answer_is_retried() {
    let recovers = async |fault| {
        let server = Server::scripted([fault, says(DONE)]);
        assert_eq!(attempt(&openai(&server, ""), &request("")).await.unwrap(), Reply::text(DONE));
    };
    tokio::join!(
        recovers(Response::Broken("")),
        recovers(Response::Broken("HTTP/1.1 200 OK\r\ncontent-length: 900\r\n\r\n{\"choices\": [")),
        recovers(Response::new(200, "<html>Sign in to the guest network</html>")),
        recovers(Response::new(200, json!({ "choices": [] }))),
    );
}

#[tokio::test]
async fn with_no_retries_left_the_cause_is_named() {
    for (fault, cause) in [
        (Response::Broken(""), "dropped the connection"),
        (Response::new(200, "[1]"), "other than"),
    ] {
        let server = Server::scripted([fault]);
        let error = attempt(&openai(&server, "max_retries = 0"), &request("")).await.unwrap_err();
        assert_has(error, cause);
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let other = Server::scripted([says(DONE)]);
    let (error, _) = failure(Response::new(307, "").header("location", &other.url)).await;
    assert_has(error, "it has moved to");
    assert!(other.received().is_empty());
}

#[tokio::test]
async fn a_reply_at_the_token_limit_is_cut_off_even_if_it_looks_whole() {
    let server = Server::scripted([completion(json!({ "content": DONE }), "length")]);
    assert_eq!(
        attempt(&openai(&server, ""), &request("")).await.unwrap(),
        Reply::CutOff(DONE.into())
    );
    for reason in ["max_tokens", "model_context_window_exceeded"] {
        let server = Server::scripted([message(json!([{ "type": "text", "text": DONE }]), reason)]);
        assert_eq!(
            attempt(&anthropic(&server, ""), &request("")).await.unwrap(),
            Reply::CutOff(DONE.into())
        );
    }
}

#[tokio::test]
async fn an_incomplete_response_is_cut_off_or_refused() {
    let ends = async |output, end| {
        let server = Server::scripted([response(json!([output]), end)]);
        attempt(&Api::Responses.agent(&server, ""), &request("")).await
    };
    assert_eq!(
        ends(output_text(DONE), "max_output_tokens").await.unwrap(),
        Reply::CutOff(DONE.into())
    );
    assert_has(ends(output_text(DONE), "content_filter").await.unwrap_err(), "content filter");
    let refusal =
        with(&output_text(""), json!({ "content": [{ "type": "refusal", "refusal": "No." }] }));
    assert_has(ends(refusal, "completed").await.unwrap_err(), "the model refused: No.");
}

#[tokio::test]
async fn a_tool_call_that_was_cut_off_is_not_run() {
    let dir = TempDir::new().unwrap();
    for half in [r#"{"path": "a", "content": "fn ma"}"#, r#"{"path": "a", "content": "fn ma"#] {
        let call =
            json!({ "type": "function_call", "call_id": "c", "name": "write", "arguments": half });
        let tool_use = json!({ "type": "tool_use", "id": "c", "name": "write", "input": half });
        for (api, cut_off) in [
            (Api::Chat, completion(tool_call("write", half), "length")),
            (Api::Responses, response(json!([call]), "max_output_tokens")),
            (Api::Messages, message(json!([tool_use]), "max_tokens")),
        ] {
            let server = Server::scripted([cut_off, api.says(DONE)]);
            attempt(&api.agent(&server, ""), &editor("", dir.path())).await.unwrap();
            let [_, second] = &server.received()[..] else { panic!() };
            assert_has(&second.body, "not run: your answer was cut off");
            assert!(!dir.path().join("a").exists());
        }
    }
}

#[tokio::test]
async fn a_refusal_fails_with_its_reason() {
    let (error, calls) =
        failure(completion(json!({ "content": null, "refusal": "I cannot." }), "stop")).await;
    assert_eq!(
        (error.to_string().as_str(), error.is_permanent(), calls),
        ("the model refused: I cannot.", true, 1)
    );
    assert_has(
        failure(completion(json!({ "content": DONE }), "content_filter")).await.0,
        "content filter",
    );
    let server = Server::scripted([message(json!([{ "type": "text", "text": "No." }]), "refusal")]);
    assert_has(
        attempt(&anthropic(&server, ""), &request("")).await.unwrap_err(),
        "the model refused: No.",
    );
}

#[tokio::test]
async fn malformed_tool_calls_go_back_to_the_model() {
    let dir = TempDir::new().unwrap();
    let wrong =
        [("read", "{\"path\": "), ("read", "{\"file\": \"a\"}"), ("read", "7"), ("raed", "")];
    let server = Server::scripted(
        wrong.map(|(name, arguments)| calls(name, arguments)).into_iter().chain([says(DONE)]),
    );
    assert_eq!(
        attempt(&openai(&server, ""), &editor("", dir.path())).await.unwrap(),
        Reply::text(DONE)
    );
    let last = server.received().pop().unwrap();
    let expected =
        ["not valid JSON", "unknown field `file`", "invalid type", "did you mean `read`?"];
    assert_eq!(results(&last).len(), 4);
    results(&last).iter().zip(expected).for_each(|(result, part)| assert_has(result, part));
    assert_eq!(last.body["messages"][2]["tool_calls"][0]["function"]["arguments"], "{}");
}

#[tokio::test]
async fn a_model_that_never_finishes_meets_the_limit_on_turns() {
    let dir = TempDir::new().unwrap();
    let server = Server::scripted([calls("list", "{}")]);
    let error =
        attempt(&openai(&server, "max_turns = 3"), &editor("", dir.path())).await.unwrap_err();
    assert_has(error, "after 3 turns");
    assert_eq!(server.received().len(), 3);
}

#[tokio::test]
async fn a_full_context_makes_room_by_dropping_old_results() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), "a", "word ".repeat(100));
    let (read, full) = (
        calls("read", json!({ "path": "a" })),
        error(400, json!({ "code": "context_length_exceeded" })),
    );
    let server = Server::scripted([read.clone(), read, full, says(DONE)]);
    attempt(&openai(&server, ""), &editor("", dir.path())).await.unwrap();
    let kept = results(&server.received()[3]);
    assert_has(&kept[0], "left out to make room");
    assert_eq!(kept[1], "word ".repeat(100));
}

#[tokio::test]
async fn a_call_that_hangs_is_hung_up_on_when_the_attempt_ends() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let agent = agent("openai:m", &format!("url = 'http://{}'", listener.local_addr().unwrap()));
    let called = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&called);
    let server = std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.read_exact(&mut [0]).unwrap();
        flag.store(true, Ordering::Relaxed);
        stream.read_to_end(&mut Vec::new())
    });
    interrupt(&agent, &request(""), || called.load(Ordering::Relaxed)).await;
    eventually(|| server.is_finished()).await;
}
