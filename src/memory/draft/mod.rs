//! The memory files as a set of changes would leave them. Nothing here plans or writes.

mod pointing;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use super::context::{ContextFile, topic};
use super::layout::{self, split_at_marks};
use crate::base::error::{Error, Result};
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
}

impl Action {
    /// As it stands in JSON and in the record of removed entries.
    pub fn name(self) -> &'static str {
        match self {
            Self::Remove => "remove",
            Self::Trim => "trim",
            Self::Edit => "edit",
            Self::Merge => "merge",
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
    pub replaced_by: Option<Replacement>,
}

impl Change {
    pub fn new(action: Action, reason: &'static str) -> Self {
        Self { action, reason, becomes: Vec::new(), replaced_by: None }
    }
}

/// An entry that goes to the notes file.
#[derive(Clone)]
pub struct Move {
    pub place: Place,
    /// The entry at `place`, or one of those that stray marks run together there.
    pub text: String,
    /// Without one, it is taken from the entry's words.
    pub topic: Option<String>,
    /// A rule's id, or "by hand".
    pub reason: &'static str,
}

#[derive(Clone)]
pub struct Draft<'a> {
    pub home: &'a Home,
    pub settings: &'a Settings,
    pub changes: BTreeMap<Place, Change>,
    pub moves: Vec<Move>,
    /// Notes that leave the notes file, each with the file that it returns to. Without one it is a repeat, and goes.
    pub taken_notes: Vec<(String, Option<Target>)>,
    /// Whether to bring the pointer up to date even if the notes file does not change.
    pub repoints: bool,
    /// Files to write afresh even if no entry in them changes.
    pub reformatted: BTreeSet<Target>,
    /// What the user should know besides the changes.
    pub remarks: Lines,
}

/// What a draft comes to.
pub struct Drafted {
    files: BTreeMap<Target, Vec<String>>,
    /// The files that change.
    touched: BTreeSet<Target>,
    context: Option<ContextFile>,
    /// The topic of each move.
    pub topics: Vec<String>,
    /// The pointer, if it is new or has changed.
    pub pointer: Option<String>,
}

/// A file as it is and as it will be.
pub struct Rewrite {
    pub path: PathBuf,
    pub was: Option<Vec<u8>>,
    pub text: String,
}

impl<'a> Draft<'a> {
    pub fn new(home: &'a Home, settings: &'a Settings) -> Self {
        Self {
            home,
            settings,
            changes: BTreeMap::new(),
            moves: Vec::new(),
            taken_notes: Vec::new(),
            repoints: false,
            reformatted: BTreeSet::new(),
            remarks: Lines::default(),
        }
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

    /// Moves the whole entry at `place`, unless something else is already done with it.
    pub fn move_entry(&mut self, place: Place, topic: Option<&str>, reason: &'static str) {
        let text = self.text(place);
        if !self.takes(place, text) {
            self.moves.push(Move { place, text: text.to_owned(), topic: topic.map(str::to_owned), reason });
        }
    }

    /// Whether `text`, at `place`, is already changed or moved.
    pub fn takes(&self, place: Place, text: &str) -> bool {
        let is_it = |moved: &Move| moved.place == place && (moved.text == text || moved.text == self.text(place));
        self.changes.contains_key(&place) || self.moves.iter().any(is_it)
    }

    /// The entries that a file will have, the pointer aside, and the position of the first that leaves for the notes file.
    fn entries(&self, target: Target) -> (Vec<String>, Option<usize>) {
        let moves = || self.moves.iter().filter(|moved| moved.place.target == target);
        let moved: HashSet<&str> = moves().map(|moved| moved.text.as_str()).collect();
        let is_split = self.reformatted.contains(&target) || moves().any(|moved| moved.text != self.text(moved.place));
        let (mut entries, mut gap, mut seen) = (Vec::new(), None, HashSet::new());
        for number in 1..=self.home.memory(target).map_or(0, |file| file.entries.len()) {
            let place = Place { target, number };
            let text = self.text(place);
            let parts = match self.changes.get(&place) {
                Some(change) => change.becomes.clone(),
                // An entry that ends in a stray § could not be joined to the next and read back.
                None if (is_split || text.ends_with("\n§")) && !moved.contains(text) => split_at_marks(text),
                None => vec![text.to_owned()],
            };
            for part in parts {
                if moved.contains(part.as_str()) {
                    gap = gap.or(Some(entries.len()));
                } else if seen.insert(part.clone()) {
                    entries.push(part);
                }
            }
        }
        let returning = self.taken_notes.iter().filter(|(_, to)| *to == Some(target));
        entries.extend(returning.flat_map(|(note, _)| split_at_marks(note)).filter(|part| seen.insert(part.clone())));
        (entries, gap)
    }

    pub fn result(&self) -> Result<Drafted> {
        let mut touched = self.reformatted.clone();
        touched
            .extend(self.changes.keys().chain(self.moves.iter().map(|moved| &moved.place)).map(|place| place.target));
        touched.extend(self.taken_notes.iter().filter_map(|(_, to)| *to));
        let mut result = Drafted { files: BTreeMap::new(), touched, context: None, topics: Vec::new(), pointer: None };
        let mut gaps = BTreeMap::new();
        for target in Target::BOTH {
            let (entries, gap) = self.entries(target);
            result.files.insert(target, entries);
            gaps.extend(gap.map(|gap| (target, gap)));
        }
        if self.moves.is_empty() && self.taken_notes.is_empty() && !self.repoints {
            return Ok(result);
        }

        let mut context = ContextFile::load(self.home, self.settings)?;
        self.taken_notes.iter().for_each(|(note, _)| context.remove(note));
        let mut existing = context.topics();
        existing.extend(self.moves.iter().filter_map(|moved| moved.topic.clone()));
        let unnamed = self.moves.iter().filter(|moved| moved.topic.is_none()).map(|moved| moved.text.as_str());
        let mut chosen = topic::assign(&existing, &Vec::from_iter(unnamed)).into_iter();
        for moved in &self.moves {
            let topic = moved.topic.clone().or_else(|| chosen.next()).unwrap_or_default();
            context.add(&topic, &moved.text, moved.place.target);
            result.topics.push(topic);
        }
        self.point_to(&context, &gaps, &mut result);
        Ok(Drafted { context: Some(context), ..result })
    }

    /// Whether a file would grow, and end up over its limit.
    pub fn would_overflow(&self) -> Result<bool> {
        let result = self.result()?;
        Ok(Target::BOTH.into_iter().any(|target| self.overflows(target, &result)))
    }

    fn overflows(&self, target: Target, result: &Drafted) -> bool {
        let before = self.home.memory(target).map_or(0, |file| file.chars());
        result.chars(target) > before.max(target.limit(self.home.config_or_empty()))
    }

    /// The files to write, in an order that leaves what moves between them always in one.
    pub fn rewrites(&self, result: &Drafted) -> Result<Vec<Rewrite>> {
        let Self { home, settings, .. } = *self;
        let mut targets = Vec::from_iter(result.touched.iter().copied());
        // A file that only loses entries goes last.
        targets.sort_by_key(|&target| {
            self.changes.iter().all(|(place, change)| place.target != target || change.becomes.is_empty())
        });
        let mut rewrites = Vec::new();
        for target in targets {
            let file = home.memory(target)?;
            if let Some(error) = &file.undecodable {
                return Err(error.clone());
            }
            let (chars, limit) = (result.chars(target), target.limit(home.config()?));
            let only_reformats = self.changes.is_empty() && result.context.is_none();
            if self.overflows(target, result) && !only_reformats {
                return Err(over_limit(home, target, chars, limit));
            }
            let text = result.entries(target).join(DELIMITER);
            rewrites.push(Rewrite { path: target.path(), was: file.bytes.clone(), text });
        }
        if let Some(ContextFile { bytes, text, .. }) = result.context.clone() {
            let at = if self.moves.is_empty() { rewrites.len() } else { 0 };
            rewrites.insert(at, Rewrite { path: settings.memory.context_file.clone(), was: bytes, text });
        }
        rewrites.retain(|rewrite| rewrite.was.as_deref().unwrap_or_default() != rewrite.text.as_bytes());
        Ok(rewrites)
    }

    /// What would change, as a diff. Empty if nothing would.
    pub fn diff(&self) -> Result<String> {
        Ok(self.rewrites(&self.result()?)?.iter().map(Rewrite::diff).collect())
    }
}

impl Drafted {
    pub fn entries(&self, target: Target) -> &[String] {
        self.files.get(&target).map_or(&[], Vec::as_slice)
    }

    /// What will count against the limit.
    pub fn chars(&self, target: Target) -> usize {
        let sizes = self.entries(target).iter().map(|entry| layout::size(entry));
        sizes.sum::<usize>().saturating_sub(DELIMITER.chars().count())
    }

    /// The text of the notes file, if the draft has to do with it.
    pub fn context_text(&self) -> Option<&str> {
        self.context.as_ref().map(|context| context.text.as_str())
    }
}

fn over_limit(home: &Home, target: Target, chars: usize, limit: usize) -> Error {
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
