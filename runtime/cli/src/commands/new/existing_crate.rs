//! The files that add a program to a crate that exists.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::binaries::Binaries;
use super::{Files, program};
use crate::document::Document;
use crate::failure::Failure;
use crate::terminal::output;

const PROGRAM_LIST: &str = "cli::main(&[";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    package: Named,
    lib: Named,
    dependencies: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
struct Named {
    name: Option<String>,
}

/// The files, and the command that runs the binary which gains the program.
pub(super) fn files(here: &Path, module: &str) -> Result<(Files, String), Failure> {
    let error = |why: &str| Failure::usage(why).with_help("--crate makes a new crate");
    let root = here.ancestors().find(|folder| folder.join("Cargo.toml").exists());
    let root = root.ok_or_else(|| error("there is no Cargo.toml here or above"))?;
    let document = Document::read(&root.join("Cargo.toml"))?;
    let (manifest, binaries): (Manifest, Binaries) = (document.parse()?, document.parse()?);
    let embedded = embedded_folder(root).ok_or_else(|| {
        error("this crate embeds no prompts: its build.rs must call preflow_build::embed(\"src\")")
    })?;
    let renamed = manifest.dependencies.iter().find(|(_, source)| source["package"] == "preflow");
    let preflow = renamed.map_or("preflow", |(name, _)| name).replace('-', "_");
    let mut files = program(&embedded, module, &preflow)?;

    let read = |name| fs::read_to_string(embedded.join(name)).ok();
    let (mut main, mut path) = (read("main.rs"), format!("{module}::PROGRAM"));
    match (read("lib.rs"), manifest.lib.name.or(manifest.package.name), &mut main) {
        (Some(lib), Some(name), _) => {
            files.push((embedded.join("lib.rs"), declare(&lib, &format!("pub mod {module};"))));
            path = format!("{}::{path}", name.replace('-', "_"));
        }
        (.., Some(main)) => *main = declare(main, &format!("mod {module};")),
        _ => output::warn(&format!("found no lib.rs or main.rs; declare `mod {module};` yourself")),
    }
    let listed = main.as_deref().and_then(|main| add_to_program_list(main, &path));
    if listed.is_none() {
        output::warn(&format!("found no `{PROGRAM_LIST}…])`; pass it `&{path}` yourself"));
    }
    files.extend(listed.or(main).map(|main| (embedded.join("main.rs"), main)));
    Ok((files, binaries.cargo_run(root, &embedded.join("main.rs"))))
}

fn embedded_folder(root: &Path) -> Option<PathBuf> {
    let script = fs::read_to_string(root.join("build.rs")).ok()?;
    Some(root.join(script.split_once("embed(\"")?.1.split_once('"')?.0))
}

/// Adds a declaration after the last one of a module, or else at the end.
fn declare(source: &str, declaration: &str) -> String {
    let end = if source.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<_> = source.lines().collect();
    let declares =
        |line: &&str| line.trim_start_matches("pub ").starts_with("mod ") && line.ends_with(';');
    lines
        .insert(lines.iter().rposition(declares).map_or(lines.len(), |last| last + 1), declaration);
    lines.join(end) + end
}

/// Puts a program first in the list that the binary passes to the command line.
fn add_to_program_list(main: &str, path: &str) -> Option<String> {
    let (before, list) = main.split_at(main.find(PROGRAM_LIST)? + PROGRAM_LIST.len());
    let gap = &list[..list.len() - list.trim_start().len()];
    let comma = match list.chars().next()? {
        ']' => "",
        _ if gap.is_empty() => ", ",
        _ => ",",
    };
    Some(format!("{before}{gap}&{path}{comma}{list}"))
}
