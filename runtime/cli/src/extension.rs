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
pub use crate::terminal::output::{note, print_json, print_json_line, warn};
pub use crate::terminal::sanitize::text as sanitize;

/// A further command.
pub struct Extension {
    /// Its name, options and help.
    pub command: clap::Command,
    /// Runs it, given its arguments and the binary's programs.
    pub run: fn(&clap::ArgMatches, &[&'static dyn AnyProgram]) -> CommandResult,
}

/// The folders of overrides that the project's config in `dir` gives a run. Nothing else of it is used, so it need
/// not be trusted.
pub fn project_overrides(dir: &Path) -> Vec<PathBuf> {
    std::iter::once(dir.join("prompts")).chain(prompts_dir(&dir.join(PROJECT_FILE))).collect()
}

/// The folders of overrides that the home folder gives every run.
pub fn home_overrides() -> Vec<PathBuf> {
    let Ok(home) = Home::find() else { return Vec::new() };
    let named = prompts_dir(&home.path().join("config.toml"));
    named.into_iter().chain([home.path().join("prompts")]).collect()
}

fn prompts_dir(config: &Path) -> Option<PathBuf> {
    #[derive(Deserialize)]
    struct Config {
        prompts: PromptSources,
    }
    let Config { prompts } = Document::read(config).ok()?.parse().ok()?;
    Some(config.parent()?.join(home::expand(&prompts.dir?)?))
}
