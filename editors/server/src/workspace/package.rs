//! Checks one package as its build would.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use preflow_build::__private::{Notice, Outcome, Sources, Survey};
use preflow_build::editor::Fault;

use super::discover::Package;
use super::program::{Program, Source};
use crate::files::{Files, is_rust};
use crate::problem::Problem;

/// What was found in a package.
#[derive(Default)]
pub(super) struct Checked {
    pub(super) programs: Vec<Program>,
    pub(super) problems: Vec<Problem>,
    /// The real paths of the files and folders that were read.
    pub(super) watched: Vec<PathBuf>,
}

impl Checked {
    /// `loose` are its files with flows that no embedded folder holds.
    pub(super) fn of(package: &Package, loose: &[PathBuf], files: &Files) -> Self {
        let mut checked = Self { watched: loose.to_vec(), ..Self::default() };
        for dir in &package.embedded {
            let survey = Survey::of(&package.root, dir, files);
            checked.add_survey(package, survey, files);
            for file in files.list(&package.root.join(dir)).iter().flatten() {
                checked.add_faults_of(file, files);
            }
        }
        for file in loose {
            checked.add_faults_of(file, files);
            checked.add_unembedded(&package.root, file, files);
        }
        checked
    }

    fn add_survey(&mut self, package: &Package, mut survey: Survey, files: &Files) {
        let root = &package.root;
        self.watched.extend(survey.watched.iter().map(|path| files.real(&root.join(path))));
        self.problems.extend(survey.notices.drain(..).map(|notice| match notice {
            Notice::NoFolder(text) => Problem::new(true, package.script.clone(), None, text),
            Notice::Unsearched(text) => Problem::new(false, package.script.clone(), None, text),
            Notice::Manifest(line, text) => {
                let file = root.join("Cargo.toml");
                let span = files.text(&file).map(|manifest| manifest.line(line - 1));
                Problem::new(true, file, span, text)
            }
        }));
        let shared = Rc::from(survey.shared.files.as_slice());
        for (outcome, found) in std::mem::take(&mut survey.outcomes).into_iter().zip(&survey.flows)
        {
            let Some(source) = Source::of(root, found, files) else { continue };
            if let Outcome::Clash(text) = &outcome
                && !text.is_empty()
            {
                let fault = Fault::of_message(text, source.flow().place_of(None));
                self.problems.push(Problem::of_flow(&source.file, fault));
            }
            let (mut prompts, is_checked) = match outcome {
                Outcome::Checked(prompts) => (prompts, true),
                _ => (survey.check(root, found, files), false),
            };
            let faults = std::mem::take(&mut prompts.faults).into_iter().filter(|_| is_checked);
            let program = Program::new(source, prompts, Rc::clone(&shared), is_checked);
            self.problems.extend(faults.filter_map(|fault| program.problem(fault, None, files)));
            self.programs.push(program);
        }
    }

    /// Adds what the macro would say of each flow in a file.
    fn add_faults_of(&mut self, file: &Path, files: &Files) {
        let Some(parsed) = is_rust(file).then(|| files.rust(file)).flatten() else { return };
        let faults =
            parsed.flows.iter().flat_map(|flow| &flow.faults).chain(parsed.fault.as_deref());
        self.problems
            .extend(faults.map(|fault| Problem::of_flow(&files.real(file), fault.clone())));
    }

    fn add_unembedded(&mut self, root: &Path, file: &Path, files: &Files) {
        let parsed = files.rust(file);
        let faults = parsed.iter().flat_map(|it| &it.flows).filter_map(|flow| flow.unembedded());
        self.problems.extend(faults.map(|fault| Problem::of_flow(file, fault)));
        for found in files.flows(file) {
            let Some(source) = Source::of(root, &found, files) else { continue };
            let prompts = Survey::default().check(root, &found, files);
            self.programs.push(Program::new(source, prompts, [].into(), false));
        }
    }
}

/// The package's files that may hold a flow, and that none of its embedded folders holds.
pub(super) fn loose_files(package: &Package, files: &Files) -> Vec<PathBuf> {
    let is_loose = |file: &&PathBuf| loose_flows(package, file, files);
    let mut loose = package.built(package.rust_files.iter().filter(is_loose).cloned().collect());
    // A file that is being edited need not be a module yet.
    let opened =
        files.opened().filter(|file| is_rust(file) && package.holds(file) && !loose.contains(file));
    loose.extend(Vec::from_iter(opened.filter(is_loose).cloned()));
    loose
}

/// Whether `file` may hold a flow, and is in none of the package's embedded folders.
pub(super) fn loose_flows(package: &Package, file: &Path, files: &Files) -> bool {
    !package.embedded.iter().any(|dir| file.starts_with(files.real(&package.root.join(dir))))
        && files.rust(file).is_some_and(|it| !it.flows.is_empty() || it.fault.is_some())
}
