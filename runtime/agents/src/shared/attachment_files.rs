//! Attachments as files, for an agent that takes only text.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use preflow_engine::agent::{Attachment, append, fenced};
use preflow_engine::sys::platform::files::{create_private_folder, private_file};

/// Held while a file is written, so that tasks side by side write it once and never find half of it.
static WRITING: Mutex<()> = Mutex::new(());

/// Puts an attachment in a private folder, unless it is there already, and returns its full path.
pub fn save(attachment: &Attachment, folder: &Path) -> io::Result<PathBuf> {
    let name = format!("{:.12}-{}", attachment.id(), plain_name(attachment));
    let (path, bytes) = (std::path::absolute(folder)?.join(name), attachment.bytes());
    let _writing = WRITING.lock().unwrap_or_else(PoisonError::into_inner);
    if !path.metadata().is_ok_and(|file| file.len() == bytes.len() as u64) {
        create_private_folder(folder)?;
        // A process that was killed may have left a part.
        _ = fs::remove_file(&path);
        let mut file = private_file().truncate(true).open(&path)?;
        file.write_all(bytes)?;
        // Other tasks read the same file.
        let mut permissions = file.metadata()?.permissions();
        permissions.set_readonly(true);
        file.set_permissions(permissions)?;
    }
    Ok(path)
}

/// Its name as any file system, shell or URL takes it, with the ending of its type.
pub(crate) fn plain_name(attachment: &Attachment) -> String {
    let stem = attachment.name().rsplit_once('.').map_or(attachment.name(), |(stem, _)| stem);
    let stem = stem.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
    format!("{stem:.60}.{}", attachment.extension())
}

/// Adds the section of a request that says where each attachment is, if it has any.
pub(crate) fn append_paths(brief: &mut String, attachments: &[Attachment], paths: &[PathBuf]) {
    if attachments.is_empty() {
        return;
    }
    let line = |(it, path): (&Attachment, &PathBuf)| format!("{}\t{}", it.name(), path.display());
    let lines = fenced("text", &Vec::from_iter(attachments.iter().zip(paths).map(line)).join("\n"));
    let lead =
        "Each line has an attachment's name, and the file that holds it. You may read these files.";
    append(brief, &format!("## Attachments\n\n{lead}\n\n{lines}"));
}
