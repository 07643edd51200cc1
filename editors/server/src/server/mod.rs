//! `preflow lsp`: the life of a session, and the loop that serves it.

mod client;
mod diagnostics;
mod documents;
mod requests;
mod transport;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::request::{self, Request as _};
use lsp_types::{self as lsp, InitializeParams, MessageType, Uri};
use preflow_cli::extension::{CommandResult, Exit};
use preflow_engine::run::AnyProgram;
use serde_json::{Value, json};

use self::client::{Client, encoding, path_of};
use self::transport::{Event, send};
use crate::watch::{SETTLING_TIME, Watcher};
use crate::workspace::Workspace;

/// Serve an editor over stdio, as a language server for prompts and flows
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Changes nothing. Some editors pass it to every server
    #[arg(long, hide = true)]
    stdio: bool,
}

pub(crate) fn run(installed: &[&'static dyn AnyProgram]) -> CommandResult {
    let (sender, events) = mpsc::channel();
    transport::listen(sender.clone());
    let server = Server::start(&events, sender, installed);
    // The protocol asks for exit 1 if the editor did not say `shutdown` first.
    if !server.is_some_and(|mut server| server.serve(&events)) {
        return Ok(Exit::Failed);
    }
    while let Some(request) = next_request(&events) {
        refuse(request.id, ErrorCode::InvalidRequest, "the server has shut down");
    }
    Ok(Exit::Done)
}

struct Server {
    client: Client,
    workspace: Workspace,
    watcher: Watcher,
    /// Whether the editor has been told that the disk cannot be watched.
    has_warned: bool,
    /// When to read the disk again, if it has changed.
    reload_at: Option<Instant>,
    /// The files whose unsaved text has not been checked.
    edited: BTreeSet<PathBuf>,
    /// What the editor shows for each file.
    published: HashMap<PathBuf, (Uri, Vec<lsp::Diagnostic>)>,
    /// The files to publish for even if nothing differs, since an editor waits for that.
    touched: BTreeSet<PathBuf>,
}

impl Server {
    /// Waits for `initialize`, and answers it.
    fn start(
        events: &Receiver<Event>,
        sender: Sender<Event>,
        installed: &[&'static dyn AnyProgram],
    ) -> Option<Self> {
        let (id, folders, params) = loop {
            let Request { id, method, params } = next_request(events)?;
            if method != request::Initialize::METHOD {
                refuse(
                    id,
                    ErrorCode::ServerNotInitialized,
                    "the first request must be `initialize`",
                );
                continue;
            }
            match serde_json::from_value::<InitializeParams>(params.clone()) {
                Ok(typed) => break (id, folders(&params), typed),
                Err(why) => refuse(id, ErrorCode::InvalidParams, why),
            }
        };
        let workspace = Workspace::new(&folders, installed).with_all_overrides();
        let client = Client::new(params, &folders, |folder| workspace.real(folder));
        let about = json!({ "name": "preflow", "version": env!("CARGO_PKG_VERSION") });
        let capabilities = requests::capabilities(encoding(client.unit));
        send(Response::new_ok(id, json!({ "capabilities": capabilities, "serverInfo": about })));
        Some(Self {
            client,
            workspace,
            watcher: Watcher::new(move || drop(sender.send(Event::DiskChanged))),
            has_warned: false,
            reload_at: Some(Instant::now()),
            edited: BTreeSet::new(),
            published: HashMap::new(),
            touched: BTreeSet::new(),
        })
    }

    /// Returns whether it ended with `shutdown`.
    fn serve(&mut self, events: &Receiver<Event>) -> bool {
        loop {
            // Whatever has arrived is taken in first, so that a burst of keys costs one check.
            let patience = match self.reload_at {
                _ if !self.edited.is_empty() => Duration::ZERO,
                Some(time) => time.saturating_duration_since(Instant::now()),
                None => Duration::MAX,
            };
            match events.recv_timeout(patience) {
                Err(RecvTimeoutError::Timeout) => self.catch_up(),
                Ok(Event::Message(Message::Request(request)))
                    if request.method == request::Shutdown::METHOD =>
                {
                    send(Response::new_ok(request.id, ()));
                    return true;
                }
                Ok(Event::Message(Message::Request(request))) => self.answer(request),
                Ok(Event::Message(Message::Notification(it))) if is_exit(&it) => return false,
                Ok(Event::Message(Message::Notification(it))) => self.take_note(it),
                Ok(Event::Message(Message::Response(_))) => {}
                Ok(Event::Unreadable(why)) => transport::refuse_unreadable(&why),
                Ok(Event::DiskChanged) => {
                    self.reload_at.get_or_insert(Instant::now() + SETTLING_TIME);
                }
                Ok(Event::Closed) | Err(RecvTimeoutError::Disconnected) => return false,
            }
        }
    }

    /// Checks all that has changed, and publishes the result.
    fn catch_up(&mut self) {
        let edited = std::mem::take(&mut self.edited);
        if self.reload_at.take().is_some() {
            self.reload();
        } else if edited.is_empty() {
            return;
        } else {
            edited.iter().for_each(|file| self.workspace.edited(file));
        }
        self.publish();
    }

    fn reload(&mut self) {
        self.workspace.load();
        match self.watcher.watch(self.workspace.watched()) {
            // A change between the reading and the watching of a new folder would be missed.
            Ok(true) => self.workspace.load(),
            Err(why) if !std::mem::replace(&mut self.has_warned, true) => tell(
                MessageType::WARNING,
                format!(
                    "preflow will notice changes on disk only when you open or save a file: {why}"
                ),
            ),
            _ => {}
        }
    }
}

/// The workspace's folders, or else the root that older editors give.
fn folders(params: &Value) -> Vec<PathBuf> {
    let listed = params["workspaceFolders"].as_array().filter(|all| !all.is_empty());
    let uris =
        listed.map_or(vec![&params["rootUri"]], |all| all.iter().map(|it| &it["uri"]).collect());
    uris.into_iter().filter_map(|uri| path_of(&uri.as_str()?.parse().ok()?)).collect()
}

/// Gives nothing once the editor has said `exit`, or has gone.
fn next_request(events: &Receiver<Event>) -> Option<Request> {
    loop {
        match events.recv().ok()? {
            Event::Message(Message::Request(request)) => return Some(request),
            Event::Message(Message::Notification(it)) if is_exit(&it) => return None,
            Event::Closed => return None,
            Event::Unreadable(why) => transport::refuse_unreadable(&why),
            Event::Message(_) | Event::DiskChanged => {}
        }
    }
}

fn is_exit(notification: &Notification) -> bool {
    notification.method == notification::Exit::METHOD
}

fn refuse(id: lsp_server::RequestId, code: ErrorCode, why: impl ToString) {
    send(Response::new_err(id, code as i32, why.to_string()));
}

fn notify<N: notification::Notification>(params: N::Params) {
    send(Notification::new(N::METHOD.to_owned(), params));
}

/// Shows the user a message.
fn tell(typ: MessageType, message: String) {
    notify::<notification::ShowMessage>(lsp::ShowMessageParams { typ, message });
}
