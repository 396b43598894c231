//! Takes an edit out of a `config.yaml` that has changed again.
//!
//! Hermes rewrites the whole file when it sets anything, so our line may now look quite different. The edit is therefore
//! reversed by key.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Reversal, merge};
use crate::hermes::edit::HermesEdit;
use crate::hermes::{config_text, value, yaml};

impl Reversal<'_> {
    /// `now`, with each setting that differs between `before` and `after` set back, unless it has been set again.
    pub(super) fn merged_config(&mut self, before: &str, after: &str, now: &str) -> Option<String> {
        let old = parse(before)?;
        let new = parse(after)?;
        let mut wanted = parse(now)?;
        let mut edits = Vec::new();
        for key in changed_keys(&old, &new) {
            let from = value::at(&wanted, &key).clone();
            let was = value::at(&old, &key);
            let to = set_back(was, value::at(&new, &key), &from);
            if to != from {
                config_text::set(&mut wanted, &key, &to)?;
                self.details.push(HermesEdit::Setting { key: key.clone(), from, to: to.clone() }.describe());
                edits.push((key, to));
            } else if from != *was {
                self.leave_out(&HermesEdit::Setting { from: value::at(&new, &key).clone(), to: was.clone(), key });
            }
        }
        // The old lines are better than new ones with the same values: they have the owner's quotes and comments.
        let by_line = merge::lines(before, after, now);
        if by_line.as_deref().and_then(parse).is_some_and(|found| changed_keys(&found, &wanted).is_empty()) {
            return by_line;
        }
        edits.iter().try_fold(now.to_owned(), |text, (key, to)| config_text::with_setting(&text, key, to))
    }
}

fn parse(text: &str) -> Option<Value> {
    yaml::parse(text.trim_start_matches('\u{feff}')).ok()
}

/// Null stands for a setting that is not there.
fn set_back(before: &Value, after: &Value, now: &Value) -> Value {
    match (before, after, now) {
        (Value::Null, Value::Array(added), Value::Array(items)) if now != after => {
            merge::items(&[], added, items).into()
        }
        _ => merge::json(before, after, now),
    }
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
