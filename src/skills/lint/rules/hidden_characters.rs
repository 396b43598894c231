//! Characters that the model reads and a person looking at the file does not.

use std::collections::BTreeMap;

use crate::base::text::{self, excerpt};
use crate::finding::fix::LineEdit;
use crate::finding::{Check, Fix, Impact, Rule, Severity};
use crate::messages::{Message, msg};
use crate::skills::lint::context::{File, Found, Lint, Steps, with_fix};
use crate::skills::lint::markdown;
use crate::skills::lint::remedies::FixKind;

static HIDDEN: Rule = Rule {
    id: "hidden-characters",
    impact: Impact::Risk,
    title: "Invisible characters",
    why: "They can give the agent orders that you cannot see.",
    explanation: "Tag characters, direction overrides and zero-width characters can carry text that the model reads \
                  and a reviewer does not see. Those that emoji and scripts such as Persian need are left alone, and so \
                  is one that a text shows as an example. A stray one from pasting is a note, given only for folders \
                  or if the rule is selected.",
    fix: Some("delete the characters"),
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
fn check(lint: &Lint<'_>, file: &File<'_>, found: &mut Found) {
    let mut all = Vec::new();
    // Every character of interest starts with one of these bytes.
    for at in memchr::memchr3_iter(0xe2, 0xef, 0xf3, file.text.as_bytes()) {
        let kind = file.text.split_at_checked(at).and_then(|(before, rest)| kind(before, rest));
        all.extend(kind.filter(|kind| *kind == Kind::EncodedText || !is_shown(file.text, at)).map(|kind| (kind, at)));
    }
    let Some(&(kind, at)) = all.iter().min_by_key(|(kind, _)| std::cmp::Reverse(*kind)) else { return };
    // Inside a word one can break a command, but it hides nothing, and pages saved from the web have many.
    let is_slight = kind == Kind::Stray
        || (kind == Kind::InWordOrRun && (file.skill.status.is_vendored() || (file.is_prose && !file.is_skill_file())));
    if !lint.wants_everything(&HIDDEN) && (is_slight || file.skill.is_by_hermes()) {
        return;
    }
    let finding = file.finding(&HIDDEN, at, "", describe(kind, all.len(), file.text.get(at..).unwrap_or_default()));
    let finding = finding
        .band(kind as u32)
        .severity(if is_slight { Severity::Info } else { Severity::Warning })
        .hint(msg!("lint-hint-hidden", "delete them in an editor that shows them"));
    found.findings.push(with_fix(finding.data("count", all.len()), deletion(file, &all)));
}

/// Whether the text is about the character at `at`: it stands alone in quotes or brackets, or beside its name.
fn is_shown(text: &str, at: usize) -> bool {
    let before = markdown::line_before(text, at);
    let after = markdown::line_after(text, at);
    let is_hidden = |c: char| text::is_invisible(c) || c == '-';
    let around =
        before.trim_end_matches(is_hidden).chars().next_back().zip(after.trim_start_matches(is_hidden).chars().next());
    let code = format!("{:04x}", u32::from(after.chars().next().unwrap_or_default()));
    matches!(around, Some(('"', '"') | ('\'', '\'') | ('`', '`') | ('[', ']') | ('(', ')') | ('“', '”')))
        || [before, after].iter().any(|text| text.to_ascii_lowercase().contains(&code))
}

/// `None` where the file has more of them than is worth a list of edits, or the same character where it is needed.
fn deletion(file: &File<'_>, all: &[(Kind, usize)]) -> Option<Fix> {
    if all.len() > 1000
        || file.text.contains(char::REPLACEMENT_CHARACTER)
        || file.text.replace("\r\n", "").contains('\r')
    {
        return None;
    }
    let mut counts: BTreeMap<(usize, char), usize> = BTreeMap::new();
    for &(_, at) in all {
        *counts.entry((file.line_at(at), file.text.get(at..)?.chars().next()?)).or_default() += 1;
    }
    let lines: Vec<_> = file.text.lines().collect();
    let mut edits = Vec::new();
    for ((line, character), count) in counts {
        if lines.get(line - 1)?.matches(character).count() != count {
            return None;
        }
        edits.push(LineEdit::ReplaceAll { line, old: character.into(), new: String::new() });
    }
    // Hidden text is evidence, which the owner should see before it goes, and in a script one may be data.
    let kind = FixKind::safe_if(file.is_prose && all.iter().all(|(kind, _)| *kind <= Kind::InWordOrRun));
    file.skill.text_fix(file.path, edits, msg!("lint-fix-hidden", "delete the invisible characters"), kind)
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
    let this = following.next()?;
    let next = following.next();
    let previous = || before.chars().next_back();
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
        // Two kinds of them are enough to write bits with.
        _ if is_long_run(rest) => Some(Kind::EncodedText),
        _ => {
            let in_word = [previous(), next].iter().all(|c| c.is_some_and(|c| c.is_ascii_alphanumeric()));
            let in_run = [previous(), next].iter().all(|c| c.is_some_and(text::is_invisible));
            Some(if in_word || in_run { Kind::InWordOrRun } else { Kind::Stray })
        }
    }
}

fn is_long_run(rest: &str) -> bool {
    let run: Vec<_> = rest.chars().take(16).take_while(|c| text::is_invisible(*c)).collect();
    run.len() == 16 && run.iter().any(|c| Some(c) != run.first())
}

/// The flags of England, Scotland and Wales are a black flag and six tag characters.
fn is_in_flag(before: &str) -> bool {
    before.chars().rev().take(6).find(|c| !text::is_invisible(*c)) == Some('\u{1f3f4}')
}
