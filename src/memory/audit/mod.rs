//! `memory-audit`: the entries that need not be in every prompt.

mod held;
pub mod keep;
pub mod listing;
mod names;
pub mod rules;

use std::cmp::Reverse;
use std::collections::HashSet;

use serde_json::{Map, json};

use super::context::{ContextFile, ContextNote};
use super::judge::{self, Judged};
use super::kept::Kept;
use crate::base::error::{Error, Result};
use crate::finding::fix::Op;
use crate::finding::{Finding, Fix, Impact, Severity};
use crate::hermes::memory::{Entry, MemoryFile, Place, Target};
use crate::hermes::{Home, config};
use crate::job::{Job, JobContext, Outcome};
use crate::messages::{Message, msg};
use crate::settings::Settings;
use crate::store::removed_entries;

pub static JOB: Job = Job { name: "memory-audit", rules: &rules::ALL, writes: false, reads_bodies: true, decide };

/// A finding costs far more than the few bytes that cause it, so a file's entries past this many get none.
const MOST_CHECKED: usize = 2_000;

pub struct Item {
    pub finding: Finding,
    /// The entry that it is about.
    pub place: Option<Place>,
    /// Kept or ignored by the user, or about an entry that has to stay.
    pub silenced: bool,
}

/// Both files, and all that is found in them.
pub struct Audit<'a> {
    pub home: &'a Home,
    pub settings: &'a Settings,
    /// Those that could be read.
    pub files: Vec<(Target, &'a MemoryFile)>,
    pub entries: Vec<(Place, &'a Entry)>,
    /// The entries that are checked.
    pub judged: Vec<Judged<'a>>,
    pub context: ContextFile,
    /// Those of the notes file that are checked.
    pub notes: Vec<ContextNote>,
    pub kept: Kept,
    /// Those about a file, and then by entry.
    pub items: Vec<Item>,
    pub unreadable: Vec<Error>,
}

impl<'a> Audit<'a> {
    pub fn of(home: &'a Home, settings: &'a Settings) -> Self {
        let mut unreadable = config_faults(home);
        let kept = Kept::load(home).map_err(|error| unreadable.push(error)).unwrap_or_default();
        let (mut files, mut entries) = (Vec::new(), Vec::new());
        for target in Target::BOTH {
            let Ok(file) = home.memory(target).map_err(|error| unreadable.push(error)) else { continue };
            files.push((target, file));
            if file.undecodable.is_none() {
                entries.extend((1..).map(|number| Place { target, number }).zip(&file.entries));
            }
        }
        if !entries.is_empty() {
            unreadable.extend(home.usage().err());
        }
        let checked = Vec::from_iter(entries.iter().copied().filter(|(place, _)| place.number <= MOST_CHECKED));
        let judged = judge::judge(home, settings, &checked);
        let context = ContextFile::load(home, settings).map_err(|error| unreadable.push(error)).unwrap_or_default();
        let mut notes = context.notes();
        notes.truncate(MOST_CHECKED);
        let keepers = keepers(home).map_err(|error| unreadable.push(error)).unwrap_or_default();

        let mut audit =
            Self { home, settings, files, entries, judged, context, notes, kept, items: Vec::new(), unreadable };
        for check in rules::CHECKS.iter().rev() {
            let mut items = Vec::new();
            for finding in (check.run)(&audit) {
                let finding = audit.weighed(finding);
                let mut item =
                    Item { place: Place::parse(&finding.subject), silenced: !settings.wants(&finding), finding };
                let must_stay = item.taken().is_some_and(|place| keepers.contains(&place));
                item.silenced |= must_stay || keep::silences(&audit, &item);
                items.push(item);
            }
            audit.items.splice(..0, items);
        }
        audit.items.sort_by_key(|item| item.place);
        audit
    }

    /// A verdict that would only make room is a note while there is room. In a full file it is part of that one decision.
    fn weighed(&self, finding: Finding) -> Finding {
        let rule = finding.rule;
        if rule.review.is_none() || *rule == rules::FULL || rule.impact == Impact::Risk {
            return finding;
        }
        match Place::parse(&finding.subject) {
            Some(place) if self.is_full(place.target) => finding.part_of(rules::full_cause(place.target)),
            _ => finding.severity(Severity::Info).impact(Impact::Minor),
        }
    }

    /// The audit, unless it had to guess at something that a change would depend on.
    pub fn for_change(home: &'a Home, settings: &'a Settings) -> Result<Self> {
        home.config().and_then(|_| Kept::load(home)).map_err(Error::nothing_changed)?;
        Ok(Self::of(home, settings))
    }

    /// Likewise, for commands that speak of all of memory, and so must have read all of it.
    pub fn of_both_files(home: &'a Home, settings: &'a Settings) -> Result<Self> {
        for target in Target::BOTH {
            if let Some(error) = &home.memory(target).map_err(Error::nothing_changed)?.undecodable {
                return Err(error.clone().nothing_changed());
            }
        }
        Self::for_change(home, settings)
    }

    pub fn open(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| !item.silenced)
    }

    pub fn judged_at(&self, place: Place) -> Option<&Judged<'a>> {
        self.judged.get(self.judged.binary_search_by_key(&place, |judged| judged.place).ok()?)
    }
}

impl Item {
    /// What `memory-tidy` does when this finding is named.
    pub fn named_fix(&self) -> Option<&Fix> {
        self.finding.suggestion.as_ref().or(self.finding.fix.as_ref())
    }

    /// What a bare `memory-tidy --apply` does about it, as `fix --all` would.
    pub fn safe_fix(&self) -> Option<&Fix> {
        self.finding.fix.as_ref().filter(|fix| fix.is_safe())
    }

    pub fn op(&self) -> Option<&Op> {
        self.named_fix()?.ops.first()
    }

    /// The entry that its fix takes out of memory.
    fn taken(&self) -> Option<Place> {
        self.place.filter(|_| self.op().is_some_and(|op| !op.entries().is_empty()))
    }

    /// The text that stays in the place of the one that its fix removes.
    pub fn keeper(&self) -> Option<&str> {
        self.op()?.leave()?.keeper.as_deref()
    }
}

/// The entries that a removed duplicate was replaced by. No finding of their own takes them away.
pub fn keepers(home: &Home) -> Result<HashSet<Place>> {
    let (texts, mut places) = (removed_entries::keepers(home)?, HashSet::new());
    for target in Target::BOTH {
        let Ok(file) = home.memory(target) else { continue };
        for (number, entry) in (1..=MOST_CHECKED).zip(&file.entries) {
            if removed_entries::parts(&entry.text).any(|part| texts.contains(part)) {
                places.insert(Place { target, number });
            }
        }
    }
    Ok(places)
}

fn config_faults(home: &Home) -> Vec<Error> {
    let (mut faults, config) = (Vec::from_iter(home.config().err()), home.config_or_empty());
    for key in Target::BOTH.map(Target::limit_key) {
        if !config.get(key).is_null() && config.count(key).is_none() {
            let fault =
                msg!("memory-limit-invalid", "`{$key}` is not a number above 0, so the default is assumed", key);
            let hint = msg!("memory-limit-invalid-hint", "set it to a number of characters, such as 2200");
            faults.push(Error::damaged(&home.path(config::FILE), fault).hint(hint));
        }
    }
    faults
}

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    let home = cx.home;
    let Audit { files, entries, judged, mut items, unreadable, .. } = Audit::of(home, cx.settings);
    items.retain(|item| !item.silenced);
    // What frees most comes first, and the members of a group of duplicates stay together.
    items.sort_by_key(|item| (item.keeper().map(str::to_owned), item.place.map(|_| Reverse(item.finding.amount))));
    let mut outcome = Outcome { findings: items.into_iter().map(|item| item.finding).collect(), ..Outcome::default() };

    let mut sizes = Map::new();
    for (target, file) in &files {
        let limit = target.limit(home.config_or_empty());
        let size = json!({"chars": file.chars(), "limit": limit, "entries": file.entries.len()});
        sizes.insert(target.file_name().into(), size);
        if file.bytes.is_some() {
            let name = target.file_name().trim_end_matches(".md");
            outcome.figures.push(Message::text(format!("{name} {}%", file.chars() * 100 / limit)));
        }
    }
    let unchecked = entries.len() - judged.len();
    outcome.metric("files", sizes);
    outcome.metric("uncompared", unchecked + judged.iter().filter(|judged| judged.note.text.is_empty()).count());
    outcome.metric("unchecked_entries", unchecked);

    // Verdicts depend on both files and on the records, so with any of them unread none is known to be resolved.
    if files.iter().any(|(_, file)| file.undecodable.is_some()) || unchecked > 0 || !unreadable.is_empty() {
        outcome.unchecked.extend(rules::ALL);
    }
    if !entries.is_empty() && home.library().unreadable().next().is_some() {
        outcome.unchecked.extend(rules::NEED_SKILLS);
    }
    outcome.unreadable = unreadable;
    Ok(outcome)
}
