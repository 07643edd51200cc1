//! The tools that read and change one file.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use preflow_engine::agent::REDACTED;
use preflow_prompt::{Capability, Unmarked, decode_text};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{MAX_OUTPUT_BYTES, Output, relative_path, truncate_line};
use crate::toolbox::Permissions;

/// The largest file that is read, searched or edited.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// Held from a change's check to its end, so that no other task's change comes between them.
static WRITE_LOCK: Mutex<()> = Mutex::new(());

/// Reads a text file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Read {
    /// Relative to the task's folder.
    path: String,
    /// The first line to read, from 1.
    offset: Option<usize>,
    /// How many lines to read.
    limit: Option<usize>,
}

/// Creates a file, or replaces one that you have read.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Write {
    /// Relative to the task's folder.
    path: String,
    /// The file's whole text.
    content: String,
}

/// Replaces a piece of text in a file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Edit {
    /// Relative to the task's folder.
    path: String,
    /// The exact text to replace. It must occur once, unless `all` is true.
    old: String,
    /// What to put in its place.
    new: String,
    /// Whether to replace every occurrence.
    all: Option<bool>,
}

/// One attempt's view of the files.
pub(super) struct Files {
    permissions: Arc<Permissions>,
    /// A hash of each file as the model last saw it.
    seen: Mutex<HashMap<PathBuf, u64>>,
}

impl Files {
    pub(super) fn new(permissions: Arc<Permissions>) -> Self {
        Self { permissions, seen: Mutex::default() }
    }

    pub(super) fn read(&self, Read { path, offset, limit }: Read) -> Output {
        let file = self.permissions.check_file(Capability::Read, relative_path(&path)?)?;
        let bytes = load(&file).map_err(|error| format!("{path}: {error}"))?;
        let text = as_text(&bytes).ok_or_else(|| format!("{path} is not a text file"))?;
        lock(&self.seen).insert(file, hash(&bytes));
        page(&text, offset.unwrap_or(1).max(1), limit.unwrap_or(usize::MAX).max(1))
    }

    pub(super) fn write(&self, Write { path, content }: Write) -> Output {
        self.change(Capability::Write, &path, |old, was_read| match old {
            Some(_) if !was_read => Err(format!("{path} exists: read it before you replace it")),
            _ => Ok(content),
        })
    }

    pub(super) fn edit(&self, edit: Edit) -> Output {
        let path = &edit.path;
        self.change(Capability::Edit, path, |old, _| {
            let old = old.ok_or_else(|| format!("{path} does not exist"))?;
            edit.apply(str::from_utf8(old).map_err(|_| format!("{path} is not UTF-8 text"))?)
        })
    }

    /// Replaces a file by the result of `make`, which is given its bytes and whether the model has read them.
    fn change(
        &self,
        capability: Capability,
        path: &str,
        make: impl FnOnce(Option<&[u8]>, bool) -> Output,
    ) -> Output {
        let _guard = lock(&WRITE_LOCK);
        let file = self.permissions.check_file(capability, relative_path(path)?)?;
        let old = match load(&file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            loaded => Some(loaded.map_err(|error| format!("{path}: {error}"))?),
        };
        let mut seen = lock(&self.seen);
        let was_read = seen.contains_key(&file);
        if old
            .as_deref()
            .is_some_and(|old| seen.get(&file).is_some_and(|&known| known != hash(old)))
        {
            return Err(format!("{path} has changed since you read it: read it again"));
        }
        let new = make(old.as_deref(), was_read)?;
        // The model is shown a placeholder for each secret, and writing that back would destroy the secret.
        let placeholders = |bytes| String::from_utf8_lossy(bytes).matches(REDACTED).count();
        if old.as_deref().is_some_and(|old| placeholders(new.as_bytes()) > placeholders(old)) {
            return Err(format!(
                "{REDACTED} stands for a value that you may not see: edit around it"
            ));
        }
        write_atomically(&file, new.as_bytes()).map_err(|error| format!("{path}: {error}"))?;
        // An edit of a file that it never read does not tell the model what else is in it.
        if was_read || old.is_none() {
            seen.insert(file, hash(new.as_bytes()));
        }
        Ok(format!("wrote {path}"))
    }
}

impl Edit {
    fn apply(&self, text: &str) -> Output {
        // Models write `\n`, whatever the file has.
        let is_crlf =
            text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
        let [old, new] = [&self.old, &self.new].map(|piece| match is_crlf {
            true => piece.replace("\r\n", "\n").replace('\n', "\r\n"),
            false => piece.clone(),
        });
        match text.matches(&old).count() {
            _ if old.is_empty() => Err("`old` is empty".into()),
            0 => Err(format!("`old` does not occur in {}", self.path)),
            count @ 2.. if self.all != Some(true) => Err(format!(
                "`old` occurs {count} times: give more of the text around it, or set `all`"
            )),
            count if count.saturating_mul(new.len()) as u64 > MAX_FILE_BYTES => {
                Err("the file would grow too large".into())
            }
            _ => Ok(text.replace(&old, &new)),
        }
    }
}

/// As many whole lines as fit, from line `first`.
fn page(text: &str, first: usize, max_lines: usize) -> Output {
    let total = text.lines().count();
    if total == 0 {
        return Ok("(the file is empty)".into());
    } else if first > total {
        return Err(format!("the file has only {total} lines"));
    }
    let (mut page, mut next) = (String::new(), first);
    for line in text.split_inclusive('\n').skip(first - 1).take(max_lines) {
        if next > first && page.len() + line.len() > MAX_OUTPUT_BYTES {
            break;
        }
        page += &truncate_line(line, MAX_OUTPUT_BYTES);
        next += 1;
    }
    if next <= total {
        page += &format!("[the file has {total} lines; go on with offset {next}]");
    }
    Ok(page)
}

pub(super) fn load(file: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(file)? {
        // Opening a named pipe would wait for ever.
        found if !found.is_file() => Err(io::Error::other("it is not a file")),
        found if found.len() > MAX_FILE_BYTES => {
            Err(io::Error::other(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)))
        }
        _ => fs::read(file),
    }
}

pub(super) fn as_text(bytes: &[u8]) -> Option<String> {
    let text = decode_text(bytes, Unmarked::Utf8).text;
    (!text.contains('\0')).then(|| text.into_owned())
}

/// Writes beside the file and renames, so that a reader never sees half of it, and another name for the
/// same file, perhaps outside the folder, keeps what it had.
fn write_atomically(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let permissions = fs::metadata(file).ok().map(|found| found.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut temp_file =
        tempfile::Builder::new().make_in(folder, |temp_file| File::create_new(temp_file))?;
    if let Some(permissions) = permissions {
        temp_file.as_file().set_permissions(permissions)?;
    }
    temp_file.write_all(bytes)?;
    temp_file.persist(file)?;
    Ok(())
}

fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    hasher.finish()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
