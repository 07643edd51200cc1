//! `--events`: a line of JSON for each event, written as it happens.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use preflow_core::coordinator::Event;

use crate::failure::Failure;
use crate::terminal::sanitize;

pub(crate) struct EventFile {
    path: PathBuf,
    file: File,
    /// The file is truncated at the first event, so that a run that fails to start leaves it intact.
    must_truncate: bool,
}

impl EventFile {
    /// For a new run.
    pub(crate) fn replace(path: &Path) -> Result<Self, Failure> {
        Ok(Self { must_truncate: true, ..Self::extend(path)? })
    }

    /// For a resume.
    pub(crate) fn extend(path: &Path) -> Result<Self, Failure> {
        let file = OpenOptions::new().create(true).append(true).open(path);
        let file = file.map_err(|why| Failure::usage(write_error(path, &why)))?;
        Ok(Self { path: path.to_owned(), file, must_truncate: false })
    }

    pub(crate) fn write(&mut self, event: &Event) -> Result<(), String> {
        if std::mem::take(&mut self.must_truncate) {
            // A pipe or a device has no length.
            let _ = self.file.set_len(0);
        }
        let line = serde_json::to_string(event).map_err(io::Error::from);
        let written =
            line.and_then(|line| self.file.write_all((sanitize::json(&line) + "\n").as_bytes()));
        written.map_err(|why| write_error(&self.path, &why))
    }
}

fn write_error(path: &Path, why: &io::Error) -> String {
    format!("cannot write the events to {}: {why}", path.display())
}
