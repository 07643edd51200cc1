//! An editor's side of the Language Server Protocol, for a server that is a child process.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::Process;

const PATIENCE: Duration = Duration::from_secs(60);

/// A session with a language server.
pub struct LanguageClient {
    server: Process,
    stdin: ChildStdin,
    incoming: Receiver<Value>,
    requests: u64,
    /// What the server last published, by URI.
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    /// The text of each message that the server has shown the user.
    pub messages: Vec<String>,
}

impl LanguageClient {
    /// Starts the server, and says nothing to it yet.
    pub fn start(command: &mut Command) -> Self {
        let mut server =
            Process(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        let (stdin, mut stdout) =
            (server.0.stdin.take().unwrap(), BufReader::new(server.0.stdout.take().unwrap()));
        let (sender, incoming) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut stdout)).all(|it| sender.send(it).is_ok())
        });
        Self {
            server,
            stdin,
            incoming,
            requests: 0,
            diagnostics: BTreeMap::new(),
            messages: Vec::new(),
        }
    }

    /// Sends any text as the body of a message.
    pub fn send(&mut self, body: &str) {
        self.write(&format!("Content-Length: {}\r\n\r\n{body}", body.len()));
    }

    /// Writes to the server's stdin, with no header.
    pub fn write(&mut self, text: &str) {
        self.stdin.write_all(text.as_bytes()).unwrap();
    }

    /// Sends a notification.
    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Sends a request, and gives the whole response.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.requests += 1;
        let id = self.requests;
        self.send(
            &json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string(),
        );
        self.wait_for(|message| message["id"] == id)
    }

    /// Takes in messages up to the first that is wanted.
    #[track_caller]
    pub fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message =
                self.incoming.recv_timeout(PATIENCE).expect("the server has ended, or is silent");
            let params = &message["params"];
            match message["method"].as_str() {
                Some("textDocument/publishDiagnostics") => {
                    let found = params["diagnostics"].as_array().unwrap().clone();
                    self.diagnostics.insert(params["uri"].as_str().unwrap().to_owned(), found);
                }
                Some("window/showMessage") => {
                    self.messages.push(params["message"].as_str().unwrap().to_owned())
                }
                _ => {}
            }
            if is_wanted(&message) {
                return message;
            }
        }
    }

    /// Closes the server's stdin, and gives its exit code.
    pub fn hang_up(mut self) -> Option<i32> {
        drop(self.stdin);
        self.server.0.wait().unwrap().code()
    }
}

fn read(stdout: &mut impl BufRead) -> Option<Value> {
    let (mut header, mut blank) = (String::new(), String::new());
    stdout.read_line(&mut header).and_then(|_| stdout.read_line(&mut blank)).ok()?;
    let mut body = vec![0; header.strip_prefix("Content-Length: ")?.trim().parse().ok()?];
    stdout.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}
