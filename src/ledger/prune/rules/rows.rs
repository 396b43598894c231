//! What is wrong with the rows that stay.

use std::collections::BTreeMap;

use crate::base::read;
use crate::base::text::{self, operand};
use crate::finding::fix::{FixKind, Op};
use crate::finding::{Finding, Fix, Impact, Rule, Severity};
use crate::hermes::Home;
use crate::hermes::ledger::{FILE, Line, Row};
use crate::ledger::prune::blobs::Blobs;
use crate::messages::{count, msg};

pub static MALFORMED: Rule = Rule {
    id: "ledger-malformed",
    severity: Severity::Warning,
    title: "Ledger rows that cannot be read",
    why: "Newer Hermes versions stop cleaning up blobs while one is there.",
    explanation: "A line of the ledger is not a row. It is kept, with any blobs that it names. Newer Hermes versions stop \
                  cleaning up blobs while it is there.",
    example: "Hermes was killed while it wrote a row, and left half a line.",
    fix: Some("move those lines to upkeep/ledger-history"),
    ..Rule::USUAL
};

pub static BLOB_MISSING: Rule = Rule {
    id: "ledger-blob-missing",
    severity: Severity::Warning,
    impact: Impact::Risk,
    title: "Changes that can no longer be undone",
    why: "A rollback needs the old contents of the files.",
    explanation: "A row names file contents that are not in `.curator_backups/blobs`. This usually follows a move or backup \
                  of the home that left that folder behind.",
    example: "The home was copied to a new machine without its hidden folders.",
    ..Rule::USUAL
};

pub static PHANTOM: Rule = Rule {
    id: "ledger-phantom-path",
    severity: Severity::Info,
    title: "Rows that Hermes would roll back wrongly",
    why: "Hermes's rollback would leave a copy of the skill inside itself.",
    explanation: "An archive row lists a path that never existed. Hermes's rollback creates it, leaving a second copy of the \
                  skill inside the first; `curator-ctl rollback` drops it.",
    example: "The row that archived `media/gif-search` also lists `media/gif-search/media/gif-search/SKILL.md`.",
    ..Rule::USUAL
};

/// A file that is not a ledger at all would otherwise give a finding a line.
const MOST_MALFORMED: usize = 100;

pub struct RowChecks<'a> {
    home: &'a Home,
    malformed: Vec<Finding>,
    phantoms: Vec<Finding>,
    by_skill: BTreeMap<String, MissingBlobs>,
}

/// One skill's rows that lack a blob.
#[derive(Default)]
struct MissingBlobs {
    rows: usize,
    newest_id: String,
    newest_line: usize,
}

impl<'a> RowChecks<'a> {
    pub fn new(home: &'a Home) -> Self {
        Self { home, malformed: Vec::new(), phantoms: Vec::new(), by_skill: BTreeMap::new() }
    }

    pub fn look_at(&mut self, line: &Line, row: Option<&Row>, blobs: &Blobs) {
        let Some(row) = row else {
            if self.malformed.len() < MOST_MALFORMED {
                self.malformed.push(malformed(line));
            }
            return;
        };
        let id = &row.id;
        if !row.files().all(|file| blobs.has(&file.sha256)) {
            let missing = self.by_skill.entry(row.skill.clone()).or_default();
            *missing = MissingBlobs { rows: missing.rows + 1, newest_id: id.clone(), newest_line: line.number };
        }
        if !row.phantoms().is_empty() {
            let message = msg!(
                "ledger-phantom",
                "row {$id} lists a nested copy that never existed; undo it with curator-ctl, not Hermes",
                id
            );
            let show = self.home.command(&format!("curator-ctl show {}", operand(id)));
            let finding = Finding::new(&PHANTOM, &row.skill, message).identity(id);
            self.phantoms.push(finding.path(FILE).line(line.number).hint_command(show).data("id", id));
        }
    }

    pub fn findings(self) -> Vec<Finding> {
        let mut findings = self.malformed;
        for (skill, MissingBlobs { rows, newest_id, newest_line }) in self.by_skill {
            let message =
                msg!("ledger-contents-missing", "file contents are missing for {$rows}", rows = count::rows(rows));
            let list = self.home.command(&format!("curator-ctl ledger --skill={}", text::quote(&skill)));
            let finding = Finding::new(&BLOB_MISSING, skill, message).identity(&newest_id);
            findings.push(finding.path(FILE).line(newest_line).hint_command(list).data("id", newest_id));
        }
        findings.extend(self.phantoms);
        findings
    }
}

fn malformed(line: &Line) -> Finding {
    let message = match read::decode(line.bytes.clone(), FILE.as_ref()) {
        Ok(_) => msg!("ledger-not-a-row", "is not a ledger row, and is kept as it is"),
        Err(error) => msg!("ledger-not-text", "{$fault}, and is kept as it is", fault = *error.message),
    };
    let md5 = text::md5(line.bytes.trim_ascii());
    let summary = msg!("ledger-fix-malformed", "move that line to upkeep/ledger-history");
    // Blobs that only this line names will then be pruned.
    let fix = Fix::new(FixKind::Choice, summary, Op::DropLedgerLine { md5: md5.clone() });
    Finding::new(&MALFORMED, ".curator_ledger.jsonl", message)
        .identity(md5)
        .fix(fix)
        .path(FILE)
        .line(line.number)
        .hint(msg!("ledger-fix-line", "correct or delete that line"))
}
