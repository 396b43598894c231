//! A draft of memory in words: a line for each entry, and how full it leaves the files.

use super::{Action, Change, MemoryDraft, Written};
use crate::base::text::{excerpt, slashed};
use crate::hermes::memory::{MemoryFile, Target};
use crate::messages::{Lines, Message, msg};

impl MemoryDraft<'_> {
    pub fn account(&self, written: &Written) -> Lines {
        let mut lines = Lines::default();
        for file in self.reformatted.iter().map(|target| target.file_name()) {
            lines.push(msg!("memory-did-reformat", "reformat {$file}", file));
        }
        if let Some(former) = &self.former_notes {
            let from = slashed(&former.path);
            let to = slashed(&self.notes_path);
            lines.push(msg!("memory-did-move-notes", "move the notes from {$from} to {$to}", from, to));
        }
        for change in &self.changes {
            lines.push(self.describe(change));
            for text in &change.becomes {
                lines.push_indented(msg!("memory-did-write", "→ {$text}", text = excerpt(text, 400)));
            }
        }
        if let Some((target, _)) = written.pointer {
            let file = target.file_name();
            let notes = slashed(&self.notes_path);
            lines.push(msg!("memory-did-point", "point to {$notes} from {$file}", notes, file));
        }
        for target in Target::BOTH {
            let before = self.home.memory(target).map_or(0, MemoryFile::chars);
            let after = written.chars(target);
            if before != after {
                lines.push(msg!(
                    "memory-new-size",
                    "{$file}: {$before} → {$after} characters, {$used}% full",
                    file = target.file_name(),
                    before,
                    after,
                    used = after * 100 / self.limit(target)
                ));
            }
        }
        lines
    }

    fn describe(&self, change: &Change) -> Message {
        let subject = &change.subject;
        let start = excerpt(&change.text, 48);
        let what = match &change.action {
            Action::Remove => msg!("memory-did-remove", "remove {$subject} \"{$start}\"", subject, start),
            Action::Edit => msg!("memory-did-edit", "edit {$subject} \"{$start}\"", subject, start),
            Action::Merge => msg!("memory-did-merge", "merge {$subject} \"{$start}\"", subject, start),
            Action::Unmove => msg!("memory-did-unmove", "bring \"{$start}\" back to {$subject}", subject, start),
            Action::Move { topic } => msg!(
                "memory-did-move",
                "move {$subject} \"{$start}\" to {$file}, under \"{$topic}\"",
                subject,
                start,
                file = slashed(&self.notes_path),
                topic = excerpt(topic, 48)
            ),
        };
        match &change.leave.skill {
            Some(name) => msg!("memory-did-rely", "{$what}, relying on skill {$name}", what, name),
            None => what,
        }
    }
}
