//! pubspec.yaml, of Flutter and Dart.

use super::syntax::{self, keys, text};
use super::{Folder, Framework, Manifest, Parsed, Role};

pub(super) fn pubspec(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    let yaml = syntax::yaml(source)?;
    manifest.name = text(&yaml["name"]);
    manifest.description = text(&yaml["description"]);
    keys(&yaml["dependencies"]).for_each(|name| manifest.add(name, false));
    keys(&yaml["dev_dependencies"]).for_each(|name| manifest.add(name, true));
    if manifest.depends_on("flutter") {
        manifest.framework = Framework::Flutter;
    } else {
        manifest.role = Role::Tooling;
    }
    Ok(())
}
