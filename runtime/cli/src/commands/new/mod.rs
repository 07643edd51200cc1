//! `new`: a program that builds and runs as it is, in this crate or in a new one.

mod binaries;
mod existing_crate;
mod new_crate;
mod source;

use std::fs;
use std::path::{Path, PathBuf};

use crate::failure::{CommandResult, Exit, Failure};
use crate::home;
use crate::terminal::{output, sanitize};

/// Rust's keywords, and the names that a module or a crate beside preflow cannot take.
const RESERVED: &str = "abstract alloc as async await become box break build const continue core crate \
    deps do dyn else enum examples extern false final fn for gen if impl in incremental let lib loop \
    macro main match mod move mut override partials preflow preflow_build priv proc_macro pub ref \
    return self static std struct super test trait true try type typeof unsafe unsized use virtual \
    where while yield";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The program's name, such as release-notes
    #[arg(value_parser = module_name)]
    name: String,
    /// Make a new crate for it, in a folder of that name
    #[arg(long = "crate")]
    new_crate: bool,
}

fn module_name(name: &str) -> Result<String, &'static str> {
    let module = name.replace('-', "_");
    let is_word = |word: &str| {
        !word.is_empty() && word.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    };
    if !module.starts_with(|c: char| c.is_ascii_lowercase()) || !module.split('_').all(is_word) {
        Err("a name is words of small letters and digits, joined by `-`, and starts with a letter")
    } else if RESERVED.split(' ').any(|word| word == module) {
        Err("that name is reserved")
    } else {
        Ok(module)
    }
}

/// Files to write, all worked out before the first is written.
type Files = Vec<(PathBuf, String)>;

pub(super) fn run(args: &Args) -> CommandResult {
    let (module, here) = (&args.name, home::absolute(Path::new("."))?);
    let name = module.replace('_', "-");
    let (files, cargo_run) = if args.new_crate {
        (new_crate::files(&here.join(&name), module)?, "cargo run".to_owned())
    } else {
        existing_crate::files(&here, module)?
    };
    for (path, text) in files {
        let verb = if path.exists() { "changed" } else { "created" };
        let written =
            path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, text));
        let shown = path.strip_prefix(&here).unwrap_or(&path).display();
        written.map_err(|why| Failure::failed(format!("cannot write {shown}: {why}")))?;
        output::note(&sanitize::line(&format!("{verb} {shown}")));
    }
    let cargo_run = sanitize::line(&cargo_run);
    let enter = if args.new_crate { format!("cd {name} && ") } else { String::new() };
    output::note(&format!(
        "to run it: {enter}{cargo_run} -- run {name}\n\
         to see what its agent would be sent: {cargo_run} -- run {name} --flag polish=true --dry-run"
    ));
    Ok(Exit::Done)
}

/// The program's own files. `preflow` is what the crate calls this one.
fn program(embedded: &Path, module: &str, preflow: &str) -> Result<Files, Failure> {
    let folder = embedded.join(module);
    require_absent(&folder)?;
    require_absent(&folder.with_extension("rs"))?;
    let source =
        include_str!("program.rs.in").replace("$MODULE", module).replace("$PREFLOW", preflow);
    let prompt = include_str!("polish.md").to_owned();
    Ok(vec![(folder.join("mod.rs"), source), (folder.join("agent/polish.md"), prompt)])
}

fn require_absent(path: &Path) -> Result<(), Failure> {
    match path.symlink_metadata() {
        Ok(_) => Err(Failure::usage(format!("{} exists already", path.display()))),
        Err(_) => Ok(()),
    }
}
