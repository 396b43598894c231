//! The memory files as a set of changes would leave them. Nothing here plans or writes.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use super::context;
use super::layout::split_at_marks;
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::{self, slashed};
use crate::finding::fix::memory::Replacement;
use crate::hermes::Home;
use crate::hermes::memory::{DELIMITER, Place, Target};
use crate::messages::{Lines, msg};
use crate::settings::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Remove,
    /// Rewritten as the part that a skill lacks.
    Trim,
    Edit,
    Merge,
    Move,
}

impl Action {
    /// As it stands in JSON and in the record of removed entries.
    pub fn name(self) -> &'static str {
        match self {
            Self::Remove => "remove",
            Self::Trim => "trim",
            Self::Edit => "edit",
            Self::Merge => "merge",
            Self::Move => "move",
        }
    }
}

/// What happens to one entry.
#[derive(Clone)]
pub struct Change {
    pub action: Action,
    /// A rule's id, or "by hand".
    pub reason: &'static str,
    /// The entries that take its place.
    pub becomes: Vec<String>,
    /// For a move. Without one, a heading that fits is chosen.
    pub heading: Option<String>,
    pub replaced_by: Option<Replacement>,
}

impl Change {
    pub fn new(action: Action, reason: &'static str) -> Self {
        Self { action, reason, becomes: Vec::new(), heading: None, replaced_by: None }
    }
}

#[derive(Clone)]
pub struct Draft<'a> {
    pub home: &'a Home,
    pub settings: &'a Settings,
    pub changes: BTreeMap<Place, Change>,
    /// Files to write afresh even if no entry in them changes.
    pub reformatted: BTreeSet<Target>,
    /// What the user should know besides the changes.
    pub remarks: Lines,
}

/// A file as it is and as it will be.
pub struct Rewrite {
    pub path: PathBuf,
    pub was: Option<Vec<u8>>,
    pub text: String,
}

impl<'a> Draft<'a> {
    pub fn new(home: &'a Home, settings: &'a Settings) -> Self {
        Self { home, settings, changes: BTreeMap::new(), reformatted: BTreeSet::new(), remarks: Lines::default() }
    }

    pub fn change(&mut self, place: Place, change: Change) {
        let unchanged = matches!(&change.becomes[..], [text] if *text == self.text(place));
        if !unchanged {
            self.changes.insert(place, change);
        }
    }

    pub fn text(&self, place: Place) -> &'a str {
        place.entry(self.home).map_or("", |entry| &entry.text)
    }

    fn touches(&self, target: Target) -> bool {
        self.reformatted.contains(&target) || self.changes.keys().any(|place| place.target == target)
    }

    /// The entries that a file will have, with `pointer` in the place of the entry that it names.
    fn entries(&self, target: Target, pointer: Option<&(Place, String)>) -> Vec<String> {
        let mut entries = Vec::new();
        for number in 1..=self.home.memory(target).map_or(0, |file| file.entries.len()) {
            let place = Place { target, number };
            let text = self.text(place);
            match (pointer, self.changes.get(&place)) {
                (Some((at, pointer)), _) if *at == place => entries.push(pointer.clone()),
                (_, Some(change)) => entries.extend(change.becomes.iter().cloned()),
                // An entry that ends in a stray § could not be joined to the next and read back.
                _ if self.reformatted.contains(&target) || text.ends_with("\n§") => {
                    entries.extend(split_at_marks(text))
                }
                _ => entries.push(text.to_owned()),
            }
        }
        let mut seen = HashSet::new();
        entries.retain(|entry| seen.insert(entry.clone()));
        entries
    }

    /// The files to write, in order: the context file before the entry that points to it.
    pub fn rewrites(&self) -> Result<Vec<Rewrite>> {
        let Self { home, settings, .. } = *self;
        let moved: Vec<_> = self.changes.iter().filter(|(_, change)| change.action == Action::Move).collect();
        let mut rewrites = Vec::new();
        let mut pointer = None;
        if let Some(&(&first, _)) = moved.first() {
            let path = settings.memory.context_file.clone();
            let was = read::bytes(&home.path(&path), read::TEXT_LIMIT)?;
            let mut text = read::decode(was.clone().unwrap_or_default(), &home.path(&path))?;
            for (&place, change) in moved {
                let entry = self.text(place);
                let heading = change.heading.as_deref().unwrap_or_else(|| context::heading_for(entry));
                text = context::file_under(&text, heading, entry);
            }
            rewrites.push(Rewrite { path, was, text });
            let staying = Target::BOTH.map(|target| self.entries(target, None));
            pointer = context::missing_pointer(home, settings, staying.iter().flatten().map(String::as_str))
                .map(|text| (first, text));
        }
        // A file that only loses entries goes last, so that what moves between the two is never in neither.
        let mut targets: Vec<Target> = Target::BOTH.into_iter().filter(|&target| self.touches(target)).collect();
        targets.sort_by_key(|&target| {
            self.changes.iter().all(|(place, change)| place.target != target || change.becomes.is_empty())
        });
        for target in targets {
            let file = home.memory(target)?;
            if let Some(error) = &file.undecodable {
                return Err(error.clone());
            }
            let text = self.entries(target, pointer.as_ref()).join(DELIMITER);
            let (chars, limit) = (text.chars().count(), target.limit(home.config()?));
            if chars > limit && file.chars() <= limit && !self.changes.is_empty() {
                return Err(over_limit(home, target, chars, limit));
            }
            rewrites.push(Rewrite { path: target.path(), was: file.bytes.clone(), text });
        }
        rewrites.retain(|rewrite| rewrite.was.as_deref() != Some(rewrite.text.as_bytes()));
        Ok(rewrites)
    }

    /// What would change, as a diff. Empty if nothing would.
    pub fn diff(&self) -> Result<String> {
        Ok(self.rewrites()?.iter().map(Rewrite::diff).collect())
    }
}

pub fn over_limit(home: &Home, target: Target, chars: usize, limit: usize) -> Error {
    Error::new(msg!("memory-over-limit", "would have {$chars} characters, over its limit of {$limit}", chars, limit))
        .at(&home.path(target.path()))
        .hint(msg!("memory-over-limit-hint", "shorten the text, or remove something first"))
}

impl Rewrite {
    pub fn diff(&self) -> String {
        // Hermes writes no final line end, and a diff would remark on that at every turn.
        let ended =
            |text: &str| if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
        let (name, was) = (slashed(&self.path), String::from_utf8_lossy(self.was.as_deref().unwrap_or_default()));
        text::diff(&ended(&was.replace("\r\n", "\n")), &ended(&self.text), &name, &name)
    }
}
