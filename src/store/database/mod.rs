//! The history: one SQLite file with all the old content that we keep. Each content is compressed, and stands once
//! under its SHA-256. The other tables say what it was: a version of one of the home's files, a backup of memory, or a
//! part of a change that can be undone.
//!
//! Reading never writes, and gives the best that there is: the copy outside the home stands in for a store that is
//! missing or damaged, and what format 1 kept in files is seen before it has been migrated.

pub mod copy;
pub mod format_1;
mod versions;
mod write;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, Row, ToSql};

pub use self::versions::{Expiry, Run, State, Update, Version, names_only};
use crate::base::error::{Error, IoContext, Operation, Result};
use crate::base::{read, sys, text};
use crate::hermes::Home;
use crate::messages::msg;

pub const FILE: &str = "upkeep/history.db";

/// A file was as a row of `versions` has it from the run `since` on, and no longer in the run `until`.
const SCHEMA: &str = "
    CREATE TABLE about (id TEXT NOT NULL, writes INTEGER NOT NULL, is_from_copy INTEGER NOT NULL);
    INSERT INTO about VALUES (hex(randomblob(8)), 0, 0);
    CREATE TABLE contents (hash BLOB PRIMARY KEY, size INTEGER NOT NULL, packed BLOB NOT NULL);
    CREATE TABLE runs (number INTEGER PRIMARY KEY, at INTEGER NOT NULL, last_change INTEGER NOT NULL);
    CREATE TABLE versions (path BLOB, since INTEGER, until INTEGER, hash BLOB, mode INTEGER, link BLOB, stamp INTEGER,
        PRIMARY KEY (path, since)) WITHOUT ROWID;
    CREATE TABLE losses (path BLOB, good INTEGER, is_kept INTEGER, about TEXT, PRIMARY KEY (path, good)) WITHOUT ROWID;
    CREATE TABLE kept (owner TEXT, path BLOB, hash BLOB, mode INTEGER, link BLOB, PRIMARY KEY (owner, path)) WITHOUT ROWID;
    CREATE TABLE removed (number INTEGER PRIMARY KEY, entry TEXT UNIQUE);";

/// How long to wait for another of our programs that is in the middle of a statement.
const PATIENCE: Duration = Duration::from_secs(30);

/// A file, a folder or a link. A link that was followed also has the content or the mode of what it led to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Item {
    /// The SHA-256 of a file.
    pub hash: Option<String>,
    pub mode: u32,
    pub link: Option<PathBuf>,
}

impl Item {
    pub fn is_folder(&self) -> bool {
        self.hash.is_none() && self.link.is_none()
    }

    /// From the columns `hash`, `mode` and `link`.
    fn of_row(row: &Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            hash: row.get::<_, Option<Vec<u8>>>("hash")?.map(hex::encode),
            mode: row.get("mode")?,
            link: row.get::<_, Option<Vec<u8>>>("link")?.map(sys::path_from_bytes),
        })
    }
}

/// Whose files a set in the table `kept` is.
pub mod owner {
    pub const MEMORY: &str = "memory/";
    pub const CHANGE: &str = "change/";

    pub fn memory_backup(id: &str) -> String {
        format!("{MEMORY}{id}")
    }

    pub fn change(number: u64) -> String {
        format!("{CHANGE}{number}")
    }
}

pub struct Database {
    connection: Mutex<Connection>,
    pub path: PathBuf,
    /// The file to ask when this one cannot answer.
    spare: Option<PathBuf>,
    /// Whether the home's own store has turned out to be damaged, or of a newer format.
    is_unusable: AtomicBool,
    /// Whether the home has no store, and this is the copy.
    stands_in: bool,
}

impl Database {
    /// The history of a home, for reading.
    pub fn of(home: &Home) -> Result<&Self> {
        home.own_records(|| Self::read(&home.root))
    }

    fn read(root: &Path) -> Result<Self> {
        let path = root.join(FILE);
        let spare = copy::find(root);
        let own = match Self::open(&path) {
            Err(error) if !error.unreadable => return Err(error),
            own => own,
        };
        let is_unusable = own.is_err();
        let mut found = own.ok().flatten();
        let mut stands_in = false;
        if found.is_none() {
            found = spare.as_deref().and_then(|spare| Self::open(spare).ok().flatten());
            stands_in = found.is_some() && !is_unusable;
        }
        let old_files = format_1::files(root);
        let database = match found {
            Some(found) if old_files.is_empty() => found,
            found => {
                // SQLite keeps a database with no name in memory, or in a private file that it deletes.
                let merged = Self::over(Connection::open(""), &path)?;
                merged.transaction(|| {
                    found.iter().try_for_each(|found| merged.make_like(found))?;
                    old_files.iter().try_for_each(|file| file.import(&merged).map(drop))
                })?;
                merged
            }
        };
        Ok(Self { spare, is_unusable: is_unusable.into(), stands_in, ..database })
    }

    /// `None` if there is no such file, or nothing was ever written to it. The error is `unreadable` if the file is
    /// damaged or of a newer format, and not if it is only out of reach.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        if !read::exists(path).map_err(|error| Error { unreadable: false, ..error })? {
            return Ok(None);
        }
        if !path.is_file() {
            return Err(Error::damaged(path, msg!("history-not-file", "is not a regular file")));
        }
        let database = Self::connect(path)?;
        match database.format()? {
            0 => Ok(None),
            super::FORMAT => Ok(Some(database)),
            _ => Err(super::newer_format(path)),
        }
    }

    /// The file must exist, so that its maker decides on its mode. It is opened for writing where that is allowed,
    /// since only then can SQLite take back a write that was cut short.
    pub fn connect(path: &Path) -> Result<Self> {
        Self::over(Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE), path)
    }

    fn over(connection: rusqlite::Result<Connection>, path: &Path) -> Result<Self> {
        let connection = connection.map_err(|error| explain(path, &error))?;
        connection.busy_timeout(PATIENCE).map_err(|error| explain(path, &error))?;
        let connection = connection.into();
        Ok(Self { connection, path: path.to_owned(), spare: None, is_unusable: false.into(), stands_in: false })
    }

    fn format(&self) -> Result<u64> {
        Ok(self.number("PRAGMA user_version", &[])?.unsigned_abs())
    }

    pub fn is_unusable(&self) -> bool {
        self.is_unusable.load(Ordering::Relaxed)
    }

    /// Whether the home has lost its store since the last run, and so perhaps much else.
    pub fn is_from_copy(&self) -> Result<bool> {
        Ok(self.stands_in || self.number("SELECT is_from_copy FROM about", &[])? != 0)
    }

    /// The bytes with this SHA-256, checked against it.
    pub fn content(&self, sha256: &str) -> Result<Vec<u8>> {
        self.own_content(sha256).or_else(|error| self.spare().ok_or(error)?.own_content(sha256))
    }

    fn own_content(&self, sha256: &str) -> Result<Vec<u8>> {
        let sql = "SELECT size, packed FROM contents WHERE hash = unhex(?)";
        let mut found = self.rows(sql, &[&sha256], |row| Ok((row.get::<_, i64>(0)?, row.get::<_, Vec<u8>>(1)?)))?;
        let mut bytes = Vec::new();
        if let Some((size, packed)) = found.pop()
            && flate2::read::DeflateDecoder::new(&packed[..]).take(size.unsigned_abs()).read_to_end(&mut bytes).is_ok()
            && text::sha256(&bytes) == sha256
        {
            return Ok(bytes);
        }
        let fault = msg!("history-content-damaged", "has lost the content of an old file");
        Err(Error::new(fault).at(&self.path).hint_command("home-backup verify"))
    }

    /// Every content that is stored or that a row names, by its SHA-256.
    pub fn hashes(&self) -> Result<Vec<String>> {
        let sql = "SELECT lower(hex(hash)) FROM (SELECT hash FROM contents UNION SELECT hash FROM versions
            UNION SELECT hash FROM kept) WHERE hash NOT NULL";
        self.rows(sql, &[], |row| row.get(0))
    }

    /// Fails if SQLite finds its own structures damaged.
    pub fn check(&self) -> Result<()> {
        let verdict: Vec<String> = self.rows("PRAGMA quick_check(1)", &[], |row| row.get(0))?;
        if verdict == ["ok"] { Ok(()) } else { Err(damaged(&self.path, text::shortened(&verdict.concat(), 80))) }
    }

    /// The [`owner`]s that begin with `kind`, without it.
    pub fn owners(&self, kind: &str) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT substr(owner, length(?1) + 1) FROM kept WHERE owner GLOB ?1 || '*'";
        self.rows(sql, &[&kind], |row| row.get(0))
    }

    pub fn kept(&self, owner: &str) -> Result<BTreeMap<PathBuf, Item>> {
        let sql = "SELECT path, hash, mode, link FROM kept WHERE owner = ?";
        let rows = self.rows(sql, &[&owner], |row| Ok((sys::path_from_bytes(row.get(0)?), Item::of_row(row)?)))?;
        Ok(BTreeMap::from_iter(rows))
    }

    pub fn kept_file(&self, owner: &str, path: &Path) -> Result<Option<Vec<u8>>> {
        let hash = self.kept(owner)?.remove(path).and_then(|item| item.hash);
        hash.map(|hash| self.content(&hash)).transpose()
    }

    /// The room that one owner's files take.
    pub fn kept_bytes(&self, owner: &str) -> Result<u64> {
        let sql = "SELECT sum(length(packed)) FROM contents WHERE hash IN (SELECT hash FROM kept WHERE owner = ?)";
        Ok(self.number(sql, &[&owner])?.unsigned_abs())
    }

    /// The JSON of each memory entry that was removed, oldest first.
    pub fn removed_entries(&self) -> Result<Vec<String>> {
        self.rows("SELECT entry FROM removed ORDER BY number", &[], |row| row.get(0))
    }

    fn spare(&self) -> Option<Self> {
        Self::open(self.spare.as_deref()?).ok().flatten()
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn rows<T>(&self, sql: &str, values: &[&dyn ToSql], read: fn(&Row<'_>) -> rusqlite::Result<T>) -> Result<Vec<T>> {
        let connection = self.connection();
        let rows = connection.prepare(sql).and_then(|mut query| query.query_map(values, read)?.collect());
        match rows.map_err(|error| explain(&self.path, &error)) {
            Err(error) if error.unreadable => {
                self.is_unusable.store(true, Ordering::Relaxed);
                self.spare().ok_or(error)?.rows(sql, values, read)
            }
            rows => rows,
        }
    }

    /// 0 if the query gives none.
    fn number(&self, sql: &str, values: &[&dyn ToSql]) -> Result<i64> {
        Ok(self.rows(sql, values, |row| row.get::<_, Option<i64>>(0))?.pop().flatten().unwrap_or_default())
    }
}

/// A store is set aside for an `unreadable` error, so a full disk or a busy file must never give one.
fn explain(path: &Path, error: &rusqlite::Error) -> Error {
    let kind = match error.sqlite_error_code() {
        // The last two are for a table or a value that is not what we wrote.
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase | ErrorCode::Unknown) | None => {
            return damaged(path, error.to_string());
        }
        Some(ErrorCode::DiskFull) => std::io::ErrorKind::StorageFull,
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
            std::io::ErrorKind::PermissionDenied
        }
        Some(_) => std::io::ErrorKind::Other,
    };
    let refused: std::io::Result<std::convert::Infallible> = Err(std::io::Error::new(kind, error.to_string()));
    let Err(error) = refused.cannot(Operation::Write, path);
    error
}

fn damaged(path: &Path, cause: String) -> Error {
    Error::damaged(path, msg!("history-damaged", "is damaged ({$cause})", cause))
        .hint_command("home-backup verify --repair")
}
