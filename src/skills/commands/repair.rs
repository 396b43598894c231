//! `repair`.

use serde_json::json;

use super::faults;
pub use super::faults::Repair;
use super::{layout, records};
use crate::base::error::Result;
use crate::base::text::slashed;
use crate::change::{Lock, Plan, SKILLS_STAGING, Step};
use crate::finding::Finding;
use crate::hermes::ledger::{FileRef, Row};
use crate::job::{Context, Proposal};
use crate::messages::{Message, msg};
use crate::skills::curator::archive_log::Actor;

pub fn repair(cx: Context<'_>) -> Result<Proposal> {
    let faults = faults::find(cx)?;
    if faults.is_empty() {
        return Ok(Proposal::nothing_to_do(msg!("commands-nothing-to-repair", "Nothing to repair.")));
    }
    let mut proposal = Proposal {
        plan: Plan::new(msg!("commands-repair-title", "repair")),
        preview: msg!("commands-would-repair", "Would repair:").into(),
        done: msg!("commands-repaired", "Repaired, each with a ledger row:").into(),
        asks: true,
        ..Proposal::default()
    };
    for fault in &faults {
        let step = plan_with_row(cx, &fault.finding, &fault.repair, &mut proposal.plan)?;
        proposal.preview.push_indented(step.clone());
        proposal.done.push_indented(step);
    }
    Ok(proposal)
}

/// Plans one repair with its ledger row, and describes it.
pub fn plan_with_row(cx: Context<'_>, finding: &Finding, repair: &Repair, plan: &mut Plan) -> Result<Message> {
    let mut row = Row::new(Actor::User.name(), "repair", &finding.subject, cx.now);
    row.evidence = json!({"fault": finding.rule.id});
    let step = plan_one(cx, &finding.subject, repair, &mut row, plan)?;
    plan.action("repair", &finding.subject);
    // Like a rollback's, this row is the only way back, so it is written even with the ledger off.
    plan.ledger(&row);
    Ok(step)
}

/// Plans one repair, notes in `row` what is needed to undo it, and describes it.
fn plan_one(cx: Context<'_>, name: &str, repair: &Repair, row: &mut Row, plan: &mut Plan) -> Result<Message> {
    if !matches!(repair, Repair::Discard { .. }) {
        records::note(cx, row, name)?;
    }
    Ok(match repair {
        Repair::Discard { dir, tree, below } => {
            plan.lock(Lock::Skill(name.to_owned()));
            plan.keep_blobs(dir, tree);
            plan.discard(dir, SKILLS_STAGING, Some(tree));
            plan.step(Step::Sweep { path: dir.clone(), below: below.clone() });
            row.before = FileRef::with_modes(tree, &cx.home.path(dir));
            layout::note_deleted(cx.home, row, dir, tree);
            match tree.is_hollow() {
                true => msg!("commands-remove-empty", "remove the empty folder {$dir}", dir = slashed(dir)),
                false => msg!("commands-remove-nested", "remove the nested copy {$dir}", dir = slashed(dir)),
            }
        }
        Repair::MarkLive => {
            records::mark_live(cx, plan, name)?;
            msg!("commands-record-live", "record {$name} as live", name)
        }
        Repair::MarkArchived(at) => {
            records::mark_archived(cx, plan, name, *at)?;
            msg!("commands-record-archived", "record {$name} as archived", name)
        }
        Repair::DropRecord => {
            plan.remove_record(cx.home.usage()?, name);
            msg!("commands-drop-record", "drop the record of {$name}, which has no folder", name)
        }
    })
}
