//! Runs the support service in front of a scripted model that speaks OpenAI's Chat Completions.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::sync::mpsc;

use preflow_test_support::{Process, Sandbox};
use serde_json::{Value, json};

const RECEIPT: &[u8] = b"\x89PNG\r\n\x1a\n and so on";

/// Streams each answer in turn, a delta at a time, and hands over each request's body.
fn model(answers: Vec<Vec<Value>>) -> (String, mpsc::Receiver<Value>) {
    let (listener, (seen, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for (deltas, stream) in answers.into_iter().zip(listener.incoming()) {
            let mut stream = BufReader::new(stream.unwrap());
            stream
                .by_ref()
                .lines()
                .map(Result::unwrap)
                .take_while(|line| !line.is_empty())
                .for_each(drop);
            let body = serde_json::Deserializer::from_reader(&mut stream).into_iter().next();
            seen.send(body.unwrap().unwrap()).unwrap();
            let reason = if deltas[0].get("tool_calls").is_some() { "tool_calls" } else { "stop" };
            let choices = deltas.into_iter().map(|delta| json!({ "delta": delta }));
            let choices = choices.chain([json!({"delta": {}, "finish_reason": reason})]);
            let events = String::from_iter(
                choices.map(|it| format!("data: {}\n\n", json!({"choices": [it]}))),
            );
            let head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close";
            write!(stream.get_mut(), "{head}\r\n\r\n{events}data: [DONE]\n\n").unwrap();
        }
    });
    (url, requests)
}

/// Starts the service, and gives the whole response to one ticket.
fn ticket(model: &str, query: &str, body: &[u8]) -> String {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_support"));
    let mut process =
        Process::spawn(sandbox.command().args(["127.0.0.1:0", model, "m"]).stdout(Stdio::piped()));
    let line = BufReader::new(process.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    let mut stream = TcpStream::connect(line.trim_start_matches("listening on ")).unwrap();
    // HTTP/1.0, so that the body simply ends with its connection.
    write!(stream, "POST /tickets?{query} HTTP/1.0\r\ncontent-length: {}\r\n\r\n", body.len())
        .unwrap();
    stream.write_all(body).unwrap();
    std::io::read_to_string(stream).unwrap()
}

#[test]
fn the_agent_uses_the_tool_reads_the_receipt_is_checked_and_streams_its_answer() {
    let order = |id, shipped| json!({"id": id, "item": "mug", "cents": 900, "shipped": shipped});
    let report =
        |order| json!({"status": "done", "summary": "Found.", "value": [order]}).to_string();
    let function = json!({"name": "find_orders", "arguments": r#"{"item": "mug"}"#});
    let (url, requests) = model(vec![
        vec![
            json!({"tool_calls": [{"index": 0, "id": "c1", "type": "function", "function": function}]}),
        ],
        vec![json!({"content": report(order(2, true))})],
        vec![json!({"content": report(order(3, false))})],
        vec![json!({"content": "Order 3 has "}), json!({"content": "not left yet."})],
    ]);
    let response = ticket(&url, "customer=ada&message=Where+is+my+mug&receipt=scan.png", RECEIPT);
    let events = [
        ("orders", r#"[{"id":3,"item":"mug","cents":900,"shipped":false}]"#),
        ("text", "Order 3 has "),
        ("text", "not left yet."),
        ("done", "Order 3 has not left yet."),
    ];
    let events = events.map(|(kind, data)| format!("event: {kind}\ndata: {data}\n\n")).concat();
    assert_eq!(response.split_once("\r\n\r\n").unwrap().1, events);

    let requests = Vec::from_iter(requests.try_iter());
    let last = |at: usize| {
        requests[at]["messages"].as_array().unwrap().last().unwrap()["content"].to_string()
    };
    assert_eq!(requests[0]["tools"][0]["function"]["name"], "find_orders");
    assert!(requests[0].to_string().contains("data:image/png;base64,iVBORw0KGgog"));
    assert!(last(1).contains(r#"\"id\":3"#) && !last(1).contains(r#"\"id\":2"#), "{}", last(1));
    assert!(last(2).contains("order 2 is not as `find_orders` has it"), "{}", last(2));
    assert!(!requests[3].to_string().contains("base64"));
}

#[test]
fn an_upload_that_is_no_image_is_refused_before_the_model_is_called() {
    let (url, requests) = model(vec![vec![json!({"content": "Hello."})]]);
    let response = ticket(&url, "customer=ada&message=Hi&receipt=scan.png", b"<html>");
    assert!(response.starts_with("HTTP/1.0 400"), "{response}");
    assert!(response.ends_with(r#"the attachment "scan.png" is named as image/png, and is not"#));
    assert!(requests.try_recv().is_err());
}
