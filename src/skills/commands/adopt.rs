//! `adopt`: hands the user's own skills to the curator.

use std::collections::HashSet;

use serde_json::json;

use super::names::one_of_each_name;
use crate::base::error::{Error, Result};
use crate::change::Plan;
use crate::hermes::origin::Origin;
use crate::job::{Context, Proposal};
use crate::messages::{Message, msg};

/// Adopts those that are named, and with `origin` all of that origin.
pub fn adopt(cx: Context<'_>, names: &[String], origin: Option<Origin>) -> Result<Proposal> {
    let Context { home, settings, now } = cx;
    let usage = home.usage()?;
    let provenance = home.provenance()?;
    let plan = Plan::new(msg!("commands-adopt-title", "adopt skills"));
    let mut proposal = Proposal { plan, ..Proposal::default() };
    let of_origin = home.library().iter().filter(|skill| Some(provenance.origin(skill, usage)) == origin);
    let mut adopted = HashSet::new();
    let mut overdue = Vec::new();
    for skill in one_of_each_name(home, names)?.into_iter().chain(of_origin) {
        let name = &skill.name;
        match provenance.origin(skill, usage) {
            Origin::User if adopted.insert(name) => {}
            Origin::User | Origin::Agent => continue,
            other => {
                return Err(Error::new(msg!(
                    "commands-not-yours",
                    "{$name} is a {$origin} skill; only your own can be adopted, so none was",
                    name,
                    origin = other.message()
                )));
            }
        }
        proposal.plan.set_record(usage, name, now, json!({"created_by": "agent"}));
        proposal.plan.action("adopt", name);
        proposal.preview.push(msg!("commands-would-adopt", "Would adopt {$name}", name));
        proposal.done.push(msg!("commands-adopted", "Adopted {$name}", name));
        let activity = usage.activity(skill);
        if !activity.pinned && activity.idle_days(now) >= Some(settings.curator.archive_after_days) {
            overdue.push(name);
        }
    }
    if adopted.is_empty() {
        let why = msg!("commands-nothing-to-adopt", "Nothing to adopt: the curator has them already.");
        return Ok(Proposal::nothing_to_do(why));
    }
    if !overdue.is_empty() {
        let warning = msg!(
            "commands-adopted-overdue",
            "Idle long enough for the next pass to archive, unless pinned: {$names}",
            names = Message::some_of(&overdue, 10)
        );
        proposal.preview.push(warning.clone());
        proposal.done.push(warning);
    }
    Ok(proposal)
}
