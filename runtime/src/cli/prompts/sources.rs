//! Turns the config and the options into the cascade of overrides.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Overrides;
use crate::cli::{Config, Failure, Home, Programs, block_on};
use crate::process::Env;
use crate::prompts::Prompts;
use crate::prompts::remote::Remote;
use crate::table::Flow;

/// `--prompts`. A stored run keeps it, so its JSON is a stored format.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::cli) enum Source {
    /// The program itself
    #[default]
    Bundle,
    /// The config's prompts.url, or the program itself if that fails
    Remote,
}

/// The options that find the config, as `run` has them.
#[derive(clap::Args)]
pub(super) struct Project {
    /// The project's folder, where its preflow.toml is
    #[arg(long, default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// Load this config, in place of the folder's preflow.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Project {
    pub(super) fn open(&self, programs: Programs<'_>) -> Result<(Config, Home), Failure> {
        let (dir, home) = (crate::run::folder(&self.dir)?, Home::find()?);
        Ok((Config::load(&home, &dir, self.config.as_deref(), programs)?, home))
    }
}

/// The prompts of a run.
pub(in crate::cli) fn load(
    flow: &'static Flow,
    config: &Config,
    home: &Home,
    source: Source,
    programs: Programs<'_>,
) -> Result<Prompts, Failure> {
    let overrides = overrides(config, home, source, programs)?;
    if overrides.dirs.is_empty() && overrides.remote.is_none() {
        return Ok(Prompts::default());
    }
    Ok(block_on(overrides.load(flow))??)
}

pub(super) fn overrides(
    config: &Config,
    home: &Home,
    source: Source,
    programs: Programs<'_>,
) -> Result<Overrides, Failure> {
    let remote = match (source, &config.prompts.url) {
        (Source::Bundle, _) => None,
        (Source::Remote, Some(url)) => Some(Remote { url: url.clone(), env: Env::inherited() }),
        (Source::Remote, None) => {
            return Err(Failure::usage(
                "--prompts remote needs an address, and the config has no `prompts.url`",
            ));
        }
    };
    // A folder that the user named is expected to exist. The other two seldom do.
    let dirs = [
        beside_config(config).filter(|dir| may_be_folder(dir)),
        config.prompts.dir.clone(),
        Some(in_home(home)).filter(|dir| may_be_folder(dir)),
    ];
    Ok(Overrides {
        dirs: dirs.into_iter().flatten().collect(),
        neighbours: programs.names().collect(),
        remote,
    })
}

/// Where `eject` puts its copies.
pub(super) fn usual_folder(config: &Config, home: &Home) -> PathBuf {
    config.prompts.dir.clone().or_else(|| beside_config(config)).unwrap_or_else(|| in_home(home))
}

fn beside_config(config: &Config) -> Option<PathBuf> {
    Some(config.project.as_ref()?.join("prompts"))
}

fn in_home(home: &Home) -> PathBuf {
    home.path().join("prompts")
}

fn may_be_folder(path: &Path) -> bool {
    path.metadata().map_or_else(
        |error| !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory),
        |found| found.is_dir(),
    )
}
