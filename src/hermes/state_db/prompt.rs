//! The system prompt that a session really had, as the sizes of its parts.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::platform_of;
use crate::base::error::Result;
use crate::base::read;
use crate::base::time::Time;
use crate::hermes::database::{self, Database};

/// How many sessions are looked through for one of the right platform.
const SESSIONS_SEARCHED: u32 = 20_000;
/// How many of those are opened in search of a prompt, and of a list of tools.
const SESSIONS_OPENED: usize = 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RecordedPrompt {
    /// In bytes: what is left without the persona, the context files, the memory and the index.
    pub instructions: usize,
    pub context_files: usize,
    /// The names in its index.
    pub skills: BTreeSet<String>,
    /// Each tool and the bytes of its description. Hermes 0.22 records them when a session is resumed.
    pub tools: Option<Vec<(String, usize)>>,
}

/// That of the last session on `platform` that began by then.
pub fn last_before(root: &Path, platform: &str, time: Time) -> Result<Option<RecordedPrompt>> {
    let found = super::read(root, |database| {
        let mut ids = Vec::new();
        let query = format!(
            "SELECT id, source FROM sessions WHERE started_at <= ? ORDER BY started_at DESC LIMIT {SESSIONS_SEARCHED}"
        );
        database.each_row(&query, [time.timestamp() + 1], |row| {
            if ids.len() < SESSIONS_OPENED && database::text(row, 1).and_then(platform_of) == Some(platform) {
                ids.extend(database::text(row, 0).map(str::to_owned));
            }
        })?;
        let prompt = first_text(database, &ids, "system_prompt", "system_prompt_hash")?;
        let tools = first_text(database, &ids, "tool_names", "tool_names")?;
        Ok(prompt.map(|text| RecordedPrompt { tools: tools.as_deref().and_then(tool_sizes), ..split(&text) }))
    })?;
    Ok(found.flatten())
}

/// A text stands in its own column, or in `system_prompts` under the hash that a column gives.
fn first_text(database: &Database, sessions: &[String], own: &str, hash: &str) -> Result<Option<String>> {
    let own = database.columns("sessions", &[own])?;
    let hash = database.columns("sessions", &[hash])?;
    let query = match database.columns("system_prompts", &["prompt"])?.as_str() {
        "NULL" => format!("SELECT {own} FROM sessions WHERE id = ?"),
        _ => format!(
            "SELECT coalesce((SELECT prompt FROM system_prompts WHERE hash = {hash}), {own}) FROM sessions WHERE id = ?"
        ),
    };
    let mut found = None;
    for id in sessions {
        database.each_row(&query, [id], |row| found = database::text(row, 0).map(str::to_owned))?;
        if found.as_ref().is_some_and(|text| !text.is_empty()) {
            return Ok(found);
        }
    }
    Ok(None)
}

fn split(prompt: &str) -> RecordedPrompt {
    let persona = prompt.find("\n\nYou run on Hermes Agent").unwrap_or(0);
    let index = between_last(prompt, "<available_skills>\n", "</available_skills>");
    let (memory_start, memory) = memory_blocks(prompt);

    let mut context_files = 0;
    if let Some(start) = prompt.find("\n# Project Context\n").map(|at| at + 1) {
        // Hermes 0.22 puts the skills after the context files, under a heading; 0.19 puts them before.
        let skills = index.and_then(|(at, _)| prompt.get(..at)?.rfind("\n\n## Skills"));
        let later = [skills, memory_start, prompt.rfind("\n\nConversation started:")];
        context_files = later.into_iter().flatten().filter(|end| *end > start).min().unwrap_or(prompt.len()) - start;
    }
    let index = index.map_or("", |(_, block)| block);
    let names =
        index.lines().filter_map(|line| line.strip_prefix("  ")?.trim_start().strip_prefix("- ")?.split(": ").next());
    RecordedPrompt {
        instructions: prompt.len().saturating_sub(persona + context_files + memory + index.len()),
        context_files,
        skills: names.map(str::to_owned).collect(),
        tools: None,
    }
}

/// Where the last such block starts, and the block with its tags.
fn between_last<'a>(text: &'a str, opening: &str, closing: &str) -> Option<(usize, &'a str)> {
    let end = text.rfind(closing)?;
    let start = text.get(..end)?.rfind(opening)?;
    Some((start, text.get(start..end + closing.len())?))
}

/// Where the gap before the first block of memory starts, and the bytes of all. Each heading gives its block's length.
fn memory_blocks(prompt: &str) -> (Option<usize>, usize) {
    static HEADING: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"═+\n[^\n]* ([0-9,]+)/[0-9,]+ chars\]\n═+\n").ok());
    let mut start = None;
    let mut bytes = 0;
    for found in HEADING.iter().flat_map(|heading| heading.captures_iter(prompt)) {
        let Some((heading, length)) = found.get(0).zip(found.get(1)) else { continue };
        let entries = prompt.get(heading.end()..).unwrap_or_default().chars();
        let length = length.as_str().replace(',', "").parse().unwrap_or(0);
        bytes += heading.len() + entries.take(length).map(char::len_utf8).sum::<usize>();
        start = start.or(Some(heading.start().saturating_sub(2)));
    }
    (start, bytes)
}

fn tool_sizes(json: &str) -> Option<Vec<(String, usize)>> {
    let recorded: Value = read::parse_json(json.as_bytes())?;
    let size = |tool: &Value| {
        // The comma and the space that part it from the next.
        Some((tool["function"]["name"].as_str()?.to_owned(), tool.to_string().len() + spaces_in(tool) + 2))
    };
    recorded["tools"].as_array()?.iter().map(size).collect()
}

/// Python writes JSON with a space after each comma and colon, and that is what Hermes measures.
fn spaces_in(value: &Value) -> usize {
    match value {
        Value::Array(items) => items.len().saturating_sub(1) + items.iter().map(spaces_in).sum::<usize>(),
        Value::Object(fields) => (fields.len() * 2).saturating_sub(1) + fields.values().map(spaces_in).sum::<usize>(),
        _ => 0,
    }
}
