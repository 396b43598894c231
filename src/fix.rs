//! Turns the fixes of findings into one change. Every command that applies fixes comes through here.

use crate::base::error::{Error, Result};
use crate::finding::Finding;
use crate::finding::fix::Edit;
use crate::job::{Context, Proposal};
use crate::messages::msg;
use crate::{memory, skills};

/// `findings` must have been made from the home as `cx` has it. One without a fix is an error.
pub fn propose(cx: Context<'_>, findings: &[&Finding]) -> Result<Proposal> {
    let (mut memory_edits, mut skill_edits) = (Vec::new(), Vec::new());
    for &finding in findings {
        match finding.fix.as_ref().map(|fix| &fix.edit) {
            Some(Edit::Memory(edit)) => memory_edits.push((finding, edit)),
            Some(Edit::Skill(edit)) => skill_edits.push((finding, edit)),
            None => return Err(no_fix(finding)),
        }
    }
    let mut proposal = Proposal::default();
    if !memory_edits.is_empty() {
        memory::tidy::plan_fixes(cx, &memory_edits, &mut proposal)?;
    }
    if !skill_edits.is_empty() {
        skills::lint::fix::plan_fixes(cx, &skill_edits, &mut proposal)?;
    }
    Ok(proposal)
}

fn no_fix(finding: &Finding) -> Error {
    let (finding_id, rule) = (finding.short_fingerprint(), finding.rule.id);
    let error = Error::new(msg!("fix-none", "{$finding_id} ({$rule}) has no automatic fix", finding_id, rule));
    Error { hint: finding.hint.clone().map(Box::new), ..error }
}
