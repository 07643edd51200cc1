//! Loads the user's config, and then the project's, which overrides it.

mod flags;
mod tasks;
pub(crate) mod trust;

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use preflow_agents::{McpServer, Settings};
use preflow_core::flow::Params;
use preflow_engine::run::existing_dir;
use preflow_engine::sys::platform::quote;
use preflow_engine::sys::platform::sandbox::is_placeholder;
use serde::Deserialize;
use serde_json::{Map, Value};

use self::flags::Flags;
use self::tasks::{Tables, Tasks};
use crate::document::Document;
use crate::failure::Failure;
use crate::home::{self, Home};
use crate::programs::Programs;
use crate::terminal::output;

/// The name of a project's config.
pub const PROJECT_FILE: &str = "preflow.toml";

/// The loaded files as one. A later file replaces each key, and each whole agent or server.
#[derive(Default)]
pub(crate) struct Config {
    pub(crate) agent: Option<FromFile<String>>,
    pub(crate) agents: BTreeMap<String, FromFile<Settings>>,
    pub(crate) tasks: Tasks,
    pub(crate) mcp: BTreeMap<String, McpServer>,
    pub(crate) jobs: Option<NonZeroUsize>,
    pub(crate) prompts: PromptSources,
    /// Whether any file says so: a project cannot lift the sandbox that its user asks for.
    pub(crate) sandbox: bool,
    /// The folder of the project's config, if one was loaded.
    pub(crate) project: Option<PathBuf>,
    flags: Vec<Flags>,
}

/// A value, and the folder of its file, where its relative paths start.
pub(crate) struct FromFile<T> {
    pub(crate) value: T,
    pub(crate) folder: PathBuf,
}

/// `[prompts]`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `dir` or `url`")]
pub(crate) struct PromptSources {
    /// Absolute, once it is loaded.
    pub(crate) dir: Option<PathBuf>,
    pub(crate) url: Option<String>,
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
    sandbox: bool,
    tasks: Tables,
}

impl Config {
    /// Loads the home folder's config, and then the `named` file or else a trusted one in `dir`.
    pub(crate) fn load(
        home: &Home,
        dir: &Path,
        named: Option<&Path>,
        programs: Programs<'_>,
    ) -> Result<Self, Failure> {
        let is_there = |path: &PathBuf| path.symlink_metadata().is_ok() && !is_placeholder(path);
        let mut config = Self::default();
        if let Some(file) = Some(home.path().join("config.toml")).filter(is_there) {
            config.overlay(&file, programs, true)?;
        }
        let project = match (named, Some(dir.join(PROJECT_FILE)).filter(is_there)) {
            (Some(named), _) => home::absolute(named)?,
            (None, Some(_)) => {
                let dir = existing_dir(dir)?;
                trust::require(home, &dir)?;
                dir.join(PROJECT_FILE)
            }
            (None, None) => return Ok(config),
        };
        config.overlay(&project, programs, false)?;
        config.project = project.parent().map(Path::to_owned);
        Ok(config)
    }

    /// A `shared` file also serves binaries with other programs.
    fn overlay(
        &mut self,
        file: &Path,
        programs: Programs<'_>,
        shared: bool,
    ) -> Result<(), Failure> {
        let document = Document::read(file)?;
        let layer: Layer = document.parse()?;
        document.warnings().iter().for_each(|warning| output::warn(warning));
        let folder = file.parent().unwrap_or(file);
        if let Some(dir) = layer.prompts.dir {
            let no_home =
                || document.error_at_key(&["prompts", "dir"], "there is no home folder for `~`");
            self.prompts.dir = Some(folder.join(home::expand(&dir).ok_or_else(no_home)?));
        }
        self.prompts.url = layer.prompts.url.or(self.prompts.url.take());
        self.sandbox |= layer.sandbox;
        self.jobs = layer.jobs.or(self.jobs);
        self.agent = layer.agent.map(|spec| FromFile::new(spec, folder)).or(self.agent.take());
        let agents = layer.agents.into_iter();
        self.agents.extend(agents.map(|(name, agent)| (name, FromFile::new(agent, folder))));
        self.mcp.extend(
            layer.mcp.into_iter().map(|(name, server)| (name, resolve_command(server, folder))),
        );
        self.tasks.overlay(layer.tasks, &document, programs, shared)?;
        self.flags.push_mut(Flags { document, table: layer.flags }).check_names(programs, shared)
    }

    pub(crate) fn set_flags(&self, params: &mut Params) -> Result<(), Failure> {
        self.flags.iter().try_for_each(|flags| flags.set(params))
    }

    /// The config files and prompt folders. They decide how a run behaves, so a model may not edit them.
    pub(crate) fn protected_paths(&self) -> impl Iterator<Item = PathBuf> {
        let files = self.flags.iter().map(|flags| flags.document.path().to_owned());
        let beside = self.project.iter().map(|project| project.join("prompts"));
        files.chain(beside).chain(self.prompts.dir.clone())
    }
}

impl<T> FromFile<T> {
    fn new(value: T, folder: &Path) -> Self {
        Self { value, folder: folder.to_owned() }
    }
}

/// Resolves a server's `./command` against the folder of its config, whichever agent uses it.
fn resolve_command(mut server: McpServer, folder: &Path) -> McpServer {
    let is_relative =
        |command: &&mut String| command.starts_with("./") || command.starts_with("../");
    if let Some(command) = server.command.as_mut().filter(is_relative) {
        let folder = folder.to_string_lossy();
        let folder = if server.args.is_empty() { quote(&folder) } else { folder.into() };
        *command = format!("{folder}/{command}");
    }
    server
}
