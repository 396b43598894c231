//! `curator-ctl`: looking at and changing skills by hand, and undoing. Like a job, each command
//! gives an answer or a plan, and neither prints nor writes.

pub mod archive;
mod layout;
pub mod listing;
mod original_location;
pub mod pending;
pub mod pin;
pub mod purge;
mod records;
pub mod repair;
pub mod restore;
pub mod rollback;
pub mod snapshot;
pub mod snapshot_restore;
pub mod verify;

use crate::base::error::{Error, Result};
use crate::base::text::{self, operand, sanitize};
use crate::change::Plan;
use crate::hermes::Home;
use crate::hermes::library::Skill;
use crate::job::Proposal;

/// The live skills that `wanted` names; more than one only where they share a name.
fn all_named<'a>(home: &'a Home, wanted: &str) -> Result<Vec<&'a Skill>> {
    let ways: [&dyn Fn(&Skill) -> bool; 3] =
        [&|skill| skill.name == wanted, &|skill| skill.key == wanted, &|skill| skill.answers_to(wanted)];
    let found = ways
        .iter()
        .map(|fits| home.library().iter().filter(|skill| fits(skill)).collect::<Vec<_>>())
        .find(|found| !found.is_empty());
    found.ok_or_else(|| {
        if home.archives().is_ok_and(|all| all.iter().any(|archived| archived.name == wanted && !archived.empty)) {
            return Error::new(format!("{wanted} is archived"))
                .hint_command(home.command(&format!("curator-ctl restore {}", operand(wanted))));
        }
        unknown(home, "skill", wanted, home.library().iter().map(|skill| skill.name.as_str()), "curator-ctl list")
    })
}

/// The one live skill that `wanted` names.
fn named<'a>(home: &'a Home, wanted: &str) -> Result<&'a Skill> {
    match all_named(home, wanted)?[..] {
        [skill] => Ok(skill),
        ref several => {
            let paths: Vec<_> = several.iter().map(|skill| format!("skills/{}", skill.key)).collect();
            Err(Error::new(format!("{wanted} could be any of {}", text::some_of(&paths, 5)))
                .hint("name it by one of those paths"))
        }
    }
}

/// A near name is suggested and never acted on: `git` is not `git-helpers`.
fn unknown<'a>(home: &Home, kind: &str, wanted: &str, known: impl Iterator<Item = &'a str>, lister: &str) -> Error {
    let hint =
        text::nearest(wanted, known).map_or_else(|| home.command(lister), |near| format!("did you mean {near}?"));
    Error::new(format!("there is no {kind} named {wanted}")).hint(hint)
}

fn lines<S: AsRef<str>>(lines: impl IntoIterator<Item = S>) -> String {
    lines.into_iter().map(|line| sanitize(line.as_ref()) + "\n").collect()
}

/// A proposal that tells of each of `what` after a verb: `("Would pin", "Pinned")`.
fn proposal(plan: Plan, (would, did): (&str, &str), what: &[String]) -> Proposal {
    let told = |verb| lines(what.iter().map(|what| format!("{verb} {what}")));
    Proposal { plan, preview: told(would).into(), done: told(did).into(), ..Proposal::default() }
}

fn nothing_to_do(why: impl AsRef<str>) -> Result<Proposal> {
    Ok(Proposal { done: lines([why]).into(), ..Proposal::default() })
}
