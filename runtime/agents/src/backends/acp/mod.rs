//! Coding agents, over the Agent Client Protocol. `connection` carries the messages, `setup` opens a
//! session, `turn` follows one prompt to its end, and `permission` answers permission requests.

mod connection;
mod permission;
mod setup;
mod turn;

use preflow_engine::agent::{Agent, Error, Reply, Request, Session};
use preflow_engine::sys::process::CommandLine;

use self::turn::Conversation;
use crate::hints::Hints;
use crate::toolbox::Toolbox;

/// An agent that starts a coding agent for each attempt, with one session in the task's folder.
///
/// It can enforce only what the coding agent asks permission for.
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
    toolbox: Toolbox,
}

impl Acp {
    /// An agent that runs this command, which must speak the protocol on its input and output.
    pub fn new(command: CommandLine) -> Self {
        let toolbox = Toolbox::new(command.env().clone());
        Self { command, hints: Hints::named("acp"), toolbox: Toolbox::default() }.toolbox(toolbox)
    }

    /// How prompts choose among the models and efforts that the coding agent offers.
    #[must_use]
    pub fn hints(self, hints: Hints) -> Self {
        Self { hints, ..self }
    }

    /// The MCP servers to pass on, and what else decides its permission requests.
    #[must_use]
    pub fn toolbox(self, mut toolbox: Toolbox) -> Self {
        toolbox.keys.add_from(self.command.env());
        toolbox.protect_command(self.command.clone().into_words());
        Self { toolbox, ..self }
    }

    async fn answer(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        let run = session.handle();
        match (session.kept::<Conversation>(), request.repairs.last()) {
            (Some(conversation), Some(repair)) => {
                conversation.prompt(repair.message(), request).await
            }
            (kept, _) => {
                let conversation = kept.insert(Conversation::start(self, request, run).await?);
                conversation.prompt(request.text(), request).await
            }
        }
    }
}

impl Agent for Acp {
    async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        self.toolbox.keys.redact_result(self.answer(request, session).await)
    }

    async fn close(&self, session: &mut Session) {
        if let Some(conversation) = session.kept::<Conversation>().take() {
            conversation.close().await;
        }
    }
}
