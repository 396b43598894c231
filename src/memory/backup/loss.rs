//! Notices that a memory file has lost its content: at once, over weeks, or by being replaced.

use std::collections::{BTreeSet, HashSet};

use super::versions::{Loss, Notes, Tracked, Version};
use crate::base::read;
use crate::base::text::{self, quote, slashed};
use crate::base::time::{self, Time};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::memory::MemoryFile;
use crate::job::JobContext;
use crate::language::words::words;
use crate::messages::{Message, msg};

pub static SHRUNK: Rule = Rule {
    id: "memory-shrunk",
    severity: Severity::Error,
    impact: Impact::Loss,
    title: "Memory has been lost",
    why: "The agent no longer knows what was there.",
    explanation: "A memory file or the notes file is gone or behind a broken link, has lost over half of its \
                  characters within 60 days, or has had two thirds of its text replaced at once; and not through \
                  `memory-tidy`. The last backup before the loss is never rotated out, and the hint adds back what is \
                  missing. If the loss was meant, do nothing: the finding closes after 30 days.",
    example: "A failed write left `MEMORY.md` empty.",
    fix: Some("add back what is missing, from the backups"),
    ..Rule::USUAL
};

const OPEN_DAYS: u64 = 30;
/// How far back a file's largest size counts.
const DRAIN_DAYS: u64 = 60;
/// Rewriting a file of one or two short notes is ordinary.
const LEAST_REPLACED_CHARS: usize = 200;
/// Looking for reworded entries takes the product of their numbers.
const MOST_COMPARED: usize = 500;

/// A size that a file had.
struct Size<'a> {
    backup: &'a str,
    chars: usize,
    /// When the file was first seen to have changed from it.
    until: Time,
}

/// Adds each loss that `versions` show to `notes`, and gives the new ones. The last version is the files as they are.
pub fn record(cx: &JobContext<'_>, file: &Tracked, versions: &[Version], notes: &mut Notes) -> Vec<Loss> {
    let (mut sizes, mut found) = (Vec::new(), Vec::new());
    for [earlier, later] in versions.array_windows() {
        let (Some(id), Some(before)) = (earlier.id.as_deref(), earlier.file(file)) else { continue };
        let until = later.id.as_deref().and_then(time::from_stamp).map_or(cx.now, |time| time.min(cx.now));
        sizes.push(Size { backup: id, chars: before.chars(), until });
        sizes.retain(|size| until - size.until <= time::days(DRAIN_DAYS));
        if let Some(&intended) = notes.intended.get(id).and_then(|sizes| sizes.get(&file.name)) {
            // What our own command took away is no loss, so the earlier sizes shrink with it.
            for size in &mut sizes {
                size.chars = (size.chars.saturating_mul(intended)).checked_div(before.chars()).unwrap_or(intended);
            }
        }
        let Some(after) = later.file(file) else { continue };
        let Some(largest) = sizes.iter().max_by_key(|size| size.chars) else { continue };

        let removed = notes.removed.get(id);
        // The notes that we wrote after that backup are in no other.
        let as_left = file.target.is_none().then(|| file.last_known(cx.home, id).ok()).flatten();
        let before = as_left.as_ref().unwrap_or(before);
        let (backup, chars) = if (after.chars() + moved_chars(file, before, later)) * 2 < largest.chars {
            (largest.backup, largest.chars)
        } else if is_replaced(file, before, later, removed, 2.0 / 3.0) {
            (id, before.chars())
        } else if notes.loss(&file.name, id).is_some() {
            (id, 0)
        } else {
            continue;
        };
        if notes.loss(&file.name, id).is_none() {
            // The first release noted a loss only by its backup.
            let earlier_note = notes.last_good.get(id).filter(|_| notes.losses.iter().all(|loss| loss.backup != id));
            let noticed = earlier_note.copied().unwrap_or(until);
            let loss =
                Loss { file: file.name.clone(), after: id.to_owned(), backup: backup.to_owned(), chars, noticed };
            if earlier_note.is_none() {
                found.push(loss.clone());
            }
            notes.last_good.entry(loss.backup.clone()).or_insert(noticed);
            notes.losses.push(loss);
        }
        sizes.clear();
    }
    found
}

/// The latest loss that the file has not recovered from, and the loss itself.
pub fn finding<'a>(
    cx: &JobContext<'_>,
    file: &Tracked,
    versions: &[Version],
    notes: &'a Notes,
) -> Option<(Finding, Option<&'a Loss>)> {
    let current = versions.last()?.file(file)?;
    let is_open = |loss: &&Loss| {
        loss.file == file.name
            && (cx.now - loss.noticed).abs() < time::days(OPEN_DAYS)
            && !has_recovered(cx, file, loss, versions, notes)
    };
    let open: Vec<_> = notes.losses.iter().filter(is_open).collect();
    let link = read::broken_link(&cx.home.root, &file.path).map(|(link, target)| {
        let target = target.display().to_string();
        let fault = msg!(
            "memory-lost-link",
            "cannot be reached: {$link} is a link to {$target}, which does not exist",
            link = slashed(&link),
            target = &target
        );
        (fault, target)
    });
    // Of losses that follow one another, the first has the fullest backup.
    let (Some(first), Some(&last)) = (open.first(), open.last()) else {
        let (fault, target) = link?;
        let finding = Finding::new(&SHRUNK, &file.name, fault).identity(format!("{} link", file.name));
        let hint = msg!("memory-lost-link-hint", "put back {$target}, or remove the link", target);
        return Some((finding.path(&file.path).hint(hint), None));
    };

    let (was, chars) = (last.chars, current.chars());
    let restore = format!("memory-backup restore {} --file {} --missing", first.backup, quote(&file.name));
    let command = cx.home.command(&restore);
    let mut hint = Message::text(&command);
    let had = msg!("memory-lost-size", "it had {$was} characters", was);
    let message = if let Some((fault, target)) = link {
        hint = msg!(
            "memory-lost-link-restore",
            "put back {$target}, or remove the link and run: {$command}",
            target,
            command
        );
        fault.then(had)
    } else if current.bytes.is_none() {
        msg!("memory-lost-gone", "is gone").then(had)
    } else if chars * 2 < was {
        msg!("memory-lost-shrunk", "went from {$was} characters to {$chars}", was, chars)
    } else {
        msg!(
            "memory-lost-replaced",
            "was replaced: most of what its {$was} characters said is no longer in memory",
            was
        )
    };
    let finding = Finding::new(&SHRUNK, &file.name, message).identity(format!("{} {}", file.name, last.after));
    let finding = Finding { fix: super::restore::fix(cx.context(), &first.backup, file), ..finding };
    let finding = finding.path(&file.path).hint(hint).data("backup", first.backup.as_str());
    Some((finding.data("chars_before", last.chars).data("chars", chars), Some(last)))
}

/// Whether any version since the loss has had the content again.
fn has_recovered(cx: &JobContext<'_>, file: &Tracked, loss: &Loss, versions: &[Version], notes: &Notes) -> bool {
    let Ok(good) = file.last_known(cx.home, &loss.backup) else { return false };
    versions.iter().filter(|version| version.id.as_ref().is_none_or(|id| *id > loss.after)).any(|version| {
        version.file(file).is_some_and(|later| (later.chars() + moved_chars(file, &good, version)) * 2 >= loss.chars)
            && !is_replaced(file, &good, version, notes.removed.get(&loss.backup), 0.5)
    })
}

/// The entries of `before` that the same file no longer has in `later`.
fn departed<'a>(file: &Tracked, before: &'a MemoryFile, later: &Version) -> Vec<&'a str> {
    let staying: HashSet<_> = later.file(file).map(|after| file.entries(after)).into_iter().flatten().collect();
    file.entries(before).into_iter().filter(|entry| !staying.contains(entry)).collect()
}

/// How much of `before` has gone to another of the files, word for word.
fn moved_chars(file: &Tracked, before: &MemoryFile, later: &Version) -> usize {
    let elsewhere = later.entries_outside(file);
    let moved = departed(file, before, later).into_iter().filter(|entry| elsewhere.contains(entry));
    moved.map(|entry| entry.chars().count()).sum()
}

/// Whether more than `share` of `before` is in no file of `later`, even reworded. `removed` has the entries that we took out.
fn is_replaced(
    file: &Tracked,
    before: &MemoryFile,
    later: &Version,
    removed: Option<&BTreeSet<String>>,
    share: f64,
) -> bool {
    let chars = |entries: &[&str]| entries.iter().map(|entry| entry.chars().count()).sum::<usize>();
    let is_ours = |entry: &&str| removed.is_some_and(|removed| removed.contains(&text::md5(entry)));
    let (mut all, mut gone) = (file.entries(before), departed(file, before, later));
    all.retain(|entry| !is_ours(entry));
    gone.retain(|entry| !is_ours(entry));
    let is_most =
        |gone: &[&str]| chars(&all) >= LEAST_REPLACED_CHARS && chars(gone) as f64 > share * chars(&all) as f64;
    if !is_most(&gone) {
        return false;
    }

    let present: Vec<_> = later.all_entries().take(MOST_COMPARED).map(distinct_words).collect();
    if gone.len() <= MOST_COMPARED {
        gone.retain(|entry| {
            let own = distinct_words(entry);
            !present.iter().any(|other| own.intersection(other).count() * 2 > own.len())
        });
    }
    is_most(&gone)
}

fn distinct_words(text: &str) -> HashSet<u64> {
    words(text).into_iter().filter(|word| word.meaningful).map(|word| word.key).collect()
}
