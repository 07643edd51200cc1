//! Reads the manifests in a folder into one shape, whatever their ecosystem.

mod apple;
mod cargo;
mod composer;
mod dotnet;
mod go;
mod javascript;
mod jvm;
mod mix;
mod pubspec;
mod python;
mod ruby;
mod syntax;
mod tokens;

use super::survey::Folder;
use super::{Framework, PackageManager};
use crate::text_file;

/// A file in which a project declares its dependencies.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Manifest {
    /// Relative to the project's folder, with `/` between the parts.
    pub path: String,
    /// Where its dependencies come from.
    pub ecosystem: Ecosystem,
    /// The name of the package that it declares.
    pub name: Option<String>,
    /// What that package says of itself.
    pub description: Option<String>,
    /// Its direct dependencies.
    pub dependencies: Vec<Dependency>,
    /// The names of the commands that it defines, such as `test`.
    pub scripts: Vec<String>,
    /// Why it could not be read, if it could not.
    pub problem: Option<String>,
    pub(super) framework: Framework,
    pub(super) role: Role,
    pub(super) package_manager: Option<PackageManager>,
}

/// A package that a manifest asks for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Dependency {
    /// Its name in its ecosystem: `react`, `org.postgresql:postgresql`.
    pub name: String,
    /// Whether only development, tests or the build need it.
    pub dev: bool,
}

/// A family of manifests that name the same packages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant is a product's name")]
pub enum Ecosystem {
    Npm,
    Pypi,
    Rubygems,
    Composer,
    Gradle,
    Maven,
    Swift,
    Cocoapods,
    Pub,
    Nuget,
    Hex,
    Go,
    Cargo,
}

/// What a manifest says of its folder, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// It only sets up tools, such as a formatter, or it cannot be read.
    Tooling,
    /// It gathers the packages in the folders below.
    Workspace,
    /// The folder is an app or a library.
    App,
}

/// The error says what is wrong with the text.
type Parsed = Result<(), String>;

/// Fills a manifest in from the text of its file.
type Reader = fn(&str, &Folder, &mut Manifest) -> Parsed;

/// How to read the file at `path`, relative to its folder, and what its mere presence suggests.
fn format_of(path: &str) -> Option<(Ecosystem, Framework, Reader)> {
    use {Ecosystem as E, Framework as F};
    let (stem, extension) = path.rsplit_once('.').unwrap_or((path, ""));
    Some(match (stem, extension) {
        ("package", "json") => (E::Npm, F::Node, javascript::package_json),
        ("deno", "json") => (E::Npm, F::Node, javascript::deno_json),
        ("pyproject", "toml") => (E::Pypi, F::Python, python::pyproject),
        ("Pipfile", "") => (E::Pypi, F::Python, python::pipfile),
        ("setup", "py") => (E::Pypi, F::Python, python::setup_py),
        ("setup", "cfg") => (E::Pypi, F::Python, python::setup_cfg),
        ("environment", "yml" | "yaml") => (E::Pypi, F::Python, python::conda_environment),
        (_, "txt" | "in") if stem.contains("requirements") => {
            (E::Pypi, F::Python, python::requirements)
        }
        ("Gemfile", "") | (_, "gemspec") => (E::Rubygems, F::Ruby, ruby::gemfile),
        ("composer", "json") => (E::Composer, F::Php, composer::composer_json),
        ("build", "gradle") | ("build.gradle", "kts") => (E::Gradle, F::Java, jvm::gradle_build),
        ("settings", "gradle") | ("settings.gradle", "kts") => {
            (E::Gradle, F::Java, jvm::gradle_settings)
        }
        ("gradle/libs.versions", "toml") => (E::Gradle, F::Java, jvm::version_catalog),
        ("pom", "xml") => (E::Maven, F::Java, jvm::pom),
        ("Package", "swift") => (E::Swift, F::Swift, apple::swift_package),
        (_, "pbxproj") => (E::Swift, F::Swift, apple::xcode_project),
        ("project", "yml") => (E::Swift, F::Unknown, apple::xcodegen),
        ("Podfile", "") => (E::Cocoapods, F::Swift, apple::podfile),
        ("pubspec", "yaml") => (E::Pub, F::Unknown, pubspec::pubspec),
        (_, "csproj" | "fsproj" | "vbproj") => (E::Nuget, F::Dotnet, dotnet::project_file),
        (_, "sln" | "slnx") => (E::Nuget, F::Dotnet, workspace),
        ("mix", "exs") => (E::Hex, F::Elixir, mix::mix_exs),
        ("go", "mod") => (E::Go, F::Go, go::go_mod),
        ("go", "work") => (E::Go, F::Go, workspace),
        ("Cargo", "toml") => (E::Cargo, F::Rust, cargo::cargo_toml),
        _ => return None,
    })
}

/// The manifests that speak for `folder`.
pub(super) fn read_all(folder: &Folder) -> Vec<Manifest> {
    let nested = nested_manifests(folder);
    folder.files.iter().chain(&nested).filter_map(|path| read(folder, path)).collect()
}

/// Some manifests stand one folder below the project that they describe.
fn nested_manifests(folder: &Folder) -> Vec<String> {
    let mut paths = Vec::new();
    for name in &folder.folders {
        if name.ends_with(".xcodeproj") {
            paths.push(format!("{name}/project.pbxproj"));
        } else if name == "gradle" && folder.location.join("gradle/libs.versions.toml").exists() {
            paths.push("gradle/libs.versions.toml".to_owned());
        } else if name == "requirements"
            && let Ok(inner) = Folder::list(name.clone(), folder.location.join(name))
        {
            // The others are read when the walk reaches them.
            let lists = inner.files.iter().filter(|file| !file.contains("requirements"));
            paths.extend(lists.map(|file| inner.path_of(file)));
        }
    }
    paths
}

fn read(folder: &Folder, path: &str) -> Option<Manifest> {
    let (ecosystem, framework, reader) = format_of(path)?;
    let blank = Manifest {
        path: folder.path_of(path),
        ecosystem,
        name: None,
        description: None,
        dependencies: Vec::new(),
        scripts: Vec::new(),
        problem: None,
        framework,
        role: Role::App,
        package_manager: None,
    };
    let mut manifest = blank.clone();
    let outcome = text_file::read(&folder.location.join(path))
        .map_err(|error| error.to_string())
        .and_then(|text| reader(&text, folder, &mut manifest));
    match outcome {
        // A reader that finds another tool's file under its name leaves the framework unknown.
        Ok(()) => Some(manifest)
            .filter(|m| m.framework != Framework::Unknown || !m.dependencies.is_empty()),
        Err(problem) => {
            let problem = problem.replace(char::is_control, " ");
            tracing::warn!("cannot read {}: {problem}", blank.path.escape_debug());
            Some(Manifest { problem: Some(problem), role: Role::Tooling, ..blank })
        }
    }
}

fn workspace(_: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    manifest.role = Role::Workspace;
    Ok(())
}

impl Manifest {
    /// Whether `name` is one of its dependencies.
    pub fn depends_on(&self, name: &str) -> bool {
        self.dependencies.iter().any(|dependency| dependency.name == name)
    }

    fn add(&mut self, name: impl Into<String>, dev: bool) {
        self.dependencies.push(Dependency { name: name.into(), dev });
    }

    fn has_runtime_dependency(&self) -> bool {
        self.dependencies.iter().any(|dependency| !dependency.dev)
    }

    /// Takes the framework of the first of `packages` that is a dependency.
    fn pick_framework(&mut self, packages: &[(&str, Framework)]) {
        if let Some(&(_, framework)) = packages.iter().find(|(name, _)| self.depends_on(name)) {
            self.framework = framework;
        }
    }
}
