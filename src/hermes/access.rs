//! Whom a home's gateway lets in.
//!
//! Each platform has its own settings for that, and a plugin can add more. They are named alike, so they are known here
//! by their names and not from a list.

use serde_json::Value;

use super::channels::CONFIG_BLOCKS;
use super::{Home, value};
use crate::base::read;

const PAIRING_FOLDERS: [&str; 2] = ["platforms/pairing", "pairing"];

/// The ids of all who are let in, each once. `None` if that is not a closed list, or cannot be read.
pub fn everybody(home: &Home) -> Option<Vec<String>> {
    let env = home.env().ok()?;
    let mut people = Vec::new();
    let inherited = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    for name in env.keys().map(str::to_owned).chain(inherited) {
        add_people(&name, &env.lookup(&name).into(), &mut people)?;
    }
    add_people("", home.config().ok()?.whole(), &mut people)?;
    for folder in PAIRING_FOLDERS.map(|folder| home.path(folder)) {
        for file in read::names(&folder).ok()?.iter().filter(|name| name.ends_with("-approved.json")) {
            people.extend(read::json_object(&folder.join(file)).ok()?.keys().map(|id| id.to_lowercase()));
        }
    }
    people.sort();
    people.dedup();
    (!people.iter().any(|id| id == "*" || id.contains("${"))).then_some(people)
}

/// Adds those whom a setting names. `None` if it lets in people whom it does not name.
fn add_people(name: &str, setting: &Value, people: &mut Vec<String>) -> Option<()> {
    if let Value::Object(section) = setting {
        return section.iter().try_for_each(|(name, setting)| add_people(name, setting, people));
    }
    let name = name.to_lowercase();
    if ["allowed_users", "allow_from"].iter().any(|end| name.ends_with(end)) {
        people.extend(ids(setting).iter().map(|id| id.to_lowercase()));
    }
    let is_on = value::truthy(setting) && value::flag(setting) != Some(false) && setting != "none";
    let opens = ["allow_all_users", "allowed_roles", "group_allowed_chats", "allow_bots"];
    let is_open = is_on && opens.iter().any(|end| name.ends_with(end));
    let has_open_policy = name.ends_with("_policy") && setting == "open";
    (!is_open && !has_open_policy).then_some(())
}

/// Those who may use every slash command in this kind of chat.
pub fn admins(home: &Home, platform: &str, chat_type: &str) -> Vec<String> {
    let key =
        if ["dm", "direct", "private"].contains(&chat_type) { "allow_admin_from" } else { "group_allow_admin_from" };
    let mut sections = vec![platform.to_owned()];
    for block in CONFIG_BLOCKS {
        sections.extend([format!("{block}.{platform}"), format!("{block}.{platform}.extra")]);
    }
    sections.iter().flat_map(|section| ids(&home.config_or_empty().get(&format!("{section}.{key}")))).collect()
}

/// From a list, or from text with commas.
fn ids(setting: &Value) -> Vec<String> {
    match setting {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(ids).collect(),
        text => super::channels::targets(&value::display(text)),
    }
}
