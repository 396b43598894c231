//! Entries that contradict each other.
//!
//! Entries that look alike are mostly about two things ("Carrier A: 8s", "Carrier B: 20s"). So two conflict only if they
//! have the same words, in any order, but for one value or one "not".

use std::collections::BTreeMap;
use std::ops::Range;

use super::note::{Claim, Note};
use super::signs::Cues;
use crate::language::literal::Kind;
use crate::language::quantity::Quantity;
use crate::language::words::{Script, Word, words};

/// After one of these a name or a path is the value of something. Elsewhere there may be several: "uses Vim".
const LINKS: Cues = Cues("is|are|at|on|in|to|port|:|=|：|是|为|在|用|端口");
/// The words of a correction, which are no part of what it corrects.
const CORRECTS: &str = "now changed moved 现改已";
/// The fewest letters that can say what a value is of.
const LEAST_SUBJECT: usize = 7;

/// One side of a conflict: an entry by its number, and the sentence with the value.
pub struct Side {
    pub number: usize,
    pub sentence: Range<usize>,
}

#[derive(Clone, Copy)]
enum Value<'a> {
    Amount(&'a Quantity),
    Spelled(Kind, &'a str),
    IsDenied(bool),
}

pub fn conflicts(notes: &[&Note]) -> Vec<[Side; 2]> {
    let corrects = words(CORRECTS);
    // By the sum of the keys of all the other words.
    let mut by_subject: BTreeMap<(bool, u64), Vec<(Side, Value)>> = BTreeMap::new();
    for (number, note) in notes.iter().enumerate() {
        let mut said = words(&note.lower);
        said.retain(|word| word.meaningful && corrects.iter().all(|other| other.key != word.key));
        let (all_keys, all_letters) = sum(&said);
        for claim in &note.claims {
            for (value, span) in values(note, claim) {
                let start = said.partition_point(|word| word.span.start < span.start);
                let end = said.partition_point(|word| word.span.start < span.end);
                let (keys, letters) = sum(said.get(start..end).unwrap_or_default());
                if all_letters - letters >= LEAST_SUBJECT {
                    let subject = (span.is_empty(), all_keys.wrapping_sub(keys));
                    let side = Side { number, sentence: claim.sentence.clone() };
                    by_subject.entry(subject).or_default().push((side, value));
                }
            }
        }
    }

    let mut found = Vec::new();
    // Three or more values with the same words are a series, such as a note for each room.
    for statements in by_subject.into_values() {
        if let Ok([(one, ours), (other, theirs)]) = <[_; 2]>::try_from(statements)
            && one.number != other.number
            && differ(ours, theirs)
        {
            found.push([one, other]);
        }
    }
    found.sort_by_key(|[one, _]| one.number);
    found.dedup_by_key(|[one, _]| one.number);
    found
}

/// The sum of the keys of `words`, and of their lengths.
fn sum(words: &[Word]) -> (u64, usize) {
    (words.iter().map(|word| word.key).fold(0, u64::wrapping_add), words.iter().map(|word| word.span.len()).sum())
}

fn values<'a>(note: &'a Note, claim: &'a Claim) -> Vec<(Value<'a>, Range<usize>)> {
    let mut values = Vec::new();
    if note.claims.len() == 1 {
        values.push((Value::IsDenied(claim.negated), 0..0));
    }
    if claim.negated {
        return values;
    }
    for amount in claim.values() {
        // "7 snapshots" is a count, and "room 12 has a screen" is not.
        let next = claim.words.iter().find(|word| word.span.start >= amount.span.end);
        let counts = next.is_some_and(|word| word.meaningful && word.script != Script::Digits);
        if amount.has_unit() || counts || is_linked(note, &amount.span) {
            values.push((Value::Amount(amount), amount.span.clone()));
        }
    }
    for literal in claim.literals.iter().filter(|literal| literal.kind != Kind::Date) {
        if is_linked(note, &literal.span) {
            values.push((Value::Spelled(literal.kind, note.at(&literal.span)), literal.span.clone()));
        }
    }
    values
}

fn is_linked(note: &Note, value: &Range<usize>) -> bool {
    LINKS.closing(note.at(&(0..value.start)).trim_end()).is_some()
}

fn differ(one: Value<'_>, other: Value<'_>) -> bool {
    match (one, other) {
        (Value::Amount(a), Value::Amount(b)) => a.measures_as(b) && !a.agrees(b),
        (Value::Spelled(kind, a), Value::Spelled(other_kind, b)) => kind == other_kind && a != b,
        (Value::IsDenied(a), Value::IsDenied(b)) => a != b,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn conflict([a, b]: [&str; 2]) -> bool {
        !conflicts(&[&Note::new(a, false), &Note::new(b, false)]).is_empty()
    }

    #[test]
    fn two_values_for_one_thing() {
        for pair in [
            ["The project database is PostgreSQL.", "The project database is MySQL."],
            ["Morning briefing runs at 08:00.", "The morning briefing is now sent at 7:30 to Telegram."],
            ["Gitea: self-hosted for the team. Web port 3000.", "Gitea: web port 3300 (changed 2026-03-01)."],
            ["The backup job keeps 7 daily snapshots", "The backup job keeps 14 daily snapshots"],
            ["Blog repo lives in ~/code/blog.", "Blog repo moved to ~/sites/blog."],
            ["User's timezone is Europe/Berlin.", "Timezone is Europe/London"],
            ["The NAS is at 192.0.2.7.", "The NAS is at 192.0.2.9."],
            ["Timezone: Europe/Lisbon", "Timezone: Asia/Tokyo"],
            ["User lives in Porto.", "User lives in Lisbon."],
            ["用户住在成都。", "用户住在杭州。"],
            ["Standup is on Tuesday.", "Standup is on Thursday."],
            ["周会在每周二上午十点。", "周会在每周四上午十点。"],
            ["Preferred editor is vim.", "Preferred editor is emacs."],
            ["日报推送每天 8 点", "日报推送现在每天 9 点"],
            ["项目数据库是 MySQL", "项目数据库改用 PostgreSQL"],
            ["Deploy on Friday", "Never deploy on Friday"],
            ["单笔报销上限三百元", "单笔报销上限改为五百元"],
            ["日报推送每天 8 点", "日报推送改到每天 9 点"],
        ] {
            assert!(conflict(pair), "{pair:?}");
        }
    }

    #[test]
    fn values_for_two_things_or_the_same_value() {
        for pair in [
            ["Carrier Northhaul: client timeout 8s.", "Carrier Bluefreight: client timeout 20s."],
            ["Fridge A is set to 4 degrees", "Fridge B is set to 8 degrees"],
            ["Meeting room 12 has a screen", "Meeting room 14 has a screen"],
            ["The backup job keeps 7 daily snapshots", "The backup job keeps 4 weekly snapshots"],
            ["Staging database port 6432", "Database port 5432"],
            ["用户持有股票 600519。", "用户持有股票 000858。"],
            ["User owns the domain foo.example.", "User owns the domain bar.example."],
            ["User follows the feed a.example.com", "User follows the feed b.example.com"],
            ["The shop owns the domain foo.example.", "The shop owns the domain bar.example."],
            ["User lives in Porto.", "User's sister lives in Lisbon."],
            ["用户住在成都。", "用户父母住在杭州。"],
            ["用户住在成都。", "用户住在成都高新区。"],
            ["Timezone: Asia/Tokyo", "Timezone: JST"],
            ["Preferred editor is vim.", "Preferred shell is fish."],
            ["The editor is slow.", "The editor is free."],
            ["The owner uses Vim", "The owner uses Docker"],
            ["Project: ~/code/blog", "Project: ~/code/shop"],
            ["Gitea web port 3000", "Gitea web port 3300, formerly 3000"],
            ["Session cookies expire after 24h", "Session cookies expire after 1 day"],
            ["Ask before deleting files", "Never delete files without asking"],
            ["(3)班物理作业每周二收", "(7)班物理作业每周一收"],
        ] {
            assert!(!conflict(pair), "{pair:?}");
        }
    }
}
