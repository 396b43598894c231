//! `verify`: holds the ledger, blobs, usage records, archive folders and snapshots against the disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::original_location::{OriginalLocations, is_live_place};
use super::repair::{self, CONTRADICTED};
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::{count, operand, slashed};
use crate::change;
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::ledger::{self, Lines, Row};
use crate::hermes::library::{FOLDER, SKILL_FILE};
use crate::hermes::tree::{self, Node, Tree};
use crate::hermes::{Home, snapshot};
use crate::job::{Answer, Context, Exit};
use crate::ledger::prune::{Blobs, Checks};
use crate::report::Report;
use crate::report::render::Page;
use crate::skills::curator::archive_log::ArchiveLog;
use crate::skills::lint::ARCHIVE_ALSO_LIVE;

pub static RULES: &[&Rule] = &[&INTERRUPTED, &BLOB_DAMAGED, &CONTRADICTED, &LEFTOVER, &DIVERGED];

static INTERRUPTED: Rule = Rule::new(
    "change-interrupted",
    Severity::Error,
    "A change is half made",
    "A command was stopped halfway, or is running now. The next one that writes finishes or undoes the change. \
     If Hermes has meanwhile taken a folder's place, the folder is kept aside, and reported here.",
);

static BLOB_DAMAGED: Rule = Rule::new(
    "ledger-blob-damaged",
    Severity::Error,
    "Damaged blobs",
    "A blob's contents do not match the hash that names it. `curator-ctl rollback` refuses a row that needs it; Hermes \
     would write the damage into the skill.",
);

static DIVERGED: Rule = Rule::new(
    "ledger-diverged",
    Severity::Info,
    "Changed outside the ledger",
    "A skill's files are not as its newest ledger row left them, so that row can only be rolled back with `--force`.",
);

static LEFTOVER: Rule = Rule::new(
    "skill-leftover",
    Severity::Warning,
    "Repositories and packages without their skill",
    "A folder holds a `.git` or installed packages and nothing else. Snapshots leave these out, so a snapshot restore \
     that removes a skill does not delete them. They join the skill again when it is restored.",
);

pub fn verify(cx: Context<'_>, check: bool) -> Result<Answer> {
    let home = cx.home;
    let mut report = Report::new("curator-ctl", (*home).clone(), false);
    let unreadable = |error: Error| vec![Finding::from_error(&error, &home.root, "verify")];
    if change::is_interrupted(&home.root) {
        report.findings.push(
            Finding::new(&INTERRUPTED, "upkeep", "a change has begun and not ended")
                .hint_command(home.command("curator-ctl repair")),
        );
    }
    for folder in change::rescued(&home.root).unwrap_or_default() {
        let finding =
            Finding::new(&INTERRUPTED, slashed(&folder), "holds what a recovery could not put back").path(&folder);
        report.findings.push(finding.hint("move what you need back by hand, then delete the folder"));
    }
    let mendable = repair::find(home).map(|faults| faults.into_iter().map(|fault| fault.finding).collect());
    for found in [ledger(home, &mut report), mendable, leftovers(home), archives(home), snapshots(home, &mut report)] {
        report.findings.extend(found.unwrap_or_else(unreadable));
    }
    report.findings.extend(home.library().unreadable().cloned().flat_map(unreadable));
    report.arrange();

    let counted = [("rows", "ledger row"), ("blobs", "blob"), ("snapshots", "snapshot")];
    let counted = counted
        .map(|(metric, noun)| count(report.metrics.get(metric).and_then(|it| it.as_u64()).unwrap_or(0), noun))
        .join(", ");
    let text = if report.speaks() {
        Page::whole(&report).styled()
    } else {
        format!("All agree with the disk: {counted}, usage records and archives.\n")
    };
    let is_open = report.findings.iter().any(|finding| finding.severity != Severity::Info);
    Ok(Answer {
        text: text.into(),
        json: report.to_json(),
        exit: if check && is_open { Exit::Open } else { Exit::Done },
    })
}

fn ledger(home: &Home, report: &mut Report) -> Result<Vec<Finding>> {
    let (blobs, mut checks) = (Blobs::list(home)?, Checks::default());
    let (mut newest, mut named, mut rows) = (BTreeMap::new(), BTreeSet::new(), 0);
    for line in
        Lines::open(&home.path(ledger::FILE), 0)?.filter(|line| !line.as_ref().is_ok_and(ledger::Line::is_blank))
    {
        let line = line?;
        let row = line.row();
        checks.look_at(&line, row.as_ref(), &blobs);
        named.extend(ledger::hashes_in(&line.bytes));
        newest.extend(row.filter(|row| row.files().next().is_some()).map(|row| (row.skill.clone(), row)));
        rows += 1;
    }
    report.metrics.extend([("rows".to_owned(), rows.into()), ("blobs".to_owned(), named.len().into())]);
    let damaged = named.par_iter().filter_map(|hash| {
        let hash = hex::encode(hash);
        let blob = ledger::find_blob(&home.root, &hash)?;
        let finding = Finding::new(&BLOB_DAMAGED, hash.get(..12)?, "does not match its hash").path(&blob);
        (tree::hash_file(&home.path(&blob)).ok().flatten() != Some(hash))
            .then(|| finding.hint(format!("put back a good copy of {}", slashed(&blob))))
    });
    Ok([checks.findings(home), damaged.collect(), newest.values().filter_map(|row| diverged(home, row)).collect()]
        .concat())
}

fn diverged(home: &Home, row: &Row) -> Option<Finding> {
    let mut files = row.after.iter().filter_map(|file| Some((ledger::resolve(home, &file.path)?, &file.sha256)));
    let (path, _) =
        files.find(|(path, sha256)| tree::hash_file(&home.path(path)).ok().flatten().as_ref() != Some(*sha256))?;
    let how = if home.path(&path).exists() { "has changed" } else { "has gone" };
    let finding = Finding::new(&DIVERGED, &row.skill, format!("{} {how} since row {}", slashed(&path), row.id));
    Some(finding.path(path).hint_command(home.command(&format!("curator-ctl show {}", operand(&row.id)))))
}

fn leftovers(home: &Home) -> Result<Vec<Finding>> {
    let mut found = Vec::new();
    find_leftovers(home, Path::new(FOLDER), &mut found)?;
    if found.is_empty() {
        return Ok(Vec::new());
    }
    let (register, whence) = (ArchiveLog::load(home)?, OriginalLocations::new(home));
    let archives = home.archives()?.iter().filter(|archived| !archived.empty);
    let owners: BTreeMap<_, _> = archives.map(|archived| (whence.of(&register, archived), archived)).collect();
    let finding = |path: &PathBuf| {
        let hint = match path.ancestors().find_map(|dir| owners.get(dir)) {
            Some(archived) => home.command(&format!("curator-ctl restore {}", operand(&archived.name))),
            None => "restore the skill from a snapshot, or move this out of the skills folder".into(),
        };
        Finding::new(&LEFTOVER, slashed(path), "is in a folder that holds no skill").path(path).hint(hint)
    };
    Ok(found.iter().map(finding).collect())
}

fn find_leftovers(home: &Home, parent: &Path, found: &mut Vec<PathBuf>) -> Result<()> {
    for entry in read::folder(&home.path(parent))? {
        let dir = parent.join(entry.file_name());
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        if !is_folder || !is_live_place(&dir) || read::exists(&entry.path().join(SKILL_FILE))? {
            continue;
        }
        let tree = Tree::read(&entry.path())?;
        if tree.nodes.values().all(Node::is_folder) {
            found.extend(tree.left_out.iter().map(|path| dir.join(path)));
        } else {
            find_leftovers(home, &dir, found)?;
        }
    }
    Ok(())
}

fn archives(home: &Home) -> Result<Vec<Finding>> {
    let live: BTreeSet<_> = home.library().local().map(|skill| &skill.name).collect();
    let both = home.archives()?.iter().filter(|archived| !archived.empty && live.contains(&archived.name));
    let finding = |archived: &crate::hermes::archive::Archived| {
        let finding = Finding::new(
            &ARCHIVE_ALSO_LIVE,
            &archived.name,
            format!("is live, and also in {}", slashed(&archived.dir)),
        );
        finding
            .identity(slashed(&archived.dir))
            .path(&archived.dir)
            .hint_command(home.command(&format!("curator-ctl purge {}", operand(&archived.name))))
    };
    Ok(both.map(finding).collect())
}

fn snapshots(home: &Home, report: &mut Report) -> Result<Vec<Finding>> {
    let all = snapshot::list(&home.root)?;
    report.metrics.insert("snapshots".into(), all.len().into());
    let faults =
        all.par_iter().filter_map(|snapshot| snapshot::unpack(&snapshot.tarball(&home.root), |_, _| Ok(())).err());
    Ok(faults
        .map(|error| {
            Finding::from_error(&error.hint("take a new one: curator-ctl snapshot create"), &home.root, "verify")
        })
        .collect())
}
