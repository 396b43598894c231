//! Each entry with its id, and whether it may be moved to make room.

use super::judge::{Note, Reason, Scope, is_within_bounds, scope};
use super::kept::Kept;
use super::layout::split_at_marks;
use crate::base::text;
use crate::finding::SHORT_FINGERPRINT;
use crate::hermes::memory::{Place, Target};
use crate::hermes::{Home, threat};
use crate::settings::Settings;

/// The share of its limit, in percent, that the fix of a full file brings it to.
pub const USUAL_TARGET: usize = 60;

/// An entry as its author meant it: one that stray `§` marks run together with others is taken by itself.
#[derive(Clone)]
pub struct ScopedEntry {
    pub place: Place,
    pub text: String,
    pub scope: Scope,
}

/// The hash that names an entry. It lasts for as long as the entry is unchanged, stray marks aside.
pub fn full_id(target: Target, entry: &str) -> String {
    text::md5(format!("{}\0{}", target.file_name(), split_at_marks(entry).join("\n")))
}

pub fn id(target: Target, entry: &str) -> String {
    full_id(target, entry).chars().take(SHORT_FINGERPRINT).collect()
}

/// The entries of both files, up to the bounds of what is judged.
pub fn scoped_entries(home: &Home, settings: &Settings, kept: &Kept) -> Vec<ScopedEntry> {
    let mut scoped = Vec::new();
    for target in Target::BOTH {
        let Some(file) = home.memory(target).ok().filter(|file| file.undecodable.is_none()) else { continue };
        let parts = (1..).zip(&file.entries).flat_map(|(number, entry)| {
            let is_kept_whole = kept.holds(&entry.text);
            split_at_marks(&entry.text).into_iter().map(move |text| (Place { target, number }, text, is_kept_whole))
        });
        let mut bytes = 0;
        for (count, (place, text, is_kept_whole)) in (1..).zip(parts) {
            if !is_within_bounds(&text, count, &mut bytes) {
                continue;
            }
            let is_hidden = threat::trigger(&text, home.version()).is_some();
            let scope = if is_kept_whole || kept.holds(&text) {
                Scope::Always(Reason::Kept)
            } else {
                scope(settings, &Note::new(&text, target == Target::User), count == 1, is_hidden)
            };
            scoped.push(ScopedEntry { place, text, scope });
        }
    }
    scoped
}
