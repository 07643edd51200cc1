//! The tools that read and change one file.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use preflow_engine::agent::{REDACTED, Redactor};
use preflow_engine::sys::platform::FolderLock;
use preflow_prompt::{Capability, Unmarked, decode_text, strip_bom};
use schemars::JsonSchema;
use serde::Deserialize;

use super::masking::{Aliases, is_dotenv, is_listed};
use super::{MAX_TOOL_RESULT_BYTES, Output, dotenv, relative_path, truncate_line};
use crate::backends::api::lock::lock;
use crate::toolbox::Permissions;

/// The largest file that is read, searched or edited.
const MAX_FILE_BYTES: u64 = 16 << 20;

const BOM: char = '\u{feff}';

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
    pub(super) permissions: Arc<Permissions>,
    pub(super) redactor: Redactor,
    /// A hash of each file as the model last saw it.
    seen: Mutex<HashMap<PathBuf, u64>>,
    /// Looked for when the first file is opened.
    aliases: Mutex<Option<Aliases>>,
}

/// A file that is about to be changed.
struct Old<'a> {
    /// Without its byte order mark.
    text: &'a str,
    was_read: bool,
}

impl Files {
    pub(super) fn new(permissions: Arc<Permissions>, redactor: Redactor) -> Self {
        Self { permissions, redactor, seen: Mutex::default(), aliases: Mutex::default() }
    }

    pub(super) fn read(&self, Read { path, offset, limit }: Read) -> Output {
        let file = self.permissions.check_file(Capability::Read, relative_path(&path)?)?;
        let bytes = load(&file).map_err(|error| format!("{path}: {error}"))?;
        let is_masked = self.is_masked(path.as_ref(), &file);
        let text = view(&bytes, is_masked).ok_or_else(|| format!("{path} is not a text file"))?;
        lock(&self.seen).insert(file, hash(&bytes));
        page(&text, offset.unwrap_or(1).max(1), limit.unwrap_or(usize::MAX).max(1), &self.redactor)
    }

    /// What `read` would show of the resolved path `file`, for which the model wrote `asked`.
    pub(super) fn visible_text(&self, asked: &Path, file: &Path) -> Option<String> {
        view(&load(file).ok()?, self.is_masked(asked, file))
    }

    pub(super) fn write(&self, Write { path, content }: Write) -> Output {
        self.change(Capability::Write, &path, |old, is_masked| {
            let Some(Old { text, was_read }) = old else {
                return if is_masked { dotenv::unmask("", &content) } else { Ok(content) };
            };
            if !was_read {
                return Err(format!("{path} exists: read it before you replace it"));
            }
            // One stray line end does not decide those of the whole file.
            let is_crlf = 2 * text.matches("\r\n").count() > text.matches('\n').count();
            let content = with_line_ends(&content, is_crlf);
            match is_masked {
                false => Ok(content),
                true if dotenv::replaces_all(text, &content) => Err(format!(
                    "that would replace every masked value in {path}: keep the lines that `read` \
                     shows, and change only the variables that you mean to set"
                )),
                true => dotenv::unmask(text, strip_bom(&content)),
            }
        })
    }

    pub(super) fn edit(&self, edit: Edit) -> Output {
        let path = &edit.path;
        self.change(Capability::Edit, path, |old, is_masked| {
            let Old { text, .. } = old.ok_or_else(|| format!("{path} does not exist"))?;
            if !is_masked {
                return edit.apply(text);
            }
            let edited = edit.apply(&dotenv::mask(text)).map_err(|error| {
                format!("{error}. Its values are masked: give `old` as `read` shows it")
            })?;
            dotenv::unmask(text, strip_bom(&edited))
        })
    }

    /// Replaces a file by the result of `make`, which is also told whether the model sees it masked.
    fn change(
        &self,
        capability: Capability,
        path: &str,
        make: impl FnOnce(Option<Old<'_>>, bool) -> Output,
    ) -> Output {
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => format!("{path} does not exist"),
            _ => format!("{path}: {error}"),
        };
        let file = self.permissions.check_file(capability, relative_path(path)?)?;
        let is_masked = self.is_masked(path.as_ref(), &file);
        let folder = file.parent().filter(|_| !file.is_dir());
        let folder = folder.ok_or_else(|| format!("{path}: it is not a file"))?;
        if capability == Capability::Write {
            fs::create_dir_all(folder).map_err(failed)?;
        }
        // Held from the check to the rename, so that no other task's or process's change comes between them.
        let _lock = FolderLock::take(folder).map_err(failed)?;
        let bytes = match load(&file) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            loaded => Some(loaded.map_err(failed)?),
        };
        let mut seen = lock(&self.seen);
        let known = seen.get(&file).copied();
        if bytes.as_deref().zip(known).is_some_and(|(bytes, known)| known != hash(bytes)) {
            return Err(format!("{path} has changed since you read it: read it again"));
        }
        // `read` shows other encodings too, but what it could not decode would be lost.
        let old = bytes
            .map(String::from_utf8)
            .transpose()
            .map_err(|_| format!("{path} is not UTF-8 text, and changing it could damage it"))?;
        let was_read = known.is_some();
        let mut new =
            make(old.as_deref().map(|old| Old { text: strip_bom(old), was_read }), is_masked)?;
        if let Some(old) = &old {
            // The model is shown a placeholder for each secret, and writing that back would destroy the secret.
            if new.matches(REDACTED).count() > old.matches(REDACTED).count() {
                return Err(format!(
                    "{REDACTED} stands for a value that you may not see: edit around it"
                ));
            }
            if old.starts_with(BOM) && !new.starts_with(BOM) {
                new.insert(0, BOM);
            }
        }
        write_atomically(folder, &file, new.as_bytes()).map_err(failed)?;
        // An edit of a file that it never read does not tell the model what else is in it.
        if was_read || old.is_none() {
            seen.insert(file, hash(new.as_bytes()));
        }
        Ok(format!("wrote {path}"))
    }

    fn is_masked(&self, asked: &Path, file: &Path) -> bool {
        let is_alias =
            |root| lock(&self.aliases).get_or_insert_with(|| Aliases::find(root)).includes(file);
        let names = [asked, file];
        (names.into_iter().any(is_dotenv) || self.permissions.root().is_some_and(is_alias))
            && !names.into_iter().any(|name| is_listed(&self.permissions, name))
    }
}

impl Edit {
    fn apply(&self, text: &str) -> Output {
        let is_crlf =
            text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count();
        let [old, new] = [&self.old, &self.new].map(|piece| with_line_ends(piece, is_crlf));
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

/// Models write `\n`, whatever the file has.
fn with_line_ends(text: &str, is_crlf: bool) -> String {
    if is_crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.to_owned() }
}

/// As many whole lines as fit, from line `first`.
fn page(text: &str, first: usize, max_lines: usize, redactor: &Redactor) -> Output {
    let total = text.lines().count();
    if total == 0 {
        return Ok("(the file is empty)".into());
    } else if first > total {
        return Err(format!("the file has only {total} lines"));
    }
    let (mut page, mut next) = (String::new(), first);
    for line in text.split_inclusive('\n').skip(first - 1).take(max_lines) {
        if next > first && page.len() + line.len() > MAX_TOOL_RESULT_BYTES {
            break;
        }
        page += &truncate_line(line, MAX_TOOL_RESULT_BYTES, redactor);
        next += 1;
    }
    if next <= total {
        page += &format!("[the file has {total} lines; go on with offset {next}]");
    }
    Ok(page)
}

fn load(file: &Path) -> io::Result<Vec<u8>> {
    match fs::metadata(file)? {
        // Opening a named pipe would wait for ever.
        found if !found.is_file() => Err(io::Error::other("it is not a file")),
        found if found.len() > MAX_FILE_BYTES => {
            Err(io::Error::other(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)))
        }
        _ => fs::read(file),
    }
}

/// A file as the model sees it, if it is text.
fn view(bytes: &[u8], is_masked: bool) -> Option<String> {
    let text = decode_text(bytes, Unmarked::Utf8).text;
    (!text.contains('\0')).then(|| if is_masked { dotenv::mask(&text) } else { text.into_owned() })
}

/// Writes beside the file and renames, so that a reader never sees half of it, and another name for the
/// same file, perhaps outside the folder, keeps what it had.
fn write_atomically(folder: &Path, file: &Path, bytes: &[u8]) -> io::Result<()> {
    let permissions = fs::metadata(file).ok().map(|found| found.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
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
