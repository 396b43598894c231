//! Reverses moves. A folder that is moved back takes along whatever has been done in it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::{Reversal, detail};
use crate::base::error::Result;
use crate::base::read;
use crate::base::text::slashed;
use crate::change::undo_log::{Moved, lasting_digest};
use crate::change::{Expect, SKILLS_STAGING, Stage, Step};
use crate::hermes::archive;
use crate::hermes::library::{FOLDER, Library};
use crate::hermes::tree::{self, Tree};
use crate::messages::{Message, msg};

/// What the planned moves come to.
#[derive(Default)]
pub struct MovedBack {
    /// The paths that they leave.
    pub vacated: HashSet<PathBuf>,
    /// The names of the skills that come out of the archive.
    pub unarchived: HashSet<String>,
    /// Whether something was no longer where the change had put it.
    pub misses_some: bool,
}

impl MovedBack {
    pub fn vacates(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.vacated.contains(above))
    }
}

/// Where removed folders are unpacked.
fn unpacked() -> PathBuf {
    Path::new(SKILLS_STAGING).join("undone")
}

impl Reversal<'_> {
    pub(super) fn plan_moves(&mut self) -> Result<MovedBack> {
        let (mut moved, mut members) = (MovedBack::default(), BTreeSet::new());
        let carried = self.carry_back()?;
        for step in self.record.moves.iter().rev() {
            match step {
                Moved::Carried { .. } => {}
                Moved::Renamed { from, to } => self.move_back(to, from, &mut moved)?,
                Moved::Added { at, digest, bulky } => self.remove_added(at, digest, bulky, &carried, &mut moved)?,
                Moved::Removed { from, member, digest, lost } => {
                    if !moved.vacates(from) && Tree::read(&self.cx.home.path(from))?.digest() == *digest {
                        continue;
                    }
                    self.clear_place(from, &moved)?;
                    self.plan.rename_as_digested(unpacked().join(member), from, Some(digest.clone()));
                    members.insert(member.clone());
                    self.describe_return(from, lost, &moved);
                }
            }
        }
        if !members.is_empty() {
            let (tarball, none) = (self.entry.tarball(&self.cx.home.root), BTreeSet::new());
            self.plan.stage(Stage::Unpacked {
                at: unpacked(),
                tarball,
                only: members,
                except: none.clone(),
                folders: none,
            });
        }
        Ok(moved)
    }

    /// Puts each `.git` or the like into the folder that is about to come back. Gives where they are now.
    fn carry_back(&mut self) -> Result<Vec<PathBuf>> {
        let mut carried = Vec::new();
        for step in &self.record.moves {
            let Moved::Carried { from, to } = step else { continue };
            let place = self.record.moves.iter().find_map(|step| match step {
                Moved::Removed { from: folder, member, .. } => Some(member.join(from.strip_prefix(folder).ok()?)),
                _ => None,
            });
            if let Some(place) = place.filter(|_| self.cx.home.path(to).symlink_metadata().is_ok()) {
                self.plan.rename(to, unpacked().join(place), None);
                carried.push(to.clone());
            }
        }
        Ok(carried)
    }

    fn move_back(&mut self, from: &Path, to: &Path, moved: &mut MovedBack) -> Result<()> {
        let home = self.cx.home;
        if !read::exists(&home.path(from))? {
            moved.misses_some = true;
            if !read::exists(&home.path(to))? {
                self.remarks.push(msg!(
                    "undo-gone",
                    "left out, since it is no longer there: {$path}",
                    path = slashed(from)
                ));
            }
            return Ok(());
        }
        if from.starts_with(archive::FOLDER) {
            let arriving = Library::scan_as_moved(&home.path(FOLDER), &home.path(from), &home.path(to), home.version());
            moved.unarchived.extend(arriving.iter().map(|skill| skill.name.clone()));
        }
        self.clear_place(to, moved)?;
        self.plan.rename(from, to, None);
        if to.starts_with(archive::FOLDER) {
            self.plan.step(Step::Touch { path: to.to_owned() });
        }
        moved.vacated.insert(from.to_owned());
        self.details.push(msg!("undo-move", "move {$from} back to {$to}", from = slashed(from), to = slashed(to)));
        Ok(())
    }

    /// It must be as it was added, or the work that was done in it since would go too.
    fn remove_added(
        &mut self,
        at: &Path,
        digest: &str,
        bulky: &[PathBuf],
        carried: &[PathBuf],
        moved: &mut MovedBack,
    ) -> Result<()> {
        let whole = Tree::read(&self.cx.home.path(at))?;
        if whole.nodes.is_empty() {
            return Ok(());
        }
        let is_carried = |path: &Path| carried.contains(&tree::under(at, path));
        let tree = whole.omitting(|path, _| is_carried(path));
        if lasting_digest(&tree) != digest || !tree.left_out.iter().all(|path| is_carried(path) || bulky.contains(path))
        {
            return Err(self.refusal(at, msg!("undo-folder-changed", "has changed since, and that work would be lost")));
        }
        self.plan.discard(at, SKILLS_STAGING, Some(&whole));
        moved.vacated.insert(at.to_owned());
        if !self.record.moves.iter().any(|step| matches!(step, Moved::Removed { from, .. } if from == at)) {
            self.details.push(detail::remove(at));
        }
        Ok(())
    }

    /// Empty folders give way. Anything else is somebody's work.
    fn clear_place(&mut self, place: &Path, moved: &MovedBack) -> Result<()> {
        if moved.vacates(place) || !read::exists(&self.cx.home.path(place))? {
            return Ok(());
        }
        let there = Tree::read(&self.cx.home.path(place))?;
        if !there.is_hollow() {
            return Err(self.refusal(place, msg!("undo-place-taken", "has been made anew since, and is in the way")));
        }
        self.plan.discard(place, SKILLS_STAGING, Some(&there));
        Ok(())
    }

    fn describe_return(&mut self, place: &Path, lost: &[PathBuf], moved: &MovedBack) {
        let path = &slashed(place);
        self.details.push(match moved.vacated.contains(place) {
            true => detail::put_back(place),
            false => detail::bring_back(place),
        });
        if !lost.is_empty() {
            let lost = Message::some_of(&Vec::from_iter(lost.iter().map(|path| slashed(path))), 5);
            self.remarks.push(msg!("undo-lost", "{$path} comes back without its {$lost}", path, lost));
        }
    }

    /// Reverses what the change did to symlinks and empty folders.
    pub(super) fn plan_layout(&mut self) {
        let home = self.cx.home;
        for (path, target) in &self.record.links_made {
            if home.path(self.plan.before_moves(path)).read_link().is_ok_and(|found| found == *target) {
                self.plan.step(Step::Remove { path: path.clone(), was: Expect::Anything });
                self.details.push(detail::remove(path));
            }
        }
        for path in self.record.folders_made.iter().rev() {
            self.plan.step(Step::Sweep { path: path.clone(), below: path.parent().unwrap_or(path).to_owned() });
        }
        for (path, mode) in &self.record.folders_removed {
            if home.path(self.plan.before_moves(path)).symlink_metadata().is_err() && !self.plan.fills(path) {
                self.plan.step(Step::Folder { path: path.clone(), mode: *mode });
                self.details.push(detail::bring_back(path));
            }
        }
    }
}
