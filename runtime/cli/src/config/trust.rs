//! The folders whose `preflow.toml` the user has allowed. A config can name commands and replace
//! prompts, so one that came with a stranger's project is not loaded until it is trusted.

use std::fs::OpenOptions;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use preflow_engine::sys::platform::quote;

use super::PROJECT_FILE;
use crate::failure::Failure;
use crate::home::Home;
use crate::terminal::output;

/// In the home folder, with one folder a line.
const LIST_FILE: &str = "trusted";

/// Adds a folder to the list, or removes it.
pub(crate) fn set(home: &Home, dir: &Path, trusted: bool) -> Result<(), Failure> {
    let list = home.create()?.join(LIST_FILE);
    edit(&list, &entry(dir), trusted)
        .map_err(|why| Failure::failed(format!("cannot write {}: {why}", list.display())))
}

/// Rejects a folder that is not on the list. `dir` is canonical.
pub(super) fn require(home: &Home, dir: &Path) -> Result<(), Failure> {
    let list = home.path().join(LIST_FILE);
    let trusted = match std::fs::read_to_string(&list) {
        Err(why) if why.kind() == io::ErrorKind::NotFound => String::new(),
        read => {
            read.map_err(|why| Failure::usage(format!("cannot read {}: {why}", list.display())))?
        }
    };
    if trusted.lines().any(|line| line == entry(dir)) {
        return Ok(());
    }
    let (command, folder) = (output::command_name(), quote(&dir.to_string_lossy()));
    let file = dir.join(PROJECT_FILE);
    Err(Failure::usage(format!(
        "{} is not trusted, and a config can name commands and replace prompts",
        file.display()
    ))
    .with_help(format!("read it, and then run `{command} trust {folder}` or pass it to --config")))
}

/// Escaped, so that no two folders share a line and no folder takes two.
fn entry(dir: &Path) -> String {
    dir.as_os_str().as_encoded_bytes().escape_ascii().to_string()
}

fn edit(list: &Path, entry: &str, keep: bool) -> io::Result<()> {
    let mut file =
        OpenOptions::new().read(true).write(true).create(true).truncate(false).open(list)?;
    file.lock()?;
    let mut before = String::new();
    file.read_to_string(&mut before)?;
    let entries = before.lines().filter(|line| *line != entry).chain(keep.then_some(entry));
    let after: String = entries.flat_map(|entry| [entry, "\n"]).collect();
    file.rewind()?;
    file.write_all(after.as_bytes())?;
    file.set_len(after.len() as u64)
}
