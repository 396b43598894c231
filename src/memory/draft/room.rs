//! Makes room in a file by moving reference facts to the notes file.

use super::MemoryDraft;
use crate::base::error::Result;
use crate::finding::fix::ChosenBy;
use crate::hermes::file_access;
use crate::hermes::memory::Target;
use crate::memory::judge::Scope;
use crate::memory::kept::Kept;
use crate::memory::relief::{self, full_id};
use crate::store::removed_entries;

impl MemoryDraft<'_> {
    /// Moves entries until the file is within `percent` of its limit, or has nothing left that may move.
    pub fn make_room(&mut self, target: Target, percent: usize, by: ChosenBy) -> Result<()> {
        let goal = self.limit(target).saturating_mul(percent) / 100;
        let before = self.written();
        if before.chars(target) <= goal
            || !target.is_on(self.home.config()?)
            || file_access::obstacle(self.home).is_some()
        {
            return Ok(());
        }
        let mut trial = self.clone();
        let mut chars = before.chars(target);
        for id in self.movable(target)? {
            trial.move_entry(&id, None, by)?;
            chars = trial.written().chars(target);
            if chars <= goal {
                break;
            }
        }
        // A few short entries can be less than the pointer to them.
        if chars < before.chars(target) && trial.written().check_limits(&trial).is_ok() {
            *self = trial;
        }
        Ok(())
    }

    /// The ids of the file's reference facts: the surest first, and of equals the longest.
    fn movable(&self, target: Target) -> Result<Vec<String>> {
        let keepers = removed_entries::keepers(self.home)?;
        let mut movable: Vec<(String, f32, usize)> = Vec::new();
        for entry in relief::scoped_entries(self.home, self.settings, &Kept::load(self.home)?) {
            let Scope::Situational(_, weight) = entry.scope else { continue };
            let id = full_id(entry.place.target, &entry.text);
            let is_taken = self.changes.iter().any(|change| change.id == id || change.text == entry.text);
            let is_listed = movable.iter().any(|(other, ..)| *other == id);
            if entry.place.target == target && !is_taken && !is_listed && !self.is_keeper(&entry.text, &keepers) {
                movable.push((id, weight, entry.text.len()));
            }
        }
        movable.sort_by(|a, b| b.1.total_cmp(&a.1).then(b.2.cmp(&a.2)));
        Ok(movable.into_iter().map(|(id, ..)| id).collect())
    }
}
