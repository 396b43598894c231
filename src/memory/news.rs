//! The entries that the agent has added to its memory, or dropped from it, since an earlier time.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::backup::versions::{self, Tracked, Version};
use crate::base::text::md5;
use crate::base::time::{self, Time};
use crate::hermes::Home;
use crate::hermes::memory::Target;
use crate::job::Context;
use crate::store::removed_entries;

#[derive(Default)]
pub struct MemoryNews {
    /// Each entry with its file.
    pub learned: Vec<(Target, String)>,
    /// `None` for one that no backup has.
    pub forgotten: Vec<Option<Forgotten>>,
}

/// An entry, and the last backup that has it.
pub struct Forgotten {
    pub file: Target,
    pub text: String,
    pub backup: String,
    /// Its place in that backup's file, from 1.
    pub number: usize,
}

/// The MD5 of each entry; `None` if a file cannot be read, since its entries would then look forgotten.
pub fn hashes(home: &Home) -> Option<BTreeSet<String>> {
    Some(entries(home)?.into_iter().map(|(_, text)| md5(text)).collect())
}

fn entries(home: &Home) -> Option<Vec<(Target, &str)>> {
    let mut entries = Vec::new();
    for target in Target::BOTH {
        let file = home.memory(target).ok().filter(|file| file.undecodable.is_none())?;
        entries.extend(file.entries.iter().map(|entry| (target, entry.text.as_str())));
    }
    Some(entries)
}

/// `before` is what [`hashes`] gave at the time `at`. What our own commands moved, removed or brought back is no news.
pub fn since(cx: Context<'_>, before: &BTreeSet<String>, at: Time) -> MemoryNews {
    let Some(entries) = entries(cx.home) else { return MemoryNews::default() };
    let mut added: HashMap<_, _> = entries.iter().enumerate().map(|(place, entry)| (md5(entry.1), place)).collect();
    let mut gone: BTreeSet<_> = before.iter().filter(|hash| !added.contains_key(*hash)).cloned().collect();
    added.retain(|hash, _| !before.contains(hash));
    if added.is_empty() && gone.is_empty() {
        return MemoryNews::default();
    }
    for removed in removed_entries::load(cx.home).unwrap_or_default() {
        gone.remove(&md5(&removed.text));
        added.remove(&md5(&removed.text));
    }
    let notes = versions::Notes::load(cx.home);
    for hash in notes.removed.values().chain(notes.added.values()).flatten() {
        added.remove(hash);
        gone.remove(hash);
    }

    let mut forgotten = Vec::new();
    for id in versions::ids(cx.home).unwrap_or_default().into_iter().rev() {
        let is_earlier = time::from_stamp(&id).is_some_and(|made| made <= at);
        let version = Version::read(cx.home, cx.settings, &id);
        for (Tracked { target, .. }, content) in &version.files {
            let Some(file) = *target else { continue };
            for (index, entry) in content.entries.iter().enumerate() {
                let hash = md5(&entry.text);
                if gone.remove(&hash) {
                    forgotten.push(Some(Forgotten {
                        file,
                        text: entry.text.clone(),
                        backup: id.clone(),
                        number: index + 1,
                    }));
                } else if is_earlier {
                    added.remove(&hash);
                }
            }
        }
    }
    forgotten.extend(gone.iter().map(|_| None));
    let places: HashSet<_> = added.into_values().collect();
    let learned = entries.iter().enumerate().filter(|(place, _)| places.contains(place));
    MemoryNews { learned: learned.map(|(_, (file, text))| (*file, (*text).to_owned())).collect(), forgotten }
}
