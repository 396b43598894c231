//! What one text has that others lack: its words, its names, its bans and its lines.
//!
//! Every check that text "stands elsewhere" asks here, or in [`super::values`] for numbers and paths. Words are
//! compared by their stems, so case, spacing, punctuation and inflection make no difference.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::clauses::{clauses, negates, sentences};
use super::literal::{Kind, literals};
use super::words::{Script, Term, Word, fold, terms, weight, words};

/// So many words in a row are a phrase. Fewer would be found by chance in any long text.
const PHRASE: usize = 3;

/// The wording of any number of texts.
#[derive(Default)]
pub struct Wording {
    /// The keys of their words and terms.
    keys: FxHashSet<u64>,
    phrases: FxHashSet<u64>,
}

impl Wording {
    pub fn of(text: &str) -> Self {
        let mut wording = Self::default();
        wording.add(text);
        wording
    }

    pub fn add(&mut self, text: &str) {
        for line in fold(text).lines() {
            self.add_line(&words(line));
        }
    }

    pub fn add_line(&mut self, words: &[Word]) {
        self.keys.extend(words.iter().map(|word| word.key));
        self.keys.extend(terms(words).map(|term| term.key));
        self.phrases.extend(phrases(words));
    }

    /// How much of what `text` says is here, from 0 to 1. A text that says nothing is all here.
    pub fn share_of(&self, text: &str) -> f32 {
        let terms: Vec<Term> = terms(&words(&fold(text))).collect();
        if terms.is_empty() { 1.0 } else { self.weight_of(&terms) / weight(&terms) }
    }

    /// How much of `terms` is here, in words.
    pub fn weight_of<'a>(&self, terms: impl IntoIterator<Item = &'a Term>) -> f32 {
        weight(terms.into_iter().filter(|term| self.has(term)))
    }

    /// Whether the word is here, in this or a related form.
    pub fn has_word(&self, word: &Word) -> bool {
        self.keys.contains(&word.key) || self.keys.contains(&word.root)
    }

    pub fn has(&self, term: &Term) -> bool {
        self.keys.contains(&term.key)
    }

    /// The words of `text` that are not here, less numbers and words of grammar. In Chinese, each is one character.
    pub fn missing_words<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let mut words = words(&fold(text));
        words.retain(|word| word.meaningful && word.script != Script::Digits && !self.keys.contains(&word.key));
        words.into_iter().filter_map(|word| text.get(word.span)).collect()
    }

    /// The names of people, products and places in `text` that are not here. Only those in Latin letters are seen.
    pub fn missing_names<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let names = literals(text).into_iter().filter(|literal| literal.kind == Kind::Name);
        let mut names: Vec<&str> = names.filter_map(|name| text.get(name.span)).collect();
        names.retain(|name| words(name).iter().any(|word| !self.keys.contains(&word.key)));
        names
    }

    /// The lines of `text` that are not here, even with a word changed or wrapped differently.
    pub fn missing_lines<'a>(&self, text: &'a str) -> Vec<&'a str> {
        text.lines().filter(|line| !self.has_line(&words(&fold(line)))).collect()
    }

    pub fn has_line(&self, words: &[Word]) -> bool {
        if words.len() < PHRASE {
            return words.iter().all(|word| self.keys.contains(&word.key));
        }
        let held = phrases(words).filter(|phrase| self.phrases.contains(phrase)).count();
        2 * held >= phrases(words).count()
    }
}

/// The clauses of `text` that forbid or deny something, of which no such sentence in `others` has half the words.
pub fn missing_bans<'a>(text: &'a str, others: &str) -> Vec<&'a str> {
    let mut denied = Wording::default();
    for sentence in sentences(others).into_iter().filter_map(|span| others.get(span)) {
        if negates(&fold(sentence)) {
            denied.add(sentence);
        }
    }
    let clauses = clauses(text).into_iter().filter_map(|span| text.get(span));
    clauses.filter(|clause| negates(&fold(clause)) && denied.share_of(clause) < 0.5).collect()
}

fn phrases(words: &[Word]) -> impl Iterator<Item = u64> {
    words.array_windows::<PHRASE>().map(|run| FxBuildHasher.hash_one(run.each_ref().map(|word| word.key)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_and_names_are_found_in_any_form() {
        let entry = "The user is allergic to penicillin; her doctor is Ingrid Halvorsen.";
        let wording = Wording::of("Doctors: INGRID. 過敏: penicillin");
        assert_eq!(wording.missing_names(entry), ["Halvorsen"]);
        assert_eq!(wording.missing_words(entry), ["allergic", "Halvorsen"]);
        assert_eq!(wording.missing_words("过敏药"), ["药"]);
        assert_eq!([wording.share_of("doctor"), wording.share_of("nurse"), wording.share_of("")], [1.0, 0.0, 1.0]);
    }

    #[test]
    fn a_ban_is_lost_with_its_not() {
        let entry = "Deploy from main, never on a Friday. 不要重启网关。";
        assert_eq!(missing_bans(entry, "Deploy from main on Friday. 网关禁止重启。"), ["never on a Friday."]);
        assert_eq!(missing_bans(entry, "No deploys on Fridays. 可以重启网关。"), ["不要重启网关。"]);
    }

    #[test]
    fn a_line_stands_if_most_of_its_phrases_do() {
        let old = "## Returns\n\nWeigh each parcel on the small scale before you print its label.\nKeep the receipt.\n";
        let new = "# returns\nWeigh each parcel on the small\nscale before you print its label. The receipt we keep.";
        assert_eq!(Wording::of(new).missing_lines(old), ["Keep the receipt."]);
    }
}
