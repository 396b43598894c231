//! `archive`.

use serde_json::json;

use super::{lines, named, proposal};
use crate::base::error::{Error, Result};
use crate::base::text::{operand, slashed};
use crate::change::Plan;
use crate::hermes::library::Skill;
use crate::hermes::origin::Origin;
use crate::job::{Context, Proposal};
use crate::skills::curator::archive_log::Actor;
use crate::skills::curator::archiving;
use crate::skills::curator::holds::{self, Holds};

pub fn propose(cx: Context<'_>, names: &[String], absorbed_into: Option<&str>, force: bool) -> Result<Proposal> {
    let home = cx.home;
    home.config()?;
    let mut skills = names.iter().map(|name| named(home, name)).collect::<Result<Vec<_>>>()?;
    skills.sort_by_key(|skill| &skill.dir);
    skills.dedup_by_key(|skill| &skill.dir);
    let holds = Holds::new(home)?;
    for skill in &skills {
        check(cx, &holds, skill, force)?;
        for inner in holds::inside(home, skill) {
            check(cx, &holds, inner, force)?;
            if !force && !skills.iter().any(|named| named.dir == inner.dir) {
                return Err(refusal(skill, &format!("its folder holds the skill {}", inner.name))
                    .hint("add --force to archive both"));
            }
        }
    }
    let heir = absorbed_into.map(|name| named(home, name)).transpose()?;
    if heir.is_some_and(|heir| skills.iter().any(|skill| heir.dir.starts_with(&skill.dir))) {
        return Err(Error::new("--absorbed-into must name a skill that stays"));
    }

    let mut plan = Plan::new(format!("archive {}", names.join(" ")));
    let evidence = heir.map_or_else(|| json!({}), |heir| json!({"absorbed_into": heir.name}));
    let places = archiving::archive(cx, &mut plan, &skills, Actor::User, &evidence)?;
    let what: Vec<_> =
        skills.iter().zip(&places).map(|(skill, place)| format!("{} to {}", skill.name, slashed(place))).collect();
    let mut proposal = proposal(plan, ("Would archive", "Archived"), &what);
    if let [skill] = skills[..] {
        proposal.done +=
            &lines([format!("To undo: {}", home.command(&format!("curator-ctl restore {}", operand(&skill.name))))]);
    }
    Ok(proposal)
}

fn refusal(skill: &Skill, reason: &str) -> Error {
    Error::new(format!("{} was not archived: {reason}", skill.name))
}

fn check(cx: Context<'_>, holds: &Holds<'_>, skill: &Skill, force: bool) -> Result<()> {
    let (home, activity) = (cx.home, cx.home.usage()?.activity(skill));
    let disable = "to keep it out of the prompt, add it to skills.disabled in config.yaml";
    if let Some(reason) = holds.immovable(skill) {
        Err(refusal(skill, &reason.message().render()).hint(disable))
    } else if home.origin(skill)? == Origin::Hub {
        Err(refusal(skill, "it was installed from the hub")
            .hint_command(home.hermes_command(&format!("skills uninstall {}", operand(&skill.name)))))
    } else if skill.name == "plan" && home.origin(skill)? == Origin::Bundled {
        Err(refusal(skill, "Hermes needs it").hint(disable))
    } else if activity.pinned {
        Err(refusal(skill, "it is pinned")
            .hint_command(home.command(&format!("curator-ctl unpin {}", operand(&skill.name)))))
    } else {
        let reason = holds
            .needed(skill)
            .or_else(|| activity.locked.then_some(crate::skills::curator::holds::Hold::Locked))
            .filter(|_| !force);
        reason.map_or(Ok(()), |reason| {
            Err(refusal(skill, &reason.message().render()).hint("add --force to archive it all the same"))
        })
    }
}
