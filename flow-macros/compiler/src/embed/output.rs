//! What `embed` leaves behind: a file per program in OUT_DIR, and lines for cargo.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

pub(super) struct Output {
    folder: PathBuf,
    written: HashSet<PathBuf>,
    lines: Vec<String>,
}

impl Output {
    /// Each embedded `dir` has its own folder, so that two calls do not tidy away each other's files.
    pub(super) fn new(out: &Path, dir: &Path) -> Self {
        let mut hasher = DefaultHasher::new();
        dir.hash(&mut hasher);
        let folder = out.join(format!("preflow-{:04x}", hasher.finish() as u32));
        Self { folder, written: HashSet::new(), lines: Vec::new() }
    }

    pub(super) fn watch(&mut self, dir: &Path) {
        self.lines.push(format!("cargo::rerun-if-changed={}", dir.display()));
    }

    pub(super) fn warning(&mut self, text: &str) {
        self.lines.extend(text.lines().map(|line| format!("cargo::warning={line}")));
    }

    /// The last resort, since it stops the build before the macro has had its say.
    pub(super) fn error(&mut self, text: &str) {
        self.lines.extend(text.lines().map(|line| format!("cargo::error={line}")));
    }

    pub(super) fn program(&mut self, name: &str, source: &str) {
        let file = self.folder.join(format!("{name}.rs"));
        if let Err(error) = self.write(&file, source) {
            self.error(&format!("cannot write {}: {error}", file.display()));
        }
        self.lines.push(format!("cargo::rustc-env={}={}", super::variable(name), file.display()));
        self.written.insert(file);
    }

    /// A file that is left untouched gives rustc no reason to run.
    fn write(&self, file: &Path, source: &str) -> io::Result<()> {
        if fs::read(file).is_ok_and(|old| old == source.as_bytes()) {
            return Ok(());
        }
        fs::create_dir_all(&self.folder)?;
        fs::write(file, source)
    }

    /// Removes the files of programs that are gone, which cargo never would.
    pub(super) fn finish(mut self) -> Vec<String> {
        let files =
            fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let gone: Vec<_> = files.filter(|file| !self.written.contains(file)).collect();
        for file in gone {
            if let Err(error) = fs::remove_file(&file) {
                self.warning(&format!("cannot remove {}: {error}", file.display()));
            }
        }
        self.lines
    }
}

/// Stands in for a program's prompts. An empty `error` means that another has been reported, and
/// the fingerprint 0 matches any flow.
pub(super) fn refusal(error: &str) -> String {
    let raised = if error.is_empty() { String::new() } else { raise(error, "") };
    format!("{{\n{raised}(0, &[])\n}}\n")
}

/// A statement that reports `error` at the task or template `item`, or else at the program's name.
pub(super) fn raise(error: &str, item: &str) -> String {
    format!("__raise!({error:?} {item:?});\n")
}
