//! Entries that give different values for one thing.
//!
//! Entries that look alike are mostly about two things ("Carrier A: 8s", "Carrier B: 20s"). So all the words that lead
//! up to the two values must be the same, though they may come in any order.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::note::{Claim, Note};
use super::repeat::differ_in_scope;
use super::signs::Cues;
use crate::language::label::label;
use crate::language::literal::{Kind, occurs};
use crate::language::quantity::Quantity;
use crate::language::words::{Script, Word, is_chinese, words};

/// Words that stand between a thing and its value, and are part of neither.
const LINKS: Cues = Cues(
    "runs|run|sent|scheduled|set|lives|listens|stored|now|current|currently|changed|moved|updated|\
    运行|放在|改为|改成|改到|改用|现在|当前|目前|已",
);
const COPULA: Cues = Cues("is|are|is now|is at|is on|=|是|为|在每|改为|改成|改用");
/// What there is only one of, so that any two values conflict, even plain words.
const ONLY_ONE: Cues = Cues("timezone|preferred|default|时区|首选|默认");
const RESIDES: Cues = Cues("lives in|住在");
const USER: Cues = Cues("user|owner|he|she|him|his|her|i|me|my|用户|使用者|主人|他|她|我");
const HAS: Cues = Cues("has|owns|holds|有");
/// The least size of a subject, in words, and with a copula after it.
const LEAST_SUBJECT: f32 = 2.0;
const LEAST_BEFORE_COPULA: f32 = 1.0;

/// One side of a conflict: an entry by its number, and its sentence up to the value.
pub struct Side {
    pub number: usize,
    pub sentence: Range<usize>,
}

#[derive(Clone, Copy)]
enum Value<'a> {
    Amount(&'a Quantity),
    Literal(Kind),
    /// A few words, given for something that there is only one of.
    Choice,
    /// The claim as a whole, which another may deny.
    Claim,
}

struct Statement<'a> {
    number: usize,
    note: &'a Note<'a>,
    claim: &'a Claim,
    value: Value<'a>,
    span: Range<usize>,
}

pub fn conflicts(notes: &[&Note]) -> Vec<[Side; 2]> {
    let mut by_subject: BTreeMap<([bool; 2], BTreeSet<u64>), Vec<Statement>> = BTreeMap::new();
    for (number, note) in notes.iter().enumerate() {
        for claim in &note.claims {
            for (value, span) in values(note, claim) {
                let Some(subject) = subject(note, claim, value, &span) else { continue };
                let statement = Statement { number, note, claim, value, span };
                let kind = [matches!(value, Value::Claim), matches!(value, Value::Choice)];
                by_subject.entry((kind, subject)).or_default().push(statement);
            }
        }
    }
    let mut found = Vec::new();
    // Three or more values after the same words are a series, such as a note for each room.
    for statements in by_subject.values() {
        if let [a, b] = &statements[..]
            && a.number != b.number
            && disagree(a, b)
        {
            found.push(
                [a, b].map(|it| Side { number: it.number, sentence: it.claim.sentence.start..it.claim.span.end }),
            );
        }
    }
    found.sort_by_key(|[one, _]| (one.number, one.sentence.start));
    found.dedup_by_key(|[one, _]| one.number);
    found
}

fn values<'a>(note: &Note, claim: &'a Claim) -> Vec<(Value<'a>, Range<usize>)> {
    let mut values: Vec<_> = claim.values().map(|amount| (Value::Amount(amount), amount.span.clone())).collect();
    let end = claim.words.last().map_or(claim.span.end, |word| word.span.end);
    let is_named = |word: &Word| claim.literals.iter().any(|literal| literal.span.contains(&word.span.start));
    for literal in claim.literals.iter().filter(|literal| literal.kind != Kind::Date) {
        let mut rest = claim.words.iter().filter(|word| word.span.start >= literal.span.end);
        if literal.kind != Kind::Name {
            values.push((Value::Literal(literal.kind), literal.span.clone()));
        } else if follows_copula(note, &literal.span)
            && rest.all(|word| is_named(word) || word.script == Script::Digits)
        {
            // Anywhere else, two names may well both be right: "Uses Vim", "Uses Docker".
            values.push((Value::Literal(Kind::Name), literal.span.start..end));
        }
    }
    values.retain(|(_, span)| !is_one_of_several(note, claim, span));
    values.extend(choice(note, claim).map(|span| (Value::Choice, span)));
    if note.claims.len() == 1 {
        values.push((Value::Claim, claim.span.clone()));
    }
    values
}

/// Whether the value names something that is had, or that the user deals with: a share, a domain. There may be more.
fn is_one_of_several(note: &Note, claim: &Claim, span: &Range<usize>) -> bool {
    let (before, after) = (note.at(&(claim.span.start..span.start)), note.at(&(span.end..claim.span.end)));
    let is_measured =
        claim.values().any(|it| it.span == *span && (it.has_unit() || after.contains(char::is_alphabetic)));
    let before = before.trim_start_matches("the ");
    let after_user = USER.opening(before).and_then(|user| before.strip_prefix(user));
    let user_acts = after_user.is_some_and(|rest| !rest.starts_with(['\'', '’', '的']));
    !is_measured && !follows_copula(note, span) && (user_acts || HAS.any(before))
}

/// The last words of "Preferred editor is vim", "Timezone: Asia/Tokyo" or 住在成都.
fn choice(note: &Note, claim: &Claim) -> Option<Range<usize>> {
    let text = note.at(&claim.span);
    let assigned = || {
        let (before, after) = [" is ", ": ", "：", "是"].iter().find_map(|link| text.split_once(link))?;
        ONLY_ONE.any(before).then_some(after)
    };
    let rest = RESIDES.after(text).or_else(assigned)?.trim_start();
    let (start, words) = (claim.span.end - rest.len(), words(rest));
    let size: usize = words.iter().map(|word| if word.script == Script::Letters { 2 } else { 1 }).sum();
    // Numbers are compared as amounts.
    let is_plain = words.iter().all(|word| word.meaningful || word.script == Script::Ideograph)
        && !rest.contains(|c: char| c.is_ascii_digit());
    let end = start + words.last()?.span.end;
    (size <= 6 && is_plain).then_some(start..end)
}

fn follows_copula(note: &Note, span: &Range<usize>) -> bool {
    COPULA.closing(note.at(&(0..span.start)).trim_end()).is_some()
}

/// The words that say what the value at `span` is of: the entry's opening, and those before it in its own claim.
fn subject(note: &Note, claim: &Claim, value: Value<'_>, span: &Range<usize>) -> Option<BTreeSet<u64>> {
    let first = note.claims.first()?;
    let opening = match label(note.text) {
        _ if first.span == claim.span => 0,
        Some((_, rest)) => note.text.len() - rest.len(),
        None => first.span.end,
    };
    let end = if matches!(value, Value::Claim) { span.end } else { span.start };
    let mut text = format!("{} {}", note.at(&(0..opening)), note.at(&(claim.span.start.max(opening).min(end)..end)));
    for date in note.literals.iter().filter(|literal| literal.kind == Kind::Date) {
        text = text.replace(note.at(&date.span), " ");
    }
    let text = LINKS.removed_from(&text);
    // "A" names a fridge as "B" does.
    let has_letter = |word: &Word| {
        let is_it = |span| Some(note.at(span)) == text.get(word.span.clone());
        note.literals.iter().any(|literal| literal.kind == Kind::Name && is_it(&literal.span))
    };
    let telling: Vec<Word> = words(&text).into_iter().filter(|word| word.meaningful || has_letter(word)).collect();
    let size: f32 = telling.iter().map(|word| if word.script == Script::Letters { 1.0 } else { 0.5 }).sum();
    let least = match value {
        Value::Choice => 0.0,
        _ if follows_copula(note, span) => LEAST_BEFORE_COPULA,
        _ => LEAST_SUBJECT,
    };
    (size >= least).then(|| telling.iter().map(|word| word.key).collect())
}

fn disagree(a: &Statement, b: &Statement) -> bool {
    let differs = match (a.value, b.value) {
        (Value::Claim, Value::Claim) => {
            a.claim.negated != b.claim.negated && telling_words(a.claim).eq(telling_words(b.claim))
        }
        _ if a.claim.negated || b.claim.negated => false,
        (Value::Amount(x), Value::Amount(y)) => {
            let has = |side: &Statement, amount: &Quantity| {
                side.note.claims.iter().flat_map(|claim| &claim.quantities).any(|own| own.agrees(amount))
            };
            ((x.has_unit() && x.measures_as(y)) || (is_bare_value(a, x) && is_bare_value(b, y)))
                && !has(a, y)
                && !has(b, x)
        }
        (Value::Literal(x), Value::Literal(y)) => {
            x == y && !occurs(&a.note.lower, b.note.at(&b.span)) && !occurs(&b.note.lower, a.note.at(&a.span))
        }
        (Value::Choice, Value::Choice) => {
            let (x, y) = (a.note.at(&a.span), b.note.at(&b.span));
            // `Asia/Tokyo` may be `JST`, and 成都 `Chengdu`.
            let form = |value: &str| (value.contains('/'), is_chinese(value));
            form(x) == form(y) && !a.note.lower.contains(y) && !b.note.lower.contains(x)
        }
        _ => false,
    };
    differs && (goes_on_alike(a, b) || goes_on_alike(b, a)) && !differ_in_scope(&a.note.lower, &b.note.lower)
}

/// In their order: "ask before deleting" does not deny "never delete without asking".
fn telling_words(claim: &Claim) -> impl Iterator<Item = u64> {
    claim.words.iter().filter(|word| word.meaningful).map(|word| word.key)
}

/// Whether a number without a unit is a setting or a count. In "Room 12 has a screen" it is a name.
fn is_bare_value(side: &Statement, amount: &Quantity) -> bool {
    let after = side.note.at(&(amount.span.end..side.claim.span.end));
    let counts = || {
        let mut nouns = after.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
        let is_plural = |word: &str| word.len() > 3 && word.ends_with('s');
        let opens_with_verb = words(after).first().is_some_and(|word| !word.meaningful);
        !opens_with_verb && (nouns.next_back().is_some_and(is_plural) || !after.is_ascii())
    };
    // "(changed 2026-03-01)" says nothing more of it.
    let is_dated =
        after.trim_start().starts_with(['(', '（']) && !LINKS.removed_from(after).contains(char::is_alphabetic);
    let is_last = is_dated || !after.contains(char::is_alphanumeric);
    !amount.has_unit() && !after.starts_with([':', '：']) && (is_last || counts())
}

/// Whether `other` has all that follows the value in `side`: "7 daily copies" and "4 weekly copies" are two things.
fn goes_on_alike(side: &Statement, other: &Statement) -> bool {
    let known = || other.note.claims.iter().flat_map(|claim| &claim.words);
    let mut following = side.claim.words.iter().filter(|word| word.meaningful && word.span.start >= side.span.end);
    following.all(|word| known().any(|own| own.key == word.key))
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
