//! Takes lines that are not rows out of the ledger, and keeps them with the rows that were dropped.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use super::retention::RowDecision;
use super::rewrite::{DecidedLedger, rewrite};
use crate::base::error::Result;
use crate::base::text;
use crate::hermes::ledger::{FILE, Lines};
use crate::job::{Context, Proposal};
use crate::ledger::dropped::HISTORY;
use crate::messages::msg;

/// `unwanted` has the MD5 of each line, less the space around it.
pub fn plan_fixes(cx: Context<'_>, unwanted: &HashSet<&str>, proposal: &mut Proposal) -> Result<()> {
    let mut decisions = Vec::new();
    let mut hasher = Sha256::new();
    let mut length = 0;
    for line in Lines::open(&cx.home.path(FILE), 0)? {
        let bytes = line?.bytes;
        let goes = unwanted.contains(text::md5(bytes.trim_ascii()).as_str());
        decisions.push(if goes { RowDecision::Dropped } else { RowDecision::Kept });
        hasher.update(&bytes);
        length += bytes.len() as u64;
    }
    let decided = DecidedLedger { path: cx.home.path(FILE), length, decisions: decisions.into() };
    let lines = decided.count(RowDecision::Dropped);
    rewrite(cx, &decided, hex::encode(hasher.finalize()), &mut proposal.plan)?;
    proposal.plan.action("drop", crate::ledger::count_rows(lines).render());
    proposal.preview.push(msg!(
        "ledger-will-take-out",
        "Move {$lines} unreadable {$lines ->\n[one] line\n*[other] lines\n} from the ledger to {$folder}.",
        lines,
        folder = HISTORY
    ));
    proposal.done.push(msg!(
        "ledger-took-out",
        "Moved {$lines} unreadable {$lines ->\n[one] line\n*[other] lines\n} from the ledger to {$folder}.",
        lines,
        folder = HISTORY
    ));
    Ok(())
}
