//! The words of a text that can say what it is about.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_of_a_word_are_one_term() {
        assert_eq!(terms("Use when the user summarizes feeds"), terms("summary, feed"));
        assert_eq!(terms("发布博客的 RSS"), ["rss", "发布", "布博", "博客"]);
    }
}
