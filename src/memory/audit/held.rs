//! The entries of memory and the notes of the notes file, for the rules that treat them alike.

use std::path::PathBuf;

use super::Audit;
use crate::finding::{Finding, Rule};
use crate::hermes::memory::Place;
use crate::memory::context::ContextNote;
use crate::memory::judge::{self, Note, Reason, Scope, Verdict};
use crate::memory::layout;
use crate::messages::Message;

pub struct Held<'a> {
    /// `MEMORY.md#4`, or `context.md#4` for the fourth note.
    pub subject: String,
    pub path: PathBuf,
    pub line: usize,
    pub note: &'a Note<'a>,
    /// One of these is set.
    pub place: Option<Place>,
    pub in_context: Option<&'a ContextNote>,
}

impl Audit<'_> {
    pub fn context_name(&self) -> String {
        self.settings.memory.context_file.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The notes of the notes file, ready to be compared. One that is past the bounds of that is empty.
    pub fn comparable_notes(&self) -> Vec<Note<'_>> {
        let (mut notes, mut bytes) = (Vec::new(), 0);
        for (number, note) in (1..).zip(&self.notes) {
            let is_within = judge::is_within_bounds(&note.text, number, &mut bytes);
            notes.push(Note::new(if is_within { &note.text } else { "" }, false));
        }
        notes
    }

    /// The entries that the agent sees and that no other repeats, and then those of `notes` that are `wanted`.
    pub fn held<'b>(&'b self, notes: &'b [Note<'b>], wanted: impl Fn(&ContextNote) -> bool) -> Vec<Held<'b>> {
        let mut held = Vec::new();
        for judged in &self.judged {
            let is_repeat = matches!(judged.verdict, Some(Verdict::Duplicate { .. }));
            if !is_repeat && judged.hidden_for.is_none() && judged.scope != Scope::Always(Reason::Pointer) {
                let (place, line) = (judged.place, judged.entry.line);
                let (subject, path) = (place.to_string(), place.target.path());
                held.push(Held { subject, path, line, note: &judged.note, place: Some(place), in_context: None });
            }
        }
        for (number, (source, note)) in
            (1..).zip(self.notes.iter().zip(notes)).filter(|(_, (source, _))| wanted(source))
        {
            let (subject, path) =
                (format!("{}#{number}", self.context_name()), self.settings.memory.context_file.clone());
            held.push(Held { subject, path, line: source.line, note, place: None, in_context: Some(source) });
        }
        held
    }
}

impl Held<'_> {
    /// A finding that lasts for as long as the text is unchanged.
    pub fn finding(&self, rule: &'static Rule, message: Message) -> Finding {
        let file = self.path.file_name().unwrap_or_default().to_string_lossy();
        let finding = Finding::new(rule, &self.subject, message).identity(format!("{file}\0{}\0", self.note.text));
        finding.path(&self.path).line(self.line).opening(self.note.text).amount(layout::size(self.note.text) as u64)
    }
}
