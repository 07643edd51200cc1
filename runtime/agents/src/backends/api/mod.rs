//! Model APIs as agents. `chat` runs the tool loop, `endpoint` makes each call and retries it, `receive`
//! reads the answer, and a `Dialect` for each API knows its JSON.

mod assess;
mod attachments;
mod builder;
mod chat;
mod conversation;
mod dialect;
mod endpoint;
mod error;
mod fallback;
mod lock;
mod pause;
mod provider;
mod reasoning;
mod receive;
mod strict;
mod tools;

use preflow_engine::agent::{Agent, Assess, Attachment, Error, Reply, Request, Session};

pub use self::builder::ModelApiBuilder;
use self::chat::Chat;
use self::endpoint::Endpoint;
use self::fallback::Learned;
pub(crate) use self::provider::{ANTHROPIC, OPENAI, Provider};
use crate::wrappers::rate::RateLimits;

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

    /// Why the provider would refuse a call with these attachments, with the fix.
    pub(crate) fn refuses(&self, attachments: &[Attachment]) -> Option<String> {
        self.endpoint.route.dialect.limits().refusal(attachments)
    }

    async fn answer(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        if let Some(reason) = self.refuses(&request.attachments) {
            return Err(Error::permanent(reason));
        }
        let (run, mut limits) = (session.handle(), RateLimits::of(session));
        let chat = match session.kept::<Chat>() {
            Some(chat) => chat,
            empty => empty.insert(Chat::new(self, request, &run).await?),
        };
        chat.answer(self, request, &run, &mut limits).await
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

    fn assessor(&self) -> Option<&dyn Assess> {
        Some(self)
    }
}
