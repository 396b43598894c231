//! What has been read of Hermes's conversations, kept so that no message is read twice.

use crate::base::error::Result;
use crate::hermes::Home;
use crate::hermes::state_db::history::History;

pub const FILE: &str = "upkeep/use-history.json";

pub fn of(home: &Home) -> Result<&History> {
    home.history(|| stored(home))
}

/// What this run has read, if that is more than is stored.
pub fn to_store(home: &Home) -> Option<&History> {
    home.history_if_read().filter(|history| **history != stored(home))
}

/// A damaged file is an empty one, which the database fills again.
fn stored(home: &Home) -> History {
    super::load(&home.path(FILE)).ok().flatten().unwrap_or_default()
}
