//! Turns the fixes of findings into one change. Every command that applies fixes comes through here.

use std::collections::HashSet;

use crate::base::error::{Error, Result};
use crate::finding::Finding;
use crate::finding::fix::Op;
use crate::hermes::edit::HermesEdit;
use crate::job::{Context, Proposal};
use crate::messages::msg;
use crate::{ledger, memory, skills};

/// `findings` must have been made from the home as `cx` has it. One without a fix is an error.
pub fn propose(cx: Context<'_>, findings: &[&Finding]) -> Result<Proposal> {
    let (mut memory_edits, mut skill_edits) = (Vec::new(), Vec::new());
    let mut hermes_edits = Vec::new();
    let (mut curator_edits, mut restores, mut ledger_lines) = (Vec::new(), Vec::new(), HashSet::new());
    for &finding in findings {
        let fix = finding.fix.as_ref().or(finding.suggestion.as_ref()).ok_or_else(|| no_fix(finding))?;
        for op in &fix.ops {
            match op {
                Op::Pin { .. } | Op::BringBack { .. } | Op::ResumeCurator => curator_edits.push(op),
                Op::DropLedgerLine { md5 } => drop(ledger_lines.insert(md5.as_str())),
                Op::RestoreMemory { backup, file } => restores.push((backup, file)),
                Op::Hermes { edit } => hermes_edits.push(edit),
                Op::Memory(edit) => memory_edits.push((finding, edit)),
                _ => skill_edits.push((finding, op)),
            }
        }
    }
    let mut proposal = Proposal::default();
    // First, so that the rows which the other fixes add come after the rewritten ledger.
    if !ledger_lines.is_empty() {
        ledger::prune::fix::plan_fixes(cx, &ledger_lines, &mut proposal)?;
    }
    let brought_back = skills::fix::plan_fixes(cx, &curator_edits, &mut proposal)?;
    // What was found about a skill while it was missing, such as a record of no skill, no longer holds.
    skill_edits.retain(|(finding, _)| !brought_back.contains(&finding.subject));
    if !restores.is_empty() {
        memory::backup::restore::plan_fixes(cx, &restores, !memory_edits.is_empty(), &mut proposal)?;
        proposal.postponed.extend(memory_edits.iter().map(|(finding, _)| finding.key.clone()));
    } else if !memory_edits.is_empty() {
        memory::tidy::plan_fixes(cx, &memory_edits, &mut proposal)?;
    }
    if !skill_edits.is_empty() {
        skills::lint::fix::plan_fixes(cx, &skill_edits, &mut proposal)?;
    }
    plan_hermes_edits(&hermes_edits, &mut proposal);
    Ok(proposal)
}

/// Edits of one thing become one, since each run of `hermes` takes a second or two.
fn plan_hermes_edits(edits: &[&HermesEdit], proposal: &mut Proposal) {
    let mut merged: Vec<HermesEdit> = Vec::new();
    for &edit in edits {
        if !merged.iter_mut().any(|earlier| earlier.absorb(edit)) {
            merged.push(edit.clone());
        }
    }
    for edit in merged {
        proposal.preview.push(msg!("fix-hermes-will", "Have Hermes {$edit}.", edit = edit.describe()));
        proposal.done.push(msg!("fix-hermes-did", "Done by Hermes: {$edit}.", edit = edit.describe()));
        for (action, subject) in edit.actions() {
            proposal.plan.action(action, subject);
        }
        proposal.plan.ask_hermes(edit);
    }
}

fn no_fix(finding: &Finding) -> Error {
    let (finding_id, rule) = (finding.short_fingerprint(), finding.rule.id);
    let error = Error::new(msg!("fix-none", "{$finding_id} ({$rule}) has no automatic fix", finding_id, rule));
    Error { hint: finding.hint.clone().map(Box::new), ..error }
}
