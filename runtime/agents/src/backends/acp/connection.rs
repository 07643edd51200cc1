//! The connection to a coding agent: one request at a time, and what the agent sends before it responds.

use std::io;
use std::sync::Arc;

use preflow_engine::agent::{Attachment, Error, Redactor};
use preflow_engine::sys::process::Tree;
use serde::Deserialize;
use serde_json::{Value, json};

use super::product::Product;
use super::protocol::{PermissionRequest, Update};
use crate::sandbox::Denials;
use crate::shared::attached::Attached;
use crate::shared::peer::Peer;
use crate::shared::rpc::stdio::{Reader, Writer};
use crate::shared::rpc::{Message, RpcError};

/// The code of the error by which an agent asks its user to sign in.
const AUTH_REQUIRED: i64 = -32000;

/// Takes what a coding agent sends while it works.
pub(super) trait Listener: Send {
    fn update(&mut self, update: Update) -> Result<(), Error>;

    /// The id of the option that is chosen, if any is.
    fn permit(&mut self, request: PermissionRequest) -> Option<String>;
}

/// The listener outside a turn, when nothing is allowed.
struct Idle;

impl Listener for Idle {
    fn update(&mut self, _: Update) -> Result<(), Error> {
        Ok(())
    }

    fn permit(&mut self, _: PermissionRequest) -> Option<String> {
        None
    }
}

pub(super) struct Connection {
    pub(super) name: String,
    /// Known once the handshake is done.
    pub(super) product: Product,
    /// The agent's `promptCapabilities`: what a prompt may hold besides text. Known then too.
    pub(super) takes: Value,
    /// Their placeholders are filled in whatever is sent.
    pub(super) attached: Arc<[Attached]>,
    /// Set if the agent is confined.
    pub(super) denials: Option<Denials>,
    channel: Channel,
    program: Peer,
}

struct Channel {
    writer: Writer,
    reader: Reader,
    /// The id of the latest request.
    id: u64,
}

/// Why a request has no result.
enum Failure {
    Refused(RpcError),
    Disconnected(io::Error),
    Listener(Error),
}

impl Connection {
    pub(super) fn open(
        name: String,
        tree: Tree,
        redactor: Redactor,
        attachments: &[Attachment],
    ) -> Result<Self, Error> {
        let attached = Arc::from_iter(attachments.iter().map(Attached::new));
        let (program, writer, reader) =
            Peer::new(name.clone(), tree, redactor, Arc::clone(&attached))?;
        let (product, takes, denials) = Default::default();
        let channel = Channel { writer, reader, id: 0 };
        Ok(Self { name, product, takes, attached, denials, channel, program })
    }

    /// Makes a request that starts no work.
    pub(super) async fn request(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        self.follow(method, params, &mut Idle).await
    }

    /// Makes a request, and passes `listener` all that comes before the response.
    pub(super) async fn follow(
        &mut self,
        method: &str,
        params: Value,
        listener: &mut dyn Listener,
    ) -> Result<Value, Error> {
        let exchange = self.channel.request(method, params, listener);
        let error = match self.program.supervise(exchange).await {
            Ok(result) => return Ok(result),
            Err(Failure::Listener(error)) => return Err(error),
            Err(Failure::Refused(error)) => self.refusal(&error),
            Err(Failure::Disconnected(error)) => {
                let failed = || Error::new(format!("`{}` failed: {error}", self.name));
                self.program.exit_error().await.unwrap_or_else(failed)
            }
        };
        Err(Denials::complete(self.denials.as_ref(), error))
    }

    /// Cancels the prompt that is under way, and waits for the agent to stop.
    pub(super) async fn cancel(&mut self, session: &str) {
        let (method, params) = ("session/cancel".into(), json!({ "sessionId": session }));
        if self.channel.writer.send(&Message::Notification { method, params }).is_ok() {
            _ = self.program.supervise(self.channel.response(&mut Idle)).await;
        }
    }

    pub(super) async fn close(mut self) {
        drop(self.channel);
        self.program.end().await;
    }

    fn refusal(&self, error: &RpcError) -> Error {
        let (name, hint) = (&self.name, self.product.sign_in_hint());
        match error.code {
            AUTH_REQUIRED => {
                Error::permanent(format!("`{name}` wants you to sign in first: {error}{hint}"))
            }
            _ => super::outage::classified(name, &error.to_string()),
        }
    }
}

impl Channel {
    async fn request(
        &mut self,
        method: &str,
        params: Value,
        listener: &mut dyn Listener,
    ) -> Result<Value, Failure> {
        self.id += 1;
        let (id, method) = (self.id.into(), method.to_owned());
        self.writer
            .send(&Message::Request { id, method, params })
            .map_err(Failure::Disconnected)?;
        self.response(listener).await
    }

    async fn response(&mut self, listener: &mut dyn Listener) -> Result<Value, Failure> {
        loop {
            match self.reader.next().await.map_err(Failure::Disconnected)? {
                // An agent that cannot read a request does not know its id.
                Message::Response { id, result } if id == self.id || id.is_null() => {
                    return result.map_err(Failure::Refused);
                }
                Message::Notification { method, params } if method == "session/update" => {
                    if let Some(update) = Update::read(&params["update"]) {
                        listener.update(update).map_err(Failure::Listener)?;
                    }
                }
                Message::Request { id, method, params } => {
                    let response =
                        Message::Response { id, result: answer(&method, &params, listener) };
                    self.writer.send(&response).map_err(Failure::Disconnected)?;
                }
                Message::Response { .. } | Message::Notification { .. } => {}
            }
        }
    }
}

fn answer(method: &str, params: &Value, listener: &mut dyn Listener) -> Result<Value, RpcError> {
    // No files or terminals are offered. Agents ask all the same, and would wait for an answer.
    if method != "session/request_permission" {
        return Err(RpcError::method_not_found());
    }
    let request = PermissionRequest::deserialize(params).map_err(RpcError::invalid_params)?;
    let outcome = match listener.permit(request) {
        Some(option) => json!({ "outcome": "selected", "optionId": option }),
        None => json!({ "outcome": "cancelled" }),
    };
    Ok(json!({ "outcome": outcome }))
}
