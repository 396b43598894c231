//! Which change `undo` is to reverse, and in which profiles. One command makes one change, however many profiles it
//! changed, and each of those has its own part of it in its own log.

use crate::base::error::{Error, Result};
use crate::change::undo_log::{self, Entry};
use crate::hermes::locate::{self, Location};
use crate::messages::{Message, msg};

/// A change's part in one home.
pub struct Part {
    pub home: Location,
    pub number: u64,
    /// Names the command that made it. It is empty if the entry is damaged.
    run: String,
    is_copied: bool,
}

/// Whether a bare `undo` takes it. That passes over undos, so that it goes further back each time.
pub(super) fn is_change(entry: &Entry) -> bool {
    !entry.record.as_ref().is_ok_and(|record| record.is_undo() || record.is_empty())
}

/// The entry of that change, or else of the last undo that has followed it.
pub(super) fn entry_for(home: &Location, number: u64) -> Result<Option<Entry>> {
    let entries = undo_log::entries(&home.root)?.take_while(|entry| entry.number >= number);
    // An undo that stopped half way has left the entry that it was reversing, and that one comes last.
    Ok(entries.filter(|entry| entry.chain().iter().any(|change| change.number == number)).last())
}

/// Whether it came with the log of the profile that this one is a clone of.
fn is_copied(home: &Location, entry: &Entry) -> bool {
    let made_in = entry.record.as_ref().ok().and_then(|record| record.profile.as_ref());
    made_in.is_some_and(|profile| profile != home.profile_name())
}

fn part(home: &Location, entry: &Entry, number: u64) -> Part {
    let change = entry.chain().into_iter().find(|change| change.number == number);
    let run = change.map(|change| change.run).unwrap_or_default();
    Part { home: home.clone(), number, run, is_copied: is_copied(home, entry) }
}

/// The newest change in any of `homes`.
pub fn last(homes: &[Location]) -> Result<Option<Part>> {
    let mut newest = Vec::new();
    for home in homes {
        let mut own = undo_log::entries(&home.root)?.filter(|entry| homes.len() == 1 || !is_copied(home, entry));
        newest.extend(own.find(is_change).map(|entry| part(home, &entry, entry.number)));
    }
    // An entry that cannot be read may be the newest.
    Ok(newest.into_iter().max_by_key(|part| (part.run.is_empty(), part.run.clone())))
}

/// The change with this number in any of `homes`. `main` is the home that an error names.
pub fn numbered(homes: &[Location], main: &Location, number: u64) -> Result<Part> {
    let mut parts = Vec::new();
    for home in homes {
        let entry = entry_for(home, number)?.filter(|entry| homes.len() == 1 || !is_copied(home, entry));
        parts.extend(entry.map(|entry| part(home, &entry, number)));
    }
    if parts.windows(2).any(|pair| matches!(pair, [one, other] if one.run != other.run)) {
        let profiles: Vec<_> = parts.iter().map(|part| part.home.profile_name()).collect();
        let fault = msg!(
            "undo-ambiguous",
            "change {$number} is a different one in each of these profiles: {$profiles}",
            number = number.to_string(),
            profiles = Message::some_of(&profiles, 10)
        );
        return Err(Error::new(fault).nothing_changed().hint(msg!("undo-ambiguous-hint", "name one with --profile")));
    }
    parts.pop().ok_or_else(|| missing(main, number))
}

/// Why `home` has no change with this number.
pub(super) fn missing(home: &Location, number: u64) -> Error {
    let mut profiles = locate::all(Some(&home.root)).unwrap_or_default().into_iter();
    let elsewhere =
        profiles.find(|other| matches!(entry_for(other, number), Ok(Some(entry)) if !is_copied(other, &entry)));
    let was_used = undo_log::last_number(&home.root).is_ok_and(|last| (1..=last).contains(&number));
    let number = &number.to_string();
    if let Some(other) = elsewhere {
        let profile = other.profile_name();
        let fault = msg!("undo-elsewhere", "this profile has no change {$number}, but {$profile} has", number, profile);
        return Error::new(fault).nothing_changed().hint_command(other.command("hermes-upkeep undo --list"));
    }
    let fault = if was_used {
        msg!("undo-expired", "change {$number} can no longer be undone: it has expired, or was skipped", number)
    } else {
        msg!("undo-unknown", "there is no change {$number}", number)
    };
    Error::new(fault).nothing_changed().hint_command(home.command("hermes-upkeep undo --list"))
}

impl Part {
    /// The whole change: this part, and those in the other profiles.
    pub fn with_others(self) -> Result<Vec<Self>> {
        let mut parts = Vec::new();
        for home in locate::all(Some(&self.home.root))? {
            if home.root == self.home.root || self.run.is_empty() || self.is_copied {
                continue;
            }
            // A profile that cannot be read is no reason to refuse an undo in this one.
            let Ok(entries) = undo_log::entries(&home.root) else { continue };
            let mut changes = entries.filter(|entry| !is_copied(&home, entry)).flat_map(|entry| entry.chain());
            if let Some(change) = changes.find(|change| change.run == self.run) {
                parts.push(Self { home: home.clone(), number: change.number, run: change.run, is_copied: false });
            }
        }
        parts.push(self);
        parts.sort_by_key(|part| part.home.profile.clone());
        Ok(parts)
    }
}
