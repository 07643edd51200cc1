//! The files of a new crate.

use std::path::Path;

use super::{Files, program, require_absent};
use crate::failure::Failure;

pub(super) fn files(root: &Path, module: &str) -> Result<Files, Failure> {
    require_absent(root)?;
    let [preflow, build] = dependencies();
    // Cargo refuses a crate that lies in a workspace and is no member, unless it is a workspace itself.
    let is_nested = root.ancestors().any(|folder| folder.join("Cargo.toml").exists());
    let manifest = format!(
        "[package]\nname = \"{}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n\
         [dependencies]\npreflow = {preflow}\n\n[build-dependencies]\npreflow-build = {build}\n{}",
        module.replace('_', "-"),
        if is_nested { "\n[workspace]\n" } else { "" },
    );
    let main = format!(
        "mod {module};\n\nfn main() -> std::process::ExitCode {{\n    \
         preflow::cli::main(&[&{module}::PROGRAM])\n}}\n"
    );
    let mut files = vec![
        (root.join("Cargo.toml"), manifest),
        (root.join(".gitignore"), "/target\n".to_owned()),
        (root.join("build.rs"), "fn main() {\n    preflow_build::embed(\"src\");\n}\n".to_owned()),
        (root.join("src/main.rs"), main),
    ];
    files.extend(program(&root.join("src"), module, "preflow")?);
    Ok(files)
}

/// `preflow` and `preflow-build` in the repository that this binary was built from, if it is still
/// there, and otherwise by their version.
fn dependencies() -> [String; 2] {
    // In the repository, this crate's folder is inside that of `preflow`.
    let this_crate = Path::new(env!("CARGO_MANIFEST_DIR"));
    let runtime = this_crate.parent().unwrap_or(this_crate);
    let folders = [runtime.to_owned(), runtime.with_file_name("flow-macros").join("compiler")];
    let in_source = folders.iter().all(|folder| folder.join("Cargo.toml").exists());
    folders.map(|folder| match folder.to_str().filter(|_| in_source) {
        // A string of JSON is one of TOML too.
        Some(path) => format!("{{ path = {} }}", serde_json::Value::from(path)),
        None => format!("\"{}\"", env!("CARGO_PKG_VERSION")),
    })
}
