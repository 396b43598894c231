use super::{Audit, ENTRY_SHOWN, Held, LINE_SHOWN, proved, suggest_note_removal, suggest_removal, with_gain};
use crate::base::text::excerpt;
use crate::finding::fix::memory::Replacement;
use crate::finding::{Finding, Impact, Review, Rule};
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
    review: Some(Review::Memory),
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
        let finding = suggest_removal(audit.home, finding, judged.place, Some(Replacement::Entry(of)));
        // Either file can be switched off, so a copy in the other one is not certain to be seen.
        let is_exact = is_same_text(&judged.entry.text, &keeper.text) && of.target == judged.place.target;
        findings.push(if is_exact { proved(finding) } else { finding });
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
        let finding = one.finding(&RULE, repeats(one.note.text, &keeper.subject, keeper.note.text));
        let finding = finding.data("of", &keeper.subject).data("verbatim", verbatim);
        let finding = finding.data("frees", one.place.map_or(0, |_| layout::size(one.note.text)));
        match (one.place.and_then(|place| audit.judged_at(place)), one.in_context) {
            (Some(judged), _) if keeper.place.is_none() && matches!(judged.scope, Scope::Situational(..)) => {
                findings.push(suggest_removal(audit.home, finding, judged.place, Some(replaced_by)));
            }
            (_, Some(note)) if stands_alone(note, keeper) => {
                let finding = suggest_note_removal(audit.home, finding, &note.text, replaced_by);
                let is_exact = note.origin.is_some() && is_same_text(&note.text, keeper.note.text);
                findings.push(if is_exact { proved(finding) } else { finding });
            }
            _ => {}
        }
    }
    findings
}

/// Inside a longer text the same words may mean something else, so only this much is proof of a repeat.
fn is_same_text(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}

/// A short line of the owner's own may mean something else under another heading: "SSH on port 22".
fn stands_alone(note: &ContextNote, keeper: &Held) -> bool {
    note.origin.is_some() || note.text.len() >= 40 || keeper.in_context.is_some_and(|other| other.topic == note.topic)
}

fn repeats(entry: &str, of: &str, keeper: &str) -> Message {
    let (entry, keeper) = (excerpt(entry, ENTRY_SHOWN), excerpt(keeper, LINE_SHOWN));
    msg!("memory-duplicate", "\"{$entry}\" repeats {$of} \"{$keeper}\"", entry, of, keeper)
}
