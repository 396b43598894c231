//! The numbers of changes. A number is printed as the way back, so it must never come to mean another change. They
//! count up through all the profiles of a home, and the last one is kept outside the log, which may be deleted.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};

use super::{FOLDER, folder_of};
use crate::base::error::Result;
use crate::base::read;
use crate::hermes::locate;
use crate::store;
use crate::store::database::{self, Database, copy};

pub const FILE: &str = "upkeep/changes.json";

/// The history does not know the changes that were made after its last backup.
const SKIPPED_AFTER_WIPE: u64 = 100;

/// The number that this command has given to its change in another profile.
static GIVEN: AtomicU64 = AtomicU64::new(0);

#[derive(Default, Serialize, Deserialize)]
pub struct Used {
    pub last: u64,
}

/// Those that have an entry, in rising order.
pub fn in_log(root: &Path) -> Result<Vec<u64>> {
    let mut numbers = Vec::new();
    for name in read::names(&root.join(FOLDER))? {
        numbers.extend(name.parse().ok().filter(|&number| folder_of(number).ends_with(&name)));
    }
    numbers.sort_unstable();
    Ok(numbers)
}

/// The highest that a home has used. If the file is damaged, the log still tells.
pub fn last(root: &Path) -> Result<u64> {
    let used: Option<Used> = store::load(&root.join(FILE)).ok().flatten();
    let last = used.map(|used| used.last).or_else(|| last_in_history(root)).unwrap_or(0);
    Ok(in_log(root)?.into_iter().fold(last, u64::max))
}

/// All that is known once the home has been wiped.
fn last_in_history(root: &Path) -> Option<u64> {
    let own = Database::open(&root.join(database::FILE)).ok().flatten();
    let is_wiped = own.as_ref().is_none_or(|own| own.is_from_copy().unwrap_or(false));
    let history = own.or_else(|| Database::open(&copy::find(root)?).ok()?)?;
    let last = history.runs().ok()?.last()?.last_change;
    Some(if is_wiped { last.saturating_add(SKIPPED_AFTER_WIPE) } else { last })
}

/// The number for a change in this home.
pub fn next(root: &Path) -> Result<u64> {
    let mut highest = last(root)?;
    let given = GIVEN.load(Ordering::Relaxed);
    if given > highest {
        return Ok(given);
    }
    // A profile that cannot be read is no reason to refuse a change in this one.
    for profile in locate::all(Some(root)).unwrap_or_default() {
        highest = highest.max(last(&profile.root).unwrap_or_default());
    }
    let number = highest.saturating_add(1);
    GIVEN.store(number, Ordering::Relaxed);
    Ok(number)
}
