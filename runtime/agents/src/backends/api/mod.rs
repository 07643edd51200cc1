//! Model APIs as agents. `chat` runs the tool loop, `endpoint` makes each call and retries it, `receive`
//! reads the answer, and a `Dialect` for each API knows its JSON.

mod builder;
mod chat;
mod conversation;
mod dialect;
mod endpoint;
mod error;
mod fallback;
mod provider;
mod reasoning;
mod receive;
mod strict;
mod tools;

use preflow_engine::agent::{Agent, Error, Reply, Request, Session};

pub use self::builder::ModelApiBuilder;
use self::chat::Chat;
use self::endpoint::Endpoint;
use self::fallback::Learned;
pub(crate) use self::provider::{ANTHROPIC, OPENAI, Provider};

/// An agent that calls a model over HTTP, and runs the tools that the model asks for.
///
/// ```
/// use preflow::agent::ModelApi;
///
/// let agent = ModelApi::openai("qwen3").url("http://127.0.0.1:8080/v1").max_turns(20).build()?;
/// # Ok::<(), preflow::agent::SetupError>(())
/// ```
#[derive(Debug)]
pub struct ModelApi {
    options: ModelApiBuilder,
    endpoint: Endpoint,
    learned: Learned,
}

impl ModelApi {
    /// A model of OpenAI's, or of a server that speaks one of [its APIs](ModelApiBuilder::api).
    #[cfg(feature = "openai")]
    pub fn openai(model: impl Into<String>) -> ModelApiBuilder {
        ModelApiBuilder::new(&OPENAI, model.into())
    }

    /// A model behind Anthropic's Messages API, or a server that speaks it.
    #[cfg(feature = "anthropic")]
    pub fn anthropic(model: impl Into<String>) -> ModelApiBuilder {
        ModelApiBuilder::new(&ANTHROPIC, model.into())
    }

    async fn answer(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        let run = session.handle();
        let chat = match session.kept::<Chat>() {
            Some(chat) => chat,
            empty => empty.insert(Chat::new(self, request, &run).await?),
        };
        chat.answer(self, request, &run).await
    }
}

impl Agent for ModelApi {
    async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        self.options.toolbox.keys.redact_result(self.answer(request, session).await)
    }

    async fn close(&self, session: &mut Session) {
        if let Some(chat) = session.kept::<Chat>().take() {
            chat.close().await;
        }
    }
}
