//! Whether an entry has to be in every prompt, or only when its subject comes up.
//!
//! One sentence about the user, the conversation, approval, the persona or the machine keeps the whole entry. The
//! others move only if something ties them to one subject, and outweighs what suggests that they hold everywhere. A rule
//! can be put in too many ways for the lack of its signs to mean anything.

mod general;

use std::collections::HashSet;
use std::ops::Range;

use self::general::{MANNER, SYSTEM, Sentence, needed_by_label};
use super::note::Note;
use super::signs::{Cues, has_general_label, places};
use super::stale::stale;
use crate::hermes::Home;
use crate::language::label::{is_general, label};
use crate::language::literal::Kind;
use crate::language::quantity::{Quantity, quantities};
use crate::language::words::{fold, is_chinese, is_english_or_chinese, words};
use crate::memory::context::pointer;
use crate::messages::{Message, msg};
use crate::settings::Settings;

const CASE: Cues = Cues("when|whenever|if|for|遇到|涉及");
const BINDS: Cues = Cues("for|when|about");
/// A label with one of these says how the user works, at whatever task.
const WAY: Cues = Cues("style|approach|philosophy|making|方式|风格|习惯|原则");

/// So does one word with one of these endings: "Autonomy", "Verification".
const QUALITY: [&str; 7] = ["ity", "ily", "omy", "acy", "ness", "tion", "tise"];

/// After "in", a name with one of these endings is taken for a language.
const LANGUAGE: [&str; 5] = ["ese", "ish", "an", "ch", "ic"];

/// An entry of `USER.md` is more often than not needed everywhere, and one of `MEMORY.md` is not.
const LEAST_IN_USER: f32 = 1.45;
const LEAST_IN_MEMORY: f32 = 0.4;
/// Below this, an entry that stays also shows signs of being a rule.
const LEAST_UNDOUBTED: f32 = -0.4;
/// Fewer numbers than this, with nothing else, are as likely the limits of a rule: its hours, its length.
const LEAST_NUMBERS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    Always(Reason),
    Unsure(Reason),
    /// The higher the weight, the more surely.
    Situational(Reason, f32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Kept,
    Pointer,
    Identity,
    Conversation,
    Approval,
    Persona,
    Machine,
    Hidden,
    NotRead,
    MayBeGeneral,
    Opening,
    Label,
    Skill,
    Places,
    Passing,
    Details,
    NoSubject,
}

/// What the scope of an entry depends on besides its words.
pub struct Surroundings<'a> {
    settings: &'a Settings,
    /// In lower case.
    skill_names: HashSet<String>,
}

impl<'a> Surroundings<'a> {
    pub fn of(home: &Home, settings: &'a Settings) -> Self {
        Self { settings, skill_names: home.library().iter().map(|skill| fold(&skill.name)).collect() }
    }

    /// `is_first` for the entry that a file opens with, which tends to say who and where the user is.
    pub fn scope(&self, note: &Note, is_first: bool, is_hidden: bool) -> Scope {
        if is_hidden {
            // In the notes file, nothing would keep it from the agent.
            return Scope::Unsure(Reason::Hidden);
        }
        if pointer::points(self.settings, note.text) {
            return Scope::Always(Reason::Pointer);
        }
        if note.text.is_empty() {
            return Scope::Unsure(Reason::NotRead);
        }
        let has_label = label(note.text).is_some_and(|(label, _)| names_subject(note, label));
        let sentences: Vec<Sentence> = note.sentences.iter().map(|span| Sentence::new(note, span)).collect();
        let needed = sentences.iter().find_map(|sentence| sentence.why_needed(note.about_user, has_label));
        if let Some(reason) = needed.or_else(|| needed_by_label(note, is_first)) {
            return Scope::Always(reason);
        }

        // The signs above are not known in other languages, so there only what is plainly configuration moves.
        if !is_english_or_chinese(note.text) && places(note, &(0..note.text.len())) < 2 {
            return Scope::Unsure(Reason::NotRead);
        }
        let (subject, ties) = self.ties(note, has_label);
        let doubts = sentences.iter().map(|sentence| sentence.generality(note.about_user, has_label));
        let weight = ties - doubts.fold(0.0, f32::max) - if has_general_label(note) { 1.0 } else { 0.0 };
        let least = if note.about_user { LEAST_IN_USER } else { LEAST_IN_MEMORY };
        let Some(reason) = subject.filter(|_| weight >= least) else {
            let is_doubted = note.about_user || weight < LEAST_UNDOUBTED;
            return Scope::Unsure(if is_doubted { Reason::MayBeGeneral } else { Reason::NoSubject });
        };
        let as_opening = if is_first && reason != Reason::Places { weight - 3.0 } else { weight };
        if as_opening >= least { Scope::Situational(reason, as_opening) } else { Scope::Unsure(Reason::Opening) }
    }

    /// The chief thing that ties the entry to one subject, and the weight of them all.
    fn ties(&self, note: &Note, has_label: bool) -> (Option<Reason>, f32) {
        let mut tokens = note.lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
        // A skill may be called "plan".
        let names_skill = tokens.any(|token| token.contains(['-', '_']) && self.skill_names.contains(token));
        let is_technical = |sentence: &Range<usize>| Sentence::new(note, sentence).is_technical;
        // An address in a corner of an entry ties only that corner.
        let spread = if has_label { 1.0 } else { note.share(is_technical) };
        let code = note.literals.iter().filter(|literal| literal.kind == Kind::Code).count();
        let located = (2 * places(note, &(0..note.text.len())) + code).min(6) as f32 * spread;
        let signs = [
            (Reason::Places, located),
            (Reason::Skill, if names_skill { 2.5 } else { 0.0 }),
            (Reason::Passing, if stale(note).is_some() { 2.0 } else { 0.0 }),
            (Reason::Label, if has_label { 1.5 } else { 0.0 }),
            (Reason::Details, details(note) + if opens_with_case(note) { 1.0 } else { 0.0 }),
        ];
        let has_subject = signs.iter().any(|(reason, weight)| *reason != Reason::Details && *weight > 0.0)
            || names(note).next().is_some()
            || note.claims.iter().flat_map(|claim| claim.values()).filter(|it| !it.is_time_of_day()).count()
                >= LEAST_NUMBERS;
        let chief = signs.iter().find(|(_, weight)| *weight >= 1.5).or(signs.iter().find(|(_, weight)| *weight > 0.0));
        (chief.filter(|_| has_subject).map(|(reason, _)| *reason), signs.iter().map(|(_, weight)| weight).sum())
    }
}

fn names_subject(note: &Note, label: &str) -> bool {
    let has_name = || names(note).any(|name| label.contains(note.written(name)));
    let is_quality = !label.contains(' ') && QUALITY.iter().any(|ending| label.ends_with(ending));
    // "Quiet hours 22:00-07:00" says when, and not about what.
    let lower = fold(label);
    let is_time = quantities(&lower, &words(&lower)).iter().any(Quantity::is_time_of_day);
    !is_general(label)
        && (!is_time || has_name())
        && (!note.about_user || has_name() || !(is_quality || WAY.any(&fold(label))))
}

/// The names of particular things: not of a language or a system, nor a word in capitals for emphasis.
fn names<'a>(note: &'a Note) -> impl Iterator<Item = &'a Range<usize>> {
    let is_particular = |name: &str| {
        name.len() > 2
            && words(name).iter().any(|word| word.meaningful)
            && !is_general(name)
            && ![MANNER, SYSTEM, Cues("agent|assistant")].iter().any(|cues| cues.any(name))
    };
    let names = note.literals.iter().filter(|literal| literal.kind == Kind::Name).map(|literal| &literal.span);
    let is_weekday =
        |name: &Range<usize>| note.claims.iter().flat_map(|claim| claim.values()).any(|day| day.span == *name);
    let is_language = |name: &Range<usize>| {
        note.at(&(0..name.start)).ends_with(" in ") && LANGUAGE.iter().any(|ending| note.at(name).ends_with(ending))
    };
    names.filter(move |name| is_particular(note.at(name)) && !is_weekday(name) && !is_language(name))
}

/// The weight of the entry's names and numbers. A name in the first clause is likely to be its subject.
fn details(note: &Note) -> f32 {
    let distinct = names(note).map(|name| note.at(name)).collect::<HashSet<_>>().len();
    let values = note.claims.iter().flat_map(|claim| claim.values()).count();
    let opening = note.claims.first().map_or(0, |claim| claim.span.end);
    // "Uses Vim" describes the user, and "Uses Vim for prose" one of their tasks.
    let is_bound = !note.about_user || is_chinese(note.text) || BINDS.any(note.at(&(0..opening)));
    let leads = is_bound && names(note).any(|name| name.start < opening);
    let weight = (0.5 * distinct as f32).min(2.0) + (0.4 * values as f32).min(1.6);
    match (leads, note.about_user) {
        (true, _) => weight + 0.7,
        // Without a subject they are as likely to describe the user: their hours, their tools.
        (false, true) => weight.min(1.0),
        (false, false) => weight,
    }
}

/// "When she asks about …", "…时，".
fn opens_with_case(note: &Note) -> bool {
    let clause = note.lower.split([',', '，', '。']).next().unwrap_or_default();
    CASE.opening(clause).is_some() || clause.ends_with('时')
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
            Reason::Identity => msg!("memory-scope-identity", "says who the user is"),
            Reason::Conversation => msg!("memory-scope-conversation", "is about language, tone or format"),
            Reason::Approval => msg!("memory-scope-approval", "has a rule about safety or approval"),
            Reason::Persona => msg!("memory-scope-persona", "says who the agent is"),
            Reason::Machine => msg!("memory-scope-machine", "is about the agent's machine"),
            Reason::Hidden => msg!("memory-scope-hidden", "Hermes hides it from the agent"),
            Reason::NotRead => msg!("memory-scope-not-read", "is too long to judge, or not in English or Chinese"),
            Reason::MayBeGeneral => msg!("memory-scope-may-be-general", "may apply to any conversation"),
            Reason::Opening => msg!("memory-scope-opening", "opens the file, where the background usually is"),
            Reason::Label => msg!("memory-scope-label", "opens with its topic"),
            Reason::Skill => msg!("memory-scope-skill", "names a skill"),
            Reason::Places => msg!("memory-scope-places", "has paths, addresses or IDs"),
            Reason::Passing => msg!("memory-scope-passing", "is about one occasion"),
            Reason::Details => msg!("memory-scope-details", "has particular names or numbers"),
            Reason::NoSubject => msg!("memory-scope-no-subject", "has too little to tie it to one subject"),
        }
    }
}
