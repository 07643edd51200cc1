//! Keeps credentials out of what is shown, stored or handed to a model's commands.

use std::ffi::OsStr;

use super::{Error, Reply};
use crate::process::Env;
use crate::secret::STAND_IN;

/// The values of the credentials that a back end knows of.
#[derive(Clone, Default)]
pub(super) struct Keys(Vec<String>);

impl Keys {
    pub(super) fn of(env: &Env) -> Self {
        let mut keys = Self::default();
        keys.add_from(env);
        keys
    }

    /// Adds the values in `env` that both their names and their shape give away as credentials.
    pub(super) fn add_from(&mut self, env: &Env) {
        let is_token = |value: &&str| {
            value.len() >= 16
                && !value.starts_with('/')
                && value.contains(|c: char| !c.is_alphabetic())
        };
        let named = env.iter().filter(|(name, _)| names_a_credential(name));
        named
            .filter_map(|(_, value)| value.to_str().filter(is_token))
            .for_each(|key| self.add(key));
    }

    /// Adds a key. A short one is a placeholder such as `none`, and hiding it would mangle replies.
    pub(super) fn add(&mut self, key: &str) {
        if key.len() >= 8 && !self.0.iter().any(|known| known == key) {
            // Longest first, so that a key inside another leaves no part of that one showing.
            let place = self.0.partition_point(|known| known.len() > key.len());
            self.0.insert(place, key.to_owned());
        }
    }

    pub(super) fn hide(&self, mut text: String) -> String {
        for key in &self.0 {
            if text.contains(key) {
                text = text.replace(key, STAND_IN);
            }
        }
        text
    }

    pub(super) fn hide_in(&self, outcome: Result<Reply, Error>) -> Result<Reply, Error> {
        match outcome {
            Ok(Reply::Text(text)) => Ok(Reply::Text(self.hide(text))),
            Ok(Reply::CutOff(text)) => Ok(Reply::CutOff(self.hide(text))),
            Ok(later @ Reply::Later(_)) => Ok(later),
            Err(error) => Err(error.map_message(|message| self.hide(message))),
        }
    }

    /// `env` without the variables that are named like credentials or hold one of these.
    #[cfg(feature = "model-api")]
    pub(super) fn withheld_from(&self, env: &Env) -> Env {
        let holds_key =
            |value: &OsStr| self.0.iter().any(|key| value.to_string_lossy().contains(key));
        env.iter().filter(|(name, value)| !names_a_credential(name) && !holds_key(value)).collect()
    }
}

impl std::fmt::Debug for Keys {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Keys").finish_non_exhaustive()
    }
}

fn names_a_credential(name: &OsStr) -> bool {
    const ENDINGS: [&str; 6] = ["APIKEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "CREDENTIALS"];
    let name = name.to_string_lossy().to_uppercase();
    // Git refuses to run if one of its numbered settings is missing.
    !name.starts_with("GIT_CONFIG_KEY_")
        && name
            .split('_')
            .any(|word| word == "KEY" || ENDINGS.iter().any(|end| word.ends_with(end)))
}
