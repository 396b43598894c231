//! Judges entries by their words alone: no model, and no list of subjects.
//!
//! A false "delete this" costs more than a missed one, so every doubt is settled for the entry.

mod conflict;
mod coverage;
mod duplicate;
mod excerpt;
mod note;
mod overlay;
mod pointer;
mod repeat;
mod scope;
mod shortlist;
mod signs;
mod source;
mod stale;

use rayon::prelude::*;

pub use self::conflict::conflicts;
pub use self::coverage::Coverage;
pub use self::duplicate::{Likeness, duplicates};
pub use self::note::Note;
pub use self::pointer::pointers;
pub use self::repeat::repeats;
pub use self::scope::{Reason, Scope, scope};
use self::shortlist::Index;
use self::source::Source;
pub use self::source::dependable;
use crate::base::secrets;
use crate::hermes::Home;
use crate::hermes::library::Skill;
use crate::hermes::memory::{Entry, Place, Target};
use crate::hermes::threat::{self, Trigger};
use crate::language::words::{fold, mentions};
use crate::messages::Message;
use crate::settings::{Memory, Settings};

/// Comparing costs more than linear time, so it is bounded: by the bytes of an entry, and by the
/// entries and bytes of a file. All three are far past what fits Hermes's limits.
const LONGEST: usize = 6_000;
const MOST_ENTRIES: usize = 500;
const MOST_BYTES: usize = 200_000;

/// An entry, and what has been worked out about it.
pub struct Judged<'a> {
    pub place: Place,
    pub entry: &'a Entry,
    /// Empty if the entry is past the bounds of comparison.
    pub note: Note<'a>,
    /// Why Hermes hides it from the agent.
    pub hidden_for: Option<Trigger>,
    pub secret: Option<secrets::Kind>,
    pub scope: Scope,
    pub verdict: Option<Verdict>,
}

/// Why an entry need not be in memory as it is. These exclude one another.
#[derive(Clone, Debug)]
pub enum Verdict {
    Covered(Coverage),
    PartlyCovered(Coverage),
    Duplicate {
        of: Place,
        likeness: Likeness,
    },
    /// With the sign that shows it.
    Stale(Message),
    Config,
    /// With the number of steps.
    Procedure(usize),
}

pub fn judge<'a>(home: &Home, settings: &Settings, entries: &[(Place, &'a Entry)]) -> Vec<Judged<'a>> {
    if entries.is_empty() {
        return Vec::new();
    }
    let read = |(&(place, entry), text): (&(Place, &'a Entry), &'a str)| {
        let note = Note::new(text, place.target == Target::User);
        let hidden_for = threat::trigger(&entry.text, home.version());
        let scope = scope(settings, &note, place.number == 1, hidden_for.is_some());
        let secret = secrets::find_all(&entry.text).first().map(|secret| secret.kind);
        Judged { place, entry, note, hidden_for, secret, scope, verdict: None }
    };
    let mut judged: Vec<Judged> = entries.par_iter().zip(comparable(entries)).map(read).collect();

    let skills = dependable(home);
    let sources = Source::of(&skills, source::is_prose);
    let notes: Vec<&Note> = judged.iter().map(|entry| &entry.note).collect();
    let is_hidden = |number: usize| judged.get(number).is_some_and(|entry| entry.hidden_for.is_some());
    let (index, duplicates) =
        rayon::join(|| Index::build(&notes, &sources), || duplicate::duplicates(&notes, is_hidden));

    judged.par_iter_mut().zip(duplicates).for_each(|(judged, duplicate)| {
        if judged.scope == Scope::Always(Reason::Pointer) {
            return;
        }
        let duplicate = duplicate
            .and_then(|found| Some(Verdict::Duplicate { of: entries.get(found.of)?.0, likeness: found.likeness }));
        judged.verdict = duplicate
            .or_else(|| configured(&judged.entry.text, &settings.memory, &skills))
            .or_else(|| inferred(judged, || coverage::coverage(&judged.note, &sources, &index)));
    });
    judged
}

/// Each entry's text, or none where it is past the bounds.
fn comparable<'a>(entries: &[(Place, &'a Entry)]) -> Vec<&'a str> {
    let (mut texts, mut bytes) = (Vec::new(), 0);
    for (place, entry) in entries {
        if place.number == 1 {
            bytes = 0;
        }
        let is_within = is_within_bounds(&entry.text, place.number, &mut bytes);
        texts.push(if is_within { entry.text.as_str() } else { "" });
    }
    texts
}

/// Whether a file's entry of this `number` is compared. `bytes` adds up the entries so far.
pub fn is_within_bounds(entry: &str, number: usize, bytes: &mut usize) -> bool {
    *bytes += entry.len().min(LONGEST);
    entry.len() <= LONGEST && number <= MOST_ENTRIES && *bytes <= MOST_BYTES
}

/// What the user's own keywords and patterns say. Secondary keywords only choose between skills.
fn configured(text: &str, settings: &Memory, skills: &[&Skill]) -> Option<Verdict> {
    let folded = if settings.keywords.is_empty() { String::new() } else { fold(text) };
    let has = |word: &&String| mentions(&folded, &fold(word));
    let marked = settings.keywords.iter().rev().filter_map(|keywords| {
        let keyword = keywords.primary.iter().find(has)?;
        let skill = skills.iter().find(|skill| skill.answers_to(&keywords.skill))?;
        Some((keywords.primary.iter().chain(&keywords.secondary).filter(has).count(), skill, keyword))
    });
    if let Some((_, skill, keyword)) = marked.max_by_key(|(hits, ..)| *hits) {
        return Some(Verdict::Covered(Coverage::on_trust(skill, Some(keyword))));
    }
    let matching = settings.stale_patterns.iter().find(|own| own.pattern.is_match(text))?;
    Some(Verdict::Stale(Message::text(&matching.label)))
}

/// The one reason, if any, for which the entry need not be in memory as it is.
fn inferred(judged: &Judged, coverage: impl FnOnce() -> Option<Coverage>) -> Option<Verdict> {
    let note = &judged.note;
    let has_secret = judged.secret.is_some();
    let is_needed = matches!(judged.scope, Scope::Always(_)) || note.about_user;
    // A skill is not always loaded, so it replaces no standing rule, and nothing that is known of the user.
    let coverage = if is_needed || judged.hidden_for.is_some() { None } else { coverage() };
    let is_reference = matches!(judged.scope, Scope::Situational(..) | Scope::Unsure(Reason::Opening));
    match (coverage, stale::stale(note)) {
        (Some(coverage), _) if coverage.missing.is_empty() => Some(Verdict::Covered(coverage)),
        (_, Some(sign)) => Some(Verdict::Stale(sign)),
        _ if is_reference && note.places() > 1 && !has_secret => Some(Verdict::Config),
        // Quoting what the skill lacks could part a secret from the words that give it away.
        (Some(_), None) if has_secret => None,
        (Some(coverage), None) => Some(Verdict::PartlyCovered(coverage)),
        (None, None) if is_needed => None,
        (None, None) => signs::steps(note).map(Verdict::Procedure),
    }
}
