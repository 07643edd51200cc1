//! Runs each example as its own first lines say.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use preflow_test_support::{Process, Sandbox};
use serde_json::Value;

const AGENT: &str = r#"echo '{"status": "done", "summary": "Wrote it.", "value": "Dear reader."}'"#;

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn smallest() {
    let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_smallest"));
    let run = |rest: &[&str]| {
        sandbox.run(&[&["run", "haiku", "--input", "topic=rain"], rest].concat()).exits(0).stdout
    };
    assert!(run(&["--dry-run"]).contains("Write a haiku about rain."));
    assert_eq!(run(&["--agent", &format!("cmd:{AGENT}")]), "Dear reader.\n");
}

#[test]
fn own_agent() {
    assert_eq!(
        Sandbox::new(env!("CARGO_BIN_EXE_own_agent")).run(&[]).exits(0).stdout,
        "shout: trying the second agent: the quota is spent\nMIND THE GAP\n"
    );
}

struct Service {
    process: Process,
    address: String,
    _sandbox: Sandbox,
}

impl Service {
    fn start() -> Self {
        let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_service"));
        let process =
            Process::spawn(sandbox.command().args(["127.0.0.1:0", AGENT]).stdout(Stdio::piped()));
        let mut this = Self { process, address: String::new(), _sandbox: sandbox };
        this.address = this.next_line().trim_start_matches("listening on ").to_owned();
        this
    }

    fn next_line(&mut self) -> String {
        let stdout = BufReader::with_capacity(1, self.process.0.stdout.as_mut().unwrap());
        stdout.lines().next().unwrap().unwrap()
    }

    /// HTTP/1.0, so that a body simply ends with its connection.
    fn send(&self, request: &str, body: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let headers = format!("content-type: application/json\r\ncontent-length: {}", body.len());
        write!(stream, "{request} HTTP/1.0\r\n{headers}\r\n\r\n{body}").unwrap();
        stream
    }

    fn post(&self, path: &str, body: &str) -> (u16, String) {
        let mut response = String::new();
        self.send(&format!("POST {path}"), body).read_to_string(&mut response).unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
    }

    fn events(&self, id: &str) -> impl Iterator<Item = Value> + use<> {
        let lines = BufReader::new(self.send(&format!("GET /refunds/{id}/events"), "")).lines();
        lines.filter_map(|line| line.unwrap().strip_prefix("data: ")?.parse().ok())
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn the_service_streams_a_run_and_takes_its_approval() {
    let mut service = Service::start();
    let (_, id) = service.post("/refunds", r#"{"item": "mug"}"#);
    let mut events = service.events(&id);
    let waiting = events.find(|event| event["event"] == "task_waiting").unwrap();
    assert_eq!(waiting["waiting"]["text"], "Refund 900 cents?");

    assert_eq!(service.post(&format!("/refunds/{id}/approve/price"), "").0, 409);
    assert_eq!(service.post(&format!("/refunds/{id}/approve/pay"), "").0, 200);
    assert_eq!(events.last().unwrap()["status"], "done");
    assert_eq!(service.next_line(), "Dear reader.");
    assert_eq!(service.events(&id).next().unwrap()["event"], "run_started");
}

#[test]
#[cfg_attr(windows, ignore = "needs Unix programs")]
fn the_service_tells_of_what_is_wrong() {
    let service = Service::start();
    assert_eq!(service.post("/refunds", r#"{"itme": "mug"}"#).0, 422);
    assert_eq!(service.post("/refunds/nosuchrun/approve/pay", "").0, 404);
    let (_, id) = service.post("/refunds", r#"{"item": "piano"}"#);
    let failed = service.events(&id).find(|event| event["state"] == "failed").unwrap();
    assert_eq!(failed["reason"], "the shop sells no piano");
}
