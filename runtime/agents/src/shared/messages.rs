//! Reads the JSON-RPC messages that a child process prints, in bounded memory.

use std::io;

use futures_util::{Stream, stream};
use preflow_engine::agent::Reply;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::ChildStdout;
use tokio::task::coop::consume_budget;

/// A message may carry a whole reply, or a file twice over in a diff.
const MAX_MESSAGE_BYTES: u64 = 4 * Reply::LIMIT as u64;

/// Each message, without its line end. Banners and log lines among them are skipped.
pub(crate) fn messages(stdout: ChildStdout) -> impl Stream<Item = io::Result<String>> {
    stream::try_unfold(BufReader::new(stdout), async |mut stdout| {
        let mut line = Vec::new();
        loop {
            // One read may bring thousands of lines, which would otherwise keep the thread.
            consume_budget().await;
            line.clear();
            match (&mut stdout).take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line).await? as u64 {
                0 => return Ok(None),
                MAX_MESSAGE_BYTES => return Err(io::Error::other("a message is too long")),
                _ => {}
            }
            let line = String::from_utf8_lossy(&line);
            if let Some(start) = line.find('{').filter(|_| line.contains("\"jsonrpc\"")) {
                return Ok(Some((line[start..].trim_end().to_owned(), stdout)));
            }
        }
    })
}
