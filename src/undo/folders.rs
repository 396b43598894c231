//! Reverses moves. A folder that is moved back takes along whatever has been done in it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Reversal;
use crate::base::error::Result;
use crate::base::read;
use crate::base::text::slashed;
use crate::change::SKILLS_STAGING;
use crate::change::restore::{self, How, Old, Restored};
use crate::change::undo_log::{Moved, lasting_digest};
use crate::hermes::archive;
use crate::hermes::library::{FOLDER, Library};
use crate::hermes::tree::{self, Tree};
use crate::messages::{Message, msg};
use crate::store::database::Database;

impl Reversal<'_> {
    pub(super) fn plan_moves(&mut self) -> Result<()> {
        let home = self.cx.home;
        let mut carried = Vec::new();
        for step in &self.record.moves {
            if let Moved::Carried { from, to } = step
                && read::exists(&home.path(to))?
            {
                self.past.insert(from.clone(), Old::NowAt(to.clone()));
                carried.push(to.as_path());
            }
        }
        let mut places = HashMap::new();
        for step in self.record.moves.iter().rev() {
            match step {
                Moved::Carried { .. } => {}
                Moved::Renamed { from, to } => self.move_back(to, from)?,
                Moved::Added { at, digest, bulky } => self.remove_added(at, digest, bulky, &carried)?,
                Moved::Removed { from, member, digest, lost } => {
                    if self.is_still_missing(from, digest)? {
                        places.insert(member.as_path(), from.as_path());
                        self.say_what_is_lost(from, lost);
                    }
                }
            }
        }
        for (member, place) in places {
            let kept = self.entry.kept(home, member)?;
            if kept.is_empty() {
                return Err(self.lacks_content());
            }
            for (path, item) in kept {
                let old = match (item.hash, item.link) {
                    (Some(hash), _) => {
                        Old::File { content: Database::of(home)?.content(&hash)?, mode: Some(item.mode) }
                    }
                    (None, Some(target)) => Old::Link { target },
                    (None, None) => Old::Folder { mode: item.mode },
                };
                self.past.insert(tree::under(place, &path), old);
            }
        }
        Ok(())
    }

    fn move_back(&mut self, from: &Path, to: &Path) -> Result<()> {
        let home = self.cx.home;
        if !read::exists(&home.path(from))? {
            self.misses_a_folder = true;
            if !read::exists(&home.path(to))? {
                let path = slashed(from);
                self.remarks.push(msg!("undo-gone", "left out, since it is no longer there: {$path}", path));
            }
            return Ok(());
        }
        if from.starts_with(archive::FOLDER) {
            let arriving = Library::scan_as_moved(&home.path(FOLDER), &home.path(from), &home.path(to), home.version());
            self.unarchived.extend(arriving.iter().map(|skill| skill.name.clone()));
        }
        self.details.push(restore::move_back(home, &mut self.plan, from, to, None)?);
        Ok(())
    }

    /// It must be as it was added, or the work that was done in it since would go too.
    fn remove_added(&mut self, at: &Path, digest: &str, bulky: &[PathBuf], carried: &[&Path]) -> Result<()> {
        let whole = Tree::read(&self.cx.home.path(at))?;
        if whole.nodes.is_empty() {
            return Ok(());
        }
        let carried = Vec::from_iter(carried.iter().filter_map(|path| path.strip_prefix(at).ok()));
        let tree = whole.omitting(|path, _| carried.contains(&path));
        let has_more = tree.left_out.iter().any(|path| !carried.contains(&path.as_path()) && !bulky.contains(path));
        if has_more || lasting_digest(&tree) != digest {
            return Err(self.refusal(at, msg!("undo-folder-changed", "has changed since, and that work would be lost")));
        }
        self.plan.discard(at, SKILLS_STAGING, Some(&whole));
        if !self.record.moves.iter().any(|step| matches!(step, Moved::Removed { from, .. } if from == at)) {
            self.details.push(Restored { path: at.to_owned(), how: How::Removed }.describe());
        }
        Ok(())
    }

    /// For what the change deleted from `place`. Anything else that is there now, but empty folders, is somebody's work.
    fn is_still_missing(&self, place: &Path, digest: &str) -> Result<bool> {
        if self.plan.vacates(place) {
            return Ok(true);
        }
        let there = Tree::read(&self.cx.home.path(place))?;
        if there.digest() == digest {
            return Ok(false);
        }
        if there.is_hollow() { Ok(true) } else { Err(restore::in_the_way(self.cx.home, place)) }
    }

    fn say_what_is_lost(&mut self, place: &Path, lost: &[PathBuf]) {
        if !lost.is_empty() {
            let lost = Message::some_of(&Vec::from_iter(lost.iter().map(|path| slashed(path))), 5);
            self.remarks.push(msg!("undo-lost", "{$path} comes back without its {$lost}", path = slashed(place), lost));
        }
    }

    /// Notes what the change did to symlinks and empty folders.
    pub(super) fn plan_layout(&mut self) {
        for (path, mode) in &self.record.folders_removed {
            if !self.cx.home.path(self.plan.before_moves(path)).exists() {
                self.past.entry(path.clone()).or_insert(Old::Folder { mode: *mode });
            }
        }
        for (path, target) in &self.record.links_made {
            if self.cx.home.path(self.plan.before_moves(path)).read_link().is_ok_and(|found| found == *target) {
                self.past.entry(path.clone()).or_insert(Old::Absent);
            }
        }
        for path in &self.record.folders_made {
            let now = self.cx.home.path(self.plan.before_moves(path));
            if now.symlink_metadata().is_ok_and(|there| there.is_dir()) {
                self.past.entry(path.clone()).or_insert(Old::Absent);
            }
        }
    }
}
