//! A running `preflow posthog-listener`, and plain HTTP to reach it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;

use preflow_test_support::{Process, Sandbox};
use serde_json::Value;

pub(crate) struct StandIn {
    pub(crate) host: String,
    _process: Process,
    pub(crate) sandbox: Sandbox,
}

impl StandIn {
    pub(crate) fn start() -> Self {
        let sandbox = Sandbox::new(env!("CARGO_BIN_EXE_preflow"));
        let mut process =
            Process::spawn(sandbox.command().arg("posthog-listener").stdout(Stdio::piped()));
        let mut line = String::new();
        BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        Self { host: host_in(&line), _process: process, sandbox }
    }

    pub(crate) fn send(&self, request: &str, headers: &[&str], body: &[u8]) -> Answer {
        send(&self.host, request, headers, body)
    }

    #[track_caller]
    pub(crate) fn query(&self, query: Value) -> String {
        let answer = self.send("POST /listener", &[], query.to_string().as_bytes());
        assert_eq!(answer.status, 200, "{}", answer.body);
        answer.body
    }
}

pub(crate) fn host_in(report: &str) -> String {
    report.lines().next().unwrap().strip_prefix("Host: ").unwrap().to_owned()
}

pub(crate) struct Answer {
    pub(crate) status: u16,
    pub(crate) head: String,
    pub(crate) body: String,
}

impl Answer {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

/// `request` is a method and a path.
pub(crate) fn send(host: &str, request: &str, headers: &[&str], body: &[u8]) -> Answer {
    let address = host.strip_prefix("http://").unwrap();
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(std::time::Duration::from_secs(120))).unwrap();
    let headers = String::from_iter(headers.iter().map(|header| format!("{header}\r\n")));
    let length = body.len();
    let head = format!(
        "{request} HTTP/1.1\r\n{headers}Host: {address}\r\nContent-Length: {length}\r\n\r\n"
    );
    stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    let (head, body) = answer.split_once("\r\n\r\n").unwrap();
    Answer { status: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() }
}

#[track_caller]
pub(crate) fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
