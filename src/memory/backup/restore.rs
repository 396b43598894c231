//! `memory-backup restore`: whole files, what is missing from them, or one entry.

use std::collections::HashSet;

use super::versions::{self, Tracked, Version};
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::{count, sanitize_lines, thousands};
use crate::change::{Expect, Lock, Plan};
use crate::hermes::Home;
use crate::hermes::memory::{DELIMITER, MemoryFile, Target};
use crate::job::{Context, Proposal};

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
    file: Tracked,
    current: MemoryFile,
    content: Vec<u8>,
}

pub fn propose(cx: Context<'_>, id: &str, only: Option<&str>, part: Part) -> Result<Proposal> {
    let Context { home, settings, now } = cx;
    let id = versions::find(home, id)?;
    let only = only.or(matches!(part, Part::Entry(_)).then(|| Target::Memory.file_name()));
    let is_named = |file: &Tracked| {
        only.is_none_or(|name| {
            [&file.name, file.name.trim_end_matches(".md")].iter().any(|it| it.eq_ignore_ascii_case(name))
        })
    };
    let (mut changes, mut remarks, mut is_available) = (Vec::new(), Vec::new(), false);
    for file in Tracked::all(settings).into_iter().filter(is_named) {
        let (old, current) = (file.in_backup(home, &id)?, file.now(home)?);
        let Some(whole) = old.bytes.clone() else { continue };
        is_available = true;
        refuse_broken_link(home, &file)?;
        let content = match part {
            Part::Whole => Some(whole),
            Part::Missing if current.entries.is_empty() => Some(whole),
            Part::Missing => {
                let (content, left_out) = with_missing(cx, &file, &current, &old)?;
                if left_out > 0 {
                    let (entries, diff) = (count(left_out, "entry"), home.command(&format!("memory-backup diff {id}")));
                    remarks.push(format!("{} has no room for {entries} more. To see them: {diff}", file.name));
                }
                content
            }
            Part::Entry(number) => with_entry(&file, &current, &old, number)?,
        };
        if let Some(content) = content.filter(|content| Some(content) != current.bytes.as_ref()) {
            changes.push(Restored { file, current, content });
        }
    }
    if !is_available {
        return Err(Error::new(format!("backup {id} has no {}", only.unwrap_or("memory file")))
            .hint_command(home.command("memory-backup list")));
    }
    let remarks: String = remarks.iter().map(|remark| sanitize_lines(remark)).collect();
    if changes.is_empty() {
        let done = if remarks.is_empty() { "Nothing to restore: memory already has that.\n".into() } else { remarks };
        return Ok(Proposal { done: done.into(), ..Proposal::default() });
    }

    let mut plan = Plan::new(format!("restore memory from {id}"));
    let after: Vec<_> = changes.iter().map(|change| (change.file.path.clone(), change.content.clone())).collect();
    let undo = super::around(home, settings, now, &mut plan, &after)?;
    // The context file first: a memory entry may point to it.
    for Restored { file, current, content } in changes.iter().rev() {
        if let Some(target) = file.target {
            plan.lock(Lock::Memory(target));
        }
        plan.write(&file.path, content.clone(), Expect::content(current.bytes.as_deref()));
        plan.action("restore", &file.name);
    }
    let describe = |verb: &str| {
        let lines =
            changes.iter().map(|change| sanitize_lines(&format!("{verb} {}", change.describe(home, &id, part))));
        lines.collect::<String>() + &remarks
    };
    let undo = undo
        .filter(|undo| *undo != id)
        .map(|undo| sanitize_lines(&format!("To undo: {}", home.command(&format!("memory-backup restore {undo}")))));
    Ok(Proposal {
        plan,
        preview: describe("Would restore").into(),
        done: (describe("Restored") + &undo.unwrap_or_default()).into(),
        ..Proposal::default()
    })
}

impl Restored {
    fn describe(&self, home: &Home, id: &str, part: Part) -> String {
        let chars = MemoryFile::parse(self.content.clone(), &self.file.path).chars();
        let limit = self.file.target.map(|target| target.limit(home.config_or_empty())).filter(|&limit| chars > limit);
        let over = limit.map(|limit| format!(", over its limit of {}", thousands(limit))).unwrap_or_default();
        let what = match part {
            Part::Entry(number) => format!("entry {number} of {}", self.file.name),
            Part::Whole | Part::Missing => self.file.name.clone(),
        };
        format!("{what} from {id}: {} → {} characters{over}", thousands(self.current.chars()), thousands(chars))
    }
}

/// A link into a folder that has gone usually means a disk that is not mounted, which a new file would only hide.
fn refuse_broken_link(home: &Home, file: &Tracked) -> Result<()> {
    let Some((link, target)) = read::broken_link(&home.root, &file.path) else { return Ok(()) };
    let whole = home.path(&link);
    if link == file.path && whole.with_file_name(&target).parent().is_some_and(|folder| folder.is_dir()) {
        return Ok(());
    }
    let error = Error::new(format!("is a link to {}, which does not exist; nothing was changed", target.display()));
    Err(error.at(&whole).hint("put back what it leads to, or remove the link"))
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
        // The lines of the context file make sense under their headings, so its old text stays in one piece.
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
        Error::new(format!("that backup's {} has no entry {number}", file.name))
            .hint("`memory-backup search` gives the numbers")
    })?;
    let mut entries = file.entries(current);
    let is_missing = !entries.contains(&entry.text.as_str());
    entries.push(&entry.text);
    Ok(is_missing.then(|| entries.join(DELIMITER).into_bytes()))
}
