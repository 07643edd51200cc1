//! The user's config, and over it the project's.

mod flags;
mod trust;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use self::flags::Flags;
pub(super) use self::trust::{TrustArgs, trust};
use super::document::Document;
use super::{Failure, Home, Programs, home, output};
use crate::agent::{McpServer, Settings};
use crate::given::Given;

const PROJECT_FILE: &str = "preflow.toml";

/// The loaded files as one. A later file replaces each key, and each whole agent or server.
#[derive(Default)]
pub(super) struct Config {
    pub(super) agent: Option<Written<String>>,
    pub(super) agents: BTreeMap<String, Written<Settings>>,
    pub(super) mcp: BTreeMap<String, McpServer>,
    pub(super) jobs: Option<NonZeroUsize>,
    pub(super) prompts: PromptSources,
    /// The folder of the project's config, if one was loaded.
    pub(super) project: Option<PathBuf>,
    flags: Vec<Flags>,
}

/// A value, and the folder of its file, where its relative paths start.
pub(super) struct Written<T> {
    pub(super) value: T,
    pub(super) folder: PathBuf,
}

/// `[prompts]`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `dir` or `url`")]
pub(super) struct PromptSources {
    /// Absolute, once it is loaded.
    pub(super) dir: Option<PathBuf>,
    pub(super) url: Option<String>,
}

/// One file.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table of settings")]
struct Layer {
    agent: Option<String>,
    agents: BTreeMap<String, Settings>,
    flags: Map<String, Value>,
    jobs: Option<NonZeroUsize>,
    mcp: BTreeMap<String, McpServer>,
    prompts: PromptSources,
}

impl Config {
    /// Loads the home folder's config, and then the `named` file or else a trusted one in `dir`.
    pub(super) fn load(
        home: &Home,
        dir: &Path,
        named: Option<&Path>,
        programs: Programs<'_>,
    ) -> Result<Self, Failure> {
        let is_there = |path: &PathBuf| path.symlink_metadata().is_ok();
        let mut config = Self::default();
        if let Some(file) = Some(home.path().join("config.toml")).filter(is_there) {
            config.overlay(&file)?.check_names(programs, true)?;
        }
        let project = match (named, Some(dir.join(PROJECT_FILE)).filter(is_there)) {
            (Some(named), _) => home::absolute(named)?,
            (None, Some(_)) => {
                let dir = crate::run::folder(dir)?;
                trust::require(home, &dir)?;
                dir.join(PROJECT_FILE)
            }
            (None, None) => return Ok(config),
        };
        config.overlay(&project)?.check_names(programs, false)?;
        config.project = project.parent().map(Path::to_owned);
        Ok(config)
    }

    fn overlay(&mut self, file: &Path) -> Result<&Flags, Failure> {
        let document = Document::read(file)?;
        let layer: Layer = document.parse()?;
        let folder = file.parent().unwrap_or(file);
        if let Some(dir) = layer.prompts.dir {
            let no_home =
                || document.refuse_key(&["prompts", "dir"], "there is no home folder for `~`");
            self.prompts.dir = Some(folder.join(home::expand(&dir).ok_or_else(no_home)?));
        }
        self.prompts.url = layer.prompts.url.or(self.prompts.url.take());
        self.jobs = layer.jobs.or(self.jobs);
        self.agent = layer.agent.map(|spec| Written::new(spec, folder)).or(self.agent.take());
        let agents = layer.agents.into_iter();
        self.agents.extend(agents.map(|(name, agent)| (name, Written::new(agent, folder))));
        self.mcp
            .extend(layer.mcp.into_iter().map(|(name, server)| (name, anchored(server, folder))));
        Ok(self.flags.push_mut(Flags { document, table: layer.flags }))
    }

    pub(super) fn set_flags(&self, given: &mut Given) -> Result<(), Failure> {
        self.flags.iter().try_for_each(|flags| flags.set(given))
    }

    /// What decides how a run behaves, and so must not be a model's to change.
    pub(super) fn own_paths(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.flags.iter().map(|flags| flags.document.path().to_owned());
        let beside = self.project.iter().map(|project| project.join("prompts"));
        files.chain(beside).chain(self.prompts.dir.clone())
    }
}

impl<T> Written<T> {
    fn new(value: T, folder: &Path) -> Self {
        Self { value, folder: folder.to_owned() }
    }
}

/// Makes a server's `./command` start at its config, whichever agent uses it.
fn anchored(mut server: McpServer, folder: &Path) -> McpServer {
    let is_relative =
        |command: &&mut String| command.starts_with("./") || command.starts_with("../");
    if let Some(command) = server.command.as_mut().filter(is_relative) {
        let folder = folder.to_string_lossy();
        let folder = if server.args.is_empty() { output::quoted(&folder) } else { folder.into() };
        *command = format!("{folder}/{command}");
    }
    server
}
