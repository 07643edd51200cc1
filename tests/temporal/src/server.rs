//! A Temporal development server of one's own, on loopback.

use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions, Url};

/// A child process that is killed when this is dropped.
#[derive(Debug)]
pub struct Process(pub Child);

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A server, which ends when this is dropped.
#[derive(Debug)]
pub struct DevServer {
    process: Option<Process>,
    port: u16,
    durable: bool,
    home: TempDir,
}

impl DevServer {
    /// Starts a server. A `durable` one keeps a database file, and so survives [`restart`](Self::restart).
    pub fn start(durable: bool) -> Self {
        let home = tempfile::tempdir().expect("a scratch folder");
        let mut server = Self { process: None, port: free_port(), durable, home };
        server.restart();
        server
    }

    /// Kills the server with no warning, and starts it again.
    pub fn restart(&mut self) {
        self.process = None;
        let mut start = self.temporal();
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
            start.arg("--db-filename").arg(self.home.path().join("temporal.db"));
        }
        let child = start.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        self.process = Some(Process(child.expect("the Temporal server starts")));
        wait_until("the server is up", || self.ask(&["workflow", "count"]).is_some());
    }

    /// Its `host:port`.
    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    /// What a command of Temporal's own prints, if it succeeds.
    pub fn ask(&self, words: &[&str]) -> Option<String> {
        let output =
            self.temporal().args(words).args(["--address", &self.address()]).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn temporal(&self) -> Command {
        let binary = std::env::var_os("TEMPORAL_BINARY").map(PathBuf::from);
        let mut command =
            Command::new(binary.expect("TEMPORAL_BINARY names the `temporal` program"));
        command.env_clear().env("HOME", self.home.path());
        command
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

/// Waits for something that another process brings about.
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(50));
    }
}
