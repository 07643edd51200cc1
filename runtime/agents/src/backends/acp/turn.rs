//! One attempt's session with a coding agent, and each prompt in it.

use std::process::Stdio;
use std::time::Duration;

use preflow_engine::agent::{Error, Reply, Request, Session, StreamRedactor, TextStream, Usage};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::Acp;
use super::calls::Calls;
use super::connection::{Connection, Listener};
use super::content;
use super::permission::{self, Policy};
use super::protocol::{PermissionRequest, StopReason, Tokens, TurnEnd, Update, text_block};
use super::rust_tools::RustTools;
use super::setup::Setup;
use crate::sandbox::Confinement;
use crate::shared::launch;
use crate::shared::peer::STARTUP_TIMEOUT;
use crate::shared::progress::Progress;
use crate::shared::tool_server::ToolServer;

/// How long an agent has to act on a cancellation before it is asked to exit.
const CANCEL_TIMEOUT: Duration = Duration::from_millis(500);

/// How often one reply may go on after a denial has cancelled the agent's turn.
const MAX_RESUMES: usize = 10;

pub(super) struct Conversation {
    connection: Connection,
    session: String,
    handler: EventHandler,
    /// Whether a prompt is under way.
    prompt_pending: bool,
    /// It is dropped after the connection, which ends the agent.
    confinement: Option<Confinement>,
    /// The protocol insists on a folder, so a task that has none gets an empty one.
    _temp_dir: Option<TempDir>,
}

impl Conversation {
    pub(super) async fn start(
        acp: &Acp,
        request: &Request,
        run: Session,
        server: Option<&ToolServer>,
    ) -> Result<Self, Error> {
        let permissions = acp.toolbox.permissions(request, &acp.sandbox)?;
        let mut temp_dir = None;
        let dir = match permissions.root() {
            Some(root) => root,
            None => temp_dir.insert(TempDir::new()?).path(),
        };
        let name = acp.command.name().into_owned();
        let variables = server.map(|_| ToolServer::proxy_bypass(acp.command.env()));
        let variables = variables.unwrap_or_default();
        let command = launch::command(&acp.command, &acp.hints, request, Some(dir), variables)?;
        let sandbox = acp.toolbox.extend(&acp.sandbox);
        let confinement = sandbox.open(&acp.subject(request), vec![dir.to_owned()]).await?;
        let denials = confinement.as_ref().map(Confinement::denials);
        let tree = Confinement::spawn(confinement.as_ref(), command, Stdio::piped(), &request.run)
            .map_err(|error| launch::not_started(&acp.command, &error))?;
        let keys = server.map_or(&acp.toolbox.keys, |server| &server.keys);
        let redactor = keys.redactor(request);
        let mut connection =
            Connection::open(name.clone(), tree, redactor.clone(), &request.attachments)?;
        connection.denials = denials.cloned();
        let mut progress = Progress::new(&run, keys, request);
        let others = Vec::from_iter(acp.toolbox.servers(&permissions).map(|it| it.name.as_str()));
        let rust_tools = server.map(|server| RustTools::new(server, run.tools(), &others));
        let setup = Setup {
            connection: &mut connection,
            acp,
            request,
            run: &run,
            permissions: &permissions,
            progress: &mut progress,
            rust_tools: rust_tools.as_ref(),
        };
        let opening = setup.open_session(dir);
        let timed_out = |_| {
            Error::new(format!(
                "`{name}` opened no session in {STARTUP_TIMEOUT:?}; does it speak ACP?"
            ))
        };
        let session = tokio::time::timeout(STARTUP_TIMEOUT, opening).await.map_err(timed_out)??;

        let policy = Policy::new(&acp.toolbox, permissions);
        let handler = EventHandler {
            calls: Calls::new(run.handle(), redactor.clone(), rust_tools, denials.cloned()),
            run,
            progress,
            redactor: StreamRedactor::new(redactor),
            policy,
            denial: None,
            reply_text: String::new(),
            final_start: 0,
            cost: 0.0,
        };
        Ok(Self {
            connection,
            session,
            handler,
            prompt_pending: false,
            confinement,
            _temp_dir: temp_dir,
        })
    }

    pub(super) fn first_prompt(&self, request: &Request) -> Result<Vec<Value>, Error> {
        content::first_prompt(request, &self.connection, self.handler.calls.rust_tools.as_ref())
    }

    pub(super) async fn prompt(
        &mut self,
        content: Vec<Value>,
        request: &Request,
    ) -> Result<Reply, Error> {
        let mut response = self.turn(content).await?;
        // Codex takes a denial as the user's wish to stop it, and to say what it should do instead.
        let mut resumes = 0;
        while response.stop_reason == StopReason::Cancelled
            && let Some(denial) = self.handler.denial.take()
        {
            if resumes == MAX_RESUMES {
                return Err(Error::new(format!(
                    "`{}` keeps asking for what the task may not do; {denial}",
                    self.connection.name
                )));
            }
            resumes += 1;
            response = self.turn(vec![text_block(&resume_message(&denial))]).await?;
        }

        let mut reply_text = std::mem::take(&mut self.handler.reply_text);
        // Where the whole reply is the value, what the agent said while it worked is no part of it.
        if !request.frontmatter.report() {
            reply_text.drain(..self.handler.final_start);
        }
        let name = &self.connection.name;
        match response.stop_reason {
            StopReason::MaxTokens => Ok(Reply::CutOff(reply_text)),
            StopReason::Refusal => Err(Error::permanent(format!("`{name}` refused: {reply_text}"))),
            StopReason::MaxTurnRequests => {
                Err(Error::new(format!("`{name}` reached its limit on turns")))
            }
            StopReason::Cancelled => Err(Error::new(format!("`{name}` cancelled its own work"))),
            StopReason::EndTurn => Ok(Reply::Text(reply_text)),
        }
    }

    /// Sends one prompt, and follows the agent's work until it stops.
    async fn turn(&mut self, content: Vec<Value>) -> Result<TurnEnd, Error> {
        let handler = &mut self.handler;
        handler.run.check_budget()?;
        handler.start_turn();
        self.prompt_pending = true;
        let prompt = json!({ "sessionId": self.session, "prompt": content });
        let mut turn = Turn { shown: handler.progress.stream(), handler };
        let response = self.connection.follow("session/prompt", prompt, &mut turn).await?;
        let Turn { handler, shown } = turn;
        self.prompt_pending = false;
        let response = TurnEnd::deserialize(&response).map_err(|error| {
            Error::new(format!("`{}` did not say why it stopped: {error}", self.connection.name))
        })?;

        if response.stop_reason == StopReason::EndTurn {
            shown.finish();
            handler.progress.lines.push(&handler.redactor.finish());
        }
        handler.progress.lines.flush();
        if let Some(usage) = &response.usage {
            handler.run.spend(tokens(usage));
        }
        Ok(response)
    }

    pub(super) async fn close(mut self) {
        if self.prompt_pending {
            _ = tokio::time::timeout(CANCEL_TIMEOUT, self.connection.cancel(&self.session)).await;
        }
        self.connection.close().await;
        if let Some(confinement) = self.confinement {
            confinement.close().await;
        }
    }
}

fn resume_message(denial: &str) -> String {
    format!(
        "Your turn was stopped only because the task's rules {denial}.\n\n\
         Do not try that again, by any means. Go on with the task without it, and reply as you were \
         asked to. If the task cannot be done without it, say so in that reply."
    )
}

/// Collects an agent's reply, reports its progress and usage, and answers its permission requests.
struct EventHandler {
    run: Session,
    progress: Progress,
    /// For the agent's text, on its way to becoming lines of progress.
    redactor: StreamRedactor,
    policy: Policy,
    calls: Calls,
    /// What was last denied in this turn, and why.
    denial: Option<String>,
    reply_text: String,
    /// Where the text after the latest tool call starts in `reply_text`.
    final_start: usize,
    /// What the session has cost so far.
    cost: f64,
}

impl EventHandler {
    fn start_turn(&mut self) {
        self.reply_text.clear();
        (self.final_start, self.denial) = (0, None);
    }
}

/// One prompt's share of that work.
struct Turn<'a> {
    handler: &'a mut EventHandler,
    shown: TextStream,
}

impl Listener for Turn<'_> {
    fn update(&mut self, update: Update) -> Result<(), Error> {
        let Self { handler, shown } = self;
        match update {
            Update::Text(text) if handler.reply_text.len() + text.len() > Reply::LIMIT => {
                return Err(Error::new(format!("the reply is over {} MiB", Reply::LIMIT >> 20)));
            }
            Update::Text(text) => {
                handler.progress.lines.push(&handler.redactor.push(&text));
                handler.reply_text += &text;
                shown.push(&text);
            }
            Update::ToolCall(call) => {
                handler.run.check_budget()?;
                if handler.final_start < handler.reply_text.len() {
                    handler.reply_text += "\n\n";
                    handler.final_start = handler.reply_text.len();
                    shown.push("\n\n");
                }
                handler.progress.message(call.title.as_deref().unwrap_or_default());
                handler.calls.announce(call);
            }
            Update::ToolCallUpdate(update) => handler.calls.update(update),
            Update::Cost(cost) if cost > handler.cost => {
                handler.run.spend(Usage::default().costing(cost - handler.cost));
                handler.cost = cost;
            }
            Update::Cost(_) => {}
        }
        Ok(())
    }

    fn permit(&mut self, request: PermissionRequest) -> Option<String> {
        let EventHandler { calls, policy, progress, denial: last_denial, .. } = &mut *self.handler;
        let (open, is_rust_tool) = calls.apply(request.tool_call);
        // The flow decides who has a Rust tool, whatever the prompt's tools say.
        let decision = if is_rust_tool { Ok(()) } else { policy.check(&open.call) };
        if let Err(reason) = &decision {
            let denial = format!("denied {}: {reason}", permission::describe(&open.call));
            open.denial = Some(denial.clone());
            progress.message(last_denial.insert(denial));
        }
        permission::choice(&request.options, decision.is_ok())
    }
}

/// Agents differ on whether cached and reasoning tokens are part of the input and output. The total has all.
fn tokens(&Tokens { total, input, output }: &Tokens) -> Usage {
    Usage::tokens(total.saturating_sub(output).max(input), output)
}
