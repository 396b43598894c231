//! An entry taken apart into the claims it makes.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::signs::Cues;
use crate::language::clauses::{clauses, marker, negates, sentences};
use crate::language::literal::{Kind, Literal, literals};
use crate::language::quantity::{Quantity, quantities};
use crate::language::words::{Term, Word, fold, terms, weight, words};

/// A clause with fewer words than this says nothing alone, and joins its neighbour.
const LEAST_CLAIM: f32 = 1.8;

/// One thing that an entry says: a clause, or a few short ones.
pub struct Claim {
    pub span: Range<usize>,
    /// The sentence it is part of.
    pub sentence: Range<usize>,
    pub words: Vec<Word>,
    pub terms: Vec<Term>,
    pub quantities: Vec<Quantity>,
    pub literals: Vec<Literal>,
    pub negated: bool,
}

/// An entry, ready to be judged. All spans are in `text`, and fit `lower` too.
pub struct Note<'a> {
    pub text: &'a str,
    /// `text`, [folded](fold).
    pub lower: String,
    /// Whether it is in `USER.md`.
    pub about_user: bool,
    pub sentences: Vec<Range<usize>>,
    pub literals: Vec<Literal>,
    pub claims: Vec<Claim>,
}

impl<'a> Note<'a> {
    pub fn new(text: &'a str, about_user: bool) -> Self {
        let lower = fold(text);
        let (sentences, literals) = (sentences(text), literals(text));
        let words = words(&lower);
        let mut quantities = quantities(&lower, &words);
        quantities.retain(|quantity| {
            let at = quantity.span.start;
            let numbers_a_step = lower.split_at_checked(at).is_some_and(|(before, from)| {
                let before = before.trim_end_matches(['(', '（']).trim_end_matches(' ');
                marker(from) > 0 && before.chars().next_back().is_none_or(|c| "\n:：;；。.".contains(c))
            });
            let in_literal = literals.iter().any(|literal| literal.span.contains(&at) && literal.span != quantity.span);
            !numbers_a_step && !in_literal
        });
        let claim = |span: Range<usize>, sentence: &Range<usize>| {
            let words: Vec<Word> = words.iter().filter(|word| span.contains(&word.span.start)).cloned().collect();
            let quantities: Vec<Quantity> =
                quantities.iter().filter(|quantity| span.contains(&quantity.span.start)).cloned().collect();
            // "Hours" in "48 hours" is compared as part of the quantity.
            let counted = |at| quantities.iter().any(|quantity| quantity.exact && quantity.span.contains(&at));
            let mut seen = FxHashSet::default();
            // A date in brackets or at the head says when something was learnt, which no skill has to repeat.
            let aside = |at| {
                text.get(sentence.start..at).is_some_and(|head| {
                    !head.contains(char::is_alphanumeric) || head.rfind(['(', '（', '[']) > head.rfind([')', '）', ']'])
                })
            };
            let stated = |literal: &&Literal| {
                !(literal.kind == Kind::Date && aside(literal.span.start))
                    && span.contains(&literal.span.start)
                    && !counted(literal.span.start)
            };
            Claim {
                terms: terms(&words).filter(|term| !counted(term.span.start) && seen.insert(term.key)).collect(),
                literals: literals.iter().filter(stated).cloned().collect(),
                negated: negates(lower.get(span.clone()).unwrap_or_default()),
                sentence: sentence.clone(),
                span,
                words,
                quantities,
            }
        };
        let mut claims: Vec<Claim> = Vec::new();
        for sentence in &sentences {
            for clause in clauses(text.get(sentence.clone()).unwrap_or_default()) {
                let next = claim(sentence.start + clause.start..sentence.start + clause.end, sentence);
                let slight =
                    |last: &mut Claim| last.sentence == *sentence && last.size().min(next.size()) < LEAST_CLAIM;
                match claims.pop_if(slight) {
                    Some(last) => claims.push(claim(last.span.start..next.span.end, sentence)),
                    None => claims.push(next),
                }
            }
        }
        claims.retain(|claim| claim.size() > 0.0);
        Self { text, lower, about_user, sentences, literals, claims }
    }

    /// The text at `span`, as written.
    pub fn written(&self, span: &Range<usize>) -> &'a str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    /// The text at `span`, in lower case.
    pub fn at(&self, span: &Range<usize>) -> &str {
        self.lower.get(span.clone()).unwrap_or_default()
    }

    /// The text at `span`, in lower case and without paths, addresses and code: `reply.py` is not about replies.
    pub fn prose(&self, span: &Range<usize>) -> String {
        let mut prose = String::new();
        let mut start = span.start;
        for literal in &self.literals {
            if span.contains(&literal.span.start) && !matches!(literal.kind, Kind::Name | Kind::Date) {
                prose.extend([self.at(&(start..literal.span.start)), "_"]);
                start = literal.span.end;
            }
        }
        prose + self.at(&(start..span.end))
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.claims.iter().flat_map(|claim| &claim.terms)
    }

    pub fn values(&self) -> impl Iterator<Item = &Quantity> {
        self.claims.iter().flat_map(Claim::values)
    }

    /// How many paths, addresses and IDs it gives. A port, or any other number that is called an ID, is one too.
    pub fn places(&self) -> usize {
        const NUMBERED: Cues = Cues("id|ids|port|ports|vlan|端口|编号");
        let is_place = |literal: &&Literal| matches!(literal.kind, Kind::Address | Kind::Id | Kind::Path);
        let numbers = self.values().filter(|value| !value.has_unit()).count();
        self.literals.iter().filter(is_place).count() + if NUMBERED.any(&self.lower) { numbers } else { 0 }
    }
}

impl Claim {
    /// How much it says, in words.
    pub fn size(&self) -> f32 {
        weight(&self.terms) + self.values().count() as f32
    }

    /// The numbers that another text must share to say the same.
    pub fn values(&self) -> impl Iterator<Item = &Quantity> {
        self.quantities.iter().filter(|quantity| quantity.exact)
    }
}
