use super::{Audit, ENTRY_SHOWN, Held, LINE_SHOWN, lossless, remove_summary, with_fix, with_gain};
use crate::base::text::excerpt;
use crate::finding::fix::memory::{MemoryEdit, Replacement};
use crate::finding::{Finding, Impact, Rule};
use crate::memory::context::ContextNote;
use crate::memory::judge::{self, Scope, Verdict};
use crate::memory::layout;
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "memory-duplicate",
    impact: Impact::Cost,
    title: "Entries that repeat another",
    why: "Saying it twice takes room from new facts.",
    explanation: "A fuller entry, in either file or in your notes file, says the same in the same or other words. Every member of a group \
                  names the one to keep. Entries that look alike and differ in a value are not duplicates.",
    example: "\"Likes tea.\" stands beside \"Uses vim. Likes tea.\"",
    fix: Some("remove the repeats, and keep the fullest of each"),
    shown: 4,
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for judged in &audit.judged {
        let Some(Verdict::Duplicate { of, verbatim }) = judged.verdict else { continue };
        let Some(keeper) = of.entry(audit.home) else { continue };
        let message = repeats(&judged.entry.text, &of.to_string(), &keeper.text);
        let finding = with_gain(judged.finding(&RULE, message, &keeper.text));
        let finding = finding.data("of", of.to_string()).data("verbatim", verbatim);
        let edit = MemoryEdit::Remove { place: judged.place, replaced_by: Some(Replacement::Entry(of)) };
        let finding = with_fix(audit.home, finding, remove_summary(), edit);
        // Either file can be switched off, so a copy in the other one is not certain to be seen.
        findings.push(if verbatim && of.target == judged.place.target { lossless(finding) } else { finding });
    }
    if !audit.notes.is_empty() {
        findings.extend(with_notes(audit));
    }
    findings
}

/// A note that an entry or another note repeats, and an entry that says no more than a note.
fn with_notes(audit: &Audit<'_>) -> Vec<Finding> {
    let notes = audit.comparable_notes();
    let held = audit.held(&notes, |_| true);
    let mut findings = Vec::new();
    for (one, found) in
        held.iter().zip(judge::duplicates(&Vec::from_iter(held.iter().map(|held| held.note)), |_| false))
    {
        let Some((keeper, verbatim)) = found.and_then(|found| Some((held.get(found.of)?, found.verbatim))) else {
            continue;
        };
        let replaced_by =
            keeper.place.map_or_else(|| Replacement::Note(keeper.note.text.to_owned()), Replacement::Entry);
        let (edit, is_ours) = match (one.place.and_then(|place| audit.judged_at(place)), one.in_context) {
            (Some(judged), _) if keeper.place.is_none() && matches!(judged.scope, Scope::Situational(..)) => {
                (MemoryEdit::Remove { place: judged.place, replaced_by: Some(replaced_by) }, false)
            }
            (_, Some(note)) if stands_alone(note, keeper) => {
                (MemoryEdit::RemoveNote { text: note.text.clone(), replaced_by }, note.origin.is_some())
            }
            _ => continue,
        };
        let finding = one.finding(&RULE, repeats(one.note.text, &keeper.subject, keeper.note.text));
        let finding = finding.data("of", &keeper.subject).data("verbatim", verbatim);
        let finding = finding.data("frees", one.place.map_or(0, |_| layout::size(one.note.text)));
        let finding = with_fix(audit.home, finding, remove_summary(), edit);
        findings.push(if verbatim && is_ours { lossless(finding) } else { finding });
    }
    findings
}

/// A short line of the owner's own may mean something else under another heading: "SSH on port 22".
fn stands_alone(note: &ContextNote, keeper: &Held) -> bool {
    note.origin.is_some() || note.text.len() >= 40 || keeper.in_context.is_some_and(|other| other.topic == note.topic)
}

fn repeats(entry: &str, of: &str, keeper: &str) -> Message {
    let (entry, keeper) = (excerpt(entry, ENTRY_SHOWN), excerpt(keeper, LINE_SHOWN));
    msg!("memory-duplicate", "\"{$entry}\" repeats {$of} \"{$keeper}\"", entry, of, keeper)
}
