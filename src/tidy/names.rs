//! Turns the names that people give into those that ops take.

use crate::base::error::{Error, Result};
use crate::base::text::{excerpt, label, slashed};
use crate::finding::SHORT_FINGERPRINT;
use crate::finding::fix::Leave;
use crate::hermes::Home;
use crate::hermes::memory::Target;
use crate::memory::audit::Audit;
use crate::memory::context::ContextNote;
use crate::memory::judge::{Coverage, dependable};
use crate::memory::layout::split_at_marks;
use crate::memory::relief::full_id;
use crate::messages::{Message, msg};

/// The whole id of the entry or note that `name` stands for. An entry in memory comes first.
pub fn id(audit: &Audit<'_>, name: &str) -> Result<String> {
    if name.len() >= SHORT_FINGERPRINT {
        // Also of one that stray marks run together with others.
        let ids = audit.entries.iter().flat_map(|(place, entry)| {
            split_at_marks(&entry.text).into_iter().map(|part| full_id(place.target, &part))
        });
        if let Some(id) = ids.chain(audit.notes.iter().map(ContextNote::id)).find(|id| id.starts_with(name)) {
            return Ok(id);
        }
    }
    let place = match audit.locate(name) {
        Ok(place) => place,
        Err(error) => {
            let is_in_memory = audit.entries.iter().any(|(_, entry)| entry.text.contains(name));
            return note_by_number_or_words(audit, name).filter(|_| !is_in_memory).map(ContextNote::id).ok_or(error);
        }
    };
    if let Some(error) = &audit.home.memory(place.target)?.undecodable {
        return Err(error.clone());
    }
    Ok(full_id(place.target, place.entry(audit.home).map_or("", |entry| &entry.text)))
}

fn note_by_number_or_words<'a>(audit: &'a Audit<'_>, name: &str) -> Option<&'a ContextNote> {
    if let Some(number) = name.strip_prefix(&format!("{}#", audit.context_name())) {
        return audit.notes.get(number.parse::<usize>().ok()?.checked_sub(1)?);
    }
    let mut holders = audit.notes.iter().filter(|note| !name.trim().is_empty() && note.text.contains(name));
    holders.next().filter(|_| holders.next().is_none())
}

/// The text of the entry or note with this whole id.
pub fn text<'a>(audit: &'a Audit<'_>, id: &str) -> Option<&'a str> {
    let entry = audit.entries.iter().find(|(place, entry)| full_id(place.target, &entry.text) == id);
    let note = || audit.notes.iter().find(|note| note.id() == id).map(|note| note.text.as_str());
    entry.map(|(_, entry)| entry.text.as_str()).or_else(note)
}

/// The ids of all the notes on a topic, or else of the one with this id or these words.
pub fn notes(audit: &Audit<'_>, name: &str) -> Result<Vec<String>> {
    let wanted = name.trim().to_lowercase();
    let mut found = ids_where(audit, |note| note.topic.as_ref().is_some_and(|topic| topic.to_lowercase() == wanted));
    if !found.is_empty() {
        return Ok(found);
    }
    if name.len() >= SHORT_FINGERPRINT {
        found = ids_where(audit, |note| {
            note.id().starts_with(name) || full_id(note.origin.unwrap_or(Target::Memory), &note.text).starts_with(name)
        });
    }
    if found.is_empty() && !wanted.is_empty() {
        found = ids_where(audit, |note| note.text.to_lowercase().contains(&wanted));
    }
    let name = label(name, 60);
    match found.len() {
        1 => Ok(found),
        0 => {
            let file = slashed(&audit.settings.memory.context_file);
            let fault = msg!("memory-unmove-unknown", "{$file} has no topic or note that fits \"{$name}\"", file, name);
            let topics = Vec::from_iter(audit.context.topics().iter().map(|topic| excerpt(topic, 48)));
            Err(Error::new(fault).hint(if topics.is_empty() {
                msg!("memory-unmove-no-topics", "nothing has been moved there")
            } else {
                msg!("memory-unmove-topics", "its topics are {$topics}", topics = Message::some_of(&topics, 40))
            }))
        }
        notes => {
            let fault = msg!("memory-unmove-several", "{$notes} notes have \"{$name}\"", notes, name);
            Err(Error::new(fault).hint(msg!("memory-unmove-several-hint", "give more of its words, or a topic")))
        }
    }
}

fn ids_where(audit: &Audit<'_>, test: impl Fn(&ContextNote) -> bool) -> Vec<String> {
    audit.notes.iter().filter(|note| test(note)).map(ContextNote::id).collect()
}

/// Leave to take an entry out because, on the user's word, this skill says the same.
pub fn skill(home: &Home, name: &str) -> Result<Leave> {
    // Without the records, a stale skill would pass for a live one.
    home.usage()?;
    if let Some(skill) = dependable(home).into_iter().find(|skill| skill.answers_to(name)) {
        return Ok(Coverage::on_trust(skill, None).leave());
    }
    let fault = msg!(
        "memory-skill-undependable",
        "no skill called {$name} can be relied on: it is missing, disabled, ambiguous or stale",
        name
    );
    Err(Error::new(fault).hint(msg!("memory-skill-undependable-hint", "check the name, or name no skill")))
}
