//! Decides whether an attempt's processes are confined, and to what. `state` knows where coding agents keep
//! theirs, `nested` finds the reserved files deep in a folder, and `confinement` lasts for one attempt, with
//! `denial` to explain what it refuses.

mod confinement;
mod denial;
mod nested;
mod state;

use std::path::{Path, PathBuf};

use preflow_engine::agent::{Error, Request};
use preflow_engine::sys::platform::sandbox::{self, Rules};
use preflow_engine::sys::process::{CommandLine, Env};

pub(crate) use self::confinement::Confinement;
pub(crate) use self::denial::Denials;
use self::state::State;
use crate::shared::reserved;

/// Names bubblewrap, where it is not among the system's programs.
const PROGRAM_VARIABLE: &str = "PREFLOW_BWRAP";

/// Whether an agent confines the processes that it starts, and what they may write.
///
/// A confined process can write to a temporary folder of its own, to what is [`writable`](Self::writable), and to
/// the task's folder if the task has `edits`. It needs Linux and bubblewrap: a run that lacks them does not start.
///
/// The default confines the tasks of a `guarded` program, and no others.
///
/// ```
/// use preflow::agent::{Cmd, Sandbox};
/// use preflow::process::{CommandLine, Env};
///
/// let command = CommandLine::parse("cat -u", ".".as_ref(), &Env::inherited())?;
/// let agent = Cmd::new(command).sandbox(Sandbox::on().writable("~/.cache/my-agent"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sandbox {
    /// With none, a task's program decides.
    is_on: Option<bool>,
    writable: Vec<PathBuf>,
    protected: Vec<PathBuf>,
    /// The programs and arguments of the commands that preflow starts. Any that names a file may be a script.
    command_words: Vec<PathBuf>,
}

/// What is to be confined.
pub(crate) struct Subject<'a> {
    pub(crate) request: &'a Request,
    pub(crate) env: &'a Env,
    /// The agent's own command, which needs the network to reach its model. A model's commands have none here.
    pub(crate) agent: Option<&'a CommandLine>,
}

impl Sandbox {
    /// Confines every task.
    pub fn on() -> Self {
        Self { is_on: Some(true), ..Self::default() }
    }

    /// Confines no task, not even one of a `guarded` program.
    pub fn off() -> Self {
        Self { is_on: Some(false), ..Self::default() }
    }

    /// Lets the processes write to a file or folder. A leading `~` is their `HOME`, and a path that is missing
    /// is made as a folder. What a tainted attempt writes there goes when the attempt ends.
    #[must_use]
    pub fn writable(mut self, path: impl Into<PathBuf>) -> Self {
        self.writable.push(path.into());
        self
    }

    /// Keeps a file or folder read-only, as `.git` and `preflow.toml` always are, even within what is writable.
    /// A model's file tools keep to it too.
    #[must_use]
    pub fn protect(mut self, path: impl Into<PathBuf>) -> Self {
        self.protected.push(path.into());
        self
    }

    #[cfg(any(feature = "acp", feature = "model-api"))]
    pub(crate) fn protected(&self) -> &[PathBuf] {
        &self.protected
    }

    /// Keeps the files that a command names read-only.
    pub(crate) fn protect_words(mut self, words: impl IntoIterator<Item = PathBuf>) -> Self {
        self.command_words.extend(words);
        self
    }

    fn confines(&self, request: &Request) -> bool {
        self.is_on.unwrap_or(request.guard.is_some())
    }

    /// Why the task cannot run, if it must be confined and this system cannot do that.
    pub(crate) fn refusal(&self, subject: &Subject<'_>) -> Option<String> {
        if !self.confines(subject.request) {
            return None;
        }
        self.checked_grants(subject, &State::of(subject)).err()
    }

    fn checked_grants(&self, subject: &Subject<'_>, state: &State) -> Result<Rules, String> {
        let checked = self.grants(subject, state).and_then(|it| sandbox::check(&it).map(|()| it));
        checked.map_err(|why| {
            format!(
                "a sandbox is needed, but {why}. --no-sandbox starts the run anyway, unconfined"
            )
        })
    }

    /// The attempt's confinement, if it has one. Its processes must be able to read `needed`.
    pub(crate) async fn open(
        &self,
        subject: &Subject<'_>,
        needed: Vec<PathBuf>,
    ) -> Result<Option<Confinement>, Error> {
        if !self.confines(subject.request) {
            return Ok(None);
        }
        let state = State::of(subject);
        // A worker, or a host that calls the agent itself, may not have asked for the refusal.
        let grants = self.checked_grants(subject, &state).map_err(Error::permanent)?;
        let mut rules = Rules { needed, ..grants };
        let failed = |why| Error::permanent(format!("cannot set up the sandbox: {why}"));
        if let Some(dir) = rules.dir.as_ref().filter(|dir| !dir.is_dir()) {
            return Err(failed(format!("the task's folder {} is missing", dir.display())));
        }
        self.add_surroundings(&mut rules, subject);
        let opening = tokio::task::spawn_blocking(move || {
            state.create_files();
            Confinement::new(rules)
        });
        let opened = opening.await.unwrap_or_else(|error| Err(error.into()));
        opened.map(Some).map_err(|error| failed(error.to_string()))
    }

    /// What the processes may change and reach.
    fn grants(&self, subject: &Subject<'_>, state: &State) -> Result<Rules, String> {
        let Subject { request, env, agent } = subject;
        let expand = |path: &PathBuf| match (path.strip_prefix("~"), env.get("HOME")) {
            (Err(_), _) => Ok(path.clone()),
            (Ok(rest), Some(home)) => Ok(Path::new(home).join(rest)),
            (Ok(_), None) => Err(format!("`writable` has {}, and HOME is not set", path.display())),
        };
        let writable = self.writable.iter().map(expand).collect::<Result<Vec<_>, _>>()?;
        let guard = request.guard.unwrap_or_default();
        Ok(Rules {
            program: env.get(PROGRAM_VARIABLE).map(PathBuf::from),
            dir: request
                .dir
                .as_ref()
                .map(|dir| dunce::canonicalize(dir).unwrap_or_else(|_| dir.clone())),
            edits: request.edits,
            writable: [writable, state.folders.clone()].concat(),
            discards_writes: guard.is_tainted,
            copied: state.files.clone(),
            has_network: agent.is_some() || guard.acts,
            nests: state.has_own_sandbox,
            ..Rules::default()
        })
    }

    /// Adds what they may not change, and what they must be able to read.
    fn add_surroundings(&self, rules: &mut Rules, subject: &Subject<'_>) {
        let start = rules.dir.clone().unwrap_or_else(|| ".".into());
        let own = subject.agent.into_iter().flat_map(|it| words(it.clone().into_words()));
        let named = Vec::from_iter(own.chain(self.command_words.iter().cloned()));
        rules.protected.extend(named.iter().map(|word| start.join(word)).filter(|it| it.is_file()));
        rules.protected.extend_from_slice(&self.protected);
        for (height, folder) in rules.dir.iter().flat_map(|dir| dir.ancestors().enumerate()) {
            // The repository and the config may be those of a folder above.
            let applies = |path: &PathBuf| height == 0 || path.symlink_metadata().is_ok();
            let reserved = Vec::from_iter(reserved::paths_in(folder).into_iter().filter(applies));
            rules.protected.extend_from_slice(&reserved);
            rules.needed.extend(reserved.into_iter().filter(|path| path.join("HEAD").is_file()));
        }

        let path = subject.env.get("PATH").into_iter().flat_map(std::env::split_paths);
        let home = subject.env.get("HOME").map(PathBuf::from);
        // A link in the task's folder must not choose what is shown.
        let needed = named.into_iter().chain(path).chain(home).filter(|it| it.is_absolute());
        rules.needed.extend(needed.chain([subject.request.dir.clone().unwrap_or(start)]));
    }
}

/// A command's program and arguments, as paths.
pub(crate) fn words((program, args): (PathBuf, Vec<String>)) -> impl Iterator<Item = PathBuf> {
    [program].into_iter().chain(args.into_iter().map(PathBuf::from))
}
