//! Finds the flows under one folder of a crate, and checks their prompts. The build and `preflow check` both start here.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::clash::clashes;
use super::files::{is_rust, shown};
use super::find::Found;
use super::manifest;
use super::modules::Modules;
use super::prompts::{self, Embedded, Folder};
use super::sources::Sources;

/// All that is known of one embedded folder.
#[derive(Default)]
pub struct Survey {
    /// The files and folders that it depends on, from the crate's root.
    pub watched: Vec<PathBuf>,
    /// What is wrong with the folder or the manifest.
    pub notices: Vec<Notice>,
    /// Each flow that has a name.
    pub flows: Vec<Found>,
    /// What became of the prompts of each.
    pub outcomes: Vec<Outcome>,
    /// The partials that any of them may include.
    pub shared: Folder,
}

/// A fault that is no flow's and no prompt's. Each holds a whole message.
pub enum Notice {
    /// The folder is not there.
    NoFolder(String),
    /// A part of it could not be searched. This is only a warning.
    Unsearched(String),
    /// This line of Cargo.toml is wrong.
    Manifest(usize, String),
}

/// What became of a flow's prompts.
pub enum Outcome {
    /// They were checked.
    Checked(Embedded),
    /// It has another's name or folder. The message is empty if that is reported for the other.
    Clash(String),
    /// The flow is too broken to check them against, or it has none.
    Unchecked,
}

impl Survey {
    /// Looks under `dir` of the crate at `root`.
    pub fn of(root: &Path, dir: &Path, sources: &dyn Sources) -> Self {
        let (mut survey, folder) = (Self::default(), root.join(dir));
        if !folder.is_dir() {
            survey.notices.push(Notice::NoFolder(format!(
                "preflow_build::embed was given {dir:?}, and {} is no folder\n\
                 help: name the folder that holds your programs, such as \"src\"",
                folder.display()
            )));
            return survey;
        }
        survey.watched = vec![dir.to_owned(), "Cargo.toml".into()];
        survey.find_flows(root, &folder, sources);
        survey.shared.add(root, &folder.join("partials"), "partials/", sources);
        let listed = manifest::partials(root);
        let listed = listed.map_err(|(line, why)| survey.notices.push(Notice::Manifest(line, why)));
        for listed in listed.unwrap_or_default() {
            survey.shared.add(root, &root.join(&listed), "partials/", sources);
            survey.watched.push(listed);
        }
        let mut clashes = clashes(root, &survey.flows);
        let outcome = |(position, found)| match clashes.remove(&position) {
            Some(clash) => Outcome::Clash(clash),
            None if survey.can_check(found) => Outcome::Checked(survey.check(root, found, sources)),
            None => Outcome::Unchecked,
        };
        survey.outcomes = survey.flows.iter().enumerate().map(outcome).collect();
        survey
    }

    /// Reads and checks the prompts of a flow, whatever state that is in.
    pub fn check(&self, root: &Path, found: &Found, sources: &dyn Sources) -> Embedded {
        let none = Folder::default();
        let shared = if found.compiled.flow.has_prompts() { &self.shared } else { &none };
        prompts::check(root, found, &self.flows, shared, sources)
    }

    /// A flow with no prompts is checked for stray files, if the `agent/` beside it can only be its own.
    fn can_check(&self, found: &Found) -> bool {
        if found.compiled.flow.has_prompts() {
            return found.compiled.well_formed;
        }
        let neighbours = self.flows.iter().filter(|other| other.folder() == found.folder());
        found.compiled.is_accepted() && neighbours.count() == 1
    }

    fn find_flows(&mut self, root: &Path, folder: &Path, sources: &dyn Sources) {
        let mut seen = HashSet::new();
        for entry in sources.list(folder) {
            match entry {
                Ok(file) if is_rust(&file) => {
                    let mut flows = sources.flows(&file);
                    flows.retain(|found| found.compiled.flow.program.name.is_some());
                    if !flows.is_empty() && seen.insert(sources.real(&file)) {
                        self.flows.append(&mut flows);
                    }
                }
                Err(unlisted) if !unlisted.is_loop => {
                    let place = shown(root, unlisted.path.as_deref().unwrap_or(folder));
                    let text = format!("no flow was looked for in {place}: {}", unlisted.cause);
                    self.notices.push(Notice::Unsearched(text));
                }
                _ => {}
            }
        }
        if self.flows.iter().map(Found::name).collect::<HashSet<_>>().len() < self.flows.len() {
            let modules = Modules::read(folder);
            for found in &mut self.flows {
                found.cfg = found.cfg.and(&modules.cfg(&found.file));
            }
        }
    }
}
