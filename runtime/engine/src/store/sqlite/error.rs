//! What can go wrong with the file, in words that say what to do about it.

use std::io;
use std::path::Path;

use preflow_core::types::Error;
use rusqlite::ErrorCode;

use super::schema;

#[derive(Debug)]
pub(super) enum StoreError {
    Sqlite(rusqlite::Error),
    Io(io::Error),
    /// SQLite reads the file, but what it holds is not what was written.
    Damaged(String),
    /// The database belongs to some other program.
    Foreign,
    /// The file has this format, which is past the last that this release knows.
    Newer(i64),
    /// The file is in order, and the call was wrong.
    Refused(Error),
}

impl StoreError {
    pub(super) fn code(&self) -> Option<ErrorCode> {
        match self {
            Self::Sqlite(error) => error.sqlite_error_code(),
            _ => None,
        }
    }

    /// Whether a full disk could be the cause. SQLite does not say so for the index of its log.
    pub(super) fn may_be_full(&self) -> bool {
        matches!(self.code(), Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure))
    }

    /// The error for the store at this path.
    pub(super) fn at(self, path: &Path) -> Error {
        let problem = match self {
            Self::Refused(error) => return error,
            Self::Sqlite(error) => of_sqlite(&error),
            Self::Io(error) => of_io(&error),
            Self::Damaged(how) => {
                format!(
                    "is damaged: {how}\nits other runs may be whole, and new runs can be started"
                )
            }
            Self::Foreign => "is the database of another program\nchoose another path".to_owned(),
            Self::Newer(format) => format!(
                "is from a newer release of preflow: it has format {format}, and this release reads up \
                 to format {}\nupgrade, or use another store",
                schema::FORMAT
            ),
        };
        Error::Store(format!("the store {} {problem}", path.display()))
    }
}

const FULL: &str =
    "cannot grow: the disk is full\nwhat it has recorded is safe: make room, and resume the run";
const READ_ONLY: &str = "is read-only\nmake it and its folder writable, or use another store";

fn of_sqlite(error: &rusqlite::Error) -> String {
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => FULL.to_owned(),
        Some(ErrorCode::ReadOnly | ErrorCode::PermissionDenied) => READ_ONLY.to_owned(),
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            "stayed locked by another process\ntry again once that has let go of it".to_owned()
        }
        Some(ErrorCode::CannotOpen) => {
            "cannot be opened\ncheck that it is a file, and that you may write to it and to its folder"
                .to_owned()
        }
        Some(ErrorCode::SystemIoFailure) => format!(
            "cannot be read or written: {error}\nthe disk may be full, or a quota reached; what the \
             store has recorded is safe"
        ),
        Some(ErrorCode::TooBig) => "cannot hold an entry this large".to_owned(),
        // Whatever else a fixed statement can meet is a table or a row that is not as it was left.
        _ => format!("is damaged: {error}\nrestore a copy, or move it aside to start a new one"),
    }
}

fn of_io(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => FULL.to_owned(),
        io::ErrorKind::ReadOnlyFilesystem | io::ErrorKind::PermissionDenied => READ_ONLY.to_owned(),
        _ => format!("cannot be opened: {error}"),
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(error)
    }
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
