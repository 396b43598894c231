//! The versions of the home's files, run by run. Runs are numbered, so a wrong clock cannot put them out of order.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rusqlite::Row;
use serde::de::DeserializeOwned;

use super::write::Packer;
use super::{Database, Item};
use crate::base::error::Result;
use crate::base::time::Time;
use crate::base::{read, sys};
use crate::hermes::dotenv::Dotenv;

/// So much is read and compressed at a time.
const BATCH_BYTES: u64 = 4 << 20;

/// A run of `home-backup` that found something changed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Run {
    pub number: u32,
    pub at: Time,
    /// The number of our own latest change at that time.
    pub last_change: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Version {
    pub item: Item,
    /// Changes whenever the file does, so that an unchanged one need not be read. 0 if that cannot be trusted.
    pub stamp: i64,
}

/// The home's files at one time. Paths are relative to the home.
pub type State = BTreeMap<PathBuf, Version>;

/// What a run has found.
#[derive(Default)]
pub struct Update {
    pub run: Run,
    /// What is new or different, with its size.
    pub changed: Vec<(PathBuf, Version, u64)>,
    pub gone: Vec<PathBuf>,
    /// The new stamps of files that have the same content.
    pub stamps: Vec<(PathBuf, i64)>,
    /// Each path, the last run that had it whole, whether that version is to stay for good, and the rest as JSON.
    pub losses: Vec<(PathBuf, u32, bool, String)>,
    pub expiry: Expiry,
}

/// Which replaced versions go. Those before a loss never do.
#[derive(Default)]
pub struct Expiry {
    /// Those that were replaced before this time.
    pub before: Time,
    /// Files that programs rewrite all the time, and the like time for those.
    pub records: Vec<PathBuf>,
    pub records_before: Time,
    /// Then the oldest, until the replaced versions take no more than this.
    pub most_bytes: u64,
}

/// What is kept of a file with this content: of a `.env` only the names, and of any other all.
pub fn names_only(path: &Path, content: Vec<u8>) -> Vec<u8> {
    if !path.ends_with(".env") {
        return content;
    }
    let env = Dotenv::parse(&read::universal_newlines(String::from_utf8_lossy(&content).into_owned()));
    // A line of a key that was pasted without quotes can look like `name=`, but has no value.
    let names = env.keys().filter(|name| env.get(name).is_some_and(|value| !value.starts_with('=')));
    names.flat_map(|name| [name, "\n"]).collect::<String>().into_bytes()
}

fn entry(row: &Row<'_>) -> rusqlite::Result<(PathBuf, Version)> {
    Ok((sys::path_from_bytes(row.get(0)?), Version { item: Item::of_row(row)?, stamp: row.get(1)? }))
}

impl Database {
    /// Oldest first.
    pub fn runs(&self) -> Result<Vec<Run>> {
        self.rows("SELECT number, at, last_change FROM runs ORDER BY number", &[], |row| {
            let at = Time::from_timestamp_micros(row.get(1)?).unwrap_or_default();
            Ok(Run { number: row.get(0)?, at, last_change: row.get::<_, i64>(2)?.unsigned_abs() })
        })
    }

    /// The home as this run found it, less the versions that have expired.
    pub fn state(&self, run: u32) -> Result<State> {
        self.versions_in(run).map(State::from_iter)
    }

    pub fn versions_in(&self, run: u32) -> Result<Vec<(PathBuf, Version)>> {
        let sql =
            "SELECT path, stamp, hash, mode, link FROM versions WHERE since <= ?1 AND (until ISNULL OR until > ?1)";
        self.rows(sql, &[&run], entry)
    }

    /// Likewise for what is at and under `top`.
    pub fn state_under(&self, top: &Path, run: u32) -> Result<State> {
        if top.as_os_str().is_empty() {
            return self.state(run);
        }
        let sql = "SELECT path, stamp, hash, mode, link FROM versions
            WHERE path >= ?2 AND path < ?3 AND since <= ?1 AND (until ISNULL OR until > ?1)";
        let from = sys::path_bytes(top);
        // `0` is the character after `/`.
        let to = [&from[..], b"0"].concat();
        let rows = self.rows(sql, &[&run, &from, &to], entry)?;
        Ok(rows.into_iter().filter(|(path, _)| path.starts_with(top)).collect())
    }

    /// Each run that found a path new, changed or gone, with the path. Newest first.
    pub fn changes(&self, after: u32) -> Result<Vec<(u32, PathBuf)>> {
        let sql = "SELECT since, path FROM versions WHERE since > ?1
            UNION SELECT until, path FROM versions WHERE until > ?1 ORDER BY 1 DESC";
        self.rows(sql, &[&after], |row| Ok((row.get(0)?, sys::path_from_bytes(row.get(1)?))))
    }

    pub fn last_run_with(&self, path: &Path) -> Result<Option<u32>> {
        let sql =
            "SELECT coalesce(until - 1, (SELECT max(number) FROM runs)) FROM versions WHERE path = ? ORDER BY since";
        Ok(self.rows(sql, &[&sys::path_bytes(path)], |row| row.get(0))?.pop())
    }

    /// The last run that found a file at its largest, of the runs from `first` on.
    pub fn run_at_largest(&self, path: &Path, first: u32) -> Result<Option<u32>> {
        let sql = "SELECT coalesce(until - 1, (SELECT max(number) FROM runs)) FROM versions JOIN contents USING (hash)
            WHERE path = ?1 AND (until ISNULL OR until > ?2) ORDER BY size DESC, since DESC LIMIT 1";
        Ok(self.rows(sql, &[&sys::path_bytes(path), &first], |row| row.get(0))?.pop())
    }

    /// Oldest first. One that cannot be understood is passed over.
    pub fn losses<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let rows: Vec<String> = self.rows("SELECT about FROM losses ORDER BY good", &[], |row| row.get(0))?;
        Ok(rows.iter().filter_map(|row| serde_json::from_str(row).ok()).collect())
    }

    /// Adds a run, with the content of each changed file of the home at `root`.
    pub fn add(&self, root: &Path, update: &Update) -> Result<()> {
        let stamps = update.stamps.iter().map(|(path, stamp)| (stamp, sys::path_bytes(path)));
        self.execute_for_each("UPDATE versions SET stamp = ? WHERE path = ? AND until ISNULL", stamps)?;
        self.execute("UPDATE about SET is_from_copy = 0", &[])?;
        if !update.is_run() {
            return Ok(());
        }
        let Run { number, at, last_change } = update.run;
        self.execute(
            "INSERT INTO runs VALUES (?, ?, ?)",
            &[&number, &at.timestamp_micros(), &last_change.cast_signed()],
        )?;
        self.end_versions(&update.gone, number)?;
        let mut bytes = 0;
        let batches = update.changed.split_inclusive(|(_, _, size)| {
            bytes = if bytes >= BATCH_BYTES { *size } else { bytes + size };
            bytes >= BATCH_BYTES
        });
        for batch in batches {
            self.add_versions(root, batch, number)?;
        }
        let losses = update.losses.iter().map(|(path, good, kept, about)| (sys::path_bytes(path), good, kept, about));
        self.execute_for_each("INSERT OR REPLACE INTO losses VALUES (?, ?, ?, ?)", losses)?;
        self.expire(&update.expiry)
    }

    fn add_versions(&self, root: &Path, batch: &[(PathBuf, Version, u64)], run: u32) -> Result<()> {
        let packed = batch.par_iter().map_init(Packer::new, |packer, (path, version, size)| {
            version.item.hash.as_ref()?;
            Some(packer.pack(&names_only(path, read::bytes(&root.join(path), *size).ok()??)))
        });
        let mut found = Vec::from_iter(batch.iter().zip(packed.collect::<Vec<_>>()));
        // A file that has changed again in the meantime is left to the next run, which will judge that change.
        found.retain(|((_, version, _), packed)| packed.as_ref().map(|it| &it.sha256) == version.item.hash.as_ref());
        self.add_packed(found.iter().filter_map(|(_, packed)| packed.as_ref()))?;
        self.end_versions(found.iter().map(|((path, ..), _)| path), run)?;
        let rows = found.iter().map(|((path, Version { item, stamp }, _), _)| {
            (sys::path_bytes(path), run, &item.hash, item.mode, item.link.as_deref().map(sys::path_bytes), stamp)
        });
        self.execute_for_each("INSERT INTO versions VALUES (?, ?, NULL, unhex(?), ?, ?, ?)", rows)
    }

    fn end_versions<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>, run: u32) -> Result<()> {
        let rows = paths.into_iter().map(|path| (run, sys::path_bytes(path)));
        self.execute_for_each("UPDATE versions SET until = ? WHERE path = ? AND until ISNULL", rows)
    }

    fn expire(&self, expiry: &Expiry) -> Result<()> {
        // A loss is of one file, or of all that was in a folder.
        const SPARE: &str = "until NOT NULL AND NOT EXISTS (SELECT 1 FROM losses
            WHERE is_kept AND good >= since AND good < until AND losses.path <= versions.path AND (losses.path = versions.path
                OR substr(versions.path, 1, length(losses.path) + 1) = CAST(losses.path || '/' AS BLOB)))";
        const OLD: &str = "IN (SELECT number FROM runs WHERE at < ?1)";
        let before = expiry.before.timestamp_micros();
        let recent = expiry.records_before.timestamp_micros();
        self.execute(&format!("DELETE FROM losses WHERE NOT is_kept AND good + 1 {OLD}"), &[&before])?;
        let mut deleted = self.execute(&format!("DELETE FROM versions WHERE until {OLD} AND {SPARE}"), &[&before])?;
        for path in &expiry.records {
            // The last version of one that has gone is as much worth keeping as any other file's.
            let sql = format!(
                "DELETE FROM versions WHERE path = ?2 AND until {OLD} AND {SPARE}
                    AND until IN (SELECT since FROM versions WHERE path = ?2)"
            );
            deleted += self.execute(&sql, &[&recent, &sys::path_bytes(path)])?;
        }
        let sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size";
        if self.number(sql, &[])?.unsigned_abs() > expiry.most_bytes {
            let sql = format!(
                "DELETE FROM versions WHERE {SPARE} AND until <= (SELECT max(until) FROM (
                    SELECT until, sum(length(packed)) OVER (ORDER BY until DESC) AS bytes
                    FROM versions JOIN contents USING (hash) WHERE {SPARE}) WHERE bytes > ?)"
            );
            deleted += self.execute(&sql, &[&i64::try_from(expiry.most_bytes).unwrap_or(i64::MAX)])?;
        }
        if deleted > 0 { self.drop_unused_contents() } else { Ok(()) }
    }
}

impl Update {
    /// Whether it has more than stamps.
    pub fn is_run(&self) -> bool {
        !(self.changed.is_empty() && self.gone.is_empty() && self.losses.is_empty())
    }
}
