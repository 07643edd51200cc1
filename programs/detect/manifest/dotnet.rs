//! The project files of C#, F# and Visual Basic.

use super::{Folder, Manifest, Parsed, syntax};

pub(super) fn project_file(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    let document = syntax::xml(source)?;
    let references = document.descendants().filter(|n| n.tag_name().name() == "PackageReference");
    for name in references.filter_map(|reference| reference.attribute("Include")) {
        manifest.add(name, false);
    }
    Ok(())
}
