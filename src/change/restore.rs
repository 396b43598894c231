//! The one way back: plans to make paths as they once were.
//!
//! `undo`, `rollback` and every kind of restore only choose a [`Past`], and the folders to [`move_back`] first. What is
//! already as it was is left alone, so that the work which is done beside it never meets this change. A skill comes or
//! goes whole, in one rename, so that Hermes never sees half of one. All else is changed file by file.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::disk::SHARED_FOLDER;
use super::lock::Lock;
use super::past::tree_of;
pub use super::past::{Old, Past, absent_with_folders, from_tarball};
use super::plan::Plan;
use super::stage::{SKILLS_STAGING, Stage};
use super::step::{Expect, Step};
use crate::base::error::{Error, IoContext, Result, if_present};
use crate::base::text::{self, slashed};
use crate::base::{read, sys};
use crate::hermes::library::{FOLDER, SKILL_FILE};
use crate::hermes::memory::Target;
use crate::hermes::tree::{self, Node, Tree};
use crate::hermes::{Home, archive};
use crate::messages::{Message, msg};

/// One thing that the plan does. For a whole folder, what is inside is not listed.
pub struct Restored {
    pub path: PathBuf,
    pub how: How,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum How {
    BroughtBack,
    PutBack,
    Removed,
}

impl Restored {
    pub fn describe(&self) -> Message {
        let path = slashed(&self.path);
        match self.how {
            How::BroughtBack => msg!("undo-bring-back", "bring back {$path}", path),
            How::PutBack => msg!("undo-put-back", "put {$path} back as it was", path),
            How::Removed => msg!("undo-remove", "remove {$path}", path),
        }
    }
}

/// Plans to move a folder back with all that has been done in it, and says so. With `tree`, it must still be that.
///
/// Empty folders in its place give way, and a `.git` or the like that was left there joins it again.
pub fn move_back(home: &Home, plan: &mut Plan, from: &Path, to: &Path, tree: Option<&Tree>) -> Result<Message> {
    if let Some(now_at) = plan.source_of(to)
        && read::exists(&home.path(&now_at))?
    {
        let there = Tree::read(&home.path(&now_at))?;
        if now_at != to || !there.nodes.values().all(Node::is_folder) {
            return Err(in_the_way(home, to));
        }
        for path in &there.left_out {
            let place = home.path(from).join(path);
            if read::exists(&place)? || !place.parent().is_some_and(Path::is_dir) {
                return Err(in_the_way(home, to));
            }
            plan.rename(to.join(path), from.join(path), None);
        }
        plan.discard(to, SKILLS_STAGING, Some(&there));
    }
    plan.rename(from, to, tree);
    if to.starts_with(archive::FOLDER) {
        plan.step(Step::Touch { path: to.to_owned() });
    }
    Ok(msg!("undo-move", "move {$from} back to {$to}", from = slashed(from), to = slashed(to)))
}

/// Plans to make each path of `past` as it was, after the moves that `plan` has already.
///
/// The plan holds only while each file is as it is read here. Whoever has worked out `past` from an earlier reading of
/// a file must guard that reading with [`Plan::guard_file`].
pub fn restore(home: &Home, plan: &mut Plan, mut past: Past) -> Result<Vec<Restored>> {
    let skills = Vec::from_iter(past.iter().filter_map(|(path, old)| folder_of_skill(path, old)));
    for dir in skills {
        if !past.get(&dir).is_some_and(is_wanted) {
            past.insert(dir, Old::Folder { mode: SHARED_FOLDER });
        }
    }
    let carried = past.values().filter_map(|old| if let Old::NowAt(path) = old { Some(path.clone()) } else { None });
    let mut work = Work { home, plan, carried: carried.collect(), past, last_steps: Vec::new(), done: Vec::new() };
    while let Some((path, old)) = work.past.pop_first() {
        work.restore(path, old)?;
    }
    Ok(work.finish())
}

struct Work<'a> {
    home: &'a Home,
    plan: &'a mut Plan,
    /// What is still to do. A folder comes before what is in it.
    past: Past,
    /// The paths that an [`Old::NowAt`] takes away.
    carried: HashSet<PathBuf>,
    /// These run after the writes, so that a crash in between loses nothing, and backwards, so that a folder comes after
    /// what is in it.
    last_steps: Vec<Step>,
    done: Vec<Restored>,
}

impl Work<'_> {
    fn restore(&mut self, path: PathBuf, old: Old) -> Result<()> {
        let Some(now_at) = self.plan.source_of(&path) else { return self.bring_whole(path, old, How::PutBack) };
        let whole = self.home.path(&now_at);
        let Some(there) = if_present(fs::symlink_metadata(&whole)).reading(&whole)? else {
            return self.bring_back(path, old);
        };
        match old {
            Old::Absent if there.is_dir() && !self.is_emptied(&path)? => Ok(()),
            Old::Absent => self.remove(path, &now_at),
            // A file or a folder may be a link to where the owner keeps it.
            Old::File { content, mode } if there.is_file() || there.is_symlink() => {
                self.rewrite(path, &now_at, content, mode)
            }
            Old::Folder { .. } if whole.is_dir() => Ok(()),
            Old::Link { target } if whole.read_link().is_ok_and(|found| found == target) => Ok(()),
            Old::NowAt(_) => Err(in_the_way(self.home, &now_at)),
            _ if there.is_dir() && !self.is_emptied(&path)? => Err(in_the_way(self.home, &now_at)),
            old => self.replace(path, old),
        }
    }

    /// For a path at which there is nothing.
    fn bring_back(&mut self, path: PathBuf, old: Old) -> Result<()> {
        if !is_wanted(&old) {
            return Ok(());
        }
        refuse_broken_link(self.home, &path)?;
        let is_filled = self.plan.fills_part_of(&path);
        if self.past.get(&path.join(SKILL_FILE)).is_some_and(is_wanted) && can_be_moved(&path) && !is_filled {
            return self.bring_whole(path, old, How::BroughtBack);
        }
        match old {
            Old::File { content, mode } => self.plan.write_with_mode(&path, content, Expect::Nothing, mode),
            Old::Link { target } => self.last_steps.push(Step::Link { path: path.clone(), target }),
            Old::Folder { mode } => self.last_steps.push(Step::Folder { path: path.clone(), mode }),
            Old::NowAt(from) => self.plan.rename_first(from, path.clone()),
            Old::Absent => {}
        }
        if !is_filled && self.inside(&path).next().is_none() {
            self.done.push(Restored { path, how: How::BroughtBack });
        }
        Ok(())
    }

    /// Builds `path` aside with all that is in it, and moves it into its place, which will be free by then.
    fn bring_whole(&mut self, path: PathBuf, old: Old, how: How) -> Result<()> {
        if !is_wanted(&old) {
            return Ok(());
        }
        let staged = Path::new(SKILLS_STAGING).join(format!("restored-{}", self.plan.stages.len()));
        let mut built = Past::from([(staged.clone(), old)]);
        for inner in Vec::from_iter(self.inside(&path).cloned()) {
            let place = staged.join(inner.strip_prefix(&path).unwrap_or(&inner));
            let Some(old) = self.past.remove(&inner).filter(is_wanted) else { continue };
            if let Old::NowAt(from) = &old {
                self.plan.rename_first(from.clone(), place.clone());
            }
            built.insert(place, old);
        }
        self.plan.rename(&staged, &path, Some(&tree_of(&built, &staged)));
        self.plan.stage(Stage::Built(built));
        self.done.push(Restored { path, how });
        Ok(())
    }

    fn rewrite(&mut self, path: PathBuf, now_at: &Path, content: Vec<u8>, mode: Option<u32>) -> Result<()> {
        refuse_broken_link(self.home, now_at)?;
        let whole = self.home.path(now_at);
        let hash = tree::hash_file(&whole)?;
        let mode_now = whole.metadata().ok().map(|file| sys::mode(&file));
        let other_mode = mode.filter(|mode| mode_now != Some(sys::effective_mode(*mode)));
        let has_content = hash == Some(text::sha256(&content));
        match other_mode {
            None if has_content => return Ok(()),
            // The undo log has no entry for a write that changes no byte.
            Some(_) if has_content && can_be_moved(&path) && path == now_at && !whole.is_symlink() => {
                return self.replace(path, Old::File { content, mode });
            }
            Some(mode) => self.plan.write_setting_mode(&path, content, Expect::hash(hash), mode),
            None => self.plan.write(&path, content, Expect::hash(hash)),
        }
        self.done.push(Restored { path, how: How::PutBack });
        Ok(())
    }

    /// For a path that holds something of another kind.
    fn replace(&mut self, path: PathBuf, old: Old) -> Result<()> {
        if !can_be_moved(&path) || self.plan.before_moves(&path) != path {
            return Err(in_the_way(self.home, &path));
        }
        self.discard(&path)?;
        self.bring_whole(path, old, How::PutBack)
    }

    fn remove(&mut self, path: PathBuf, now_at: &Path) -> Result<()> {
        let whole = self.home.path(now_at);
        let is_skill = whole.join(SKILL_FILE).is_file();
        if (is_skill || whole.is_symlink()) && can_be_moved(&path) && path == now_at {
            self.discard(&path)?;
        } else if whole.is_symlink() {
            self.last_steps.push(Step::Remove { path: path.clone(), was: Expect::Anything });
        } else if whole.is_dir() {
            self.last_steps.push(Step::Sweep { path: path.clone(), below: path.parent().unwrap_or(&path).to_owned() });
            if !read::folder(&whole)?.is_empty() {
                return Ok(());
            }
        } else {
            self.last_steps.push(Step::Remove { path: path.clone(), was: Expect::hash(tree::hash_file(&whole)?) });
        }
        self.done.push(Restored { path, how: How::Removed });
        Ok(())
    }

    fn discard(&mut self, path: &Path) -> Result<()> {
        self.plan.discard(path, SKILLS_STAGING, Some(&Tree::read(&self.home.path(path))?));
        Ok(())
    }

    /// Whether nothing will be left in this folder.
    fn is_emptied(&self, folder: &Path) -> Result<bool> {
        if self.plan.fills_part_of(folder) || self.inside(folder).any(|path| self.past.get(path).is_some_and(is_wanted))
        {
            return Ok(false);
        }
        for entry in read::folder(&self.home.path(self.plan.before_moves(folder)))? {
            let path = folder.join(entry.file_name());
            if self.carried.contains(&path) || self.plan.source_of(&path).is_none() {
                continue;
            }
            let is_folder = entry.file_type().reading(&entry.path())?.is_dir();
            if !self.past.contains_key(&path) || (is_folder && !self.is_emptied(&path)?) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The paths under `folder` that are still to do.
    fn inside<'s>(&'s self, folder: &'s Path) -> impl Iterator<Item = &'s PathBuf> {
        let later = self.past.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        later.map(|(path, _)| path).take_while(move |path| path.starts_with(folder))
    }

    /// Adds the last steps, and Hermes's locks on all that changes.
    fn finish(self) -> Vec<Restored> {
        let Self { home, plan, last_steps, done, .. } = self;
        plan.steps.extend(last_steps.into_iter().rev());
        let touched = BTreeSet::from_iter(done.iter().flat_map(|restored| restored.path.ancestors()));
        for target in Target::BOTH {
            if touched.contains(target.path().as_path()) {
                plan.lock(Lock::Memory(target));
            }
        }
        if touched.contains(Path::new(FOLDER)) {
            for skill in home.library().local() {
                let dir = home.relative(&skill.dir);
                if touched.contains(dir) || plan.vacates(dir) {
                    plan.lock(Lock::Skill(skill.name.clone()));
                }
            }
        }
        done
    }
}

fn is_wanted(old: &Old) -> bool {
    !matches!(old, Old::Absent)
}

fn folder_of_skill(path: &Path, old: &Old) -> Option<PathBuf> {
    let dir = path.parent()?;
    (path.ends_with(SKILL_FILE) && is_wanted(old)).then(|| dir.to_owned())
}

/// Whether it is on the file system of the skills' staging folder, and does not hold that folder.
fn can_be_moved(path: &Path) -> bool {
    path.starts_with(FOLDER) && !Path::new(SKILLS_STAGING).starts_with(path)
}

pub fn in_the_way(home: &Home, path: &Path) -> Error {
    let error = Error::new(msg!("restore-in-the-way", "has been made anew since, and is in the way"));
    error.at(&home.path(path)).hint(msg!("restore-in-the-way-hint", "move it away, then run the command again"))
}

/// A link into a folder that has gone usually means a disk that is not mounted, which a new file would only hide.
pub fn refuse_broken_link(home: &Home, path: &Path) -> Result<()> {
    let Some((link, target)) = read::broken_link(&home.root, path) else { return Ok(()) };
    let whole = home.path(&link);
    if link == path && whole.with_file_name(&target).parent().is_some_and(Path::is_dir) {
        return Ok(());
    }
    let fault = msg!("restore-broken-link", "is a link to {$target}, which does not exist", target = target.display());
    let hint = msg!("restore-broken-link-hint", "put back what it leads to, or remove the link");
    Err(Error::new(fault).at(&whole).hint(hint))
}
