//! Evidence from files that are no manifests: a framework's own config, a WordPress header, and the
//! loose files of a project that declares nothing.

use super::Framework;
use super::classify::Evidence;
use super::manifest::Role;
use super::survey::Folder;
use crate::text_file;

/// WordPress itself looks no further into a file for its header.
const HEADER_BYTES: u64 = 8 << 10;
const MAX_PLUGIN_FILES: usize = 50;

/// The evidence that the names in `folder` give.
pub(super) fn in_any_folder(folder: &Folder) -> impl Iterator<Item = Evidence> {
    let by_file = folder.files.iter().filter_map(|name| match name.rsplit_once('.') {
        Some(("next.config", _)) => Some(Framework::Nextjs),
        Some(("nuxt.config", _)) => Some(Framework::Nuxt),
        Some(("astro.config", _)) => Some(Framework::Astro),
        Some(("angular", "json")) => Some(Framework::Angular),
        Some(("manage", "py")) if mentions(folder, name, "django") => Some(Framework::Django),
        Some(("wp-config" | "wp-load", "php")) => Some(Framework::Wordpress),
        Some(("config", "ru")) if mentions(folder, name, "Rails.application") => {
            Some(Framework::Rails)
        }
        None if name == "artisan" => Some(Framework::Laravel),
        _ => None,
    });
    by_file.chain(folder.has_folder("wp-content").then_some(Framework::Wordpress)).map(app)
}

/// Evidence that is too weak, or too slow to gather, for any folder but the one that was asked about.
pub(super) fn in_root(root: &Folder) -> Vec<Evidence> {
    let has_manifest = root.manifests.iter().any(|manifest| manifest.role == Role::App);
    let loose = root.files.iter().filter_map(|name| language_of(name));
    let mut found: Vec<Evidence> =
        loose.map(|framework| Evidence { framework, role: Role::Tooling }).collect();

    found.extend(has_wordpress_header(root).then_some(app(Framework::Wordpress)));
    found.extend(root.has_file("index.html").then_some(app(Framework::Web)));
    if !has_manifest {
        found.extend(root.has_file("index.php").then_some(app(Framework::Php)));
        found.extend(imported_python_framework(root).map(app));
        if root.location.join("public/index.html").is_file() {
            found.push(Evidence { framework: Framework::Web, role: Role::Tooling });
        }
    }
    found
}

fn app(framework: Framework) -> Evidence {
    Evidence { framework, role: Role::App }
}

fn language_of(file: &str) -> Option<Framework> {
    Some(match file.rsplit_once('.')?.1 {
        "html" | "htm" => Framework::Web,
        "py" => Framework::Python,
        "rb" => Framework::Ruby,
        "php" => Framework::Php,
        "go" => Framework::Go,
        "js" | "mjs" | "cjs" | "ts" => Framework::Node,
        _ => return None,
    })
}

fn start_of(folder: &Folder, file: &str) -> String {
    text_file::read_start(&folder.location.join(file), HEADER_BYTES).unwrap_or_default()
}

fn mentions(folder: &Folder, file: &str, text: &str) -> bool {
    start_of(folder, file).contains(text)
}

/// A plugin names itself in a comment of one PHP file, and a theme in its style sheet.
fn has_wordpress_header(root: &Folder) -> bool {
    let has_field = |file: &str, field: &str| {
        start_of(root, file).to_ascii_lowercase().lines().any(|line| {
            let line = line.trim_start_matches("<?php");
            line.trim_start_matches([' ', '\t', '/', '*', '#', '@']).starts_with(field)
        })
    };
    let php_files = root.files.iter().filter(|name| name.ends_with(".php"));
    has_field("style.css", "theme name:")
        || php_files.take(MAX_PLUGIN_FILES).any(|file| has_field(file, "plugin name:"))
}

fn imported_python_framework(root: &Folder) -> Option<Framework> {
    ["app.py", "main.py", "server.py", "wsgi.py", "asgi.py"].iter().find_map(|file| {
        start_of(root, file).lines().find_map(|line| {
            let module = line.strip_prefix("from ").or_else(|| line.strip_prefix("import "))?;
            match module.split([' ', '.', ',']).next()? {
                "django" => Some(Framework::Django),
                "fastapi" => Some(Framework::Fastapi),
                "flask" => Some(Framework::Flask),
                _ => None,
            }
        })
    })
}
