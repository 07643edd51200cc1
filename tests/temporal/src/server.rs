//! A Temporal development server of one's own, on loopback.

use std::fs::{self, File};
use std::process::Stdio;
use std::time::{Duration, Instant};

use preflow_test_support::{Process, Sandbox, eventually, free_port};
use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions, Url};

/// How often a server is started before the test fails. It picks ports of its own too, and ends if
/// one is taken before it binds it.
const STARTS: usize = 3;
/// A start that takes longer has hung: a few seconds are usual.
const START_TIMEOUT: Duration = Duration::from_secs(40);

/// A server, which ends when this is dropped.
#[derive(Debug)]
pub struct DevServer {
    process: Option<Process>,
    port: u16,
    durable: bool,
    sandbox: Sandbox,
}

impl DevServer {
    /// Starts a server. A `durable` one keeps a database file, and so survives [`restart`](Self::restart).
    pub fn start(durable: bool) -> Self {
        let binary = std::env::var_os("TEMPORAL_BINARY");
        let sandbox = Sandbox::new(binary.expect("TEMPORAL_BINARY names the `temporal` program"));
        let mut server = Self { process: None, port: free_port(), durable, sandbox };
        server.restart();
        server
    }

    /// Kills the server with no warning, and starts it again.
    pub fn restart(&mut self) {
        let up = (0..STARTS).any(|_| self.comes_up());
        assert!(
            up,
            "the server did not start:\n{}",
            fs::read_to_string(self.sandbox.path("log")).unwrap()
        );
    }

    fn comes_up(&mut self) -> bool {
        self.process = None;
        let mut start = self.sandbox.command();
        start.args([
            "server",
            "start-dev",
            "--headless",
            "--ip",
            "127.0.0.1",
            "--port",
            &self.port.to_string(),
        ]);
        if self.durable {
            start.arg("--db-filename").arg(self.sandbox.path("temporal.db"));
        }
        let log = File::options().create(true).append(true).open(self.sandbox.path("log")).unwrap();
        let mut process = Process::spawn(start.stdout(Stdio::null()).stderr(log));
        let began = Instant::now();
        let up = eventually("the server starts or ends", || {
            let lost = process.0.try_wait().unwrap().is_some() || began.elapsed() > START_TIMEOUT;
            if lost { Some(false) } else { self.ask(&["workflow", "count"]).map(|_| true) }
        });
        self.process = Some(process);
        up
    }

    /// Its `host:port`.
    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// What a command of Temporal's own prints, if it succeeds.
    pub fn ask(&self, words: &[&str]) -> Option<String> {
        let output = self
            .sandbox
            .command()
            .args(words)
            .args(["--address", &self.address()])
            .output()
            .ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

/// A client that has read no setting of this machine's.
pub async fn connect(address: &str) -> Client {
    let url = Url::parse(&format!("http://{address}")).expect("an address");
    let connection =
        Connection::connect(ConnectionOptions::new(url).identity("test").build()).await;
    Client::new(connection.expect("the server answers"), ClientOptions::new("default").build())
        .expect("a client")
}
