//! When a skill was made, where that is after its usage record last changed. A record is kept by name, so a
//! new skill takes over the record, and the idle days, of an earlier one.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::Path;

use super::inventory::Inventory;
use crate::base::time::{self, Time};
use crate::hermes::Home;
use crate::hermes::ledger::{self, Lines};
use crate::hermes::library::Skill;

/// Each source is read when it is first asked, which in most passes is never.
pub struct Written<'a> {
    home: &'a Home,
    now: Time,
    created: OnceCell<HashMap<String, Time>>,
    inventory: OnceCell<Inventory>,
    oldest_file: OnceCell<Option<Time>>,
}

impl<'a> Written<'a> {
    pub fn new(home: &'a Home, now: Time) -> Self {
        Self { home, now, created: OnceCell::new(), inventory: OnceCell::new(), oldest_file: OnceCell::new() }
    }

    /// The latest time that the ledger, our own list of skills or the skill's files give.
    pub fn of(&self, skill: &Skill) -> Option<Time> {
        let in_ledger = self.created.get_or_init(|| creations(self.home)).get(&skill.name).copied();
        let appeared = self.inventory.get_or_init(|| Inventory::load(self.home)).appeared(&skill.name, self.now);
        [in_ledger, appeared, self.by_files(skill)].into_iter().flatten().filter(|time| *time <= self.now).max()
    }

    /// Copying a home dates all its files alike, so a file's date counts only beside an older one.
    fn by_files(&self, skill: &Skill) -> Option<Time> {
        let written = modified(&skill.file())?.min(modified(&skill.dir)?);
        let oldest = self
            .oldest_file
            .get_or_init(|| self.home.library().local().filter_map(|skill| modified(&skill.file())).min());
        (written - (*oldest)? > time::days(1)).then_some(written)
    }
}

fn modified(path: &Path) -> Option<Time> {
    let since_epoch = path.metadata().ok()?.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
    time::from_epoch(since_epoch.as_secs_f64())
}

/// When each skill was last created, as far as the ledger can be read.
fn creations(home: &Home) -> HashMap<String, Time> {
    let lines = Lines::open(&home.path(ledger::FILE), 0).into_iter().flatten().flatten();
    let likely = lines.filter(|line| memchr::memmem::find(&line.bytes, b"\"create\"").is_some());
    let rows = likely.filter_map(|line| line.row()).filter(|row| row.action == "create");
    rows.filter_map(|row| Some((row.skill.clone(), row.time()?))).collect()
}
