//! `verify`: checks the ledger, blobs, usage records, archive folders and snapshots against the disk.

mod interrupted;
mod ledger;
mod leftovers;

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde_json::{Map, Value};

use super::faults::{self, CONTRADICTED};
use crate::base::error::{Error, Result};
use crate::base::text::{operand, slashed};
use crate::finding::{Finding, Rule};
use crate::hermes::{Home, snapshot};
use crate::job::Context;
use crate::messages::{Message, count, msg};
use crate::skills::lint::ARCHIVE_ALSO_LIVE;

pub static RULES: &[&Rule] =
    &[&interrupted::INTERRUPTED, &ledger::BLOB_DAMAGED, &CONTRADICTED, &leftovers::LEFTOVER, &ledger::DIVERGED];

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
    let (mut rows, mut blobs, mut snapshots) = (0, 0, 0);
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
    let repairable = faults::find(cx);
    for found in [in_ledger, repairable, leftovers::check(home), archived_and_live(home), in_snapshots] {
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

fn archived_and_live(home: &Home) -> Result<Vec<Finding>> {
    let live: BTreeSet<_> = home.library().local().map(|skill| &skill.name).collect();
    let mut findings = Vec::new();
    for archived in home.archives()?.iter().filter(|archived| !archived.empty && live.contains(&archived.name)) {
        let dir = slashed(&archived.dir);
        let message = msg!("commands-also-archived", "is live, and also in {$dir}", dir = &dir);
        let purge = home.command(&format!("curator-ctl purge {}", operand(&archived.name)));
        let finding = Finding::new(&ARCHIVE_ALSO_LIVE, &archived.name, message);
        findings.push(finding.identity(dir).path(&archived.dir).hint_command(purge));
    }
    Ok(findings)
}

fn damaged_snapshots(home: &Home, all: &[snapshot::Snapshot]) -> Vec<Finding> {
    let hint = msg!("commands-take-snapshot", "take a new one: curator-ctl snapshot create");
    let faults = all.par_iter().filter_map(|it| snapshot::unpack(&it.tarball(&home.root), |_, _| Ok(())).err());
    faults.map(|error| unreadable(home, &error.hint(hint.clone()))).collect()
}
