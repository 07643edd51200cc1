//! package.json and deno.json.

use super::syntax::{self, entries, keys, text};
use super::{Folder, Framework, Manifest, PackageManager, Parsed, Role};

/// Most specific first: a Next.js app depends on React too.
const FRAMEWORKS: &[(&str, Framework)] = &[
    ("expo", Framework::ReactNative),
    ("next", Framework::Nextjs),
    ("nuxt", Framework::Nuxt),
    ("@sveltejs/kit", Framework::Sveltekit),
    ("astro", Framework::Astro),
    ("react-native", Framework::ReactNative),
    ("@tanstack/react-start", Framework::TanstackStart),
    ("@tanstack/start", Framework::TanstackStart),
    ("@angular/core", Framework::Angular),
    ("@tanstack/react-router", Framework::TanstackRouter),
    ("@remix-run/react", Framework::ReactRouter),
    ("react-router", Framework::ReactRouter),
    ("react-router-dom", Framework::ReactRouter),
    ("vue", Framework::Vue),
    ("react", Framework::React),
];

const SERVERS: &[&str] = &["express", "fastify", "koa", "hono", "@hapi/hapi", "@nestjs/core"];
const BROWSER_LIBRARIES: &[&str] = &["svelte", "solid-js", "preact", "lit", "@11ty/eleventy"];
const WORKSPACE_FILES: &[&str] = &["pnpm-workspace.yaml", "lerna.json", "nx.json", "turbo.json"];

pub(super) fn package_json(source: &str, folder: &Folder, manifest: &mut Manifest) -> Parsed {
    let json = syntax::json(source)?;
    manifest.name = text(&json["name"]);
    manifest.description = text(&json["description"]);
    manifest.scripts = entries(&json["scripts"])
        .filter(|(_, command)| !command.as_str().is_some_and(is_placeholder))
        .map(|(name, _)| name.to_owned())
        .collect();
    for table in ["dependencies", "peerDependencies", "optionalDependencies", "devDependencies"] {
        keys(&json[table]).for_each(|name| manifest.add(name, table == "devDependencies"));
    }
    manifest.package_manager = json["packageManager"].as_str().and_then(package_manager);
    settle_framework(folder, manifest);

    let gathers =
        !json["workspaces"].is_null() || WORKSPACE_FILES.iter().any(|name| folder.has_file(name));
    let has_source = ["src", "app", "pages"].iter().any(|name| folder.has_folder(name));
    let has_entry = ["main", "bin", "exports"].iter().any(|field| !json[field].is_null())
        || manifest.scripts.iter().any(|script| script == "start");
    let is_app = manifest.framework != Framework::Node || manifest.has_runtime_dependency();
    manifest.role = if gathers && !(has_source && is_app) {
        Role::Workspace
    } else if is_app || (has_entry && has_own_code(folder)) {
        Role::App
    } else {
        Role::Tooling
    };
    Ok(())
}

pub(super) fn deno_json(source: &str, folder: &Folder, manifest: &mut Manifest) -> Parsed {
    let json = syntax::json(source)?;
    manifest.name = text(&json["name"]);
    manifest.scripts = keys(&json["tasks"]).map(String::from).collect();
    keys(&json["imports"]).for_each(|name| manifest.add(name, false));
    manifest.package_manager = Some(PackageManager::Deno);
    settle_framework(folder, manifest);
    if !json["workspace"].is_null() {
        manifest.role = Role::Workspace;
    }
    Ok(())
}

fn settle_framework(folder: &Folder, manifest: &mut Manifest) {
    let uses_any = |packages: &[&str]| packages.iter().any(|name| manifest.depends_on(name));
    if !uses_any(SERVERS) && (uses_any(BROWSER_LIBRARIES) || folder.has_file("index.html")) {
        manifest.framework = Framework::Web;
    }
    manifest.pick_framework(FRAMEWORKS);
}

/// `npm init` writes a `main` whether or not there is any code.
fn has_own_code(folder: &Folder) -> bool {
    let is_code = |name: &String| {
        [".js", ".mjs", ".cjs", ".ts"].iter().any(|end| name.ends_with(end))
            && !name.contains(".config.")
            && !name.starts_with('.')
    };
    folder.files.iter().any(is_code) || ["src", "lib", "bin"].iter().any(|n| folder.has_folder(n))
}

/// What `npm init` writes for `test`.
fn is_placeholder(command: &str) -> bool {
    command.contains("no test specified")
}

fn package_manager(declared: &str) -> Option<PackageManager> {
    match declared.split('@').next()? {
        "npm" => Some(PackageManager::Npm),
        "pnpm" => Some(PackageManager::Pnpm),
        "yarn" => Some(PackageManager::Yarn),
        "bun" => Some(PackageManager::Bun),
        _ => None,
    }
}
