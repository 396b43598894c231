//! What Hermes would make of the files if a staged write were approved now.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::{self, slashed};
use crate::hermes::library::{FOLDER, SKILL_FILE};
use crate::hermes::memory::{DELIMITER, Target};
use crate::hermes::pending::Pending;
use crate::hermes::{Home, value};
use crate::skills::commands::{lines, named};

/// A file as it is, and as the operations so far leave it.
struct File {
    path: PathBuf,
    old: String,
    new: String,
}

/// An error says why the write no longer applies.
pub fn diff(home: &Home, Pending { subsystem, payload, .. }: &Pending) -> Result<String> {
    let operations = payload["operations"].as_array().map_or(std::slice::from_ref(payload), Vec::as_slice);
    let (mut files, mut created, mut shown) = (Vec::new(), HashMap::new(), String::new());
    for operation in operations {
        if *subsystem == "memory" {
            let target = if payload["target"] == "user" { Target::User } else { Target::Memory };
            edit(home, &mut files, target.path(), |text| on_memory(text, operation))?;
            continue;
        }
        let name = operation["name"].as_str().filter(|name| !name.is_empty()).unwrap_or(field(payload, &["name"]));
        if operation["action"] == "create" {
            created.insert(name, new_folder(home, name, field(operation, &["category"]))?);
        }
        let folder = match created.get(name) {
            Some(folder) => folder.clone(),
            None => home.relative(&named(home, name)?.dir).to_owned(),
        };
        if operation["action"] == "delete" {
            shown += &lines([format!("It deletes {} with all its files.", slashed(&folder))]);
        }
        edit(home, &mut files, folder.join(inside(skill_file(operation))?), |text| on_skill(text, operation))?;
    }
    let ended =
        |text: &str| if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
    for File { path, old, new } in &files {
        shown +=
            &text::diff(&ended(old), &ended(new), &format!("a/{}", slashed(path)), &format!("b/{}", slashed(path)));
    }
    Ok(shown)
}

fn edit(home: &Home, files: &mut Vec<File>, path: PathBuf, change: impl Fn(&str) -> Result<String>) -> Result<()> {
    if let Some(file) = files.iter_mut().find(|file| file.path == path) {
        file.new = change(&file.new)?;
        return Ok(());
    }
    let old = read::universal_newlines(read::text(&home.path(&path), read::TEXT_LIMIT)?.unwrap_or_default());
    files.push(File { new: change(&old)?, old, path });
    Ok(())
}

/// The first of `keys` that an operation has as text that is not empty.
fn field<'a>(operation: &'a Value, keys: &[&str]) -> &'a str {
    keys.iter().filter_map(|key| operation[key].as_str()).find(|text| !text.is_empty()).unwrap_or_default()
}

fn inside(path: &str) -> Result<&Path> {
    if Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
        return Ok(Path::new(path));
    }
    Err(Error::new(format!("{path} is outside the skill")))
}

fn new_folder(home: &Home, name: &str, category: &str) -> Result<PathBuf> {
    if home.library().iter().any(|skill| skill.answers_to(name)) {
        return Err(Error::new(format!("there is already a skill named {}", text::excerpt(name, 60))));
    }
    let config = home.config_or_empty();
    let root = match config.get("skills.create_dir").as_str().filter(|folder| !folder.trim().is_empty()) {
        Some(folder) => home.relative(&config.path(folder, &home.root)).to_owned(),
        None => PathBuf::from(FOLDER),
    };
    Ok(root.join(inside(category)?).join(inside(name)?))
}

/// Whether it gives the whole of `SKILL.md`, as a `patch` with `content` and no `old_string` does too.
fn is_rewrite(operation: &Value) -> bool {
    let has = |key| !field(operation, &[key]).is_empty();
    match field(operation, &["action"]) {
        "patch" => has("content") && !has("old_string"),
        action => matches!(action, "create" | "edit"),
    }
}

fn skill_file(operation: &Value) -> &str {
    match field(operation, &["file_path"]) {
        file if file.is_empty() || is_rewrite(operation) || operation["action"] == "delete" => SKILL_FILE,
        file => file,
    }
}

fn on_skill(text: &str, operation: &Value) -> Result<String> {
    match field(operation, &["action"]) {
        _ if is_rewrite(operation) => Ok(field(operation, &["content"]).to_owned()),
        "write_file" => Ok(field(operation, &["file_content", "content"]).to_owned()),
        "delete" | "remove_file" => Ok(String::new()),
        "patch" => {
            let (old, new) = (field(operation, &["old_string"]), field(operation, &["new_string"]));
            patch(text, old, new, value::truthy(&operation["replace_all"]))
        }
        other => Err(Error::new(format!("the action `{other}` is unknown"))),
    }
}

fn patch(text: &str, old: &str, new: &str, everywhere: bool) -> Result<String> {
    let (found, quoted) = (spans(text, old), text::excerpt(old, 60));
    if found.is_empty() {
        return Err(Error::new(format!("the file does not have \"{quoted}\"")));
    }
    if found.len() > 1 && !everywhere {
        return Err(Error::new(format!("the file has \"{quoted}\" more than once")));
    }
    let new = if text.contains(old) { new } else { new.trim() };
    let (mut patched, mut from) = (String::new(), 0);
    for span in found {
        patched.extend([text.get(from..span.start).unwrap_or_default(), new]);
        from = span.end;
    }
    Ok(patched + text.get(from..).unwrap_or_default())
}

/// Where `wanted` is: exactly, or else with other spaces, quotes or dashes, which Hermes overlooks.
fn spans(text: &str, wanted: &str) -> Vec<Range<usize>> {
    if wanted.trim().is_empty() {
        return Vec::new();
    }
    if text.contains(wanted) {
        return text.match_indices(wanted).map(|(start, _)| start..start + wanted.len()).collect();
    }
    let loose = |c: char| match ["'\"`‘’“”", "-‐‑‒–—―−"].into_iter().find(|alike| alike.contains(c))
    {
        Some(alike) => format!("[{}]", regex::escape(alike)),
        None => regex::escape(&c.to_string()),
    };
    let wanted = wanted.replace(r"\n", " ");
    let words: Vec<String> = wanted.split_whitespace().map(|word| word.chars().map(loose).collect()).collect();
    let Ok(pattern) = regex::Regex::new(&words.join(r"(?:\s|\\n)+")) else { return Vec::new() };
    pattern.find_iter(text).map(|found| found.range()).filter(|span| !span.is_empty()).collect()
}

fn on_memory(text: &str, operation: &Value) -> Result<String> {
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
            return Err(Error::new(format!("no entry has \"{}\"", text::excerpt(old, 60))));
        }
        "patch" => Some(patch(&entry, old, new, false)?.trim().to_owned()),
        other => return Err(Error::new(format!("the action `{other}` is unknown"))),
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
        return Err(Error::new(format!("the entry \"{}\" has changed or gone", text::excerpt(matched, 60))));
    }
    let mut holders = entries.iter().filter(|entry| !old.is_empty() && entry.contains(old));
    let first = holders.next().ok_or_else(|| Error::new(format!("no entry has \"{}\"", text::excerpt(old, 60))))?;
    if holders.any(|other| other != first) {
        return Err(Error::new(format!("more than one entry has \"{}\"", text::excerpt(old, 60))));
    }
    Ok(first.clone())
}
