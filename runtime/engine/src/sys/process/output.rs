//! Reads what a command prints, in bounded memory.

use std::collections::VecDeque;
use std::io;
use std::process::{Command, Output, Stdio};

use preflow_core::types::RunId;
use tokio::io::{AsyncRead, AsyncReadExt};

use super::Tree;

/// Runs a command as a [`Tree`] with no input, and keeps the last `keep` bytes of each output.
///
/// ```
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> std::io::Result<()> {
/// use preflow::process::{output, shell};
///
/// # let run = "example".parse().unwrap();
/// let tests = output(shell("echo 3 passed"), &run, 64 << 10).await?;
/// assert_eq!(tests.stdout.trim_ascii(), b"3 passed");
/// # Ok(())
/// # }
/// ```
pub async fn output(mut command: Command, run: &RunId, keep: usize) -> io::Result<Output> {
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut tree = Tree::spawn(command, run)?;
    let (mut stdout, mut stderr) = (Tail::new(keep), Tail::new(keep));
    let status = tree.wait_into(&mut stdout, &mut stderr).await?;
    Ok(Output { status, stdout: stdout.bytes.into(), stderr: stderr.bytes.into() })
}

/// Hands `take` whatever arrives on a pipe, until the pipe closes or `take` fails.
pub async fn for_each_chunk(
    pipe: Option<impl AsyncRead + Unpin>,
    mut take: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<()> {
    let Some(mut pipe) = pipe else { return Ok(()) };
    let mut chunk = Vec::with_capacity(16 << 10);
    while pipe.read_buf(&mut chunk).await? > 0 {
        take(&chunk)?;
        chunk.clear();
        // A pipe that is never empty must not keep timers, signals and other tasks from the thread.
        tokio::task::yield_now().await;
    }
    Ok(())
}

/// The last bytes of a stream.
#[derive(Debug)]
pub struct Tail {
    bytes: VecDeque<u8>,
    keep: usize,
    cut: bool,
}

impl Tail {
    /// Keeps at most this many bytes.
    pub fn new(keep: usize) -> Self {
        Self { bytes: VecDeque::new(), keep, cut: false }
    }

    /// Adds the next bytes.
    pub fn push(&mut self, chunk: &[u8]) {
        self.bytes.extend(chunk);
        let excess = self.bytes.len().saturating_sub(self.keep);
        self.bytes.drain(..excess);
        self.cut |= excess > 0;
    }

    /// Reads a pipe to its end.
    pub async fn follow(&mut self, pipe: Option<impl AsyncRead + Unpin>) -> io::Result<()> {
        for_each_chunk(pipe, |chunk| {
            self.push(chunk);
            Ok(())
        })
        .await
    }

    /// What was kept, for a reader. A word that was cut goes whole: half a secret would not be recognised.
    pub fn text(&mut self) -> String {
        let text = String::from_utf8_lossy(self.bytes.make_contiguous());
        if self.cut {
            format!("… {}", text.trim_start_matches(|c: char| !c.is_whitespace()).trim())
        } else {
            text.trim().to_owned()
        }
    }
}
