//! One attempt's session with a coding agent, and each prompt in it.

use std::collections::HashMap;
use std::time::Duration;

use agent_client_protocol::v1::schema::{
    self, CancelNotification, ContentBlock, PromptRequest, RequestPermissionOutcome,
    RequestPermissionResponse, SessionId, SessionUpdate, StopReason, ToolCall, ToolCallId,
    ToolCallUpdate,
};
use tempfile::TempDir;

use super::link::{Event, Link};
use super::permission::{self, Judge};
use super::{Acp, setup};
use crate::agent::launch::launch;
use crate::agent::peer::STARTUP;
use crate::agent::progress::Progress;
use crate::agent::{Error, Reply, Request, Session, Usage};

/// How long an agent has to act on a cancellation before it is asked to exit.
const WIND_DOWN: Duration = Duration::from_millis(500);

pub(super) struct Conversation {
    link: Link,
    session: SessionId,
    follower: Follower,
    /// Whether a prompt is under way.
    working: bool,
    /// The protocol insists on a folder, so a task that has none gets an empty one.
    _scratch: Option<TempDir>,
}

impl Conversation {
    pub(super) async fn start(acp: &Acp, request: &Request, run: Session) -> Result<Self, Error> {
        let rights = acp.toolbox.rights(request)?;
        let mut scratch = None;
        let dir = match rights.root() {
            Some(root) => root,
            None => scratch.insert(TempDir::new()?).path(),
        };
        let name = acp.command.name().into_owned();
        let mut link =
            Link::open(name.clone(), launch(&acp.command, &acp.hints, request, Some(dir))?).await?;
        let mut progress = Progress::new(&run, &acp.toolbox.keys);
        let opening = setup::open_session(&mut link, acp, request, &rights, dir, &mut progress);
        let silent = |_| {
            Error::new(format!("`{name}` opened no session in {STARTUP:?}; does it speak ACP?"))
        };
        let session = tokio::time::timeout(STARTUP, opening).await.map_err(silent)??;

        let judge = Judge::new(&acp.toolbox, rights);
        let follower = Follower {
            run,
            progress,
            judge,
            calls: HashMap::new(),
            said: String::new(),
            last: 0,
            cost: 0.0,
        };
        Ok(Self { link, session, follower, working: false, _scratch: scratch })
    }

    pub(super) async fn prompt(&mut self, text: String, request: &Request) -> Result<Reply, Error> {
        let follower = &mut self.follower;
        follower.run.check_budget()?;
        self.working = true;
        let prompt = PromptRequest::new(self.session.clone(), vec![text.into()]);
        let response = self.link.ask(prompt, |event| follower.follow(event)).await?;
        self.working = false;

        follower.progress.flush();
        if let Some(usage) = &response.usage {
            follower.run.spend(tokens(usage));
        }
        let (mut said, last) =
            (std::mem::take(&mut follower.said), std::mem::take(&mut follower.last));
        // Where the whole reply is the value, what the agent said while it worked is no part of it.
        if !request.frontmatter.report() {
            said.drain(..last);
        }
        let name = &self.link.name;
        match response.stop_reason {
            StopReason::MaxTokens => Ok(Reply::CutOff(said)),
            StopReason::Refusal => Err(Error::permanent(format!("`{name}` refused: {said}"))),
            StopReason::MaxTurnRequests => {
                Err(Error::new(format!("`{name}` reached its limit on turns")))
            }
            StopReason::Cancelled => Err(Error::new(format!("`{name}` cancelled its own work"))),
            _ => Ok(Reply::Text(said)),
        }
    }

    pub(super) async fn close(mut self) {
        if self.working
            && self.link.connection.send_notification(CancelNotification::new(self.session)).is_ok()
        {
            let cancel_requests = async {
                while let Some(event) = self.link.event().await {
                    if let Event::Permission(_, responder) = event {
                        _ = responder.respond(RequestPermissionResponse::new(
                            RequestPermissionOutcome::Cancelled,
                        ));
                    }
                }
            };
            _ = tokio::time::timeout(WIND_DOWN, cancel_requests).await;
        }
        self.link.close().await;
    }
}

/// Follows what an agent says and does.
struct Follower {
    run: Session,
    progress: Progress,
    judge: Judge,
    /// The tool calls under way. A permission request may name one and say no more.
    calls: HashMap<ToolCallId, ToolCall>,
    said: String,
    /// Where the words after the latest tool call start in `said`.
    last: usize,
    /// What the session has cost so far.
    cost: f64,
}

impl Follower {
    fn follow(&mut self, event: Event) -> Result<(), Error> {
        match event {
            Event::Update(update) => self.update(*update),
            Event::Permission(request, responder) => {
                let call = remember(&mut self.calls, request.tool_call);
                let verdict = self.judge.verdict(call);
                if let Err(why) = &verdict {
                    self.progress.say(&format!("denied {}: {why}", call.title));
                }
                // If this fails the agent has gone, which the prompt's own failure will tell.
                _ = responder.respond(permission::response(&request.options, verdict.is_ok()));
                Ok(())
            }
        }
    }

    fn update(&mut self, update: SessionUpdate) -> Result<(), Error> {
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => {
                let ContentBlock::Text(block) = chunk.content else { return Ok(()) };
                if self.said.len() + block.text.len() > Reply::LIMIT {
                    return Err(Error::new(format!(
                        "the reply is over {} MiB",
                        Reply::LIMIT >> 20
                    )));
                }
                self.progress.push(block.text.as_bytes());
                self.said += &block.text;
            }
            SessionUpdate::ToolCall(call) => {
                self.run.check_budget()?;
                self.progress.say(&call.title);
                self.calls.insert(call.tool_call_id.clone(), call);
                if self.last < self.said.len() {
                    self.said += "\n\n";
                    self.last = self.said.len();
                }
            }
            SessionUpdate::ToolCallUpdate(update) => {
                use schema::ToolCallStatus::{Completed, Failed};
                match update.fields.status {
                    Some(Completed | Failed) => _ = self.calls.remove(&update.tool_call_id),
                    _ => _ = remember(&mut self.calls, update),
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

fn remember(calls: &mut HashMap<ToolCallId, ToolCall>, update: ToolCallUpdate) -> &ToolCall {
    let call = calls
        .entry(update.tool_call_id)
        .or_insert_with_key(|id| ToolCall::new(id.clone(), "a tool"));
    call.update(update.fields);
    call
}

/// Agents differ on whether cached and reasoning tokens are part of the input and output. The total has all.
fn tokens(usage: &schema::Usage) -> Usage {
    let input = usage.total_tokens.saturating_sub(usage.output_tokens).max(usage.input_tokens);
    Usage::tokens(input, usage.output_tokens)
}
