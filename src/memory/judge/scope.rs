//! Whether an entry has to be in every prompt, or only when its subject comes up.
//!
//! A rule can be put in too many ways to be recognised, so an entry has to prove that it is a plain reference fact. It
//! says where something is, and it has none of the grammar that a rule needs: a person, a "not", a "must", an "only",
//! a bound.

use std::ops::Range;

use super::note::Note;
use super::signs::{Cues, binds, has_label_of_a_rule, is_about_someone};
use crate::language::label::label;
use crate::language::literal::Kind;
use crate::language::words::is_english_or_chinese;
use crate::memory::context::pointer;
use crate::messages::{Message, msg};
use crate::settings::Settings;

/// Subjects whose facts look like any others, and are needed without being asked for.
const HEALTH: Cues =
    Cues("allergy|allergies|allergic|diagnosed|diagnosis|medication|meds|dose|mg|health|doctor|过敏|药|病|医|毫克|孕");
const MACHINE: Cues = Cues("environment|env|host|os|system|machine|环境|主机|系统");
/// The words of an instruction. With nothing to say what it is for, it holds for every task.
const INSTRUCTS: Cues =
    Cues("use|keep|put|send|save|store|write|read|run|check|if|when|before|first|all|any|把|要|先|都|如果|时，|时,");
const QUOTES: [char; 4] = ['"', '“', '「', '『'];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Always(Reason),
    Unsure(Reason),
    /// With the share of its text that is paths, addresses and the like. The higher, the more surely.
    Situational(Reason, f32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Kept,
    Pointer,
    Personal,
    Rule,
    Machine,
    Hidden,
    NotRead,
    MayBeRule,
    Prose,
    Opening,
    Reference,
}

/// `is_first` for the entry that a file opens with, which tends to say who and where the user is.
pub fn scope(settings: &Settings, note: &Note, is_first: bool, is_hidden: bool) -> Scope {
    if is_hidden {
        // In the notes file, nothing would keep it from the agent.
        return Scope::Unsure(Reason::Hidden);
    }
    if pointer::points(settings, note.text) {
        return Scope::Always(Reason::Pointer);
    }
    match by_its_words(note) {
        Scope::Situational(..) if is_first => Scope::Unsure(Reason::Opening),
        scope => scope,
    }
}

fn by_its_words(note: &Note) -> Scope {
    if note.text.is_empty() || !is_english_or_chinese(note.text) {
        return Scope::Unsure(Reason::NotRead);
    }
    let whole = 0..note.text.len();
    let prose = note.prose(&whole);
    if is_about_someone(&prose) || HEALTH.any(&prose) {
        return Scope::Always(Reason::Personal);
    }
    let label = label(&note.lower).map(|(label, _)| label);
    let opens_with_rule = label.is_none() && note.claims.first().is_some_and(|claim| binds(note, &claim.span));
    if opens_with_rule || has_label_of_a_rule(note) {
        return Scope::Always(Reason::Rule);
    }
    if label.is_some_and(|label| MACHINE.any(label)) {
        return Scope::Unsure(Reason::Machine);
    }
    let has_subject = label.is_some() || anchors(note) > 1;
    // An entry that opens with a quotation says what somebody means by it.
    let quotes = note.claims.first().is_some_and(|claim| note.at(&claim.span).contains(QUOTES));
    if binds(note, &whole) || quotes || (!has_subject && INSTRUCTS.any(&prose)) {
        return Scope::Unsure(Reason::MayBeRule);
    }
    if anchors(note) == 0 || note.sentences.iter().any(|sentence| instructs(note, sentence)) {
        return Scope::Unsure(Reason::Prose);
    }
    Scope::Situational(Reason::Reference, 1.0 - prose.len() as f32 / whole.len() as f32)
}

/// How many places, files and identifiers tie the entry to one subject. In `USER.md` an address or a number is as
/// likely the user's own, so there only paths count.
fn anchors(note: &Note) -> usize {
    let count = |kind| note.literals.iter().filter(|literal| literal.kind == kind).count();
    if note.about_user { count(Kind::Path) } else { note.places() + count(Kind::Code) }
}

/// Whether the sentence says what to do, with no path, name or number to say what it is for.
fn instructs(note: &Note, sentence: &Range<usize>) -> bool {
    let literals = note.literals.iter().map(|literal| &literal.span);
    let mut values = literals.chain(note.values().map(|number| &number.span));
    INSTRUCTS.any(note.at(sentence)) && !values.any(|value| sentence.contains(&value.start))
}

impl Scope {
    /// As it stands in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Always(_) => "always",
            Self::Unsure(_) => "unsure",
            Self::Situational(..) => "situational",
        }
    }

    pub fn why(self) -> Message {
        let (Self::Always(reason) | Self::Unsure(reason) | Self::Situational(reason, _)) = self;
        match reason {
            Reason::Kept => msg!("memory-scope-kept", "you chose to keep it"),
            Reason::Pointer => msg!("memory-scope-pointer", "points to the notes file"),
            Reason::Personal => msg!("memory-scope-personal", "speaks of you, the agent or the conversation"),
            Reason::Rule => msg!("memory-scope-rule", "opens with a rule"),
            Reason::Machine => msg!("memory-scope-own-machine", "may be about the agent's machine"),
            Reason::Hidden => msg!("memory-scope-hidden", "Hermes hides it from the agent"),
            Reason::NotRead => msg!("memory-scope-not-read", "is too long to judge, or not in English or Chinese"),
            Reason::MayBeRule => msg!("memory-scope-may-be-rule", "may hold a rule, a limit or a condition"),
            Reason::Prose => msg!("memory-scope-prose", "is not just a record of where things are"),
            Reason::Opening => msg!("memory-scope-opening", "opens the file, where the background usually is"),
            Reason::Reference => msg!("memory-scope-reference", "only gives paths, addresses, names and numbers"),
        }
    }
}
