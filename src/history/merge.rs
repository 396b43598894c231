//! Puts what a file has lost back into it, and keeps what has been written since.

use std::path::Path;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::parts::{self, Keys, is_default_persona, line_key, split_frontmatter};
use crate::hermes::config_text;
use crate::hermes::memory::{DELIMITER, MemoryFile};

/// Comparing each old line with each new one takes the product of their numbers.
const MOST_PAIRS: usize = 2_000;

/// `now`, with each passage of `old` that has a `lost` line back in its place.
pub fn text(old: &str, now: &str, lost: &Keys) -> String {
    let (old_head, old_body) = split_frontmatter(old);
    let (head, body) = split_frontmatter(now);
    let old_lines = Vec::from_iter(old_body.split_inclusive('\n'));
    let mut new_lines = Vec::from_iter(body.split_inclusive('\n'));
    if !old_lines.iter().any(|line| is_default_persona(line)) {
        new_lines.retain(|line| !is_default_persona(line));
    }
    let [old_keys, new_keys] =
        [&old_lines, &new_lines].map(|lines| Vec::from_iter(lines.iter().map(|it| it.trim_end())));
    let deadline = Instant::now() + Duration::from_secs(5);

    let mut lines = Vec::new();
    let mut taken_out: Vec<&str> = Vec::new();
    let mut put_in: Vec<&str> = Vec::new();
    for step in similar::capture_diff_slices_deadline(Algorithm::Patience, &old_keys, &new_keys, Some(deadline)) {
        let (tag, old_range, new_range) = step.as_tag_tuple();
        let new = new_lines.get(new_range).unwrap_or_default();
        // A blank line or a fence that both have is no sign that they agree there: new text would end up inside old.
        if tag != DiffTag::Equal || new.iter().all(|line| line_key(line).is_none()) {
            taken_out.extend(old_lines.get(old_range).unwrap_or_default());
            put_in.extend(new);
            continue;
        }
        lines.extend(passage(std::mem::take(&mut taken_out), std::mem::take(&mut put_in), lost));
        lines.extend(new);
    }
    lines.extend(passage(taken_out, put_in, lost));
    let mut merged = frontmatter(old_head, head);
    for line in lines {
        if !merged.is_empty() && !merged.ends_with('\n') {
            merged.push('\n');
        }
        merged += line;
    }
    merged
}

/// What stands where `new` has taken the place of `old`. Of a line that was only edited, the new form stays.
fn passage<'a>(mut old: Vec<&'a str>, mut new: Vec<&'a str>, lost: &Keys) -> Vec<&'a str> {
    let is_lost = |line: &str| line_key(line).is_some_and(|key| lost.contains(&key));
    if !old.iter().any(|line| is_lost(line)) {
        return new;
    }
    if old.len() * new.len() <= MOST_PAIRS {
        for line in old.iter_mut().filter(|line| line_key(line).is_some() && !is_lost(line) && line.len() < 500) {
            let edited = new.iter().position(|it| it.len() < 500 && strsim::normalized_levenshtein(line, it) >= 0.8);
            *line = edited.map_or(*line, |at| new.remove(at));
        }
    }
    if new.iter().any(|line| line_key(line).is_some()) {
        old.extend(new);
    }
    old
}

/// `now`, with the fields that only `old` has.
fn frontmatter(old: &str, now: &str) -> String {
    fn field(line: &str) -> Option<&str> {
        Some(line.split_once(':')?.0).filter(|name| name.starts_with(char::is_alphabetic))
    }
    let Some((fields, rule)) = now.rfind("---").and_then(|end| now.split_at_checked(end)) else {
        return old.to_owned();
    };
    let mut merged = fields.to_owned();
    let mut is_missing = false;
    for line in old.split_inclusive('\n').filter(|line| line.trim_end() != "---") {
        if let Some(name) = field(line) {
            is_missing = !fields.lines().any(|line| field(line) == Some(name));
        }
        if is_missing {
            merged += line;
        }
    }
    merged + rule
}

/// The entries of `old` that are `lost`, and then those of `now`.
pub fn memory(path: &Path, old: Vec<u8>, now: Vec<u8>, lost: &Keys) -> Vec<u8> {
    let [old, now] = [old, now].map(|bytes| MemoryFile::parse(bytes, path));
    let present = Vec::from_iter(now.entries.iter().map(|entry| entry.text.as_str()));
    let mut entries = Vec::from_iter(old.entries.iter().map(|entry| entry.text.as_str()));
    entries
        .retain(|entry| !present.contains(entry) && entry.lines().filter_map(line_key).any(|key| lost.contains(&key)));
    entries.extend(present);
    entries.join(DELIMITER).into_bytes()
}

/// The old `config.yaml` with the settings made since, and the names of those that could not be kept.
///
/// A file that is much smaller has only what somebody set. In one that is not, a different value is more likely a
/// default that an update put there, so the old one counts.
pub fn settings(old: &str, now: &str) -> (String, Vec<String>) {
    let before = parts::settings(old);
    let since = parts::settings(now);
    let is_cut = 2 * since.len() <= before.len();
    let mut merged = old.to_owned();
    let mut dropped = Vec::new();
    for (name, value) in since.into_iter().filter(|setting| !before.contains(setting)) {
        let is_wanted = is_cut || before.iter().all(|(other, _)| *other != name);
        match is_wanted.then(|| config_text::with_setting(&merged, &name, &value)).flatten() {
            Some(edited) => merged = edited,
            None => dropped.push(name),
        }
    }
    (merged, dropped)
}
