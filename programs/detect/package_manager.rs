//! Finds the tool that installs a project's dependencies, from what it declares and its lock files.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::survey::Folder;
use super::{App, Ecosystem, Framework};

/// The tool that installs a project's dependencies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant is a product's name")]
#[non_exhaustive]
pub enum PackageManager {
    Npm,
    Pnpm,
    Yarn,
    Bun,
    Deno,
    Pip,
    Uv,
    Poetry,
    Pipenv,
    Pdm,
    Conda,
    Bundler,
    Composer,
    Gradle,
    Maven,
    Spm,
    Cocoapods,
    Pub,
    Nuget,
    Mix,
    Go,
    Cargo,
    #[default]
    Unknown,
}

/// npm's comes last: one stray `npm install` leaves it in a project that uses another tool.
const JAVASCRIPT_LOCKS: &[(&str, PackageManager)] = &[
    ("pnpm-lock.yaml", PackageManager::Pnpm),
    ("pnpm-workspace.yaml", PackageManager::Pnpm),
    ("bun.lock", PackageManager::Bun),
    ("bun.lockb", PackageManager::Bun),
    ("yarn.lock", PackageManager::Yarn),
    ("deno.lock", PackageManager::Deno),
    ("package-lock.json", PackageManager::Npm),
];

const PYTHON_LOCKS: &[(&str, PackageManager)] = &[
    ("uv.lock", PackageManager::Uv),
    ("poetry.lock", PackageManager::Poetry),
    ("pdm.lock", PackageManager::Pdm),
    ("Pipfile.lock", PackageManager::Pipenv),
];

impl PackageManager {
    /// Its name as people write it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Pnpm => "pnpm",
            Self::Yarn => "Yarn",
            Self::Bun => "Bun",
            Self::Deno => "Deno",
            Self::Pip => "pip",
            Self::Uv => "uv",
            Self::Poetry => "Poetry",
            Self::Pipenv => "Pipenv",
            Self::Pdm => "PDM",
            Self::Conda => "conda",
            Self::Bundler => "Bundler",
            Self::Composer => "Composer",
            Self::Gradle => "Gradle",
            Self::Maven => "Maven",
            Self::Spm => "Swift Package Manager",
            Self::Cocoapods => "CocoaPods",
            Self::Pub => "pub",
            Self::Nuget => "NuGet",
            Self::Mix => "Mix",
            Self::Go => "Go modules",
            Self::Cargo => "Cargo",
            Self::Unknown => "unknown",
        }
    }

    /// The package manager of the `framework` app in `folder`.
    pub(super) fn of(framework: Framework, folder: &Folder) -> Self {
        let ecosystems = ecosystems(framework);
        let manifests = || folder.manifests.iter();
        let Some(&ecosystem) =
            ecosystems.iter().find(|&&wanted| manifests().any(|m| m.ecosystem == wanted))
        else {
            return Self::Unknown;
        };
        let declared =
            manifests().filter(|m| m.ecosystem == ecosystem).find_map(|m| m.package_manager);
        match ecosystem {
            Ecosystem::Npm => {
                declared.or_else(|| locked(&folder.location, JAVASCRIPT_LOCKS)).unwrap_or(Self::Npm)
            }
            Ecosystem::Pypi => {
                locked(&folder.location, PYTHON_LOCKS).or(declared).unwrap_or(Self::Pip)
            }
            Ecosystem::Rubygems => Self::Bundler,
            Ecosystem::Composer => Self::Composer,
            Ecosystem::Gradle => Self::Gradle,
            Ecosystem::Maven => Self::Maven,
            Ecosystem::Swift => Self::Spm,
            Ecosystem::Cocoapods => Self::Cocoapods,
            Ecosystem::Pub => Self::Pub,
            Ecosystem::Nuget => Self::Nuget,
            Ecosystem::Hex => Self::Mix,
            Ecosystem::Go => Self::Go,
            Ecosystem::Cargo => Self::Cargo,
        }
    }

    /// The package manager that all of `apps` use, if there is one.
    pub(super) fn shared_by(apps: &[App]) -> Self {
        let mut managers = apps.iter().map(|app| app.package_manager);
        managers.next().filter(|&first| managers.all(|other| other == first)).unwrap_or_default()
    }
}

/// Where an app of `framework` gets its dependencies, likeliest first.
fn ecosystems(framework: Framework) -> &'static [Ecosystem] {
    use Framework::*;
    match framework {
        Nextjs | Nuxt | Sveltekit | Astro | Angular | Vue | React | ReactRouter
        | TanstackRouter | TanstackStart | ReactNative | Node | Web => &[Ecosystem::Npm],
        Django | Flask | Fastapi | Python => &[Ecosystem::Pypi],
        Rails | Ruby => &[Ecosystem::Rubygems],
        Laravel | Wordpress | Php => &[Ecosystem::Composer],
        Android | Java => &[Ecosystem::Gradle, Ecosystem::Maven],
        Swift => &[Ecosystem::Cocoapods, Ecosystem::Swift],
        Flutter => &[Ecosystem::Pub],
        Dotnet => &[Ecosystem::Nuget],
        Elixir => &[Ecosystem::Hex],
        Go => &[Ecosystem::Go],
        Rust => &[Ecosystem::Cargo],
        // The root of a monorepo of several frameworks.
        Unknown => &[Ecosystem::Npm, Ecosystem::Pypi],
    }
}

/// A workspace keeps one lock file for all its members, so the search goes up to the repository's
/// root. Outside a repository it stops at the depth of `apps/group/name`.
fn locked(dir: &Path, locks: &[(&str, PackageManager)]) -> Option<PackageManager> {
    for dir in dir.ancestors().take(4) {
        if let Some(&(_, manager)) = locks.iter().find(|(name, _)| dir.join(name).is_file()) {
            return Some(manager);
        }
        if dir.join(".git").exists() {
            break;
        }
    }
    None
}
