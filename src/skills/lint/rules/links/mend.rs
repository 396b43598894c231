//! What can be done about a dead link: point to the file, bring the file along, or take out a line that has no other job.

use std::path::{Path, PathBuf};

use crate::base::text::{excerpt, slashed};
use crate::finding::fix::{LineEdit, Op};
use crate::finding::{Fix, FixKind};
use crate::hermes::library::{SKILL_FILE, SUPPORT};
use crate::language::clauses::{marker, sentences};
use crate::messages::{Message, msg};
use crate::skills::draft::follow::{replace_whole, way};
use crate::skills::lint::context::{File, Lint};
use crate::store::database::Database;

/// So many other skills are searched for a missing file, so that many broken links in many skills stay quick.
const MOST_SEARCHED: usize = 500;
/// A line that says more of a file than this is worth keeping without it.
const LONGEST_LABEL: usize = 120;

/// Where a missing file is.
enum Place<'a> {
    /// In the same skill, under this path.
    Own(&'a str),
    /// In our history, where this run was the last to see it.
    Stored(PathBuf, u32),
    Live(PathBuf),
    Archived(PathBuf),
}

pub fn hint(lint: &Lint<'_>, file: &File<'_>, target: &str) -> Message {
    match places(lint, file, target).first() {
        Some(Place::Own(near)) => msg!("lint-hint-did-you-mean", "did you mean {$near}?", near = *near),
        Some(Place::Live(place) | Place::Archived(place)) => {
            msg!("lint-hint-file-elsewhere", "there is one at {$place}", place = slashed(lint.shown(place)))
        }
        Some(Place::Stored(..)) => {
            msg!("lint-hint-file-stored", "it was deleted, and `home-backup restore` brings it back")
        }
        None => msg!("lint-hint-add-file", "add the file, or take the mention out"),
    }
}

/// `None` unless there is one clear thing to do for every one of `targets`.
pub fn fix(lint: &Lint<'_>, file: &File<'_>, targets: &[&str]) -> Option<Fix> {
    let skill = file.skill;
    let mut edits = Vec::new();
    let mut copies = Vec::new();
    let mut changes = Vec::new();
    for &target in targets {
        let old = excerpt(target, 80);
        let new = match &places(lint, file, target)[..] {
            [Place::Own(path)] => (*path).to_owned(),
            [Place::Live(place)] => way(&skill.dir, place),
            [Place::Archived(place)] => {
                let own = slashed(&in_skill(target));
                let from = lint.shown(place).to_owned();
                changes.push(msg!(
                    "lint-fix-bring",
                    "bring {$old} along from {$from}",
                    old = &old,
                    from = slashed(&from)
                ));
                copies.push(Op::CopyFile { skill: skill.name.clone(), from, to: skill.shown_dir.join(&own) });
                own
            }
            [Place::Stored(path, run)] => {
                changes.push(msg!("lint-fix-bring-back", "bring {$old} back from the history", old));
                copies.push(Op::BringBack { losses: vec![(path.clone(), *run)] });
                continue;
            }
            [] => {
                edits.extend(deletions(file, target)?);
                changes.push(msg!("lint-fix-unlist", "take out the line that lists {$old}", old));
                continue;
            }
            _ => return None,
        };
        if new != target {
            edits.extend(replacements(file, target, &new)?);
            changes.push(msg!("lint-fix-repoint", "change {$old} to {$new}", old, new));
        }
    }
    let mut fix = skill.text_fix(file.path, edits, Message::list(changes), FixKind::Choice)?;
    fix.ops.extend(copies);
    Some(fix)
}

/// A path that reaches into another skill names it before the part that is from that skill's folder.
fn in_skill(target: &str) -> PathBuf {
    let parts = Vec::from_iter(target.split('/').filter(|part| *part != ".."));
    let support = parts.iter().rposition(|part| SUPPORT.contains(part));
    parts.iter().skip(support.unwrap_or(parts.len().saturating_sub(2))).collect()
}

/// Of several skills that have such a file, one that the text names is taken to be meant.
fn places<'a>(lint: &Lint<'_>, file: &'a File<'_>, target: &str) -> Vec<Place<'a>> {
    if let Some(own) = meant(file, target) {
        return vec![Place::Own(own)];
    }
    let here = file.skill.shown_dir.join(target);
    if let Some(run) = lint.home.and_then(|home| Database::of(home).ok()?.last_run_with(&here).ok()?) {
        return vec![Place::Stored(here, run)];
    }
    let path = in_skill(target);
    if !target.contains('/') {
        return Vec::new();
    }
    let mut holders = Vec::new();
    if let Some(home) = lint.home {
        let archives = home.archives().unwrap_or_default().iter();
        holders.extend(archives.map(|archived| (archived.name.as_str(), home.path(&archived.dir), false)));
    }
    holders.extend(lint.skills.iter().map(|skill| (skill.name.as_str(), skill.dir.clone(), true)));
    holders.truncate(MOST_SEARCHED);
    holders.retain(|(_, dir, _)| dir.join(&path).is_file());
    if holders.iter().any(|(name, ..)| file.text.contains(name)) {
        holders.retain(|(name, ..)| file.text.contains(name));
    }
    let mut places = Vec::new();
    for (_, dir, is_live) in holders {
        if is_live {
            places.push(Place::Live(dir.join(&path)));
        } else if !file.skill.dir.join(&path).exists() && !path.ends_with(SKILL_FILE) {
            places.push(Place::Archived(dir.join(&path)));
        }
    }
    places
}

/// The one file of the skill that has that name in another folder, or nearly that path.
fn meant<'a>(file: &'a File<'_>, target: &str) -> Option<&'a str> {
    let own = file.skill.own_files().iter().map(String::as_str).filter(|path| Path::new(path) != file.path);
    let mut candidates = Vec::from_iter(own.clone().filter(|path| plain_name(path) == plain_name(target)));
    if candidates.is_empty() && plain_name(target).len() > 6 {
        candidates.extend(own.filter(|path| is_slip(path, target)));
    }
    let [only] = candidates[..] else { return None };
    Some(only)
}

fn plain_name(path: &str) -> String {
    path.rsplit('/').next().unwrap_or_default().to_lowercase().replace('_', "-")
}

/// `part-2.md` is no slip for `part-1.md`.
fn is_slip(path: &str, target: &str) -> bool {
    path.len().abs_diff(target.len()) <= 2
        && strsim::levenshtein(path, target) <= 2
        && path.matches(char::is_numeric).eq(target.matches(char::is_numeric))
}

fn replacements(file: &File<'_>, old: &str, new: &str) -> Option<Vec<LineEdit>> {
    let mut edits = Vec::new();
    for (number, line) in (1..).zip(file.text.lines()).filter(|(_, line)| line.contains(old)) {
        let whole = replace_whole(line, old, new, |before, _| !before.trim_end_matches("./").ends_with('/'));
        if whole == line.replace(old, new) {
            edits.push(LineEdit::ReplaceAll { line: number, old: old.into(), new: new.into() });
        }
    }
    (!edits.is_empty()).then_some(edits)
}

/// `None` if any line that has the link has another job, or goes on in the next.
fn deletions(file: &File<'_>, target: &str) -> Option<Vec<LineEdit>> {
    let mut edits = Vec::new();
    let following = file.text.lines().skip(1).chain([""]);
    for ((number, line), next) in
        (1..).zip(file.text.lines()).zip(following).filter(|((_, line), _)| line.contains(target))
    {
        let goes_on = !next.trim().is_empty() && (indent(next) > indent(line) || next.starts_with(char::is_alphabetic));
        if goes_on || !only_lists(line.trim(), target) {
            return None;
        }
        edits.push(LineEdit::Delete { line: number });
    }
    (!edits.is_empty()).then_some(edits)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Whether the line is an item or a row that gives the file, and at most says what it is.
fn only_lists(line: &str, target: &str) -> bool {
    let item = line.strip_prefix(['-', '*', '+', '|']).or(line.get(marker(line)..)).unwrap_or(line);
    let Some((before, after)) = item.split_once(target) else { return false };
    let before = before.trim_start_matches([' ', '*', '`']).to_lowercase();
    let is_first =
        before.starts_with('[') || ["", "see", "详见", "参见"].contains(&before.trim_end_matches([' ', '`', ':']));
    let label = after.replace(target, "");
    let label = label.trim_start_matches(['`', '*', ']', '(', ')', ' ', '.', '。']);
    let is_label = item != line && label.starts_with([':', '：', '-', '–', '—', '|', '（']);
    is_first
        && (label.is_empty() || is_label)
        && label.chars().count() <= LONGEST_LABEL
        && sentences(label).len() <= 1
        && !label.contains('`')
        && !label.contains("](")
}
