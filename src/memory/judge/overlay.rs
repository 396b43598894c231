//! One claim against the lines of a skill: how much of it they hold, and whether they say otherwise.

use std::ops::Range;

use super::excerpt::Passage;
use super::note::{Claim, Note};
use super::repeat::is_about_the_past;
use super::shortlist::Index;
use super::signs::Cues;
use crate::language::clauses::{clauses, items, negates, sentences};
use crate::language::contrast::{opposes, substitutes};
use crate::language::quantity::Quantity;
use crate::language::words::Term;

/// The share of a claim's words that makes it found, and echoed.
pub const FOUND: f32 = 0.6;
pub const ECHOED: f32 = 0.3;
/// A line may share about one word with a claim by chance, unless that is this much of the line, as in a list.
const STRAY: f32 = 1.1;
const TELLING_SHARE: f32 = 0.2;
/// Half a word: by so much more of the words beside a number, one line is clearly the one that they mean.
const CLEAR_LEAD: f32 = 0.5;

const ONLY: Cues = Cues("only|instead|只|仅");
const EXCEPTION: Cues = Cues("unless|except|exception|除非|除外|例外|除了");

/// A claim laid over an excerpt. Its evidence is its terms, then its numbers.
pub struct Overlay<'a> {
    pub claim: &'a Claim,
    passages: &'a [Passage],
    weights: Vec<f32>,
    /// By passage: the evidence that it holds.
    held: Vec<Vec<usize>>,
}

/// Consecutive passages, and the share of a claim that they hold.
#[derive(Clone, Default)]
pub struct Window {
    passages: Range<usize>,
    pub share: f32,
}

impl<'a> Overlay<'a> {
    pub fn new(note: &Note, claim: &'a Claim, passages: &'a [Passage], index: &Index) -> Self {
        let terms = claim.terms.iter().map(|term| term.weight * index.rarity(note, term));
        let held = passages.iter().map(|passage| {
            let terms = claim.terms.iter().map(|term| passage.keys.binary_search(&term.key).is_ok());
            let values = claim.values().map(|value| passage.quantities.iter().any(|other| value.agrees(other)));
            terms.chain(values).enumerate().filter(|&(_, held)| held).map(|(n, _)| n).collect()
        });
        Self { claim, passages, weights: terms.chain(claim.values().map(|_| 1.0)).collect(), held: held.collect() }
    }

    pub fn weight(&self) -> f32 {
        self.weights.iter().sum()
    }

    fn holds(&self, passage: usize) -> &[usize] {
        self.held.get(passage).map_or(&[], Vec::as_slice)
    }

    /// The weight that `passage` adds to what is already `seen`.
    fn take(&self, passage: usize, seen: &mut [bool]) -> f32 {
        let fresh =
            self.holds(passage).iter().filter(|&&n| seen.get_mut(n).is_some_and(|seen| !std::mem::replace(seen, true)));
        fresh.filter_map(|&n| self.weights.get(n)).sum()
    }

    /// The weight that `passage` holds by itself.
    fn alone(&self, passage: usize) -> f32 {
        self.holds(passage).iter().filter_map(|&n| self.weights.get(n)).sum()
    }

    /// The best window that starts at a passage which `allowed` accepts; the shortest of equals.
    pub fn best(&self, allowed: impl Fn(&Passage) -> bool) -> Window {
        // A skill takes a few times the words of a note to say the same.
        let reach = 200 + 3 * self.claim.span.len();
        let (whole, mut best) = (self.weight(), Window::default());
        let mut seen = vec![false; self.weights.len()];
        for (start, first) in self.passages.iter().enumerate() {
            if self.holds(start).is_empty() || !allowed(first) {
                continue;
            }
            seen.fill(false);
            let mut weight: f32 = first.context.iter().flatten().map(|&above| self.take(above, &mut seen)).sum();
            let within = |(_, passage): &(usize, &Passage)| first.distance(passage).is_some_and(|bytes| bytes <= reach);
            for (last, _) in self.passages.iter().enumerate().skip(start).take_while(within) {
                weight += self.take(last, &mut seen);
                let gain = weight / whole - best.share;
                if gain > 1e-4 || (gain > -1e-4 && last + 1 - start < best.passages.len()) {
                    best = Window { passages: start..last + 1, share: weight / whole };
                }
            }
        }
        best
    }

    fn lines(&self, window: &Window) -> &'a [Passage] {
        self.passages.get(window.passages.clone()).unwrap_or_default()
    }

    /// The passages of `window`, and then the headings over them.
    fn with_context(&self, window: &Window) -> impl Iterator<Item = usize> {
        window.passages.clone().chain(self.lines(window).iter().flat_map(|passage| passage.context).flatten())
    }

    /// The fewest passages of `window` that show the claim, the most telling first.
    pub fn telling(&self, window: &Window) -> Vec<&'a Passage> {
        let mut seen = vec![false; self.weights.len()];
        let mut ranked: Vec<(usize, f32)> = window.passages.clone().map(|n| (n, self.alone(n))).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked.retain(|&(n, _)| self.take(n, &mut seen) >= (0.15 * self.weight()).min(0.9));
        ranked.into_iter().filter_map(|(n, _)| self.passages.get(n)).collect()
    }

    /// For each piece of evidence, whether `window` or the headings over it hold it.
    fn seen(&self, window: &Window) -> Vec<bool> {
        let mut seen = vec![false; self.weights.len()];
        for passage in self.with_context(window) {
            self.take(passage, &mut seen);
        }
        seen
    }

    pub fn has_values(&self, window: &Window) -> bool {
        let seen = self.seen(window);
        let (terms, values) = seen.split_at_checked(self.claim.terms.len()).unwrap_or_default();
        // Every skill has some number. It is the claim's only in the company of one of its words.
        !values.contains(&false) && (terms.len() < 4 || terms.contains(&true))
    }

    /// The share of the claim that `window` has in earnest. A long line that shares one word with it, or a few
    /// scattered characters, does so by chance, and several such lines can add up to a claim that none of them makes.
    pub fn firm(&self, window: &Window) -> f32 {
        let mut seen = vec![false; self.weights.len()];
        let is_firm = |&n: &usize| {
            // A number weighs as a word does.
            let shared: f32 =
                self.holds(n).iter().map(|&n| self.claim.terms.get(n).map_or(1.0, |term| term.weight)).sum();
            shared > STRAY || self.passages.get(n).is_some_and(|passage| shared >= TELLING_SHARE * passage.size)
        };
        // The line that has most is the one that the claim would be a rewording of.
        let best = window.passages.clone().max_by(|&a, &b| self.alone(a).total_cmp(&self.alone(b)));
        let firm = self.with_context(window).filter(is_firm).chain(best);
        firm.map(|n| self.take(n, &mut seen)).sum::<f32>() / self.weight()
    }

    /// Whether the claim is a list, and `window` has all but an item of it.
    pub fn lacks_item(&self, note: &Note, window: &Window) -> bool {
        let seen = self.seen(window);
        let share = |item: &Range<usize>| {
            let item = self.claim.span.start + item.start..self.claim.span.start + item.end;
            let terms = self.claim.terms.iter().zip(&seen).filter(|(term, _)| item.contains(&term.span.start));
            let (held, whole) = terms.fold((0.0, 0.0), |(held, whole), (term, &seen)| {
                (held + if seen { term.weight } else { 0.0 }, whole + term.weight)
            });
            (whole >= 0.9).then(|| held / whole)
        };
        let shares: Vec<f32> = items(note.at(&self.claim.span)).iter().filter_map(share).collect();
        shares.iter().filter(|&&share| share >= FOUND).count() >= 2 && shares.iter().any(|&share| share < ECHOED)
    }

    /// The weight of the longest stretch of the claim that `window` says nothing of. A rewording
    /// loses a word here and there; an added fact is missing in one piece.
    pub fn gap(&self, window: &Window) -> f32 {
        let terms = self.claim.terms.iter().zip(&self.weights).zip(self.seen(window));
        // A fact can be made of common words, so rarity counts for only half here.
        let step = |((term, &weight), seen): ((&Term, &f32), bool)| {
            (term.span.start, if seen { -weight } else { weight.midpoint(term.weight) })
        };
        let mut steps: Vec<(usize, f32)> = terms.map(step).collect();
        steps.sort_by_key(|&(at, _)| at);
        let runs = steps.into_iter().scan(0.0, |run: &mut f32, (_, step)| {
            *run = (*run + step).max(0.0);
            Some(*run)
        });
        runs.fold(0.0, f32::max)
    }

    /// Whether a number of the claim is in `window` only by chance: the words beside it lead to a line with another.
    fn misplaces_value(&self, window: &Window) -> bool {
        let values: Vec<&Quantity> = self.claim.values().collect();
        let nearest = |term: &Term| {
            let apart = |value: &Quantity| {
                value.span.start.saturating_sub(term.span.end) + term.span.start.saturating_sub(value.span.end)
            };
            (0..).zip(&values).min_by_key(|(_, value)| apart(value)).map(|(n, _)| n)
        };
        let owners: Vec<Option<usize>> = self.claim.terms.iter().map(nearest).collect();
        values.iter().enumerate().any(|(number, value)| {
            let (mut with, mut with_other) = (0.0_f32, 0.0_f32);
            for (n, line) in window.passages.clone().zip(self.lines(window)) {
                let beside = self.holds(n).iter().filter(|&&term| owners.get(term) == Some(&Some(number)));
                let weight: f32 = beside.filter_map(|&term| self.weights.get(term)).sum();
                if line.quantities.iter().any(|other| value.agrees(other)) {
                    with = with.max(weight);
                } else if line.quantities.iter().any(|other| other.exact && values.iter().all(|own| !own.agrees(other)))
                {
                    with_other = with_other.max(weight);
                }
            }
            with_other > with + CLEAR_LEAD
        })
    }

    /// Whether `passage` is for what the claim is against, or the other way round, or says it only of the past.
    fn reverses(&self, passage: &Passage) -> bool {
        let own = self.claim.words.iter().filter(|word| word.meaningful).count();
        let closest = |spans: Vec<Range<usize>>| {
            let shared = |span: &Range<usize>| {
                let words = passage.words.iter().filter(|word| word.meaningful && span.contains(&word.span.start));
                words.filter(|word| self.claim.words.iter().any(|own| own.key == word.key)).count()
            };
            let span = spans.into_iter().max_by_key(shared).filter(|span| 10 * shared(span) >= 6 * own)?;
            passage.lower.get(span)
        };
        let Some(sentence) = closest(sentences(&passage.lower)) else { return false };
        if self.claim.negated {
            // A ban can be put as an "only".
            return !negates(sentence) && !ONLY.any(sentence);
        }
        is_about_the_past(sentence) || closest(clauses(&passage.lower)).is_some_and(negates)
    }

    /// Whether the lines have the claim's words and say something else with them.
    pub fn contradicts(&self, note: &Note, window: &Window) -> bool {
        let Some(passage) = self.telling(window).into_iter().next() else { return false };
        let lines = || self.lines(window).iter();
        let unqualified = EXCEPTION.any(note.at(&self.claim.span))
            && !lines().any(|line| EXCEPTION.any(&line.lower) || negates(&line.lower));
        // The number may be on a neighbouring line by chance, while the line that says the rest gives another.
        let in_line = |term: &&Term| passage.keys.binary_search(&term.key).is_ok();
        let verbatim = 10 * self.claim.terms.iter().filter(in_line).count() >= 9 * self.claim.terms.len().max(6);
        let renumbered = verbatim
            && self.claim.values().any(|value| passage.quantities.iter().all(|other| !value.agrees(other)))
            && passage
                .quantities
                .iter()
                .any(|other| other.exact && self.claim.values().all(|value| !value.agrees(other)));
        // Where that line measures the same kind of thing, a bare number elsewhere is no match for the claim's.
        let is_new =
            |other: &&Quantity| other.exact && note.claims.iter().flat_map(Claim::values).all(|own| !own.agrees(other));
        let remeasured = self.claim.values().any(|value| {
            passage.quantities.iter().filter(is_new).any(|other| value.measures_as(other))
                && !passage.quantities.iter().any(|other| value.agrees(other))
                && !lines()
                    .flat_map(|line| &line.quantities)
                    .any(|other| value.measures_as(other) && value.agrees(other))
        });
        self.reverses(passage)
            || remeasured
            || self.misplaces_value(window)
            || unqualified
            || renumbered
            || opposes(&self.claim.words, &passage.words)
            || substitutes(&self.claim.words, &passage.words, 1)
    }
}
