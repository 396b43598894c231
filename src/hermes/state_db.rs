//! `state.db`, the SQLite database in which Hermes keeps its conversations.

use std::path::Path;

use super::database::Database;
use crate::base::error::Result;

pub const FILE: &str = "state.db";

/// The number that Hermes raises whenever it changes the tables; `None` where there is no database.
pub fn schema_version(root: &Path) -> Result<Option<u64>> {
    let read = |database: &Database| database.number("SELECT max(version) FROM schema_version", []);
    Ok(Database::read(&root.join(FILE), read)?.flatten().map(|version| version as u64))
}
