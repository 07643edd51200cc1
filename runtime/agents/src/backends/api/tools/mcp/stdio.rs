//! An MCP server that preflow starts, and talks to over its input and output.

use std::collections::HashMap;
use std::process::{self, Command};
use std::sync::{Arc, Mutex};

use preflow_engine::agent::{Error, Redactor, Request};
use preflow_engine::sys::process::Tree;
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::task::JoinSet;

use crate::backends::api::lock::lock;
use crate::shared::peer::Peer;
use crate::shared::rpc::Message;
use crate::shared::rpc::stdio::{Reader, Writer};

/// Who waits for the response to each request, or why no more will come.
type Waiting = Result<HashMap<u64, oneshot::Sender<Result<Value, String>>>, String>;

pub(super) struct Stdio {
    program: tokio::sync::Mutex<Peer>,
    writer: Writer,
    waiting: Arc<Mutex<Waiting>>,
    /// Reads between requests too, since a server may log or ping at any time.
    _reading: JoinSet<()>,
}

impl Stdio {
    pub(super) fn start(
        mut command: Command,
        request: &Request,
        redactor: Redactor,
    ) -> Result<Self, Error> {
        let piped = process::Stdio::piped;
        command.stdin(piped()).stdout(piped()).stderr(piped());
        if let Some(dir) = &request.dir {
            command.current_dir(dir);
        }
        let name = command.get_program().display().to_string();
        let (program, writer, reader) =
            Peer::new(name, Tree::spawn(command, &request.run)?, redactor, Arc::default())?;
        let waiting = Arc::new(Mutex::new(Ok(HashMap::new())));
        let reading = JoinSet::from_iter([read(reader, writer.clone(), Arc::clone(&waiting))]);
        Ok(Self { program: program.into(), writer, waiting, _reading: reading })
    }

    pub(super) fn notify(&self, message: &Message) -> Result<(), String> {
        self.writer.send(message).map_err(|error| error.to_string())
    }

    pub(super) async fn request(&self, id: u64, request: &Message) -> Result<Value, String> {
        let (sender, mut response) = oneshot::channel();
        lock(&self.waiting).as_mut().map_err(|reason| reason.clone())?.insert(id, sender);
        self.notify(request)?;
        // One of the requests under way watches the program, for them all.
        let response = tokio::select! {
            response = &mut response => response,
            mut program = self.program.lock() => program.supervise(response).await,
        };
        response.map_err(|_| lock(&self.waiting).as_ref().err().cloned().unwrap_or_default())?
    }

    /// How the program exited, if it has. A server that is down is no reason to turn to another model, so this
    /// is only text.
    pub(super) async fn exit_reason(&mut self) -> Option<String> {
        Some(self.program.get_mut().exit_error().await?.to_string())
    }

    pub(super) async fn close(self) {
        self.program.into_inner().end().await;
    }
}

async fn read(mut reader: Reader, writer: Writer, waiting: Arc<Mutex<Waiting>>) {
    let error = loop {
        match reader.next().await {
            Ok(Message::Response { id, result }) => {
                let sender = id.as_u64().and_then(|id| lock(&waiting).as_mut().ok()?.remove(&id));
                // Its call may have timed out.
                _ = sender.map(|sender| sender.send(result.map_err(|error| error.to_string())));
            }
            Ok(Message::Request { id, method, .. }) => {
                if let Err(error) = writer.send(&Message::pong_or_refusal(id, &method)) {
                    break error;
                }
            }
            Ok(Message::Notification { .. }) => {}
            Err(error) => break error,
        }
    };
    *lock(&waiting) = Err(error.to_string());
}
