//! The shortlisted pages of a skill, cut into passages that can be quoted.

use std::ops::Range;

use super::shortlist::Candidate;
use super::signs::Cues;
use super::source::Source;
use crate::language::clauses::{marker, sentences};
use crate::language::compare::Wording;
use crate::language::quantity::{Quantity, quantities};
use crate::language::words::{Word, fold, terms, words};

/// A longer line is a paragraph, and is taken a sentence at a time.
const LONG_LINE: usize = 240;
const EXAMPLE: Cues = Cues("e.g.|for example|for instance|example:|例如|比如|示例：|示例:");
const EXAMPLE_HEADING: Cues = Cues("example|examples|示例|例子|范例");

/// A line of a skill, or a sentence of a long one.
pub struct Passage {
    pub file: usize,
    pub line: usize,
    /// Where it starts in its file, in bytes.
    pub offset: usize,
    pub text: String,
    pub lower: String,
    pub words: Vec<Word>,
    pub wording: Wording,
    /// How much it says, in words.
    pub size: f32,
    pub quantities: Vec<Quantity>,
}

impl Passage {
    fn new(file: usize, line: usize, offset: usize, text: &str) -> Self {
        let lower = without_example(fold(text.get(marker(text)..).unwrap_or(text)));
        let words = words(&lower);
        let mut wording = Wording::default();
        wording.add_line(&words);
        let size = terms(&words).map(|term| term.weight).sum();
        let quantities = quantities(&lower, &words);
        Self { file, line, offset, text: text.to_owned(), lower, words, wording, size, quantities }
    }

    pub fn has_value(&self, value: &Quantity) -> bool {
        self.quantities.iter().any(|own| own.agrees(value))
    }

    /// The bytes from the start of `self` to the start of `other`; `None` across files.
    pub fn distance(&self, other: &Self) -> Option<usize> {
        (self.file == other.file).then(|| self.offset.abs_diff(other.offset))
    }
}

/// `lower` less what it gives only as an example: up to the end of the bracket, or else of the passage.
fn without_example(mut lower: String) -> String {
    if let Some(example) = EXAMPLE.after(&lower) {
        let start = lower.len() - example.len();
        let before = lower.get(..start).unwrap_or_default();
        let is_in_bracket = before.rfind(['(', '（']) > before.rfind([')', '）']);
        let length = example.find([')', '）']).filter(|_| is_in_bracket).unwrap_or(example.len());
        lower.replace_range(start..start + length, "");
    }
    lower
}

/// The passages on `candidate`'s pages, in order, and the opening of the skill, which says what it is about.
pub fn excerpt(skill: &Source, candidate: &Candidate) -> Vec<Passage> {
    let mut pages = candidate.pages.clone();
    pages.push((0, 0..400));
    pages.sort_by_key(|(file, range)| (*file, range.start));
    let mut passages = Vec::new();
    for pages in pages.chunk_by(|a, b| a.0 == b.0) {
        let Some(&(file, _)) = pages.first() else { continue };
        add_passages(skill.read(file, &mut Vec::new()), file, pages, &mut passages);
    }
    passages
}

fn add_passages(bytes: &[u8], file: usize, pages: &[(usize, Range<usize>)], passages: &mut Vec<Passage>) {
    let is_wanted = |start, length| pages.iter().any(|(_, page)| page.start < start + length && start < page.end);
    let mut next = 0;
    let mut is_in_examples = false;
    for (line, bytes) in (1..).zip(bytes.split(|&byte| byte == b'\n')) {
        let offset = next;
        next += bytes.len() + 1;
        // One `#` may be a comment in an example's code.
        if bytes.starts_with(b"##") {
            is_in_examples = EXAMPLE_HEADING.any(&fold(&String::from_utf8_lossy(bytes)));
        }
        if is_in_examples || !is_wanted(offset, bytes.len()) {
            continue;
        }
        let text = str::from_utf8(bytes).unwrap_or_default().trim();
        let pieces = if text.len() > LONG_LINE { sentences(text) } else { std::iter::once(0..text.len()).collect() };
        for piece in pieces {
            let start = offset + piece.start;
            if (1..=8 * LONG_LINE).contains(&piece.len()) && is_wanted(start, piece.len()) {
                passages.push(Passage::new(file, line, start, text.get(piece).unwrap_or_default()));
            }
        }
    }
}
