//! An environment as a value, so that nothing reads this process's own unless it is told to.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt;

use crate::sys::platform::VARIABLES_IGNORE_CASE;

/// Environment variables. The default has none, and `Debug` shows no values.
///
/// On Windows, where case does not matter in them, names are kept in capitals.
#[derive(Clone, Default)]
pub struct Env(BTreeMap<OsString, OsString>);

impl Env {
    /// A copy of this process's environment.
    pub fn inherited() -> Self {
        std::env::vars_os().collect()
    }

    /// Adds or replaces a variable.
    #[must_use]
    pub fn with(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.extend([(name, value)]);
        self
    }

    /// A variable's value, if it is text and is not empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(&key(name.into()))?.to_str().filter(|value| !value.is_empty())
    }

    /// Every variable, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&OsStr, &OsStr)> {
        self.0.iter().map(|(name, value)| (name.as_os_str(), value.as_os_str()))
    }
}

fn key(mut name: OsString) -> OsString {
    if VARIABLES_IGNORE_CASE {
        name.make_ascii_uppercase();
    }
    name
}

impl<K: Into<OsString>, V: Into<OsString>> Extend<(K, V)> for Env {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, variables: I) {
        self.0.extend(variables.into_iter().map(|(name, value)| (key(name.into()), value.into())));
    }
}

impl<K: Into<OsString>, V: Into<OsString>> FromIterator<(K, V)> for Env {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(variables: I) -> Self {
        let mut env = Self::default();
        env.extend(variables);
        env
    }
}

impl fmt::Debug for Env {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
