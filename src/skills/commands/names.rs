//! Finds the skill or the archive that a person names.

use std::cmp::Reverse;

use crate::base::error::{Error, Result};
use crate::base::text::{self, operand};
use crate::hermes::Home;
use crate::hermes::archive::Archived;
use crate::hermes::library::Skill;
use crate::messages::{Message, msg};
use crate::skills::curator::archive_log::ArchiveLog;

/// The live skills that `wanted` names; more than one only where they share a name.
fn all_named<'a>(home: &'a Home, wanted: &str) -> Result<Vec<&'a Skill>> {
    let tests: [&dyn Fn(&Skill) -> bool; 3] =
        [&|skill| skill.name == wanted, &|skill| skill.key == wanted, &|skill| skill.answers_to(wanted)];
    for fits in tests {
        let found: Vec<_> = home.library().iter().filter(|skill| fits(skill)).collect();
        if !found.is_empty() {
            return Ok(found);
        }
    }
    if home.archives().is_ok_and(|all| all.iter().any(|archived| archived.name == wanted && !archived.empty)) {
        return Err(Error::new(msg!("commands-is-archived", "{$wanted} is archived", wanted))
            .hint_command(home.command(&format!("curator-ctl restore {}", operand(wanted)))));
    }
    let known = home.library().iter().map(|skill| skill.name.as_str());
    Err(Error::new(msg!("commands-no-skill", "there is no skill named {$wanted}", wanted)).hint(suggestion(
        home,
        wanted,
        known,
        "curator-ctl list",
    )))
}

/// The one live skill that `wanted` names.
pub fn named<'a>(home: &'a Home, wanted: &str) -> Result<&'a Skill> {
    let found = all_named(home, wanted)?;
    if let [skill] = found[..] {
        return Ok(skill);
    }
    let paths: Vec<_> = found.iter().map(|skill| format!("skills/{}", skill.key)).collect();
    let paths = Message::some_of(&paths, 5);
    Err(Error::new(msg!("commands-ambiguous-name", "{$wanted} could be any of {$paths}", wanted, paths))
        .hint(msg!("commands-name-by-path", "name it by one of those paths")))
}

/// For a change to usage records. They go by name, so one skill of each name will do.
pub fn one_of_each_name<'a>(home: &'a Home, names: &[String]) -> Result<Vec<&'a Skill>> {
    let mut skills = Vec::new();
    for name in names {
        skills.extend(all_named(home, name)?);
    }
    skills.sort_by_key(|skill| &skill.name);
    skills.dedup_by_key(|skill| &skill.name);
    Ok(skills)
}

/// The archives that `wanted` names, newest first: by the skill's name, else by a folder's.
pub fn archives_named<'a>(home: &'a Home, log: &ArchiveLog, wanted: &str) -> Result<Vec<&'a Archived>> {
    let all: Vec<_> = home.archives()?.iter().filter(|archived| !archived.empty).collect();
    let mut found: Vec<_> = all.iter().copied().filter(|archived| archived.name == wanted).collect();
    if found.is_empty() {
        found.extend(all.iter().filter(|it| it.folder == wanted || (!wanted.is_empty() && it.dir.ends_with(wanted))));
    }
    if found.is_empty() {
        let known = all.iter().map(|archived| archived.name.as_str());
        return Err(Error::new(msg!("commands-no-archive", "there is no archived skill named {$wanted}", wanted))
            .hint(suggestion(home, wanted, known, "curator-ctl list-archived")));
    }
    found.sort_by_key(|archived| Reverse(log.when(home, archived).0));
    Ok(found)
}

/// A near name is suggested and never acted on: `git` is not `git-helpers`.
fn suggestion<'a>(home: &Home, wanted: &str, known: impl Iterator<Item = &'a str>, lister: &str) -> Message {
    match text::nearest(wanted, known) {
        Some(near) => msg!("commands-did-you-mean", "did you mean {$near}?", near),
        None => Message::text(home.command(lister)),
    }
}
