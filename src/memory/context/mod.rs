//! The notes file, which situational entries move to: a list of notes under a heading for each topic.

pub mod opening;
pub mod pointer;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use crate::base::error::Result;
use crate::base::{read, text};
use crate::hermes::Home;
use crate::hermes::memory::{Place, Target};
use crate::language::words::is_chinese;
use crate::settings::{NOTES_FILE, Settings};
use crate::store::removed_entries;

/// The second line of every notes file that we have made.
const PURPOSE: &str = "Moved here from memory, to be read when needed.";
const HEADING: &str = "## ";
const BULLET: &str = "- ";

/// The file may also hold the owner's own text, which no change here touches.
#[derive(Clone, Default)]
pub struct ContextFile {
    /// As it is on disk; `None` where there is none.
    pub bytes: Option<Vec<u8>>,
    pub text: String,
    is_in_usual_place: bool,
    /// By first line: the entries that were moved here, and where from. An entry is written as it was, so one with
    /// a list or a heading in it is known to be one item only by this.
    moved: HashMap<String, Vec<(String, Target)>>,
}

/// An item of a list in the file.
#[derive(Clone)]
pub struct ContextNote {
    pub text: String,
    /// From 1.
    pub line: usize,
    pub topic: Option<String>,
    /// The file that we moved it from. `None` if someone else wrote it, or has changed it.
    pub origin: Option<Target>,
    span: Range<usize>,
}

impl ContextNote {
    /// The hash that names it. The same line under another heading is another note.
    pub fn id(&self) -> String {
        text::md5(format!("note\0{}\0{}", self.topic.as_deref().unwrap_or_default(), self.text))
    }
}

/// A heading, and what is under it.
struct Section {
    topic: String,
    heading: Range<usize>,
    /// The end of its last line that is not blank.
    end: usize,
}

impl ContextFile {
    pub fn load(home: &Home, settings: &Settings) -> Result<Self> {
        Self::read(home, &settings.memory.context_file)
    }

    /// `path` is from the home, or absolute.
    pub fn read(home: &Home, path: &Path) -> Result<Self> {
        let is_in_usual_place = path == Path::new(NOTES_FILE);
        let path = home.path(path);
        let Some(bytes) = read::bytes(&path, read::TEXT_LIMIT)? else { return Ok(Self::default()) };
        let text = read::decode(bytes.clone(), &path)?;
        let mut file = Self { text, bytes: Some(bytes), is_in_usual_place, moved: HashMap::new() };
        for row in removed_entries::load(home)?.into_iter().filter(|row| row.action == "move") {
            file.remember(&row.text, Place::parse(&row.entry).map_or(Target::Memory, |place| place.target));
        }
        Ok(file)
    }

    /// Whether we made the file, and not its owner.
    pub fn is_ours(&self) -> bool {
        self.text.lines().take(3).any(|line| line == PURPOSE)
    }

    /// Whether the agent must be able to find this note. In a file that is there for notes, that is any of them,
    /// whoever added it.
    pub fn is_for_the_agent(&self, note: &ContextNote) -> bool {
        note.origin.is_some() || self.is_for_notes()
    }

    fn is_for_notes(&self) -> bool {
        self.is_in_usual_place || self.is_ours()
    }

    /// Whether it holds what the agent once had in memory, and so must still be able to find.
    pub fn has_moved_notes(&self) -> bool {
        self.notes().iter().any(|note| self.is_for_the_agent(note))
    }

    pub fn is_in_chinese(&self) -> bool {
        let notes = self.notes();
        2 * notes.iter().filter(|note| is_chinese(&note.text)).count() > notes.len()
    }

    fn remember(&mut self, entry: &str, origin: Target) {
        let first_line = entry.lines().next().unwrap_or_default().trim_end();
        self.moved.entry(first_line.to_owned()).or_default().push((entry.to_owned(), origin));
    }

    pub fn notes(&self) -> Vec<ContextNote> {
        self.parse().1
    }

    /// The headings that have something under them, and in a file for notes the opening of each note without one.
    pub fn topics(&self) -> Vec<String> {
        let (sections, notes) = self.parse();
        let mut topics = Vec::new();
        if self.is_for_notes() {
            topics.extend(notes.iter().filter(|note| note.topic.is_none()).map(|note| opening::of(&note.text)));
        }
        topics.extend(sections.into_iter().filter(|it| it.end > it.heading.end).map(|section| section.topic));
        let mut seen = std::collections::HashSet::new();
        topics.retain(|topic| seen.insert(topic.clone()));
        topics
    }

    /// Adds `entry` as the last item under `topic`, unless the file has it.
    pub fn add(&mut self, topic: &str, entry: &str, origin: Target) {
        if self.text.is_empty() {
            self.text = format!("# Notes\n\n{PURPOSE}\n");
        }
        self.remember(entry, origin);
        let (sections, notes) = self.parse();
        if notes.iter().any(|note| note.text == entry) {
            return;
        }
        let section = sections.iter().find(|section| section.topic == topic);
        let at = section.map_or(self.text.len(), |section| section.end);
        let line_end = if self.text.get(..at).is_some_and(|before| before.ends_with('\n')) { "" } else { "\n" };
        let opening = if section.is_some() { String::new() } else { format!("\n{HEADING}{topic}\n\n") };
        self.text.insert_str(at, &format!("{line_end}{opening}{BULLET}{entry}\n"));
    }

    /// Adds all of another file of ours.
    pub fn append(&mut self, other: &str) {
        match other.split_once(PURPOSE) {
            Some((_, notes)) if !self.text.is_empty() => self.text += notes,
            _ => self.text += other,
        }
    }

    /// The last note whose id starts so.
    pub fn find(&self, id: &str) -> Option<ContextNote> {
        self.notes().into_iter().rfind(|note| note.id().starts_with(id))
    }

    /// Puts `texts` in the place of a note, which must be from the file as it is now.
    pub fn replace(&mut self, note: &ContextNote, texts: &[String]) {
        let items: String = texts.iter().map(|text| format!("{BULLET}{text}\n")).collect();
        self.text.replace_range(note.span.clone(), &items);
    }

    /// Takes out a note likewise, and its heading if nothing else is under that.
    pub fn remove(&mut self, note: &ContextNote) {
        let (sections, _) = self.parse();
        let mut span = note.span.clone();
        let is_alone = |section: &&Section| {
            section.end == span.end
                && self.text.get(section.heading.end..span.start).is_some_and(|it| it.trim().is_empty())
        };
        if let Some(section) = sections.iter().find(is_alone) {
            let follows_blank = self.text.get(..section.heading.start).is_some_and(|before| before.ends_with("\n\n"));
            span.start = section.heading.start - usize::from(follows_blank);
        }
        self.text.replace_range(span, "");
    }

    fn parse(&self) -> (Vec<Section>, Vec<ContextNote>) {
        let lines: Vec<&str> = self.text.split_inclusive('\n').collect();
        let (mut sections, mut notes) = (Vec::<Section>::new(), Vec::new());
        let (mut next, mut offset, mut is_fenced, mut is_under_heading) = (0, 0, false, false);
        while let Some(rest @ [line, ..]) = lines.get(next..) {
            let item = if is_fenced { None } else { self.item(rest) };
            let length = item.as_ref().map_or(1, |(text, _)| text.split('\n').count());
            let span = offset..offset + rest.iter().take(length).map(|line| line.len()).sum::<usize>();
            let heading = line.strip_prefix(HEADING).map(str::trim).filter(|topic| !is_fenced && !topic.is_empty());
            if let Some(topic) = heading {
                sections.push(Section { topic: topic.to_owned(), heading: span.clone(), end: span.end });
            }
            is_under_heading = heading.is_some() || (is_under_heading && (is_fenced || !line.starts_with("# ")));
            is_fenced ^= line.starts_with("```");
            let mut section = sections.last_mut().filter(|_| is_under_heading);
            if let Some(section) = section.as_mut().filter(|_| !line.trim().is_empty()) {
                section.end = span.end;
            }
            if let Some((text, origin)) = item {
                let topic = section.map(|section| section.topic.clone());
                notes.push(ContextNote { text, line: next + 1, topic, origin, span: span.clone() });
            }
            (next, offset) = (next + length, span.end);
        }
        (sections, notes)
    }

    /// The item that `lines` begin with, and where we moved it from.
    fn item(&self, lines: &[&str]) -> Option<(String, Option<Target>)> {
        let (first, rest) = lines.split_first()?;
        let first = first.strip_prefix(BULLET).map(str::trim_end).filter(|first| !first.is_empty())?;
        let is_here = |entry: &str| {
            let mut following = rest.iter().map(|line| line.trim_end());
            entry.split('\n').skip(1).all(|line| following.next() == Some(line.trim_end()))
        };
        let continues =
            |line: &&&str| !line.trim().is_empty() && ![BULLET, "#", "```"].iter().any(|start| line.starts_with(start));
        let known = self.moved.get(first).into_iter().flatten().filter(|(entry, _)| is_here(entry));
        if let Some((entry, origin)) = known.max_by_key(|(entry, _)| entry.len()) {
            // Lines that someone has added to it are part of it.
            let added = rest.iter().skip(entry.matches('\n').count()).take_while(continues);
            let lines: Vec<&str> = [entry.as_str()].into_iter().chain(added.map(|line| line.trim_end())).collect();
            return Some((lines.join("\n"), Some(*origin)));
        }
        let following = rest.iter().take_while(continues).map(|line| line.trim_end());
        Some(([first].into_iter().chain(following).collect::<Vec<_>>().join("\n"), None))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(text: &str) -> ContextFile {
        ContextFile { text: text.to_owned(), ..ContextFile::default() }
    }

    #[test]
    fn an_entry_joins_its_section_and_the_rest_is_untouched() {
        let document = "mine\n## Hosts\n- a\n```\n# a comment\n```\n\n## Paths\n- p";
        let with = |topic, entry| {
            let mut file = file(document);
            file.add(topic, entry, Target::Memory);
            file.text
        };
        assert_eq!(with("Hosts", "b"), document.replace("```\n\n", "```\n- b\n\n"));
        assert_eq!(with("Paths", "q"), format!("{document}\n- q\n"));
        assert_eq!(with("IDs", "7"), format!("{document}\n\n## IDs\n\n- 7\n"));
        assert_eq!(with("Hosts", "a"), document);
    }

    #[test]
    fn an_entry_with_markdown_of_its_own_is_one_note_and_leaves_no_trace() {
        let (document, entry) = ("mine\n\n## Hosts\n\n- a\n", "Ports:\n- 80\n\n## not a topic\n```\nopen");
        let mut file = file(document);
        file.add("Ports", entry, Target::User);
        file.add("Ports", "443 too", Target::User);
        assert_eq!(file.topics(), ["Hosts", "Ports"]);
        assert_eq!(Vec::from_iter(file.notes().into_iter().map(|note| note.text)), ["a", entry, "443 too"]);
        file.remove(&file.notes()[1]);
        file.remove(&file.notes()[1]);
        assert_eq!(file.text, document);
    }
}
