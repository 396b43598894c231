//! Opening one of Hermes's SQLite databases. They are only ever read.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags, Params, Row};

use crate::base::error::{Error, Result};
use crate::base::time::{self, Time};
use crate::base::{read, sys};
use crate::messages::msg;

const LOCK_TIMEOUT: Duration = Duration::from_millis(500);
const ATTEMPTS: usize = 5;

pub struct Database {
    connection: Connection,
    path: PathBuf,
    /// Whether SQLite keeps what we read from changing under us.
    takes_locks: bool,
}

impl Database {
    /// Does `work` on it without blocking Hermes, and without leaving a file behind. `None` where there is none yet,
    /// or it has no tables yet. If Hermes starts to write meanwhile, the work is done again.
    pub fn read<T>(path: &Path, mut work: impl FnMut(&Self) -> Result<T>) -> Result<Option<T>> {
        for _ in 0..ATTEMPTS {
            let before = stamps(path);
            let Some(database) = Self::open(path)? else { return Ok(None) };
            let tables = database.number("SELECT count(*) FROM sqlite_master", []);
            let done = tables.and_then(|tables| (tables != Some(0.0)).then(|| work(&database)).transpose());
            if database.takes_locks || stamps(path) == before {
                return done;
            }
        }
        Err(locked(path))
    }

    fn open(path: &Path) -> Result<Option<Self>> {
        if read::open(path)?.is_none_or(|(_, size)| size == 0) {
            return Ok(None);
        }
        let access = Access::to(path);
        let connection = access.connect(path).map_err(|error| unreadable(path, &error))?;
        Ok(Some(Self { connection, path: path.to_owned(), takes_locks: access == Access::Shared }))
    }

    /// Shows `visit` each row of a query.
    pub fn each_row(&self, query: &str, parameters: impl Params, mut visit: impl FnMut(&Row<'_>)) -> Result<()> {
        let run = || {
            let mut statement = self.connection.prepare(query)?;
            let mut rows = statement.query(parameters)?;
            while let Some(row) = rows.next()? {
                visit(row);
            }
            Ok(())
        };
        run().map_err(|error| unreadable(&self.path, &error))
    }

    /// The first column of a query's last row.
    pub fn number(&self, query: &str, parameters: impl Params) -> Result<Option<f64>> {
        let mut found = None;
        self.each_row(query, parameters, |row| found = number(row, 0))?;
        Ok(found)
    }

    pub fn has_column(&self, table: &str, column: &str) -> Result<bool> {
        Ok(self.columns(table, &[column])? == column)
    }

    /// `wanted` as a list for `SELECT`, with `NULL` for each column that this version of the table lacks.
    pub fn columns(&self, table: &str, wanted: &[&str]) -> Result<String> {
        let mut present = Vec::new();
        self.each_row("SELECT name FROM pragma_table_info(?)", [table], |row| {
            present.extend(text(row, 0).map(str::to_owned));
        })?;
        let columns = wanted.iter().map(|name| if present.iter().any(|it| it == name) { *name } else { "NULL" });
        Ok(columns.collect::<Vec<_>>().join(", "))
    }
}

/// How to read a database without making a file beside it, as an ordinary reader would.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    /// Some program has it open, and so the files that SQLite needs are there.
    Shared,
    /// It was copied with its log, which holds the newest rows, and without the log's index.
    WithLog,
    /// All of it is in the one file, and nobody is writing.
    Closed,
}

impl Access {
    fn to(path: &Path) -> Self {
        let has_log = beside(path, "-wal").exists();
        if beside(path, "-journal").exists() || (has_log && beside(path, "-shm").exists()) {
            Self::Shared
        } else if has_log {
            Self::WithLog
        } else {
            Self::Closed
        }
    }

    fn connect(self, path: &Path) -> rusqlite::Result<Connection> {
        let options = match self {
            Self::Shared => "mode=ro",
            Self::WithLog if sys::WINDOWS => "mode=ro&vfs=win32-none",
            Self::WithLog => "mode=ro&vfs=unix-none",
            Self::Closed => "immutable=1",
        };
        let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(format!("file:{escaped}?{options}"), flags)?;
        connection.busy_timeout(LOCK_TIMEOUT)?;
        if self == Self::WithLog {
            // Believing itself alone, SQLite builds the index in memory. It would also delete the log on closing.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            connection.pragma_update(None, "locking_mode", "exclusive")?;
        }
        Ok(connection)
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The length and the date of the database and of its log, which change with any write.
fn stamps(path: &Path) -> [Option<(u64, SystemTime)>; 2] {
    ["", "-wal"].map(|suffix| {
        let file = beside(path, suffix).metadata().ok()?;
        Some((file.len(), file.modified().ok()?))
    })
}

/// SQLite lets any column hold any type, so a value of another type counts as missing.
pub fn text<'a>(row: &'a Row<'_>, column: usize) -> Option<&'a str> {
    row.get_ref(column).ok()?.as_str().ok()
}

pub fn number(row: &Row<'_>, column: usize) -> Option<f64> {
    match row.get_ref(column).ok()? {
        ValueRef::Integer(number) => Some(number as f64),
        ValueRef::Real(number) if number.is_finite() => Some(number),
        _ => None,
    }
}

/// From seconds since 1970.
pub fn time(row: &Row<'_>, column: usize) -> Option<Time> {
    time::from_epoch(number(row, column).filter(|seconds| *seconds > 0.0)?)
}

fn locked(path: &Path) -> Error {
    let error = Error::damaged(path, msg!("database-locked", "is locked by another program"));
    error.hint(msg!("database-locked-hint", "if it stays so, restart Hermes"))
}

fn unreadable(path: &Path, error: &rusqlite::Error) -> Error {
    if matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked)) {
        return locked(path);
    }
    let cause = match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    };
    Error::damaged(path, msg!("database-unreadable", "cannot be read as Hermes's database ({$cause})", cause))
}
