use std::cmp::Ordering;
use std::ops::Range;

use super::{Audit, Held, LINE_SHOWN};
use crate::base::secrets;
use crate::base::text::excerpt;
use crate::base::time::Time;
use crate::finding::{Finding, Impact, Review, Rule};
use crate::memory::backup::age::first_backed_up;
use crate::memory::judge;
use crate::memory::relief;
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "memory-conflict",
    impact: Impact::Risk,
    title: "Entries that are contradicted",
    why: "The agent may act on the one that is wrong.",
    explanation: "Two entries or notes have the same words, but for one value or one \"not\". The finding shows both, and \
                  which is newer if the backups tell. Only you know which is right, so there is no automatic fix.",
    example: "\"The project database is PostgreSQL.\" stands beside \"The project database is MySQL.\"",
    review: Some(Review::Memory),
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let notes = audit.comparable_notes();
    // What the owner wrote in the notes file may depend on the heading over it.
    let held = audit.held(&notes, |note| note.origin.is_some());
    let mut pairs = Vec::new();
    for [ours, theirs] in judge::conflicts(&Vec::from_iter(held.iter().map(|held| held.note))) {
        if let (Some(one), Some(other)) = (held.get(ours.number), held.get(theirs.number)) {
            pairs.push([(one, ours.sentence), (other, theirs.sentence)]);
        }
    }
    let texts: Vec<&str> = pairs.iter().flatten().map(|(held, _)| held.note.text).collect();
    let times = first_backed_up(audit.home, audit.settings, &texts);
    pairs.into_iter().zip(times.as_chunks().0).map(|(sides, times)| finding(audit, sides, *times)).collect()
}

fn finding(audit: &Audit<'_>, sides: [(&Held, Range<usize>); 2], times: [Option<Time>; 2]) -> Finding {
    let [(one, span), (other, other_span)] = sides;
    let says = quote(one, &span);
    let other_says = quote(other, &other_span);
    let message = msg!(
        "memory-conflict-entry",
        "says \"{$says}\", but {$other} says \"{$other_says}\"",
        says = &says,
        other = &other.subject,
        other_says = &other_says
    );
    // One that no backup has is newer than any that one has.
    let [first, second] = times.map(|time| time.unwrap_or(Time::MAX_UTC));
    let newer_and_older = match first.cmp(&second) {
        Ordering::Less => Some((other, one)),
        Ordering::Greater => Some((one, other)),
        Ordering::Equal => None,
    };
    let age = match newer_and_older {
        Some((newer, _)) => msg!("memory-conflict-newer", "{$newer} is newer", newer = &newer.subject),
        None => msg!("memory-conflict-age-unknown", "the backups do not show which is newer"),
    };
    let finding = one.finding(&RULE, message.then(age)).data("says", says).data("with", &other.subject);
    let finding =
        finding.data("other_says", other_says).data("newer", newer_and_older.map(|(newer, _)| &newer.subject));
    finding.hint(correct(audit, newer_and_older.map_or(one, |(_, older)| older)))
}

/// The text at `span`. An entry with a secret is quoted from its start, since only there is the secret sure to be masked.
fn quote(held: &Held, span: &Range<usize>) -> String {
    let is_safe = secrets::find_all(held.note.text).is_empty();
    let text = if is_safe { held.note.written(span) } else { held.note.text };
    excerpt(text.trim_end_matches(['.', ',', ';', '。', '，', '；', '(', '（', ' ']), LINE_SHOWN)
}

/// No command names a note, so there the agent is asked. It sees both sides, and can edit either.
fn correct(audit: &Audit<'_>, held: &Held) -> Message {
    let Some(place) = held.place else {
        return msg!("memory-conflict-hint-review", "tell Hermes \"{$reply}\"", reply = Review::Memory.reply());
    };
    let subject = &held.subject;
    let command = audit.home.command(&format!("memory-tidy edit {}", relief::id(place.target, held.note.text)));
    msg!("memory-conflict-hint", "if {$subject} is wrong, tell Hermes so, or run: {$command}", subject, command)
}
