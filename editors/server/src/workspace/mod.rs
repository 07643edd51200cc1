//! The programs under some folders, and all that is wrong with them.

mod discover;
mod package;
mod program;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use preflow_build::__private::Sources;
use preflow_cli::extension::{PROJECT_FILE, home_overrides, prompts_dir};
use preflow_engine::run::AnyProgram;

use self::discover::{Discovery, Package, package_of};
use self::package::{Checked, loose_files, loose_flows};
use self::program::has_overrides;
pub(crate) use self::program::{Program, Source, in_use};
use crate::files::{Files, is_rust};
use crate::problem::{Changes, Operation, Problem};
use crate::watch::Watched;

pub(crate) struct Workspace {
    pub(crate) files: Files,
    /// Real paths.
    folders: Vec<PathBuf>,
    /// The programs of this binary, which may have overrides here.
    installed: Vec<&'static dyn AnyProgram>,
    /// Folders of overrides that no project's config names. Those of the user's home are not the project's to change.
    further_dirs: Vec<PathBuf>,
    home_dirs: Vec<PathBuf>,
    members: Vec<Member>,
    /// The config of each project.
    pub(crate) configs: Vec<PathBuf>,
    config_problems: Vec<Problem>,
    /// The real paths of all the folders of overrides, which need not exist.
    override_dirs: Vec<PathBuf>,
    /// Those of `installed` that have overrides, and no source here.
    overridden: Vec<Program>,
    override_problems: Vec<Problem>,
}

struct Member {
    package: Package,
    loose: Vec<PathBuf>,
    checked: Checked,
}

impl Workspace {
    /// It is empty until it is loaded.
    pub(crate) fn new(folders: &[PathBuf], installed: &[&'static dyn AnyProgram]) -> Self {
        let files = Files::default();
        Self {
            folders: folders.iter().map(|folder| files.real(folder)).collect(),
            files,
            installed: installed.to_vec(),
            further_dirs: Vec::new(),
            home_dirs: Vec::new(),
            members: Vec::new(),
            configs: Vec::new(),
            config_problems: Vec::new(),
            override_dirs: Vec::new(),
            overridden: Vec::new(),
            override_problems: Vec::new(),
        }
    }

    /// Also takes in the overrides that an editor may come upon: in the home folder, and in a `prompts` with no config.
    pub(crate) fn with_all_overrides(self) -> Self {
        let further_dirs = self.folders.iter().map(|folder| folder.join("prompts")).collect();
        let home_dirs = home_overrides().iter().map(|dir| self.files.real(dir)).collect();
        Self { further_dirs, home_dirs, ..self }
    }

    /// Makes the next load take in the package of `file`, or the overrides that it is among.
    pub(crate) fn reach(&mut self, file: &Path) {
        let is_new = |root: &&Path| {
            self.members.iter().all(|it| it.package.root != *root)
                && self.folders.iter().all(|it| it != root)
                && Package::read(root).is_some()
        };
        let root = package_of(file).filter(is_new);
        self.folders.extend(root.map(Path::to_owned));
        // `eject` leaves its record in each program's folder.
        let holds_overrides = |folder: &&Path| {
            folder.join(".ejected.json").is_file()
                || folder.parent().is_some_and(|it| it.ends_with("prompts"))
        };
        let dir = file.ancestors().skip(1).find(holds_overrides).and_then(Path::parent);
        let dir =
            dir.filter(|&dir| !is_rust(file) && !self.further_dirs.iter().any(|it| it == dir));
        self.further_dirs.extend(dir.map(Path::to_owned));
    }

    pub(crate) fn change_folders(&mut self, added: &[PathBuf], removed: &[PathBuf]) {
        self.folders.retain(|folder| !removed.iter().any(|it| self.files.real(it) == *folder));
        self.folders.extend(added.iter().map(|folder| self.files.real(folder)));
    }

    /// Checks again all that the unsaved text of `file` bears on. It is a real path.
    pub(crate) fn edited(&mut self, file: &Path) {
        for Member { package, loose, checked } in &mut self.members {
            let is_own_rust = is_rust(file) && package.holds(file);
            if is_own_rust
                && !loose.iter().any(|it| it == file)
                && loose_flows(package, file, &self.files)
            {
                loose.push(file.to_owned());
                checked.watched.push(file.to_owned());
            }
            let is_linked =
                || checked.programs.iter().any(|it| it.prompt_at(file, &self.files).is_some());
            if checked.watched.iter().any(|it| file.starts_with(it)) || is_linked() {
                *checked = Checked::of(package, loose, &self.files);
            }
        }
        self.check_overrides();
    }

    /// The workspace as it would be after some changes.
    pub(crate) fn after(&self, Changes { edits, operations }: &Changes) -> Self {
        let mut files = self.files.copy();
        for (file, edits) in edits {
            let edited = files.text(file).map(|text| text.edited(edits));
            files.open(file, edited.as_deref());
        }
        for operation in operations {
            if let Operation::Move(from, to) = operation {
                let text = files.text(from);
                files.open(to, text.as_ref().map(|text| &*text.original));
                files.open(from, None);
            }
        }
        let (further_dirs, home_dirs) = (self.further_dirs.clone(), self.home_dirs.clone());
        let mut after =
            Self { files, further_dirs, home_dirs, ..Self::new(&self.folders, &self.installed) };
        after.load();
        after
    }

    /// Whether `file` is among the overrides of the user's home, which all projects share.
    pub(crate) fn is_in_home(&self, file: &Path) -> bool {
        self.home_dirs
            .iter()
            .any(|dir| file.starts_with(dir) && !self.folders.iter().any(|it| dir.starts_with(it)))
    }

    /// The Rust files of each package, with its root.
    pub(crate) fn rust_files(&self) -> impl Iterator<Item = (&Path, &Path)> {
        let packages = self.members.iter().map(|member| &member.package);
        packages.flat_map(|it| it.rust_files.iter().map(|file| (it.root.as_path(), file.as_path())))
    }

    pub(crate) fn real(&self, file: &Path) -> PathBuf {
        self.files.real(file)
    }

    /// A path as a message gives it.
    pub(crate) fn shown(&self, file: &Path) -> String {
        let inside = self.folders.iter().find_map(|folder| file.strip_prefix(folder).ok());
        inside.unwrap_or(file).display().to_string()
    }

    /// Reads the disk afresh, and checks everything.
    pub(crate) fn load(&mut self) {
        self.files.forget_disk();
        let Discovery { packages, configured } = Discovery::of(&self.folders);
        self.configs = configured.iter().map(|dir| dir.join(PROJECT_FILE)).collect();
        self.config_problems.clear();
        let mut dirs = Vec::new();
        for config in &self.configs {
            dirs.push(config.with_file_name("prompts"));
            match prompts_dir(config) {
                Ok(named) => dirs.extend(named),
                Err(why) => {
                    let text = format!("not all overrides were checked: {why}");
                    self.config_problems.push(Problem::new(false, config.clone(), None, text));
                }
            }
        }
        let dirs = dirs.iter().chain(&self.further_dirs).chain(&self.home_dirs);
        let mut seen = HashSet::new();
        self.override_dirs =
            dirs.map(|dir| self.files.real(dir)).filter(|it| seen.insert(it.clone())).collect();
        let member = |package| {
            let loose = loose_files(&package, &self.files);
            Member { checked: Checked::of(&package, &loose, &self.files), package, loose }
        };
        self.members = packages.into_iter().map(member).collect();
        self.check_overrides();
    }

    fn check_overrides(&mut self) {
        let own = Vec::from_iter(self.sourced().map(|program| program.name().to_owned()));
        let installed = self.installed.iter().map(|program| program.flow().name);
        let names = Vec::from_iter(own.iter().map(String::as_str).chain(installed));
        let is_overridden = |program: &&&dyn AnyProgram| {
            let name = program.flow().name;
            !own.iter().any(|it| it == name)
                && self.override_dirs.iter().any(|it| has_overrides(it, name))
        };
        let overridden = self.installed.iter().filter(is_overridden);
        self.overridden = overridden.map(|&program| Program::installed(program)).collect();
        let programs = self.members.iter_mut().flat_map(|member| &mut member.checked.programs);
        self.override_problems = (programs.chain(&mut self.overridden))
            .flat_map(|program| program.load_overrides(&self.override_dirs, &names, &self.files))
            .collect();
    }

    fn sourced(&self) -> impl Iterator<Item = &Program> {
        self.members.iter().flat_map(|member| &member.checked.programs)
    }

    pub(crate) fn programs(&self) -> impl Iterator<Item = &Program> {
        self.sourced().chain(&self.overridden)
    }

    /// Each once, though a shared partial is checked for every program.
    pub(crate) fn problems(&self) -> Vec<&Problem> {
        let mut seen = HashSet::new();
        let own = self.members.iter().flat_map(|member| &member.checked.problems);
        own.chain(&self.config_problems)
            .chain(&self.override_problems)
            .filter(|it| seen.insert(it.identity()))
            .collect()
    }

    /// The folders in which a change can alter the result.
    pub(crate) fn watched(&self) -> Watched {
        let members = || self.members.iter();
        let deep = members().flat_map(|it| &it.checked.watched).chain(&self.override_dirs);
        let roots = members().map(|it| it.package.root.as_path());
        let roots = roots.chain(self.configs.iter().filter_map(|config| config.parent()));
        let loose = members().flat_map(|it| &it.loose).filter_map(|file| file.parent());
        // A folder that is deleted or yet to be made is noticed in the one above it.
        let above = deep.clone().filter_map(|path| path.ancestors().skip(1).find(|it| it.is_dir()));
        let flat = roots.chain(loose).chain(above).chain(self.folders.iter().map(PathBuf::as_path));
        Watched {
            deep: deep.filter(|path| path.is_dir()).cloned().collect(),
            flat: flat.map(Path::to_owned).collect(),
        }
    }
}
