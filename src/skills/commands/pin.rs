//! `pin`, `unpin`, `adopt`, `pause` and `resume`.

use serde_json::json;

use super::{all_named, lines, nothing_to_do, proposal};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::change::Plan;
use crate::hermes::curator_state::CuratorState;
use crate::hermes::library::Skill;
use crate::hermes::origin::Origin;
use crate::hermes::{Home, value};
use crate::job::{Context, Proposal};

/// A record is by name, so one skill of each name will do.
fn distinct<'a>(home: &'a Home, names: &[String]) -> Result<Vec<&'a Skill>> {
    let mut skills = names.iter().map(|name| all_named(home, name)).collect::<Result<Vec<_>>>()?.concat();
    skills.sort_by_key(|skill| &skill.name);
    skills.dedup_by_key(|skill| &skill.name);
    Ok(skills)
}

pub fn pin(cx: Context<'_>, names: &[String], pinned: bool) -> Result<Proposal> {
    let (verb, verbs) = if pinned { ("pin", ("Would pin", "Pinned")) } else { ("unpin", ("Would unpin", "Unpinned")) };
    let (usage, mut plan, mut changed) =
        (cx.home.usage()?, Plan::new(format!("{verb} {}", names.join(" "))), Vec::new());
    for skill in distinct(cx.home, names)? {
        // Hermes looks for a pin under the name alone; we honour one under any key.
        let mut keys = if pinned { vec![skill.name.as_str()] } else { usage.keys(skill) };
        keys.retain(|key| usage.record(key).is_some_and(|record| value::truthy(&record["pinned"])) != pinned);
        keys.iter().for_each(|key| plan.set_record(usage, key, cx.now, json!({"pinned": pinned})));
        if !keys.is_empty() {
            plan.action(verb, &skill.name);
            changed.push(skill.name.clone());
        }
    }
    if changed.is_empty() {
        return nothing_to_do(format!("{}: {} pinned", names.join(", "), if pinned { "already" } else { "not" }));
    }
    Ok(proposal(plan, verbs, &changed))
}

/// Hands the user's own skills to the curator: those named, and with `origin` all of that origin.
pub fn adopt(cx: Context<'_>, names: &[String], origin: Option<Origin>) -> Result<Proposal> {
    let Context { home, settings, now } = cx;
    let (usage, provenance, mut plan) = (home.usage()?, home.provenance()?, Plan::new("adopt skills"));
    let of_origin = home.library().iter().filter(|skill| Some(provenance.origin(skill, usage)) == origin);
    let (mut adopted, mut overdue) = (Vec::new(), Vec::new());
    for skill in distinct(home, names)?.into_iter().chain(of_origin) {
        match provenance.origin(skill, usage) {
            Origin::User if !adopted.contains(&skill.name) => {}
            Origin::User | Origin::Agent => continue,
            other => {
                return Err(Error::new(format!(
                    "{} is a {other} skill; only your own can be adopted, so none was",
                    skill.name
                )));
            }
        }
        plan.set_record(usage, &skill.name, now, json!({"created_by": "agent"}));
        plan.action("adopt", &skill.name);
        adopted.push(skill.name.clone());
        let activity = usage.activity(skill);
        overdue.extend(
            (!activity.pinned && activity.idle_days(now) >= Some(settings.curator.archive_after_days))
                .then_some(&skill.name),
        );
    }
    if adopted.is_empty() {
        return nothing_to_do("Nothing to adopt: the curator has them already.");
    }
    let mut proposal = proposal(plan, ("Would adopt", "Adopted"), &adopted);
    if !overdue.is_empty() {
        let warning = lines([format!(
            "Idle long enough for the next pass to archive, unless pinned: {}",
            text::some_of(&overdue, 10)
        )]);
        proposal.preview += &warning;
        proposal.done += &warning;
    }
    Ok(proposal)
}

pub fn pause(cx: Context<'_>, paused: bool) -> Result<Proposal> {
    let (verb, verbs) =
        if paused { ("pause", ("Would pause", "Paused")) } else { ("resume", ("Would resume", "Resumed")) };
    if CuratorState::read(&cx.home.root)?.paused() == paused {
        return nothing_to_do(if paused { "The curator is already paused." } else { "The curator is not paused." });
    }
    let mut plan = Plan::new(format!("{verb} the curator"));
    plan.set_curator_state(json!({"paused": paused}));
    plan.action(verb, "curator");
    Ok(proposal(plan, verbs, &["the curator, Hermes's and ours".into()]))
}
