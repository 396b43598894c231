//! `state.db`, in which Hermes keeps its conversations. Only names, paths, counts and sizes leave here.

pub mod history;
pub mod prompt;
pub mod sessions;

use std::path::Path;

use super::database::Database;
use super::platforms;
use crate::base::error::Result;

pub const FILE: &str = "state.db";

pub const CLI: &str = "cli";
pub const CRON: &str = "cron";

/// The number that Hermes raises whenever it changes the tables; `None` where there is no database.
pub fn schema_version(root: &Path) -> Result<Option<u64>> {
    Ok(Database::read(&root.join(FILE), version_in)?.flatten().map(|version| version as u64))
}

fn version_in(database: &Database) -> Result<Option<f64>> {
    database.number("SELECT max(version) FROM schema_version", [])
}

/// The platform whose settings apply to a session from `source`. A subagent's, for one, does not say.
pub fn platform_of(source: &str) -> Option<&'static str> {
    match source {
        CLI | "oneshot" | "tui" | "desktop" => Some(CLI),
        _ => platforms::PLATFORMS.into_iter().chain([CRON, "api_server"]).find(|platform| *platform == source),
    }
}

/// `None` where there is no database, or Hermes is still making it: it makes the tables one by one, and writes the
/// version last. A repair can also leave the version out, so that alone does not make a database empty.
fn read<T>(root: &Path, mut work: impl FnMut(&Database) -> Result<T>) -> Result<Option<T>> {
    let done = Database::read(&root.join(FILE), |database| {
        let has_tables = database.has_column("sessions", "id")? && database.has_column("messages", "id")?;
        if !has_tables && matches!(version_in(database), Ok(None)) {
            return Ok(None);
        }
        work(database).map(Some)
    })?;
    Ok(done.flatten())
}
