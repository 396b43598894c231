use std::cmp::Ordering;
use std::ops::Range;

use super::{Audit, Held, LINE_SHOWN};
use crate::base::secrets;
use crate::base::text::{excerpt, slashed};
use crate::base::time::{self, Time};
use crate::finding::{Finding, Impact, Review, Rule};
use crate::memory::backup::age::first_backed_up;
use crate::memory::judge::{self, Fact};
use crate::memory::relief;
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "memory-conflict",
    impact: Impact::Risk,
    title: "Entries that are contradicted",
    why: "The agent may act on the one that is wrong.",
    explanation: "Two entries give different values for one thing, or a cron job or a setting is no longer as an entry \
                  says. The finding shows both sides, and which is newer if the backups tell. Only you know which is \
                  right, so there is no automatic fix.",
    example: "One entry says that the briefing goes out at 08:00, and the cron job of that name runs at 07:30.",
    review: Some(Review::Memory),
    ..Rule::USUAL
};

pub fn check(audit: &Audit<'_>) -> Vec<Finding> {
    let notes = audit.comparable_notes();
    // What the owner wrote in the notes file may depend on the heading over it.
    let held = audit.held(&notes, |note| note.origin.is_some());
    let pairs = judge::conflicts(&Vec::from_iter(held.iter().map(|held| held.note)));
    let mut cases = Vec::new();
    for (number, one) in held.iter().enumerate() {
        if let Some([(_, span), (other, other_span)]) =
            pairs.iter().map(|pair| &pair.sides).find(|[a, _]| a.0 == number)
        {
            cases.extend(held.get(*other).map(|other| (one, span.clone(), Against::Entry(other, other_span.clone()))));
        } else if let Some((span, fact)) = judge::outdated(audit.home, one.note) {
            cases.push((one, span, Against::Fact(fact)));
        }
    }
    let mut texts = Vec::new();
    for (one, _, against) in &cases {
        texts.extend([
            one.note.text,
            if let Against::Entry(other, _) = against { other.note.text } else { one.note.text },
        ]);
    }
    let times = first_backed_up(audit.home, audit.settings, &texts);
    let mut findings = Vec::new();
    for ((one, span, against), times) in cases.into_iter().zip(times.as_chunks::<2>().0) {
        findings.push(match against {
            Against::Entry(other, other_span) => against_entry(audit, [(one, span), (other, other_span)], *times),
            Against::Fact(fact) => against_fact(audit, one, &span, fact, times[0]),
        });
    }
    findings
}

enum Against<'a> {
    Entry(&'a Held<'a>, Range<usize>),
    Fact(Fact),
}

fn against_entry(audit: &Audit<'_>, sides: [(&Held, Range<usize>); 2], times: [Option<Time>; 2]) -> Finding {
    let [(one, span), (other, other_span)] = sides;
    let (says, other_says) = (quote(one, &span), quote(other, &other_span));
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

fn against_fact(audit: &Audit<'_>, one: &Held, span: &Range<usize>, fact: Fact, since: Option<Time>) -> Finding {
    let says = &quote(one, span);
    let (with, mut message) = match &fact {
        Fact::Schedule { job, schedule } => (
            job,
            msg!(
                "memory-conflict-schedule",
                "says \"{$says}\", but cron job \"{$job}\" now has the schedule {$schedule}",
                says,
                job,
                schedule
            ),
        ),
        Fact::Paused { job } => {
            (job, msg!("memory-conflict-paused", "says \"{$says}\", but cron job \"{$job}\" is now paused", says, job))
        }
        Fact::NoSuchJob { id } => {
            (id, msg!("memory-conflict-no-job", "says \"{$says}\", but there is no cron job {$id} now", says, id))
        }
        Fact::Setting { key, value } => {
            let value = if secrets::is_secret_variable(&key.replace('.', "_").to_uppercase(), value) {
                "****".into()
            } else {
                excerpt(value, LINE_SHOWN)
            };
            (key, msg!("memory-conflict-setting", "says \"{$says}\", but `{$key}` is now {$value}", says, key, value))
        }
    };
    if let Some(since) = since {
        message = message.then(msg!("memory-conflict-since", "the entry was there by {$day}", day = time::day(since)));
    }
    let finding = one.finding(&RULE, message).data("says", says).data("with", with).data("since", since);
    finding.hint(correct(audit, one))
}

/// The text at `span`. An entry with a secret is quoted from its start, since only there is the secret sure to be masked.
fn quote(held: &Held, span: &Range<usize>) -> String {
    let is_safe = secrets::find_all(held.note.text).is_empty();
    let text = if is_safe { held.note.written(span) } else { held.note.text };
    excerpt(text.trim_end_matches(['.', ',', ';', '。', '，', '；', '(', '（', ' ']), LINE_SHOWN)
}

fn correct(audit: &Audit<'_>, held: &Held) -> Message {
    let subject = &held.subject;
    match held.place {
        Some(place) => {
            let command = audit.home.command(&format!("memory-tidy edit {}", relief::id(place.target, held.note.text)));
            msg!("memory-conflict-hint", "if {$subject} is wrong, tell Hermes so, or run: {$command}", subject, command)
        }
        None => msg!(
            "memory-conflict-hint-note",
            "if it is wrong, correct line {$line} of {$path}",
            line = held.line.to_string(),
            path = slashed(&audit.home.path(&held.path))
        ),
    }
}
