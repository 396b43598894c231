//! `cron-audit why`: a briefing names the jobs of all profiles, so a job is looked for in each.

use crate::base::chat;
use crate::base::error::Result;
use crate::cron::why;
use crate::hermes::{Home, locate};
use crate::job::{Context, Exit};
use crate::registry;
use crate::run::by_hand::Command;
use crate::run::own_chat;

pub fn run(command: Command<'_>, job: &str) -> Result<Exit> {
    let common = command.common;
    let usual = common.location()?;
    let mut homes = Vec::new();
    if common.all_profiles || (common.profile.is_none() && !why::has_job(&Home::new(usual.clone()), job)) {
        homes = locate::all(common.home.as_deref())?;
        homes.retain(|home| why::has_job(&Home::new(home.clone()), job));
    }
    if chat::is_relayed() {
        homes = own_chat::shared_with(&usual, homes);
    }
    if homes.is_empty() {
        homes.push(usual);
    }
    Ok(command.each_home(homes, |home, settings| {
        why::answer(
            Context { home, settings, now: command.clock.now },
            job,
            &registry::job_names(),
            common.json_language(),
        )
    }))
}
