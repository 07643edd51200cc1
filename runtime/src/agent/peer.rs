//! A program that stays up and is talked to over its input and output: an ACP agent or an MCP server.

use std::time::Duration;

use tokio::process::{ChildStdin, ChildStdout};
use tokio::task::JoinSet;

use super::Error;
use super::launch::{GRACE, LAST_WORDS, stopped};
use crate::process::{Tail, Tree};

/// How long a program has to answer its first messages. One that `npx` starts may be downloading.
pub(super) const STARTUP: Duration = Duration::from_secs(120);

pub(super) struct Peer {
    name: String,
    tree: Tree,
    /// Reads its error output all along, or it would block on a full pipe.
    stderr: JoinSet<Tail>,
}

impl Peer {
    /// Takes over a program whose three streams are piped.
    pub(super) fn new(
        name: String,
        mut tree: Tree,
    ) -> Result<(Self, ChildStdin, ChildStdout), Error> {
        let pipes = tree.stdin.take().zip(tree.stdout.take());
        let (stdin, stdout) =
            pipes.ok_or_else(|| Error::permanent(format!("`{name}` has no pipes")))?;
        let (pipe, mut stderr) = (tree.stderr.take(), JoinSet::new());
        stderr.spawn(async {
            let mut tail = Tail::new(LAST_WORDS);
            _ = tail.follow(pipe).await;
            tail
        });
        Ok((Self { name, tree, stderr }, stdin, stdout))
    }

    /// Awaits `talk`. If the program exits meanwhile its descendants are ended, or one that held the
    /// pipes open would keep `talk` waiting.
    pub(super) async fn beside<T>(&mut self, talk: impl Future<Output = T>) -> T {
        tokio::pin!(talk);
        tokio::select! {
            said = &mut talk => said,
            _ = self.tree.wait() => talk.await,
        }
    }

    /// How the program ended and what it last said, if it has ended or is about to.
    pub(super) async fn epitaph(&mut self) -> Option<Error> {
        let status = tokio::time::timeout(GRACE, self.tree.wait()).await.ok()?.ok()?;
        let read = tokio::time::timeout(GRACE, self.stderr.join_next()).await;
        let mut stderr = read.ok().flatten().and_then(Result::ok).unwrap_or_else(|| Tail::new(0));
        Some(stopped(&self.name, status, &mut stderr))
    }

    pub(super) async fn end(&mut self) {
        _ = self.tree.end(GRACE).await;
    }
}
