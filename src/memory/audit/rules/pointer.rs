//! Whether the pointer leads to this home's notes, and names all of them.

use super::{Audit, suggest};
use crate::base::text::{excerpt, slashed};
use crate::finding::fix::Op;
use crate::finding::{Finding, Fix, FixKind, Impact, Review, Rule};
use crate::memory::draft::MemoryDraft;
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "memory-pointer",
    impact: Impact::Risk,
    title: "Notes that the agent is not pointed to",
    why: "The agent reads the notes file only when memory tells it to.",
    explanation: "Entries were moved to the notes file, and the entry that points to it is gone, lacks a topic, or \
                  leads to another place, as after a home is moved or a profile is cloned. The fix writes it again, \
                  and gives a cloned profile its own copy of the notes.",
    example: "The agent dropped the pointer when it rewrote its memory.",
    fix: Some("write the pointer again"),
    ..Rule::USUAL
};

/// The same for every finding about the notes file as a whole.
pub const CAUSE: &str = "the notes file";

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    // An unread file may have the pointer. And the pointer should outlive a loss of notes, until they are back.
    if audit.files.len() < 2 || audit.files.iter().any(|(_, file)| file.undecodable.is_some()) || audit.has_lost_notes()
    {
        return Vec::new();
    }
    let Some(message) = fault(audit) else { return Vec::new() };
    let finding = Finding::new(&RULE, audit.context_name(), message).path(&audit.settings.memory.context_file);
    let finding = finding.cause(CAUSE, None);
    let mut draft = MemoryDraft::new(audit.home, audit.settings);
    let is_mended = draft.repoint().is_ok() && {
        let written = draft.written();
        written.pointer.is_some() && written.check_limits(&draft).is_ok()
    };
    if !is_mended {
        let reply = Review::Memory.reply();
        return vec![finding.hint(msg!("memory-pointer-review", "tell Hermes \"{$reply}\"", reply))];
    }
    let summary = msg!("memory-fix-point", "write the entry that leads to the notes and names their topics");
    // Notes that never were in memory, and that it never pointed to, may not be meant for the agent.
    let were_moved = audit.context.is_ours() || audit.notes.iter().any(|note| note.origin.is_some());
    let kind = FixKind::safe_if(were_moved || !audit.pointer_entries().is_empty());
    let mut finding = suggest(audit.home, finding, summary, Op::Repoint);
    finding.fix = finding.suggestion.take().map(|fix| Fix { kind, ..fix });
    vec![finding]
}

fn fault(audit: &Audit<'_>) -> Option<Message> {
    let pointers = audit.pointers();
    let file = slashed(pointers.file);
    let entries = audit.pointer_entries();
    let has_moved_notes = audit.context.has_moved_notes();
    if entries.is_empty() {
        // A note that is in memory too, as after a backup is restored, needs no pointer.
        let is_in_memory = |note: &str| audit.entries.iter().any(|(_, entry)| entry.text == note);
        let mut notes = audit.notes.iter().filter(|note| audit.context.is_for_the_agent(note));
        return notes.any(|note| !is_in_memory(&note.text)).then(|| {
            msg!("memory-pointer-missing", "no entry points to {$file}, so the agent will not read what is there", file)
        });
    }
    // What the owner wrote about a file of their own is their business.
    let entries = Vec::from_iter(entries.into_iter().filter(|entry| has_moved_notes || pointers.is_ours(entry)));
    if let Some(elsewhere) =
        entries.iter().find(|entry| pointers.misleads(entry)).and_then(|it| pointers.destination(it))
    {
        let elsewhere = excerpt(&slashed(&elsewhere), 200);
        return Some(msg!(
            "memory-pointer-elsewhere",
            "memory points to {$elsewhere}, not to this home's notes",
            elsewhere
        ));
    }
    let topics = audit.context.topics();
    let is_stale =
        !topics.is_empty() && !entries.is_empty() && entries.iter().all(|it| pointers.is_out_of_date(it, &topics));
    is_stale.then(|| {
        msg!("memory-pointer-stale", "the entry that points to {$file} does not name the topics that it has now", file)
    })
}
