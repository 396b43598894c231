//! Takes an edit out of a `config.yaml` that has changed again.
//!
//! Hermes rewrites the whole file when it sets anything, so our line may now look quite different. The edit is therefore
//! reversed by key.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Reversal, merge};
use crate::hermes::edit::HermesEdit;
use crate::hermes::{config_text, value, yaml};

/// One setting that the change set. Null stands for one that is not there.
struct Setting {
    key: String,
    before: Value,
    after: Value,
    now: Value,
}

impl Setting {
    /// What it is to be. One that has been set again stays, and a list keeps what has been added since.
    fn wanted(&self) -> Value {
        match (&self.before, &self.after, &self.now) {
            (Value::Null, Value::Array(added), Value::Array(items)) if added != items => {
                merge::items(&[], added, items).into()
            }
            (before, after, now) => merge::json(before, after, now),
        }
    }

    /// Text may be a secret, unless it names skills.
    fn can_be_shown(&self) -> bool {
        let is_plain =
            [&self.before, &self.after, &self.now].iter().all(|it| it.is_number() || it.is_boolean() || it.is_null());
        is_plain || ["skills.disabled", "skills.external_dirs"].contains(&self.key.as_str())
    }
}

/// `now`, with each setting that differs between `before` and `after` set back.
pub(super) fn merged(before: &str, after: &str, now: &str) -> Option<String> {
    let mut wanted = parse(now.as_bytes())?;
    let mut by_key = Some(now.to_owned());
    for setting in settings(before.as_bytes(), after.as_bytes(), now.as_bytes())? {
        let value = setting.wanted();
        if value != setting.now {
            config_text::set(&mut wanted, &setting.key, &value)?;
            by_key = by_key.and_then(|text| config_text::with_setting(&text, &setting.key, &value));
        }
    }
    // The old lines are better than new ones with the same values: they have the owner's quotes and comments.
    let by_line = merge::lines(before, after, now);
    let found = by_line.as_ref().and_then(|text| parse(text.as_bytes()));
    if found.is_some_and(|found| changed_keys(&found, &wanted).is_empty()) { by_line } else { by_key }
}

impl Reversal<'_> {
    pub(super) fn describe_settings(&mut self, before: Option<&[u8]>, after: Option<&[u8]>, now: Option<&[u8]>) {
        let all = settings(before.unwrap_or_default(), after.unwrap_or_default(), now.unwrap_or_default());
        for setting in all.unwrap_or_default().into_iter().filter(Setting::can_be_shown) {
            let wanted = setting.wanted();
            let Setting { key, before, after, now } = setting;
            if wanted != now {
                self.details.push(HermesEdit::Setting { key, from: now, to: wanted }.describe());
            } else if now != before {
                self.leave_out(&HermesEdit::Setting { key, from: after, to: before });
            }
        }
    }
}

fn settings(before: &[u8], after: &[u8], now: &[u8]) -> Option<Vec<Setting>> {
    let files = [parse(before)?, parse(after)?, parse(now)?];
    let [old, new, _] = &files;
    let mut settings = Vec::new();
    for key in changed_keys(old, new) {
        let [before, after, now] = files.each_ref().map(|file| value::at(file, &key).clone());
        settings.push(Setting { key, before, after, now });
    }
    Some(settings)
}

fn parse(file: &[u8]) -> Option<Value> {
    yaml::parse(str::from_utf8(file).ok()?.trim_start_matches('\u{feff}')).ok()
}

/// The dotted keys of the values that differ.
fn changed_keys(old: &Value, new: &Value) -> Vec<String> {
    let names = BTreeSet::from_iter([old, new].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys()));
    let mut keys = Vec::new();
    for name in names.into_iter().filter(|name| old[name] != new[name]) {
        if is_section(&old[name]) && is_section(&new[name]) {
            keys.extend(changed_keys(&old[name], &new[name]).iter().map(|inner| format!("{name}.{inner}")));
        } else {
            keys.push(name.clone());
        }
    }
    keys
}

fn is_section(value: &Value) -> bool {
    value.is_object() || value.is_null()
}
