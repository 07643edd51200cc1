//! Coding agents, over the Agent Client Protocol. `connection` carries the messages, `protocol` reads them, `setup` opens a
//! session and sets its `options`, `mode` chooses one in which the agent asks, `turn` follows a prompt to
//! its end, and `permission` answers permission requests. `calls` records the agent's calls of
//! tools, `rust_tools` offers the flow's own, `content` writes attachments, and `product` has what single agents need.

mod assess;
mod calls;
mod connection;
mod content;
mod mode;
mod options;
mod outage;
mod permission;
mod product;
mod protocol;
mod rust_tools;
mod setup;
mod turn;

use std::sync::{Arc, OnceLock};

use preflow_engine::agent::{Agent, Assess, Error, Reply, Request, Session};
use preflow_engine::sys::process::CommandLine;

use self::turn::Conversation;
use crate::hints::Hints;
use crate::sandbox::{Sandbox, Subject};
use crate::shared::tool_server::ToolServer;
use crate::toolbox::Toolbox;

/// An agent that starts a coding agent for each attempt, with one session in the task's folder.
///
/// Outside a [`Sandbox`] it can enforce only what the coding agent asks permission for, so it selects a mode in
/// which the agent asks.
///
/// ```no_run
/// use preflow::agent::Acp;
/// use preflow::process::{CommandLine, Env};
///
/// let agent = Acp::new(CommandLine::parse("opencode acp", ".".as_ref(), &Env::inherited())?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Acp {
    command: CommandLine,
    hints: Hints,
    mode: Option<String>,
    toolbox: Toolbox,
    sandbox: Sandbox,
    /// Set once the user has been warned of a folder that the agent does not trust.
    trust_warning: Arc<OnceLock<()>>,
}

impl Acp {
    /// An agent that runs this command, which must speak the protocol on its input and output.
    pub fn new(command: CommandLine) -> Self {
        let toolbox = Toolbox::new(command.env().clone());
        let agent = Self {
            command,
            hints: Hints::named("acp"),
            mode: None,
            toolbox: Toolbox::default(),
            sandbox: Sandbox::default(),
            trust_warning: Arc::default(),
        };
        agent.toolbox(toolbox)
    }

    /// How prompts choose among the models and efforts that the coding agent offers.
    #[must_use]
    pub fn hints(self, hints: Hints) -> Self {
        Self { hints, ..self }
    }

    /// Has the coding agent work on every task in this mode of its own, such as Claude Code's `auto`.
    ///
    /// What the mode does unasked is not held to a task's `edits` and tools. A task fails if the agent
    /// has no such mode.
    #[must_use]
    pub fn mode(self, mode: impl Into<String>) -> Self {
        Self { mode: Some(mode.into()), ..self }
    }

    /// The MCP servers to pass on, and what else decides its permission requests.
    #[must_use]
    pub fn toolbox(self, mut toolbox: Toolbox) -> Self {
        toolbox.keys.add_from(self.command.env());
        toolbox.protect_command(self.command.clone().into_words());
        Self { toolbox, ..self }
    }

    /// Sets when the coding agent is confined, and what it may then write. Claude Code, Codex, Gemini CLI and
    /// opencode can write their own state.
    #[must_use]
    pub fn sandbox(self, sandbox: Sandbox) -> Self {
        Self { sandbox, ..self }
    }

    fn subject<'a>(&'a self, request: &'a Request) -> Subject<'a> {
        Subject { request, env: self.command.env(), agent: Some(&self.command) }
    }

    async fn answer(
        &self,
        request: &Request,
        session: &mut Session,
        server: Option<&ToolServer>,
    ) -> Result<Reply, Error> {
        let run = session.handle();
        match (session.kept::<Conversation>(), request.repairs.last()) {
            (Some(conversation), Some(repair)) => {
                conversation.prompt(vec![protocol::text_block(&repair.message())], request).await
            }
            (kept, _) => {
                let conversation =
                    kept.insert(Conversation::start(self, request, run, server).await?);
                conversation.prompt(conversation.first_prompt(request)?, request).await
            }
        }
    }
}

impl Agent for Acp {
    async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        session.set_backend("acp");
        // The agent announces its own calls.
        let server = ToolServer::of(session, &self.toolbox.keys, request, false).await?;
        let keys = server.as_ref().map_or(&self.toolbox.keys, |server| &server.keys);
        keys.redact_result(self.answer(request, session, server.as_ref()).await)
    }

    async fn close(&self, session: &mut Session) {
        if let Some(conversation) = session.kept::<Conversation>().take() {
            conversation.close().await;
        }
        ToolServer::stop(session);
    }

    fn assessor(&self) -> Option<&dyn Assess> {
        Some(self)
    }
}
