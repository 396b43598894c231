//! Characters that the model reads and a person looking at the file does not.

use super::content::File;
use crate::base::text::{self, count, excerpt};
use crate::finding::{Finding, Rule, Severity};

pub static CHARACTERS: Rule = Rule::new(
    "hidden-characters",
    Severity::Warning,
    "Invisible characters",
    "Tag characters, direction overrides and zero-width characters can carry text that the model reads and a \
     reviewer does not see. Those that emoji and scripts such as Persian need are left alone, and a stray one \
     between words is only a note.",
)
.shown(3);

/// Tag characters mirror ASCII from here.
const TAGS: u32 = 0xe0000;

/// Mildest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Stray,
    Woven,
    Reordering,
    Smuggling,
}

/// One finding for the file, at the first of its worst characters.
pub fn check(file: &File<'_>) -> Option<Finding> {
    let (mut worst, mut number) = (None, 0_usize);
    // Every character of interest starts with one of these bytes.
    for at in memchr::memchr3_iter(0xe2, 0xef, 0xf3, file.text.as_bytes()) {
        if let Some(kind) = file.text.split_at_checked(at).and_then(|(before, rest)| kind(before, rest)) {
            number += 1;
            worst = worst.filter(|(so_far, _)| *so_far >= kind).or(Some((kind, at)));
        }
    }
    let (kind, at) = worst?;
    let rest = file.text.get(at..)?;
    let code = format!("U+{:04X}", u32::from(rest.chars().next()?));
    let tagged =
        rest.chars().map_while(|c| char::from_u32(u32::from(c).checked_sub(TAGS).filter(|code| *code < 0x80)?));
    let spelt: String = tagged.take(4096).filter(|c| !c.is_control()).collect();
    let what = match kind {
        Kind::Smuggling if !spelt.is_empty() => format!("spelling “{}”", excerpt(&spelt, 80)),
        Kind::Smuggling => format!("such as {code}, which can encode text"),
        Kind::Reordering => format!("such as {code}, which reorders what a reviewer sees"),
        Kind::Woven => format!("such as {code}, inside a word or in a run"),
        Kind::Stray => format!("such as {code}, probably from pasting"),
    };
    let message = format!("the agent reads {}, {what}", count(number, "invisible character"));
    let finding = file.finding(&CHARACTERS, text::line_at(file.text.as_bytes(), at), "", message);
    let severity = if kind == Kind::Stray { Severity::Info } else { Severity::Warning };
    let finding = Finding { band: kind as u32, ..finding }.severity(severity);
    Some(finding.hint("delete them in an editor that shows them").data("count", number))
}

/// What the first character of `rest` is doing there; `None` if it is visible or needed.
fn kind(before: &str, rest: &str) -> Option<Kind> {
    let mut following = rest.chars();
    let (this, next, previous) = (following.next()?, following.next(), || before.chars().next_back());
    let is_selector = |c: char| matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}');
    let is_foreign = |c: Option<char>| c.is_some_and(|c| !c.is_ascii() && !text::is_invisible(c));
    match this {
        '\u{e0000}'..='\u{e007f}' => (!is_in_flag(before)).then_some(Kind::Smuggling),
        // One selector picks a glyph; a string of them is data.
        _ if is_selector(this) => {
            (previous().is_some_and(is_selector) && next.is_some_and(is_selector)).then_some(Kind::Smuggling)
        }
        _ if !text::is_invisible(this) => None,
        '\u{feff}' if before.is_empty() => None,
        '\u{202d}' | '\u{202e}' => Some(Kind::Reordering),
        '\u{200c}'..='\u{200f}' if is_foreign(previous()) || is_foreign(next) => None,
        '\u{202a}'..='\u{202c}' | '\u{2066}'..='\u{2069}' => {
            let is_right_to_left = |c: char| matches!(c, '\u{590}'..='\u{8ff}');
            let mut nearby = before.chars().rev().take(40).chain(rest.chars().take(40));
            (!nearby.any(is_right_to_left)).then_some(Kind::Reordering)
        }
        _ => {
            let in_word = [previous(), next].iter().all(|c| c.is_some_and(|c| c.is_ascii_alphanumeric()));
            let in_run = [previous(), next].iter().all(|c| c.is_some_and(text::is_invisible));
            Some(if in_word || in_run { Kind::Woven } else { Kind::Stray })
        }
    }
}

/// The flags of England, Scotland and Wales are a black flag and six tag characters.
fn is_in_flag(before: &str) -> bool {
    before.chars().rev().take(6).find(|c| !text::is_invisible(*c)) == Some('\u{1f3f4}')
}
