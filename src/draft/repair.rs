//! `curator-ctl repair`: the fixes of what `curator-ctl verify` finds, as one change.

use super::propose_fixes;
use crate::base::error::Result;
use crate::job::silence::Silence;
use crate::job::{Context, Proposal};
use crate::messages::msg;
use crate::skills::commands::verify::repairable;

pub fn repair(cx: Context<'_>) -> Result<Proposal> {
    let mut faults = repairable::find(cx)?;
    let silence = Silence::of(cx)?;
    faults.retain(|fault| repairable::is_repairable(cx.home, fault) && !silence.hides(fault));
    if faults.is_empty() {
        return Ok(Proposal::nothing_to_do(msg!("commands-nothing-to-repair", "Nothing to repair.")));
    }
    let mut proposal = propose_fixes(cx, &Vec::from_iter(&faults))?;
    proposal.plan.title = msg!("commands-repair-title", "repair");
    Ok(Proposal { asks: true, ..proposal })
}
