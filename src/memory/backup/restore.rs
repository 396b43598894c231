//! `memory-backup restore`: whole files, what is missing from them, or one entry.

use std::collections::HashSet;

use super::versions::{self, Tracked, Version};
use crate::base::error::{Error, Result};
use crate::change::restore::{self, Old, Past};
use crate::change::{Expect, Plan};
use crate::finding::Fix;
use crate::finding::fix::{FixKind, Op};
use crate::hermes::Home;
use crate::hermes::memory::{DELIMITER, MemoryFile, Target};
use crate::job::{Context, Proposal};
use crate::messages::{Lines, Message, count, msg};

/// What to take from each file of a backup.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Whole,
    /// The entries that memory no longer has.
    Missing,
    /// One entry, from 1.
    Entry(usize),
}

/// A file as it is and as it will be.
struct Restored {
    /// The id of the backup.
    backup: String,
    file: Tracked,
    current: MemoryFile,
    content: Vec<u8>,
}

pub fn propose(cx: Context<'_>, id: &str, only: Option<&str>, part: Part) -> Result<Proposal> {
    let id = versions::find(cx.home, id)?;
    let (changes, mut remarks) = changes(cx, &id, only, part)?;
    if changes.is_empty() {
        if remarks.is_empty() {
            remarks.push(msg!("memory-restore-nothing", "Nothing to restore: memory already has that."));
        }
        return Ok(Proposal { done: remarks, ..Proposal::default() });
    }

    let plan = Plan::new(msg!("memory-restore-title", "restore memory from {$id}", id = &id));
    let mut proposal = Proposal { plan, ..Proposal::default() };
    add_to(cx, &changes, part, remarks, &mut proposal)?;
    Ok(proposal)
}

/// The fix for a loss, if the backup has something that fits into the file.
pub(super) fn fix(cx: Context<'_>, backup: &str, file: &Tracked) -> Option<Fix> {
    changes(cx, backup, Some(&file.name), Part::Missing).ok().filter(|(changes, _)| !changes.is_empty())?;
    let summary = msg!("memory-lost-fix", "add back what is missing, from the backup {$backup}", backup);
    let argv = cx.home.argv(&["memory-backup", "restore", backup, "--file", &file.name, "--missing"]);
    let op = Op::RestoreMemory { backup: backup.to_owned(), file: file.name.clone() };
    // The owner may have asked the agent to forget.
    Some(Fix::new(FixKind::Choice, summary, op).argv(argv))
}

/// The content of `file` once it has back what it has lost since `backup`. Without a target it is the notes file.
pub fn with_what_is_missing(
    cx: Context<'_>,
    backup: &str,
    file: &str,
    remarks: &mut Lines,
) -> Result<Vec<(Option<Target>, Vec<u8>)>> {
    let (changes, more) = changes(cx, backup, Some(file), Part::Missing)?;
    remarks.append(more);
    Ok(changes.into_iter().map(|change| (change.file.target, change.content)).collect())
}

/// The files that restoring from backup `id` would change, and what the user should know besides.
fn changes(cx: Context<'_>, id: &str, only: Option<&str>, part: Part) -> Result<(Vec<Restored>, Lines)> {
    let Context { home, settings, .. } = cx;
    let only = only.or(matches!(part, Part::Entry(_)).then(|| Target::Memory.file_name()));
    let is_named = |file: &Tracked| {
        only.is_none_or(|name| {
            [&file.name, file.name.trim_end_matches(".md")].iter().any(|it| it.eq_ignore_ascii_case(name))
        })
    };
    let (mut changes, mut remarks, mut is_available) = (Vec::new(), Lines::default(), false);
    for file in Tracked::all(settings).into_iter().filter(is_named) {
        let old = if part == Part::Missing { file.last_known(home, id)? } else { file.in_backup(home, id)? };
        let current = file.now(home)?;
        let Some(whole) = old.bytes.clone() else { continue };
        is_available = true;
        restore::refuse_broken_link(home, &file.path).map_err(Error::nothing_changed)?;
        let content = match part {
            Part::Whole => Some(whole),
            Part::Missing if current.entries.is_empty() => Some(whole),
            Part::Missing => {
                let (content, left_out) = with_missing(cx, &file, &current, &old)?;
                if left_out > 0 {
                    remarks.push(msg!(
                        "memory-restore-no-room",
                        "{$file} has no room for {$entries} more. To see them: {$command}",
                        file = &file.name,
                        entries = count::entries(left_out),
                        command = home.command(&format!("memory-backup diff {id}"))
                    ));
                }
                content
            }
            Part::Entry(number) => with_entry(&file, &current, &old, number)?,
        };
        if let Some(content) = content.filter(|content| Some(content) != current.bytes.as_ref()) {
            changes.push(Restored { backup: id.to_owned(), file, current, content });
        }
    }
    if !is_available {
        let fault = match only {
            Some(file) => msg!("memory-restore-no-file", "backup {$id} has no {$file}", id, file),
            None => msg!("memory-restore-no-files", "backup {$id} has no memory file", id),
        };
        return Err(Error::new(fault).hint_command(home.command("memory-backup list")));
    }
    Ok((changes, remarks))
}

fn add_to(cx: Context<'_>, changes: &[Restored], part: Part, remarks: Lines, proposal: &mut Proposal) -> Result<()> {
    let (Context { home, settings, now }, plan) = (cx, &mut proposal.plan);
    let after: Vec<_> = changes.iter().map(|change| (change.file.path.clone(), change.content.clone())).collect();
    super::before_change(home, settings, now, plan, &after)?;
    // The notes file first: a memory entry may point to it.
    for Restored { file, current, content, .. } in changes.iter().rev() {
        let old = Old::File { content: content.clone(), mode: None };
        restore::restore(home, plan, Past::from([(file.path.clone(), old)]))?;
        plan.guard_file(&file.path, Expect::content(current.bytes.as_deref()));
        plan.action("restore", &file.name);
    }
    for change in changes {
        let (what, sizes) = (&change.what(part), &change.sizes(home));
        proposal.preview.push(msg!(
            "memory-restore-preview",
            "Would restore {$what} from {$id}: {$sizes}",
            what,
            id = &change.backup,
            sizes
        ));
        proposal.done.push(msg!(
            "memory-restore-done",
            "Restored {$what} from {$id}: {$sizes}",
            what,
            id = &change.backup,
            sizes
        ));
    }
    proposal.preview.append(remarks.clone());
    proposal.done.append(remarks);
    Ok(())
}

impl Restored {
    fn what(&self, part: Part) -> Message {
        match part {
            Part::Entry(number) => {
                msg!("memory-restore-entry", "entry {$number} of {$file}", number, file = &self.file.name)
            }
            Part::Whole | Part::Missing => Message::text(&self.file.name),
        }
    }

    fn sizes(&self, home: &Home) -> Message {
        let (before, after) = (self.current.chars(), MemoryFile::parse(self.content.clone(), &self.file.path).chars());
        match self.file.target.map(|target| target.limit(home.config_or_empty())).filter(|&limit| after > limit) {
            Some(limit) => msg!(
                "memory-restore-over",
                "{$before} → {$after} characters, over its limit of {$limit}",
                before,
                after,
                limit
            ),
            None => msg!("memory-restore-sizes", "{$before} → {$after} characters", before, after),
        }
    }
}

fn refuse_undecodable(current: &MemoryFile, old: &MemoryFile) -> Result<()> {
    match current.undecodable.as_ref().or(old.undecodable.as_ref()) {
        Some(error) => Err(error.clone().nothing_changed()),
        None => Ok(()),
    }
}

/// `current` after the entries of `old` that memory lacks, if there are any; and how many of those do not fit.
fn with_missing(
    cx: Context<'_>,
    file: &Tracked,
    current: &MemoryFile,
    old: &MemoryFile,
) -> Result<(Option<Vec<u8>>, usize)> {
    refuse_undecodable(current, old)?;
    let present: HashSet<_> = file.entries(current).into_iter().collect();
    let Some(target) = file.target else {
        // The lines of the notes file make sense under their headings, so its old text stays in one piece.
        let old_lines: HashSet<_> = file.entries(old).into_iter().collect();
        if old_lines.is_subset(&present) {
            return Ok((None, 0));
        }
        let is_added = |line: &&str| line.starts_with("##") || !old_lines.contains(line);
        let added: Vec<_> = current.text.lines().filter(is_added).collect();
        return Ok((Some(format!("{}\n\n{}\n", old.text.trim_end(), added.join("\n").trim()).into_bytes()), 0));
    };

    let others = Tracked::all(cx.settings).into_iter().filter_map(|file| Some((file.clone(), file.now(cx.home).ok()?)));
    let others = Version { id: None, files: others.collect() };
    let elsewhere = others.entries_outside(file);
    let mut room = target.limit(cx.home.config_or_empty()).saturating_sub(current.chars());
    let (mut entries, mut left_out) = (Vec::new(), 0);
    for entry in file.entries(old).into_iter().filter(|entry| !present.contains(entry) && !elsewhere.contains(entry)) {
        match room.checked_sub(entry.chars().count() + DELIMITER.chars().count()) {
            Some(left) => {
                room = left;
                entries.push(entry);
            }
            None => left_out += 1,
        }
    }
    let has_more = !entries.is_empty();
    entries.extend(file.entries(current));
    Ok((has_more.then(|| entries.join(DELIMITER).into_bytes()), left_out))
}

/// `current` with the nth entry of `old` at its end; `None` if it has that entry.
fn with_entry(file: &Tracked, current: &MemoryFile, old: &MemoryFile, number: usize) -> Result<Option<Vec<u8>>> {
    refuse_undecodable(current, old)?;
    let entry = number.checked_sub(1).and_then(|index| old.entries.get(index)).filter(|_| file.target.is_some());
    let entry = entry.ok_or_else(|| {
        Error::new(msg!(
            "memory-restore-no-entry",
            "that backup's {$file} has no entry {$number}",
            file = &file.name,
            number
        ))
        .hint(msg!("memory-restore-no-entry-hint", "`memory-backup search` gives the numbers"))
    })?;
    let mut entries = file.entries(current);
    let is_missing = !entries.contains(&entry.text.as_str());
    entries.push(&entry.text);
    Ok(is_missing.then(|| entries.join(DELIMITER).into_bytes()))
}
