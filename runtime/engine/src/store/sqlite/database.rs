//! The connection to the file: opening it, and transactions on it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use preflow_core::types::Error;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior};

use super::error::StoreError;
use super::schema;
use crate::sys::platform::files::{create_private_folder, private_file};

/// `FULL` makes a commit survive a loss of power, and not only the death of the process.
const SETTINGS: &str = "
    PRAGMA synchronous = FULL;
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = FAST;
    PRAGMA journal_size_limit = 8388608;
";

pub(super) struct Database {
    /// With no symlink in it, so that every way to the file leads to the same locks.
    path: PathBuf,
    /// There is none for as long as the disk is too full to make one.
    connection: Mutex<Option<Connection>>,
}

impl Database {
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let open = || {
            create(path)?;
            let path = dunce::canonicalize(path)?;
            let connection = match connect(&path).or_else(|error| connect_read_only(&path, error)) {
                Ok(connection) => Some(connection),
                Err(error) => connect_alone(&path, error).map(|_| None)?,
            };
            Ok(Self { path, connection: Mutex::new(connection) })
        };
        open().map_err(|error: StoreError| error.at(path))
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    /// Reads one state of the file. Unless the disk is full, it holds up no other process.
    pub(super) fn read<T>(
        &self,
        read: impl FnOnce(&Connection) -> Result<T, StoreError>,
    ) -> Result<T, Error> {
        let read = |db: &mut Connection| transact(db, TransactionBehavior::Deferred, read);
        match self.connected(&mut self.lock()) {
            Ok(db) => read(db),
            Err(error) => connect_alone(&self.path, error).and_then(|mut db| read(&mut db)),
        }
        .map_err(|error| error.at(&self.path))
    }

    /// Makes all the changes or none, and returns once they are on disk.
    pub(super) fn write<T>(
        &self,
        write: impl FnOnce(&Connection) -> Result<T, StoreError>,
    ) -> Result<T, Error> {
        self.with_connection(|db| transact(db, TransactionBehavior::Immediate, write))
            .map_err(|error| error.at(&self.path))
    }

    /// Lends the connection, outside any transaction.
    pub(super) fn with_connection<T>(
        &self,
        work: impl FnOnce(&mut Connection) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        work(self.connected(&mut self.lock())?)
    }

    fn connected<'a>(
        &self,
        db: &'a mut Option<Connection>,
    ) -> Result<&'a mut Connection, StoreError> {
        match db {
            Some(db) => Ok(db),
            None => Ok(db.insert(connect(&self.path)?)),
        }
    }

    /// A panic rolls its transaction back, so the connection is sound whatever became of its last user.
    fn lock(&self) -> MutexGuard<'_, Option<Connection>> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn transact<T>(
    db: &mut Connection,
    behavior: TransactionBehavior,
    work: impl FnOnce(&Connection) -> Result<T, StoreError>,
) -> Result<T, StoreError> {
    let will_write = !matches!(behavior, TransactionBehavior::Deferred);
    let db = db.transaction_with_behavior(behavior)?;
    schema::check_format(&db, will_write)?;
    let value = work(&db)?;
    db.commit()?;
    Ok(value)
}

/// Makes the file before SQLite can, which gives its WAL files the same permissions.
fn create(path: &Path) -> io::Result<()> {
    // Closing any handle on a file drops the POSIX locks that this whole process has on it. So the file
    // is never opened if it exists, and no other thread gets to SQLite until the new one is closed.
    static CREATING: Mutex<()> = Mutex::new(());
    let _alone = CREATING.lock();
    if path.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    if path.exists() {
        return Ok(());
    }
    path.parent().map_or(Ok(()), create_private_folder)?;
    private_file().open(path).map(drop)
}

/// The path of a file that goes with the store, as `runs.db-wal` does with `runs.db`.
pub(super) fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn connect(path: &Path) -> Result<Connection, StoreError> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut db = Connection::open_with_flags(path, flags)?;
    db.busy_handler(Some(wait_for_writer))?;
    let outdated = !schema::has_present_tables(&db)?;
    db.execute_batch(SETTINGS)?;
    if outdated {
        set_up_file(&db)?;
        schema::migrate(&mut db, schema::STEPS)?;
    }
    Ok(db)
}

/// The settings that stay with the file. SQLite does not wait for others while it changes these.
fn set_up_file(db: &Connection) -> rusqlite::Result<()> {
    let mut tries = 0;
    loop {
        let set = db
            .pragma_update(None, "auto_vacuum", "INCREMENTAL")
            .and_then(|()| db.pragma_update(None, "journal_mode", "WAL"));
        let code = set.as_ref().err().and_then(rusqlite::Error::sqlite_error_code);
        if code != Some(ErrorCode::DatabaseBusy) || !wait_for_writer(tries) {
            return set;
        }
        tries += 1;
    }
}

/// Opens a store in a folder that cannot be written, where SQLite cannot make its WAL files. With no
/// log beside it nobody is writing, and the file alone is the whole store.
fn connect_read_only(path: &Path, error: StoreError) -> Result<Connection, StoreError> {
    let unwritable = matches!(error.code(), Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen));
    let connect = || {
        let name = path.to_str()?.replace('%', "%25").replace('?', "%3f").replace('#', "%23");
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let db = Connection::open_with_flags(format!("file:{name}?immutable=1"), flags).ok()?;
        schema::has_present_tables(&db).ok()?.then_some(db)
    };
    (unwritable && !beside(path, "-wal").exists()).then(connect).flatten().ok_or(error)
}

/// Opens a store on a disk that has no room for the index of its log, which is kept in memory instead. No
/// other process can use the store until this connection is closed.
fn connect_alone(path: &Path, error: StoreError) -> Result<Connection, StoreError> {
    let connect = || {
        let mut db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE).ok()?;
        db.busy_handler(Some(wait_for_writer)).ok()?;
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).ok()?;
        db.pragma_update(None, "locking_mode", "EXCLUSIVE").ok()?;
        schema::has_present_tables(&db).ok()?.then_some(db)
    };
    error.may_be_full().then(connect).flatten().ok_or(error)
}

/// Waits about a minute in all. SQLite's own handler sleeps ever longer, and so loses to a busy run
/// each time.
fn wait_for_writer(tries: i32) -> bool {
    std::thread::sleep(Duration::from_millis(1));
    tries < 60_000
}

/// A time as the tables hold it.
pub(super) fn micros(time: SystemTime) -> i64 {
    let since = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    since.as_micros().try_into().unwrap_or(i64::MAX)
}

/// The time that [`micros`] gave, kept within the years that can be printed.
pub(super) fn time(micros: i64) -> SystemTime {
    const END_OF_9999: i64 = 253_402_300_799_000_000;
    SystemTime::UNIX_EPOCH + Duration::from_micros(micros.clamp(0, END_OF_9999).unsigned_abs())
}
