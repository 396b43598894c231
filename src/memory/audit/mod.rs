//! `memory-audit`: the entries that do not earn their place in every prompt.

mod format;
mod judge;
mod kept;
pub mod rules;
mod verdict;

use std::collections::HashSet;

use serde_json::{Map, json};

pub use self::format::mended;
pub use self::judge::{Coverage, dependable, repeats};
pub use self::kept::Kept;
pub use self::verdict::{SHORT, Verdict, short};
use crate::base::error::{Error, Result};
use crate::base::text::{self, count, thousands};
use crate::finding::{Finding, Severity};
use crate::hermes::memory::{DELIMITER, Entry, MemoryFile, Place, Target};
use crate::hermes::{Home, config};
use crate::job::{Job, JobContext, Outcome};
use crate::settings::Settings;
use crate::store::removed_entries;

pub static JOB: Job = Job { name: "memory-audit", rules: &rules::ALL, writes: false, reads_bodies: true, decide };

/// Use of the limit, in percent, and how far it must fall back for a band to be news again.
const BANDS: [f64; 3] = [80.0, 90.0, 100.0];
const MARGIN: f64 = 5.0;
/// A finding costs far more than the few bytes that cause it, so a file's entries past this many get none.
const MOST_CHECKED: usize = 2_000;

/// What a finding is about.
pub enum About {
    Entry(Place, Verdict),
    /// A fault that writing the file afresh mends.
    Layout(Target),
    /// Something about a file that only its owner can settle.
    File,
}

pub struct Item {
    pub finding: Finding,
    pub about: About,
    /// What `--keep` records. For an entry it is the rule and the text, whatever else changes.
    pub token: String,
    /// Kept or ignored by the user, or about an entry that has to stay.
    pub silenced: bool,
}

/// All that is found in both files.
pub struct Audit<'a> {
    pub entries: Vec<(Place, &'a Entry)>,
    pub items: Vec<Item>,
    /// The entries that a removed duplicate gave way to. No automatic fix touches them.
    pub keepers: HashSet<Place>,
    /// The entries that were too long or too many to compare.
    pub uncompared: usize,
    /// Those of them that were not looked at.
    pub unchecked: usize,
    pub unreadable: Vec<Error>,
}

impl<'a> Audit<'a> {
    pub fn of(home: &'a Home, settings: &Settings) -> Self {
        let mut unreadable = Vec::from_iter(home.config().err());
        for key in Target::BOTH.map(Target::limit_key) {
            let config = home.config_or_empty();
            if !config.get(key).is_null() && config.count(key).is_none() {
                let error = Error::damaged(
                    &home.path(config::FILE),
                    format!("`{key}` is not a number above 0, so the default is assumed"),
                );
                unreadable.push(error.hint("mend the value"));
            }
        }
        let kept = Kept::load(home).map_err(|error| unreadable.push(error)).unwrap_or_default();
        let item = |finding: Finding, about, token: Option<String>| {
            let token = token.unwrap_or_else(|| finding.fingerprint());
            Item { silenced: kept.kept.contains(&token) || !settings.wants(&finding), finding, about, token }
        };
        let files = Target::BOTH
            .map(|target| Some((target, home.memory(target).map_err(|error| unreadable.push(error)).ok()?)));
        let files = || files.iter().flatten().copied();

        let (mut entries, mut items) = (Vec::new(), Vec::new());
        for (target, file) in files() {
            let about = |mendable| if mendable { About::Layout(target) } else { About::File };
            items.extend(
                format::faults(home, target, file)
                    .into_iter()
                    .map(|(finding, mendable)| item(finding, about(mendable), None)),
            );
            if file.undecodable.is_none() {
                entries.extend((1..).map(|number| Place { target, number }).zip(&file.entries));
            }
        }
        let checked = Vec::from_iter(entries.iter().copied().filter(|(place, _)| place.number <= MOST_CHECKED));
        let (verdicts, uncompared) = judge::judge(home, &settings.memory, &checked);
        let unchecked = entries.len() - checked.len();
        let relied_on = removed_entries::keepers(home);
        let is_keeper = |entry: &Entry| removed_entries::parts(&entry.text).any(|part| relied_on.contains(part));
        let keepers: HashSet<Place> =
            checked.iter().filter(|(_, entry)| is_keeper(entry)).map(|(place, _)| *place).collect();
        for (&(place, entry), verdicts) in checked.iter().zip(verdicts) {
            for verdict in verdicts {
                let token = text::md5(format!("{}\0{}", verdict.rule().id, entry.text));
                let stays = verdict.takes_out() && keepers.contains(&place);
                let found = item(verdict.finding(home, place, entry), About::Entry(place, verdict), Some(token));
                items.push(Item { silenced: found.silenced || stays, ..found });
            }
        }
        if !entries.is_empty() {
            unreadable.extend(home.usage().err());
        }
        let mut audit = Self { entries, items, keepers, uncompared: uncompared + unchecked, unchecked, unreadable };
        for (target, file) in files() {
            let full = fullness(home, target, file, audit.can_go(home, settings, target));
            audit.items.extend(full.map(|finding| item(finding, About::File, None)));
        }
        audit
    }

    pub fn open(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| !item.silenced)
    }

    /// The open verdicts.
    pub fn verdicts(&self) -> impl Iterator<Item = (Place, &Verdict)> {
        self.open().filter_map(Item::verdict)
    }

    /// The finding whose fingerprint starts with `prefix`.
    pub fn find(&self, home: &Home, prefix: &str) -> Result<&Item> {
        let matches =
            |item: &&Item| prefix.len() >= 4 && item.finding.fingerprint().starts_with(&prefix.to_ascii_lowercase());
        let mut found = self.items.iter().filter(matches);
        let fault = match found.next() {
            Some(item) if found.all(|other| other.finding.key == item.finding.key) => return Ok(item),
            Some(_) => format!("several findings have a fingerprint that starts with {prefix}"),
            None if prefix.len() < 4 => format!("{prefix} is too short for a fingerprint: give at least 4 characters"),
            None => format!(
                "no finding has the fingerprint {prefix}: the entry, or what made it redundant, may have changed"
            ),
        };
        Err(Error::new(fault).hint_command(home.command("memory-audit --entries")))
    }

    /// The characters that `memory-tidy` would free in one file, trimming aside.
    fn can_go(&self, home: &Home, settings: &Settings, target: Target) -> usize {
        let keepers: HashSet<Place> = self.verdicts().filter_map(|(_, verdict)| verdict.keeper()).collect();
        let moves = |verdict: &Verdict| matches!(verdict, Verdict::Config);
        let going = self.verdicts().filter(|(place, verdict)| {
            place.target == target && (moves(verdict) || verdict.removes()) && !keepers.contains(place)
        });
        let freed: usize = going.filter_map(|(place, verdict)| Some(verdict.frees(place.entry(home)?))).sum();
        let first_move = self.verdicts().find(|(place, verdict)| moves(verdict) && !keepers.contains(place));
        let texts = self.entries.iter().map(|(_, entry)| entry.text.as_str());
        let pointer = first_move
            .filter(|(place, _)| place.target == target)
            .and_then(|_| super::tidy::missing_pointer(home, settings, texts));
        freed.saturating_sub(pointer.map_or(0, |pointer| pointer.chars().count() + DELIMITER.chars().count()))
    }
}

impl Item {
    pub fn verdict(&self) -> Option<(Place, &Verdict)> {
        match &self.about {
            About::Entry(place, verdict) => Some((*place, verdict)),
            About::Layout(_) | About::File => None,
        }
    }
}

fn fullness(home: &Home, target: Target, file: &MemoryFile, can_go: usize) -> Option<Finding> {
    // Against the default limit, a damaged config would raise a false alarm.
    let (chars, limit) = (file.chars(), target.limit(home.config().ok()?));
    let can_go = can_go.min(chars);
    let percent = |chars: usize| chars * 100 / limit;
    let (used, left) = (percent(chars), percent(chars - can_go));
    let relief = match can_go {
        0 => format!("nothing can go ({} of {} characters)", thousands(chars), thousands(limit)),
        _ => format!("{} can go, leaving {left}%", count(can_go, "character")),
    };
    let skipped = match file.entries.len() > MOST_CHECKED {
        true => format!("; only the first {} entries were checked", thousands(MOST_CHECKED)),
        false => String::new(),
    };
    let hint = match left as f64 >= BANDS[0] && (used - left < 10 || left as f64 >= BANDS[1]) {
        true => {
            home.hermes_command(&format!("config set {} {}", target.limit_key(), (chars * 3 / 2).next_multiple_of(100)))
        }
        false => home.command("memory-tidy"),
    };
    let finding = Finding::new(&rules::FULL, target.file_name(), format!("{used}% full; {relief}{skipped}"))
        .severity(if chars >= limit { Severity::Error } else { Severity::Warning })
        .path(target.path())
        .hint(hint);
    finding.data("chars", chars).data("limit", limit).data("frees", can_go).banded(used as f64, &BANDS, MARGIN)
}

fn decide(context: &JobContext<'_>) -> Result<Outcome> {
    let home = context.home;
    let audit = Audit::of(home, context.settings);
    let findings = audit.items.into_iter().filter(|item| !item.silenced).map(|item| item.finding).collect();
    let mut outcome = Outcome { findings, ..Outcome::default() };
    // What frees most comes first, and the members of a group of duplicates stay together.
    outcome.findings.sort_by_cached_key(|finding| {
        let of = finding.data.get("of").and_then(|of| of.as_str()).map(str::to_owned);
        (of, std::cmp::Reverse(finding.data.get("frees").and_then(|frees| frees.as_u64())))
    });

    let mut files = Map::new();
    for target in Target::BOTH {
        let Ok(file) = home.memory(target) else { continue };
        let limit = target.limit(home.config_or_empty());
        files.insert(
            target.file_name().into(),
            json!({"chars": file.chars(), "limit": limit, "entries": file.entries.len()}),
        );
    }
    outcome.metric("files", files);
    outcome.metric("uncompared", audit.uncompared);
    outcome.metric("unchecked_entries", audit.unchecked);
    // Verdicts lean on both files and on the records, so with any of them unread none is known to be resolved.
    let undecodable =
        Target::BOTH.into_iter().any(|target| home.memory(target).is_ok_and(|file| file.undecodable.is_some()));
    if undecodable || audit.unchecked > 0 || !audit.unreadable.is_empty() {
        outcome.unchecked.extend(rules::ALL);
    }
    if !audit.entries.is_empty() && home.library().unreadable().next().is_some() {
        outcome.unchecked.extend([&rules::COVERED, &rules::PARTLY_COVERED, &rules::DEAD_REFERENCE]);
    }
    outcome.unreadable = audit.unreadable;
    Ok(outcome)
}
