//! Every entry that was ever removed or rewritten. Unlike backups, the record never expires.

use std::collections::HashSet;

use serde::Deserialize;

use super::database::Database;
use crate::base::error::Result;
use crate::hermes::Home;
use crate::hermes::memory::Target;

#[derive(Deserialize)]
pub struct Removed {
    pub text: String,
    /// Where it was: `USER.md#3`.
    #[serde(default)]
    pub entry: String,
    /// `remove`, `trim`, `edit`, `merge` or `move`.
    #[serde(default)]
    pub action: String,
    /// The skill that covers it, if that is why it was removed.
    #[serde(default)]
    pub skill: Option<String>,
    /// The text of the entry that it duplicated, if that is why it was removed.
    #[serde(default)]
    pub keeper: Option<String>,
    /// Whether memory has it again, however it came back.
    #[serde(skip)]
    pub is_back: bool,
}

/// A damaged row is skipped, but a history that cannot be read is an error.
pub fn load(home: &Home) -> Result<Vec<Removed>> {
    let rows = Database::of(home)?.removed_entries()?;
    let mut rows: Vec<Removed> = rows.iter().filter_map(|row| serde_json::from_str(row).ok()).collect();
    if rows.is_empty() {
        return Ok(rows);
    }
    let files = Target::BOTH.into_iter().filter_map(|target| home.memory(target).ok());
    let present: HashSet<&str> = files.flat_map(|file| &file.entries).flat_map(|entry| parts(&entry.text)).collect();
    for row in &mut rows {
        row.is_back = present.contains(row.text.as_str());
    }
    Ok(rows)
}

/// An entry, and each entry that may have been merged into it.
pub fn parts(entry: &str) -> impl Iterator<Item = &str> {
    entry.lines().chain([entry])
}

/// The texts of the entries that now stand for a removed duplicate too.
pub fn keepers(home: &Home) -> Result<HashSet<String>> {
    Ok(load(home)?.into_iter().filter(|row| !row.is_back).filter_map(|row| row.keeper).collect())
}
