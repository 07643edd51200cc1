//! The files of a new crate.

use std::path::Path;

use super::source::dependencies;
use super::{Files, program, require_absent};
use crate::failure::Failure;

pub(super) fn files(root: &Path, module: &str) -> Result<Files, Failure> {
    require_absent(root)?;
    let binary = std::env::current_exe().unwrap_or_default();
    let [preflow, build] = dependencies(Path::new(env!("CARGO_MANIFEST_DIR")), &binary);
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
