//! The parts by which a file's loss is counted: the lines of a text, the settings of `config.yaml`, the jobs of
//! `jobs.json`. Two lines are the same part if they have the same letters, however they are spaced or numbered.

use std::hash::{BuildHasher, Hasher};
use std::path::Path;

use rustc_hash::{FxBuildHasher, FxHashSet, FxHasher};
use serde_json::Value;

use super::scan::{ENV, PERSONA};
use crate::hermes::cron::{self, Job};
use crate::hermes::library::SKILL_FILE;
use crate::hermes::{archive, config, yaml};
use crate::job::ROUND;

pub type Keys = FxHashSet<u64>;

/// What kind of file it is, by its path. Data, which a script may write anew each day, is of none.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Prose,
    Code,
    Settings,
    Jobs,
    /// The names in a `.env`.
    Names,
}

#[derive(Clone)]
pub struct Part {
    /// Its place among the file's parts.
    pub index: usize,
    pub key: u64,
    /// Another key by which it may be known: a job's id.
    other_key: u64,
    /// The line, or the name of the setting or the job. Never a setting's value.
    pub text: String,
}

impl Form {
    pub fn of(path: &Path) -> Option<Self> {
        const PROSE: [&str; 5] = ["md", "markdown", "mdx", "txt", "rst"];
        const CODE: [&str; 12] = ["py", "sh", "bash", "zsh", "js", "mjs", "ts", "ps1", "rb", "pl", "sql", "r"];
        if path == Path::new(config::FILE) {
            return Some(Self::Settings);
        }
        if path == Path::new(cron::FILE) {
            return Some(Self::Jobs);
        }
        if path == Path::new(ENV) {
            return Some(Self::Names);
        }
        // What the agent no longer sees is lost to it already.
        if path.starts_with(archive::FOLDER) {
            return None;
        }
        let ending = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let is_in = |name: &str| path.parent().is_some_and(|folder| folder.iter().any(|part| part == name));
        let is_written_out = is_in("references") || is_in("templates");
        if PROSE.contains(&ending.as_str()) && (ending != "txt" || is_written_out) {
            return Some(Self::Prose);
        }
        (CODE.contains(&ending.as_str()) || is_written_out || (ending.is_empty() && is_in("scripts")))
            .then_some(Self::Code)
    }

    pub fn is_text(self) -> bool {
        matches!(self, Self::Prose | Self::Code)
    }
}

impl Part {
    pub fn is_in(&self, keys: &Keys) -> bool {
        keys.contains(&self.key) || keys.contains(&self.other_key)
    }
}

/// A file that is not text, or cannot be understood, has none.
pub fn of(path: &Path, content: &[u8]) -> Vec<Part> {
    let Some(form) = Form::of(path).filter(|_| !content.contains(&0)) else { return Vec::new() };
    let text = String::from_utf8_lossy(content);
    let text = text.trim_start_matches('\u{feff}');
    let mut parts = Vec::new();
    let mut add =
        |key, other_key, text: &str| parts.push(Part { index: parts.len(), key, other_key, text: text.into() });
    match form {
        Form::Settings => {
            for (name, value) in settings(text) {
                let key = FxBuildHasher.hash_one((&name, value.to_string()));
                add(key, key, &name);
            }
        }
        Form::Jobs => {
            for job in jobs(content).iter().filter(|job| job.is_endless() && !job.label().starts_with(ROUND)) {
                add(FxBuildHasher.hash_one(job.label()), FxBuildHasher.hash_one(job.text("id")), job.label());
            }
        }
        Form::Prose | Form::Code | Form::Names => {
            let body = if path.ends_with(SKILL_FILE) { split_frontmatter(text).1 } else { text };
            for line in body.lines().map(str::trim) {
                // A merge or a split gives a text new headings.
                let is_heading = form == Form::Prose && line.starts_with('#');
                let is_default = path == Path::new(PERSONA) && is_default_persona(line);
                if let Some(key) = line_key(line).filter(|_| !is_heading && !is_default) {
                    add(key, key, line);
                }
            }
        }
    }
    parts
}

pub fn keys<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Keys {
    parts.into_iter().flat_map(|part| [part.key, part.other_key]).collect()
}

/// In bytes, so that a Chinese character counts for about half a word.
pub fn weight(parts: &[Part]) -> usize {
    parts.iter().map(|part| part.text.len()).sum()
}

pub fn joined(parts: &[Part]) -> String {
    parts.iter().flat_map(|part| [&part.text, "\n"]).collect()
}

/// The letters and digits of a line, without the number that it has in a list.
pub fn letters(line: &str) -> impl Iterator<Item = char> {
    let line = line.trim_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix(". ").unwrap_or(line);
    unnumbered.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase())
}

/// `None` for a line that has no letters.
pub fn line_key(line: &str) -> Option<u64> {
    letters(line).next()?;
    let mut hasher = FxHasher::default();
    letters(line).for_each(|c| hasher.write_u32(c.into()));
    Some(hasher.finish())
}

/// The frontmatter with both its rules, and the rest.
pub fn split_frontmatter(text: &str) -> (&str, &str) {
    let mut end = 0;
    for line in text.split_inclusive('\n') {
        let is_rule = line.trim_start_matches('\u{feff}').trim_end() == "---";
        match (end, is_rule) {
            (0, false) => break,
            (1.., true) => return text.split_at_checked(end + line.len()).unwrap_or(("", text)),
            _ => end += line.len(),
        }
    }
    ("", text)
}

/// The paragraph that Hermes writes into a new home, by how it begins and ends in each version.
pub fn is_default_persona(line: &str) -> bool {
    const ENDINGS: [&str; 3] = ["Nous Research.", "exploration and investigations.", "demand it, not by default."];
    line.starts_with("You are Hermes Agent,") && ENDINGS.iter().any(|ending| line.trim_end().ends_with(ending))
}

/// Each setting by its dotted name. Hermes's own count of versions is none.
pub fn settings(text: &str) -> Vec<(String, Value)> {
    let mut found = Vec::new();
    let mut waiting = vec![(String::new(), yaml::parse(text.trim_start_matches('\u{feff}')).unwrap_or_default())];
    while let Some((name, value)) = waiting.pop() {
        match value {
            Value::Object(fields) => {
                let prefix = if name.is_empty() { name } else { name + "." };
                waiting.extend(fields.into_iter().rev().map(|(key, value)| (format!("{prefix}{key}"), value)));
            }
            value if !name.is_empty() && !name.starts_with('_') => found.push((name, value)),
            _ => {}
        }
    }
    found
}

pub fn jobs(content: &[u8]) -> Vec<Job> {
    let file = crate::base::read::parse_json(content.strip_prefix(b"\xef\xbb\xbf").unwrap_or(content));
    file.and_then(cron::jobs_in).unwrap_or_default()
}
