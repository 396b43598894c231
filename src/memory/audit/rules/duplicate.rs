use super::{Audit, ENTRY_SHOWN, Held, LINE_SHOWN, proved, suggest_note_removal, suggest_removal, with_gain};
use crate::base::text::excerpt;
use crate::finding::fix::Leave;
use crate::finding::{Finding, Impact, Review, Rule};
use crate::memory::judge::{self, Likeness, Scope, Verdict};
use crate::memory::{layout, relief};
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "memory-duplicate",
    impact: Impact::Cost,
    title: "Entries that repeat another",
    why: "Saying it twice takes room from new facts.",
    explanation: "A fuller entry, in either file or in your notes file, says the same in the same or other words. An \
                  entry can be removed only if the other has all of its words and values; else merge the two. Entries \
                  that look alike and differ in a value are not duplicates.",
    example: "\"Likes tea.\" stands beside \"Uses vim. Likes tea.\"",
    fix: Some("remove the repeats, and keep the fullest of each"),
    shown: 4,
    review: Some(Review::Memory),
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for judged in &audit.judged {
        let Some(Verdict::Duplicate { of, likeness }) = judged.verdict else { continue };
        let Some(keeper) = of.entry(audit.home) else { continue };
        let message = repeats(&judged.entry.text, &of.to_string(), &keeper.text);
        let finding = with_gain(judged.finding(&RULE, message, &keeper.text));
        let finding = finding.data("of", of.to_string()).data("verbatim", likeness == Likeness::Verbatim);
        if likeness == Likeness::Reworded {
            let [keeper, entry] =
                [(of, keeper), (judged.place, judged.entry)].map(|(at, it)| relief::id(at.target, &it.text));
            findings.push(finding.hint_command(audit.home.command(&format!("memory-tidy merge {keeper} {entry}"))));
            continue;
        }
        let finding = suggest_removal(audit.home, finding, judged.place, Leave::repeat_of(&keeper.text));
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
        let Some((keeper, likeness)) = found.and_then(|found| Some((held.get(found.of)?, found.likeness))) else {
            continue;
        };
        let leave = Leave::repeat_of(keeper.note.text);
        let finding = one.finding(&RULE, repeats(one.note.text, &keeper.subject, keeper.note.text));
        let finding = finding.data("of", &keeper.subject).data("verbatim", likeness == Likeness::Verbatim);
        let finding = finding.data("frees", one.place.map_or(0, |_| layout::size(one.note.text)));
        if !is_spare(audit, one, keeper) {
            continue;
        }
        findings.push(match (one.place, one.in_context) {
            _ if likeness == Likeness::Reworded => finding,
            (Some(place), _) => suggest_removal(audit.home, finding, place, leave),
            (None, Some(note)) => {
                let finding = suggest_note_removal(audit.home, finding, note, leave);
                let is_proved = note.origin.is_some() && is_same_text(one.note.text, keeper.note.text);
                if is_proved { proved(finding) } else { finding }
            }
            (None, None) => finding,
        });
    }
    findings
}

/// Inside a longer text the same words may mean something else, so only this much is proof of a repeat.
fn is_same_text(one: &str, other: &str) -> bool {
    one.split_whitespace().eq(other.split_whitespace())
}

/// Whether `one` could give way to `keeper`. A note stands in only for a reference fact, since it is not in the prompt.
/// And a line of the owner's own means something else under another heading: "SSH on port 22".
fn is_spare(audit: &Audit<'_>, one: &Held, keeper: &Held) -> bool {
    if let Some(note) = one.in_context {
        return note.origin.is_some() || keeper.in_context.is_some_and(|other| other.topic == note.topic);
    }
    let judged = one.place.and_then(|place| audit.judged_at(place));
    keeper.in_context.is_some() && judged.is_some_and(|judged| matches!(judged.scope, Scope::Situational(..)))
}

fn repeats(entry: &str, of: &str, keeper: &str) -> Message {
    let (entry, keeper) = (excerpt(entry, ENTRY_SHOWN), excerpt(keeper, LINE_SHOWN));
    msg!("memory-duplicate", "\"{$entry}\" repeats {$of} \"{$keeper}\"", entry, of, keeper)
}
