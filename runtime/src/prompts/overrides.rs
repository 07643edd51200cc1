//! The cascade: for each prompt, the first folder that has it, then the server, then the program itself.

use std::path::PathBuf;
use std::sync::Arc;

use preflow_prompt::{Diagnostic, File, PromptSet};

use super::{Prompts, folder};
use crate::table::Flow;
use crate::{Error, Program, PromptSource, Signature};

/// Where a run looks for prompts that replace the embedded ones.
///
/// Every override passes the build's own checks before any task starts. The folders are read at the start
/// of each run, so an edit needs no restart.
///
/// ```
/// // The prompt `draft` of the program `release-notes` is team/release-notes/draft.md, if that exists.
/// let overrides = preflow::Overrides::new().dir("team").dir("/etc/my-service/prompts");
/// ```
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub(crate) dirs: Vec<PathBuf>,
    /// The programs that share these folders, so that one's folder is not taken for a slip for another's.
    pub(crate) neighbours: Vec<&'static str>,
    #[cfg(feature = "remote-prompts")]
    pub(crate) remote: Option<super::remote::Remote>,
}

/// What the cascade comes to for one program.
pub(crate) struct Cascade {
    /// The local overrides.
    pub(crate) local: Vec<File>,
    /// The server's files, where no local one comes first.
    pub(crate) remote: Vec<File>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) source: PromptSource,
    /// Why the server's set is not in use.
    pub(crate) fallback: Option<String>,
    /// Absent if nothing is overridden, or if there are errors.
    set: Option<PromptSet>,
}

impl Overrides {
    /// None at all.
    pub fn new() -> Self {
        Self::default()
    }

    /// Looks for `<dir>/<program>/<name>.md`, after the folders already given.
    #[must_use]
    pub fn dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.dirs.push(dir.into());
        self
    }

    /// Fetches `<url>/<program>/<name>.md` for each prompt that no folder has. If any of that set fails to
    /// arrive within five seconds or to pass the checks, the run uses the embedded set in its place.
    #[cfg(feature = "remote-prompts")]
    #[must_use]
    pub fn remote(mut self, url: impl Into<String>) -> Self {
        self.remote = Some(super::remote::Remote { url: url.into(), env: Default::default() });
        self
    }

    /// Checks the overrides of `program` without running it, and gives the warnings.
    ///
    /// # Errors
    ///
    /// With the message that a run would end with.
    pub async fn check<S: Signature>(
        &self,
        program: &'static Program<S>,
    ) -> Result<Vec<String>, Error> {
        Ok(self.load(&program.flow).await?.warnings)
    }

    pub(crate) async fn load(&self, flow: &'static Flow) -> Result<Prompts, Error> {
        self.cascade(flow).await?.into_prompts()
    }

    pub(crate) async fn cascade(&self, flow: &'static Flow) -> Result<Cascade, Error> {
        let (dirs, neighbours) = (self.dirs.clone(), self.neighbours.clone());
        let local = tokio::task::spawn_blocking(move || Cascade::local(flow, &dirs, &neighbours));
        let cascade = local
            .await
            .map_err(|error| Error::Invalid(format!("cannot read the overrides: {error}")))?;
        #[cfg(feature = "remote-prompts")]
        if let Some(remote) =
            self.remote.as_ref().filter(|_| !cascade.has_errors() && !flow.prompts.is_empty())
        {
            let fetched = remote.fetch(flow, &cascade.local).await?;
            return Ok(cascade.with_remote(flow, fetched));
        }
        Ok(cascade)
    }
}

impl Cascade {
    fn local(flow: &Flow, dirs: &[PathBuf], neighbours: &[&str]) -> Self {
        let (local, mut diagnostics) = folder::find(flow, dirs, neighbours);
        let mut set = None;
        if !local.is_empty() {
            let checked = PromptSet::check_overrides(
                &flow.embedded().interface,
                &flow.prompt_files(),
                &local,
            );
            diagnostics.extend(checked.diagnostics);
            set = checked.set;
        }
        Self {
            local,
            remote: Vec::new(),
            diagnostics,
            source: PromptSource::Bundle,
            fallback: None,
            set,
        }
    }

    #[cfg(feature = "remote-prompts")]
    fn with_remote(mut self, flow: &Flow, fetched: Result<Vec<File>, String>) -> Self {
        let checked = fetched.and_then(|remote| {
            let all = [self.local.as_slice(), &remote].concat();
            let checked =
                PromptSet::check_overrides(&flow.embedded().interface, &flow.prompt_files(), &all);
            match checked.diagnostics.iter().find(|fault| fault.is_error()) {
                Some(fault) => Err(format!("they do not pass the checks\n{fault}")),
                None => Ok((remote, checked)),
            }
        });
        match checked {
            Ok((remote, mut checked)) => {
                checked.diagnostics.retain(|warning| !self.diagnostics.contains(warning));
                self.diagnostics.append(&mut checked.diagnostics);
                Self { remote, source: PromptSource::Remote, set: checked.set, ..self }
            }
            Err(cause) => {
                let fallback = format!(
                    "warning: the embedded prompts are used in place of the remote ones: {cause}"
                );
                Self { source: PromptSource::Fallback, fallback: Some(fallback), ..self }
            }
        }
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Every error and warning, each as its whole text.
    pub(crate) fn messages(&self) -> Vec<String> {
        self.diagnostics.iter().map(ToString::to_string).chain(self.fallback.clone()).collect()
    }

    fn into_prompts(self) -> Result<Prompts, Error> {
        let messages = self.messages();
        if self.has_errors() {
            // Whoever shows an error puts `error: ` before it.
            let (errors, warnings): (Vec<_>, Vec<_>) =
                messages.into_iter().partition(|text| text.starts_with("error: "));
            return Err(Error::Invalid(
                [errors, warnings].concat().join("\n\n").replacen("error: ", "", 1),
            ));
        }
        Ok(Prompts {
            replaced: self.set.map(Arc::new),
            source: self.source,
            overrides: self.local.into_iter().map(|file| file.path).collect(),
            warnings: messages,
        })
    }
}
