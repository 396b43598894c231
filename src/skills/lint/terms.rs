//! The words of a text that can say what it is about.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::language::compare::Wording;
use crate::language::words::{self, Script, Word, fold, words};

/// In order, with repeats: the stem of each word, and each pair of Chinese characters.
pub fn terms(text: &str) -> Vec<u64> {
    terms_of(words(&fold(text)))
}

/// For each of two texts, the terms of its lines that the other lacks.
pub fn own_terms(texts: [&str; 2]) -> [Vec<u64>; 2] {
    let lines = texts.map(|text| Vec::from_iter(fold(text).lines().map(words)));
    let [first_wording, second_wording] = lines.each_ref().map(|lines| {
        let mut wording = Wording::default();
        lines.iter().for_each(|line| wording.add_line(line));
        wording
    });
    let [first, second] = lines;
    [(first, second_wording), (second, first_wording)]
        .map(|(lines, other)| lines.into_iter().filter(|line| !other.has_line(line)).flat_map(terms_of).collect())
}

fn terms_of(mut words: Vec<Word>) -> Vec<u64> {
    words.retain(|word| word.meaningful && word.span.len() >= 3);
    let stems = words.iter().filter(|word| word.script == Script::Letters).map(|word| word.key);
    stems.chain(words::pairs(&words).map(|pair| pair.key)).collect()
}

/// How rare each term is among some texts.
pub struct Weights {
    holders: FxHashMap<u64, usize>,
    texts: usize,
}

impl Weights {
    /// In a small library, the terms of three skills on one topic would pass for common ones.
    const FEWEST_TEXTS: usize = 60;

    pub fn of(texts: &[Vec<u64>]) -> Self {
        let mut holders = FxHashMap::default();
        for text in texts {
            for term in text.iter().copied().collect::<FxHashSet<_>>() {
                *holders.entry(term).or_default() += 1;
            }
        }
        Self { holders, texts: texts.len().max(Self::FEWEST_TEXTS) }
    }

    /// Each term's weight, greater for a rare and a repeated one, scaled to a length of 1.
    pub fn vector(&self, terms: &[u64]) -> FxHashMap<u64, f32> {
        let mut vector: FxHashMap<u64, f32> = FxHashMap::default();
        terms.iter().for_each(|term| *vector.entry(*term).or_default() += 1.0);
        for (term, weight) in &mut vector {
            // What only this text has says no more than what it shares with one or two.
            let holders = self.holders.get(term).copied().unwrap_or(0).max(3);
            *weight = (1.0 + weight.ln()) * ((self.texts + 1) as f32 / holders as f32).ln();
        }
        let length = vector.values().map(|weight| weight * weight).sum::<f32>().sqrt().max(f32::EPSILON);
        vector.values_mut().for_each(|weight| *weight /= length);
        vector
    }
}

/// From 0 for vectors with no term in common to 1 for equal ones.
pub fn likeness(a: &FxHashMap<u64, f32>, b: &FxHashMap<u64, f32>) -> f32 {
    a.iter().filter_map(|(term, weight)| Some(weight * b.get(term)?)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_are_one_term() {
        assert_eq!(terms("Use when the user copies feeds"), terms("copy, feed"));
        assert_eq!(terms("发布博客的 RSS"), terms("rss 发布 布博 博客"));
    }
}
