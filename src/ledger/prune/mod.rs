//! `ledger-prune`: bounds the ledger and its blobs.
//!
//! Some Hermes versions append without a lock and re-use old blobs. So the replaced ledger and the
//! removed blobs are only set aside: the next run takes back what turned out to be needed.

mod blobs;
pub mod fix;
mod retention;
mod rewrite;
mod rules;

use std::path::Path;

use sha2::{Digest, Sha256};

pub use self::blobs::Blobs;
use self::retention::{Retention, RowDecision};
use self::rewrite::{DecidedLedger, SET_ASIDE, late_lines, rewrite, written};
pub use self::rules::rows::RowChecks;
use self::rules::{pruned, snapshots};
use super::count_rows;
use crate::base::error::{IoContext, Result};
use crate::base::{read, time};
use crate::change::{BLOB_STAGING, Lock, OWN_STAGING, Plan, Step};
use crate::hermes::ledger::{BLOBS_SET_ASIDE, FILE, Line, Lines};
use crate::job::{Job, JobContext, Outcome};
use crate::messages::msg;
use crate::store::clock::ClockCheck;

pub static JOB: Job = Job { name: "ledger-prune", rules: rules::RULES, writes: true, reads_bodies: false, decide };

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    try_prune(cx).map_err(|error| error.with_consequence(msg!("ledger-nothing-pruned", "nothing was pruned")))
}

fn try_prune(cx: &JobContext<'_>) -> Result<Outcome> {
    let home = cx.home;
    let mut outcome = Outcome::default();
    let mut plan = Plan::new(msg!("ledger-prune-title", "prune the ledger"));
    home.config()?;
    let old_ledgers = read::names(&home.path(SET_ASIDE))?;
    let mut late = late_lines(home, &old_ledgers)?;
    let mut retention = Retention::default();
    let mut hasher = Sha256::new();
    let mut length = 0;
    for line in Lines::open(&home.path(FILE), 0)? {
        let line = line?;
        let row = line.row();
        late.retain(|(id, other)| {
            other.bytes != line.bytes && (id.is_none() || id.as_ref() != row.as_ref().map(|row| &row.id))
        });
        retention.add(&line, row.as_ref());
        hasher.update(&line.bytes);
        length += line.bytes.len() as u64;
    }
    let safe_time = safe_time(cx, retention.newest());
    let decided = DecidedLedger {
        path: home.path(FILE),
        length,
        decisions: retention.decide(home, &cx.settings.ledger, safe_time)?.into(),
    };
    drop(retention);

    // Listed after the ledger was read: a row's blobs are written before it, so none can seem missing.
    let mut blobs = Blobs::list(home)?;
    let mut checks = RowChecks::new(home);
    let mut new_length = 0;
    let mut number = 0;
    let dropped = decided.count(RowDecision::Dropped);
    let reduced = decided.count(RowDecision::Reduced);
    let rewrites = dropped + reduced > 0;
    let looked = decided.each(|line, decision| {
        if matches!(decision, RowDecision::Kept | RowDecision::Reduced) {
            number = if rewrites { number + 1 } else { line.number };
            let line = Line { number, bytes: written(line, decision).into_owned() };
            blobs.name(&line.bytes);
            checks.look_at(&line, line.row().as_ref(), &blobs);
            new_length += line.bytes.len() as u64;
        }
        Ok(())
    });
    looked.reading(&decided.path)?;
    late.iter().for_each(|(_, line)| blobs.name(&line.bytes));
    // With no ledger at all, it is likelier to have been lost than that no blob is wanted.
    let (unnamed, blob_bytes) = if decided.path.exists() { blobs.unnamed(home, cx.now) } else { (Vec::new(), 0) };
    let new_length = if rewrites { new_length } else { length };
    let blobs_removed = unnamed.len();

    // Before the swap, which carries them over, so that they are back even if it is refused.
    for (_, line) in &late {
        plan.lock(Lock::Ledger);
        plan.append(FILE, String::from_utf8_lossy(line.bytes.trim_ascii_end()).into_owned());
    }
    if rewrites {
        rewrite(cx.context(), &decided, hex::encode(hasher.finalize()), &mut plan)?;
        if cx.settings.ledger.is_asked_for && !cx.scheduled && !cx.settings.ledger.free_now {
            plan.record_for_undo(cx.now);
        }
        for (action, rows) in [("drop", dropped), ("shorten", reduced)] {
            if rows > 0 {
                plan.action(action, count_rows(rows).render());
            }
        }
    }
    old_ledgers.iter().for_each(|name| plan.discard(Path::new(SET_ASIDE).join(name), OWN_STAGING, None));
    settle_blobs(cx, &blobs, unnamed, new_length, &mut plan)?;

    let rows = decided.decisions.len() - decided.count(RowDecision::Blank);
    let freed = blob_bytes + length.saturating_sub(new_length);
    plan.notices.extend(pruned::notice(cx, dropped, blobs_removed, freed));
    outcome.findings = checks.findings();
    let large = outcome.readable(snapshots::check(home), &[&snapshots::SNAPSHOTS_LARGE]);
    outcome.findings.extend(large.flatten());
    outcome.metric("rows_before", rows);
    outcome.metric("rows_after", rows - dropped + late.len());
    outcome.metric("blobs_removed", blobs_removed);
    outcome.metric("bytes_freed", freed);
    Ok(Outcome { plan, ..outcome })
}

/// The time by which rows age. In a first run only the newest row can show that the clock is years ahead.
fn safe_time(cx: &JobContext<'_>, newest_row: Option<time::Time>) -> time::Time {
    match newest_row {
        Some(newest) if cx.clock == ClockCheck::FirstRun && cx.now - newest > time::days(365) => newest,
        _ => cx.clock.safe_time(cx.now),
    }
}

fn settle_blobs(
    cx: &JobContext<'_>,
    blobs: &Blobs,
    unnamed: Vec<String>,
    late_from: u64,
    plan: &mut Plan,
) -> Result<()> {
    let expiring = Path::new(BLOB_STAGING).join("expiring");
    let has_old = read::exists(&cx.home.path(BLOBS_SET_ASIDE))?;
    if has_old {
        plan.rename(BLOBS_SET_ASIDE, &expiring, None);
    }
    if !unnamed.is_empty() {
        let blobs =
            msg!("ledger-count-unused", "{$n} {$n ->\n[one] unused blob\n*[other] unused blobs\n}", n = unnamed.len());
        plan.action("remove", blobs.render());
    } else if !has_old {
        return Ok(());
    }
    let aside = if cx.settings.ledger.free_now { expiring.clone() } else { BLOBS_SET_ASIDE.into() };
    plan.lock(Lock::Ledger);
    plan.step(Step::SettleBlobs { expiring, take_back: blobs.to_take_back(), aside, unnamed, late_from });
    Ok(())
}
