//! `pending`: what each write that waits for approval would do to today's files.

use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use super::{by_prefix, lines, named};
use crate::command::{Answer, Scene};
use crate::error::{Error, Result};
use crate::hermes::library::{FOLDER, SKILL_FILE};
use crate::hermes::memory::{DELIMITER, Target};
use crate::hermes::pending::{self, Pending};
use crate::hermes::{Home, read};
use crate::text::{self, slashed};
use crate::time;

pub fn show(scene: Scene<'_>, wanted: Option<&str>) -> Result<Answer> {
    let (home, mut staged, mut text) = (scene.home, Vec::new(), String::new());
    for write in pending::list(&home.root) {
        write.map_or_else(|error| text += &lines([error.to_string()]), |write| staged.push(write));
    }
    if let Some(wanted) = wanted {
        let ids: Vec<_> = staged.iter().map(|write| write.id.as_str()).collect();
        let id = by_prefix(home, "staged write", wanted, &ids, "curator-ctl pending")?;
        staged.retain(|write| write.id == id);
    }
    staged.sort_by_key(|write| write.created);
    let mut listed = Vec::new();
    for write in &staged {
        let Pending { id, subsystem, summary, created, .. } = write;
        let diff = diff(home, write).unwrap_or_else(|error| lines([format!("It no longer applies: {error}")]));
        text += &lines([format!(
            "{id}  {}  {subsystem}  {}",
            created.map(time::day).unwrap_or_default(),
            text::excerpt(summary, 200)
        )]);
        text += &(diff.clone()
            + &lines([format!("In the chat: /{subsystem} approve {id}, or /{subsystem} reject {id}"), String::new()]));
        listed.push(json!({"id": id, "subsystem": subsystem, "summary": summary, "created_at": created.map(time::iso), "diff": diff}));
    }
    Ok(Answer::new(if text.is_empty() { "No writes are waiting.\n".into() } else { text }, json!({"pending": listed})))
}

/// The first of `keys` that an operation has as text.
fn field<'a>(operation: &'a Value, keys: &[&str]) -> &'a str {
    keys.iter().find_map(|key| operation[key].as_str()).unwrap_or_default()
}

fn diff(home: &Home, write: &Pending) -> Result<String> {
    let operations = write.payload["operations"].as_array().map_or(std::slice::from_ref(&write.payload), Vec::as_slice);
    // Each file that is touched: as it is, and as the operations so far leave it.
    let mut files: Vec<(PathBuf, String, String)> = Vec::new();
    for operation in operations {
        let path = if write.subsystem == "memory" {
            memory_path(&write.payload)
        } else {
            skill_path(home, &write.payload, operation)?
        };
        if files.iter().all(|(other, ..)| *other != path) {
            let now = read::universal_newlines(read::text(&home.path(&path), read::TEXT_LIMIT)?.unwrap_or_default());
            files.push((path.clone(), now.clone(), now));
        }
        for (.., text) in files.iter_mut().filter(|(other, ..)| *other == path) {
            *text = if write.subsystem == "memory" { on_memory(text, operation)? } else { on_skill(text, operation)? };
        }
    }
    let ended =
        |text: &str| if text.is_empty() || text.ends_with('\n') { text.to_owned() } else { format!("{text}\n") };
    let one = |(path, old, new): &(PathBuf, String, String)| {
        text::diff(&ended(old), &ended(new), &format!("a/{}", slashed(path)), &format!("b/{}", slashed(path)))
    };
    Ok(files.iter().map(one).collect())
}

fn memory_path(payload: &Value) -> PathBuf {
    if payload["target"] == "user" { Target::User } else { Target::Memory }.path()
}

fn skill_path(home: &Home, payload: &Value, operation: &Value) -> Result<PathBuf> {
    let name = operation["name"].as_str().unwrap_or(field(payload, &["name"]));
    let file = Some(field(operation, &["file_path"])).filter(|file| !file.is_empty()).unwrap_or(SKILL_FILE);
    let is_new = payload["action"] == "create" || payload["operations"][0]["action"] == "create";
    let (dir, inside) = match named(home, name) {
        Ok(skill) => (home.relative(&skill.dir).to_owned(), PathBuf::from(file)),
        Err(_) if is_new => (PathBuf::from(FOLDER), [field(operation, &["category"]), name, file].iter().collect()),
        Err(error) => return Err(error),
    };
    if !Path::new(&inside).components().all(|part| matches!(part, Component::Normal(_))) {
        return Err(Error::new(format!("{} is outside the skill", inside.display())));
    }
    Ok(dir.join(inside))
}

fn on_skill(text: &str, operation: &Value) -> Result<String> {
    let (old, new) = (field(operation, &["old_string"]), field(operation, &["new_string"]));
    match field(operation, &["action"]) {
        "delete" | "remove_file" => Ok(String::new()),
        "patch" if old.is_empty() || !text.contains(old) => {
            Err(Error::new(format!("the file does not have \"{}\"", text::excerpt(old, 60))))
        }
        "patch" => {
            Ok(if operation["replace_all"] == true { text.replace(old, new) } else { text.replacen(old, new, 1) })
        }
        "create" | "edit" | "write_file" => Ok(field(operation, &["file_content", "content"]).to_owned()),
        other => Err(Error::new(format!("the action `{other}` is unknown"))),
    }
}

fn on_memory(text: &str, operation: &Value) -> Result<String> {
    let mut entries: Vec<_> = text.split(DELIMITER).map(str::trim).filter(|entry| !entry.is_empty()).collect();
    let (old, new) =
        (field(operation, &["old_text", "old_string"]).trim(), field(operation, &["content", "new_string"]).trim());
    match (field(operation, &["action"]), entries.iter().position(|entry| !old.is_empty() && entry.contains(old))) {
        ("add", _) => entries.extend((!entries.contains(&new)).then_some(new)),
        ("replace", Some(index)) => drop(entries.splice(index..=index, [new])),
        ("remove", Some(index)) => drop(entries.remove(index)),
        ("replace" | "remove", None) => return Err(Error::new(format!("no entry has \"{}\"", text::excerpt(old, 60)))),
        (other, _) => return Err(Error::new(format!("the action `{other}` is unknown"))),
    }
    Ok(entries.join(DELIMITER))
}
