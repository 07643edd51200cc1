//! Runs the `git` command for a run, so that it ends when the run does.

use std::borrow::Cow;
use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context as _, bail, ensure};
use preflow::RunId;

const MAX_OUTPUT_BYTES: usize = 256 << 20;

/// Inside a git hook these are set, and would point every command at the hook's repository.
const LOCATION_VARIABLES: &[&str] =
    &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"];

/// Settings that run a program unasked, or that change what `log` prints.
const SETTINGS: &[&str] = &[
    "core.fsmonitor=false",
    "maintenance.auto=false",
    "log.showSignature=false",
    "log.follow=false",
    "color.ui=false",
];

/// Git, in one folder.
#[derive(Clone)]
pub(crate) struct Git<'a> {
    dir: &'a Path,
    run: &'a RunId,
    settings: Vec<Cow<'static, str>>,
    offline: bool,
}

impl<'a> Git<'a> {
    pub(crate) fn new(dir: &'a (impl AsRef<Path> + ?Sized), run: &'a RunId) -> Self {
        let settings = SETTINGS.iter().copied().map(Cow::from).collect();
        Self { dir: dir.as_ref(), run, settings, offline: false }
    }

    /// The same, in another folder.
    pub(crate) fn at(&self, dir: &'a Path) -> Self {
        Self { dir, ..self.clone() }
    }

    pub(crate) fn dir(&self) -> &'a Path {
        self.dir
    }

    /// Adds a `name=value` that overrules every config file.
    pub(crate) fn with(mut self, setting: impl Into<Cow<'static, str>>) -> Self {
        self.settings.push(setting.into());
        self
    }

    /// Forbids every transport. Reading a partial clone can otherwise start a fetch, and with it
    /// whatever command the repository's config names as its transport.
    pub(crate) fn offline(self) -> Self {
        Self { offline: true, ..self }
    }

    /// What the command prints, less its last line end. If it fails, the error has git's own words.
    pub(crate) async fn run(&self, args: &[&str]) -> anyhow::Result<String> {
        let output = self.output(args).await?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            bail!("`git {}` failed in {}: {}", args[0], self.dir.display(), complaint.trim());
        }
        Ok(printed(&output))
    }

    /// Like [`Self::run`], for a question that git answers with "no" by failing.
    pub(crate) async fn ask(&self, args: &[&str]) -> anyhow::Result<Option<String>> {
        let output = self.output(args).await?;
        Ok(output.status.success().then(|| printed(&output)))
    }

    /// The paths that a command prints under `-z`.
    pub(crate) async fn paths(&self, args: &[&str]) -> anyhow::Result<Vec<String>> {
        let text = self.run(args).await?;
        Ok(text.split('\0').filter(|path| !path.is_empty()).map(String::from).collect())
    }

    /// The commit that `revision` names, if it names one.
    pub(crate) async fn commit(&self, revision: &str) -> anyhow::Result<Option<String>> {
        let commit = format!("{revision}^{{commit}}");
        self.ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]).await
    }

    /// Whether the commit `later` holds all of the commit `earlier`.
    pub(crate) async fn is_ancestor(&self, earlier: &str, later: &str) -> anyhow::Result<bool> {
        Ok(self.ask(&["merge-base", "--is-ancestor", earlier, later]).await?.is_some())
    }

    async fn output(&self, args: &[&str]) -> anyhow::Result<Output> {
        let mut command = Command::new("git");
        command.arg("-C").arg(self.dir).args(["--no-pager", "--no-optional-locks"]);
        command.args(self.settings.iter().flat_map(|setting| ["-c", &**setting])).args(args);
        command.env("GIT_TERMINAL_PROMPT", "0");
        if self.offline {
            command.env("GIT_ALLOW_PROTOCOL", "").env("GIT_NO_LAZY_FETCH", "1");
        }
        forget_location(&mut command);
        let output = preflow::process::output(command, self.run, MAX_OUTPUT_BYTES)
            .await
            .context("cannot start `git`; is it installed?")?;
        ensure!(output.stdout.len() < MAX_OUTPUT_BYTES, "`git {}` printed too much", args[0]);
        Ok(output)
    }
}

/// Makes `command`, and any git that it starts, work on the repository of its own folder.
pub(crate) fn forget_location(command: &mut Command) {
    for name in LOCATION_VARIABLES {
        command.env_remove(name);
    }
}

fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned()
}
