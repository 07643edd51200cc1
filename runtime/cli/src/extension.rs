//! What a command from another crate needs. `preflow-editor` adds `check` and `lsp` this way, so that only a
//! binary which asks for them links the compiler.

use std::path::{Path, PathBuf};

use preflow_engine::run::AnyProgram;
use serde::Deserialize;

pub use crate::config::PROJECT_FILE;
use crate::config::PromptSources;
use crate::document::Document;
pub use crate::failure::{CommandResult, Exit, Failure};
use crate::home::{self, Home};
pub use crate::programs::NewRun;
pub use crate::terminal::output::{note, print_json, print_json_line, warn};
pub use crate::terminal::sanitize::text as sanitize;

/// A further command.
pub struct Extension {
    /// Its name, options and help.
    pub command: clap::Command,
    /// Runs it, given its arguments and the binary's programs.
    pub run: fn(&clap::ArgMatches, &[&'static dyn AnyProgram]) -> CommandResult,
}

/// The folders of overrides that the home folder gives every run.
pub fn home_overrides() -> Vec<PathBuf> {
    let Ok(home) = Home::find() else { return Vec::new() };
    let named = prompts_dir(&home.path().join("config.toml")).unwrap_or_default();
    named.into_iter().chain([home.path().join("prompts")]).collect()
}

/// A config's `prompts.dir`. Nothing else of it is used, so it need not be trusted.
///
/// # Errors
///
/// If the config cannot be read, or names what is no folder.
pub fn prompts_dir(config: &Path) -> Result<Option<PathBuf>, String> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Config {
        prompts: PromptSources,
    }
    let read = Document::read(config).and_then(|document| document.parse());
    let Config { prompts } = read.map_err(|failure| failure.message)?;
    let Some(named) = prompts.dir else { return Ok(None) };
    let dir = home::expand(&named).map(|dir| config.with_file_name("").join(dir));
    let dir = dir.filter(|dir| dir.is_dir());
    dir.map(Some).ok_or_else(|| format!("`prompts.dir` is {named:?}, which is no folder"))
}
