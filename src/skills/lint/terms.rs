//! The words of a text that can say what it is about.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

/// Words that any skill may use, whatever it is for.
const COMMON: &str = "\
    about after again all also always and any are ask asked asks before both but can could does don each every for from \
    get guide handle has have help her his how http https into its just like make may more most must need needs never new \
    not now off once one only other our out over own per run same should skill skills some step steps such than that the \
    their them then there these they this those through trigger triggers two use used user users uses using via want \
    wants was were what when whenever where which while who why will with without work workflow would you your";
/// Likewise in Chinese, where a term is a pair of characters: these end a word or stand between two.
const JOINING: &str = "的了和与或及在是时当把对从到为用将并等中后前再先个这那就都也请要可以";

/// In order, with repeats. English words lose their endings, and Chinese is taken two characters at a time.
pub fn terms(text: &str) -> Vec<String> {
    static IS_COMMON: LazyLock<FxHashSet<&str>> = LazyLock::new(|| COMMON.split(' ').collect());
    let (text, mut terms) = (text.to_lowercase(), Vec::new());
    for word in text.split(|c: char| !c.is_alphanumeric() || is_unspaced(c)) {
        if word.len() >= 3 && word.len() <= 40 && word.starts_with(char::is_alphabetic) && !IS_COMMON.contains(word) {
            terms.push(stem(word).to_owned());
        }
    }
    if !text.is_ascii() {
        for run in text.split(|c: char| !is_unspaced(c) || JOINING.contains(c)) {
            terms.extend(run.chars().zip(run.chars().skip(1)).map(|(first, second)| format!("{first}{second}")));
        }
    }
    terms
}

fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Enough to make `summary`, `summaries` and `summarize` one.
fn stem(word: &str) -> &str {
    let endings = ["ations", "ation", "ments", "ment", "ings", "ing", "ies", "ers", "er", "es", "ed", "s", "e", "y"];
    let stem =
        endings.iter().find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() >= 3)).unwrap_or(word);
    stem.get(..6).filter(|_| stem.is_ascii()).unwrap_or(stem)
}

/// How rare each term is among some texts.
pub struct Weights<'a> {
    holders: FxHashMap<&'a str, usize>,
    texts: usize,
}

impl<'a> Weights<'a> {
    /// In a small library, the terms of three skills on one topic would pass for common ones.
    const FEWEST_TEXTS: usize = 60;

    pub fn of(texts: &'a [Vec<String>]) -> Self {
        let mut holders = FxHashMap::default();
        for text in texts {
            for term in text.iter().map(String::as_str).collect::<FxHashSet<_>>() {
                *holders.entry(term).or_default() += 1;
            }
        }
        Self { holders, texts: texts.len().max(Self::FEWEST_TEXTS) }
    }

    /// Each term's weight, greater for a rare and a repeated one, scaled to a length of 1.
    pub fn vector<'t>(&self, terms: &'t [String]) -> FxHashMap<&'t str, f32> {
        let mut vector: FxHashMap<&str, f32> = FxHashMap::default();
        terms.iter().for_each(|term| *vector.entry(term).or_default() += 1.0);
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
pub fn likeness(a: &FxHashMap<&str, f32>, b: &FxHashMap<&str, f32>) -> f32 {
    a.iter().filter_map(|(term, weight)| Some(weight * b.get(term)?)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_are_one_term() {
        assert_eq!(terms("Use when the user summarizes feeds"), terms("summary, feed"));
        assert_eq!(terms("发布博客的 RSS"), ["rss", "发布", "布博", "博客"]);
    }
}
