//! `memory-backup list`, `diff` and `search`.

use std::collections::{BTreeMap, HashSet};

use serde_json::json;

use super::versions::{self, Notes, Tracked};
use crate::base::error::Result;
use crate::base::secrets;
use crate::base::text::quote;
use crate::hermes::memory::MemoryFile;
use crate::job::{Answer, Context};
use crate::messages::{Lines, Message, count, msg};

/// Stands for the files as they are, where a backup's id would be.
const NOW: &str = "now";

fn version(cx: Context<'_>, file: &Tracked, id: &str) -> Result<MemoryFile> {
    if id == NOW { file.now(cx.home) } else { file.in_backup(cx.home, id) }
}

/// A file's entries with their numbers; the notes file's lines serve as its entries.
fn pieces<'a>(file: &Tracked, content: &'a MemoryFile) -> Vec<(usize, &'a str)> {
    match file.target {
        Some(_) => (1..).zip(content.entries.iter().map(|entry| entry.text.as_str())).collect(),
        None => (1..).zip(content.text.lines()).filter(|(_, line)| !line.trim().is_empty()).collect(),
    }
}

pub fn list(cx: Context<'_>) -> Result<Answer> {
    let (notes, mut text, mut backups) = (Notes::load(cx.home), Lines::default(), Vec::new());
    for id in versions::ids(cx.home)?.iter().rev() {
        let (mut cells, mut files) = (Vec::new(), serde_json::Map::new());
        for file in Tracked::all(cx.settings) {
            let about = match file.in_backup(cx.home, id) {
                Ok(content) if content.bytes.is_none() => continue,
                Ok(content) => {
                    let (entries, chars) = (content.entries.len(), content.chars());
                    files.insert(file.name.clone(), json!({"entries": entries, "chars": chars}));
                    let size = msg!("memory-backup-chars", "{$chars} chars", chars);
                    Message::list(file.target.map(|_| count::entries(entries)).into_iter().chain([size]))
                }
                Err(error) => *error.message,
            };
            cells.push(msg!("memory-backup-file", "{$file} ({$about})", file = file.name, about));
        }
        let last_good = notes.last_good.contains_key(id);
        cells.extend(last_good.then(|| msg!("memory-backup-last-good", "last before a loss")));
        text.push(msg!("memory-backup-row", "{$id}  {$files}", id, files = Message::list(cells)));
        backups.push(json!({"id": id, "files": files, "last_good": last_good}));
    }
    if backups.is_empty() {
        text.push(msg!("memory-backup-none", "No backups yet."));
    }
    Ok(Answer::new(text, json!({"backups": backups})))
}

/// Without `from`, the latest backup; without `to`, the files as they are.
pub fn diff(cx: Context<'_>, from: Option<&str>, to: Option<&str>) -> Result<Answer> {
    let from = versions::find(cx.home, from.unwrap_or("latest"))?;
    let to = to.map_or(Ok(NOW.to_owned()), |id| versions::find(cx.home, id))?;
    let (mut body, mut changes) = (Lines::default(), Vec::new());
    for file in Tracked::all(cx.settings) {
        let (old, new) = (version(cx, &file, &from)?, version(cx, &file, &to)?);
        let (old, new) = (pieces(&file, &old), pieces(&file, &new));
        for (sign, change, these, those) in [('-', "removed", &old, &new), ('+', "added", &new, &old)] {
            let those: HashSet<_> = those.iter().map(|(_, piece)| piece).collect();
            for (number, piece) in these.iter().filter(|(_, piece)| !those.contains(piece)) {
                body.push_block(format!(
                    "{sign} {}#{number}: {}",
                    file.name,
                    piece.replace('\n', &format!("\n{sign}   "))
                ));
                changes.push(json!({"change": change, "file": file.name, "entry": number, "text": piece}));
            }
        }
    }
    let mut text = Lines::from(match changes.is_empty() {
        true => msg!("memory-backup-same", "{$from} and {$to} have the same entries.", from = &from, to = &to),
        false => Message::text(format!("{from} → {to}")),
    });
    text.append(body);
    Ok(Answer::new(text, json!({"from": from, "to": to, "changes": changes})))
}

/// Each entry that has ever held `wanted`, once, with the newest version that has it.
pub fn search(cx: Context<'_>, wanted: &str) -> Result<Answer> {
    let (needle, mut newest) = (wanted.to_lowercase(), BTreeMap::new());
    for id in versions::ids(cx.home)?.into_iter().chain([NOW.to_owned()]) {
        for file in Tracked::all(cx.settings) {
            let content = version(cx, &file, &id)?;
            for (number, piece) in
                pieces(&file, &content).into_iter().filter(|(_, piece)| piece.to_lowercase().contains(&needle))
            {
                newest.insert((file.name.clone(), piece.to_owned()), (id.clone(), number, file.target.is_some()));
            }
        }
    }
    let mut found: Vec<_> = newest.into_iter().collect();
    found.sort_by(|(_, a), (_, b)| b.0.cmp(&a.0).then(a.1.cmp(&b.1)));
    let (mut text, mut matches) = (Lines::default(), Vec::new());
    for ((file, piece), (id, number, is_entry)) in found {
        let hint = (id != NOW && is_entry)
            .then(|| cx.home.command(&format!("memory-backup restore {id} --file {} --entry {number}", quote(&file))));
        // A secret of several lines is known only while it is whole.
        let masked = secrets::mask_quoted(&piece);
        let (place, mut lines) = (format!("{file}#{number}"), masked.lines());
        let start = lines.next().unwrap_or_default();
        text.push(match id.as_str() {
            NOW => msg!("memory-found-now", "{$place}, in memory now: {$start}", place, start),
            id => msg!("memory-found-before", "{$place}, last in {$id}: {$start}", place, id, start),
        });
        text.push_block(lines.map(|line| format!("    {line}\n")).collect::<String>());
        if let Some(hint) = &hint {
            text.push_indented(Message::text(format!("→ {hint}")));
        }
        matches.push(json!({"backup": id, "file": file, "entry": number, "text": piece, "hint": hint}));
    }
    if matches.is_empty() {
        text.push(msg!("memory-found-nothing", "No version has that text."));
    }
    Ok(Answer::new(text, json!({"matches": matches})))
}
