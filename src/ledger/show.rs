//! `curator-ctl show`: one row as a diff.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::history::{find, heading};
use crate::base::error::Result;
use crate::base::read;
use crate::base::text::{self, slashed};
use crate::hermes::Home;
use crate::hermes::ledger::{self, FileRef, Row};
use crate::hermes::library::SKILL_FILE;
use crate::job::{Answer, Context};
use crate::messages::{Lines, Message, msg};

/// The files before or after a row: each one's hash, by its path.
type Side = BTreeMap<String, String>;

pub fn show(cx: Context<'_>, wanted: &str) -> Result<Answer> {
    let home = cx.home;
    let (row, _) = find(home, wanted)?;
    let mut before = side(home, &row, &row.before);
    let after = side(home, &row, &row.after);
    let mut diff = Lines::default();
    if let Some((from, to)) = skill_only_in(&before, &after).zip(skill_only_in(&after, &before)) {
        diff.push(msg!("ledger-moved", "moved {$from} to {$to}", from = &from, to = &to));
        let moved = |path: String| path.strip_prefix(&from).map(|rest| format!("{to}{rest}")).unwrap_or(path);
        before = before.into_iter().map(|(path, hash)| (moved(path), hash)).collect();
    }
    for file in row.phantoms() {
        diff.push(msg!("ledger-lists-phantom", "lists a path that never existed: {$path}", path = &file.path));
    }
    for path in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let old = before.get(path);
        let new = after.get(path);
        if old == new {
            continue;
        }
        match file_diff(home, path, old, new) {
            Ok(block) => diff.push_block(block),
            Err(why_not) => diff.push(why_not),
        }
    }
    let json = json!({"row": row, "diff": text::printable(&diff, crate::messages::Language::English)});
    let mut text = Lines::from(heading(&row));
    text.append(diff);
    Ok(Answer::new(text, json))
}

fn side(home: &Home, row: &Row, files: &[FileRef]) -> Side {
    let phantoms = row.phantoms();
    let mut side = Side::new();
    for file in files.iter().filter(|file| !phantoms.contains(file)) {
        let path = ledger::resolve(home, &file.path).map_or_else(|| file.path.clone(), |path| slashed(&path));
        side.insert(path, file.sha256.clone());
    }
    side
}

/// The folder of the outermost skill that `side` has and `other` lacks.
fn skill_only_in(side: &Side, other: &Side) -> Option<String> {
    let only_here = side.keys().filter(|path| !other.contains_key(*path));
    only_here.filter_map(|path| path.strip_suffix(SKILL_FILE)).min_by_key(|dir| dir.len()).map(str::to_owned)
}

/// The diff between two blobs, or why it cannot be shown.
fn file_diff(home: &Home, path: &str, old: Option<&String>, new: Option<&String>) -> Result<String, Message> {
    let content = |hash: Option<&String>| {
        let Some(hash) = hash else { return Ok(String::new()) };
        let Some(blob) = ledger::find_blob(&home.root, hash) else {
            return Err(msg!(
                "ledger-diff-missing",
                "{$path} changed, but its contents are missing from the blobs",
                path
            ));
        };
        let text = read::text(&home.path(blob), read::TEXT_LIMIT).ok().flatten();
        text.ok_or_else(|| msg!("ledger-diff-binary", "{$path} changed, but it is binary, or too large to show", path))
    };
    let name =
        |side: &str, hash: Option<&String>| hash.map_or_else(|| "/dev/null".to_owned(), |_| format!("{side}/{path}"));
    Ok(text::diff(&content(old)?, &content(new)?, &name("a", old), &name("b", new)))
}
