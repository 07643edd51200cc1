//! A Temporal development server of one's own, on loopback.

use std::net::TcpListener;
use std::process::Stdio;

use preflow_test_support::{Process, Sandbox, wait_until};
use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions, Url};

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
        self.process = Some(Process::spawn(start.stdout(Stdio::null()).stderr(Stdio::null())));
        wait_until("the server is up", || self.ask(&["workflow", "count"]).is_some());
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

/// A port on loopback that nothing listens on.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0")
        .and_then(|listener| listener.local_addr())
        .expect("a free port")
        .port()
}
