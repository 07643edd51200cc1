//! The connection to a coding agent: requests go out, and its own notifications and requests are queued.

use std::io;

use agent_client_protocol::v1::schema::{
    RequestPermissionRequest, RequestPermissionResponse, SessionNotification, SessionUpdate,
};
use agent_client_protocol::v1::{ConnectionTo, Responder};
use agent_client_protocol::{
    Agent, Client, ErrorCode, JsonRpcRequest, Lines, UntypedMessage, is_connection_terminated,
    is_incoming_transport_closed, on_receive_notification, on_receive_request,
};
use futures_util::{Sink, Stream, sink, stream};
use preflow_engine::agent::{Error, Reply};
use preflow_engine::sys::process::Tree;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;

use super::product::Product;
use crate::shared::peer::Peer;

/// A message may carry a whole reply, or a file twice over in a diff.
const MAX_MESSAGE_BYTES: u64 = 4 * Reply::LIMIT as u64;

/// What a coding agent sends while it works.
pub(super) enum Event {
    Update(Box<SessionUpdate>),
    Permission(Box<RequestPermissionRequest>, Box<Responder<RequestPermissionResponse>>),
}

pub(super) struct Connection {
    pub(super) name: String,
    /// Known once the handshake is done.
    pub(super) product: Product,
    pub(super) rpc: ConnectionTo<Agent>,
    events: mpsc::UnboundedReceiver<Event>,
    program: Peer,
    /// Drives the connection until this is dropped.
    driver: JoinSet<()>,
}

impl Connection {
    pub(super) async fn open(name: String, tree: Tree) -> Result<Self, Error> {
        let (program, stdin, stdout) = Peer::new(name.clone(), tree)?;
        let (sender, events) = mpsc::unbounded_channel();
        let (connected, connection) = oneshot::channel();
        let mut driver = JoinSet::new();
        driver.spawn(drive(stdin, stdout, sender, connected));
        let connection =
            connection.await.map_err(|_| Error::new(format!("cannot talk to `{name}`")))?;
        Ok(Self { name, product: Product::default(), rpc: connection, events, program, driver })
    }

    /// Sends a request, and passes `on_event` each event that comes before the response.
    pub(super) async fn request<R: JsonRpcRequest>(
        &mut self,
        request: R,
        mut on_event: impl FnMut(Event) -> Result<(), Error>,
    ) -> Result<R::Response, Error> {
        let response = self.rpc.send_request(request).block_task();
        let events = &mut self.events;
        let exchange = async {
            tokio::pin!(response);
            loop {
                tokio::select! {
                    biased;
                    Some(event) = events.recv() => on_event(event)?,
                    response = &mut response => {
                        // Another thread may have queued the last events since the line above looked.
                        std::iter::from_fn(|| events.try_recv().ok()).try_for_each(&mut on_event)?;
                        return Ok::<_, Error>(response);
                    }
                }
            }
        };
        match self.program.supervise(exchange).await? {
            Ok(response) => Ok(response),
            Err(error) => Err(self.agent_error(&error).await),
        }
    }

    /// The next event outside any request of ours.
    pub(super) async fn next_event(&mut self) -> Option<Event> {
        self.program.supervise(self.events.recv()).await
    }

    pub(super) async fn close(mut self) {
        // This closes its input. Some agents exit only then.
        self.driver.shutdown().await;
        self.program.end().await;
    }

    async fn agent_error(&mut self, error: &agent_client_protocol::Error) -> Error {
        if (is_incoming_transport_closed(error) || is_connection_terminated(error))
            && let Some(exit_error) = self.program.exit_error().await
        {
            return exit_error;
        }
        let details = error.data.as_ref().map(|data| format!(" ({data})")).unwrap_or_default();
        let (name, message) = (&self.name, &error.message);
        if error.code == ErrorCode::AUTH_REQUIRED {
            let hint = self.product.sign_in_hint();
            return Error::permanent(format!(
                "`{name}` wants you to sign in first: {message}{details}{hint}"
            ));
        }
        Error::new(format!("`{name}` failed: {message}{details}"))
    }
}

async fn drive(
    stdin: ChildStdin,
    stdout: ChildStdout,
    events: mpsc::UnboundedSender<Event>,
    connected: oneshot::Sender<ConnectionTo<Agent>>,
) {
    let updates = events.clone();
    // Sending fails only once the connection is dropped. A request that is dropped unanswered is refused.
    let client = Client
        .v1()
        .on_receive_notification(
            async move |notification: SessionNotification, _| {
                _ = updates.send(Event::Update(Box::new(notification.update)));
                Ok(())
            },
            on_receive_notification!(),
        )
        .on_receive_request(
            async move |request: RequestPermissionRequest, responder, _| {
                _ = events.send(Event::Permission(Box::new(request), Box::new(responder)));
                Ok(())
            },
            on_receive_request!(),
        )
        // No files or terminals are offered. Agents ask all the same, and would wait for an answer.
        .on_receive_request(
            async |_: UntypedMessage, responder, _| {
                responder.respond_with_error(agent_client_protocol::Error::method_not_found())
            },
            on_receive_request!(),
        );
    // A failure also fails the request that is waiting, which is where it is reported.
    _ = client
        .connect_with(Lines::new(outgoing(stdin), incoming(stdout)), async |connection| {
            _ = connected.send(connection.clone());
            connection.incoming_closed().await;
            Ok(())
        })
        .await;
}

fn outgoing(stdin: ChildStdin) -> impl Sink<String, Error = io::Error> {
    sink::unfold(stdin, async |mut stdin, line: String| {
        stdin.write_all((line + "\n").as_bytes()).await?;
        Ok(stdin)
    })
}

/// The messages in an agent's output. Banners and log lines among them are skipped.
fn incoming(stdout: ChildStdout) -> impl Stream<Item = io::Result<String>> {
    stream::try_unfold(BufReader::new(stdout), async |mut stdout| {
        let mut line = Vec::new();
        loop {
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
