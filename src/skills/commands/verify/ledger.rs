//! The ledger against its blobs, and against the skills as they are.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::base::error::Result;
use crate::base::text::{operand, slashed};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::ledger::{self, Lines, Row};
use crate::hermes::{Home, tree};
use crate::ledger::prune::{Blobs, RowChecks};
use crate::messages::msg;

pub static BLOB_DAMAGED: Rule = Rule {
    id: "ledger-blob-damaged",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Damaged blobs",
    why: "A rollback by Hermes would write the damage into a skill.",
    explanation: "A blob's contents do not match the hash that names it. `curator-ctl rollback` refuses a row that needs \
                  it; Hermes would write the damage into the skill.",
    example: "A file in `.curator_backups/blobs` was cut short when the home was copied.",
    ..Rule::USUAL
};

pub static DIVERGED: Rule = Rule {
    id: "ledger-diverged",
    severity: Severity::Info,
    title: "Changed outside the ledger",
    why: "A rollback would overwrite that change, so it needs --force.",
    explanation: "A skill's files are not as its newest ledger row left them, so that row can only be rolled back with \
                  `--force`.",
    example: "You edited a `SKILL.md` by hand after the agent last patched it.",
    ..Rule::USUAL
};

pub struct Checked {
    pub findings: Vec<Finding>,
    pub rows: usize,
    pub blobs: usize,
}

pub fn check(home: &Home) -> Result<Checked> {
    let blobs = Blobs::list(home)?;
    let mut checks = RowChecks::new(home);
    let mut newest = BTreeMap::new();
    let mut named = BTreeSet::new();
    let mut rows = 0;
    for line in Lines::open(&home.path(ledger::FILE), 0)? {
        let line = line?;
        if line.is_blank() {
            continue;
        }
        let row = line.row();
        checks.look_at(&line, row.as_ref(), &blobs);
        named.extend(ledger::hashes_in(&line.bytes));
        if let Some(row) = row.filter(|row| row.files().next().is_some()) {
            newest.insert(row.skill.clone(), row);
        }
        rows += 1;
    }
    let mut findings = checks.findings();
    findings.par_extend(named.par_iter().filter_map(|hash| damaged(home, &hex::encode(hash))));
    findings.extend(newest.values().filter_map(|row| diverged(home, row)));
    Ok(Checked { findings, rows, blobs: named.len() })
}

fn damaged(home: &Home, hash: &str) -> Option<Finding> {
    let blob = ledger::find_blob(&home.root, hash)?;
    if tree::hash_file(&home.path(&blob)).ok().flatten().as_deref() == Some(hash) {
        return None;
    }
    let message = msg!("commands-hash-differs", "does not match its hash");
    let hint = msg!("commands-put-back-blob", "put back a good copy of {$path}", path = slashed(&blob));
    Some(Finding::new(&BLOB_DAMAGED, hash.get(..12)?, message).path(&blob).hint(hint))
}

fn diverged(home: &Home, row: &Row) -> Option<Finding> {
    let mut files = row.after.iter().filter_map(|file| Some((ledger::resolve(home, &file.path)?, &file.sha256)));
    let (file, _) =
        files.find(|(file, sha256)| tree::hash_file(&home.path(file)).ok().flatten().as_ref() != Some(*sha256))?;
    let path = slashed(&file);
    let id = &row.id;
    let message = if home.path(&file).exists() {
        msg!("commands-changed-since-row", "{$path} has changed since row {$id}", path, id)
    } else {
        msg!("commands-gone-since-row", "{$path} has gone since row {$id}", path, id)
    };
    let show = home.command(&format!("curator-ctl show {}", operand(id)));
    Some(Finding::new(&DIVERGED, &row.skill, message).path(file).hint_command(show))
}
