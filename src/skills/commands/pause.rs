//! `pause` and `resume`.

use serde_json::json;

use crate::base::error::Result;
use crate::change::Plan;
use crate::hermes::curator_state::CuratorState;
use crate::job::{Context, Proposal};
use crate::messages::msg;

pub fn pause(cx: Context<'_>) -> Result<Proposal> {
    if CuratorState::read(&cx.home.root)?.paused() {
        return Ok(Proposal::nothing_to_do(msg!("commands-already-paused", "The curator is already paused.")));
    }
    let mut plan = Plan::new(msg!("commands-pause-title", "pause the curator"));
    plan.set_curator_state(json!({"paused": true}));
    plan.action("pause", "curator");
    Ok(Proposal {
        plan,
        preview: msg!("commands-would-pause", "Would pause the curator, Hermes's and ours").into(),
        done: msg!("commands-paused", "Paused the curator, Hermes's and ours").into(),
        ..Proposal::default()
    })
}

pub fn resume(cx: Context<'_>) -> Result<Proposal> {
    if !CuratorState::read(&cx.home.root)?.paused() {
        return Ok(Proposal::nothing_to_do(msg!("commands-not-paused", "The curator is not paused.")));
    }
    let mut plan = Plan::new(msg!("commands-resume-title", "resume the curator"));
    plan.set_curator_state(json!({"paused": false}));
    plan.action("resume", "curator");
    Ok(Proposal {
        plan,
        preview: msg!("commands-would-resume", "Would resume the curator, Hermes's and ours").into(),
        done: msg!("commands-resumed", "Resumed the curator, Hermes's and ours").into(),
        ..Proposal::default()
    })
}
