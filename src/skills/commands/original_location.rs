//! Where an archived skill used to be. Hermes's archive does not say, so it is looked up in our own log, the
//! ledger and the snapshots.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::snapshot_inventory::Inventory;
use crate::hermes::Home;
use crate::hermes::archive::{self, Archived};
use crate::hermes::ledger::{self, FileRef};
use crate::hermes::library::{self, FOLDER};
use crate::hermes::snapshot::{self, Snapshot};
use crate::ledger::dropped::each_row_ever;
use crate::skills::curator::archive_log::ArchiveLog;

/// Folders by the name of the skill that was in each.
type Places = HashMap<String, PathBuf>;

/// Reads the ledger and each snapshot at most once. One that cannot be read is passed over.
pub struct OriginalLocations<'a> {
    home: &'a Home,
    ledger: OnceCell<LedgerPlaces>,
    /// Newest first. Hermes takes a snapshot before each pass, so the skill is often in one.
    snapshots: Vec<(Snapshot, OnceCell<Places>)>,
}

#[derive(Default)]
struct LedgerPlaces {
    by_archive: HashMap<PathBuf, PathBuf>,
    by_name: Places,
}

impl<'a> OriginalLocations<'a> {
    pub fn new(home: &'a Home) -> Self {
        let snapshots = snapshot::list(&home.root).unwrap_or_default().into_iter().rev();
        Self { home, ledger: OnceCell::new(), snapshots: snapshots.map(|it| (it, OnceCell::new())).collect() }
    }

    /// The folder to restore it to, relative to the home.
    pub fn of(&self, log: &ArchiveLog, archived: &Archived) -> PathBuf {
        let logged = log.get(archived).map(|entry| entry.from.clone());
        let known = logged.filter(|dir| is_live_place(dir)).or_else(|| self.by_ledger(archived));
        let known = known.or_else(|| by_category(archived)).or_else(|| self.by_snapshots(archived));
        known.unwrap_or_else(|| Path::new(FOLDER).join(&archived.folder))
    }

    fn by_ledger(&self, archived: &Archived) -> Option<PathBuf> {
        let places = self.ledger.get_or_init(|| in_ledger(self.home));
        let dir = places.by_archive.get(&archived.dir).or(places.by_name.get(&archived.name))?;
        is_live_place(dir).then(|| dir.clone())
    }

    fn by_snapshots(&self, archived: &Archived) -> Option<PathBuf> {
        self.snapshots.iter().find_map(|(snapshot, places)| {
            places.get_or_init(|| in_snapshot(self.home, snapshot)).get(&archived.name).cloned()
        })
    }
}

/// Some versions of Hermes keep a skill's category in the archive.
fn by_category(archived: &Archived) -> Option<PathBuf> {
    let dir = Path::new(FOLDER).join(archived.category()).join(&archived.folder);
    (archived.category() != Path::new("") && is_live_place(&dir)).then_some(dir)
}

/// Whether Hermes would find a skill in this folder.
pub fn is_live_place(dir: &Path) -> bool {
    let is_plain = |part: Component<'_>| matches!(part, Component::Normal(name) if !library::is_skipped(name));
    dir.starts_with(FOLDER)
        && dir != Path::new(FOLDER)
        && !dir.starts_with(snapshot::FOLDER)
        && dir.components().all(is_plain)
}

fn in_ledger(home: &Home) -> LedgerPlaces {
    let top = |files: &[FileRef]| {
        let file = files.iter().filter(|file| file.is_skill_file()).min_by_key(|file| file.path.len())?;
        Some(ledger::resolve(home, &file.path)?.parent()?.to_owned())
    };
    let mut places = LedgerPlaces::default();
    let read = each_row_ever(home, |row, _| {
        // A repair's row names the copy that it removed.
        let Some(from) = top(&row.before).filter(|dir| !dir.starts_with(archive::FOLDER) && row.action != "repair")
        else {
            return;
        };
        places.by_archive.extend(top(&row.after).map(|to| (to, from.clone())));
        places.by_name.insert(row.skill, from);
    });
    read.ok();
    places
}

fn in_snapshot(home: &Home, snapshot: &Snapshot) -> Places {
    let names = Inventory::read(&snapshot.tarball(&home.root)).unwrap_or_default().names;
    // Of two skills of one name, the first counts.
    let places = names.into_iter().rev().map(|(dir, name)| (name, Path::new(FOLDER).join(dir)));
    places.filter(|(_, dir)| is_live_place(dir)).collect()
}
