//! Tells what kind of project a folder holds, from its manifests. It never runs the project's code.
//!
//! [`project`] is the `detect` function of the programs that need such facts: each declares, as its
//! traits, the fields of [`Project`] that it uses.

mod classify;
mod framework;
mod integrations;
mod manifest;
mod marker_files;
mod package_manager;
mod survey;

use std::path::Path;

use anyhow::Context as _;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::framework::Framework;
pub use self::integrations::CallsLlmApi;
use self::integrations::Integrations;
#[doc(hidden)]
pub use self::manifest::{Dependency, Ecosystem, Manifest};
pub use self::package_manager::PackageManager;
use self::survey::Survey;

/// What was found in a folder.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Project {
    /// The most specific framework that the evidence supports.
    pub framework: Framework,
    /// The tool that installs that framework's dependencies.
    pub package_manager: PackageManager,
    /// Whether a PostHog SDK is a dependency, or its snippet is in a page.
    pub has_posthog: bool,
    /// Whether `data_sources` has any entry.
    pub has_data_sources: bool,
    /// The databases and services in use that a data warehouse could import, by name.
    pub data_sources: Vec<String>,
    /// Whether stack traces need source maps or debug symbols to be readable.
    pub uploads_symbols: bool,
    /// Whether the project calls a language model.
    pub calls_llm_api: CallsLlmApi,
    /// The apps of a monorepo. Empty when the folder is itself an app.
    pub apps: Vec<App>,
    /// Every manifest that was found, shallowest first.
    #[doc(hidden)]
    pub manifests: Vec<Manifest>,
}

/// One app of a monorepo.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct App {
    /// Its folder, relative to the project's, with `/` between the parts.
    pub path: String,
    /// The most specific framework that the evidence supports.
    pub framework: Framework,
    /// The tool that installs its dependencies.
    pub package_manager: PackageManager,
    /// Whether a PostHog SDK is one of its dependencies.
    pub has_posthog: bool,
}

/// Detects the project in `dir`.
///
/// A manifest that cannot be read or parsed gives a `tracing` warning, and the other evidence still
/// counts. The only error is a `dir` that cannot be listed.
pub fn project(dir: &Path) -> anyhow::Result<Project> {
    let survey =
        Survey::of(dir).with_context(|| format!("cannot list the folder {}", dir.display()))?;
    let (framework, app_folders) = classify::project(&survey);
    let apps: Vec<App> = app_folders
        .into_iter()
        .map(|(folder, framework)| App {
            path: folder.path.clone(),
            framework,
            package_manager: PackageManager::of(framework, folder),
            has_posthog: survey.manifests_within(folder).any(integrations::names_posthog),
        })
        .collect();

    let package_manager = match PackageManager::of(framework, survey.root()) {
        PackageManager::Unknown => PackageManager::shared_by(&apps),
        found => found,
    };
    let Integrations { has_posthog, data_sources, calls_llm_api } = Integrations::of(&survey);
    Ok(Project {
        framework,
        package_manager,
        has_posthog,
        has_data_sources: !data_sources.is_empty(),
        data_sources: data_sources.into_iter().map(String::from).collect(),
        uploads_symbols: framework.uploads_symbols()
            || apps.iter().any(|app| app.framework.uploads_symbols()),
        calls_llm_api,
        apps,
        manifests: survey.folders.into_iter().flat_map(|folder| folder.manifests).collect(),
    })
}
