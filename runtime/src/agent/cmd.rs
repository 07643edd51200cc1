//! Any program as an agent: the request goes to its input, and its output is the reply.

use std::io;

use tokio::io::AsyncWriteExt;
use tokio::process::ChildStdin;

use super::keys::Keys;
use super::launch::{GRACE, LAST_WORDS, launch, stopped};
use super::progress::Progress;
use super::{Agent, Error, Hints, Reply, Request, Session};
use crate::process::{CommandLine, Tail, Tree, for_each_chunk};

/// An agent that runs a program once for each request, in the task's folder.
///
/// It enforces nothing: the program can do whatever its user can.
///
/// ```
/// use preflow::agent::Cmd;
/// use preflow::process::{CommandLine, Env};
///
/// let agent = Cmd::new(CommandLine::parse("cat -u", ".".as_ref(), &Env::inherited())?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cmd {
    command: CommandLine,
    hints: Hints,
    keys: Keys,
}

impl Cmd {
    /// An agent that runs this command.
    pub fn new(command: CommandLine) -> Self {
        Self { keys: Keys::of(command.env()), command, hints: Hints::named("cmd") }
    }

    /// Sets what the program finds in `PREFLOW_MODEL` and `PREFLOW_EFFORT`.
    #[must_use]
    pub fn hints(self, hints: Hints) -> Self {
        Self { hints, ..self }
    }

    async fn call(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        let mut progress = Progress::new(session, &self.keys);
        let tree = launch(&self.command, &self.hints, request, request.dir.as_deref())?;
        // The session holds the tree, so that `close` can end it gently if this future is dropped.
        let tree = session.kept::<Tree>().insert(tree);

        let (mut reply, mut stderr) = (Vec::new(), Tail::new(LAST_WORDS));
        let input = send(tree.stdin.take(), request.text());
        let output = for_each_chunk(tree.stdout.take(), |chunk| {
            if reply.len() + chunk.len() > Reply::LIMIT {
                let (name, limit) = (self.command.name(), Reply::LIMIT >> 20);
                return Err(io::Error::other(format!("`{name}` printed more than {limit} MiB")));
            }
            reply.extend_from_slice(chunk);
            Ok(())
        });
        let remarks = for_each_chunk(tree.stderr.take(), |chunk| {
            stderr.push(chunk);
            progress.push(chunk);
            Ok(())
        });
        let pipes = async { tokio::try_join!(input, output, remarks).map(drop) };
        let status = tree.wait_beside(pipes).await?;
        progress.flush();

        if !status.success() {
            return Err(stopped(&self.command.name(), status, &mut stderr));
        }
        let garbled = || Error::new(format!("the reply of `{}` is not UTF-8", self.command.name()));
        decode(&reply).map(Reply::Text).ok_or_else(garbled)
    }
}

impl Agent for Cmd {
    async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        self.keys.hide_in(self.call(request, session).await)
    }

    async fn close(&self, session: &mut Session) {
        if let Some(tree) = session.kept::<Tree>() {
            _ = tree.end(GRACE).await;
        }
    }
}

async fn send(stdin: Option<ChildStdin>, text: String) -> io::Result<()> {
    let Some(mut stdin) = stdin else { return Ok(()) };
    match stdin.write_all(text.as_bytes()).await {
        // A program may answer without reading to the end.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        sent => sent,
    }
}

/// Stray bytes are borne in what a program prints before its report, but never in a value.
fn decode(reply: &[u8]) -> Option<String> {
    // A byte order mark is dropped, and may say that the text is UTF-16.
    let (text, _, has_strays) = encoding_rs::UTF_8.decode(reply);
    let report = text.rsplit_once("```flow-report").map_or(&*text, |(_, report)| report);
    (!has_strays || !report.contains(char::REPLACEMENT_CHARACTER)).then(|| text.into_owned())
}
