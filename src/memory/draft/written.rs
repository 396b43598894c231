//! What a draft of memory comes to: each file's entries, with a pointer that is true.

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use super::{Action, MemoryDraft};
use crate::base::error::{Error, Result};
use crate::base::text::{self, slashed};
use crate::hermes::memory::{DELIMITER, MemoryFile, Target};
use crate::memory::context::ContextFile;
use crate::memory::layout::{self, split_at_marks};
use crate::messages::msg;

/// `MEMORY.md` takes on the pointer for `USER.md` only if that leaves it under this share of its limit, in percent.
const WITH_ROOM_TO_SPARE: usize = 79;

#[derive(Default)]
pub struct Written {
    files: BTreeMap<Target, Vec<String>>,
    /// Where the first entry that went to the notes file was.
    gaps: BTreeMap<Target, usize>,
    /// The pointer and its file, if it is new or has changed.
    pub pointer: Option<(Target, String)>,
}

/// A file as it is and as it will be; `None` where there is none.
#[derive(Clone)]
pub struct WrittenFile {
    pub path: PathBuf,
    pub was: Option<Vec<u8>>,
    pub text: Option<String>,
}

impl MemoryDraft<'_> {
    pub fn written(&self) -> Written {
        let mut written = Written::default();
        let mut seen = HashSet::new();
        for slot in &self.slots {
            let target = slot.place.target;
            let entries = written.files.entry(target).or_default();
            for text in &slot.texts {
                // An entry that ends in a stray § could not be joined to the next and read back.
                let parts = if text.ends_with("\n§") { split_at_marks(text) } else { vec![text.clone()] };
                entries.extend(parts.into_iter().filter(|part| seen.insert((target, part.clone()))));
            }
            if slot.has_given_a_note {
                written.gaps.entry(target).or_insert(entries.len());
            }
        }
        if let Some(notes) = &self.notes {
            self.point_to(notes, &mut written);
        }
        written
    }

    /// Leaves one pointer that the agent sees, and that names every topic of `notes`.
    fn point_to(&self, notes: &ContextFile, written: &mut Written) {
        let pointers = self.pointers();
        let mut had_ours = None;
        for (&target, entries) in &mut written.files {
            if let Some(at) = entries.iter().position(|entry| pointers.is_ours(entry)) {
                written.gaps.insert(target, at);
                had_ours = had_ours.or(Some(target));
            }
            entries.retain(|entry| !pointers.is_ours(entry));
        }
        let topics = notes.topics();
        if topics.is_empty() || (had_ours.is_none() && !notes.has_moved_notes()) {
            return;
        }

        let in_chinese = notes.is_in_chinese();
        let mut shown = written.files.iter_mut().filter(|(target, _)| self.is_shown(**target));
        let reworded = shown.find_map(|(target, entries)| {
            Some((*target, entries.iter_mut().find(|entry| pointers.is_pointer(entry))?))
        });
        let (target, pointer) = match reworded {
            Some((target, entry)) if had_ours.is_none() || *entry == pointers.complete(entry, &topics, in_chinese) => {
                *entry = pointers.complete(entry, &topics, in_chinese);
                (target, entry.clone())
            }
            _ => {
                let pointer = pointers.write(&topics, in_chinese);
                let target = self.file_for(&pointer, had_ours == Some(Target::Memory), written);
                let entries = written.files.entry(target).or_default();
                let at = written.gaps.get(&target).map_or(entries.len(), |&at| at.min(entries.len()));
                entries.insert(at, pointer.clone());
                (target, pointer)
            }
        };
        if !self.entries_now(target).contains(&pointer.as_str()) {
            written.pointer = Some((target, pointer));
        }
    }

    fn is_shown(&self, target: Target) -> bool {
        let is_readable = self.home.memory(target).is_ok_and(|file| file.undecodable.is_none());
        is_readable && target.is_on(self.home.config_or_empty())
    }

    /// `MEMORY.md` if it has room, since `USER.md` is smaller and less of it can move.
    fn file_for(&self, pointer: &str, was_in_memory: bool, written: &Written) -> Target {
        let gives = |target| self.slots.iter().any(|slot| slot.has_given_a_note && slot.place.target == target);
        let use_with_it = |target| (written.chars(target) + layout::size(pointer)) * 100 / self.limit(target);
        let suits_memory = gives(Target::Memory)
            || use_with_it(Target::Memory) <= if was_in_memory { 100 } else { WITH_ROOM_TO_SPARE }
            || (!gives(Target::User) && (was_in_memory || use_with_it(Target::User) > 100));
        if (suits_memory && self.is_shown(Target::Memory)) || !self.is_shown(Target::User) {
            Target::Memory
        } else {
            Target::User
        }
    }

    fn entries_now(&self, target: Target) -> Vec<&str> {
        let entries = self.home.memory(target).map_or(&[][..], |file| &file.entries);
        entries.iter().map(|entry| entry.text.as_str()).collect()
    }

    /// The text that the notes file will have.
    pub fn notes_text(&self) -> Result<String> {
        match &self.notes {
            Some(notes) => Ok(notes.text.clone()),
            None => Ok(ContextFile::read(self.home, &self.notes_path)?.text),
        }
    }

    /// The files to write, in an order that leaves what moves between them always in one.
    pub fn files(&self, written: &Written) -> Result<Vec<WrittenFile>> {
        let mut gaining = Vec::new();
        let mut losing = Vec::new();
        for target in Target::BOTH {
            let now = self.entries_now(target);
            if written.entries(target) == now && !self.reformatted.contains(&target) {
                continue;
            }
            let file = self.home.memory(target)?;
            if let Some(error) = &file.undecodable {
                return Err(error.clone());
            }
            let is_pointer = |entry: &String| written.pointer.as_ref().is_some_and(|(_, pointer)| pointer == entry);
            let gains =
                written.entries(target).iter().any(|entry| !is_pointer(entry) && !now.contains(&entry.as_str()));
            let text = Some(written.entries(target).join(DELIMITER));
            let list = if gains { &mut gaining } else { &mut losing };
            list.push(WrittenFile { path: target.path(), was: file.bytes.clone(), text });
        }
        let mut files = [gaining, losing].concat();
        if let Some(ContextFile { bytes, text, .. }) = self.notes.clone() {
            let gives_back = self.changes.iter().any(|change| change.action == Action::Unmove);
            let at = if gives_back { files.len() } else { 0 };
            files.insert(at, WrittenFile { path: self.notes_path.clone(), was: bytes, text: Some(text) });
        }
        files.extend(self.former_notes.clone());
        files.retain(|file| {
            file.was.as_deref().unwrap_or_default() != file.text.as_deref().unwrap_or_default().as_bytes()
        });
        Ok(files)
    }
}

impl Written {
    pub fn entries(&self, target: Target) -> &[String] {
        self.files.get(&target).map_or(&[], Vec::as_slice)
    }

    /// What will count against the limit.
    pub fn chars(&self, target: Target) -> usize {
        let sizes = self.entries(target).iter().map(|entry| layout::size(entry));
        sizes.sum::<usize>().saturating_sub(DELIMITER.chars().count())
    }

    /// Refuses new text that takes a file over its limit. Hermes still loads such a file, so what only mends one may.
    pub fn check_limits(&self, draft: &MemoryDraft<'_>) -> Result<()> {
        let has_new_text =
            !draft.added_to.is_empty() || draft.changes.iter().any(|change| change.action != Action::Remove);
        for target in Target::BOTH {
            let before = draft.home.memory(target).map_or(0, MemoryFile::chars);
            let chars = self.chars(target);
            let limit = draft.limit(target);
            // With one entry over the limit, Hermes refuses to edit any.
            let has_long_pointer =
                self.pointer.as_ref().is_some_and(|it| it.0 == target && it.1.chars().count() > limit);
            if has_long_pointer || (has_new_text && chars > before.max(limit)) {
                let fault = msg!(
                    "memory-over-limit",
                    "would have {$chars} characters, over its limit of {$limit}",
                    chars,
                    limit
                );
                let hint = msg!("memory-over-limit-hint", "shorten the text, or remove something first");
                return Err(Error::new(fault).at(&draft.home.path(target.path())).hint(hint));
            }
        }
        Ok(())
    }
}

impl WrittenFile {
    pub fn diff(&self) -> String {
        let name = slashed(&self.path);
        let was = String::from_utf8_lossy(self.was.as_deref().unwrap_or_default()).replace("\r\n", "\n");
        text::diff(&ended(&was), &ended(self.text.as_deref().unwrap_or_default()), &name, &name)
    }
}

/// Hermes writes no final line end, and a diff would remark on that at every turn.
fn ended(text: &str) -> String {
    if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") }
}
