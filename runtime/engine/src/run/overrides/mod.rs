//! The cascade: for each prompt, the first folder that has it, then the server, then the program itself.

mod ejected;
mod folder;
#[cfg(feature = "remote-prompts")]
mod remote;

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use preflow_core::flow::prompts::{PromptSource, Prompts};
use preflow_core::flow::table::Flow;
use preflow_core::types::Error;
use preflow_prompt::{Diagnostic, File, PromptSet};

pub use self::ejected::Ejected;
pub use self::folder::{Overridable, find, read as read_prompt};
use crate::run::{Program, Signature};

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
    dirs: Vec<PathBuf>,
    other_programs: Vec<&'static str>,
    #[cfg(feature = "remote-prompts")]
    remote: Option<remote::Remote>,
}

/// The result of the cascade for one program.
pub struct Cascade {
    /// The local overrides.
    pub local: Vec<File>,
    /// The server's files, where no local one comes first.
    pub remote: Vec<File>,
    /// The errors and warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Where the prompts that are not overridden come from.
    pub source: PromptSource,
    /// Why the server's set is not in use.
    pub fallback: Option<String>,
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
    pub fn remote(self, url: impl Into<String>) -> Self {
        self.remote_through(url.into(), Default::default())
    }

    /// As [`remote`](Self::remote), through the proxy that `env` names.
    #[cfg(feature = "remote-prompts")]
    #[doc(hidden)]
    #[must_use]
    pub fn remote_through(self, url: String, env: crate::sys::process::Env) -> Self {
        Self { remote: Some(remote::Remote { url, env }), ..self }
    }

    /// Names the programs that share these folders, so that one's folder is not taken for a typo of another's.
    #[doc(hidden)]
    #[must_use]
    pub fn shared_with(self, other_programs: Vec<&'static str>) -> Self {
        Self { other_programs, ..self }
    }

    /// These, and then `base` for the prompts that they lack.
    #[doc(hidden)]
    #[must_use]
    pub fn over(mut self, base: &Self) -> Self {
        self.dirs.extend_from_slice(&base.dirs);
        #[cfg(feature = "remote-prompts")]
        if self.remote.is_none() {
            self.remote.clone_from(&base.remote);
        }
        self
    }

    /// Checks the overrides of `program`, and of all that it calls, without running it, and gives the warnings.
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

    #[doc(hidden)]
    pub async fn load(&self, flow: &'static Flow) -> Result<Prompts, Error> {
        let programs = flow.programs();
        let mut shared = self.clone();
        shared.other_programs.extend(programs.iter().map(|program| program.name));
        let mut cascades = Vec::new();
        for program in programs {
            cascades.push((program, shared.cascade(program).await?));
        }
        into_prompts(cascades)
    }

    #[doc(hidden)]
    pub async fn cascade(&self, flow: &'static Flow) -> Result<Cascade, Error> {
        let (dirs, other_programs) = (self.dirs.clone(), self.other_programs.clone());
        let local =
            tokio::task::spawn_blocking(move || Cascade::local(flow, &dirs, &other_programs));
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
    fn local(flow: &Flow, dirs: &[PathBuf], other_programs: &[&str]) -> Self {
        let lenient = flow.templates.iter().filter(|item| item.lenient).map(|item| item.name);
        let program = Overridable {
            name: flow.name,
            built_in: flow.built_in_files(),
            lenient: lenient.collect(),
        };
        let (local, mut diagnostics) = find(program, dirs, other_programs, &read_prompt);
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

    /// Whether a run would be refused.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Every error and warning, each as its whole text.
    pub fn messages(&self) -> Vec<String> {
        self.diagnostics.iter().map(ToString::to_string).chain(self.fallback.clone()).collect()
    }
}

/// Joins the cascades of a run's programs. What is wrong with a folder is found for each, and said once.
fn into_prompts(cascades: Vec<(&'static Flow, Cascade)>) -> Result<Prompts, Error> {
    let all = || cascades.iter().map(|(_, cascade)| cascade);
    let mut seen = HashSet::new();
    let faults = all().flat_map(|cascade| &cascade.diagnostics).filter(|&fault| seen.insert(fault));
    let (errors, warnings): (Vec<_>, Vec<_>) = faults.partition(|fault| fault.is_error());
    let messages = errors.iter().chain(&warnings).map(ToString::to_string);
    let messages = Vec::from_iter(messages.chain(all().filter_map(|it| it.fallback.clone())));
    if !errors.is_empty() {
        // Whoever shows an error puts `error: ` before it.
        return Err(Error::Invalid(messages.join("\n\n").replacen("error: ", "", 1)));
    }
    let source = [PromptSource::Fallback, PromptSource::Remote]
        .into_iter()
        .find(|&source| all().any(|cascade| cascade.source == source));
    let mut prompts =
        Prompts { source: source.unwrap_or_default(), warnings: messages, ..Prompts::default() };
    for (flow, Cascade { set, local, .. }) in cascades {
        prompts.replaced.extend(set.map(|set| (flow, Arc::new(set))));
        prompts.overrides.extend(local.into_iter().map(|file| file.path));
    }
    Ok(prompts)
}
