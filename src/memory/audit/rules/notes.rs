//! Whether the notes are there for the agent to read, and will still be after a profile export.

use std::collections::HashSet;

use super::Audit;
use super::pointer::CAUSE;
use crate::base::read;
use crate::base::text::slashed;
use crate::finding::fix::{FixKind, Op};
use crate::finding::{Finding, Fix, Impact, Review, Rule, Severity};
use crate::hermes::file_access;
use crate::language::compare::Wording;
use crate::memory::context::ContextNote;
use crate::memory::context::pointer::Pointers;
use crate::memory::draft::MemoryDraft;
use crate::messages::{Message, msg};
use crate::settings::{NOTES_FILE, OLD_NOTES_FILE};
use crate::store::removed_entries;

pub static RULE: Rule = Rule {
    id: "memory-notes",
    impact: Impact::Risk,
    title: "Notes that are out of reach",
    why: "What the agent cannot read is lost to it.",
    explanation: "The notes file is missing; or the agent cannot read it, because its terminal is remote or it has no \
                  file tools; or the file is in `config/`, which a profile export leaves out.",
    example: "A home was exported without `config/context.md`, to which memory points.",
    fix: Some("put the notes where the agent can read them"),
    ..Rule::USUAL
};

/// Under this share of its words, a note is gone and not just reworded.
const LEAST_SHARE: f32 = 0.5;

impl Audit<'_> {
    pub fn pointers(&self) -> Pointers<'_> {
        Pointers { home: self.home, file: &self.settings.memory.context_file }
    }

    /// The entries that point to the notes file, and that the agent sees.
    pub fn pointer_entries(&self) -> Vec<&str> {
        let shown = self.entries.iter().filter(|(place, _)| place.target.is_on(self.home.config_or_empty()));
        shown.map(|(_, entry)| entry.text.as_str()).filter(|entry| self.pointers().is_pointer(entry)).collect()
    }

    /// Whether most of the entries that we moved stand nowhere now, while memory still points there. Fewer are taken
    /// for the agent's own tidying.
    pub fn has_lost_notes(&self) -> bool {
        if self.pointer_entries().is_empty() || !self.unreadable.is_empty() {
            return false;
        }
        let mut moved: Vec<String> = Vec::new();
        for row in removed_entries::load(self.home).unwrap_or_default() {
            moved.retain(|text| *text != row.text);
            if row.action == "move" && !row.is_back {
                moved.push(row.text);
            }
        }
        let all = moved.len();
        moved.retain(|text| !self.context.text.contains(text));
        if !moved.is_empty() {
            let wording = Wording::of(&self.context.text);
            moved.retain(|text| wording.share_of(text) < LEAST_SHARE);
        }
        2 * moved.len() > all
    }
}

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    // `memory-backup` reports those.
    if audit.has_lost_notes() {
        return Vec::new();
    }
    Vec::from_iter(unreadable(audit).or_else(|| in_old_place(audit)).or_else(|| missing(audit)))
}

fn finding(audit: &Audit<'_>, kind: &str, message: Message) -> Finding {
    let finding = Finding::new(&RULE, audit.context_name(), message).identity(kind);
    finding.path(&audit.settings.memory.context_file).cause(CAUSE, None)
}

/// A pointer of ours to a file of which we have no copy, as in a home that was exported without it.
fn missing(audit: &Audit<'_>) -> Option<Finding> {
    let pointers = audit.pointers();
    let pointer = audit.pointer_entries().into_iter().find(|entry| pointers.is_ours(entry))?;
    if audit.context.bytes.is_some() || !audit.unreadable.is_empty() || pointers.misleads(pointer) {
        return None;
    }
    let message = msg!("memory-notes-missing", "is missing, and memory still tells the agent to read it");
    let hint = msg!(
        "memory-notes-missing-hint",
        "copy {$file} from the home that this one came from, or tell Hermes to forget it",
        file = slashed(pointers.file)
    );
    Some(finding(audit, "missing", message).hint(hint))
}

fn unreadable(audit: &Audit<'_>) -> Option<Finding> {
    let ours = audit.notes.iter().filter(|note| audit.context.is_for_the_agent(note));
    let notes = Vec::from_iter(ours.map(ContextNote::id));
    if notes.is_empty() || audit.pointer_entries().is_empty() {
        return None;
    }
    let reason = file_access::obstacle(audit.home)?;
    let message = msg!("memory-notes-unreadable", "the agent cannot read these notes: {$reason}", reason);
    let finding = finding(audit, "unreadable", message).severity(Severity::Error).impact(Impact::Harm);

    let mut draft = MemoryDraft::new(audit.home, audit.settings);
    let by = crate::finding::fix::ChosenBy::Rule(&RULE);
    if draft.unmove(&notes, by).is_err() || draft.written().check_limits(&draft).is_err() {
        let reply = Review::Memory.reply();
        let hint = msg!(
            "memory-notes-no-room",
            "memory has no room for them: raise its limit, or tell Hermes \"{$reply}\"",
            reply
        );
        return Some(finding.hint(hint));
    }
    let summary = msg!("memory-fix-unmove", "bring them back into memory");
    Some(finding.fix(Fix::new(FixKind::Choice, summary, Op::Unmove { notes })))
}

fn in_old_place(audit: &Audit<'_>) -> Option<Finding> {
    let home = audit.home;
    let memory = &audit.settings.memory;
    let is_old = memory.context_file == std::path::Path::new(OLD_NOTES_FILE);
    // A link leads to where the owner keeps the file, and wants it.
    if !is_old || home.path(OLD_NOTES_FILE).is_symlink() || !audit.context.has_moved_notes() {
        return None;
    }
    let message = msg!("memory-notes-old-place", "is in config/, so a profile export would leave these notes behind");
    if memory.is_context_file_chosen {
        let hint =
            msg!("memory-notes-chosen-hint", "delete `context_file` from upkeep/config.yaml, and a fix can move them");
        return Some(finding(audit, "chosen place", message).hint(hint));
    }
    let op = Op::MoveNotes { to: NOTES_FILE.into() };
    let fix = if audit.context.is_ours() {
        let persona = read::text(&home.path("SOUL.md"), read::TEXT_LIMIT).ok().flatten().unwrap_or_default();
        let jobs = home.cron_jobs().unwrap_or_default().iter().filter_map(|job| job.text("prompt"));
        let texts: HashSet<&str> = home.library().iter().map(|skill| skill.text.as_str()).chain(jobs).collect();
        let is_named_elsewhere = texts.into_iter().chain([persona.as_str()]).any(|text| text.contains(OLD_NOTES_FILE));
        let summary = msg!("memory-fix-move-notes", "move the file to {$to}", to = NOTES_FILE);
        Fix::new(FixKind::safe_if(!is_named_elsewhere), summary, op)
    } else {
        let summary = msg!(
            "memory-fix-move-our-notes",
            "move the notes that came from memory to {$to}; your own text stays, and the pointer no longer names it",
            to = NOTES_FILE
        );
        Fix::new(FixKind::Choice, summary, op)
    };
    Some(finding(audit, "old place", message).fix(fix))
}
