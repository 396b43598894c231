//! Reverses writes. A file that nobody has touched since gets its old bytes; any other is merged.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use super::{Reversal, merge};
use crate::base::error::{Error, Result};
use crate::base::{read, sys};
use crate::change::Expect;
use crate::change::restore::{self, Old, Past};
use crate::change::undo_log::{self, FileChange};
use crate::hermes::memory::{DELIMITER, MemoryFile, Target};
use crate::hermes::origin::HUB_LOCK;
use crate::hermes::{config, library};
use crate::memory::backup;
use crate::messages::{Message, msg};
use crate::settings::{NOTES_FILE, OLD_NOTES_FILE};
use crate::{settings, store};

/// A file as it is and as it will be; `None` where there is none.
pub struct Rewritten<'a> {
    pub change: &'a FileChange,
    pub now: Option<Vec<u8>>,
    pub wanted: Option<Vec<u8>>,
    /// Whether it has work that was done since the change.
    pub is_merged: bool,
}

fn target_of(path: &Path) -> Option<Target> {
    Target::BOTH.into_iter().find(|target| target.path() == path)
}

fn is_own_json(path: &Path) -> bool {
    path.starts_with(store::FOLDER) && path != Path::new(settings::FILE)
}

impl<'a> Reversal<'a> {
    pub(super) fn plan_files(&mut self) -> Result<Vec<Rewritten<'a>>> {
        if self.record.files.is_empty() {
            return Ok(Vec::new());
        }
        let home = self.cx.home;
        let mut rewritten = Vec::new();
        let contents = self.entry.contents(home)?;
        // Backwards, so that what went from one file to another is in one of them at every moment.
        for change in self.record.files.iter().rev() {
            rewritten.extend(self.reversed(change, &contents)?);
        }
        let memory = rewritten.iter().filter(|file| self.is_memory(&file.change.path));
        let memory: Vec<_> = memory.map(|it| (it.change.path.clone(), it.wanted.clone().unwrap_or_default())).collect();
        if !memory.is_empty() {
            backup::before_change(home, self.cx.settings, self.cx.now, &mut self.plan, &memory)?;
        }
        Ok(rewritten)
    }

    /// Has the files, and all else that has been noted, made as they were.
    pub(super) fn restore(&mut self, rewritten: &[Rewritten<'_>]) -> Result<()> {
        let mut turns = Vec::new();
        for file in rewritten {
            let path = file.change.was_at.clone();
            self.plan.make_undoable(&path);
            let old = self.old_state(file);
            // Outside the skills, the order of the writes matters.
            if file.wanted.is_some() && !path.starts_with(library::FOLDER) {
                turns.push(Past::from([(path, old)]));
            } else {
                self.past.insert(path, old);
            }
        }
        turns.push(std::mem::take(&mut self.past));
        for past in turns {
            for restored in restore::restore(self.cx.home, &mut self.plan, past)? {
                let file = rewritten.iter().find(|file| file.change.was_at == restored.path);
                let detail = match file.zip(target_of(&restored.path)) {
                    _ if is_own_json(&restored.path) => continue,
                    Some((file, target)) => self.describe_memory(target, file, self.limit_after(target, rewritten)),
                    None => restored.describe(),
                };
                if file.is_some_and(|file| file.is_merged) {
                    self.details.push(detail.then(msg!("undo-merged", "later edits are kept")));
                } else {
                    self.details.push(detail);
                }
            }
        }
        Ok(())
    }

    fn is_memory(&self, path: &Path) -> bool {
        target_of(path).is_some() || path == self.cx.settings.memory.context_file
    }

    /// `None` if the file is to stay as it is.
    fn reversed(
        &mut self,
        change: &'a FileChange,
        contents: &HashMap<String, Vec<u8>>,
    ) -> Result<Option<Rewritten<'a>>> {
        let home = self.cx.home;
        if let Some(target) = &change.link {
            if !read::exists(&home.path(self.plan.before_moves(&change.was_at)))? {
                self.past.insert(change.was_at.clone(), Old::Link { target: target.clone() });
            }
            return Ok(None);
        }
        let before = self.content(change.before.as_ref(), contents)?;
        let after = self.content(change.after.as_ref(), contents)?;
        // Its folder was not moved back: either it is back already, or it has gone.
        let is_stranded = change.path != change.was_at && !self.plan.vacates(&change.path);
        let path = if is_stranded { &change.was_at } else { &change.path };
        let now = read::bytes(&home.path(path), u64::MAX)?;
        self.plan.guard_file(path, Expect::content(now.as_deref()));
        // Its notes would be left in the new file, and be in memory as well.
        if now.is_none() && after.is_some() && path == Path::new(OLD_NOTES_FILE) && home.path(NOTES_FILE).exists() {
            let fault = msg!("undo-notes-moved", "has since been moved to {$file}", file = NOTES_FILE);
            return Err(self.refusal(path, fault));
        }
        if now.as_deref() == before || (is_stranded && now.is_none()) {
            return Ok(None);
        }
        if path == Path::new(config::FILE) {
            self.describe_settings(before, after, now.as_deref());
        }
        if now.as_deref() == after {
            return Ok(Some(Rewritten { change, now, wanted: before.map(<[u8]>::to_vec), is_merged: false }));
        }
        let wanted = match self.merged(path, before, after, now.as_deref()) {
            Some(wanted) => Some(wanted),
            // What our own file says now is worth more than what it said then.
            None if is_own_json(path) => return Ok(None),
            None if now.is_none() => return Err(self.refusal(path, msg!("undo-file-gone", "has been deleted since"))),
            None => {
                let fault =
                    msg!("undo-file-changed", "has since been edited in the same place, and that would be lost");
                return Err(self.refusal(path, fault));
            }
        };
        Ok((wanted != now).then_some(Rewritten { change, now, wanted, is_merged: true }))
    }

    fn content<'c>(&self, hash: Option<&String>, contents: &'c HashMap<String, Vec<u8>>) -> Result<Option<&'c [u8]>> {
        let Some(hash) = hash else { return Ok(None) };
        match contents.get(hash) {
            Some(content) => Ok(Some(content)),
            None => Err(self.lacks_content()),
        }
    }

    pub(super) fn lacks_content(&self) -> Error {
        Error::damaged(&self.cx.home.path(store::database::FILE), msg!("undo-no-content", "lacks a file"))
    }

    /// `now`, less the change from `before` to `after`.
    fn merged(&self, path: &Path, before: Option<&[u8]>, after: Option<&[u8]>, now: Option<&[u8]>) -> Option<Vec<u8>> {
        if target_of(path).is_some() {
            let entries = |bytes: Option<&[u8]>| {
                let file = MemoryFile::parse(bytes.unwrap_or_default().to_vec(), path);
                file.undecodable.is_none().then(|| Vec::from_iter(file.entries.into_iter().map(|entry| entry.text)))
            };
            return Some(merge::items(&entries(before)?, &entries(after)?, &entries(now)?).join(DELIMITER).into());
        }
        let (after, now) = (after?, now?);
        // Merged by line, these could end up with a comma too many or too few.
        if is_own_json(path) || path == Path::new(HUB_LOCK) {
            let parse = |bytes| crate::base::read::parse_json::<Value>(bytes);
            let after = parse(after)?;
            let before = before.map_or_else(|| Some(merge::emptied(&after)), parse)?;
            return serde_json::to_vec(&merge::json(&before, &after, &parse(now)?)).ok();
        }
        // Notes make sense without the lines that we put beside them. The rest of a skill's file does not.
        let is_config = path == Path::new(config::FILE);
        let before = before.or((is_config || self.is_memory(path)).then_some(&[]))?;
        let [before, after, now] = [before, after, now].map(|bytes| std::str::from_utf8(bytes).ok());
        if is_config {
            return super::config::merged(before?, after?, now?).map(String::into_bytes);
        }
        merge::lines(before?, after?, now?).map(String::into_bytes)
    }

    fn old_state(&self, file: &Rewritten<'_>) -> Old {
        let Some(content) = file.wanted.clone() else { return Old::Absent };
        let mode = if file.now.is_none() { file.change.mode } else { self.mode_to_restore(file.change) };
        Old::File { content, mode }
    }

    /// The mode that a file had before the change gave it another, unless that one has been changed again or is needed.
    fn mode_to_restore(&self, change: &FileChange) -> Option<u32> {
        let before = change.mode?;
        let now = sys::mode(&self.cx.home.path(&change.path).metadata().ok()?);
        // An entry may lack the mode after. The notes file is the only one whose mode those changes set.
        let is_notes = change.path == self.cx.settings.memory.context_file;
        let after = change.mode_after.or(is_notes.then_some(before & 0o700))?;
        // What a later change moved there is as private as what this one did.
        let later = undo_log::entries(&self.cx.home.root).ok()?.take_while(|entry| entry.number > self.entry.number);
        let mut later = later.filter_map(|entry| entry.record.ok()).filter(|record| !record.is_undo());
        let is_needed = later.any(|record| record.files.iter().any(|file| file.path == change.path));
        (now == after && after != before && !is_needed).then_some(before)
    }

    /// The same undo may set the limit back.
    fn limit_after(&self, target: Target, rewritten: &[Rewritten<'_>]) -> usize {
        let home = self.cx.home;
        let Some(config) = rewritten.iter().find(|file| file.change.path == Path::new(config::FILE)) else {
            return target.limit(home.config_or_empty());
        };
        let text = String::from_utf8_lossy(config.wanted.as_deref().unwrap_or_default());
        target.limit(home.with_config(&text).config_or_empty())
    }

    fn describe_memory(&mut self, target: Target, file: &Rewritten<'_>, limit: usize) -> Message {
        let now = MemoryFile::parse(file.now.clone().unwrap_or_default(), &target.path());
        let wanted = MemoryFile::parse(file.wanted.clone().unwrap_or_default(), &target.path());
        let file = target.file_name();
        if wanted.chars() > limit {
            self.remarks.push(msg!(
                "undo-memory-over",
                "{$file} is then over its limit: Hermes still loads it, but refuses new entries",
                file
            ));
        }
        msg!(
            "undo-memory",
            "{$file}: {$now} → {$wanted}, {$used}% full",
            file,
            now = now.entries.len(),
            wanted = crate::messages::count::entries(wanted.entries.len()),
            used = wanted.chars() * 100 / limit.max(1)
        )
    }
}
