//! What staged operations on skills and on memory have in common.

use std::ops::Range;

use serde_json::Value;

use crate::base::error::{Error, Result};
use crate::base::text;
use crate::messages::msg;

/// The first of `keys` that an operation has as text that is not empty.
pub fn field<'a>(operation: &'a Value, keys: &[&str]) -> &'a str {
    keys.iter().filter_map(|key| operation[key].as_str()).find(|text| !text.is_empty()).unwrap_or_default()
}

pub fn unknown_action(action: &str) -> Error {
    Error::new(msg!("commands-unknown-action", "the action `{$action}` is unknown", action))
}

pub fn patch(text: &str, old: &str, new: &str, everywhere: bool) -> Result<String> {
    let found = spans(text, old);
    let quoted = text::excerpt(old, 60);
    if found.is_empty() {
        return Err(Error::new(msg!("commands-file-lacks", "the file does not have \"{$quoted}\"", quoted)));
    }
    if found.len() > 1 && !everywhere {
        return Err(Error::new(msg!("commands-file-has-twice", "the file has \"{$quoted}\" more than once", quoted)));
    }
    let new = if text.contains(old) { new } else { new.trim() };
    let mut patched = String::new();
    let mut from = 0;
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
