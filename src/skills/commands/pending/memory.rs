//! What a staged operation would make of a memory file.

use serde_json::Value;

use super::operation::{field, patch, unknown_action};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::hermes::memory::DELIMITER;
use crate::messages::msg;

pub fn on_memory(text: &str, operation: &Value) -> Result<String> {
    let entries = text.split(DELIMITER).map(str::trim).filter(|entry| !entry.is_empty());
    let mut entries: Vec<_> = entries.map(str::to_owned).collect();
    let old = field(operation, &["old_text", "old_string"]);
    let new = field(operation, &["content", "new_text", "new_string"]);
    let action = field(operation, &["action"]);
    if action == "add" {
        if entries.iter().all(|entry| entry != new.trim()) {
            entries.push(new.trim().to_owned());
        }
        return Ok(entries.join(DELIMITER));
    }
    let entry = chosen_entry(&entries, old.trim(), field(operation, &["matched_entry"]))?;
    let replacement = match action {
        "remove" => None,
        "replace" => Some(new.trim().to_owned()),
        "patch" if !entry.contains(old) => {
            return Err(no_entry_has(old));
        }
        "patch" => Some(patch(&entry, old, new, false)?.trim().to_owned()),
        other => return Err(unknown_action(other)),
    };
    if let Some(index) = entries.iter().position(|other| *other == entry) {
        entries.splice(index..=index, replacement);
    }
    Ok(entries.join(DELIMITER))
}

/// A current Hermes records the whole entry that it `matched`, and will change no other.
fn chosen_entry(entries: &[String], old: &str, matched: &str) -> Result<String> {
    let whole = if matched.is_empty() { old } else { matched };
    if let Some(entry) = entries.iter().find(|entry| *entry == whole) {
        return Ok(entry.clone());
    }
    if !matched.is_empty() {
        return Err(Error::new(msg!(
            "commands-entry-changed",
            "the entry \"{$entry}\" has changed or gone",
            entry = text::excerpt(matched, 60)
        )));
    }
    let mut holders = entries.iter().filter(|entry| !old.is_empty() && entry.contains(old));
    let first = holders.next().ok_or_else(|| no_entry_has(old))?;
    if holders.any(|other| other != first) {
        return Err(Error::new(msg!(
            "commands-entries-have",
            "more than one entry has \"{$words}\"",
            words = text::excerpt(old, 60)
        )));
    }
    Ok(first.clone())
}

fn no_entry_has(words: &str) -> Error {
    Error::new(msg!("commands-no-entry-has", "no entry has \"{$words}\"", words = text::excerpt(words, 60)))
}
