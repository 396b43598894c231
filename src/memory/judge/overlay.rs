//! One claim against the lines of a skill: how much of it they hold, and whether they say otherwise.

use std::ops::Range;

use super::excerpt::Passage;
use super::note::{Claim, Note};
use super::repeat::{has_condition_alone, is_about_the_past};
use super::shortlist::Index;
use crate::language::clauses::{clauses, items, negates};
use crate::language::contrast::{opposes, substitutes};
use crate::language::words::{Term, terms, weight, words};

/// The share of a claim's words that makes it found, and echoed.
pub const FOUND: f32 = 0.6;
pub const ECHOED: f32 = 0.3;
/// A clause with this share of a claim's words is a copy of it. In a looser rewording, a ban may be put as an "only".
const TWIN: f32 = 0.85;
/// A clause that says no reverses a claim with fewer of them.
const DENIED: f32 = 0.7;
/// This many words in a row, all missing, are a fact of their own.
const GAP: f32 = 2.8;
/// A line may share about one word with a claim by chance, unless that is this much of the line, as in a list.
const STRAY: f32 = 1.1;
/// Such a line has a claim only with more than half of its words.
const BY_CHANCE: f32 = 0.55;
const TELLING_SHARE: f32 = 0.2;

/// A claim, laid over the few lines of a skill that have most of it.
pub struct Overlay<'a> {
    pub claim: &'a Claim,
    /// The claim's terms, with rare ones weighing more.
    terms: Vec<Term>,
    /// Those that add something, the most telling first.
    pub lines: Vec<&'a Passage>,
}

impl<'a> Overlay<'a> {
    pub fn new(note: &Note, claim: &'a Claim, passages: &'a [Passage], index: &Index) -> Self {
        let terms =
            claim.terms.iter().map(|term| Term { weight: term.weight * index.rarity(note, term), ..term.clone() });
        let mut overlay = Self { claim, terms: terms.collect(), lines: Vec::new() };
        let mut ranked: Vec<_> = passages.iter().map(|passage| (overlay.held_by(&[passage]), passage)).collect();
        ranked.retain(|(held, _)| *held > 0.0);
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

        // A skill takes a few times the words of a note to say the same.
        let reach = 200 + 3 * claim.span.len();
        for (_, passage) in ranked {
            let is_near = |best: &&Passage| best.distance(passage).is_some_and(|bytes| bytes <= reach);
            if overlay.lines.first().is_none_or(|best| is_near(best) && overlay.is_no_chance(passage)) {
                let before = overlay.held();
                overlay.lines.push(passage);
                if overlay.held() <= before {
                    overlay.lines.pop();
                }
            }
        }
        overlay
    }

    /// How much the claim says, in words. A number weighs as a word does.
    pub fn weight(&self) -> f32 {
        weight(&self.terms) + self.claim.values().count() as f32
    }

    /// How much of that the lines have.
    pub fn held(&self) -> f32 {
        self.held_by(&self.lines)
    }

    fn held_by(&self, lines: &[&Passage]) -> f32 {
        let terms = self.terms.iter().filter(|term| lines.iter().any(|line| line.wording.has(term)));
        let values = self.claim.values().filter(|value| lines.iter().any(|line| line.has_value(value)));
        weight(terms) + values.count() as f32
    }

    fn has(&self, term: &Term) -> bool {
        self.lines.iter().any(|line| line.wording.has(term))
    }

    /// Lines that each share a stray word with a claim can add up to one that none of them makes.
    fn is_no_chance(&self, line: &Passage) -> bool {
        let values = self.claim.values().filter(|value| line.has_value(value)).count();
        let shared = line.wording.weight_of(&self.claim.terms) + values as f32;
        shared > STRAY || shared >= TELLING_SHARE * line.size
    }

    /// Whether the lines leave out a part of the claim, or have its words and say something else with them.
    pub fn lacks(&self, note: &Note) -> bool {
        let Some(best) = self.lines.first() else { return true };
        self.held() < if self.is_no_chance(best) { ECHOED } else { BY_CHANCE } * self.weight()
            || !self.claim.values().all(|value| self.lines.iter().any(|line| line.has_value(value)))
            || self.gap() >= GAP
            || self.lacks_item(note)
            || self.is_renumbered_in(note, best)
            || self.is_reversed_in(best)
            || has_condition_alone(note.at(&self.claim.span), &best.lower)
            || (is_about_the_past(&best.lower) && !is_about_the_past(&note.lower))
            || opposes(&self.claim.words, &best.words)
            || substitutes(&self.claim.words, &best.words, 1)
    }

    /// The weight of the longest stretch of the claim that the lines say nothing of. A rewording loses a word here and
    /// there; an added fact is missing in one piece.
    fn gap(&self) -> f32 {
        let mut terms: Vec<&Term> = self.claim.terms.iter().collect();
        terms.sort_by_key(|term| term.span.start);
        let mut run = 0.0_f32;
        let mut longest = 0.0_f32;
        for term in terms {
            run = if self.has(term) { (run - term.weight).max(0.0) } else { run + term.weight };
            longest = longest.max(run);
        }
        longest
    }

    /// Whether the claim is a list, and the lines have all but an item of it.
    fn lacks_item(&self, note: &Note) -> bool {
        let text = note.at(&self.claim.span);
        let shares: Vec<f32> = items(text).into_iter().filter_map(|item| self.share_of_item(text.get(item)?)).collect();
        shares.iter().filter(|&&share| share >= FOUND).count() >= 2 && shares.iter().any(|&share| share < ECHOED)
    }

    /// `None` for less than a word.
    fn share_of_item(&self, item: &str) -> Option<f32> {
        let terms: Vec<Term> = terms(&words(item)).collect();
        let whole = weight(&terms);
        (whole >= 0.9).then(|| weight(terms.iter().filter(|term| self.has(term))) / whole)
    }

    /// Whether the claim's number is on some line only by chance, while the `line` that says the rest gives another.
    fn is_renumbered_in(&self, note: &Note, line: &Passage) -> bool {
        let mut others =
            line.quantities.iter().filter(|other| other.exact && note.values().all(|own| !own.agrees(other)));
        others.any(|other| self.claim.values().any(|value| value.measures_as(other) && !line.has_value(value)))
    }

    /// Whether `line` has most of the claim in one clause, and is for what the claim is against, or the other way round.
    fn is_reversed_in(&self, line: &Passage) -> bool {
        let least = if self.claim.negated { TWIN } else { DENIED };
        let is_twin = |clause: &Range<usize>| {
            let words = line.words.iter().filter(|word| word.meaningful && clause.contains(&word.span.start));
            let shared = words.filter(|word| self.claim.words.iter().any(|own| own.key == word.key)).count();
            shared as f32 >= least * self.claim.words.iter().filter(|word| word.meaningful).count() as f32
        };
        let Some(clause) = clauses(&line.lower).into_iter().find(is_twin) else { return false };
        if self.claim.negated { !negates(&line.lower) } else { line.lower.get(clause).is_some_and(negates) }
    }
}
