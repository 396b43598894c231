//! Entries that another entry makes unnecessary.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::note::{Claim, Note};
use super::repeat::{differ_in_scope, has_words, holds_clauses, repeats};
use super::signs::{Cues, asks_permission, is_about_asking};
use crate::language::clauses::negates;
use crate::language::contrast::{opposes, parallel, substitutes};
use crate::language::literal::{Kind, occurs};
use crate::language::words::{Script, Word, mentions, stem, words};

/// The share of an entry's words that a rewording keeps, counting rare ones for more, and the least number of them.
const REWORDED: (f32, f32) = (0.56, 3.4);
/// For two rules that both say "ask first": how much of what they say it about must be the same.
const SAME_RULE: (f32, f32) = (0.33, 1.9);
/// For a freer rewording, which must also [run through](runs_through) both entries.
const FREELY_REWORDED: (f32, f32) = (0.33, 2.0);
/// Two entries on one subject share a phrase or two, which name it. It takes this many to share what is said of it.
const PHRASES: usize = 3;
/// For an entry that is too short to show a rewording, or that is not the other's subject.
const CONTAINED: (f32, f32) = (0.8, 1.8);
/// They have one subject if the shared words are this much of the fuller entry, and the other has few besides.
const SUBJECT: f32 = 0.14;
const OWN_WORDS: f32 = 6.0;
/// A claim of which the other entry has less than this is news.
const ECHOED: f32 = 0.15;
/// A word in more entries than this does not suggest a pair.
const COMMON: usize = 40;

/// An entry that says nothing which the entry numbered `of` does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Duplicate {
    pub of: usize,
    /// Whether `of` repeats it word for word, so that it can go unasked.
    pub verbatim: bool,
}

struct Entries<'a> {
    notes: &'a [&'a Note<'a>],
    /// By term: the entries that have it, ascending.
    holders: FxHashMap<u64, Vec<usize>>,
}

impl<'a> Entries<'a> {
    fn new(notes: &'a [&'a Note<'a>]) -> Self {
        let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (number, note) in notes.iter().enumerate() {
            for term in note.claims.iter().flat_map(|claim| &claim.terms) {
                let holders = holders.entry(term.key).or_default();
                if holders.last() != Some(&number) {
                    holders.push(number);
                }
            }
        }
        Self { notes, holders }
    }

    fn holders(&self, key: u64) -> &[usize] {
        self.holders.get(&key).map_or(&[], Vec::as_slice)
    }

    /// The holders and the weight of each term of `claim`. A word that runs through the home weighs little.
    fn weighed(&self, claim: &Claim) -> impl Iterator<Item = (&[usize], f32)> {
        claim.terms.iter().map(|term| {
            let holders = self.holders(term.key);
            (holders, term.weight * (2.0 / holders.len().max(2) as f32).sqrt())
        })
    }

    /// The weight of `claims` that entry `other` has, and their whole weight.
    fn shared(&self, claims: &[Claim], other: usize) -> (f32, f32) {
        overlap(claims.iter().flat_map(|claim| self.weighed(claim)), other)
    }

    /// The few entries most like entry `number`, best first.
    fn nearest(&self, number: usize, note: &Note) -> Vec<usize> {
        let mut scores: FxHashMap<usize, f32> = FxHashMap::default();
        for (holders, weight) in note.claims.iter().flat_map(|claim| self.weighed(claim)) {
            for &other in holders.iter().filter(|&&other| other != number).take(COMMON) {
                *scores.entry(other).or_default() += weight;
            }
        }
        let mut ranked: Vec<(usize, f32)> = scores.into_iter().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        ranked.into_iter().take(4).map(|(other, _)| other).collect()
    }

    /// Whether entry `number` says in other words everything that `note` says.
    fn rewords(&self, number: usize, note: &Note) -> bool {
        let Some(other) = self.notes.get(number) else { return false };
        // With the very same words, all that matters is what stands around them.
        if has_words(&other.lower, &note.lower) {
            return holds_clauses(other.text, note.text);
        }
        let (shared, whole) = self.shared(&note.claims, number);
        let unheard = |claims: &[Claim], least: f32| {
            let (shared, whole) = self.shared(claims, number);
            whole >= least && shared < ECHOED * whole
        };
        let news = note.claims.chunk_by(|a, b| a.sentence == b.sentence).any(|sentence| unheard(sentence, 1.5))
            || note.claims.chunks(1).any(|claim| unheard(claim, 3.0));
        // A short entry finds many of its words in a long one by chance, and a long one with many words of its own has more to say.
        let on_subject = shared >= SUBJECT * self.shared(&other.claims, number).1 && whole - shared <= OWN_WORDS;
        let reaches = |(share, words): (f32, f32)| shared >= (share * whole).max(words);
        let reworded = reaches(REWORDED)
            || (asks_permission(note) && asks_permission(other) && self.same_object(note, number))
            || (reaches(FREELY_REWORDED) && runs_through(note, other));
        (reaches(CONTAINED) || (on_subject && reworded)) && !news && has_values(other, note) && !contrasts(note, other)
    }

    /// Whether `note` and entry `other` want permission asked for the same thing.
    fn same_object(&self, note: &Note, other: usize) -> bool {
        let terms = note.claims.iter().flat_map(|claim| claim.terms.iter().zip(self.weighed(claim)));
        let (shared, whole) =
            overlap(terms.filter(|(term, _)| !is_about_asking(note.at(&term.span))).map(|(_, weighed)| weighed), other);
        shared >= (SAME_RULE.0 * whole).max(SAME_RULE.1)
    }
}

/// The weight of those `terms` that entry `other` holds, and of them all.
fn overlap<'a>(terms: impl Iterator<Item = (&'a [usize], f32)>, other: usize) -> (f32, f32) {
    terms.fold((0.0, 0.0), |(shared, whole), (holders, weight)| {
        (shared + if holders.binary_search(&other).is_ok() { weight } else { 0.0 }, whole + weight)
    })
}

/// The separate phrases of `note` whose words `other` has, each as its claim. One character is no phrase.
fn shared_phrases<'a>(note: &'a Note, other: &Note) -> Vec<&'a Claim> {
    let known: FxHashSet<u64> = other.claims.iter().flat_map(|claim| &claim.words).map(|word| word.root).collect();
    let is_shared = |word: &Word| word.meaningful && word.script != Script::Digits && known.contains(&word.root);
    let joined = |a: &Word, b: &Word| {
        is_shared(a) && is_shared(b) && matches!(note.at(&(a.span.end..b.span.start)), "" | " " | "-")
    };
    let mut counted = FxHashSet::default();
    let mut is_phrase = |run: &[Word]| match run {
        [word] if !is_shared(word) || word.script == Script::Ideograph => false,
        _ => run.iter().filter(|word| counted.insert(word.root)).count() > 0,
    };
    let runs = note.claims.iter().flat_map(|claim| claim.words.chunk_by(joined).map(move |run| (claim, run)));
    runs.filter(|(_, run)| is_phrase(run)).map(|(claim, _)| claim).collect()
}

/// Whether the two have several phrases in common, in sentences of their own making, and are both for or both against.
fn runs_through(note: &Note, other: &Note) -> bool {
    const ONLY: Cues = Cues("only|只|仅");
    const REFUSES: Cues = Cues("decline|refuse|reject|turn down|leave out|skip|拒|回绝|避开");
    let (ours, theirs) = (shared_phrases(note, other), shared_phrases(other, note));
    let against = |note: &Note, span: &Range<usize>| negates(note.at(span)) || REFUSES.any(note.at(span));
    // A ban can be put as an "only", or in the next clause.
    let matched = |(note, claims): (&Note, &[&Claim]), (other, answers): (&Note, &[&Claim])| {
        !claims.iter().any(|claim| against(note, &claim.span))
            || answers.iter().any(|claim| against(other, &claim.sentence) || ONLY.any(other.at(&claim.span)))
    };
    ours.len().min(theirs.len()) >= PHRASES
        && matched((note, &ours), (other, &theirs))
        && matched((other, &theirs), (note, &ours))
        && !parallel(&words(&note.lower), &words(&other.lower))
}

/// Whether `other` has every number, path and name of `note`.
fn has_values(other: &Note, note: &Note) -> bool {
    let theirs = || other.claims.iter().flat_map(|claim| &claim.quantities);
    note.claims.iter().all(|claim| {
        claim.values().all(|value| theirs().any(|their| value.agrees(their)))
            && claim.literals.iter().all(|literal| {
                let text = note.at(&literal.span);
                match literal.kind {
                    Kind::Name => {
                        mentions(&other.lower, text) || (stem(text) != text && other.lower.contains(stem(text)))
                    }
                    _ => occurs(&other.lower, text),
                }
            })
    })
}

/// Whether `other` has the words of `claim`, and wherever it does, says yes for its no or no for its yes.
fn reverses(other: &Note, claim: &Claim) -> bool {
    let content = |claim: &Claim| claim.words.iter().filter(|word| word.meaningful).count();
    let denials = other.claims.iter().filter_map(|theirs| {
        let is_shared = |word: &&Word| word.meaningful && claim.words.iter().any(|own| own.key == word.key);
        let shared: Vec<&Word> = theirs.words.iter().filter(is_shared).collect();
        let end = shared.last()?.span.end;
        // What follows an "and" or a comma is another statement, and so is its "never".
        let tail = other.at(&(end..theirs.span.end));
        let scope =
            end + [tail.find(" and "), tail.find([',', '，'])].into_iter().flatten().min().unwrap_or(tail.len());
        let is_twin = 10 * shared.len() >= 7 * content(claim).max(content(theirs) * 7 / 10);
        is_twin.then(|| negates(other.at(&(theirs.span.start..scope))) || (claim.negated && theirs.negated))
    });
    let denials: Vec<bool> = denials.collect();
    !denials.is_empty() && !denials.contains(&claim.negated)
}

/// Whether each counts the same thing with a number that the other lacks, even one in words: 三台 and 五台.
fn changes_amount(note: &Note, other: &Note) -> bool {
    let counted = |note: &Note, other: &Note| -> FxHashSet<Option<char>> {
        let theirs = || other.claims.iter().flat_map(|claim| &claim.quantities);
        let ours = note.claims.iter().flat_map(|claim| &claim.quantities);
        let lone = ours.filter(|amount| !theirs().any(|their| amount.agrees(their)));
        lone.map(|amount| note.at(&(amount.span.end..note.lower.len())).trim_start().chars().next()).collect()
    };
    !counted(note, other).is_disjoint(&counted(other, note))
}

/// Whether the two share their wording and part over a value, or over yes and no.
fn contrasts(note: &Note, other: &Note) -> bool {
    let (ours, theirs) = (words(&note.lower), words(&other.lower));
    // "Never without asking" and "ask first" are one rule.
    let same_rule = asks_permission(note) && asks_permission(other);
    (!same_rule
        && (note.claims.iter().any(|claim| reverses(other, claim)) || differ_in_scope(&note.lower, &other.lower)))
        || changes_amount(note, other)
        || opposes(&ours, &theirs)
        || (parallel(&ours, &theirs) && substitutes(&ours, &theirs, usize::MAX))
}

/// For each entry, the one it repeats. That one is never a duplicate itself, so a group has one keeper.
/// Nor is it `hidden` from the agent.
pub fn duplicates(notes: &[&Note], hidden: impl Fn(usize) -> bool) -> Vec<Option<Duplicate>> {
    let entries = Entries::new(notes);
    // The fullest entry of a group is the one to keep, so it is settled first.
    let mut order: Vec<(usize, &Note)> = notes.iter().copied().enumerate().collect();
    order.sort_by_cached_key(|(_, note)| {
        let values: usize = note.claims.iter().map(|claim| claim.values().count() + claim.literals.len()).sum();
        std::cmp::Reverse(note.text.len() + 12 * values)
    });
    let mut kept = vec![false; notes.len()];
    let mut found = vec![None; notes.len()];
    for (number, note) in order {
        let mut keepers = entries.nearest(number, note);
        keepers.retain(|&other| kept.get(other) == Some(&true));
        let verbatim = keepers.iter().filter(|&&of| notes.get(of).is_some_and(|other| repeats(other.text, note.text)));
        let verbatim = verbatim.min_by_key(|&&of| notes.get(of).map(|other| other.about_user != note.about_user));
        let of = verbatim.or_else(|| keepers.iter().find(|&&of| entries.rewords(of, note)));
        if let (Some(kept), Some(found)) = (kept.get_mut(number), found.get_mut(number)) {
            *kept = of.is_none() && !hidden(number);
            *found = of.map(|&of| Duplicate { of, verbatim: verbatim.is_some() });
        }
    }
    found
}
