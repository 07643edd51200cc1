//! A server that refuses an optional part of a request is sent one without it.

use preflow::agent::Reply;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock::model::error;
use crate::mock::provider::Api;
use crate::mock::server::Server;
use crate::task::{DONE, assert_has, attempt, editor, request};

/// What a model is sent for two tasks: first the requests that it refuses, and then one for each task.
async fn sent(api: Api, model: &str, settings: &str) -> Vec<Value> {
    let (dir, server) = (TempDir::new().unwrap(), Server::scripted([api.says(DONE)]));
    let agent = api.model(model, &server, settings);
    let request =
        if model == "gpt-current" { request("") } else { editor("tools: Read", dir.path()) };
    for _ in 0..2 {
        assert_eq!(attempt(&agent, &request).await.unwrap(), Reply::text(DONE));
    }
    server.received().into_iter().map(|received| received.body).collect()
}

fn field(bodies: &[Value], name: &str) -> Value {
    bodies.iter().map(|body| body[name].clone()).collect()
}

#[tokio::test]
async fn a_server_that_refuses_to_stream_is_asked_once() {
    for api in Api::ALL {
        let bodies = sent(api, "unstreamed", "").await;
        assert_eq!(field(&bodies, "stream"), json!([true, null, null]));
        assert_eq!(
            field(&sent(api, "unstreamed", "stream = false").await, "stream"),
            json!([null, null])
        );
    }
    assert_eq!(
        field(&sent(Api::Messages, "unstreamed", "").await, "max_tokens"),
        json!([64000, 16384, 16384])
    );
    assert_eq!(
        field(&sent(Api::Chat, "small", "params.stream = false").await, "stream"),
        json!([false, false])
    );
}

#[tokio::test]
async fn only_the_part_that_is_named_is_left_out() {
    let limit = "max_output_tokens = 50";
    let cache = json!({ "type": "ephemeral" });
    for (api, model, settings, name, expected) in [
        (Api::Messages, "claude-older", "", "max_tokens", json!([64000, 16384, 16384])),
        (Api::Messages, "behind-a-proxy", "", "cache_control", json!([cache, null, null])),
        (Api::Chat, "gpt-current", limit, "max_completion_tokens", json!([null, 50, 50])),
        (
            Api::Responses,
            "gpt-without-reasoning",
            "",
            "include",
            json!([["reasoning.encrypted_content"], null, null]),
        ),
    ] {
        let bodies = sent(api, model, settings).await;
        assert_eq!(field(&bodies, name), expected);
        assert_eq!(field(&bodies, "stream"), json!([true, true, true]));
    }
}

#[tokio::test]
async fn a_refusal_with_no_cause_gets_the_plainest_request() {
    for api in Api::ALL {
        let bodies = sent(api, "terse", "max_output_tokens = 50").await;
        assert_eq!(field(&bodies, "stream"), json!([true, null, null]));
    }
}

#[tokio::test]
async fn a_refusal_that_no_fallback_cures_is_reported_and_teaches_nothing() {
    let server = Server::scripted([Api::Messages.says(DONE)]);
    let agent = Api::Messages.model("claude-current", &server, "params.temperature = 0");
    for _ in 0..2 {
        let error = attempt(&agent, &request("")).await.unwrap_err();
        assert_has(&error, "refused the request (HTTP 400): This model has no `temperature`.");
        assert!(error.is_permanent());
    }
    let bodies = Vec::from_iter(server.received().into_iter().map(|received| received.body));
    assert_eq!(field(&bodies, "stream"), json!([true, null, true, null]));
}

#[tokio::test]
async fn a_long_request_lowers_the_limit_for_itself_alone() {
    let full =
        error(400, json!({ "message": "input length and `max_tokens` exceed context limit" }));
    let server = Server::scripted([full, Api::Messages.says(DONE)]);
    let agent = Api::Messages.agent(&server, "");
    for _ in 0..2 {
        attempt(&agent, &request("")).await.unwrap();
    }
    let bodies = Vec::from_iter(server.received().into_iter().map(|received| received.body));
    assert_eq!(field(&bodies, "max_tokens"), json!([64000, 16384, 64000]));
}

#[tokio::test]
async fn an_upstream_error_is_no_reason_to_stop_streaming() {
    let server = Server::scripted([error(500, json!({ "message": "upstream connect error" }))]);
    attempt(&Api::Chat.agent(&server, "max_retries = 0"), &request("")).await.unwrap_err();
    assert_eq!(server.received().len(), 1);
}
