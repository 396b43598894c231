//! Memory's part of a draft: both files and the notes, as the ops so far would leave them.
//!
//! The pointer is no op's business. It follows from the notes, and is worked out at the end.

mod account;
mod notes;
mod plan;
mod room;
mod written;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

pub use self::written::{Written, WrittenFile};
use super::context::ContextFile;
use super::context::pointer::Pointers;
use super::layout::split_at_marks;
use super::relief::full_id;
use crate::base::error::{Error, Result};
use crate::base::{read, secrets};
use crate::finding::fix::{ChosenBy, Leave};
use crate::hermes::config::Config;
use crate::hermes::memory::{MemoryFile, Place, Target};
use crate::hermes::{Home, threat};
use crate::messages::{Lines, msg};
use crate::settings::Settings;
use crate::store::removed_entries;

#[derive(Clone)]
pub struct MemoryDraft<'a> {
    home: &'a Home,
    settings: &'a Settings,
    /// One for each entry that the files have now, and then one for each that is added.
    slots: Vec<Slot>,
    limits: BTreeMap<Target, usize>,
    /// Files to write afresh even if no entry in them changes.
    reformatted: BTreeSet<Target>,
    /// Files that get entries back from a backup.
    restored: BTreeSet<Target>,
    /// Files that get new entries.
    added_to: BTreeSet<Target>,
    notes_path: PathBuf,
    /// Read when an op first needs it. From then on the pointer is brought up to date too.
    notes: Option<ContextFile>,
    /// What is left of a notes file that the notes move out of.
    former_notes: Option<WrittenFile>,
    pub changes: Vec<Change>,
    /// What the user should know besides the changes.
    pub remarks: Lines,
}

/// The place of an entry, and what stands there by now: nothing, that entry, or several in its stead.
#[derive(Clone)]
struct Slot {
    place: Place,
    texts: Vec<String>,
    /// The pointer takes the first place that an entry has left for the notes file.
    has_given_a_note: bool,
}

/// What happens to one entry or note.
#[derive(Clone)]
pub struct Change {
    /// `MEMORY.md#4`, as it is numbered now, or the name of a file.
    pub subject: String,
    pub id: String,
    pub text: String,
    pub action: Action,
    /// The entries that take its place.
    pub becomes: Vec<String>,
    pub leave: Leave,
    pub by: ChosenBy,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Remove,
    Edit,
    Merge,
    Move { topic: String },
    Unmove,
}

impl Action {
    /// As it stands in JSON and in the record of removed entries.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Remove => "remove",
            Self::Edit => "edit",
            Self::Merge => "merge",
            Self::Move { .. } => "move",
            Self::Unmove => "unmove",
        }
    }
}

impl Change {
    fn new(subject: String, id: String, text: &str, action: Action, by: ChosenBy) -> Self {
        Self { subject, id, text: text.to_owned(), action, becomes: Vec::new(), leave: Leave::default(), by }
    }
}

impl<'a> MemoryDraft<'a> {
    pub fn new(home: &'a Home, settings: &'a Settings) -> Self {
        let mut draft = Self {
            home,
            settings,
            slots: Vec::new(),
            limits: BTreeMap::new(),
            reformatted: BTreeSet::new(),
            restored: BTreeSet::new(),
            added_to: BTreeSet::new(),
            notes_path: settings.memory.context_file.clone(),
            notes: None,
            former_notes: None,
            changes: Vec::new(),
            remarks: Lines::default(),
        };
        draft.use_limits_of(home.config_or_empty());
        for target in Target::BOTH {
            // A file that cannot be read is refused when it comes to be written.
            if let Ok(file) = home.memory(target) {
                draft.add_slots(target, file);
            }
        }
        draft
    }

    pub fn use_limits_of(&mut self, config: &Config) {
        self.limits = Target::BOTH.into_iter().map(|target| (target, target.limit(config))).collect();
    }

    pub fn limit(&self, target: Target) -> usize {
        self.limits.get(&target).copied().unwrap_or(1)
    }

    fn add_slots(&mut self, target: Target, file: &MemoryFile) {
        for (number, entry) in (1..).zip(&file.entries) {
            let place = Place { target, number };
            self.slots.push(Slot { place, texts: vec![entry.text.clone()], has_given_a_note: false });
        }
    }

    fn pointers(&self) -> Pointers<'_> {
        Pointers { home: self.home, file: &self.notes_path }
    }

    pub fn reformat(&mut self, target: Target) {
        self.reformatted.insert(target);
        for slot in self.slots.iter_mut().filter(|slot| slot.place.target == target) {
            slot.texts = slot.texts.iter().flat_map(|text| split_at_marks(text)).collect();
        }
    }

    /// Gives a file the content that it has once what was lost is back. Without a target it is the notes file.
    pub fn restore(&mut self, target: Option<Target>, content: Vec<u8>) -> Result<()> {
        let Some(target) = target else {
            self.notes()?.text = read::decode(content, &self.home.path(&self.notes_path))?;
            return Ok(());
        };
        self.slots.retain(|slot| slot.place.target != target);
        self.add_slots(target, &MemoryFile::parse(content, &target.path()));
        self.restored.insert(target);
        Ok(())
    }

    pub fn add_entries(&mut self, target: Target, texts: &[String]) -> Result<()> {
        for text in texts {
            let number = self.slots.iter().filter(|slot| slot.place.target == target).count() + 1;
            let texts = self.new_entries(text)?;
            self.slots.push(Slot { place: Place { target, number }, texts, has_given_a_note: false });
        }
        self.added_to.insert(target);
        Ok(())
    }

    /// Puts `text`, or nothing, in the place of the first entry or note, and removes the others.
    pub fn replace(&mut self, ids: &[String], text: Option<&str>, leave: &Leave, by: ChosenBy) -> Result<()> {
        let action = match (text, ids) {
            (None, _) => Action::Remove,
            (Some(_), [_]) => Action::Edit,
            (Some(_), _) => Action::Merge,
        };
        let mut becomes = text.map(|text| self.new_entries(text)).transpose()?.unwrap_or_default();
        let earlier = self.changes.len();
        for id in ids {
            if matches!(by, ChosenBy::Rule(_)) && !self.still_holds(id, leave)? {
                continue;
            }
            let becomes = std::mem::take(&mut becomes);
            let change = match self.take_entry(id, &becomes) {
                Some((place, old)) => Change::new(place.to_string(), id.clone(), &old, action.clone(), by),
                None => {
                    let old = self.take_note(id, &becomes)?;
                    Change::new(self.notes_name(), id.clone(), &old.text, action.clone(), by)
                }
            };
            if becomes != [change.text.as_str()] {
                self.changes.push(Change { becomes, leave: leave.clone(), ..change });
            }
        }
        let had_mask = self.changes.iter().skip(earlier).any(|change| change.text.contains(secrets::MASK));
        if self.changes.len() > earlier && !had_mask {
            refuse_mask(text.unwrap_or_default())?;
        }
        Ok(())
    }

    /// Whether a rule's finding about this entry or note is still true after the ops so far.
    fn still_holds(&mut self, id: &str, leave: &Leave) -> Result<bool> {
        if self.changes.iter().any(|change| change.id == id) {
            return Ok(false);
        }
        let is_gone = |keeper: &String| {
            self.changes.iter().any(|change| change.text == *keeper && !matches!(change.action, Action::Move { .. }))
        };
        if leave.keeper.as_ref().is_some_and(is_gone) {
            return Ok(false);
        }
        let Some((place, text)) = self.entry(id) else { return Ok(true) };
        if self.is_keeper(text, &removed_entries::keepers(self.home)?) {
            let place = place.to_string();
            self.remarks.push(msg!(
                "memory-keeper-stays",
                "{$place} stays, since a duplicate of it was removed",
                place
            ));
            return Ok(false);
        }
        Ok(true)
    }

    /// Whether the entry stands for a duplicate that this draft removes, or that one of the `earlier` did.
    fn is_keeper(&self, entry: &str, earlier: &HashSet<String>) -> bool {
        removed_entries::parts(entry).any(|part| {
            earlier.contains(part) || self.changes.iter().any(|change| change.leave.keeper.as_deref() == Some(part))
        })
    }

    /// The entry whose id starts so.
    fn entry(&self, id: &str) -> Option<(Place, &str)> {
        self.slots.iter().find_map(|slot| Some((slot.place, slot.texts.get(slot.position(id)?)?.as_str())))
    }

    /// Makes it an entry by itself, if stray marks run the one with this id together with others.
    fn set_apart(&mut self, id: &str) {
        if self.entry(id).is_some() {
            return;
        }
        let holder = self.slots.iter().find(|slot| {
            let mut parts = slot.texts.iter().flat_map(|text| split_at_marks(text));
            parts.any(|part| full_id(slot.place.target, &part).starts_with(id))
        });
        if let Some(slot) = holder {
            self.reformat(slot.place.target);
        }
    }

    /// Takes an entry out, and puts `becomes` in its place. Gives that place, and the entry.
    fn take_entry(&mut self, id: &str, becomes: &[String]) -> Option<(Place, String)> {
        self.set_apart(id);
        self.slots.iter_mut().find_map(|slot| {
            let at = slot.position(id)?;
            Some((slot.place, slot.texts.splice(at..=at, becomes.to_vec()).next()?))
        })
    }

    /// Why there is nothing with this id.
    fn not_found(&self, id: &str) -> Error {
        if let Some(change) = self.changes.iter().find(|it| it.id.starts_with(id) || id.starts_with(&it.id)) {
            let fault = msg!("memory-plan-twice", "{$place} is in the plan twice", place = &change.subject);
            return Error::new(fault).hint(msg!("memory-plan-twice-hint", "give each entry to one step"));
        }
        let fault = msg!("memory-entry-changed", "the entry has just been changed");
        Error::new(fault).hint_command(self.home.command("memory-audit --entries"))
    }

    /// Somebody's words as entries that Hermes will show to the agent.
    fn new_entries(&self, text: &str) -> Result<Vec<String>> {
        let entries = split_at_marks(&read::universal_newlines(text.to_owned()));
        if entries.is_empty() {
            let hint = msg!("memory-text-empty-hint", "to take the entry out, use `remove`");
            return Err(Error::new(msg!("memory-text-empty", "the new text is empty")).hint(hint));
        }
        if let Some(trigger) = entries.iter().find_map(|entry| threat::trigger(entry, self.home.version())) {
            let fault = msg!(
                "memory-text-blocked",
                "Hermes would hide the new text from the agent, for {$trigger}",
                trigger = trigger.message()
            );
            return Err(Error::new(fault).hint(msg!("memory-text-blocked-hint", "reword it")));
        }
        Ok(entries)
    }
}

impl Slot {
    fn position(&self, id: &str) -> Option<usize> {
        self.texts.iter().position(|text| full_id(self.place.target, text).starts_with(id))
    }
}

/// We print secrets masked, and a reader who copies from that would overwrite the secret with its mask.
fn refuse_mask(text: &str) -> Result<()> {
    if !text.contains(secrets::MASK) {
        return Ok(());
    }
    let fault = msg!("memory-text-masked", "the new text has our mask in the place of a secret");
    Err(Error::new(fault).hint(msg!("memory-text-masked-hint", "write the real value, or leave that entry as it is")))
}
