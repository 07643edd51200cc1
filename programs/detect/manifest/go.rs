//! go.mod.

use super::{Folder, Manifest, Parsed};

pub(super) fn go_mod(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    let mut block = None;
    for line in source.lines() {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let words: Vec<&str> = code.split_whitespace().map(|w| w.trim_matches('"')).collect();
        match (block, words.as_slice()) {
            (None, ["module", name]) => manifest.name = Some((*name).to_owned()),
            (None, [directive, "("]) => block = Some(*directive),
            (Some(_), [")"]) => block = None,
            (None, ["require", module, _]) | (Some("require"), [module, _])
                if !comment.trim_start().starts_with("indirect") =>
            {
                manifest.add(*module, false);
            }
            _ => {}
        }
    }
    if manifest.name.is_none() {
        return Err("it has no `module` line".to_owned());
    }
    Ok(())
}
