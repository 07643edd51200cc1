//! Model APIs as agents. `chat` runs the tool loop, `endpoint` makes each call and retries it, and a
//! `Dialect` for each provider writes requests and reads answers.

mod anthropic;
mod builder;
mod chat;
mod dialect;
mod endpoint;
mod error;
mod openai;
mod strict;
mod tools;

use preflow_engine::agent::{Agent, Error, Reply, Request, Session};

pub(crate) use self::anthropic::Anthropic;
pub use self::builder::ModelApiBuilder;
use self::chat::Chat;
pub(crate) use self::dialect::Dialect;
use self::endpoint::Endpoint;
pub(crate) use self::openai::OpenAi;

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
}

impl ModelApi {
    /// A model behind OpenAI's Chat Completions API, or a server that speaks it.
    #[cfg(feature = "openai")]
    pub fn openai(model: impl Into<String>) -> ModelApiBuilder {
        ModelApiBuilder::new(&OpenAi, model.into())
    }

    /// A model behind Anthropic's Messages API, or a server that speaks it.
    #[cfg(feature = "anthropic")]
    pub fn anthropic(model: impl Into<String>) -> ModelApiBuilder {
        ModelApiBuilder::new(&Anthropic, model.into())
    }

    async fn answer(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        let run = session.handle();
        let chat = match session.kept::<Chat>() {
            Some(chat) => chat,
            empty => empty.insert(Chat::new(&self.options, request, &run).await?),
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
