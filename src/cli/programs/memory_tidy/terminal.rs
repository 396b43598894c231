//! What `memory-tidy` asks of a person at a terminal.

use std::io::Read;
use std::path::Path;

use crate::base::error::{Error, IoContext, Operation, Result};
use crate::base::{read, sys};
use crate::deliver::console;
use crate::finding::Fix;
use crate::hermes::Home;
use crate::memory::audit::Item;
use crate::messages::{Message, msg};
use crate::tidy::choice;

pub enum Reply {
    Fix,
    Keep,
}

/// Asks about each finding in turn. Gives the fingerprints of those that were not skipped.
pub fn ask_about(home: &Home, items: &[(&Item, &Fix)]) -> Result<Vec<(String, Reply)>> {
    let mut replies = Vec::new();
    for (number, (item, fix)) in (1_usize..).zip(items) {
        console::warn(&choice::evidence(home, item, fix));
        let question = msg!(
            "memory-review-question",
            "({$number}/{$all}) [y]es, [N]o, [k]eep and stop asking, [q]uit:",
            number,
            all = items.len()
        );
        match console::ask(&question).as_deref() {
            Some("y" | "yes") => replies.push((item.finding.fingerprint(), Reply::Fix)),
            Some("k" | "keep") => replies.push((item.finding.fingerprint(), Reply::Keep)),
            Some("q" | "quit") => break,
            Some(_) => {}
            None => {
                let error = Error::new(msg!("memory-review-no-terminal", "-i needs a terminal")).nothing_changed();
                return Err(
                    error.hint(msg!("memory-review-no-terminal-hint", "use --apply with fingerprints or --rule"))
                );
            }
        }
    }
    Ok(replies)
}

/// The text of a plan: the file at `path`, or for `-` all that is on stdin.
pub fn read_plan(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let source: Box<dyn Read> = if path == Path::new("-") {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(path).cannot(Operation::Read, path)?)
    };
    source.take(read::TEXT_LIMIT).read_to_end(&mut bytes).cannot(Operation::Read, path)?;
    read::decode(bytes, path)
}

/// What the user makes of `text` in their editor.
pub fn in_editor(text: &str) -> Result<String> {
    let failed = |fault: Message| {
        Error::new(fault).nothing_changed().hint(msg!("memory-editor-hint", "give the new text with --text"))
    };
    let chosen =
        ["VISUAL", "EDITOR"].into_iter().find_map(|name| std::env::var(name).ok().filter(|editor| !editor.is_empty()));
    let usual = console::is_watched().then(|| if sys::WINDOWS { "notepad" } else { "vi" }.to_owned());
    let words = chosen
        .or(usual)
        .map(|editor| crate::base::text::slashed(editor.as_ref()))
        .and_then(|editor| shlex::split(&editor));
    let words = words.unwrap_or_default();
    let Some((editor, arguments)) = words.split_first() else {
        return Err(failed(msg!("memory-editor-none", "there is no editor to ask for the new text")));
    };
    let folder = tempfile::tempdir().cannot(Operation::Write, &std::env::temp_dir())?;
    let path = folder.path().join("entry.md");
    std::fs::write(&path, format!("{text}\n")).cannot(Operation::Write, &path)?;
    match std::process::Command::new(editor).args(arguments).arg(&path).status() {
        Ok(status) if status.success() => Ok(read::text(&path, read::TEXT_LIMIT)?.unwrap_or_default()),
        Ok(status) => Err(failed(msg!(
            "memory-editor-failed",
            "{$editor} ended with {$status}",
            editor,
            status = status.to_string()
        ))),
        Err(error) => Err(failed(msg!(
            "memory-editor-missing",
            "cannot run {$editor}: {$cause}",
            editor,
            cause = error.to_string()
        ))),
    }
}
