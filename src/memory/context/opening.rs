//! The opening words of a note. They are its heading, and what the pointer calls it, so that the agent knows the
//! subject again when it comes up.

use crate::base::secrets;
use crate::base::text::is_invisible;
use crate::language::words::{self, is_ideograph};

/// How wide an opening may be. A Chinese character counts as two.
const WIDEST: usize = 32;
/// A short number among the first few words is part of a name: "Server 2". Any other is a value, which would go stale
/// in the pointer, and may be a password.
const WORDS_OF_A_NAME: usize = 3;
const LONGEST_NUMBER: usize = 5;
/// Stands for the values that are left out.
const GAP: &str = "…";
/// More of a note than this is never needed for its opening.
const SEARCHED: usize = 4096;

pub fn of(note: &str) -> String {
    let mut text: String = note.chars().filter(|&c| !is_invisible(c) || c == '\n').take(SEARCHED).collect();
    for secret in secrets::find_all(&text).into_iter().rev() {
        text.replace_range(secret.range, " ");
    }
    let mut opening = String::new();
    let mut is_in_name = true;
    for (count, word) in words(&text).into_iter().enumerate() {
        is_in_name &= count < WORDS_OF_A_NAME && !opening.contains([':', '：']);
        let is_value = word.contains(|c: char| c.is_ascii_digit()) && (!is_in_name || word.len() > LONGEST_NUMBER);
        if is_value && opening.ends_with(GAP) {
            continue;
        }
        let word = if is_value { GAP } else { word };
        let gap = if opening.is_empty() || opening.ends_with('：') { "" } else { " " };
        let longer = format!("{opening}{gap}{word}");
        if width(&longer) <= WIDEST {
            opening = longer;
            continue;
        }
        // Chinese has no spaces, so it can be cut anywhere.
        if opening.is_empty() || word.starts_with(is_ideograph) {
            opening = cut(longer);
        }
        break;
    }
    let mut opening = opening.as_str();
    while let Some((start, _)) = opening.rsplit_once(' ').filter(|(_, last)| says_nothing(last)) {
        opening = start;
    }
    let opening = opening.trim_end_matches([':', '：', '…', ' ']);
    if opening.is_empty() { GAP.to_owned() } else { opening.to_owned() }
}

/// "At" and "of" are no way to end.
fn says_nothing(word: &str) -> bool {
    word == GAP || (word.is_ascii() && words::words(word).iter().all(|it| !it.meaningful))
}

/// Runs of Chinese and other words, without Markdown and without any punctuation but a colon.
fn words(text: &str) -> Vec<&str> {
    let is_break = |c: char| c.is_whitespace() || ",;，；。、！？()（）[]【】「」“”\"*`#|<>".contains(c);
    let mut words = Vec::new();
    for run in text.split(is_break).flat_map(|run| run.split_inclusive('：')) {
        let word = run.trim_end_matches(['.', '!', '?']);
        if word.contains(char::is_alphanumeric) {
            words.push(word);
        }
    }
    words
}

fn width(text: &str) -> usize {
    text.chars().map(|c| if is_ideograph(c) { 2 } else { 1 }).sum()
}

fn cut(mut text: String) -> String {
    while width(&text) > WIDEST {
        text.pop();
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_opening_has_the_first_words_and_no_later_value() {
        let cases = [
            ("NAS: 192.0.2.14, ssh port 2207, share /volume1/photos.", "NAS: … ssh port … share"),
            ("**Observability**\n- Grafana on :3000", "Observability Grafana"),
            ("Server 2: the spare, in rack 14", "Server 2: the spare in rack"),
            ("Important: the glaze mixer needs 20 min to settle.", "Important: the glaze mixer"),
            ("【对账】每月 5 号导出流水，再核对银行回单和发票", "对账 每月 5 号导出流水 再核对银"),
            ("注意：打印机在二楼", "注意：打印机在二楼"),
            ("---", "…"),
        ];
        for (note, opening) in cases {
            assert_eq!(super::of(note), opening);
        }
    }
}
