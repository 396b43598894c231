//! `memory-tidy remove`, `move`, `merge` and `edit`: changes to entries that the user names.

use super::propose;
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::finding::fix::memory::Replacement;
use crate::hermes::library::Skill;
use crate::hermes::memory::{Place, Target};
use crate::hermes::{Home, threat};
use crate::job::{Context, Proposal};
use crate::memory::audit::Audit;
use crate::memory::context::pointer;
use crate::memory::draft::{Action, Change, Draft};
use crate::memory::judge::{Coverage, Verdict, dependable, repeats};
use crate::memory::layout::split_at_marks;
use crate::messages::msg;

const REASON: &str = "by hand";

/// An entry as it was when the user named it. By its text it is found again, even if the numbers have shifted.
pub struct Named {
    target: Target,
    pub text: String,
}

pub enum Request<'a> {
    /// `skill` is one that says the same, where the audit did not see that.
    Remove {
        skill: Option<&'a str>,
    },
    Move {
        heading: Option<&'a str>,
    },
    /// Puts `text`, or else the entries one after another, in the place of the first.
    Merge {
        text: Option<&'a str>,
    },
    /// Rewrites an entry as `text`, or else as what its skill lacks.
    Edit {
        text: Option<&'a str>,
    },
}

pub fn look_up(audit: &Audit<'_>, names: &[String]) -> Result<Vec<Named>> {
    let mut named = Vec::new();
    for name in names {
        let place = audit.locate(name)?;
        if let Some(error) = &audit.home.memory(place.target)?.undecodable {
            return Err(error.clone());
        }
        named.extend(place.entry(audit.home).map(|entry| Named { target: place.target, text: entry.text.clone() }));
    }
    Ok(named)
}

pub fn propose(cx: Context<'_>, audit: &Audit<'_>, named: &[Named], request: Request<'_>) -> Result<Proposal> {
    let mut places = Vec::new();
    for Named { target, text } in named {
        let found = audit.entries.iter().find(|(place, entry)| place.target == *target && entry.text == *text);
        let Some(&(place, _)) = found else {
            return Err(
                audit.unknown(msg!("memory-entry-changed", "the entry has just been changed; nothing was done"))
            );
        };
        if !places.contains(&place) {
            places.push(place);
        }
    }
    let mut draft = Draft::new(cx.home, cx.settings);
    match request {
        Request::Remove { skill } => remove(&mut draft, audit, &places, skill)?,
        Request::Move { heading } => {
            let topic = heading.map(topic).transpose()?;
            for &place in &places {
                refuse_pointer(&draft, place)?;
                draft.move_entry(place, topic.as_deref(), REASON);
            }
        }
        Request::Merge { text } => merge(&mut draft, &places, text)?,
        Request::Edit { text } => places.iter().try_for_each(|&place| edit(&mut draft, audit, place, text))?,
    }
    propose::proposal(&draft, cx.now)
}

pub(super) fn refuse_pointer(draft: &Draft<'_>, place: Place) -> Result<()> {
    if !pointer::is_ours(draft.settings, draft.text(place)) {
        return Ok(());
    }
    let fault = msg!(
        "memory-move-pointer",
        "{$place} is the pointer to the notes file, so it stays",
        place = place.to_string()
    );
    Err(Error::new(fault).hint_command(draft.home.command("memory-audit --entries")))
}

/// The user's words as a heading.
pub(super) fn topic(text: &str) -> Result<String> {
    let topic = text.trim().trim_start_matches('#').split_whitespace().collect::<Vec<_>>().join(" ");
    if topic.is_empty() {
        let hint = msg!("memory-topic-empty-hint", "name one, or leave it out to have one chosen");
        return Err(Error::new(msg!("memory-topic-empty", "the topic is empty")).hint(hint));
    }
    Ok(topic)
}

/// What says all or part of the entry at `place`, even if the user has silenced that finding.
pub(super) fn replacement(audit: &Audit<'_>, place: Place) -> Option<Replacement> {
    match audit.judged_at(place)?.verdict.as_ref()? {
        Verdict::Covered(coverage) | Verdict::PartlyCovered(coverage) => Some(coverage.replacement()),
        Verdict::Duplicate { of, .. } => Some(Replacement::Entry(*of)),
        _ => None,
    }
}

pub(super) fn dependable_skill<'a>(home: &'a Home, name: &str) -> Result<&'a Skill> {
    dependable(home).into_iter().find(|skill| skill.answers_to(name)).ok_or_else(|| {
        Error::new(msg!(
            "memory-skill-undependable",
            "no skill called {$name} can be relied on: it is missing, disabled, ambiguous or stale",
            name
        ))
        .hint(msg!("memory-skill-undependable-hint", "check the name, or name no skill"))
    })
}

fn remove(draft: &mut Draft<'_>, audit: &Audit<'_>, places: &[Place], skill: Option<&str>) -> Result<()> {
    for item in audit.open() {
        let (Some(place), Some(keeper)) = (item.place, item.edit().and_then(|edit| edit.keeper())) else { continue };
        if places.contains(&place) && places.contains(&keeper) {
            let fault = msg!(
                "memory-removing-both",
                "{$place} and {$keeper} say the same, so removing both would lose it",
                place = place.to_string(),
                keeper = keeper.to_string()
            );
            let hint =
                msg!("memory-removing-both-hint", "name only one; if neither is wanted, remove the other afterwards");
            return Err(Error::new(fault).hint(hint));
        }
    }
    let skill = skill.map(|name| dependable_skill(draft.home, name)).transpose()?;
    let named = skill.map(|skill| Coverage::on_trust(skill, None).replacement());
    for &place in places {
        let replaced_by = named.clone().or_else(|| replacement(audit, place));
        draft.change(place, Change { replaced_by, ..Change::new(Action::Remove, REASON) });
    }
    Ok(())
}

fn merge(draft: &mut Draft<'_>, places: &[Place], text: Option<&str>) -> Result<()> {
    let [first, others @ ..] = places else { return Ok(()) };
    if others.is_empty() {
        let fault = msg!("memory-merge-one", "both names stand for {$place}", place = first.to_string());
        return Err(Error::new(fault).hint(msg!("memory-merge-one-hint", "name two different entries")));
    }
    let mut parts: Vec<&str> = Vec::new();
    for entry in places.iter().map(|&place| draft.text(place)) {
        if !parts.iter().any(|part| repeats(part, entry)) {
            parts.retain(|part| !repeats(entry, part));
            parts.push(entry);
        }
    }
    let becomes = new_entries(draft.home, *first, text.unwrap_or(&parts.join("\n")))?;
    draft.change(*first, Change { becomes, ..Change::new(Action::Merge, REASON) });
    others.iter().for_each(|&place| draft.change(place, Change::new(Action::Merge, REASON)));
    Ok(())
}

fn edit(draft: &mut Draft<'_>, audit: &Audit<'_>, place: Place, text: Option<&str>) -> Result<()> {
    let coverage = match audit.judged_at(place).and_then(|judged| judged.verdict.as_ref()) {
        Some(Verdict::Covered(coverage) | Verdict::PartlyCovered(coverage)) => Some(coverage),
        _ => None,
    };
    let remainder = coverage.map(|coverage| coverage.remainder.as_str()).filter(|remainder| !remainder.is_empty());
    let Some(text) = text.or(remainder) else {
        let fault = msg!(
            "memory-no-remainder",
            "{$place} is not partly covered, so it has no remainder",
            place = place.to_string()
        );
        return Err(Error::new(fault).hint(msg!("memory-no-remainder-hint", "give the new text instead")));
    };
    let (becomes, replaced_by) = (new_entries(draft.home, place, text)?, coverage.map(Coverage::replacement));
    draft.change(place, Change { becomes, replaced_by, ..Change::new(Action::Edit, REASON) });
    Ok(())
}

/// The user's words as entries that Hermes will show to the agent.
pub(super) fn new_entries(home: &Home, place: Place, text: &str) -> Result<Vec<String>> {
    let entries = split_at_marks(&read::universal_newlines(text.to_owned()));
    if entries.is_empty() {
        let error = Error::new(msg!("memory-text-empty", "the new text is empty"));
        return Err(error.hint_command(home.command(&format!("memory-tidy remove {place}"))));
    }
    if let Some(trigger) = entries.iter().find_map(|entry| threat::trigger(entry, home.version())) {
        let fault = msg!(
            "memory-text-blocked",
            "Hermes would hide the new text from the agent, for {$trigger}",
            trigger = trigger.message()
        );
        return Err(Error::new(fault).hint(msg!("memory-text-blocked-hint", "reword it")));
    }
    Ok(entries)
}
