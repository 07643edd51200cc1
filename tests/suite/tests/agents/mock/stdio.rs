//! A program whose JSON-RPC a test writes: a shell that relays its input and output through named pipes.

use std::fs::File;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::Command;
use std::thread::{self, JoinHandle};

use serde_json::{Value, json};
use tempfile::TempDir;

/// The program, and the thread that speaks for it.
pub(crate) struct MockProgram<T> {
    pub(crate) command: String,
    thread: JoinHandle<T>,
    _pipes: TempDir,
}

impl<T: Send + 'static> MockProgram<T> {
    /// `prelude` is a script that the program runs first.
    pub(crate) fn new(prelude: &str, peer: impl FnOnce(&mut Wire) -> T + Send + 'static) -> Self {
        let pipes = TempDir::new().unwrap();
        let [to, from, script] = ["to", "from", "relay"].map(|name| pipes.path().join(name));
        assert!(Command::new("mkfifo").args([&to, &from]).status().unwrap().success());
        let relay =
            format!("{prelude}\ncat < '{}' &\nexec cat > '{}'\n", from.display(), to.display());
        std::fs::write(&script, relay).unwrap();
        let thread = thread::spawn(move || {
            let input = BufReader::new(File::open(to).unwrap()).lines();
            peer(&mut Wire { input, output: File::options().write(true).open(from).unwrap() })
        });
        Self { command: format!("sh {}", script.display()), thread, _pipes: pipes }
    }

    /// What the thread returned. A failed assertion in it fails the test here.
    pub(crate) fn finish(self) -> T {
        self.thread.join().unwrap()
    }
}

pub(crate) struct Wire {
    input: Lines<BufReader<File>>,
    output: File,
}

impl Wire {
    /// The next message, until the input closes.
    pub(crate) fn next(&mut self) -> Option<Value> {
        Some(serde_json::from_str(&self.input.next()?.unwrap()).unwrap())
    }

    /// Waits for a message with this method.
    pub(crate) fn expect(&mut self, method: &str) -> Value {
        std::iter::from_fn(|| self.next())
            .find(|message| message["method"] == method)
            .expect(method)
    }

    pub(crate) fn print(&mut self, bytes: &[u8]) {
        self.output.write_all(bytes).unwrap();
    }

    pub(crate) fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.print(format!("{message}\n").as_bytes());
    }

    /// Sends a message again and again, until nobody reads it.
    pub(crate) fn flood(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let lines = format!("{message}\n").repeat(100);
        while self.output.write_all(lines.as_bytes()).is_ok() {}
    }

    pub(crate) fn respond(&mut self, request: &Value, result: Value) {
        self.send(json!({ "id": request["id"], "result": result }));
    }

    /// Sends a request, and returns the whole response.
    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "id": "ours", "method": method, "params": params }));
        std::iter::from_fn(|| self.next())
            .find(|message| message["id"] == "ours")
            .expect("no response")
    }
}
