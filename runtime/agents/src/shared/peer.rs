//! A long-lived child process that exchanges messages over stdio: an ACP agent or an MCP server.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use preflow_engine::agent::{Error, Redactor};
use preflow_engine::sys::process::{Tail, Tree};
use tokio::task::JoinSet;

use crate::shared::attached::Attached;
use crate::shared::exit::{GRACE_PERIOD, MAX_STDERR_BYTES, exit_error};
use crate::shared::pipe::for_each_text;
use crate::shared::rpc::stdio::{Reader, Writer};

/// How long a program has to answer its first messages. One that `npx` starts may be downloading.
pub(crate) const STARTUP_TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) struct Peer {
    name: String,
    tree: Tree,
    stdin: JoinSet<io::Result<()>>,
    /// Drains its error output, or the program would block on a full pipe.
    stderr: JoinSet<Tail>,
}

impl Peer {
    /// Takes over a program whose three streams are piped.
    pub(crate) fn new(
        name: String,
        mut tree: Tree,
        redactor: Redactor,
        attached: Arc<[Attached]>,
    ) -> Result<(Self, Writer, Reader), Error> {
        let pipes = tree.stdin.take().zip(tree.stdout.take());
        let (stdin, stdout) =
            pipes.ok_or_else(|| Error::permanent(format!("`{name}` has no pipes")))?;
        let (pipe, mut stderr) = (tree.stderr.take(), JoinSet::new());
        stderr.spawn(async {
            let mut tail = Tail::new(MAX_STDERR_BYTES);
            _ = for_each_text(pipe, redactor, |text| tail.push(text.as_bytes())).await;
            tail
        });
        let (writer, writing) = Writer::new(stdin, attached);
        let stdin = JoinSet::from_iter([writing]);
        Ok((Self { name, tree, stdin, stderr }, writer, Reader::new(stdout)))
    }

    /// Awaits `exchange`. If the program exits meanwhile its descendants are ended, or one that held the
    /// pipes open would keep `exchange` waiting.
    pub(crate) async fn supervise<T>(&mut self, exchange: impl Future<Output = T>) -> T {
        tokio::pin!(exchange);
        tokio::select! {
            output = &mut exchange => output,
            _ = self.tree.wait() => exchange.await,
        }
    }

    /// The program's exit status and last error output, if it exits within the grace period.
    pub(crate) async fn exit_error(&mut self) -> Option<Error> {
        let status = tokio::time::timeout(GRACE_PERIOD, self.tree.wait()).await.ok()?.ok()?;
        let read = tokio::time::timeout(GRACE_PERIOD, self.stderr.join_next()).await;
        let mut stderr = read.ok().flatten().and_then(Result::ok).unwrap_or_else(|| Tail::new(0));
        Some(exit_error(&self.name, status, &mut stderr))
    }

    pub(crate) async fn end(&mut self) {
        // Some programs exit only once their input is closed.
        self.stdin.shutdown().await;
        _ = self.tree.end(GRACE_PERIOD).await;
    }
}
