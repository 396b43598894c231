//! Judges entries by their words alone: no model, and no list of subjects.
//!
//! A false "delete this" costs more than a missed one, so every doubt is settled for the entry.

mod coverage;
mod duplicate;
mod excerpt;
mod note;
mod overlay;
mod pointer;
mod repeat;
mod shortlist;
mod signs;
mod source;
mod stale;

use std::collections::HashSet;

use rayon::prelude::*;

pub use self::coverage::{Coverage, Quote};
use self::note::Note;
pub use self::repeat::repeats;
use self::shortlist::Index;
use self::source::Source;
pub use self::source::dependable;
use super::verdict::Verdict;
use crate::base::secrets;
use crate::base::text::slashed;
use crate::hermes::library::Skill;
use crate::hermes::memory::{Entry, Place, Target};
use crate::hermes::{Home, threat};
use crate::memory::language::words::{fold, mentions};
use crate::settings::Memory;

/// Comparing costs more than linear time, so it is bounded: by the bytes of an entry, and by the
/// entries and bytes of a file. All three are far past what fits Hermes's limits.
const LONGEST: usize = 6_000;
const MOST_ENTRIES: usize = 500;
const MOST_BYTES: usize = 200_000;
/// With this much of it in a skill, an entry's addresses are better trimmed than moved.
const MOSTLY_COVERED: f32 = 0.5;

/// The verdicts on each of `entries`, and how many were too long or too many to compare.
pub fn judge(home: &Home, settings: &Memory, entries: &[(Place, &Entry)]) -> (Vec<Vec<Verdict>>, usize) {
    if entries.is_empty() {
        return (Vec::new(), 0);
    }
    let notes: Vec<Note> = comparable(entries)
        .into_par_iter()
        .map(|(place, text)| Note::new(text, place.target == Target::User))
        .collect();
    let skills = dependable(home);
    let sources = Source::of(&skills);
    let triggers: Vec<_> = entries.par_iter().map(|(_, entry)| threat::trigger(&entry.text, home.version())).collect();
    let hidden = |number: usize| triggers.get(number).is_some_and(Option::is_some);
    let (index, duplicates) = rayon::join(|| Index::build(&notes, &sources), || duplicate::duplicates(&notes, hidden));
    let names = library_names(home);

    let verdicts = entries.par_iter().zip(&notes).zip(duplicates).zip(&triggers).map(
        |((((_, entry), note), duplicate), trigger)| {
            let duplicate = duplicate
                .and_then(|found| Some(Verdict::Duplicate { of: entries.get(found.of)?.0, verbatim: found.verbatim }));
            let coverage =
                || (!signs::is_standing_rule(note)).then(|| coverage::coverage(note, &sources, &index)).flatten();
            let secret = secrets::find_all(&entry.text).first().map(|secret| Verdict::Secret(secret.kind));
            let redundancy = duplicate
                .or_else(|| configured(&entry.text, settings, &skills))
                .or_else(|| inferred(note, coverage(), secret.is_some(), settings));
            let faults = [trigger.clone().map(Verdict::Blocked), secret, dead_reference(home, note, &names)];
            faults.into_iter().chain([redundancy]).flatten().collect()
        },
    );
    (verdicts.collect(), notes.iter().filter(|note| note.text.is_empty()).count())
}

/// Each entry's text, or none where it is past the bounds.
fn comparable<'a>(entries: &[(Place, &'a Entry)]) -> Vec<(Place, &'a str)> {
    let mut bytes = 0;
    let text = |&(place, entry): &(Place, &'a Entry)| {
        bytes = entry.text.len().min(LONGEST) + if place.number == 1 { 0 } else { bytes };
        let within = entry.text.len() <= LONGEST && place.number <= MOST_ENTRIES && bytes <= MOST_BYTES;
        (place, if within { entry.text.as_str() } else { "" })
    };
    entries.iter().map(text).collect()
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
    let covered = marked
        .max_by_key(|(hits, ..)| *hits)
        .map(|(_, skill, keyword)| Verdict::Covered(Coverage::on_trust(skill, Some(keyword))));
    covered.or_else(|| {
        settings
            .stale_patterns
            .iter()
            .find(|own| own.pattern.is_match(text))
            .map(|own| Verdict::Stale(own.label.clone()))
    })
}

/// The one reason, if any, for which the entry need not be in memory as it is.
fn inferred(note: &Note, coverage: Option<Coverage>, has_secret: bool, settings: &Memory) -> Option<Verdict> {
    // The pointer to the context file has to stay, and a secret belongs in neither place.
    let may_move = || !note.text.replace('\\', "/").contains(&slashed(&settings.context_file)) && !has_secret;
    let share = coverage.as_ref().map_or(0.0, |coverage| coverage.share);
    match (coverage, stale::stale(note)) {
        (Some(coverage), _) if coverage.missing.is_empty() => Some(Verdict::Covered(coverage)),
        (_, Some(sign)) => Some(Verdict::Stale(sign.to_owned())),
        _ if share < MOSTLY_COVERED && signs::is_configuration(note) && may_move() => Some(Verdict::Config),
        // Quoting what the skill lacks could part a secret from the words that give it away.
        (Some(_), None) if has_secret => None,
        (Some(coverage), None) => Some(Verdict::PartlyCovered(coverage)),
        (None, None) => signs::steps(note).map(Verdict::Procedure),
    }
}

/// Every name of a live skill, folded; `None` where part of the library could not be read.
fn library_names(home: &Home) -> Option<HashSet<String>> {
    let names = home.library().iter().flat_map(|skill| [skill.name.as_str(), &skill.folder, skill.category()]);
    (home.library().faults.is_empty() && home.config().is_ok()).then(|| names.map(fold).collect())
}

fn dead_reference(home: &Home, note: &Note, live: &Option<HashSet<String>>) -> Option<Verdict> {
    let live = live.as_ref()?;
    pointer::pointers(note).into_iter().filter(|pointer| !live.contains(pointer.name)).find_map(|pointer| {
        let mut archives = home.archives().unwrap_or_default().iter().filter(|archive| !archive.empty);
        match archives
            .find(|archive| [&archive.name, &archive.folder].iter().any(|name| name.eq_ignore_ascii_case(pointer.name)))
        {
            Some(archive) => Some(Verdict::DeadReference { skill: archive.name.clone(), archived: true }),
            None => pointer.certain.then(|| Verdict::DeadReference { skill: pointer.name.to_owned(), archived: false }),
        }
    })
}
