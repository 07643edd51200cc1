//! Keeps credentials out of what is shown, stored or handed to a model's commands.

use std::ffi::OsStr;

#[cfg(any(feature = "acp", feature = "model-api"))]
use preflow_engine::agent::TextStream;
use preflow_engine::agent::{Error, Redactor, Reply, Request};
use preflow_engine::sys::process::Env;

/// The values of the credentials that a back end knows of.
#[derive(Clone, Default)]
pub(crate) struct Keys {
    values: Vec<String>,
    redactor: Redactor,
}

impl Keys {
    pub(crate) fn from_env(env: &Env) -> Self {
        let mut keys = Self::default();
        keys.add_from(env);
        keys
    }

    /// Adds the values in `env` that look like tokens, and whose variables are named like credentials.
    pub(crate) fn add_from(&mut self, env: &Env) {
        let is_token = |value: &&str| {
            value.len() >= 16
                && !value.starts_with('/')
                && value.contains(|c: char| !c.is_alphabetic())
        };
        let named = env.iter().filter(|(name, _)| is_credential_name(name));
        named
            .filter_map(|(_, value)| value.to_str().filter(is_token))
            .for_each(|key| self.add(key));
    }

    /// Adds a key. A short one is a placeholder such as `none`, and redacting it would mangle replies.
    pub(crate) fn add(&mut self, key: &str) {
        if key.len() >= 8 && !self.values.iter().any(|known| known == key) {
            self.values.push(key.to_owned());
            self.redactor.add(key);
        }
    }

    /// Removes these keys, and the secret inputs of a request's whole run.
    pub(crate) fn redactor(&self, request: &Request) -> Redactor {
        let mut redactor = self.redactor.clone();
        let secrets = request.secrets.iter().chain(&request.run_secrets);
        secrets.for_each(|(_, secret)| redactor.add(secret.expose()));
        redactor
    }

    #[cfg(any(feature = "acp", feature = "model-api"))]
    pub(crate) fn removed_from(&self, stream: TextStream) -> TextStream {
        self.values.iter().fold(stream, |stream, key| stream.redact(key))
    }

    pub(crate) fn redact_result(&self, result: Result<Reply, Error>) -> Result<Reply, Error> {
        match result {
            Ok(Reply::Text(text)) => Ok(Reply::Text(self.redactor.text(text))),
            Ok(Reply::CutOff(text)) => Ok(Reply::CutOff(self.redactor.text(text))),
            // `Reply::Later` holds a path, and no text from a model.
            Ok(other) => Ok(other),
            Err(error) => Err(error.map_message(|message| self.redactor.text(message))),
        }
    }

    /// `env` without the variables that are named like credentials or hold one of these.
    #[cfg(feature = "model-api")]
    pub(crate) fn scrub_env(&self, env: &Env) -> Env {
        let holds_key =
            |value: &OsStr| self.values.iter().any(|key| value.to_string_lossy().contains(key));
        env.iter().filter(|(name, value)| !is_credential_name(name) && !holds_key(value)).collect()
    }
}

impl std::fmt::Debug for Keys {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Keys").finish_non_exhaustive()
    }
}

fn is_credential_name(name: &OsStr) -> bool {
    const SUFFIXES: [&str; 6] = ["APIKEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIALS"];
    let name = name.to_string_lossy().to_uppercase();
    // Git refuses to run if one of its numbered settings is missing.
    !name.starts_with("GIT_CONFIG_KEY_")
        && name
            .split('_')
            .any(|word| word == "KEY" || SUFFIXES.iter().any(|end| word.ends_with(end)))
}
