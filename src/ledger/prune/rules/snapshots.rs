//! Snapshots that take much room.

use crate::base::error::Result;
use crate::base::text;
use crate::finding::{Finding, Fix, FixKind, Impact, Rule, Severity};
use crate::hermes::edit::HermesEdit;
use crate::hermes::{Home, snapshot};
use crate::messages::{count, msg};

pub static SNAPSHOTS_LARGE: Rule = Rule {
    id: "snapshots-large",
    severity: Severity::Warning,
    impact: Impact::Cost,
    title: "Skill snapshots",
    why: "Each pass of the curator packs all the skills again.",
    explanation: "The snapshots in `skills/.curator_backups` take over 500 MB, usually because a skill holds a `.git` or a \
                  virtual environment, which Hermes packs each time.",
    example: "A skill holds a 300 MB virtual environment, and five snapshots are kept.",
    fix: Some("keep one snapshot from the next on"),
    ..Rule::USUAL
};

pub fn check(home: &Home) -> Result<Option<Finding>> {
    let all = snapshot::list(&home.root)?;
    let bytes: u64 = all.iter().filter_map(|snapshot| snapshot.bytes).sum();
    let size = text::size(bytes);
    let snapshots = count::snapshots(all.len());
    let message = msg!("ledger-snapshots-size", "{$size} in {$snapshots}", size, snapshots);
    let finding = Finding::new(&SNAPSHOTS_LARGE, ".curator_backups", message)
        .path(snapshot::FOLDER)
        .hint_command(home.hermes_command("config set curator.backup.keep 1"))
        .amount(bytes)
        .data("bytes", bytes);
    let Some(finding) = finding.banded(bytes as f64, &[5e8, 2e9, 1e10], 1e8) else { return Ok(None) };
    let edit = HermesEdit::setting(home, "curator.backup.keep", 1.into()).filter(|_| all.len() > 1);
    let summary = msg!("ledger-fix-snapshots", "keep one snapshot from the next on");
    Ok(Some(Finding { fix: edit.map(|edit| Fix::in_hermes(FixKind::Choice, summary, edit)), ..finding }))
}
