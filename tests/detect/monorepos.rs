//! Repositories with no app at the root.

use preflow_programs::detect::{self, Framework as F, PackageManager as P, Project};

use crate::{detect, package, tree};

fn apps(project: &Project) -> Vec<(&str, F)> {
    project.apps.iter().map(|app| (app.path.as_str(), app.framework)).collect()
}

#[test]
fn a_workspace_lists_its_apps() {
    let project = detect(&[
        ("package.json", r#"{"private": true, "devDependencies": {"turbo": "2", "react": "19"}}"#),
        ("pnpm-workspace.yaml", "packages: ['apps/*']"),
        ("apps/web/package.json", &package(&["next", "posthog-js"])),
        ("apps/web-admin/package.json", &package(&["vue"])),
        ("apps/docs/package.json", &package(&["astro"])),
        ("apps/mobile/package.json", &package(&["expo"])),
        ("apps/mobile/android/build.gradle", "android { }"),
        ("packages/lint/package.json", r#"{"devDependencies": {"eslint": "9"}}"#),
        ("services/billing/api/requirements.txt", "fastapi"),
    ]);
    assert_eq!((project.framework, project.package_manager), (F::Unknown, P::Pnpm));
    assert_eq!(
        apps(&project),
        [
            ("apps/docs", F::Astro),
            ("apps/mobile", F::ReactNative),
            ("apps/web", F::Nextjs),
            ("apps/web-admin", F::Vue),
            ("services/billing/api", F::Fastapi),
        ]
    );
    let with_posthog: Vec<_> = project.apps.iter().filter(|app| app.has_posthog).collect();
    assert_eq!(with_posthog.len(), 1);
    assert_eq!((&*with_posthog[0].path, with_posthog[0].package_manager), ("apps/web", P::Pnpm));
    assert!(project.has_posthog && project.uploads_symbols);
}

#[test]
fn apps_need_no_workspace() {
    let project = detect(&[
        ("package.json", r#"{"main": "index.js", "devDependencies": {"husky": "9"}}"#),
        ("backend/manage.py", "from django.core.management import execute_from_command_line"),
        ("frontend/package.json", &package(&["react"])),
    ]);
    assert_eq!(project.framework, F::Unknown);
    assert_eq!(apps(&project), [("backend", F::Django), ("frontend", F::React)]);
}

#[test]
fn a_workspace_of_one_kind_has_that_framework() {
    let project = detect(&[
        ("Cargo.toml", "[workspace]\nmembers = ['crates/*']"),
        ("crates/cli/Cargo.toml", "[package]\nname = 'cli'"),
    ]);
    assert_eq!((project.framework, project.package_manager), (F::Rust, P::Cargo));
    assert_eq!(apps(&project), [("crates/cli", F::Rust)]);

    let project = detect(&[("Shop.sln", ""), ("src/Api/Api.csproj", "<Project/>")]);
    assert_eq!((project.framework, project.package_manager), (F::Dotnet, P::Nuget));
}

#[test]
fn a_member_uses_its_workspaces_package_manager() {
    let dir = tree(&[("yarn.lock", ""), ("apps/web/package.json", &package(&["next"]))]);
    let project = detect::project(&dir.path().join("apps/web")).unwrap();
    assert_eq!((project.framework, project.package_manager), (F::Nextjs, P::Yarn));
}

#[test]
fn dependency_and_build_folders_are_never_entered() {
    let app = package(&["next"]);
    let project = detect(&[
        ("node_modules/a/package.json", &app),
        ("vendor/b/package.json", &app),
        ("site/dist/package.json", &app),
        (".next/package.json", &app),
        ("py312/pyvenv.cfg", ""),
        ("py312/share/package.json", &app),
    ]);
    assert_eq!(project, Project::default());
}

#[test]
fn a_stray_page_does_not_hide_the_apps_below_it() {
    let project = detect(&[("index.html", "<p>Hi"), ("app/package.json", &package(&["next"]))]);
    assert_eq!((project.framework, apps(&project)), (F::Nextjs, vec![("app", F::Nextjs)]));

    let site = detect(&[("index.html", "<p>Hi"), ("tools/requirements.txt", "requests")]);
    assert_eq!((site.framework, apps(&site)), (F::Web, vec![]));
}
