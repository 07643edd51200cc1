//! The options of a model API, set in code or read from an agent's settings.

use std::collections::BTreeMap;

use preflow_engine::agent::{Secret, SetupError};
use preflow_engine::sys::process::Env;
use serde_json::{Map, Value};

use super::ModelApi;
use super::dialect::Dialect;
use super::endpoint::Endpoint;
use crate::config::{Price, Settings};
use crate::hints::Hints;
use crate::toolbox::Toolbox;

/// Builds a [`ModelApi`].
#[derive(Debug)]
#[must_use]
pub struct ModelApiBuilder {
    pub(super) dialect: &'static dyn Dialect,
    pub(super) model: String,
    pub(super) url: Option<String>,
    pub(super) key: Option<Secret>,
    pub(super) hints: Hints,
    pub(super) toolbox: Toolbox,
    pub(super) prices: BTreeMap<String, Price>,
    pub(super) max_turns: u32,
    pub(super) max_output_tokens: Option<u32>,
    pub(super) max_retries: u32,
    pub(super) structured_output: bool,
    pub(super) params: Map<String, Value>,
}

impl ModelApiBuilder {
    pub(crate) fn new(dialect: &'static dyn Dialect, model: String) -> Self {
        Self {
            dialect,
            model,
            url: None,
            key: None,
            hints: Hints::named(dialect.provider().name),
            toolbox: Toolbox::default(),
            prices: BTreeMap::new(),
            max_turns: 100,
            max_output_tokens: None,
            max_retries: 5,
            structured_output: true,
            params: Map::new(),
        }
    }

    /// The address of a compatible server.
    pub fn url(self, url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), ..self }
    }

    /// The key to send.
    pub fn key(self, key: impl Into<Secret>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// How prompts choose another model, or an effort.
    pub fn hints(self, hints: Hints) -> Self {
        Self { hints, ..self }
    }

    /// What the model may use. The toolbox's environment also names the proxy, if there is one.
    pub fn toolbox(self, toolbox: Toolbox) -> Self {
        Self { toolbox, ..self }
    }

    /// What a model costs. Calls of a model with no price count tokens and no money.
    pub fn price(mut self, model: impl Into<String>, price: Price) -> Self {
        self.prices.insert(model.into(), price);
        self
    }

    /// The most calls of the model in one attempt: 100 unless set.
    pub fn max_turns(self, max_turns: u32) -> Self {
        Self { max_turns, ..self }
    }

    /// The most tokens in one answer. Unless set, it is left to an OpenAI server, and 16,384 for Anthropic.
    pub fn max_output_tokens(self, tokens: u32) -> Self {
        Self { max_output_tokens: Some(tokens), ..self }
    }

    /// How often a call that meets a rate limit or a transient error is retried: 5 times unless set.
    pub fn max_retries(self, max_retries: u32) -> Self {
        Self { max_retries, ..self }
    }

    /// Whether to hold the model to the report's schema, as it is unless set.
    pub fn structured_output(self, structured_output: bool) -> Self {
        Self { structured_output, ..self }
    }

    /// A field to add to each request's body, such as `temperature`.
    pub fn param(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.params.insert(name.into(), value.into());
        self
    }

    /// Checks the address and the key. It makes no call.
    pub fn build(mut self) -> Result<ModelApi, SetupError> {
        if let Some(key) = &self.key {
            self.toolbox.keys.add(key.expose().trim());
        }
        Ok(ModelApi { endpoint: Endpoint::new(&self).map_err(SetupError::new)?, options: self })
    }

    /// Applies a named agent's settings, and finds the key in `env`.
    pub(crate) fn with_settings(
        self,
        settings: &Settings,
        url: Option<&str>,
        env: &Env,
    ) -> Result<Self, SetupError> {
        let url = url.map(str::to_owned).or_else(|| settings.url.clone());
        let variable = settings.key_env.as_deref().unwrap_or(self.dialect.provider().key_env);
        let key = env.get(variable).map(str::trim).filter(|key| !key.is_empty()).map(Secret::new);
        let needs_key = !variable.is_empty() && (url.is_none() || settings.key_env.is_some());
        if key.is_none() && needs_key {
            // People put the key itself here, and then it must not be shown.
            let is_name =
                variable.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
            let variable = if is_name { variable } else { "the variable that `key_env` names" };
            let instead =
                if url.is_none() { ", or name a compatible server with --agent-url" } else { "" };
            return Err(SetupError::new(format!(
                "{variable} is not set; put the key in it{instead}"
            )));
        }
        // A misspelt name would leave a cost budget with nothing to count.
        if !settings.prices.is_empty() && !settings.prices.contains_key(&self.model) {
            return Err(SetupError::new(format!(
                "`prices` has no entry for its model `{}`",
                self.model
            )));
        }
        Ok(Self {
            url,
            key,
            prices: settings.prices.clone(),
            max_turns: settings.max_turns.map_or(self.max_turns, Into::into),
            max_output_tokens: settings.max_output_tokens.map(Into::into),
            max_retries: settings.max_retries.unwrap_or(self.max_retries),
            structured_output: settings.structured_output.unwrap_or(self.structured_output),
            params: settings.params.clone(),
            ..self
        })
    }
}
