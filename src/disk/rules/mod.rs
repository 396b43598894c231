//! The rules of `disk-audit`.

pub mod grew;
pub mod large;
pub mod low;

use std::path::PathBuf;

use super::kind::{Kind, Remedy};
use super::measure::Part;
use crate::finding::fix::Op;
use crate::finding::{Finding, Fix, FixKind, Rule};
use crate::hermes::{Home, cron};
use crate::messages::msg;

pub static RULES: &[&Rule] = &[&low::RULE, &large::RULE, &grew::RULE];

const MEGABYTE: u64 = 1_000_000;

/// Makes `finding` one about `part`, with the way to bound it. A part's size and its growth are one decision.
fn about(home: &Home, finding: Finding, part: &Part) -> Finding {
    let Remedy { hint, fix } = outputs_of_deleted_job(home, part).unwrap_or_else(|| part.kind.remedy(home));
    Finding { fix, ..finding.path(&part.path).hint(hint).cause(format!("disk {}", part.path), None) }
}

/// Hermes trims a job's outputs when the job runs, so no setting reaches those of a job that is gone.
fn outputs_of_deleted_job(home: &Home, part: &Part) -> Option<Remedy> {
    /// An undo keeps a packed copy, and a larger one would push other changes out of its log.
    const MOST_KEPT: u64 = 200 * MEGABYTE;
    let dir = PathBuf::from(&part.path);
    // Without the list of jobs, their outputs may be all that is left of them.
    let jobs = home.cron_jobs().ok().filter(|_| home.path(cron::FILE).exists())?;
    if part.kind != Kind::CronOutput || jobs.iter().any(|job| job.output_folder().as_ref() == Some(&dir)) {
        return None;
    }
    let hint = msg!("disk-hint-job-gone", "delete {$dir}; its job no longer exists", dir = home.path(&dir).display());
    let summary = msg!("disk-fix-job-gone", "delete them, since their job no longer exists");
    let fix = (part.bytes <= MOST_KEPT).then(|| Fix::new(FixKind::Choice, summary, Op::DeleteOutputs { dir }));
    Some(Remedy { hint, fix })
}

/// Each band is twice the one before.
fn bands(first: u64) -> [f64; 8] {
    std::array::from_fn(|band| first as f64 * f64::from(1_u32 << band))
}
