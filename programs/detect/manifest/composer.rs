//! composer.json.

use super::syntax::{self, keys, text};
use super::{Folder, Framework, Manifest, Parsed, Role};

const FRAMEWORKS: &[(&str, Framework)] = &[
    ("roots/wordpress", Framework::Wordpress),
    ("johnpbloch/wordpress", Framework::Wordpress),
    ("laravel/framework", Framework::Laravel),
    ("laravel/lumen-framework", Framework::Laravel),
];

pub(super) fn composer_json(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    let json = syntax::json(source)?;
    manifest.name = text(&json["name"]);
    manifest.description = text(&json["description"]);
    manifest.scripts = keys(&json["scripts"]).map(String::from).collect();
    for (table, dev) in [("require", false), ("require-dev", true)] {
        // A name with no vendor is PHP itself or one of its extensions.
        let packages = keys(&json[table]).filter(|name| name.contains('/'));
        packages.for_each(|name| manifest.add(name, dev));
    }
    manifest.pick_framework(FRAMEWORKS);
    if json["type"].as_str().is_some_and(|kind| kind.starts_with("wordpress-")) {
        manifest.framework = Framework::Wordpress;
    } else if json["require"].is_null() && json["autoload"].is_null() {
        manifest.role = Role::Tooling;
    }
    Ok(())
}
