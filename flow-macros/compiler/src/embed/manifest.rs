//! The folders of partials that a crate lists in its manifest.

use std::path::{Path, PathBuf};

use toml_span::{Span, Value};

const EXAMPLE: &str = "write it like `partials = [\"../prompts/partials\"]`";

/// The `partials` of `[package.metadata.preflow]`, each from the crate's root. An error is a line and a message.
pub(super) fn partials(root: &Path) -> Result<Vec<PathBuf>, (usize, String)> {
    let text = std::fs::read_to_string(root.join("Cargo.toml")).unwrap_or_default();
    let text = preflow_prompt::strip_bom(&text);
    if !text.contains("metadata") {
        return Ok(Vec::new());
    }
    let refuse = |span: Span, why: &str, help: &str| {
        let line = text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
        (line, format!("{why}\nhelp: {help}"))
    };
    let manifest = match toml_span::parse(text) {
        Ok(manifest) => manifest,
        // Cargo may come to accept more than this parser does, which must not stop a crate that lists nothing.
        Err(_) if !text.contains("partial") => return Ok(Vec::new()),
        Err(error) => {
            let why = format!("preflow cannot read this: {error}");
            return Err(refuse(error.span, &why, "write it as TOML 1.1"));
        }
    };
    let settings = manifest.pointer("/package/metadata/preflow").and_then(Value::as_table);
    let mut folders = Vec::new();
    for (key, value) in settings.into_iter().flatten() {
        if key.name != "partials" {
            if preflow_prompt::nearest(&key.name, ["partials"]).is_some() {
                let why = format!("preflow has no setting `{}`", key.name);
                return Err(refuse(key.span, &why, "did you mean `partials`?"));
            }
            continue;
        }
        let wrong =
            |value: &Value<'_>| refuse(value.span, "`partials` is a list of folders", EXAMPLE);
        for entry in value.as_array().ok_or_else(|| wrong(value))? {
            let folder = entry.as_str().ok_or_else(|| wrong(entry))?;
            if !root.join(folder).is_dir() {
                let why = format!("`partials` lists {folder:?}, which is no folder");
                return Err(refuse(
                    entry.span,
                    &why,
                    "give its path from the folder of Cargo.toml",
                ));
            }
            folders.push(folder.into());
        }
    }
    Ok(folders)
}
