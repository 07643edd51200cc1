//! One attempt's session with a coding agent, and each prompt in it.

use std::collections::HashMap;
use std::time::Duration;

use agent_client_protocol::v1::schema::{
    self, CancelNotification, ContentBlock, PromptRequest, PromptResponse,
    RequestPermissionOutcome, RequestPermissionResponse, SessionId, SessionUpdate, StopReason,
    ToolCall, ToolCallId, ToolCallUpdate,
};
use preflow_engine::agent::{Error, Reply, Request, Session, StreamRedactor, TextStream, Usage};
use tempfile::TempDir;

use super::Acp;
use super::connection::{Connection, Event};
use super::permission::{self, Policy};
use super::setup::Setup;
use crate::shared::launch::launch;
use crate::shared::peer::STARTUP_TIMEOUT;
use crate::shared::progress::Progress;

/// How long an agent has to act on a cancellation before it is asked to exit.
const CANCEL_TIMEOUT: Duration = Duration::from_millis(500);

/// How often one reply may go on after a denial has cancelled the agent's turn.
const MAX_RESUMES: usize = 10;

/// An agent with more calls under way never reports their ends, and they are forgotten.
const MAX_OPEN_CALLS: usize = 1_000;

pub(super) struct Conversation {
    connection: Connection,
    session: SessionId,
    handler: EventHandler,
    /// Whether a prompt is under way.
    prompt_pending: bool,
    /// The protocol insists on a folder, so a task that has none gets an empty one.
    _temp_dir: Option<TempDir>,
}

impl Conversation {
    pub(super) async fn start(acp: &Acp, request: &Request, run: Session) -> Result<Self, Error> {
        let permissions = acp.toolbox.permissions(request)?;
        let mut temp_dir = None;
        let dir = match permissions.root() {
            Some(root) => root,
            None => temp_dir.insert(TempDir::new()?).path(),
        };
        let name = acp.command.name().into_owned();
        let tree = launch(&acp.command, &acp.hints, request, Some(dir))?;
        let redactor = acp.toolbox.keys.redactor(request);
        let mut connection = Connection::open(name.clone(), tree, redactor.clone()).await?;
        let mut progress = Progress::new(&run, &acp.toolbox.keys, request);
        let setup = Setup {
            connection: &mut connection,
            acp,
            request,
            run: &run,
            permissions: &permissions,
            progress: &mut progress,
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
            run,
            progress,
            redactor: StreamRedactor::new(redactor),
            policy,
            calls: HashMap::new(),
            denial: None,
            reply_text: String::new(),
            final_start: 0,
            cost: 0.0,
        };
        Ok(Self { connection, session, handler, prompt_pending: false, _temp_dir: temp_dir })
    }

    pub(super) async fn prompt(&mut self, text: String, request: &Request) -> Result<Reply, Error> {
        let mut response = self.turn(text).await?;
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
            response = self.turn(resume_message(&denial)).await?;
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
            _ => Ok(Reply::Text(reply_text)),
        }
    }

    /// Sends one prompt, and follows the agent's work until it stops.
    async fn turn(&mut self, text: String) -> Result<PromptResponse, Error> {
        let handler = &mut self.handler;
        handler.run.check_budget()?;
        handler.start_turn();
        self.prompt_pending = true;
        let prompt = PromptRequest::new(self.session.clone(), vec![text.into()]);
        let mut shown = handler.progress.stream();
        let on_event = |event| handler.handle(event, &mut shown);
        let response = self.connection.request(prompt, on_event).await?;
        self.prompt_pending = false;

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
        if self.prompt_pending
            && self.connection.rpc.send_notification(CancelNotification::new(self.session)).is_ok()
        {
            let cancel_requests = async {
                while let Some(event) = self.connection.next_event().await {
                    if let Event::Permission(_, responder) = event {
                        _ = responder.respond(RequestPermissionResponse::new(
                            RequestPermissionOutcome::Cancelled,
                        ));
                    }
                }
            };
            _ = tokio::time::timeout(CANCEL_TIMEOUT, cancel_requests).await;
        }
        self.connection.close().await;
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
    /// The tool calls under way. A permission request may name one and say no more.
    calls: HashMap<ToolCallId, ToolCall>,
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

    fn handle(&mut self, event: Event, shown: &mut TextStream) -> Result<(), Error> {
        if self.calls.len() > MAX_OPEN_CALLS {
            self.calls.clear();
        }
        match event {
            Event::Update(update) => self.update(*update, shown),
            Event::Permission(request, responder) => {
                let call = update_call(&mut self.calls, request.tool_call);
                let decision = self.policy.check(call);
                if let Err(reason) = &decision {
                    let denial = format!("denied {}: {reason}", permission::describe(call));
                    self.progress.message(self.denial.insert(denial));
                }
                // If this fails the agent has exited, and the prompt fails with that error.
                _ = responder.respond(permission::response(&request.options, decision.is_ok()));
                Ok(())
            }
        }
    }

    fn update(&mut self, update: SessionUpdate, shown: &mut TextStream) -> Result<(), Error> {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                let ContentBlock::Text(block) = chunk.content else { return Ok(()) };
                if self.reply_text.len() + block.text.len() > Reply::LIMIT {
                    return Err(Error::new(format!(
                        "the reply is over {} MiB",
                        Reply::LIMIT >> 20
                    )));
                }
                self.progress.lines.push(&self.redactor.push(&block.text));
                self.reply_text += &block.text;
                shown.push(&block.text);
            }
            SessionUpdate::ToolCall(call) => {
                self.run.check_budget()?;
                if self.final_start < self.reply_text.len() {
                    self.reply_text += "\n\n";
                    self.final_start = self.reply_text.len();
                    shown.push("\n\n");
                }
                self.progress.message(&call.title);
                self.calls.insert(call.tool_call_id.clone(), call);
            }
            SessionUpdate::ToolCallUpdate(update) => {
                use schema::ToolCallStatus::{Completed, Failed};
                match update.fields.status {
                    Some(Completed | Failed) => _ = self.calls.remove(&update.tool_call_id),
                    _ => _ = update_call(&mut self.calls, update),
                }
            }
            SessionUpdate::UsageUpdate(update) => {
                if let Some(cost) = update.cost.filter(|cost| cost.amount > self.cost) {
                    self.run.spend(Usage::default().costing(cost.amount - self.cost));
                    self.cost = cost.amount;
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn update_call(calls: &mut HashMap<ToolCallId, ToolCall>, update: ToolCallUpdate) -> &ToolCall {
    let call = calls
        .entry(update.tool_call_id)
        .or_insert_with_key(|id| ToolCall::new(id.clone(), "a tool"));
    call.update(update.fields);
    call.meta.get_or_insert_default().extend(update.meta.unwrap_or_default());
    call
}

/// Agents differ on whether cached and reasoning tokens are part of the input and output. The total has all.
fn tokens(usage: &schema::Usage) -> Usage {
    let input = usage.total_tokens.saturating_sub(usage.output_tokens).max(usage.input_tokens);
    Usage::tokens(input, usage.output_tokens)
}
