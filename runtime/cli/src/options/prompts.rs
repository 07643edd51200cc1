//! Finds the prompt overrides that the config and the options name.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use preflow_core::flow::prompts::Prompts;
use preflow_core::flow::table::Flow;
use preflow_engine::run::{Overrides, existing_dir};
use preflow_engine::sys::process::Env;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::executor::block_on;
use crate::failure::Failure;
use crate::home::Home;
use crate::programs::Programs;
use crate::terminal::output;

/// `--prompts`. A stored run keeps it, so its JSON is a stored format.
#[derive(Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    /// The program itself
    #[default]
    Bundle,
    /// The config's prompts.url, or the program itself if that fails
    Remote,
}

/// The options that find the config, as `run` has them.
#[derive(clap::Args)]
pub(crate) struct ConfigArgs {
    /// The project's folder, where its preflow.toml is
    #[arg(long, default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// Load this config, in place of the folder's preflow.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl ConfigArgs {
    pub(crate) fn open(&self, programs: Programs<'_>) -> Result<(Config, Home), Failure> {
        let (dir, home) = (existing_dir(&self.dir)?, Home::find()?);
        Ok((Config::load(&home, &dir, self.config.as_deref(), programs)?, home))
    }
}

/// The prompts of a run.
pub(crate) fn load(
    flow: &'static Flow,
    config: &Config,
    home: &Home,
    source: Source,
    programs: Programs<'_>,
) -> Result<Prompts, Failure> {
    if source == Source::Bundle && override_dirs(config, home).is_empty() {
        return Ok(Prompts::default());
    }
    Ok(block_on(overrides(config, home, source, programs)?.load(flow))??)
}

/// The prompts of a run with one more folder of overrides, which comes first and must override something.
pub(crate) fn load_with(
    dir: &Path,
    flow: &'static Flow,
    config: &Config,
    home: &Home,
    programs: Programs<'_>,
) -> Result<Prompts, Failure> {
    existing_dir(dir)?;
    let first = shared(programs).dir(dir);
    let all = override_dirs(config, home).into_iter().fold(first, Overrides::dir);
    let prompts = block_on(all.load(flow))??;
    let is_inside =
        |file: &String| Path::new(file).parent().is_some_and(|it| it.starts_with(dir) && it != dir);
    if !prompts.overrides.iter().any(is_inside) {
        prompts.warnings.iter().for_each(|warning| output::warn(warning));
        let (command, dir, program) = (output::command_name(), dir.display(), flow.name);
        return Err(Failure::usage(format!("{dir} overrides no prompt of `{program}`")).with_help(
            format!("an override is {dir}/{program}/NAME.md; see `{command} prompts eject --help`"),
        ));
    }
    Ok(prompts)
}

fn shared(programs: Programs<'_>) -> Overrides {
    Overrides::new().shared_with(programs.flows().into_iter().map(|flow| flow.name).collect())
}

pub(crate) fn overrides(
    config: &Config,
    home: &Home,
    source: Source,
    programs: Programs<'_>,
) -> Result<Overrides, Failure> {
    let local = override_dirs(config, home).into_iter().fold(shared(programs), Overrides::dir);
    match (source, &config.prompts.url) {
        (Source::Bundle, _) => Ok(local),
        (Source::Remote, Some(url)) => Ok(local.remote_through(url.clone(), Env::inherited())),
        (Source::Remote, None) => Err(Failure::usage(
            "--prompts remote needs an address, and the config has no `prompts.url`",
        )),
    }
}

/// The folders of overrides, in the order in which they are searched.
pub(crate) fn override_dirs(config: &Config, home: &Home) -> Vec<PathBuf> {
    // A folder that the user named is expected to exist. The other two seldom do.
    let dirs = [
        beside_config(config).filter(|dir| may_be_folder(dir)),
        config.prompts.dir.clone(),
        Some(in_home(home)).filter(|dir| may_be_folder(dir)),
    ];
    dirs.into_iter().flatten().collect()
}

/// Where `eject` puts its copies.
pub(crate) fn default_eject_dir(config: &Config, home: &Home) -> PathBuf {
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
