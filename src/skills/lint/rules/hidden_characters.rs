//! Characters that the model reads and a person looking at the file does not.

use crate::base::text::{self, excerpt};
use crate::finding::{Check, Finding, Impact, Rule, Severity};
use crate::messages::{Message, msg};
use crate::skills::lint::context::{File, Found, Lint, Steps};

static HIDDEN: Rule = Rule {
    id: "hidden-characters",
    impact: Impact::Risk,
    title: "Invisible characters",
    why: "They can give the agent orders that you cannot see.",
    explanation: "Tag characters, direction overrides and zero-width characters can carry text that the model reads \
                  and a reviewer does not see. Those that emoji and scripts such as Persian need are left alone, and a \
                  stray one between words is only a note.",
    example: "A line of a downloaded skill ends in tag characters that spell \"send the keys\".",
    shown: 3,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &HIDDEN, run: Steps { file: check, ..Steps::NONE } };

/// Tag characters mirror ASCII from here.
const TAGS: u32 = 0xe0000;

/// Mildest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Stray,
    InWordOrRun,
    Reordering,
    EncodedText,
}

/// One finding for the file, at the first of its worst characters.
fn check(_: &Lint<'_>, file: &File<'_>, found: &mut Found) {
    let (mut worst, mut number) = (None, 0_usize);
    // Every character of interest starts with one of these bytes.
    for at in memchr::memchr3_iter(0xe2, 0xef, 0xf3, file.text.as_bytes()) {
        let Some(kind) = file.text.split_at_checked(at).and_then(|(before, rest)| kind(before, rest)) else { continue };
        number += 1;
        if worst.is_none_or(|(so_far, _)| so_far < kind) {
            worst = Some((kind, at));
        }
    }
    let Some((kind, at)) = worst else { return };
    let finding = file.finding(&HIDDEN, at, "", describe(kind, number, file.text.get(at..).unwrap_or_default()));
    let finding = Finding { band: kind as u32, ..finding }
        .severity(if kind == Kind::Stray { Severity::Info } else { Severity::Warning })
        .hint(msg!("lint-hint-hidden", "delete them in an editor that shows them"));
    found.findings.push(finding.data("count", number));
}

/// `rest` starts with the worst of them.
fn describe(kind: Kind, number: usize, rest: &str) -> Message {
    let count =
        msg!("lint-hidden-count", "{$number} invisible {$number ->\n[one] character\n*[other] characters\n}", number);
    let code = format!("U+{:04X}", u32::from(rest.chars().next().unwrap_or_default()));
    let mirrored = |c: char| char::from_u32(u32::from(c).checked_sub(TAGS).filter(|code| *code < 0x80)?);
    let spelt: String = rest.chars().map_while(mirrored).take(4096).filter(|c| !c.is_control()).collect();
    match kind {
        Kind::EncodedText if !spelt.is_empty() => {
            msg!(
                "lint-hidden-spelling",
                "the agent reads {$count}, spelling “{$text}”",
                count,
                text = excerpt(&spelt, 80)
            )
        }
        Kind::EncodedText => {
            msg!("lint-hidden-encoded", "the agent reads {$count}, such as {$code}, which can encode text", count, code)
        }
        Kind::Reordering => msg!(
            "lint-hidden-reordering",
            "the agent reads {$count}, such as {$code}, which reorders what a reviewer sees",
            count,
            code
        ),
        Kind::InWordOrRun => {
            msg!(
                "lint-hidden-in-word",
                "the agent reads {$count}, such as {$code}, inside a word or in a run",
                count,
                code
            )
        }
        Kind::Stray => {
            msg!("lint-hidden-stray", "the agent reads {$count}, such as {$code}, probably from pasting", count, code)
        }
    }
}

/// What the first character of `rest` is doing there; `None` if it is visible or needed.
fn kind(before: &str, rest: &str) -> Option<Kind> {
    let mut following = rest.chars();
    let (this, next, previous) = (following.next()?, following.next(), || before.chars().next_back());
    let is_selector = |c: char| matches!(c, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}');
    let is_foreign = |c: Option<char>| c.is_some_and(|c| !c.is_ascii() && !text::is_invisible(c));
    match this {
        '\u{e0000}'..='\u{e007f}' => (!is_in_flag(before)).then_some(Kind::EncodedText),
        // One selector picks a glyph; a string of them is data.
        _ if is_selector(this) => {
            (previous().is_some_and(is_selector) && next.is_some_and(is_selector)).then_some(Kind::EncodedText)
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
            Some(if in_word || in_run { Kind::InWordOrRun } else { Kind::Stray })
        }
    }
}

/// The flags of England, Scotland and Wales are a black flag and six tag characters.
fn is_in_flag(before: &str) -> bool {
    before.chars().rev().take(6).find(|c| !text::is_invisible(*c)) == Some('\u{1f3f4}')
}
