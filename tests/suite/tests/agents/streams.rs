//! Streamed answers: what a listener hears of them, and what becomes of one that goes wrong.

use std::time::Duration;

use preflow::agent::{AnyAgent, Error, Reply};
use preflow::{EventKind, Status, Store};
use preflow_suite::scribe;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::mock::events::with;
use crate::mock::model::{completion, openai, response, results, says};
use crate::mock::provider::Api;
use crate::mock::server::{End, Response, Server};
use crate::task::{DONE, KEY, assert_has, attempt, editor, put, request};

/// The deltas of the first task of a run, and how the run ended.
async fn deltas(agent: AnyAgent, store: Store) -> (Vec<String>, Status) {
    let run = scribe::PROGRAM.run(scribe::Inputs::default()).agent(agent).store(store);
    let (mut run, mut deltas) = (run.start().await.unwrap(), Vec::new());
    while let Some(event) = run.next_event().await {
        if let EventKind::TaskDelta { task, attempt, text, .. } = &event.kind
            && task.name() == "editor"
        {
            let mut json = serde_json::to_value(&event).unwrap();
            json.as_object_mut().unwrap().remove("time");
            assert_eq!(
                json,
                json!({ "event": "task_delta", "task": "editor", "attempt": attempt, "text": text })
            );
            deltas.push(text.clone());
        }
    }
    (deltas, run.summary().await.unwrap().status)
}

fn store(home: &TempDir) -> Store {
    Store::open(home.path().join("runs.db")).unwrap()
}

/// How an attempt ends when the server always answers so, and no call is retried.
async fn outcome(api: Api, response: Response, settings: &str) -> Result<Reply, Error> {
    let server = Server::scripted([response]);
    attempt(&api.agent(&server, &format!("max_retries = 0\n{settings}")), &request("")).await
}

#[tokio::test]
async fn a_listener_hears_the_text_in_pieces_and_no_key() {
    let home = TempDir::new().unwrap();
    for api in Api::ALL {
        let server = Server::scripted([api.says(&format!("It is {KEY}, not sk-test.\n{DONE}"))]);
        let (deltas, status) = deltas(api.agent(&server, ""), store(&home)).await;
        assert_eq!(
            (deltas.concat(), status),
            (format!("It is [secret], not sk-test.\n{DONE}"), Status::Done)
        );
        assert!(deltas.len() > 8, "{deltas:?}");
    }
}

#[tokio::test]
async fn joined_pieces_are_heard_while_the_stream_pauses() {
    let (piece, pieces) = (json!({ "choices": [{ "delta": { "content": "a" } }] }), 12_000);
    let paused = Response::stream([format!("data: {piece}\n\n").repeat(pieces)], End::Stalls);
    let server = Server::scripted([paused]);
    let run = scribe::PROGRAM.run(scribe::Inputs::default()).agent(openai(&server, ""));
    let (mut run, mut deltas) = (run.start().await.unwrap(), Vec::new());
    let mut heard = 0;
    while heard < pieces {
        let event = tokio::time::timeout(Duration::from_secs(60), run.next_event()).await;
        if let EventKind::TaskDelta { text, .. } = event.expect("text is held back").unwrap().kind {
            heard += text.len();
            deltas.push(text);
        }
    }
    assert_eq!(deltas.concat(), "a".repeat(pieces));
    assert!(deltas.len() < pieces);
}

#[tokio::test]
async fn a_stream_that_is_cut_inside_a_key_shows_none_of_it_and_is_not_stored() {
    let home = TempDir::new().unwrap();
    let mut events = says(&format!("Abandoned {KEY}")).streamed();
    events.truncate(events.len() - 4);
    let server = Server::scripted([Response::stream(events, End::HangsUp), says(DONE)]);
    let (deltas, _) = deltas(openai(&server, ""), store(&home)).await;
    assert_eq!(deltas.concat(), format!("Abandoned {DONE}"));
    let files = home.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.is_file()) {
        assert!(!String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains("Aband"));
    }
}

#[tokio::test]
async fn a_whole_body_is_taken_from_a_server_that_ignores_stream() {
    let home = TempDir::new().unwrap();
    for api in Api::ALL {
        let server = Server::scripted([api.says(DONE).whole()]);
        let (deltas, status) = deltas(api.agent(&server, ""), store(&home)).await;
        assert_eq!((deltas.concat().as_str(), status), (DONE, Status::Done));
    }
}

#[tokio::test]
async fn chunks_may_split_a_character_and_lines_may_end_either_way() {
    let text = "Grüße, 世界 😀";
    for (api, line_end) in Api::ALL.into_iter().flat_map(|api| [(api, "\n"), (api, "\r\n")]) {
        let wire =
            format!("\u{feff}{}", api.says(text).streamed().concat().replace('\n', line_end));
        let bytes = Response::stream(wire.bytes().map(|byte| [byte]), End::Finishes);
        assert_eq!(outcome(api, bytes, "").await.unwrap(), Reply::text(text));
    }
}

#[tokio::test]
async fn a_stream_that_is_cut_anywhere_is_no_reply() {
    for api in Api::ALL {
        let events = api.says("Some text.").streamed();
        // A completion is whole once it has its reason. Not every server goes on to the usage and `[DONE]`.
        let needed = events.len() - if api == Api::Chat { 2 } else { 0 };
        for kept in 0..needed {
            let half = &events[kept][..events[kept].len() / 2];
            for (end, last) in
                [(End::Finishes, None), (End::HangsUp, None), (End::Finishes, Some(half))]
            {
                let cut =
                    Response::stream(events[..kept].iter().map(String::as_str).chain(last), end);
                let error = outcome(api, cut, "").await.unwrap_err();
                assert_has(&error, "dropped the connection");
                assert!(!error.is_permanent());
            }
        }
    }
}

#[tokio::test]
async fn a_stream_that_stalls_times_out_and_is_retried() {
    let stalls = async |api: Api| {
        let stalled = Response::stream(api.says(DONE).streamed().into_iter().take(5), End::Stalls);
        let error = outcome(api, stalled.clone(), "stall_timeout = '50ms'").await.unwrap_err();
        assert_has(error, "stalled: nothing came for 50ms, the agent's `stall_timeout`");
        let server = Server::scripted([stalled, api.says(DONE)]);
        let reply = attempt(&api.agent(&server, "stall_timeout = '1s'"), &request("")).await;
        assert_eq!(reply.unwrap(), Reply::text(DONE));
    };
    tokio::join!(stalls(Api::Chat), stalls(Api::Responses), stalls(Api::Messages));
}

#[tokio::test]
async fn a_stream_that_never_begins_meets_a_timeout_that_was_set() {
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    let agent = Api::Chat.at(&url, "small", "max_retries = 0\nstall_timeout = '50ms'");
    assert_has(attempt(&agent, &request("")).await.unwrap_err(), "stalled: nothing came for 50ms");
}

#[tokio::test]
async fn a_stream_that_is_left_open_after_its_end_is_taken() {
    for api in Api::ALL {
        let open = Response::stream(api.says(DONE).streamed(), End::Stalls);
        assert_eq!(outcome(api, open, "").await.unwrap(), Reply::text(DONE));
    }
}

/// The ways in which each API reports an error in the middle of a stream.
pub(crate) fn failing_streams(code: &str, message: &str) -> [(Api, Vec<String>); 4] {
    let with_error = |api: Api, name: &str, error: Value| {
        let mut events = api.says(DONE).streamed();
        events.insert(5, format!("{name}data: {error}\n\n"));
        (api, events)
    };
    let error = json!({ "code": code, "message": message });
    let Response::Answer(api, answer) = response(json!([]), "completed") else { panic!() };
    let failed =
        Response::Answer(api, with(&answer, json!({ "status": "failed", "error": error })));
    [
        with_error(Api::Chat, "", json!({ "error": error })),
        with_error(
            Api::Messages,
            "event: error\n",
            json!({ "type": "error", "error": { "type": code, "message": message } }),
        ),
        with_error(
            Api::Responses,
            "event: error\n",
            with(&error, json!({ "type": "error", "sequence_number": 5 })),
        ),
        (api, failed.streamed()),
    ]
}

#[tokio::test]
async fn an_error_in_a_stream_is_judged_like_any_other() {
    for (code, cause, is_permanent) in [
        ("server_error", "overloaded or failing", false),
        ("rate_limit_exceeded", "rate limit", false),
        ("insufficient_quota", "quota is spent", true),
        ("invalid_prompt", "refused the request", true),
    ] {
        for (api, events) in failing_streams(code, "So it goes.") {
            let error =
                outcome(api, Response::stream(events, End::Finishes), "").await.unwrap_err();
            assert_has(&error, cause);
            assert_has(&error, ": So it goes.");
            assert_eq!(error.is_permanent(), is_permanent, "{error}");
        }
    }
}

#[tokio::test]
async fn a_stream_that_cannot_be_read_is_asked_for_again_whole() {
    let no_reason = completion(json!({ "content": DONE }), "").streamed().concat().into_bytes();
    let garbled = Api::ALL.into_iter().flat_map(|api| {
        [&b"data: {\"type\": \n\n"[..], b"data: \xff\n\n", b"data: 7\n\n", b"<html>\n"]
            .map(|wire| (api, wire.to_vec()))
    });
    for (api, wire) in garbled.chain([(Api::Chat, no_reason)]) {
        let garbled = Response::stream([wire], End::Finishes);
        assert_has(
            outcome(api, garbled.clone(), "").await.unwrap_err(),
            "a stream that cannot be read",
        );
        let server = Server::scripted([garbled, api.says(DONE)]);
        assert_eq!(
            attempt(&api.agent(&server, ""), &request("")).await.unwrap(),
            Reply::text(DONE)
        );
        assert_eq!(server.received()[1].body["stream"], Value::Null);
    }
}

#[tokio::test]
async fn a_stream_with_too_much_text_is_given_up_before_its_end() {
    let event = format!(
        "data: {}\n\n",
        json!({ "choices": [{ "delta": { "content": "a".repeat(1 << 20) } }] })
    );
    let server = Server::scripted([Response::stream(vec![event; 17], End::Stalls)]);
    assert_has(
        attempt(&openai(&server, ""), &request("")).await.unwrap_err(),
        "over the limit of 16 MiB",
    );
    assert_eq!(server.received().len(), 1);
}

#[tokio::test]
async fn tool_calls_are_told_apart_however_a_server_numbers_them() {
    let dir = TempDir::new().unwrap();
    put(dir.path(), "a", "apples");
    put(dir.path(), "b", "beans");
    let piece = |index: Value, id: &str, name: &str, arguments: &str| json!({ "index": index, "id": id, "function": { "name": name, "arguments": arguments } });
    let (start, a, b) = (r#"{"path":"#, r#"{"path":"a"}"#, r#"{"path":"b"}"#);
    let (first, last) = (|| json!(0), || json!(u64::MAX));
    for pieces in [
        vec![piece(first(), "1", "read", a), piece(first(), "2", "read", b)],
        vec![piece(Value::Null, "", "read", a), piece(Value::Null, "", "read", b)],
        vec![
            piece(first(), "1", "read", start),
            piece(last(), "2", "read", b),
            piece(first(), "", "read", r#""a"}"#),
        ],
    ] {
        let chunk = |call| json!({ "choices": [{ "delta": { "tool_calls": [call] }, "finish_reason": "stop" }] });
        let events = pieces.into_iter().map(|call| format!("data: {}\n\n", chunk(call)));
        let server = Server::scripted([Response::stream(events, End::Finishes), says(DONE)]);
        attempt(&openai(&server, ""), &editor("", dir.path())).await.unwrap();
        assert_eq!(results(&server.received()[1]), ["apples", "beans"]);
    }
}
