//! `memory-tidy unmove`: brings notes back from the notes file.

use super::propose;
use crate::base::error::{Error, Result};
use crate::base::text::{excerpt, slashed};
use crate::finding::SHORT_FINGERPRINT;
use crate::hermes::memory::Target;
use crate::job::{Context, Proposal};
use crate::memory::context::{ContextFile, ContextNote};
use crate::memory::draft::Draft;
use crate::memory::kept::{self, Kept};
use crate::memory::relief::full_id;
use crate::messages::{Message, msg};

pub fn propose(cx: Context<'_>, names: &[String]) -> Result<Proposal> {
    let context = ContextFile::load(cx.home, cx.settings).map_err(Error::nothing_changed)?;
    let (notes, mut kept) = (context.notes(), Kept::load(cx.home)?);
    let mut draft = Draft::new(cx.home, cx.settings);
    for name in names {
        for note in named(cx, &context, &notes, name)? {
            if draft.taken_notes.iter().all(|(text, _)| *text != note.text) {
                draft.taken_notes.push((note.text.clone(), Some(origin(note))));
                // Or the next fix of a full file would move it again.
                kept.kept.insert(kept::key(kept::ENTRY, &note.text));
            }
        }
    }
    draft.remarks.push(msg!("memory-unmove-kept", "What comes back is kept: no fix moves it again."));
    let mut proposal = propose::proposal(&draft, cx.now)?;
    kept.store(&mut proposal.plan)?;
    Ok(proposal)
}

fn origin(note: &ContextNote) -> Target {
    note.origin.unwrap_or(Target::Memory)
}

/// All the notes on a topic, or else the one with this id or these words.
fn named<'a>(
    cx: Context<'_>,
    context: &ContextFile,
    notes: &'a [ContextNote],
    name: &str,
) -> Result<Vec<&'a ContextNote>> {
    let wanted = name.trim().to_lowercase();
    let having = |test: &dyn Fn(&ContextNote) -> bool| Vec::from_iter(notes.iter().filter(|note| test(note)));
    let on_topic = having(&|note| note.topic.as_ref().is_some_and(|topic| topic.to_lowercase() == wanted));
    if !on_topic.is_empty() {
        return Ok(on_topic);
    }
    let mut found =
        having(&|note| name.len() >= SHORT_FINGERPRINT && full_id(origin(note), &note.text).starts_with(name));
    if found.is_empty() {
        found = having(&|note| !wanted.is_empty() && note.text.to_lowercase().contains(&wanted));
    }
    let name = excerpt(name, 60);
    match found.len() {
        1 => Ok(found),
        0 => {
            let file = slashed(&cx.settings.memory.context_file);
            let fault = msg!("memory-unmove-unknown", "{$file} has no topic or note that fits \"{$name}\"", file, name);
            Err(Error::new(fault).hint(match &context.topics()[..] {
                [] => msg!("memory-unmove-no-topics", "nothing has been moved there"),
                topics => {
                    msg!("memory-unmove-topics", "its topics are {$topics}", topics = Message::some_of(topics, 40))
                }
            }))
        }
        notes => {
            let fault = msg!("memory-unmove-several", "{$notes} notes have \"{$name}\"", notes, name);
            Err(Error::new(fault).hint(msg!("memory-unmove-several-hint", "give more of its words, or a topic")))
        }
    }
}
