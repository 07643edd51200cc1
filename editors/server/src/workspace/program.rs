//! One program: its flow, its prompts and their overrides, and what is wrong with those.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use preflow_build::__private::{Embedded, Found, Sources};
use preflow_build::editor::Analysis;
use preflow_cli::extension::PROJECT_FILE;
use preflow_engine::run::AnyProgram;
use preflow_engine::run::overrides::{Overridable, find};
use preflow_prompt::editor::Prompts;
use preflow_prompt::{Change, Diagnostic, File, Fix, Frame, Interface};

use crate::files::{Files, RustFile};
use crate::problem::{Action, Changes, Operation, Problem};

pub(crate) struct Program {
    pub(crate) interface: Interface,
    files: Vec<File>,
    shared: Rc<[File]>,
    /// It has none if it came with this binary.
    pub(crate) source: Option<Source>,
    /// Whether its prompts are checked, which takes a flow that is well formed.
    is_checked: bool,
    /// The overrides that a run would use, for each folder of them as if that came first.
    overrides: Vec<Vec<File>>,
}

/// Where a program's flow is.
pub(crate) struct Source {
    /// Its crate's, from which the paths of its prompts start.
    pub(crate) root: PathBuf,
    /// A real path.
    pub(crate) file: PathBuf,
    /// The `agent/` beside it.
    pub(crate) prompts: PathBuf,
    /// The version of the file that the prompts were checked against.
    pub(crate) parsed: Rc<RustFile>,
    /// Which of the flows in it.
    pub(crate) position: usize,
}

impl Source {
    pub(super) fn of(root: &Path, found: &Found, files: &Files) -> Option<Self> {
        let parsed = files.settled(&found.file)?;
        let position =
            parsed.flows.iter().position(|it| Rc::ptr_eq(&it.compiled, &found.compiled))?;
        let (file, prompts) = (files.real(&found.file), files.real(&found.folder().join("agent")));
        Some(Self { root: root.to_owned(), file, prompts, parsed, position })
    }

    pub(crate) fn flow(&self) -> &Analysis {
        &self.parsed.flows[self.position]
    }
}

impl Program {
    pub(super) fn new(
        source: Source,
        prompts: Embedded,
        shared: Rc<[File]>,
        is_checked: bool,
    ) -> Self {
        let Embedded { interface, files, .. } = prompts;
        Self { interface, files, shared, source: Some(source), is_checked, overrides: Vec::new() }
    }

    pub(super) fn installed(program: &dyn AnyProgram) -> Self {
        let flow = program.flow();
        let (interface, files) = (flow.embedded().interface.clone(), flow.prompt_files());
        Self {
            interface,
            files,
            shared: [].into(),
            source: None,
            is_checked: true,
            overrides: Vec::new(),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.interface.program
    }

    /// Its files: as they are built in, and then with each folder of overrides.
    pub(crate) fn prompt_sets(&self) -> impl Iterator<Item = Prompts<'_>> {
        let own = Prompts {
            interface: &self.interface,
            files: &self.files,
            shared: &self.shared,
            overrides: &[],
        };
        let overridden =
            self.overrides.iter().map(move |overrides| Prompts { shared: &[], overrides, ..own });
        std::iter::once(own).chain(overridden)
    }

    /// The set that has `file`, a real path, and the file as the checker has it.
    pub(crate) fn prompt_at(&self, file: &Path, files: &Files) -> Option<(Prompts<'_>, &File)> {
        let is_it = |it: &&File| self.locate(&it.path, files).is_some_and(|it| it == file);
        self.prompt_sets().find_map(|set| Some((set, in_use(set).find(is_it)?)))
    }

    /// Where one of its files is, given the path that the checker has for it.
    pub(crate) fn locate(&self, path: &str, files: &Files) -> Option<PathBuf> {
        match &self.source {
            Some(source) => Some(files.real(&source.root.join(path))),
            None => Path::new(path).is_absolute().then(|| files.real(Path::new(path))),
        }
    }

    /// Reads its overrides in `dirs`, and checks them as a run would. `others` are the programs that share those.
    pub(super) fn load_overrides(
        &mut self,
        dirs: &[PathBuf],
        others: &[&str],
        files: &Files,
    ) -> Vec<Problem> {
        let (mut sets, mut problems) = (Vec::new(), Vec::new());
        let is_searched = |dir: &&PathBuf| {
            let holds_source = self.source.as_ref().is_some_and(|it| it.file.starts_with(dir));
            // Beside a config, a run also warns of the files that are in no program's folder.
            let is_configured = || dir.is_dir() && dir.with_file_name(PROJECT_FILE).is_file();
            !holds_source && (has_overrides(dir, self.name()) || is_configured())
        };
        let dirs = Vec::from_iter(dirs.iter().filter(is_searched));
        for &first in &dirs {
            let dirs = Vec::from_iter([first].into_iter().chain(dirs.iter().copied()).cloned());
            let read = |file: &Path| files.prompt(file, &file.display().to_string());
            let (overrides, mut faults) = find(self.overridable(), &dirs, others, &read);
            // A run has only the shared partials that were embedded.
            let prompts = Prompts {
                interface: &self.interface,
                files: &self.files,
                shared: &[],
                overrides: &overrides,
            };
            if self.is_checked && !overrides.is_empty() {
                faults.extend(prompts.faults());
            }
            let folder = first.join(self.name());
            problems
                .extend(faults.into_iter().filter_map(|it| self.problem(it, Some(&folder), files)));
            sets.extend(Some(overrides).filter(|it| !it.is_empty()));
        }
        self.overrides = sets;
        problems
    }

    fn overridable(&self) -> Overridable<'_> {
        let Interface { program, tasks, templates, .. } = &self.interface;
        let is_default = |frame: &Frame| {
            tasks.iter().any(|task| task.agent)
                && self.files.iter().all(|it| it.name != frame.name())
        };
        let frames = Frame::ALL.into_iter().filter(is_default).map(Frame::default_file);
        let lenient = templates.iter().filter(|item| item.lenient).map(|item| item.name.as_str());
        let built_in = self.files.iter().cloned().chain(frames).collect();
        Overridable { name: program, built_in, lenient: lenient.collect() }
    }

    /// `overrides` is their folder, if the fault was found in checking some.
    pub(super) fn problem(
        &self,
        fault: Diagnostic,
        overrides: Option<&Path>,
        files: &Files,
    ) -> Option<Problem> {
        let (file, span) = match (fault.path(), &self.source) {
            // Of a program with no source, only the overrides can be pointed at.
            (Some(path), _) => match self.locate(path, files) {
                Some(file) => (file, fault.span()),
                None => (files.real(overrides?), None),
            },
            (None, source) => {
                let source = source.as_ref()?;
                let span = files.follow(
                    &source.file,
                    &source.parsed,
                    source.flow().place_of(fault.item()),
                );
                (source.file.clone(), span)
            }
        };
        let overrides =
            overrides.filter(|_| fault.path().is_some_and(|it| Path::new(it).is_absolute()));
        let actions =
            fault.fixes().iter().filter_map(|fix| self.action(fix, &file, overrides, files));
        Some(Problem { actions: actions.collect(), ..Problem::of_prompt(file, span, fault) })
    }

    fn action(
        &self,
        fix: &Fix,
        file: &Path,
        overrides: Option<&Path>,
        files: &Files,
    ) -> Option<Action> {
        let folder = overrides.or_else(|| Some(&self.source.as_ref()?.prompts));
        let prompt = |name: &str| Some(folder?.join(format!("{name}.md")));
        let changes = match &fix.change {
            Change::Edit(edits) => Changes::editing(file, edits.clone()),
            Change::Create(name) => Operation::Create(prompt(name)?).into(),
            Change::Move(name) => Operation::Move(file.to_owned(), prompt(name)?).into(),
            Change::Delete => Operation::Delete(file.to_owned()).into(),
            Change::Task(task, change) => {
                let source = self.source.as_ref()?;
                let (span, text) = source.flow().change_task(task, change)?;
                let span = files.follow(&source.file, &source.parsed, span)?;
                Changes::editing(&source.file, vec![(span, text)])
            }
        };
        Some(Action { title: fix.title.clone(), changes })
    }
}

/// The files of a set, those that take precedence first.
pub(crate) fn in_use(set: Prompts<'_>) -> impl Iterator<Item = &File> {
    set.overrides.iter().chain(set.files).chain(set.shared)
}

/// Whether `dir` has a folder for this program.
pub(super) fn has_overrides(dir: &Path, program: &str) -> bool {
    dir.join(program).is_dir() || dir.join(program.replace('-', "_")).is_dir()
}
