//! `state.db`, the SQLite database in which Hermes keeps its conversations. It is only ever read.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::base::error::{Error, Result};
use crate::base::read;
use crate::messages::msg;

pub const FILE: &str = "state.db";

/// The number that Hermes raises whenever it changes the tables; `None` where there is no database.
pub fn schema_version(root: &Path) -> Result<Option<u64>> {
    let path = root.join(FILE);
    let Some(database) = open(&path)? else { return Ok(None) };
    let version = database.query_row("SELECT max(version) FROM schema_version", [], |row| row.get::<_, u32>(0));
    Ok(Some(version.map_err(|error| unreadable(&path, &error))?.into()))
}

/// Opens a database without blocking Hermes, and without leaving a file behind.
fn open(path: &Path) -> Result<Option<Connection>> {
    if read::open(path)?.is_none() {
        return Ok(None);
    }
    // SQLite keeps these two files while any program has the database open, and even a reader makes
    // them if they are missing. Without them nobody is writing, so the file can be read as it is.
    let is_in_use = ["-wal", "-shm"].iter().all(|suffix| {
        let mut beside = path.as_os_str().to_owned();
        beside.push(suffix);
        Path::new(&beside).exists()
    });
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    let uri = format!("file:{escaped}?{}", if is_in_use { "mode=ro" } else { "immutable=1" });
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let database = Connection::open_with_flags(uri, flags).map_err(|error| unreadable(path, &error))?;
    database.busy_timeout(Duration::from_millis(500)).map_err(|error| unreadable(path, &error))?;
    Ok(Some(database))
}

fn unreadable(path: &Path, error: &rusqlite::Error) -> Error {
    Error::damaged(
        path,
        msg!("database-unreadable", "cannot be read as Hermes's database ({$cause})", cause = error.to_string()),
    )
}
