//! What is wrong with the rows that stay, and with the snapshots beside them.

use std::collections::BTreeMap;

use super::blobs::Blobs;
use crate::base::error::Result;
use crate::base::read;
use crate::base::text::{self, count, operand};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::ledger::{FILE, Line, Row};
use crate::hermes::{Home, snapshot};

pub static MALFORMED: Rule = Rule::new(
    "ledger-malformed",
    Severity::Warning,
    "Ledger rows that cannot be read",
    "A line of the ledger is not a row. It is kept, with any blobs that it names. Newer Hermes versions stop cleaning \
     up blobs while it is there.",
);

pub static BLOB_MISSING: Rule = Rule::new(
    "ledger-blob-missing",
    Severity::Warning,
    "Changes that can no longer be undone",
    "A row names file contents that are not in `.curator_backups/blobs`. This usually follows a move or backup of the \
     home that left that folder behind.",
);

pub static PHANTOM: Rule = Rule::new(
    "ledger-phantom-path",
    Severity::Info,
    "Rows that Hermes would roll back wrongly",
    "An archive row lists a path that never existed. Hermes's rollback creates it, leaving a second copy of the skill \
     inside the first; `curator-ctl rollback` drops it.",
);

pub static SNAPSHOTS_LARGE: Rule = Rule::new(
    "snapshots-large",
    Severity::Warning,
    "Skill snapshots",
    "The snapshots in `skills/.curator_backups` take over 500 MB, usually because a skill holds a `.git` or a virtual \
     environment, which Hermes packs each time.",
);

/// A file that is not a ledger at all would otherwise give a finding a line.
const MOST_MALFORMED: usize = 100;

#[derive(Default)]
pub struct Checks {
    malformed: Vec<Finding>,
    phantoms: Vec<Finding>,
    /// By skill: the newest row that lacks a blob, its line, and how many such rows there are.
    lacking: BTreeMap<String, (String, usize, usize)>,
}

impl Checks {
    pub fn look_at(&mut self, line: &Line, row: Option<&Row>, blobs: &Blobs) {
        let Some(row) = row else {
            let finding = || {
                let encoding = read::decode(line.bytes.clone(), FILE.as_ref()).err();
                let fault = encoding.map_or_else(|| "is not a ledger row".to_owned(), |error| error.message.render());
                Finding::new(&MALFORMED, ".curator_ledger.jsonl", format!("{fault}, and is kept as it is"))
            };
            let located =
                |finding: Finding| finding.identity(text::md5(line.bytes.trim_ascii())).path(FILE).line(line.number);
            self.malformed.extend(
                (self.malformed.len() < MOST_MALFORMED).then(|| located(finding()).hint("mend or delete that line")),
            );
            return;
        };
        if !row.files().all(|file| blobs.has(&file.sha256)) {
            let rows = self.lacking.get(&row.skill).map_or(0, |(_, _, rows)| *rows);
            self.lacking.insert(row.skill.clone(), (row.id.clone(), line.number, rows + 1));
        }
        if !row.phantoms().is_empty() {
            let message =
                format!("row {} lists a nested copy that never existed; undo it with curator-ctl, not Hermes", row.id);
            self.phantoms.push(
                Finding::new(&PHANTOM, &row.skill, message)
                    .identity(&row.id)
                    .path(FILE)
                    .line(line.number)
                    .data("id", row.id.as_str()),
            );
        }
    }

    pub fn findings(self, home: &Home) -> Vec<Finding> {
        let lacking = self.lacking.into_iter().map(|(skill, (id, line, rows))| {
            let finding =
                Finding::new(&BLOB_MISSING, &skill, format!("file contents are missing for {}", count(rows, "row")));
            let hint = home.command(&format!("curator-ctl ledger --skill={}", text::quote(&skill)));
            finding.identity(&id).path(FILE).line(line).hint(hint).data("id", id)
        });
        let phantoms = self.phantoms.into_iter().map(|finding| {
            let id = finding.data.get("id").and_then(|id| id.as_str()).map(operand).unwrap_or_default();
            finding.hint_command(home.command(&format!("curator-ctl show {id}")))
        });
        self.malformed.into_iter().chain(lacking).chain(phantoms).collect()
    }
}

pub fn snapshots(home: &Home) -> Result<Option<Finding>> {
    let all = snapshot::list(&home.root)?;
    let bytes: u64 = all.iter().filter_map(|snapshot| snapshot.bytes).sum();
    let finding = Finding::new(
        &SNAPSHOTS_LARGE,
        ".curator_backups",
        format!("{} in {}", text::size(bytes), count(all.len(), "snapshot")),
    );
    let finding = finding
        .path(snapshot::FOLDER)
        .hint_command(home.hermes_command("config set curator.backup.keep 1"))
        .data("bytes", bytes);
    Ok(finding.banded(bytes as f64, &[5e8, 2e9, 1e10], 1e8))
}
