//! The names by which a user means a finding or an entry.

use super::{Audit, Item};
use crate::base::error::{Error, Result};
use crate::base::text::label;
use crate::finding::SHORT_FINGERPRINT;
use crate::hermes::memory::Place;
use crate::memory::relief::full_id;
use crate::messages::{Message, count, msg};

impl Audit<'_> {
    /// The finding whose fingerprint starts with `prefix`.
    pub fn find(&self, prefix: &str) -> Result<&Item> {
        if prefix.len() < 4 {
            return Err(self.unknown(msg!(
                "memory-fingerprint-short",
                "{$prefix} is too short for a fingerprint: give at least 4 characters",
                prefix
            )));
        }
        let wanted = prefix.to_ascii_lowercase();
        let mut found = self.items.iter().filter(|item| item.finding.fingerprint().starts_with(&wanted));
        let fault = match found.next() {
            Some(item) if found.all(|other| other.finding.key == item.finding.key) => return Ok(item),
            Some(_) => msg!(
                "memory-fingerprint-several",
                "several findings have a fingerprint that starts with {$prefix}",
                prefix
            ),
            None => msg!(
                "memory-fingerprint-unknown",
                "no finding has the fingerprint {$prefix}: the entry, or what made it redundant, may have changed",
                prefix
            ),
        };
        Err(self.unknown(fault))
    }

    /// The entry that `name` stands for: `MEMORY.md#4`, its id, a finding's fingerprint, or words that only it has.
    pub fn locate(&self, name: &str) -> Result<Place> {
        if let Some(place) = Place::parse(name) {
            let entries = count::entries(self.home.memory(place.target)?.entries.len());
            return match place.entry(self.home) {
                Some(_) => Ok(place),
                None => Err(self.unknown(msg!(
                    "memory-no-such-number",
                    "there is no {$place}: the file has {$entries}",
                    place = place.to_string(),
                    entries
                ))),
            };
        }
        if let [place] = self.with_id(name)[..] {
            return Ok(place);
        }
        // Anything shorter is more likely a port or a year than a fingerprint.
        if name.len() >= SHORT_FINGERPRINT
            && let Ok(Item { place: Some(place), .. }) = self.find(name)
        {
            return Ok(*place);
        }
        let holders = self.entries.iter().filter(|(_, entry)| !name.trim().is_empty() && entry.text.contains(name));
        let (mut holders, words): (Vec<Place>, _) = (holders.map(|(place, _)| *place).collect(), label(name, 60));
        // The pointer has the topics' words too.
        if holders.len() > 1 {
            holders.retain(|place| !place.entry(self.home).is_some_and(|it| self.pointers().is_ours(&it.text)));
        }
        let fault = match holders[..] {
            [place] => return Ok(place),
            [] => msg!("memory-no-such-words", "no entry has the id, the fingerprint or the words \"{$words}\"", words),
            _ => {
                let places = Message::some_of(&Vec::from_iter(holders.iter().map(Place::to_string)), 4);
                msg!("memory-words-several", "\"{$words}\" is in {$places}", words, places)
            }
        };
        Err(self.unknown(fault))
    }

    /// The entries whose id starts with `name`.
    fn with_id(&self, name: &str) -> Vec<Place> {
        if name.len() < SHORT_FINGERPRINT || !name.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Vec::new();
        }
        let found = self.entries.iter().filter(|(place, entry)| full_id(place.target, &entry.text).starts_with(name));
        found.map(|(place, _)| *place).collect()
    }

    pub fn unknown(&self, fault: Message) -> Error {
        Error::new(fault).hint_command(self.home.command("memory-audit --entries"))
    }
}
