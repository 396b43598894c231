//! Sentences, clauses, and what denies them.

use std::ops::Range;

use super::words::mentions;

/// Cuts `text` after each character that `ends` accepts, given what follows it. Blank pieces are dropped.
fn cut(text: &str, mut ends: impl FnMut(char, &str) -> bool) -> Vec<Range<usize>> {
    let stops = text.char_indices().filter_map(|(at, c)| {
        let end = at + c.len_utf8();
        ends(c, text.get(end..)?).then_some(end)
    });
    let mut start = 0;
    let pieces = stops.chain([text.len()]).filter_map(|end| {
        let piece = text.get(std::mem::replace(&mut start, end)..end)?;
        let span = end - piece.trim_start().len()..end - (piece.len() - piece.trim_end().len());
        piece.contains(char::is_alphanumeric).then_some(span)
    });
    pieces.collect()
}

fn ends_sentence(c: char, rest: &str) -> bool {
    match c {
        '\n' | '。' | '；' | ';' | '！' | '？' => true,
        '.' | '!' | '?' => rest.starts_with(char::is_whitespace),
        _ => false,
    }
}

/// The sentences of `text`, each with its closing mark. A bracket stays with the sentence it is in.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let mut depth = 0_usize;
    cut(text, |c, rest| {
        match c {
            '(' | '（' => depth += 1,
            ')' | '）' => depth = depth.saturating_sub(1),
            '\n' | '。' => depth = 0,
            _ => {}
        }
        let read = text.get(..text.len() - rest.len()).unwrap_or_default();
        // The full stop of `2.` in a list, or of an abbreviation, ends nothing.
        let abbreviated = || {
            let word = read.rsplit(char::is_whitespace).next().unwrap_or_default();
            matches!(word, "e.g." | "i.e." | "vs.")
                || (word.len() == 2
                    && marker(word) > 0
                    && !read.trim_end_matches(word).trim_end_matches(' ').ends_with(char::is_alphabetic))
        };
        depth == 0 && ends_sentence(c, rest) && !(c == '.' && abbreviated())
    })
}

/// The clauses of a sentence.
pub fn clauses(sentence: &str) -> Vec<Range<usize>> {
    cut(sentence, |c, rest| match c {
        ',' => rest.bytes().take(4).take_while(u8::is_ascii_digit).count() != 3,
        '，' | '→' | '—' | '(' | '（' | ')' | '）' | '①'..='⑳' => true,
        _ => ends_sentence(c, rest),
    })
}

/// The items of a list, or the whole of `clause` if it is none.
pub fn items(clause: &str) -> Vec<Range<usize>> {
    cut(clause, |c, rest| matches!(c, '、' | ',' | '，' | '+') || (c == '/' && rest.starts_with(' ')))
}

/// The length of the step number that `text` begins with, as in `2.`, `2)` or `2、`; or 0.
pub fn marker(text: &str) -> usize {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    match rest.strip_prefix(['.', ')', '）', '、']) {
        Some(tail)
            if (1..=2).contains(&(text.len() - rest.len())) && !tail.starts_with(|c: char| c.is_ascii_digit()) =>
        {
            text.len() - tail.len()
        }
        _ => 0,
    }
}

/// Whether lower-case `text` denies or forbids something.
pub fn negates(text: &str) -> bool {
    const ENGLISH: [&str; 12] = [
        "no",
        "not",
        "never",
        "without",
        "avoid",
        "cannot",
        "nothing",
        "dislikes",
        "hates",
        "instead of",
        "rather than",
        "forbidden",
    ];
    // These hold a negative character and deny nothing.
    const HARMLESS: [&str; 18] = [
        "非常",
        "不低于",
        "不高于",
        "不超过",
        "不足",
        "不到",
        "分别",
        "特别",
        "区别",
        "识别",
        "类别",
        "级别",
        "别名",
        "不然",
        "不同",
        "不过",
        "不管",
        "不论",
    ];
    let count = |needle: &str| text.matches(needle).count();
    let negatives =
        text.matches(['不', '别', '没', '勿', '禁', '忌', '无', '非']).count() + count("避免") + count("讨厌");
    ENGLISH.iter().any(|word| mentions(text, word))
        || text.contains("n't")
        || text.contains("n’t")
        || (negatives > 0 && negatives > HARMLESS.into_iter().map(count).sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str, cut: fn(&str) -> Vec<Range<usize>>) -> Vec<&str> {
        cut(text).into_iter().map(|span| &text[span]).collect()
    }

    #[test]
    fn sentences_survive_dots_that_end_nothing() {
        let text = "Run a.sh, e.g. at 1.5 h (not later; it locks). 先备份；再升级。\n1. Go";
        assert_eq!(
            pieces(text, sentences),
            ["Run a.sh, e.g. at 1.5 h (not later; it locks).", "先备份；", "再升级。", "1. Go"]
        );
    }

    #[test]
    fn clauses_keep_thousands_whole() {
        assert_eq!(
            pieces("up to 2,200 chars, then stop→retry", clauses),
            ["up to 2,200 chars,", "then stop→", "retry"]
        );
    }

    #[test]
    fn negation() {
        assert!(negates("don't deploy") && negates("别重启"));
        assert!(!negates("another note") && !negates("分别识别"));
    }
}
