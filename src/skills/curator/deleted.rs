//! What the ledger knows of the skills that were deleted: the row that can bring each back, and whether the agent
//! merged it into another first.
//!
//! Hermes checks only that the other skill exists, so a merge is judged by the text.

use std::collections::HashMap;

use crate::base::read;
use crate::base::time::{self, Time};
use crate::hermes::Home;
use crate::hermes::ledger::{self, FileRef, Row};
use crate::hermes::library::Skill;

/// The share of each file that a faithful merge keeps.
const KEPT_SHARE: f64 = 0.9;

#[derive(Default)]
pub struct Deletions {
    /// By name: the row that deleted it, if no later row is about it and all its files are in the blobs.
    rows: HashMap<String, Deletion>,
}

struct Deletion {
    row: Row,
    /// The skills that its text may have gone to: the one that the row names, and those edited that day.
    heirs: Vec<String>,
}

impl Deletions {
    /// What cannot be read is passed over.
    pub fn read(home: &Home) -> Self {
        let mut deletions = Self::default();
        let mut edited: HashMap<String, Option<Time>> = HashMap::new();
        for row in ledger::rows(home).into_iter().flatten().flatten() {
            if !is_whole_deletion(home, &row) {
                deletions.rows.remove(&row.skill);
                edited.insert(row.skill.clone(), row.time());
                continue;
            }
            let day_before = row.time().map(|time| time - time::days(1));
            edited.retain(|name, time| *time >= day_before && *name != row.skill);
            let mut heirs = Vec::from_iter(row.evidence["absorbed_into"].as_str().map(str::to_owned));
            heirs.extend(edited.keys().cloned());
            deletions.rows.insert(row.skill.clone(), Deletion { row, heirs });
        }
        deletions
    }

    /// The id of the row that deleted the skill.
    pub fn row_of(&self, name: &str) -> Option<&str> {
        Some(&self.rows.get(name)?.row.id)
    }

    /// Whether the text of a deleted skill stands in the skills that took it over.
    pub fn is_merged(&self, home: &Home, name: &str) -> bool {
        let Some(Deletion { row, .. }) = self.rows.get(name) else { return false };
        let heirs = self.heirs(name);
        let live = home.library().iter().filter(|skill| heirs.iter().any(|heir| skill.answers_to(heir)));
        let kept: String = live.map(letters_of_skill).collect();

        let phantoms = row.phantoms();
        let mut files = row.before.iter().filter(|file| !phantoms.contains(file));
        !kept.is_empty() && files.all(|file| stands_in(home, file, &kept))
    }

    /// An heir may have been merged in its turn.
    fn heirs<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        let mut heirs = Vec::new();
        let mut waiting = vec![name];
        while let Some(next) = waiting.pop() {
            for heir in self.rows.get(next).iter().flat_map(|deletion| &deletion.heirs) {
                if !heirs.contains(&heir.as_str()) {
                    heirs.push(heir);
                    waiting.push(heir);
                }
            }
        }
        heirs
    }
}

fn is_whole_deletion(home: &Home, row: &Row) -> bool {
    row.after.is_empty()
        && row.before.iter().any(FileRef::is_skill_file)
        && row.before.iter().all(|file| ledger::find_blob(&home.root, &file.sha256).is_some())
}

/// Whether nearly all lines of a deleted file are among the letters `kept`, however they are wrapped or numbered.
fn stands_in(home: &Home, file: &FileRef, kept: &str) -> bool {
    let Some(blob) = ledger::find_blob(&home.root, &file.sha256) else { return false };
    let Ok(Some(bytes)) = read::bytes(&home.path(blob), read::TEXT_LIMIT) else { return false };
    let text = String::from_utf8_lossy(&bytes);
    let mut lines: Vec<_> = text.lines().collect();
    if file.is_skill_file() {
        // A merge has no place for the frontmatter, and gives the text headings of its own.
        let body = text.split_once("\n---").map_or(&*text, |(_, body)| body);
        lines = body.lines().filter(|line| !line.starts_with('#')).collect();
    }

    let mut whole = 0;
    let mut found = 0;
    for line in lines.into_iter().map(letters) {
        whole += line.len();
        if kept.contains(&line) {
            found += line.len();
        }
    }
    found as f64 >= whole as f64 * KEPT_SHARE
}

fn letters_of_skill(skill: &Skill) -> String {
    let mut kept = String::new();
    for file in skill.support_files().iter().chain([&skill.file()]) {
        let bytes = read::bytes(file, read::TEXT_LIMIT).ok().flatten().unwrap_or_default();
        kept.extend(String::from_utf8_lossy(&bytes).lines().map(letters));
    }
    kept
}

/// The letters and digits of a line, without the number that it has in a list.
fn letters(line: &str) -> String {
    let line = line.trim_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ").unwrap_or(line);
    unnumbered.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
