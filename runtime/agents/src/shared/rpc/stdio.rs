//! Messages on a child process's input and output, one to a line, in bounded memory.

use std::io;
use std::sync::Arc;

use preflow_engine::agent::Reply;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::mpsc::{self, error::TrySendError};
use tokio::task::coop::consume_budget;

use super::Message;
use crate::shared::attached::{Attached, filled};

/// A message may carry a whole reply, or a file twice over in a diff.
pub(crate) const MAX_MESSAGE_BYTES: usize = 4 * Reply::LIMIT;

/// How many messages may wait for a program whose input is full.
const MAX_UNREAD: usize = 10_000;

/// A program that prints faster than this is read has to wait.
pub(crate) struct Reader {
    stdout: BufReader<ChildStdout>,
    /// Kept here, so that a read that is cancelled loses nothing.
    line: Vec<u8>,
}

impl Reader {
    pub(crate) fn new(stdout: ChildStdout) -> Self {
        Self { stdout: BufReader::new(stdout), line: Vec::new() }
    }

    /// The next message. Banners and log lines among them are skipped.
    pub(crate) async fn next(&mut self) -> io::Result<Message> {
        loop {
            // One read may bring thousands of lines, which would otherwise keep the thread.
            consume_budget().await;
            let room = (MAX_MESSAGE_BYTES - self.line.len()) as u64;
            (&mut self.stdout).take(room).read_until(b'\n', &mut self.line).await?;
            match self.line.len() {
                0 => return Err(io::Error::other("it closed its output")),
                MAX_MESSAGE_BYTES => return Err(io::Error::other("a message is too long")),
                _ => {}
            }
            let line = std::mem::take(&mut self.line);
            let line = String::from_utf8_lossy(&line);
            let start = line.find('{').filter(|_| line.contains("\"jsonrpc\""));
            if let Some(message) = start.and_then(|start| Message::parse(&line[start..])) {
                return Ok(message);
            }
        }
    }
}

/// It never waits, since the program may itself be waiting for its output to be read.
#[derive(Clone)]
pub(crate) struct Writer(mpsc::Sender<String>);

impl Writer {
    /// A writer, and the future that does its writing and holds the input open. The placeholders of `attached`
    /// are filled on the way.
    pub(crate) fn new(
        mut stdin: ChildStdin,
        attached: Arc<[Attached]>,
    ) -> (Self, impl Future<Output = io::Result<()>>) {
        let (sender, mut lines) = mpsc::channel::<String>(MAX_UNREAD);
        let writing = async move {
            while let Some(line) = lines.recv().await {
                for piece in filled(&line, &attached).1 {
                    stdin.write_all(piece.as_bytes()).await?;
                }
                stdin.flush().await?;
            }
            Ok(())
        };
        (Self(sender), writing)
    }

    pub(crate) fn send(&self, message: &Message) -> io::Result<()> {
        match self.0.try_send(format!("{message}\n")) {
            Err(TrySendError::Full(_)) => Err(io::Error::other("it does not read its input")),
            // A program that has exited may have left more to read, and the reader finds its end.
            Ok(()) | Err(TrySendError::Closed(_)) => Ok(()),
        }
    }
}
