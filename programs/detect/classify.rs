//! Weighs the evidence in each folder, and decides whether the project is one app or a monorepo.

use super::manifest::{Ecosystem, Manifest, Role};
use super::survey::{Folder, Survey};
use super::{Framework, marker_files};

/// How the names start of web frameworks that have no value of their own. An app of one is known by its
/// language, and not by the library that draws its pages.
#[rustfmt::skip]
const SERVERS: &[&str] = &[
    "Microsoft.AspNetCore.", "actix-web", "axum", "cakephp/cakephp", "github.com/gin-gonic/gin",
    "github.com/labstack/echo", "io.ktor:ktor-server", "io.quarkus", "org.springframework", "phoenix",
    "sinatra", "slim/slim", "symfony/framework-bundle",
];

/// One reason to think that a folder holds a project of some framework.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    pub(super) framework: Framework,
    pub(super) role: Role,
}

/// The framework of the root, and the apps below it if it is no app itself.
pub(super) fn project(survey: &Survey) -> (Framework, Vec<(&Folder, Framework)>) {
    let root = weigh(survey, survey.root(), marker_files::in_root(survey.root()));
    let is_loose_page = root.framework == Framework::Web
        && survey.root().manifests.iter().all(|manifest| manifest.role != Role::App);
    if root.role == Role::App && !is_loose_page {
        return (root.framework, Vec::new());
    }

    let mut apps: Vec<(&Folder, Framework)> = Vec::new();
    for folder in &survey.folders[1..] {
        let found = weigh(survey, folder, Vec::new());
        // What lies inside an app, such as the `ios` of a mobile app, is a part of it.
        if found.role == Role::App && !apps.iter().any(|(app, _)| app.holds(folder)) {
            apps.push((folder, found.framework));
        }
    }
    apps.sort_by_key(|&(folder, _)| &folder.path);

    // A site may keep a few scripts or functions below it, and is still a site.
    if root.role == Role::App && apps.iter().all(|&(_, framework)| framework.is_language()) {
        return (root.framework, Vec::new());
    }
    let first = apps.first().map_or(root.framework, |&(_, framework)| framework);
    let is_uniform = apps.iter().all(|&(_, framework)| framework == first);
    (if is_uniform { first } else { Framework::Unknown }, apps)
}

fn is_server(manifest: &Manifest) -> bool {
    let mut names = manifest.dependencies.iter().map(|dependency| &dependency.name);
    manifest.ecosystem != Ecosystem::Npm
        && names.any(|name| SERVERS.iter().any(|server| name.starts_with(server)))
}

fn weigh(survey: &Survey, folder: &Folder, more: Vec<Evidence>) -> Evidence {
    let declared =
        folder.manifests.iter().map(|m| Evidence { framework: m.framework, role: m.role });
    let serves = folder.manifests.iter().any(is_server);
    let best = declared
        .chain(marker_files::in_any_folder(folder))
        .chain(more)
        .filter(|evidence| !(serves && evidence.framework.is_view_library()))
        .max_by_key(|evidence| (evidence.role, evidence.framework.specificity()))
        .unwrap_or(Evidence { framework: Framework::Unknown, role: Role::Tooling });

    // The root of an Android project may leave all mention of Android to its modules.
    let is_android = best.framework == Framework::Java
        && survey.manifests_within(folder).any(|m| m.framework == Framework::Android);
    if is_android { Evidence { framework: Framework::Android, role: Role::App } } else { best }
}
