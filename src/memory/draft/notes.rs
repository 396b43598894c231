//! The ops that change the notes file.

use std::path::Path;

use super::{Action, Change, MemoryDraft, Slot, WrittenFile, refuse_mask};
use crate::base::error::{Error, Result};
use crate::finding::fix::{ChosenBy, Leave};
use crate::hermes::memory::{Place, Target};
use crate::hermes::{file_access, threat};
use crate::memory::context::pointer::Pointers;
use crate::memory::context::{ContextFile, ContextNote, opening};
use crate::memory::kept::Kept;
use crate::memory::layout::split_at_marks;
use crate::messages::msg;

/// A pointer to more notes than this would be longer than all of memory.
const MOST_NOTES: usize = 2_000;

impl MemoryDraft<'_> {
    pub(super) fn notes_name(&self) -> String {
        self.notes_path.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub(super) fn notes(&mut self) -> Result<&mut ContextFile> {
        let notes = match self.notes.take() {
            Some(notes) => notes,
            None => self.read_notes()?,
        };
        Ok(self.notes.insert(notes))
    }

    fn read_notes(&self) -> Result<ContextFile> {
        let mut notes = ContextFile::read(self.home, &self.notes_path)?;
        if notes.bytes.is_none() {
            notes.text = self.inherited_notes()?.unwrap_or_default();
        }
        let count = notes.notes().len();
        if count > MOST_NOTES {
            let fault =
                msg!("memory-notes-too-many", "has {$count} notes, and the most is {$most}", count, most = MOST_NOTES);
            let hint = msg!("memory-notes-too-many-hint", "move some of them to a skill or to another file");
            return Err(Error::new(fault).at(&self.home.path(&self.notes_path)).hint(hint));
        }
        Ok(notes)
    }

    /// A cloned profile gets the pointer and not the file, so its notes are those of the profile that it was made from.
    fn inherited_notes(&self) -> Result<Option<String>> {
        let pointers = self.pointers();
        let entries = self.slots.iter().flat_map(|slot| &slot.texts).filter(|entry| pointers.is_ours(entry));
        for path in entries.filter_map(|entry| pointers.destination(entry)) {
            if path.canonicalize().is_ok_and(|real| is_inside(&real, self.home.top())) {
                return Ok(Some(ContextFile::read(self.home, &path)?.text));
            }
        }
        Ok(None)
    }

    pub fn repoint(&mut self) -> Result<()> {
        self.notes().map(drop)
    }

    pub fn move_entries(&mut self, ids: &[String], topic: Option<&str>, by: ChosenBy) -> Result<()> {
        if let Some(reason) = file_access::obstacle(self.home) {
            let fault = msg!("memory-move-unreadable", "the agent could not read the notes file: {$reason}", reason);
            return Err(Error::new(fault).hint(msg!("memory-move-unreadable-hint", "shorten the entry instead")));
        }
        let topic = topic.map(heading).transpose()?;
        for id in ids {
            if matches!(by, ChosenBy::Rule(_)) && !self.still_holds(id, &Leave::default())? {
                continue;
            }
            self.set_apart(id);
            let (place, text) = self.entry(id).ok_or_else(|| self.not_found(id))?;
            self.check_move(place, text, by)?;
            self.move_entry(id, topic.as_deref(), by)?;
        }
        Ok(())
    }

    fn check_move(&self, place: Place, text: &str, by: ChosenBy) -> Result<()> {
        let place = place.to_string();
        let is_planned = matches!(by, ChosenBy::Plan { .. });
        let fault = if self.pointers().is_ours(text) {
            msg!("memory-move-pointer", "{$place} is the pointer to the notes file, so it stays", place)
        } else if is_planned && Kept::load(self.home)?.holds(text) {
            msg!("memory-plan-kept", "you chose to keep {$place} in memory", place)
        } else if is_planned && threat::trigger(text, self.home.version()).is_some() {
            msg!("memory-plan-hidden", "Hermes hides {$place} from the agent, and a move would get round that", place)
        } else {
            return Ok(());
        };
        Err(Error::new(fault).hint(msg!("memory-plan-leave-out-hint", "leave it out")))
    }

    pub(super) fn move_entry(&mut self, id: &str, topic: Option<&str>, by: ChosenBy) -> Result<()> {
        let (place, text) = self.take_entry(id, &[]).ok_or_else(|| self.not_found(id))?;
        let text = split_at_marks(&text).join("\n");
        let topic = topic.map_or_else(|| opening::of(&text), str::to_owned);
        self.notes()?.add(&topic, &text, place.target);
        if let Some(slot) = self.slots.iter_mut().find(|slot| slot.place == place) {
            slot.has_given_a_note = true;
        }
        self.changes.push(Change::new(place.to_string(), id.to_owned(), &text, Action::Move { topic }, by));
        Ok(())
    }

    /// Takes a note out, and puts `becomes` in its place.
    pub(super) fn take_note(&mut self, id: &str, becomes: &[String]) -> Result<ContextNote> {
        let note = self.notes()?.find(id).ok_or_else(|| self.not_found(id))?;
        let notes = self.notes()?;
        let has_own_heading = note.topic == Some(opening::of(&note.text));
        if !becomes.is_empty() && !has_own_heading {
            notes.replace(&note, becomes);
            return Ok(note);
        }
        notes.remove(&note);
        for text in becomes {
            notes.add(&opening::of(text), text, note.origin.unwrap_or(Target::Memory));
        }
        Ok(note)
    }

    pub fn unmove(&mut self, ids: &[String], by: ChosenBy) -> Result<()> {
        for id in ids {
            let note = self.take_note(id, &[])?;
            let target = note.origin.unwrap_or(Target::Memory);
            let number = self.slots.iter().filter(|slot| slot.place.target == target).count() + 1;
            let texts = split_at_marks(&note.text);
            self.slots.push(Slot { place: Place { target, number }, texts, has_given_a_note: false });
            self.changes.push(Change::new(target.file_name().to_owned(), id.clone(), &note.text, Action::Unmove, by));
        }
        Ok(())
    }

    /// A file that we made moves whole. From the owner's own file, only the notes that we put there do.
    pub fn move_notes(&mut self, to: &Path) -> Result<()> {
        let mut old = self.notes()?.clone();
        let mut new = ContextFile::read(self.home, to)?;
        let is_whole = old.is_ours();
        if is_whole {
            new.append(&std::mem::take(&mut old.text));
        }
        while let Some(note) = old.notes().into_iter().find(|note| note.origin.is_some()) {
            let topic = note.topic.clone().unwrap_or_else(|| opening::of(&note.text));
            new.add(&topic, &note.text, note.origin.unwrap_or(Target::Memory));
            old.remove(&note);
        }

        let from = std::mem::replace(&mut self.notes_path, to.to_owned());
        let old_pointers = Pointers { home: self.home, file: &from };
        let new_pointers = Pointers { home: self.home, file: to };
        for entry in self.slots.iter_mut().flat_map(|slot| &mut slot.texts) {
            if old_pointers.is_ours(entry) {
                *entry = new_pointers.write(&[], false);
            } else if is_whole {
                *entry = new_pointers.redirect(entry, &from);
            }
        }
        let text = (!is_whole).then_some(old.text);
        self.former_notes = Some(WrittenFile { path: from, was: old.bytes, text });
        self.notes = Some(new);
        Ok(())
    }
}

fn is_inside(path: &Path, folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|folder| path.starts_with(folder))
}

/// Somebody's words as a heading.
fn heading(text: &str) -> Result<String> {
    refuse_mask(text)?;
    let topic = text.trim().trim_start_matches('#').split_whitespace().collect::<Vec<_>>().join(" ");
    if topic.is_empty() {
        let hint = msg!("memory-topic-empty-hint", "name one, or leave it out to have one chosen");
        return Err(Error::new(msg!("memory-topic-empty", "the topic is empty")).hint(hint));
    }
    Ok(topic)
}
