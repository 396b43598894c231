use std::collections::HashSet;

use super::{Audit, proved, suggest};
use crate::base::text::slashed;
use crate::finding::fix::memory::MemoryEdit;
use crate::finding::{Finding, Impact, Rule};
use crate::memory::context::pointer;
use crate::memory::draft::Draft;
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "memory-pointer",
    impact: Impact::Risk,
    title: "Notes that the agent is not pointed to",
    why: "The agent reads the notes file only when memory tells it to.",
    explanation: "Entries were moved to the notes file, and the entry that names its topics is gone or out of date. \
                  `memory-tidy --apply` writes it again from the file's headings.",
    example: "The agent dropped the pointer when it rewrote its memory.",
    fix: Some("write the pointer again"),
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let Some(message) = fault(audit) else { return Vec::new() };
    let finding = Finding::new(&RULE, audit.context_name(), message).path(&audit.settings.memory.context_file);
    let draft = Draft { repoints: true, ..Draft::new(audit.home, audit.settings) };
    if draft.result().and_then(|result| draft.rewrites(&result)).is_err() {
        return vec![finding.hint_command(audit.home.command("memory-tidy --target 60"))];
    }
    let summary = msg!("memory-fix-point", "write the entry that names its topics");
    vec![proved(suggest(audit.home, finding, summary, MemoryEdit::Repoint))]
}

fn fault(audit: &Audit<'_>) -> Option<Message> {
    let Audit { home, settings, .. } = *audit;
    let topics = audit.context.topics();
    // An emptied file is a loss, which the pointer should outlive; and an unread file may have the pointer.
    if topics.is_empty() || audit.files.len() < 2 || audit.files.iter().any(|(_, file)| file.undecodable.is_some()) {
        return None;
    }
    let texts: HashSet<&str> = audit.entries.iter().map(|(_, entry)| entry.text.as_str()).collect();
    let pointers = Vec::from_iter(texts.iter().filter(|text| pointer::points(settings, text)));
    let file = slashed(&settings.memory.context_file);
    if pointers.is_empty() {
        let has_moved = audit.notes.iter().any(|note| note.origin.is_some() && !texts.contains(note.text.as_str()));
        return has_moved.then(|| {
            msg!(
                "memory-pointer-missing",
                "no entry points to {$file}, so the agent will not read what was moved there",
                file
            )
        });
    }
    let is_stale = |text: &&&str| pointer::is_out_of_date(home, settings, text, &topics);
    pointers.iter().any(is_stale).then(|| {
        msg!("memory-pointer-stale", "the entry that points to {$file} does not name the topics that it has now", file)
    })
}
