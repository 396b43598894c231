//! Whether a skill says what an entry says, claim by claim.
//!
//! A claim is borne out where enough of its words stand within a few lines, with its numbers, and where its paths and
//! names are in the skill. That is a guess at meaning, so the verdict is material for a reader.

use std::path::PathBuf;

use super::excerpt::{Passage, excerpt};
use super::note::{Claim, Note};
use super::overlay::{ECHOED, FOUND, Overlay};
use super::repeat::qualifies;
use super::shortlist::Index;
use super::source::Source;
use crate::finding::fix::{Leave, Quote};
use crate::hermes::library::Skill;
use crate::language::literal::{Kind, Literal, below_home, literals, occurs};
use crate::language::words::{fold, mentions, stem};

/// The share of a whole entry's words that must be there, however they are spread over its claims.
const COVERED: f32 = 0.6;
/// The share of an entry, and the number of words, below which it only touches on a skill's subject.
const PARTLY: f32 = 0.28;
const LEAST_WORDS: f32 = 3.5;

/// What one skill has of an entry.
#[derive(Clone, Debug)]
pub struct Coverage {
    pub skill: String,
    pub dir: PathBuf,
    /// Set where the user's keyword decided, and nothing was compared.
    pub keyword: Option<String>,
    pub quotes: Vec<Quote>,
    /// The claims that the skill lacks or contradicts; none if the entry is covered.
    pub missing: Vec<String>,
    /// The entry less an ending that the skill has; all of it, if there is no such ending.
    pub remainder: String,
    /// The share of the entry's words that were found.
    pub share: f32,
}

impl Coverage {
    /// What lets the entry go.
    pub fn leave(&self) -> Leave {
        Leave { skill: Some(self.skill.clone()), quotes: self.quotes.clone(), ..Leave::default() }
    }

    /// On the user's word. It quotes the skill's first line, or the first with their `keyword`.
    pub fn on_trust(skill: &Skill, keyword: Option<&str>) -> Self {
        let has_keyword = |text: &str| keyword.is_some_and(|keyword| mentions(&fold(text), &fold(keyword)));
        let lines = || (1..).zip(skill.text.lines());
        let line = lines()
            .find(|(_, text)| has_keyword(text))
            .or_else(|| lines().find(|(_, text)| text.contains(char::is_alphanumeric)));
        Self {
            skill: skill.name.clone(),
            dir: skill.dir.clone(),
            keyword: keyword.map(str::to_owned),
            quotes: Vec::from_iter(line.map(|(line, text)| Quote {
                path: skill.file(),
                line,
                text: text.trim().to_owned(),
            })),
            missing: Vec::new(),
            remainder: String::new(),
            share: 1.0,
        }
    }
}

/// Whether the skill has a path, address or name. A name may be part of a longer one (`SMART`, `smartctl`).
fn has_literal(note: &Note, literal: &Literal, passages: &[Passage]) -> bool {
    let text = note.at(&literal.span);
    let anywhere = |part: &str| passages.iter().any(|passage| mentions(&passage.lower, part));
    let exactly = |whole: &str| passages.iter().any(|passage| occurs(&passage.lower, whole));
    match literal.kind {
        Kind::Name if text.len() == 1 || text.contains(|c: char| c.is_ascii_digit()) => anywhere(text),
        Kind::Name => passages.iter().any(|passage| passage.lower.contains(stem(text))),
        // A folder and the file in it are often named apart.
        Kind::Code => text.split('/').filter(|part| !part.is_empty()).all(anywhere),
        Kind::Path => {
            exactly(text)
                || below_home(text)
                    .is_some_and(|rest| passages.iter().any(|passage| has_below_home(&passage.lower, rest)))
        }
        Kind::Address => exactly(text.split_once("://").map_or(text, |(_, rest)| rest)),
        Kind::Id | Kind::Date => exactly(text),
    }
}

fn has_below_home(line: &str, rest: &str) -> bool {
    line.contains(rest)
        && literals(line).into_iter().any(|literal| line.get(literal.span).and_then(below_home) == Some(rest))
}

/// "See skill X" neither proves nor claims anything.
fn points_to(note: &Note, claim: &Claim, skill: &str) -> bool {
    let text = note.at(&claim.span);
    let name = skill.to_ascii_lowercase();
    let cued = ["skill", "see", "技能", "见"].iter().any(|cue| mentions(text, cue));
    cued && mentions(text, &name) && claim.size() <= name.split('-').count() as f32 + 3.0
}

fn compare(note: &Note, source: &Source, passages: &[Passage], index: &Index) -> Option<Coverage> {
    let claims = note.claims.iter().filter(|claim| !points_to(note, claim, &source.skill.name));
    let overlays: Vec<Overlay> = claims.map(|claim| Overlay::new(note, claim, passages, index)).collect();
    let whole: f32 = overlays.iter().map(Overlay::weight).sum();
    let held: f32 = overlays.iter().map(Overlay::held).sum();
    let found: f32 = overlays.iter().filter(|it| it.held() >= FOUND * it.weight()).map(Overlay::held).sum();

    let mut quotes = Vec::new();
    let mut lacking = Vec::new();
    for overlay in &overlays {
        if overlay.lacks(note) || !overlay.claim.literals.iter().all(|literal| has_literal(note, literal, passages)) {
            lacking.push(overlay.claim);
        }
        if overlay.held() >= ECHOED * overlay.weight() {
            let lines = overlay.lines.iter();
            quotes.extend(lines.map(|it| Quote { path: source.path(it.file), line: it.line, text: it.text.clone() }));
        }
    }
    let is_enough = if lacking.is_empty() { held >= COVERED * whole } else { found >= PARTLY * whole };
    if held < LEAST_WORDS || !is_enough {
        return None;
    }
    quotes.sort();
    quotes.dedup();
    let missing = lacking.iter().map(|claim| {
        note.written(&claim.span).trim_end_matches([',', '，', '(', '（', '→', ';', '；']).trim().to_owned()
    });
    Some(Coverage {
        skill: source.skill.name.clone(),
        dir: source.skill.dir.clone(),
        keyword: None,
        quotes,
        missing: missing.collect(),
        remainder: if lacking.is_empty() { String::new() } else { remainder(note, &lacking) },
        share: held / whole,
    })
}

/// The entry up to its last sentence that holds one of `lacking`. Only an ending is ever cut, so
/// whatever stays has all that led up to it: its subject, its heading, its condition.
fn remainder(note: &Note, lacking: &[&Claim]) -> String {
    let end = lacking.iter().map(|claim| claim.sentence.end).max().unwrap_or(note.text.len());
    let kept = note.written(&(0..end));
    let mut cut = note.sentences.iter().filter(|sentence| sentence.start >= end).map(|span| note.written(span));
    // A line or a clause before a semicolon may be only a heading, or half of a rule.
    if !kept.ends_with(['.', '!', '。', '！']) || cut.clone().next().is_none() || cut.any(qualifies) {
        return note.text.to_owned();
    }
    kept.to_owned()
}

/// The skill that has most of `note`: all of it, if any has.
pub fn coverage(note: &Note, sources: &[Source], index: &Index) -> Option<Coverage> {
    let mut best: Option<Coverage> = None;
    for candidate in index.candidates(note) {
        let source = sources.get(candidate.skill)?;
        match compare(note, source, &excerpt(source, &candidate), index) {
            Some(found) if found.missing.is_empty() => return Some(found),
            Some(found) if best.as_ref().is_none_or(|best| found.share > best.share) => best = Some(found),
            _ => {}
        }
    }
    best
}
