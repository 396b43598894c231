//! `memory-backup list`, `diff` and `search`.

use std::collections::{BTreeMap, HashSet};

use serde_json::json;

use super::versions::{self, Notes, Tracked};
use crate::base::error::Result;
use crate::base::text::{count, quote, sanitize_lines, thousands};
use crate::hermes::memory::MemoryFile;
use crate::job::{Answer, Context};

/// Stands for the files as they are, where a backup's id would be.
const NOW: &str = "now";

fn version(cx: Context<'_>, file: &Tracked, id: &str) -> Result<MemoryFile> {
    if id == NOW { file.now(cx.home) } else { file.in_backup(cx.home, id) }
}

/// A file's entries with their numbers; the context file's lines serve as its entries.
fn pieces<'a>(file: &Tracked, content: &'a MemoryFile) -> Vec<(usize, &'a str)> {
    match file.target {
        Some(_) => (1..).zip(content.entries.iter().map(|entry| entry.text.as_str())).collect(),
        None => (1..).zip(content.text.lines()).filter(|(_, line)| !line.trim().is_empty()).collect(),
    }
}

pub fn list(cx: Context<'_>) -> Result<Answer> {
    let (notes, mut text, mut backups) = (Notes::load(cx.home), String::new(), Vec::new());
    for id in versions::ids(cx.home)?.iter().rev() {
        let (mut cells, mut files) = (vec![id.clone()], serde_json::Map::new());
        for file in Tracked::all(cx.settings) {
            match file.in_backup(cx.home, id) {
                Ok(content) if content.bytes.is_none() => {}
                Ok(content) => {
                    let entries = file.target.map(|_| format!("{}, ", count(content.entries.len(), "entry")));
                    cells.push(format!(
                        "{} ({}{} chars)",
                        file.name,
                        entries.unwrap_or_default(),
                        thousands(content.chars())
                    ));
                    files.insert(file.name, json!({"entries": content.entries.len(), "chars": content.chars()}));
                }
                Err(error) => cells.push(format!("{} ({})", file.name, error.message)),
            }
        }
        let last_good = notes.last_good.contains_key(id);
        cells.extend(last_good.then(|| "last before a loss".to_owned()));
        text += &sanitize_lines(&cells.join("  "));
        backups.push(json!({"id": id, "files": files, "last_good": last_good}));
    }
    Ok(Answer::new(if backups.is_empty() { "No backups yet.\n".into() } else { text }, json!({"backups": backups})))
}

/// Without `from`, the latest backup; without `to`, the files as they are.
pub fn diff(cx: Context<'_>, from: Option<&str>, to: Option<&str>) -> Result<Answer> {
    let from = versions::find(cx.home, from.unwrap_or("latest"))?;
    let to = to.map_or(Ok(NOW.to_owned()), |id| versions::find(cx.home, id))?;
    let (mut text, mut changes) = (String::new(), Vec::new());
    for file in Tracked::all(cx.settings) {
        let (old, new) = (version(cx, &file, &from)?, version(cx, &file, &to)?);
        let (old, new) = (pieces(&file, &old), pieces(&file, &new));
        for (sign, change, these, those) in [('-', "removed", &old, &new), ('+', "added", &new, &old)] {
            let those: HashSet<_> = those.iter().map(|(_, piece)| piece).collect();
            for (number, piece) in these.iter().filter(|(_, piece)| !those.contains(piece)) {
                text += &sanitize_lines(&format!(
                    "{sign} {}#{number}: {}",
                    file.name,
                    piece.replace('\n', &format!("\n{sign}   "))
                ));
                changes.push(json!({"change": change, "file": file.name, "entry": number, "text": piece}));
            }
        }
    }
    let heading = if changes.is_empty() {
        format!("{from} and {to} have the same entries.\n")
    } else {
        format!("{from} → {to}\n")
    };
    Ok(Answer::new(heading + &text, json!({"from": from, "to": to, "changes": changes})))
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
    let (mut text, mut matches) = (String::new(), Vec::new());
    for ((file, piece), (id, number, is_entry)) in found {
        let hint = (id != NOW && is_entry)
            .then(|| cx.home.command(&format!("memory-backup restore {id} --file {} --entry {number}", quote(&file))));
        let place = if id == NOW { "in memory now".to_owned() } else { format!("last in {id}") };
        text += &sanitize_lines(&format!("{file}#{number}, {place}: {}", piece.replace('\n', "\n    ")));
        text.extend(hint.iter().map(|hint| sanitize_lines(&format!("  → {hint}"))));
        matches.push(json!({"backup": id, "file": file, "entry": number, "text": piece, "hint": hint}));
    }
    Ok(Answer::new(
        if matches.is_empty() { "No version has that text.\n".into() } else { text },
        json!({"matches": matches}),
    ))
}
