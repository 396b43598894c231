//! `verify`: checks the ledger, blobs, usage records, archive folders and snapshots against the disk.

mod interrupted;
mod ledger;
mod leftovers;
pub mod repairable;

use rayon::prelude::*;
use serde_json::{Map, Value};

use crate::base::error::Error;
use crate::finding::{Finding, Rule};
use crate::hermes::{Home, snapshot};
use crate::job::Context;
use crate::messages::{Message, count, msg};

pub static RULES: &[&Rule] = &[
    &interrupted::INTERRUPTED,
    &ledger::BLOB_DAMAGED,
    &repairable::CONTRADICTED,
    &leftovers::LEFTOVER,
    &ledger::DIVERGED,
];

pub struct Verification {
    pub findings: Vec<Finding>,
    /// How many rows, blobs and snapshots were looked at.
    pub metrics: Map<String, Value>,
    /// What to say if there are no findings.
    pub all_well: Message,
}

pub fn verify(cx: Context<'_>) -> Verification {
    let home = cx.home;
    let mut findings = interrupted::check(home);
    let mut metrics = Map::new();
    let mut rows = 0;
    let mut blobs = 0;
    let mut snapshots = 0;
    let in_ledger = ledger::check(home).map(|checked| {
        (rows, blobs) = (checked.rows, checked.blobs);
        metrics.extend([("rows".into(), rows.into()), ("blobs".into(), blobs.into())]);
        checked.findings
    });
    let in_snapshots = snapshot::list(&home.root).map(|all| {
        snapshots = all.len();
        metrics.insert("snapshots".into(), snapshots.into());
        damaged_snapshots(home, &all)
    });
    for found in [in_ledger, repairable::find(cx), leftovers::check(home), in_snapshots] {
        match found {
            Ok(found) => findings.extend(found),
            Err(error) => findings.push(unreadable(home, &error)),
        }
    }
    findings.extend(home.library().unreadable().map(|error| unreadable(home, error)));
    let all_well = msg!(
        "commands-all-agree",
        "All agree with the disk: {$rows}, {$blobs}, {$snapshots}, usage records and archives.",
        rows = crate::ledger::count_rows(rows),
        blobs = count::blobs(blobs),
        snapshots = count::snapshots(snapshots)
    );
    Verification { findings, metrics, all_well }
}

fn unreadable(home: &Home, error: &Error) -> Finding {
    Finding::from_error(error, &home.root, "verify")
}

fn damaged_snapshots(home: &Home, all: &[snapshot::Snapshot]) -> Vec<Finding> {
    let hint = msg!("commands-take-snapshot", "take a new one: curator-ctl snapshot create");
    let faults = all.par_iter().filter_map(|it| snapshot::unpack(&it.tarball(&home.root), |_, _| Ok(())).err());
    faults.map(|error| unreadable(home, &error.hint(hint.clone()))).collect()
}
