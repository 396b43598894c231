//! What stays of a skill after a snapshot restore has removed it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::error::Result;
use crate::base::read;
use crate::base::text::{operand, slashed};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::Home;
use crate::hermes::library::{FOLDER, SKILL_FILE};
use crate::hermes::tree::{Node, Tree};
use crate::messages::{Message, msg};
use crate::skills::commands::original_location::{OriginalLocations, is_live_place};
use crate::skills::curator::archive_log::ArchiveLog;

pub static LEFTOVER: Rule = Rule {
    id: "skill-leftover",
    severity: Severity::Warning,
    title: "Repositories and packages without their skill",
    why: "No snapshot has a copy of these, and no skill uses them.",
    explanation: "A folder holds a `.git` or installed packages and nothing else. Snapshots leave these out, so a snapshot \
                  restore that removes a skill does not delete them. They join the skill again when it is restored.",
    example: "`skills/ops/deploy/.git` is still there after a restore to a snapshot that is older than `deploy`.",
    ..Rule::USUAL
};

pub fn check(home: &Home) -> Result<Vec<Finding>> {
    let mut found = Vec::new();
    find_leftovers(home, Path::new(FOLDER), &mut found)?;
    if found.is_empty() {
        return Ok(Vec::new());
    }
    let log = ArchiveLog::load(home)?;
    let locations = OriginalLocations::new(home);
    let archives = home.archives()?.iter().filter(|archived| !archived.empty);
    let owners: BTreeMap<_, _> = archives.map(|archived| (locations.of(&log, archived), archived)).collect();
    let mut findings = Vec::new();
    for path in found {
        let hint = match path.ancestors().find_map(|dir| owners.get(dir)) {
            Some(archived) => Message::text(home.command(&format!("curator-ctl restore {}", operand(&archived.name)))),
            None => msg!(
                "commands-leftover-hint",
                "restore the skill from a snapshot, or move this out of the skills folder"
            ),
        };
        let message = msg!("commands-leftover", "is in a folder that holds no skill");
        findings.push(Finding::new(&LEFTOVER, slashed(&path), message).path(path).hint(hint));
    }
    Ok(findings)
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
