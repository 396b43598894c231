//! Keeps the pointer true, and chooses the file that has it.

use std::collections::BTreeMap;

use super::{Draft, Drafted};
use crate::hermes::memory::Target;
use crate::memory::context::{ContextFile, pointer};
use crate::memory::layout;

/// With less room than this left, in percent, `MEMORY.md` does not take on the pointer for `USER.md`.
const ROOM_TO_SPARE: usize = 21;

impl Draft<'_> {
    /// Leaves one pointer of ours that names the topics of `context`, unless it has none or someone's own entry names them.
    pub(super) fn point_to(&self, context: &ContextFile, gaps: &BTreeMap<Target, usize>, result: &mut Drafted) {
        let Self { home, settings, .. } = *self;
        let (before, topics) = (result.files.clone(), context.topics());
        let mut old_places = BTreeMap::new();
        for (&target, entries) in &mut result.files {
            old_places
                .extend(entries.iter().position(|entry| pointer::is_ours(settings, entry)).map(|at| (target, at)));
            entries.retain(|entry| !pointer::is_ours(settings, entry));
        }
        if old_places.is_empty() && self.moves.is_empty() && !self.repoints {
            return;
        }
        let is_named =
            |entry: &String| pointer::points(settings, entry) && pointer::names_all(home, settings, entry, &topics);
        if !topics.is_empty() && !result.files.values().flatten().any(is_named) {
            let text = pointer::text(home, settings, &topics, context);
            let target = self.file_for_pointer(&text, old_places.contains_key(&Target::Memory), result);
            let entries = result.files.entry(target).or_default();
            let at = old_places.get(&target).or(gaps.get(&target)).map_or(entries.len(), |&at| at.min(entries.len()));
            entries.insert(at, text.clone());
            result.pointer = Some(text).filter(|text| !before.values().flatten().any(|entry| entry == text));
        }
        result.touched.extend(Target::BOTH.into_iter().filter(|target| before.get(target) != result.files.get(target)));
    }

    /// `MEMORY.md` if it has room, since `USER.md` is smaller and less of it can move.
    fn file_for_pointer(&self, pointer: &str, was_in_memory: bool, result: &Drafted) -> Target {
        let config = self.home.config_or_empty();
        let is_shown = |target: Target| {
            config.flag(target.enabled_key()) != Some(false)
                && self.home.memory(target).is_ok_and(|file| file.undecodable.is_none())
        };
        let gives = |target| self.moves.iter().any(|moved| moved.place.target == target);
        let fits = |target: Target, percent: usize| {
            (result.chars(target) + layout::size(pointer)) * 100 <= target.limit(config).saturating_mul(percent)
        };
        let suits_memory = gives(Target::Memory)
            || fits(Target::Memory, if was_in_memory { 100 } else { 100 - ROOM_TO_SPARE })
            || !(gives(Target::User) || fits(Target::User, 100));
        if (suits_memory && is_shown(Target::Memory)) || !is_shown(Target::User) {
            Target::Memory
        } else {
            Target::User
        }
    }
}
