//! The ops on single files, with a ledger row for each skill that they change.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use super::merge::is_markdown;
use super::{SkillsDraft, lines};
use crate::base::error::{Error, Result};
use crate::base::text::{self, slashed};
use crate::base::{read, sys};
use crate::change::{Expect, Lock, Step};
use crate::finding::fix::LineEdit;
use crate::hermes::ledger::{FileRef, Row};
use crate::hermes::library::{SKILL_FILE, Skill};
use crate::job::Proposal;
use crate::messages::msg;

/// A file as it is, and as it will be.
pub struct DraftFile {
    /// `None` for a file that is in no skill.
    pub skill: Option<String>,
    pub was: Option<Vec<u8>>,
    /// `None` once it is removed.
    pub content: Option<Vec<u8>>,
    /// Where it will be.
    path: PathBuf,
    /// Their lines count in the file as it is now, so each further one is made together with those before it.
    line_edits: Vec<LineEdit>,
    /// For a file that is new.
    mode: Option<u32>,
    pub edit: Edit,
}

/// How a file comes by its content. Of several, the greatest counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit {
    /// By a rule's small fixes.
    Lines,
    /// Text has moved in or out, word for word. A diff of that would be long, and say nothing.
    Moved,
    Written,
}

pub fn mode_of(file: &Path) -> Option<u32> {
    file.metadata().ok().map(|metadata| sys::mode(&metadata))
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
        let was = read::bytes(&self.cx.home.path(path), read::DATA_LIMIT)?;
        let skill = skill.map(str::to_owned);
        Ok(vacant.insert(DraftFile {
            skill,
            content: was.clone(),
            was,
            path: path.to_owned(),
            line_edits: Vec::new(),
            mode: None,
            edit: Edit::Lines,
        }))
    }

    pub(super) fn bytes(&self, path: &Path) -> Result<Option<Vec<u8>>> {
        match self.files.get(path) {
            Some(file) => Ok(file.content.clone()),
            None => read::bytes(&self.cx.home.path(path), read::DATA_LIMIT),
        }
    }

    pub(super) fn text(&self, path: &Path) -> Result<Option<String>> {
        self.bytes(path)?.map(|bytes| read::decode(bytes, &self.cx.home.path(path))).transpose()
    }

    /// Whether a file or a folder is there, or will be.
    pub(super) fn has(&self, path: &Path) -> bool {
        self.cx.home.path(path).symlink_metadata().is_ok() || self.drafted_in(path).next().is_some()
    }

    pub(super) fn drafted_in<'s>(&'s self, dir: &'s Path) -> impl Iterator<Item = PathBuf> + 's {
        self.files.range(dir.to_owned()..).map(|(path, _)| path).take_while(move |path| path.starts_with(dir)).cloned()
    }

    /// Those of the skill's files that hold text, and are not so large that they must be data.
    pub(super) fn texts_of(&self, skill: &Skill) -> Vec<(PathBuf, String)> {
        let home = self.cx.home;
        let is_small = |file: &&PathBuf| file.metadata().is_ok_and(|it| it.len() <= read::TEXT_LIMIT);
        let on_disk = skill.support_files().iter().filter(is_small).cloned().chain([skill.file()]);
        let mut paths = BTreeSet::from_iter(on_disk.map(|file| home.relative(&file).to_owned()));
        paths.extend(self.drafted_in(home.relative(&skill.dir)));
        paths.into_iter().filter_map(|path| self.text(&path).ok()?.map(|text| (path, text))).collect()
    }

    /// The texts of the skill with this name, as they will be.
    pub fn texts(&self, name: &str) -> Vec<String> {
        let skill = self.cx.home.library().iter().find(|skill| skill.name == name);
        let texts = skill.map(|skill| self.texts_of(skill)).unwrap_or_default();
        texts.into_iter().map(|(_, text)| read::universal_newlines(text)).collect()
    }

    /// Likewise, with the pages that the draft writes in any other skill: text may have moved there.
    pub fn prose_with_all_drafted(&self, name: &str) -> Vec<String> {
        let others = self.files.iter().filter(|(path, file)| is_markdown(path) && file.skill.as_deref() != Some(name));
        let others = others.filter_map(|(path, _)| self.text(path).ok()?).map(read::universal_newlines);
        others.chain(self.texts(name)).collect()
    }

    pub(super) fn put(
        &mut self,
        skill: Option<&str>,
        path: &Path,
        content: Vec<u8>,
        mode: Option<u32>,
        edit: Edit,
    ) -> Result<()> {
        let file = self.file(skill, path)?;
        file.content = Some(content);
        file.mode = file.mode.or(mode);
        file.edit = file.edit.max(edit);
        Ok(())
    }

    /// Files are written after folders are moved, and so at their new places.
    pub(super) fn move_drafted(&mut self, from: &Path, to: &Path) {
        let moved = |path: &Path| to.join(path.strip_prefix(from).unwrap_or(path));
        for path in Vec::from_iter(self.drafted_in(from)) {
            if let Some(file) = self.files.remove(&path) {
                self.files.insert(moved(&path), DraftFile { path: moved(&file.path), ..file });
            }
        }
    }

    pub fn copy_file(&mut self, skill: &str, from: &Path, to: &Path) -> Result<()> {
        if self.is_gone(to) || self.has(to) {
            return Ok(());
        }
        let source = self.cx.home.path(from);
        let content = read::bytes(&source, read::DATA_LIMIT)?.ok_or_else(|| does_not_fit(&source))?;
        self.told.push(msg!("copy-did", "copy {$from} to {$to}", from = slashed(from), to = slashed(to)));
        self.put(Some(skill), to, content, mode_of(&source), Edit::Moved)
    }

    pub fn edit_lines(&mut self, skill: Option<&str>, path: &Path, edits: &[LineEdit]) -> Result<()> {
        if self.is_gone(path) {
            return Ok(());
        }
        let whole = self.cx.home.path(path);
        let file = self.file(skill, path)?;
        if file.edit != Edit::Lines {
            return Err(does_not_fit(&whole));
        }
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
        let mut changed = Vec::from_iter(&self.files);
        changed.retain(|(path, file)| (file.content != file.was || file.path != **path) && !self.is_gone(path));
        // Text is in its new file before it leaves the old one.
        changed.sort_by_key(|(path, file)| (file.was.is_some(), path.ends_with(SKILL_FILE)));
        for (path, file) in changed {
            add_file(path, file, proposal);
            match &file.skill {
                Some(skill) => by_skill.entry(skill).or_default().push((path, file)),
                None => {
                    proposal.plan.action("fix", slashed(path));
                    if file.edit == Edit::Lines {
                        proposal.done.push(msg!("draft-file-changed", "Changed {$file}", file = slashed(path)));
                    }
                }
            }
        }
        let mut fixed = Vec::new();
        for (skill, files) in by_skill {
            let ledger_id = self.add_row(skill, &files, proposal);
            let paths = Vec::from_iter(files.iter().map(|(path, _)| slashed(path)));
            if are_fixes(&files) {
                proposal.done.push(msg!("lint-fixed", "Fixed {$skill} ({$paths})", skill, paths = paths.join(", ")));
            }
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
        row.evidence = json!({"tool": if are_fixes(files) { "skill-lint --fix" } else { "skill-tidy" }});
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

fn are_fixes(files: &[(&Path, &DraftFile)]) -> bool {
    files.iter().all(|(_, file)| file.edit == Edit::Lines)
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
        proposal.plan.write_with_mode(path, content.clone(), was, file.mode);
    } else {
        proposal.preview.push(msg!("lint-would-rename", "Rename {$from} to {$to}", from = &from, to = &to));
        // Written and removed, as a ledger row tells it and as a rollback reverses it.
        proposal.plan.write(&file.path, content.clone(), Expect::Nothing);
        proposal.plan.step(Step::Remove { path: path.to_owned(), was });
    }
    if file.content != file.was && file.edit != Edit::Moved {
        let old = String::from_utf8_lossy(file.was.as_deref().unwrap_or_default());
        proposal.preview.push_block(text::diff(&old, &String::from_utf8_lossy(content), &from, &to));
    }
}

fn does_not_fit(path: &Path) -> Error {
    let error = Error::new(msg!("lint-fix-does-not-fit", "has just changed, or two fixes change the same words"));
    error.at(path).hint(msg!("lint-hint-fix-one", "run it again, with one fix at a time"))
}
