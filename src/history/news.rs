//! Which skills have changed since a run, by whom, and by how much.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::authors::{Author, Ledger, OwnChanges};
use super::comparison::{Comparison, is_skill, present, skill_of};
use super::scan::{Scan, is_record};
use crate::base::error::Result;
use crate::hermes::library::SKILL_FILE;
use crate::hermes::origin::Origin;
use crate::job::{Context, ROUND};
use crate::messages::{Message, msg};
use crate::store::database::Database;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    Created,
    Edited,
    Archived,
    Removed,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct LineCount {
    pub lines_added: usize,
    pub lines_removed: usize,
}

#[derive(Serialize)]
pub struct SkillNews {
    pub name: String,
    #[serde(skip)]
    pub dir: PathBuf,
    pub change: Event,
    pub by: Option<Author>,
    /// Whether the owner wrote it, and not the agent or a vendor.
    pub yours: bool,
    #[serde(flatten)]
    pub lines: LineCount,
}

impl LineCount {
    /// A line that has only moved counts for neither.
    pub fn between(old: &[u8], new: &[u8]) -> Self {
        let mut balance: HashMap<&[u8], isize> = HashMap::new();
        for (content, sign) in [(old, -1), (new, 1)].into_iter().filter(|(content, _)| !content.contains(&0)) {
            for line in content.split_inclusive(|&byte| byte == b'\n') {
                *balance.entry(line.trim_ascii_end()).or_default() += sign;
            }
        }
        Self {
            lines_added: balance.values().map(|count| count.max(&0).unsigned_abs()).sum(),
            lines_removed: balance.values().map(|count| count.min(&0).unsigned_abs()).sum(),
        }
    }

    pub fn add(&mut self, other: Self) {
        self.lines_added += other.lines_added;
        self.lines_removed += other.lines_removed;
    }

    pub fn message(self) -> Message {
        msg!("history-lines", "+{$added} −{$removed} lines", added = self.lines_added, removed = self.lines_removed)
    }
}

impl SkillNews {
    pub fn message(&self) -> Message {
        let event = match self.change {
            Event::Created => msg!("history-created", "created"),
            Event::Edited => msg!("history-edited", "edited ({$lines})", lines = self.lines.message()),
            Event::Archived => msg!("history-archived", "moved to the archive"),
            Event::Removed => msg!("history-removed", "removed, and not in the archive"),
        };
        Author::did(self.by, event)
    }
}

/// The owner's own come first. Updates of a vendor's skills, moves, and what our commands did are no news. With
/// `is_stored`, the last run is taken to have the home as it is.
pub fn since(cx: Context<'_>, run: u32, is_stored: bool) -> Result<Vec<SkillNews>> {
    let home = cx.home;
    let runs = Database::of(home)?.runs()?;
    let Some(&run) = runs.iter().find(|it| it.number >= run) else { return Ok(Vec::new()) };
    let scan = if is_stored { Scan::default() } else { Scan::of(cx)? };
    if scan.has_only_newer_records() && Database::of(home)?.changes(run.number)?.iter().all(|(_, path)| is_record(path))
    {
        return Ok(Vec::new());
    }
    let homes = Comparison::of(home, run, &scan)?;
    let changed = changed_skills(&homes);
    if changed.is_empty() {
        return Ok(Vec::new());
    }
    let ledger = Ledger::since(home, run.at);
    let live = HashMap::<_, _>::from_iter(home.library().iter().map(|skill| (home.relative(&skill.dir), skill)));
    let archives = HashSet::<_>::from_iter(home.archives()?.iter().filter(|it| !it.empty).map(|it| &it.name));
    let old_hashes = HashSet::<_>::from_iter(homes.before.values().map(|version| &version.item.hash));
    let moved_in = HashSet::<_>::from_iter(homes.departed.values().filter_map(|(_, now_at)| now_at.as_ref()));

    let mut news = Vec::new();
    for (dir, lines) in changed {
        let (name, change, origin) = match (live.get(dir.as_path()), homes.departed.get(&dir)) {
            (Some(skill), _) => {
                let is_new = !is_skill(&homes.before, &dir) && !moved_in.contains(&dir);
                // It has come out of the archive.
                if is_new && homes.now.get(&dir.join(SKILL_FILE)).is_some_and(|it| old_hashes.contains(&it.item.hash)) {
                    continue;
                }
                (skill.name.clone(), if is_new { Event::Created } else { Event::Edited }, home.origin(skill).ok())
            }
            (None, Some((name, _))) => {
                let is_bundled = home.provenance().is_ok_and(|provenance| provenance.bundled.contains(name));
                let change = if archives.contains(name) { Event::Archived } else { Event::Removed };
                (name.clone(), change, is_bundled.then_some(Origin::Bundled))
            }
            (None, None) => continue,
        };
        let by = ledger.author(&name);
        if name != ROUND && (by.is_some() || !matches!(origin, Some(Origin::Bundled | Origin::Hub))) {
            news.push(SkillNews { name, dir, change, by, yours: origin == Some(Origin::User), lines });
        }
    }
    news.sort_by_key(|it| (!it.yours, std::cmp::Reverse(it.lines.lines_added + it.lines.lines_removed)));
    Ok(news)
}

/// By the folder that each has now, or last had.
fn changed_skills(homes: &Comparison<'_>) -> BTreeMap<PathBuf, LineCount> {
    let own = OwnChanges::after(homes.home, homes.run.last_change);
    let mut was_at: BTreeMap<PathBuf, Option<&Path>> = BTreeMap::new();
    for path in &homes.differing {
        if homes.before.contains_key(path) {
            was_at.insert(homes.place_of(path), Some(path));
        } else {
            was_at.entry(path.clone()).or_default();
        }
    }
    let mut changed: BTreeMap<PathBuf, LineCount> = BTreeMap::new();
    for (path, old) in was_at {
        let hash = homes.now.get(&path).and_then(|version| version.item.hash.as_ref());
        let old_hash = old.and_then(|old| homes.before.get(old)?.item.hash.as_ref());
        let dirs = [skill_of(&homes.now, &path), skill_of(&homes.before, &path)];
        let Some(dir) = dirs.into_iter().flatten().max().filter(|_| hash != old_hash && !own.explain(&path, hash))
        else {
            continue;
        };
        let new = present(homes.home, &path).ok().flatten().unwrap_or_default();
        let old = old.map(|old| homes.old(old)).unwrap_or_default();
        changed.entry(dir.to_owned()).or_default().add(LineCount::between(&old, &new));
    }
    changed
}
