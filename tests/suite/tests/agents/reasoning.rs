//! A model's reasoning goes back to its provider, and is no part of a reply.

use preflow::agent::{Reply, Request};
use serde_json::json;
use tempfile::TempDir;

use crate::dialects::with_schema;
use crate::mock::events::with;
use crate::mock::model::{
    completion, error, message, openai, output_text, reasoning, response, says, tool_call,
};
use crate::mock::provider::Api;
use crate::mock::server::Server;
use crate::task::{DONE, assert_has, attempt, editor, put, repair, request};

fn reader(dir: &TempDir) -> Request {
    put(dir.path(), "a", "word ".repeat(100));
    with_schema(editor("tools: Read", dir.path()), json!({ "type": "string" }))
}

#[tokio::test]
async fn reasoning_goes_back_on_every_turn_as_it_came() {
    let details = json!([
        { "type": "reasoning.text", "index": 0, "text": "First, the file.", "signature": "sig" },
        { "type": "reasoning.encrypted", "index": 0, "data": "one" },
        { "type": "reasoning.encrypted", "index": 0, "data": "two" },
    ]);
    let dir = TempDir::new().unwrap();
    for stream in ["stream = true", "stream = false"] {
        for thought in [
            json!({ "reasoning_details": details }),
            json!({ "reasoning_content": "First, the file." }),
        ] {
            let mut call = with(&tool_call("read", json!({ "path": "a" })), thought.clone());
            call["tool_calls"][0]["extra_content"] =
                json!({ "google": { "thought_signature": "sig" } });
            let said = with(&json!({ "role": "assistant", "content": "Done!" }), thought);
            let server = Server::scripted([
                completion(call, "tool_calls"),
                completion(said.clone(), "stop"),
                says(DONE),
            ]);
            repair(&openai(&server, stream), reader(&dir)).await;
            let [.., last] = &server.received()[..] else { panic!() };
            assert_eq!((server.received().len(), &last.body["messages"][4]), (3, &said));
        }
    }
}

#[tokio::test]
async fn reasoning_lasts_through_a_repair() {
    let dir = TempDir::new().unwrap();
    for (api, kept) in Api::ALL.into_iter().zip(["I should read", "sealed 1", "sig_1"]) {
        let server =
            Server::scripted([api.thinks_and_reads("a", 1), api.says("Done!"), api.says(DONE)]);
        repair(&api.agent(&server, ""), reader(&dir)).await;
        let [_, _, last] = &server.received()[..] else { panic!() };
        assert_has(&last.body, kept);
    }
}

#[tokio::test]
async fn bound_thinking_is_dropped_with_old_tool_results() {
    let (api, dir) = (Api::Messages, TempDir::new().unwrap());
    let read = |turn| api.thinks_and_reads("a", turn);
    let full = error(400, json!({ "message": "prompt is too long" }));
    let server = Server::scripted([read(1), read(2), full, read(3), api.says(DONE)]);
    attempt(&api.agent(&server, "max_output_tokens = 50"), &reader(&dir)).await.unwrap();
    let [.., last] = &server.received()[..] else { panic!() };
    let body = last.body.to_string();
    assert_has(&body, "left out to make room");
    assert_eq!(
        ["sig_1", "sig_2", "sig_3"].map(|signature| body.contains(signature)),
        [false, false, true]
    );
    assert_eq!(server.received().len(), 5);
}

#[tokio::test]
async fn a_turn_that_is_only_thinking_is_not_sent_back() {
    let thinking = json!([{ "type": "thinking", "thinking": "Hm.", "signature": "sealed" }, { "type": "text", "text": " " }]);
    for (api, cut_off) in [
        (Api::Messages, message(thinking, "max_tokens")),
        (Api::Responses, response(json!([reasoning(1)]), "max_output_tokens")),
    ] {
        let server = Server::scripted([cut_off, api.says(DONE)]);
        let [first, second] = repair(&api.agent(&server, ""), request("")).await;
        assert!(matches!(first, Reply::CutOff(_)) && second == Reply::text(DONE));
        let [_, last] = &server.received()[..] else { panic!() };
        assert!(!last.body.to_string().contains("sealed"));
    }
}

#[tokio::test]
async fn reasoning_that_is_only_an_id_is_not_sent_back() {
    let hollow = with(&reasoning(1), json!({ "encrypted_content": null }));
    let server = Server::scripted([response(json!([hollow, output_text("Done!")]), "completed")]);
    repair(&Api::Responses.agent(&server, ""), request("")).await;
    let [_, last] = &server.received()[..] else { panic!() };
    assert_eq!(last.body["input"][1]["content"][0]["text"], "Done!");
}

#[tokio::test]
async fn reasoning_that_a_server_refuses_is_left_out() {
    let (api, dir) = (Api::Responses, TempDir::new().unwrap());
    let refusal = error(400, json!({ "message": "The encrypted content could not be verified." }));
    let server = Server::scripted([api.thinks_and_reads("a", 1), refusal, api.says(DONE)]);
    attempt(&api.agent(&server, ""), &reader(&dir)).await.unwrap();
    let [_, refused, last] = &server.received()[..] else { panic!() };
    assert_eq!([refused, last].map(|it| it.body.to_string().contains("sealed")), [true, false]);
}

#[tokio::test]
async fn a_lone_closing_tag_ends_reasoning_only_on_a_line_of_its_own_outside_a_fence() {
    let reply = async |text: &str| {
        attempt(&openai(&Server::scripted([says(text)]), ""), &request("")).await.unwrap()
    };
    for text in [
        "A draft.\n</think>\n\nAnswer.",
        "```\nA draft.\n```\r\n </think> \r\nAnswer.",
        "</think>\nAnswer.",
    ] {
        assert_eq!(reply(text).await, Reply::text("Answer."), "{text}");
    }
    for text in [
        "It ends with </think>\nand goes on.",
        "````\n```\n</think>\n````\nSo.",
        "~~~xml\n</think>\n~~~",
        "Write:\n<think>\nhere\n</think>\nSo.",
    ] {
        assert_eq!(reply(text).await, Reply::text(text));
    }
}
