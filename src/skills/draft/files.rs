//! The ops on single files, with a ledger row for each skill that they change.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use super::{SkillsDraft, lines};
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::{self, slashed};
use crate::change::{Expect, Lock, Step};
use crate::finding::fix::LineEdit;
use crate::hermes::ledger::{FileRef, Row};
use crate::job::Proposal;
use crate::messages::msg;

/// A file as it is, and as it will be.
pub struct DraftFile {
    /// `None` for a file that is in no skill.
    skill: Option<String>,
    was: Option<Vec<u8>>,
    /// `None` once it is removed.
    content: Option<Vec<u8>>,
    /// Where it will be.
    path: PathBuf,
    /// Their lines count in the file as it is now, so each further one is made together with those before it.
    line_edits: Vec<LineEdit>,
}

/// A changed file in the JSON.
#[derive(Serialize)]
struct Fixed<'a> {
    skill: &'a str,
    path: String,
    ledger_id: String,
}

impl SkillsDraft<'_> {
    fn file(&mut self, skill: Option<&str>, path: &Path) -> Result<&mut DraftFile> {
        let vacant = match self.files.entry(path.to_owned()) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let was = read::bytes(&self.cx.home.path(path), read::TEXT_LIMIT)?;
        let skill = skill.map(str::to_owned);
        Ok(vacant.insert(DraftFile { skill, content: was.clone(), was, path: path.to_owned(), line_edits: Vec::new() }))
    }

    pub fn edit_lines(&mut self, skill: Option<&str>, path: &Path, edits: &[LineEdit]) -> Result<()> {
        if self.is_gone(path) {
            return Ok(());
        }
        let whole = self.cx.home.path(path);
        let file = self.file(skill, path)?;
        let old = read::decode(file.was.clone().ok_or_else(|| does_not_fit(&whole))?, &whole)?;
        if let Some(content) = &mut file.content {
            file.line_edits.extend_from_slice(edits);
            *content = lines::apply(&old, &file.line_edits).ok_or_else(|| does_not_fit(&whole))?.into_bytes();
        }
        Ok(())
    }

    pub fn rename_file(&mut self, skill: &str, from: &Path, to: &Path) -> Result<()> {
        if !self.is_gone(from) {
            self.file(Some(skill), from)?.path = to.to_owned();
        }
        Ok(())
    }

    pub fn remove_files(&mut self, skill: &str, paths: &[PathBuf]) -> Result<()> {
        for path in paths {
            if !self.is_gone(path) {
                self.file(Some(skill), path)?.content = None;
            }
        }
        Ok(())
    }

    pub(super) fn add_files(&self, proposal: &mut Proposal) -> Result<()> {
        let mut by_skill: BTreeMap<&str, Vec<(&Path, &DraftFile)>> = BTreeMap::new();
        for (path, file) in self.files.iter().filter(|(path, file)| file.content != file.was || file.path != **path) {
            add_file(path, file, proposal);
            match &file.skill {
                Some(skill) => by_skill.entry(skill).or_default().push((path, file)),
                None => {
                    proposal.plan.action("fix", slashed(path));
                    proposal.done.push(msg!("draft-file-changed", "Changed {$file}", file = slashed(path)));
                }
            }
        }
        let mut fixed = Vec::new();
        for (skill, files) in by_skill {
            let ledger_id = self.add_row(skill, &files, proposal);
            let paths = Vec::from_iter(files.iter().map(|(path, _)| slashed(path)));
            proposal.done.push(msg!("lint-fixed", "Fixed {$skill} ({$paths})", skill, paths = paths.join(", ")));
            fixed.extend(paths.into_iter().map(|path| Fixed { skill, path, ledger_id: ledger_id.clone() }));
        }
        if !fixed.is_empty() {
            proposal.add_json("fixed", fixed);
        }
        Ok(())
    }

    /// Gives the row's id.
    fn add_row(&self, skill: &str, files: &[(&Path, &DraftFile)], proposal: &mut Proposal) -> String {
        let home = self.cx.home;
        let plan = &mut proposal.plan;
        let mut row = Row::new("user", "patch", skill, self.cx.now);
        row.evidence = json!({"tool": "skill-lint --fix"});
        for (path, file) in files {
            row.before.extend(file.was.clone().map(|bytes| FileRef::new(&home.path(path), &plan.blob(bytes))));
            row.after.extend(file.content.clone().map(|bytes| FileRef::new(&home.path(&file.path), &plan.blob(bytes))));
        }
        plan.lock(Lock::Skill(skill.to_owned()));
        plan.ledger(&row);
        plan.action("fix", skill);
        row.id
    }
}

/// `path` is where the file is now.
fn add_file(path: &Path, file: &DraftFile, proposal: &mut Proposal) {
    let from = slashed(path);
    let to = slashed(&file.path);
    let was = Expect::content(file.was.as_deref());
    let Some(content) = &file.content else {
        proposal.preview.push(msg!("lint-would-delete", "Delete {$file}", file = from));
        proposal.plan.step(Step::Remove { path: path.to_owned(), was });
        return;
    };
    if file.path == path {
        proposal.plan.write(path, content.clone(), was);
    } else {
        proposal.preview.push(msg!("lint-would-rename", "Rename {$from} to {$to}", from = &from, to = &to));
        // Written and removed, as a ledger row tells it and as a rollback reverses it.
        proposal.plan.write(&file.path, content.clone(), Expect::Nothing);
        proposal.plan.step(Step::Remove { path: path.to_owned(), was });
    }
    if file.content != file.was {
        let old = String::from_utf8_lossy(file.was.as_deref().unwrap_or_default());
        proposal.preview.push_block(text::diff(&old, &String::from_utf8_lossy(content), &from, &to));
    }
}

fn does_not_fit(path: &Path) -> Error {
    let error = Error::new(msg!("lint-fix-does-not-fit", "has just changed, or two fixes change the same words"));
    error.at(path).hint(msg!("lint-hint-fix-one", "run it again, with one fix at a time"))
}
