//! Entries that another entry makes unnecessary.
//!
//! Words in common only suggest that two entries say the same. Removing one takes proof: each of its sentences stands
//! in a sentence of the other, with every word and every value.

use std::cmp::Reverse;

use super::note::Note;
use super::repeat::{differ_in_scope, has_words, holds_clauses, repeats};
use crate::language::clauses::negates;
use crate::language::compare::{Wording, missing_bans};
use crate::language::contrast::{opposes, parallel, substitutes};
use crate::language::literal::{Kind, occurs};
use crate::language::values::{self, Holdings};
use crate::language::words::{Script, Word, fold, weight, words};

/// The share of an entry's words that a rewording keeps, and the least number of them.
const REWORDED: (f32, f32) = (0.56, 3.4);
/// The same for an entry that is too short to show a rewording.
const SHORT: (f32, f32) = (0.8, 1.8);
/// And for a freer rewording, which must also have several phrases in common. Two entries on one subject share one or
/// two, which name it.
const FREE: (f32, f32) = (0.33, 2.0);
const PHRASES: usize = 3;
/// A clause of so many words is news, if the other entry has less than this share of it.
const NEWS: (f32, f32) = (3.0, 0.15);
/// An entry with more words of its own than this has more to say.
const OWN_WORDS: f32 = 6.0;
/// How many entries each is compared with closely.
const NEAREST: usize = 4;

/// An entry that seems to say nothing which the entry numbered `of` does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Duplicate {
    pub of: usize,
    pub likeness: Likeness,
}

/// From the closest to the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    /// The other repeats it word for word, so that it can go unasked.
    Verbatim,
    /// The other has all of its words and values, so that removing it loses none.
    Contained,
    /// It has words of its own, which only a reader can weigh.
    Reworded,
}

struct Keeper<'a> {
    number: usize,
    note: &'a Note<'a>,
    wording: Wording,
}

/// For each entry, the one it repeats. That one is never a duplicate itself, so a group has one keeper.
/// Nor is it `hidden` from the agent.
pub fn duplicates(notes: &[&Note], hidden: impl Fn(usize) -> bool) -> Vec<Option<Duplicate>> {
    // The fullest entry of a group is the one to keep, so it is settled first.
    let mut order: Vec<(usize, &Note)> = notes.iter().copied().enumerate().collect();
    order.sort_by_cached_key(|(_, note)| Reverse(note.text.len() + 12 * (note.values().count() + note.literals.len())));

    let mut keepers = Vec::new();
    let mut found = vec![None; notes.len()];
    for (number, note) in order {
        match (closest(note, &keepers), found.get_mut(number)) {
            (Some(duplicate), Some(slot)) => *slot = Some(duplicate),
            _ if hidden(number) => {}
            _ => keepers.push(Keeper { number, note, wording: Wording::of(note.text) }),
        }
    }
    found
}

/// Of two keepers that are as close, it takes the one in the same file.
fn closest(note: &Note, keepers: &[Keeper]) -> Option<Duplicate> {
    let mut ranked: Vec<_> = keepers.iter().map(|keeper| (keeper.wording.weight_of(note.terms()), keeper)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let alike = ranked.into_iter().take(NEAREST).take_while(|(shared, _)| *shared > 0.0);
    let alike = alike.filter_map(|(_, keeper)| Some((likeness(note, keeper)?, keeper)));
    let (likeness, keeper) = alike.min_by_key(|(it, keeper)| (*it, keeper.note.about_user != note.about_user))?;
    Some(Duplicate { of: keeper.number, likeness })
}

fn likeness(note: &Note, keeper: &Keeper) -> Option<Likeness> {
    if repeats(keeper.note.text, note.text) {
        return Some(Likeness::Verbatim);
    }
    // With the very same words, all that matters is what stands around them.
    let is_alike = if has_words(&keeper.note.lower, &note.lower) {
        holds_clauses(keeper.note.text, note.text)
    } else {
        rewords(keeper, note) && has_values(keeper, note) && !contrasts(note, keeper.note)
    };
    if !is_alike {
        return None;
    }
    Some(if contains(keeper.note, note) { Likeness::Contained } else { Likeness::Reworded })
}

fn rewords(keeper: &Keeper, note: &Note) -> bool {
    let shared = keeper.wording.weight_of(note.terms());
    let whole = weight(note.terms());
    let has_news = note.claims.iter().any(|claim| {
        let size = weight(&claim.terms);
        size >= NEWS.0 && keeper.wording.weight_of(&claim.terms) < NEWS.1 * size
    });
    let reaches = |(share, least): (f32, f32)| shared >= (share * whole).max(least);
    let is_free = reaches(FREE)
        && shared_phrases(keeper, note) >= PHRASES
        && !disagree(note, keeper.note)
        && !parallel(&words(&note.lower), &words(&keeper.note.lower));
    let is_reworded = whole - shared <= OWN_WORDS && (reaches(REWORDED) || is_free);
    !has_news && (reaches(SHORT) || is_reworded)
}

/// How many separate phrases of `note` the keeper has the words of. One character is no phrase.
fn shared_phrases(keeper: &Keeper, note: &Note) -> usize {
    let mut words = words(&note.lower);
    words.retain(|word| word.meaningful && word.script != Script::Digits && keeper.wording.has_word(word));
    let phrases = words.chunk_by(|a, b| matches!(note.at(&(a.span.end..b.span.start)), "" | " " | "-"));
    phrases.filter(|phrase| !matches!(phrase, [Word { script: Script::Ideograph, .. }])).count()
}

/// Whether the keeper has every number, path and name of `note`, in whatever form.
fn has_values(keeper: &Keeper, note: &Note) -> bool {
    let theirs: Vec<_> = keeper.note.claims.iter().flat_map(|claim| &claim.quantities).collect();
    let mut spelled = note.claims.iter().flat_map(|claim| &claim.literals).filter(|it| it.kind != Kind::Name);
    note.values().all(|value| theirs.iter().any(|their| value.agrees(their)))
        && spelled.all(|literal| occurs(&keeper.note.lower, note.at(&literal.span)))
        && keeper.wording.missing_names(note.text).is_empty()
}

/// Whether the two share their wording and part over a word, a condition, or yes and no.
fn contrasts(note: &Note, other: &Note) -> bool {
    let ours = words(&note.lower);
    let theirs = words(&other.lower);
    // In the same wording a "not" reverses a rule. In another, "never without asking" may be "ask first".
    let is_changed = disagree(note, other) || substitutes(&ours, &theirs, usize::MAX);
    (parallel(&ours, &theirs) && is_changed) || opposes(&ours, &theirs) || differ_in_scope(&note.lower, &other.lower)
}

/// Whether one is against what they have in common, and the other is against nothing.
fn disagree(one: &Note, other: &Note) -> bool {
    (denies_shared(one, other) && !negates(&other.lower)) || (denies_shared(other, one) && !negates(&one.lower))
}

/// Whether the clause of `note` that has most of `other` says no. What follows an "and" is about something else.
fn denies_shared(note: &Note, other: &Note) -> bool {
    let wording = Wording::of(other.text);
    let closest = note.claims.iter().max_by(|a, b| wording.weight_of(&a.terms).total_cmp(&wording.weight_of(&b.terms)));
    let Some(claim) = closest else { return false };
    let last = claim.words.iter().rfind(|word| word.meaningful && wording.has_word(word));
    let end = last.map_or(claim.span.end, |word| word.span.end);
    let rest = note.at(&(end..claim.span.end));
    negates(note.at(&(claim.span.start..end + rest.find(" and ").unwrap_or(rest.len()))))
}

/// Whether each sentence of `note` stands whole in one sentence of `other`.
fn contains(other: &Note, note: &Note) -> bool {
    note.sentences
        .iter()
        .all(|ours| other.sentences.iter().any(|theirs| stands_in(note.written(ours), other.written(theirs))))
}

fn stands_in(sentence: &str, other: &str) -> bool {
    Wording::of(other).missing_words(sentence).is_empty()
        && values::lost(sentence, &[&Holdings::of_rewrite(other)]).is_empty()
        && missing_bans(sentence, other).is_empty()
        && negates(&fold(sentence)) == negates(&fold(other))
}
