//! Weighs the evidence in each folder, and decides whether the project is one app or a monorepo.

use super::manifest::Role;
use super::survey::{Folder, Survey};
use super::{Framework, landmarks};

/// One reason to think that a folder holds a project of some framework.
#[derive(Clone, Copy)]
pub(super) struct Evidence {
    pub(super) framework: Framework,
    pub(super) role: Role,
}

/// The framework of the root, and the apps below it if it is no app itself.
pub(super) fn project(survey: &Survey) -> (Framework, Vec<(&Folder, Framework)>) {
    let root = weigh(survey, survey.root(), landmarks::in_root(survey.root()));
    if root.role == Role::App {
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

    let is_uniform = apps.iter().all(|&(_, framework)| framework == root.framework);
    (if is_uniform { root.framework } else { Framework::Unknown }, apps)
}

fn weigh(survey: &Survey, folder: &Folder, more: Vec<Evidence>) -> Evidence {
    let declared =
        folder.manifests.iter().map(|m| Evidence { framework: m.framework, role: m.role });
    let best = declared
        .chain(landmarks::in_any_folder(folder))
        .chain(more)
        .max_by_key(|evidence| (evidence.role, evidence.framework.specificity()))
        .unwrap_or(Evidence { framework: Framework::Unknown, role: Role::Tooling });

    // The root of an Android project may leave all mention of Android to its modules.
    let is_android = best.framework == Framework::Java
        && survey.manifests_within(folder).any(|m| m.framework == Framework::Android);
    if is_android { Evidence { framework: Framework::Android, role: Role::App } } else { best }
}
