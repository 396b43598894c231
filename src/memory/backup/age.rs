//! How long an entry has been in memory, going by the backups.

use super::versions::{self, Version};
use crate::base::time::{self, Time};
use crate::hermes::Home;
use crate::settings::Settings;

/// For each of `entries`, the time of the oldest backup that has it in any file.
pub fn first_backed_up(home: &Home, settings: &Settings, entries: &[&str]) -> Vec<Option<Time>> {
    let mut times = vec![None; entries.len()];
    for id in versions::ids(home).unwrap_or_default() {
        if !times.contains(&None) {
            break;
        }
        let version = Version::read(home, settings, &id);
        let has = |entry: &str| {
            version.files.iter().any(|(file, content)| match file.target {
                Some(_) => content.entries.iter().any(|own| own.text == entry),
                None => content.text.contains(&format!("- {entry}\n")),
            })
        };
        for (entry, time) in entries.iter().zip(&mut times) {
            if time.is_none() && has(entry) {
                *time = time::from_stamp(&id);
            }
        }
    }
    times
}
