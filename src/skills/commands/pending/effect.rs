//! What Hermes would make of the files if a staged write were approved now.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use super::memory::on_memory;
use super::operation::{field, patch, unknown_action};
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::base::text::{self, slashed};
use crate::hermes::library::{FOLDER, SKILL_FILE};
use crate::hermes::memory::Target;
use crate::hermes::pending::Pending;
use crate::hermes::{Home, value};
use crate::messages::{Lines, msg};
use crate::skills::commands::names::named;

/// A file as it is, and as the operations so far leave it.
struct File {
    path: PathBuf,
    old: String,
    new: String,
}

/// An error says why the write no longer applies.
pub fn diff(home: &Home, Pending { subsystem, payload, .. }: &Pending) -> Result<Lines> {
    let operations = payload["operations"].as_array().map_or(std::slice::from_ref(payload), Vec::as_slice);
    let mut files = Vec::new();
    let mut created = HashMap::new();
    let mut shown = Lines::default();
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
            shown.push(msg!(
                "commands-deletes-skill",
                "It deletes {$folder} with all its files.",
                folder = slashed(&folder)
            ));
        }
        edit(home, &mut files, folder.join(inside(skill_file(operation))?), |text| on_skill(text, operation))?;
    }
    let ended =
        |text: &str| if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
    for File { path, old, new } in &files {
        let path = slashed(path);
        shown.push_block(text::diff(&ended(old), &ended(new), &format!("a/{path}"), &format!("b/{path}")));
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

fn inside(path: &str) -> Result<&Path> {
    if Path::new(path).components().all(|part| matches!(part, Component::Normal(_))) {
        return Ok(Path::new(path));
    }
    Err(Error::new(msg!("commands-outside-skill", "{$path} is outside the skill", path)))
}

fn new_folder(home: &Home, name: &str, category: &str) -> Result<PathBuf> {
    if home.library().iter().any(|skill| skill.answers_to(name)) {
        let name = text::excerpt(name, 60);
        return Err(Error::new(msg!("commands-name-taken", "there is already a skill named {$name}", name)));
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
            let old = field(operation, &["old_string"]);
            let new = field(operation, &["new_string"]);
            patch(text, old, new, value::truthy(&operation["replace_all"]))
        }
        other => Err(unknown_action(other)),
    }
}
