//! Changes one setting in the text of `config.yaml`, and keeps every comment and every other line.
//!
//! `hermes config set` is no use for this: it may not be on `PATH`, and older versions drop all comments and cannot
//! write a list. The editor's work is not taken on trust. Both texts are parsed as Hermes would, and must differ in
//! that one setting alone.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde_json::Value;
use yaml_edit::path::YamlPath;
use yaml_edit::{Document, ScalarValue, Sequence, YamlFile};

use super::{Home, config, value, yaml};

/// `text` with the dotted `key` set to a scalar or a list of strings, or for null taken out. `None` where
/// that cannot be done without changing something else, as when the section is an alias of another.
pub fn with_setting(text: &str, key: &str, new: &Value) -> Option<String> {
    let body = text.trim_start_matches('\u{feff}');
    let mut wanted = yaml::parse(body).ok()?;
    let old = value::at(&wanted, key).clone();
    let key = set(&mut wanted, key, new)?;

    let edited = edit(&body.replace("\r\n", "\n"), key, &old, new)?;
    let line_end = if body.contains("\r\n") { "\r\n" } else { "\n" };
    let edited = edited.replace('\n', line_end);
    if yaml::parse(&edited).ok()? != wanted {
        return None;
    }
    Some(format!("{}{edited}", text.strip_suffix(body)?))
}

/// Makes the same change in parsed settings. Gives the key that has changed: a section goes with its last setting,
/// because Hermes would take an empty one to replace its defaults.
pub fn set<'a>(settings: &mut Value, key: &'a str, new: &Value) -> Option<&'a str> {
    if !new.is_null() {
        *place_of(settings, key)? = new.clone();
        return Some(key);
    }
    let Some((section, name)) = key.rsplit_once('.') else {
        return settings.as_object_mut()?.shift_remove(key).map(|_| key);
    };
    let others = place_of(settings, section)?.as_object_mut()?;
    others.shift_remove(name);
    if others.is_empty() { set(settings, section, new) } else { Some(key) }
}

/// The setting in `settings`, with the sections above it made if they are missing.
fn place_of<'a>(mut settings: &'a mut Value, key: &str) -> Option<&'a mut Value> {
    for part in key.split('.') {
        if settings.is_null() {
            *settings = Value::Object(Default::default());
        }
        settings = settings.as_object_mut()?.entry(part).or_insert(Value::Null);
    }
    Some(settings)
}

fn edit(text: &str, key: &str, old: &Value, new: &Value) -> Option<String> {
    let file = YamlFile::from_str(text).ok()?;
    let document = file.ensure_document();
    match new {
        Value::Bool(flag) => document.try_set_path(key, *flag).ok()?,
        Value::Number(number) => document.try_set_path(key, number.as_i64()?).ok()?,
        Value::String(text) => document.try_set_path(key, ScalarValue::double_quoted(text)).ok()?,
        Value::Array(items) => edit_list(&document, key, old.as_array().map_or(&[], Vec::as_slice), items)?,
        Value::Null => _ = document.try_remove_path(key).ok()?,
        _ => return None,
    }
    Some(file.to_string())
}

/// Item by item, so that the comments on those that stay are kept.
fn edit_list(document: &Document, key: &str, old: &[Value], new: &[Value]) -> Option<()> {
    if old.is_empty() || new.is_empty() {
        document.try_set_path(key, Sequence::new_flow()).ok()?;
    }
    let node = document.try_get_path(key).ok()?;
    let list = node.as_sequence()?;
    for (index, item) in old.iter().enumerate().rev() {
        if !new.contains(item) {
            list.remove(index);
        }
    }
    for item in new.iter().filter(|item| !old.contains(item)) {
        let name = item.as_str()?;
        if yaml::scalar(name) == name {
            list.push(ScalarValue::plain(name));
        } else {
            list.push(ScalarValue::double_quoted(name));
        }
    }
    Some(())
}

/// Whether somebody else decides this setting: a package manager, an administrator's file or a remote service.
/// An edit of ours would then be overwritten, or have no effect.
pub fn is_managed(home: &Home, key: &str) -> bool {
    let variable = |name| home.env().ok()?.lookup(name).map(|text| text.trim().to_owned());
    if variable("HERMES_CONFIG_BACKEND").is_some_and(|backend| !backend.eq_ignore_ascii_case("file")) {
        return true;
    }
    let folder = variable("HERMES_MANAGED_DIR").map_or_else(|| PathBuf::from("/etc/hermes"), PathBuf::from);
    let policy = Value::from(yaml::read_mapping(&folder.join(config::FILE)).unwrap_or_default());
    if !value::at(&policy, key).is_null() {
        return true;
    }
    let manager = variable("HERMES_MANAGED").or_else(|| marker(&home.path(".managed")));
    // Homebrew installs the program, and leaves the settings to the owner.
    manager.is_some_and(|name| !["brew", "homebrew", "false", "0", "no", "off"].contains(&name.to_lowercase().as_str()))
}

/// A marker that is empty, or cannot be read, counts too.
fn marker(path: &Path) -> Option<String> {
    let text = crate::base::read::text(path, 1024).unwrap_or(Some(String::new()))?;
    Some(text.trim().to_owned())
}
