//! `archive`.

use super::names::named;
use crate::base::error::{Error, Result};
use crate::base::text::{operand, slashed};
use crate::change::Plan;
use crate::hermes::library::Skill;
use crate::hermes::origin::Origin;
use crate::job::{Context, Proposal};
use crate::messages::{Message, msg};
use crate::skills::curator::archive_log::{Actor, ArchiveLog};
use crate::skills::curator::archiving;
use crate::skills::curator::holds::{self, Hold, Holds};

pub fn propose(cx: Context<'_>, names: &[String], absorbed_into: Option<&str>, force: bool) -> Result<Proposal> {
    let home = cx.home;
    home.config()?;
    let mut skills = names.iter().map(|name| named(home, name)).collect::<Result<Vec<_>>>()?;
    skills.sort_by_key(|skill| &skill.dir);
    skills.dedup_by_key(|skill| &skill.dir);
    let holds = Holds::new(cx)?;
    for skill in &skills {
        check(cx, &holds, skill, force)?;
        for inner in holds::inside(home, skill) {
            check(cx, &holds, inner, force)?;
            if !force && !skills.iter().any(|named| named.dir == inner.dir) {
                let reason = msg!("commands-holds-skill", "its folder holds the skill {$inner}", inner = &inner.name);
                return Err(refusal(skill, reason).hint(msg!("commands-force-both", "add --force to archive both")));
            }
        }
    }
    let successor = absorbed_into.map(|name| named(home, name)).transpose()?;
    if successor.is_some_and(|successor| skills.iter().any(|skill| successor.dir.starts_with(&skill.dir))) {
        return Err(Error::new(msg!("commands-successor-goes", "--absorbed-into must name a skill that stays")));
    }

    let plan = Plan::new(msg!("commands-archive-title", "archive {$names}", names = names.join(" ")));
    let mut proposal = Proposal { plan, ..Proposal::default() };
    let leaving = Vec::from_iter(skills.iter().map(|&skill| (skill, successor.map(|it| it.name.as_str()))));
    let mut log = ArchiveLog::load(home)?;
    let places = archiving::archive(cx, &mut proposal.plan, &mut log, &leaving, Actor::User)?;
    log.save(&mut proposal.plan)?;
    for (skill, place) in skills.iter().zip(&places) {
        let name = &skill.name;
        let place = &slashed(place);
        proposal.preview.push(msg!("commands-would-archive", "Would archive {$name} to {$place}", name, place));
        proposal.done.push(msg!("commands-archived", "Archived {$name} to {$place}", name, place));
    }
    Ok(proposal)
}

fn refusal(skill: &Skill, reason: Message) -> Error {
    Error::new(msg!("commands-not-archived", "{$name} was not archived: {$reason}", name = &skill.name, reason))
}

fn check(cx: Context<'_>, holds: &Holds<'_>, skill: &Skill, force: bool) -> Result<()> {
    let home = cx.home;
    let activity = home.usage()?.activity(skill);
    let disable =
        msg!("commands-disable-instead", "to keep it out of the prompt, add it to skills.disabled in config.yaml");
    if let Some(hold) = holds.immovable(skill) {
        return Err(refusal(skill, hold.message()).hint(disable));
    }
    if home.origin(skill)? == Origin::Hub {
        return Err(refusal(skill, msg!("commands-from-hub", "it was installed from the hub"))
            .hint_command(home.hermes_command(&format!("skills uninstall {}", operand(&skill.name)))));
    }
    if skill.name == "plan" && home.origin(skill)? == Origin::Bundled {
        return Err(refusal(skill, msg!("commands-hermes-needs-it", "Hermes needs it")).hint(disable));
    }
    if activity.pinned {
        return Err(refusal(skill, msg!("commands-is-pinned", "it is pinned"))
            .hint_command(home.command(&format!("curator-ctl unpin {}", operand(&skill.name)))));
    }
    if force {
        return Ok(());
    }
    let reason = match holds.needed(skill) {
        Some(hold) => hold.message(),
        None if activity.locked => Hold::Locked.message(),
        None => return Ok(()),
    };
    Err(refusal(skill, reason).hint(msg!("commands-force-archive", "add --force to archive it all the same")))
}
