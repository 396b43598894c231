//! Changes to a store. Each is made inside [`Database::transaction`], so a kill leaves all of it or none.

use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use rusqlite::types::Value;
use rusqlite::{Params, ToSql, params_from_iter};

use super::{Database, Item, SCHEMA, explain};
use crate::base::error::Result;
use crate::base::{sys, text};
use crate::store::FORMAT;

/// All but `contents`, which is too large to copy whole each time.
const SMALL_TABLES: [&str; 6] = ["about", "runs", "versions", "losses", "kept", "removed"];

const CONTENTS_AT_ONCE: usize = 16;

/// A content, ready for its table.
pub(super) struct Packed {
    pub sha256: String,
    size: i64,
    bytes: Vec<u8>,
}

/// Compresses one content after another. A new one for each would leave memory full of holes.
pub(super) struct Packer(DeflateEncoder<Vec<u8>>);

impl Packer {
    pub fn new() -> Self {
        Self(DeflateEncoder::new(Vec::new(), Compression::new(4)))
    }

    pub fn pack(&mut self, content: &[u8]) -> Packed {
        // Writing to memory cannot fail.
        let bytes = self.0.write_all(content).and_then(|()| self.0.reset(Vec::new())).unwrap_or_default();
        Packed { sha256: text::sha256(content), size: content.len() as i64, bytes }
    }
}

impl Database {
    /// Makes the tables first, if the file is new.
    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        // What is deleted is overwritten with zeros, and the file shrinks: it may have been a secret.
        self.batch("PRAGMA page_size = 8192; PRAGMA secure_delete = ON")?;
        let is_new = self.format()? == 0;
        if is_new {
            self.batch("PRAGMA auto_vacuum = FULL")?;
        }
        self.batch("BEGIN IMMEDIATE")?;
        let ready = if is_new { self.batch(&format!("{SCHEMA} PRAGMA user_version = {FORMAT}")) } else { Ok(()) };
        let done = ready.and_then(|()| work()).and_then(|done| self.batch("COMMIT").map(|()| done));
        if done.is_err() {
            // If this fails too, whoever opens the file next takes the write back.
            self.batch("ROLLBACK").ok();
        }
        done
    }

    fn batch(&self, sql: &str) -> Result<()> {
        self.connection().execute_batch(sql).map_err(|error| explain(&self.path, &error))
    }

    /// Gives the number of rows that it changed.
    pub(super) fn execute(&self, sql: &str, values: &[&dyn ToSql]) -> Result<usize> {
        self.connection().execute(sql, values).map_err(|error| explain(&self.path, &error))
    }

    pub(super) fn execute_for_each(&self, sql: &str, rows: impl IntoIterator<Item = impl Params>) -> Result<()> {
        let connection = self.connection();
        let done = connection
            .prepare(sql)
            .and_then(|mut statement| rows.into_iter().try_for_each(|row| statement.execute(row).map(drop)));
        done.map_err(|error| explain(&self.path, &error))
    }

    /// Replaces a row that differs, since that one may be damaged.
    pub(super) fn add_packed<'a>(&self, contents: impl IntoIterator<Item = &'a Packed>) -> Result<()> {
        let sql = "INSERT INTO contents VALUES (unhex(?), ?, ?)
            ON CONFLICT DO UPDATE SET size = excluded.size, packed = excluded.packed WHERE packed != excluded.packed";
        self.execute_for_each(sql, contents.into_iter().map(|packed| (&packed.sha256, packed.size, &packed.bytes)))
    }

    /// Gives its SHA-256.
    fn add_content(&self, content: &[u8]) -> Result<String> {
        let packed = Packer::new().pack(content);
        self.add_packed([&packed]).map(|()| packed.sha256)
    }

    pub fn keep_file(&self, owner: &str, path: &Path, content: &[u8], mode: u32) -> Result<()> {
        self.keep(owner, path, &Item { hash: Some(self.add_content(content)?), mode, link: None })
    }

    pub fn keep(&self, owner: &str, path: &Path, item: &Item) -> Result<()> {
        let link = item.link.as_deref().map(sys::path_bytes);
        let sql = "INSERT OR REPLACE INTO kept VALUES (?, ?, unhex(?), ?, ?)";
        self.execute(sql, &[&owner, &sys::path_bytes(path), &item.hash, &item.mode, &link]).map(drop)
    }

    /// Deletes the files of these owners.
    pub fn release(&self, owners: &[String]) -> Result<()> {
        let mut deleted = 0;
        for owner in owners {
            deleted += self.execute("DELETE FROM kept WHERE owner = ?", &[owner])?;
        }
        if deleted > 0 { self.drop_unused_contents() } else { Ok(()) }
    }

    pub(super) fn drop_unused_contents(&self) -> Result<()> {
        let sql = "DELETE FROM contents WHERE hash NOT IN
            (SELECT hash FROM versions WHERE hash NOT NULL UNION SELECT hash FROM kept WHERE hash NOT NULL)";
        self.execute(sql, &[]).map(drop)
    }

    /// `entry` is JSON. Adding it again changes nothing.
    pub fn add_removed_entry(&self, entry: &str) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO removed (entry) VALUES (?)", &[&entry]).map(drop)
    }

    /// The same for a store and its copies, and how often it has been written.
    pub fn generation(&self) -> Result<(String, i64)> {
        Ok(self
            .rows("SELECT id, writes FROM about", &[], |row| Ok((row.get(0)?, row.get(1)?)))?
            .pop()
            .unwrap_or_default())
    }

    /// Makes it a later generation than its copy.
    pub fn count_write(&self) -> Result<()> {
        self.execute("UPDATE about SET writes = writes + 1", &[]).map(drop)
    }

    pub fn note_that_it_is_from_copy(&self) -> Result<()> {
        self.execute("UPDATE about SET is_from_copy = 1", &[]).map(drop)
    }

    /// Gives it all that `other` has, and nothing else. A content that it has already is left as it is, so damage to
    /// that content does not spread.
    pub fn make_like(&self, other: &Self) -> Result<()> {
        for table in SMALL_TABLES {
            self.batch(&format!("DELETE FROM {table}"))?;
            self.insert(table, &other.rows(&format!("SELECT * FROM {table}"), &[], all_columns)?)?;
        }
        self.drop_unused_contents()?;
        for hashes in self.missing_contents()?.chunks(CONTENTS_AT_ONCE) {
            let sql = format!("SELECT * FROM contents WHERE hash IN (x'{}')", hashes.join("', x'"));
            self.insert("contents", &other.rows(&sql, &[], all_columns)?)?;
        }
        Ok(())
    }

    /// Fills a new store with all that can still be read of `sources`, and makes it the successor of the last. The
    /// versions come from the one that has the most runs.
    pub fn salvage(&self, sources: &[Self]) -> Result<()> {
        for source in sources {
            let read = |table: &str| source.rows(&format!("SELECT * FROM {table}"), &[], all_columns);
            if let (Ok(runs), Ok(versions), Ok(losses)) = (read("runs"), read("versions"), read("losses"))
                && runs.len() >= self.runs()?.len()
            {
                self.batch("DELETE FROM runs; DELETE FROM versions; DELETE FROM losses")?;
                self.insert("runs", &runs)?;
                self.insert("versions", &versions)?;
                self.insert("losses", &losses)?;
            }
            if let Ok((id, writes)) = source.generation() {
                self.execute("UPDATE about SET id = ?, writes = max(writes, ? + 1)", &[&id, &writes])?;
            }
            self.insert("kept", &read("kept").unwrap_or_default())?;
            source.removed_entries().unwrap_or_default().iter().try_for_each(|entry| self.add_removed_entry(entry))?;
        }
        for hash in self.missing_contents()? {
            if let Some(content) = sources.iter().find_map(|source| source.own_content(&hash).ok()) {
                self.add_content(&content)?;
            }
        }
        self.batch(
            "DELETE FROM versions WHERE hash NOT NULL AND hash NOT IN (SELECT hash FROM contents);
             DELETE FROM kept WHERE hash NOT NULL AND hash NOT IN (SELECT hash FROM contents)",
        )
    }

    fn missing_contents(&self) -> Result<Vec<String>> {
        let sql = "SELECT lower(hex(hash)) FROM (SELECT hash FROM versions UNION SELECT hash FROM kept
            EXCEPT SELECT hash FROM contents) WHERE hash NOT NULL";
        self.rows(sql, &[], |row| row.get(0))
    }

    fn insert(&self, table: &str, rows: &[Vec<Value>]) -> Result<()> {
        let places = vec!["?"; rows.first().map_or(0, Vec::len)].join(", ");
        let sql = format!("INSERT OR IGNORE INTO {table} VALUES ({places})");
        if rows.is_empty() { Ok(()) } else { self.execute_for_each(&sql, rows.iter().map(params_from_iter)) }
    }

    /// Puts what `edit` gives in the place of each content and each removed entry for which it gives something.
    pub fn rewrite(&self, edit: impl Fn(&[u8]) -> Option<Vec<u8>>) -> Result<()> {
        for old in self.hashes()? {
            let Some(content) = edit(&self.own_content(&old)?) else { continue };
            let new = self.add_content(&content)?;
            for table in ["versions", "kept"] {
                self.execute(&format!("UPDATE {table} SET hash = unhex(?) WHERE hash = unhex(?)"), &[&new, &old])?;
            }
        }
        for old in self.removed_entries()? {
            if let Some(new) = edit(old.as_bytes()) {
                let sql = "UPDATE OR REPLACE removed SET entry = ? WHERE entry = ?";
                self.execute(sql, &[&String::from_utf8_lossy(&new), &old])?;
            }
        }
        self.drop_unused_contents()
    }

    /// Writes the file anew, with no page or part of one that is not in use.
    pub fn compact(&self) -> Result<()> {
        self.batch("VACUUM")
    }
}

fn all_columns(row: &rusqlite::Row<'_>) -> rusqlite::Result<Vec<Value>> {
    (0..row.as_ref().column_count()).map(|column| row.get(column)).collect()
}
