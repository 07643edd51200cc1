//! Where a provider is, how it is given a key, and which of its APIs is spoken.

use preflow_engine::sys::http;
use reqwest::Url;

use super::dialect::{Completions, Dialect, Messages, Responses};
use crate::config::OpenAiApi;

#[derive(Debug, PartialEq)]
pub(crate) struct Provider {
    pub(super) name: &'static str,
    url: &'static str,
    pub(super) key_env: &'static str,
    /// The header that carries the key, and what stands before the key in it.
    pub(super) key_header: (&'static str, &'static str),
    pub(super) headers: &'static [(&'static str, &'static str)],
}

pub(crate) const OPENAI: Provider = Provider {
    name: "openai",
    url: "https://api.openai.com/v1",
    key_env: "OPENAI_API_KEY",
    key_header: ("authorization", "Bearer "),
    headers: &[],
};

pub(crate) const ANTHROPIC: Provider = Provider {
    name: "anthropic",
    url: "https://api.anthropic.com",
    key_env: "ANTHROPIC_API_KEY",
    key_header: ("x-api-key", ""),
    headers: &[("anthropic-version", "2023-06-01")],
};

/// The address that is called, and the API that is spoken there.
#[derive(Debug)]
pub(super) struct Route {
    pub(super) url: Url,
    pub(super) dialect: &'static dyn Dialect,
    /// Whether the server is OpenAI's own, and no compatible one.
    pub(super) is_openai: bool,
    /// Whether it would speak the Responses API, but for `params` that were written for Chat Completions.
    pub(super) held_back: bool,
}

impl Provider {
    /// People give a server's address bare, up to its version, or in full.
    pub(super) fn route(
        &self,
        url: Option<&str>,
        api: Option<OpenAiApi>,
        has_params: bool,
    ) -> Result<Route, String> {
        let mut url = http::url(url.unwrap_or(self.url))?;
        let path = url.path().trim_end_matches('/').to_owned();
        let before = |dialect: &dyn Dialect| path.strip_suffix(dialect.path())?.strip_suffix('/');
        let is_openai = url
            .domain()
            .is_some_and(|host| host == "api.openai.com" || host.ends_with(".api.openai.com"));

        let (dialect, base, held_back): (&'static dyn Dialect, _, _) = if *self == ANTHROPIC {
            if api.is_some() {
                return Err("`api` chooses between OpenAI's APIs, and Anthropic has one".into());
            }
            (&Messages, before(&Messages), false)
        } else {
            let (responses, chat) = (before(&Responses), before(&Completions));
            let named = responses.map(|_| OpenAiApi::Responses).or(chat.map(|_| OpenAiApi::Chat));
            match api.or(named) {
                Some(OpenAiApi::Responses) => (&Responses, responses.or(chat), false),
                Some(OpenAiApi::Chat) => (&Completions, responses.or(chat), false),
                None if is_openai && !has_params => (&Responses, None, false),
                None => (&Completions, None, is_openai),
            }
        };
        // A provider whose own address stops short of the version has clients that always add it.
        let adds_version = path.is_empty() || !self.url.ends_with("/v1") && !path.ends_with("/v1");
        let version = if base.is_none() && adds_version { "/v1" } else { "" };
        url.set_path(&format!("{}{version}/{}", base.unwrap_or(&path), dialect.path()));
        Ok(Route { url, dialect, is_openai, held_back })
    }
}

#[cfg(test)]
mod tests {
    use super::OPENAI;
    use super::OpenAiApi::{Chat, Responses};

    #[test]
    fn openais_own_server_is_called_by_the_responses_api_unless_something_says_otherwise() {
        let own = "https://api.openai.com";
        for (url, api, has_params, expected, held_back) in [
            (None, None, false, "/v1/responses", false),
            (Some(own), None, false, "/v1/responses", false),
            (Some("https://eu.api.openai.com/v1/"), None, false, "/v1/responses", false),
            (None, None, true, "/v1/chat/completions", true),
            (None, Some(Responses), true, "/v1/responses", false),
            (None, Some(Chat), true, "/v1/chat/completions", false),
            (
                Some(&format!("{own}/v1/chat/completions")),
                None,
                false,
                "/v1/chat/completions",
                false,
            ),
            (Some("https://api.openai.com.example/v1"), None, true, "/v1/chat/completions", false),
        ] {
            let route = OPENAI.route(url, api, has_params).unwrap();
            assert_eq!(
                (route.url.path(), route.held_back),
                (expected, held_back),
                "{url:?} {api:?}"
            );
        }
    }
}
