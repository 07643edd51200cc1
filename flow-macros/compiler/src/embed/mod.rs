//! The build script's half: finds each flow, checks its prompts, and writes them where the macro looks.

pub(crate) mod cfg;
mod clash;
mod files;
mod find;
pub(crate) mod items;
mod manifest;
pub(crate) mod modules;
mod output;
mod prompts;
mod sources;
mod survey;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use self::cfg::Cfg;
use self::clash::same_name;
pub use self::files::Unlisted;
pub use self::find::{Found, may_hold_flow};
use self::output::Output;
pub use self::prompts::{Embedded, Folder};
pub use self::sources::{Disk, Sources};
pub use self::survey::{Notice, Outcome, Survey};
use crate::diagnostic::Code;

/// What the macro of one flow is to include.
struct Source<'a> {
    found: &'a Found,
    text: String,
    clashes: bool,
}

/// Checks and embeds the prompts of every `flow!` under `dir`. Call it from `build.rs`.
///
/// `dir` is relative to the crate's root. A flow's prompts are in the folder `agent/` beside the file
/// that holds it, and partials for all the programs may go in `partials/` under `dir`. Further folders of
/// partials are listed as `partials` under `[package.metadata.preflow]` in Cargo.toml.
///
/// A mistake in a prompt does not stop the build script. It is reported when the crate is compiled,
/// together with any mistake in the flows, so that one build shows them all.
///
/// ```no_run
/// // In build.rs:
/// preflow_build::embed("src");
/// ```
pub fn embed(dir: impl AsRef<Path>) {
    let folder = |variable| std::env::var_os(variable).map(PathBuf::from);
    let lines = match folder("CARGO_MANIFEST_DIR").zip(folder("OUT_DIR")) {
        Some((root, out)) => embed_into(&root, dir.as_ref(), &out),
        None => vec!["cargo::error=preflow_build::embed works only in a build script".to_owned()],
    };
    lines.iter().for_each(|line| println!("{line}"));
}

/// What [`embed`] does for the crate at `root`. It gives the lines to print for cargo.
pub fn embed_into(root: &Path, dir: &Path, out: &Path) -> Vec<String> {
    let mut output = Output::new(out, dir);
    let Survey { watched, notices, flows, outcomes, .. } = Survey::of(root, dir, &Disk);
    // cargo watches all that is under a folder, and so notices a file that comes or goes.
    watched.iter().for_each(|path| output.watch(path));
    for notice in notices {
        match notice {
            Notice::NoFolder(text) => output.error(&text),
            Notice::Unsearched(text) => output.warning(&text),
            Notice::Manifest(line, text) => output.error(&format!("Cargo.toml:{line}: {text}")),
        }
    }
    let mut programs = BTreeMap::<_, Vec<_>>::new();
    for (found, outcome) in flows.iter().zip(outcomes) {
        let clashes = matches!(outcome, Outcome::Clash(_));
        let (text, errors) = match outcome {
            Outcome::Checked(prompts) => {
                let errors = prompts.report(&files::shown(root, &found.file), &mut output);
                (prompts.source(&errors), errors.into_iter().map(|(error, _)| error).collect())
            }
            Outcome::Clash(clash) => (output::refusal(&clash), vec![clash]),
            Outcome::Unchecked => (output::refusal(""), Vec::new()),
        };
        if !found.compiled.flow.has_prompts() {
            // This flow includes nothing, so cargo has to be the one to report a prompt with no task.
            errors.iter().for_each(|error| output.error(error));
            continue;
        }
        let sources = programs.entry(found.name()).or_default();
        // Namesakes include one file, so a clash is reported in the place of all their prompts.
        if clashes {
            sources.clear();
        }
        sources.push(Source { found, text, clashes });
    }
    for (name, sources) in programs {
        output.program(&name, &select(root, &flows, sources));
    }
    output.finish()
}

/// Joins the sources of the flows of one name, so that rustc picks that of the one which it compiles.
fn select(root: &Path, flows: &[Found], mut sources: Vec<Source<'_>>) -> String {
    let name = sources[0].found.name();
    let namesakes = Vec::from_iter(flows.iter().filter(|other| other.name() == name));
    if namesakes.len() == 1 || sources[0].clashes {
        return sources.swap_remove(0).text;
    }
    let (mut arms, mut otherwise) = (String::new(), Cfg::default());
    for Source { found, text, .. } in sources {
        let others = namesakes.iter().filter(|other| !std::ptr::eq(**other, found));
        let alone = others.fold(found.cfg.clone(), |cfg, other| cfg.and(&other.cfg.not()));
        arms += &format!("#[cfg({alone})] {{\n{text}}}\n");
        otherwise = otherwise.and(&alone.not());
    }
    let clash = output::refusal(&same_name(root, &namesakes));
    format!("{{\n{arms}#[cfg({otherwise})] {{\n{clash}}}\n}}\n")
}

/// The variable that tells the macro where a program's prompts are.
pub(crate) fn variable(program: &str) -> String {
    format!("PREFLOW_EMBEDDED_{}", program.replace('-', "_"))
}

/// The error of a flow with prompts that no call of `embed` has found.
pub(crate) fn not_embedded(program: &str) -> String {
    format!(
        "{} the prompts of `{program}` have not been embedded\n\
         help: add `preflow-build` to [build-dependencies], and beside Cargo.toml a build.rs with\n      \
         `fn main() {{ preflow_build::embed(\"src\"); }}`, naming a folder that holds this file",
        Code::NotEmbedded,
    )
}
