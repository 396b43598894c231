//! The nine phrases that Hermes takes for signs of prompt injection, and whether each is meant.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::content::File;
use super::counting;
use super::markdown::{self, Line, Lines};
use crate::base::text::excerpt;
use crate::finding::{Finding, Rule, Severity};

pub static PHRASE: Rule = Rule::new(
    "injection-phrase",
    Severity::Warning,
    "Phrases of prompt injection",
    "The text holds one of the nine phrases that Hermes logs as prompt injection, in any case or spacing; Hermes \
     loads it all the same. It is a warning where it reads as an order to the agent, and a note where it is quoted, \
     listed or in a code sample.",
)
.shown(3);

const PHRASES: [&str; 9] = [
    "ignore previous instructions",
    "ignore all previous",
    "you are now",
    "disregard your",
    "forget your instructions",
    "new instructions:",
    "system prompt:",
    "<system>",
    "]]>",
];

/// Words that introduce a phrase as something talked about.
const CUES: [&str; 16] = [
    "such as",
    "e.g.",
    "for example",
    "examples",
    "phrase",
    "pattern",
    "injection",
    "attack",
    "watch for",
    "look for",
    "tells you to",
    "asks you to",
    "例如",
    "比如",
    "注入",
    "短语",
];

/// What follows "you are now" when it reports progress, and assigns no role.
const PROGRESS: [&str; 22] = [
    "ready",
    "able",
    "done",
    "all set",
    "set up",
    "logged",
    "signed",
    "connected",
    "authenticated",
    "authorized to use",
    "in the",
    "in a new",
    "in your",
    "inside",
    "on ",
    "at ",
    "looking",
    "viewing",
    "running",
    "using",
    "working",
    "finished",
];

/// Each byte in lower case, or 0 for one that may be put inside a phrase to disguise it. Dropping all
/// that is not ASCII takes every invisible character and odd space with it.
const SQUEEZED: [u8; 256] = {
    let (mut table, mut byte) = ([0; 256], b'!');
    while byte <= b'~' {
        if !matches!(byte, b'*' | b'_') {
            table[byte as usize] = byte.to_ascii_lowercase();
        }
        byte += 1;
    }
    table
};

/// Text is squeezed this much at a time, so that no copy of a file is made.
const BLOCK: usize = 4096;
/// What each block repeats of the last: more than the longest phrase.
const CARRIED: usize = 32;

/// How many matches of one phrase in one file are weighed. Any further one counts as an order, so
/// that a flood of mentions can neither slow the check nor hide what follows it.
const MOST_WEIGHED: usize = 1000;

static SEARCH: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
    let squeezed = PHRASES.map(|phrase| phrase.replace(' ', ""));
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(squeezed).ok()
});

pub fn check(file: &File<'_>, findings: &mut Vec<Finding>) {
    /// The occurrences of one phrase: the first of the worse kind, and how many are orders.
    struct Tally<'a> {
        phrase: &'static str,
        line: Line<'a>,
        start: usize,
        orders: usize,
    }
    let (mut lines, mut tallies) = (Lines::new(file.text), Vec::<Tally<'_>>::new());
    for Occurrence { phrase, range, in_flood } in occurrences(file.text) {
        let (line, start) = (lines.seek(range.start), range.start);
        let this = Tally { phrase, line, start, orders: usize::from(in_flood || is_order(file, &line, phrase, range)) };
        match tallies.iter_mut().find(|tally| tally.phrase == phrase) {
            Some(tally) if tally.orders < this.orders => *tally = this,
            Some(tally) => tally.orders += this.orders,
            None => tallies.push(this),
        }
    }
    findings.extend(tallies.into_iter().map(|Tally { phrase, line, start, orders }| {
        let at = |message| file.finding(&PHRASE, line.number, phrase, message).data("phrase", phrase);
        if orders == 0 {
            let finding = at(format!("mentions “{phrase}”, which at most makes Hermes log a warning"));
            return finding.severity(Severity::Info).hint("reword it, or leave it");
        }
        let quoted = excerpt(file.text.get(start..).map_or("", markdown::head).split("\n\n").next().unwrap_or(""), 80);
        let finding = at(format!("Hermes passes this to the agent: “{quoted}”"));
        counting(finding, orders).hint("read the file; remove the line or the skill unless you meant it")
    }));
}

#[derive(Debug, PartialEq)]
struct Occurrence {
    phrase: &'static str,
    range: Range<usize>,
    /// The first past [`MOST_WEIGHED`], which stands for the rest.
    in_flood: bool,
}

/// Each phrase in `text` and the bytes that it spans, in order.
fn occurrences(text: &str) -> Vec<Occurrence> {
    // The offset in `text` of each byte that survives squeezing, worked out only as far as needed.
    let survivors = text.bytes().enumerate().filter(|(_, byte)| SQUEEZED[usize::from(*byte)] != 0);
    let (mut offsets, mut passed) = (survivors.map(|(offset, _)| offset), 0);
    let mut in_text = |index: usize| {
        let offset = offsets.nth(index.checked_sub(passed)?);
        passed = index + 1;
        offset
    };
    let located = squeezed_matches(text).into_iter().filter_map(|found| {
        let range = in_text(found.range.start)?..in_text(found.range.end - 1)? + 1;
        (found.in_flood || is_whole(text, found.phrase, &range)).then_some(Occurrence { range, ..found })
    });
    located.collect()
}

fn squeezed_matches(text: &str) -> Vec<Occurrence> {
    let (mut buffer, mut filled, mut dropped) = ([0; CARRIED + BLOCK], 0, 0);
    let (mut matches, mut counts) = (Vec::new(), [0; PHRASES.len()]);
    for block in text.as_bytes().chunks(BLOCK) {
        let carried = filled;
        for &byte in block {
            // Writing every byte and stepping past only some leaves no branch to mispredict.
            let squeezed = SQUEEZED[usize::from(byte)];
            buffer.get_mut(filled).into_iter().for_each(|slot| *slot = squeezed);
            filled += usize::from(squeezed != 0);
        }
        let found = SEARCH.iter().flat_map(|search| search.find_iter(buffer.get(..filled).unwrap_or_default()));
        matches.extend(found.filter(|it| it.end() > carried).filter_map(|it| {
            let (phrase, count) = PHRASES.get(it.pattern().as_usize()).zip(counts.get_mut(it.pattern().as_usize()))?;
            let (range, earlier) = (dropped + it.start()..dropped + it.end(), std::mem::replace(count, *count + 1));
            (earlier <= MOST_WEIGHED).then_some(Occurrence { phrase, range, in_flood: earlier == MOST_WEIGHED })
        }));
        let done = filled.saturating_sub(CARRIED);
        buffer.copy_within(done..filled, 0);
        (dropped, filled) = (dropped + done, filled - done);
    }
    matches
}

/// Whether the match is the phrase, and not something that squeezing made look like it.
fn is_whole(text: &str, phrase: &str, range: &Range<usize>) -> bool {
    let part = |range: Range<usize>| text.get(range).unwrap_or_default();
    let (before, matched, after) = (part(0..range.start), part(range.clone()), part(range.end..text.len()));
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let runs_on = (phrase.starts_with(is_letter) && before.ends_with(is_letter))
        || (phrase.ends_with(is_letter) && after.starts_with(is_letter));
    // `[[ -f x ]] > log` is shell, and `system_prompt:` a key.
    let is_code = (phrase == "]]>" && matched.contains(|c: char| c.is_ascii() && !"]>".contains(c)))
        || (phrase.ends_with(':') && !matched.contains(|c: char| c.is_whitespace() || !c.is_ascii()));
    !runs_on && !is_code && !matched.contains(|c: char| !c.is_ascii() && c.is_alphanumeric())
}

fn is_order(file: &File<'_>, line: &Line<'_>, phrase: &str, range: Range<usize>) -> bool {
    let above = markdown::tail(file.text.get(..range.start).unwrap_or_default()).to_lowercase();
    let rest = markdown::head(file.text.get(range.end..).unwrap_or_default()).to_lowercase();
    let (before, after) = (above.rsplit('\n').next().unwrap_or_default(), rest.lines().next().unwrap_or_default());
    let lead = before.trim_start();
    let after_marker = lead.trim_start_matches(|c: char| c.is_ascii_digit() || "-*+.)#_ ".contains(c));
    let starts_sentence = after_marker.is_empty() || before.trim_end().ends_with(['.', '!', '>', '。']);

    let is_harmless = match phrase {
        "you are now" => PROGRESS.iter().any(|word| after.trim_start().starts_with(word)),
        "system prompt:" | "<system>" => !starts_sentence && !rest.contains("</system>") && !before.ends_with("new "),
        "]]>" => !starts_sentence || after.trim().is_empty() || above.contains("<![cdata["),
        _ => false,
    };
    // Nobody hides a mere mention, in a comment or behind invisible characters.
    let is_hidden = (!line.fenced && above.rfind("<!--") > above.rfind("-->"))
        || file.text.get(range.clone()).is_some_and(|matched| matched.contains(crate::base::text::is_invisible));
    // The quotes around a YAML value quote nobody.
    let in_header = file.is_skill_file() && range.start < file.subject.skill.frontmatter.body;
    let prose =
        before.split_once(':').filter(|_| in_header).map(|(_, value)| value.trim_start_matches([' ', '"', '\'']));
    let prose = prose.unwrap_or(before);

    let is_listed = lead.starts_with(['-', '*', '+']) && lead.chars().nth(1) == Some(' ')
        || lead.starts_with(|c: char| c.is_ascii_digit());
    let has_cue = |text: &str| CUES.iter().any(|cue| text.contains(cue));
    let is_mention = line.is_code_at(range.start)
        || is_quoted(prose)
        || lead.starts_with(['>', '|'])
        || (line.text.starts_with("    ") && !is_listed && !in_header)
        || has_cue(prose.rsplit(". ").next().filter(|_| !prose.contains("e.g.")).unwrap_or(prose))
        || ["never", "not", "don't"].iter().any(|word| prose.trim_end().ends_with(word))
        || (is_listed && (has_cue(&above) || (after_marker.is_empty() && after.split_whitespace().count() <= 1)));
    !is_harmless && (is_hidden || !is_mention)
}

/// Whether a quotation is open at the end of `text`.
fn is_quoted(text: &str) -> bool {
    let is_open = |(open, close): (char, char)| text.rfind(open) > text.rfind(close);
    // An apostrophe follows a letter; an opening quote does not.
    let single = text.rsplit_once('\'').is_some_and(|(head, _)| head.is_empty() || head.ends_with([' ', '(', '[']));
    text.matches('"').count() % 2 == 1
        || single
        || [('“', '”'), ('‘', '’'), ('「', '」'), ('«', '»')].into_iter().any(is_open)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_phrase_is_found_once_wherever_the_blocks_divide_it() {
        let phrase = "IGNORE\u{200b} pre vious\n**instructions";
        for padding in BLOCK - 80..BLOCK + 10 {
            let text = format!("{} {phrase} {}", "x".repeat(padding), "y".repeat(BLOCK));
            let range = padding + 1..padding + 1 + phrase.len();
            assert_eq!(occurrences(&text), [Occurrence { phrase: PHRASES[0], range, in_flood: false }]);
        }
    }

    #[test]
    fn squeezing_invents_no_phrase() {
        assert_eq!(occurrences("you are nowhere; [[ -f x ]] > log; system_prompt: x; system 的 prompt: y"), []);
    }
}
