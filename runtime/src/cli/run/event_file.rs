//! `--events`: a line of JSON for each event, written as it happens.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Event;
use crate::cli::{Failure, inert};

pub(super) struct EventFile {
    path: PathBuf,
    file: File,
    /// What the file held goes with the first event, so that a run that is refused leaves it alone.
    stale: bool,
}

impl EventFile {
    /// For a new run.
    pub(super) fn replace(path: &Path) -> Result<Self, Failure> {
        Ok(Self { stale: true, ..Self::extend(path)? })
    }

    /// For a resume.
    pub(super) fn extend(path: &Path) -> Result<Self, Failure> {
        let file = OpenOptions::new().create(true).append(true).open(path);
        let file = file.map_err(|why| Failure::usage(refusal(path, &why)))?;
        Ok(Self { path: path.to_owned(), file, stale: false })
    }

    pub(super) fn write(&mut self, event: &Event) -> Result<(), String> {
        if std::mem::take(&mut self.stale) {
            // A pipe or a device has no length.
            let _ = self.file.set_len(0);
        }
        let line = serde_json::to_string(event).map_err(io::Error::from);
        let written =
            line.and_then(|line| self.file.write_all((inert::json(&line) + "\n").as_bytes()));
        written.map_err(|why| refusal(&self.path, &why))
    }
}

fn refusal(path: &Path, why: &io::Error) -> String {
    format!("cannot write the events to {}: {why}", path.display())
}
