//! The `memory:` settings.

use std::path::{Component, PathBuf};

use super::file::{File, WrittenMemory, WrittenPattern};
use super::position::Step::{Item, Key};
use crate::base::error::Result;
use crate::hermes::Home;
use crate::hermes::memory::Target;
use crate::messages::msg;

/// A profile export takes `memories/` along.
pub const NOTES_FILE: &str = "memories/NOTES.md";
/// An export drops `config/`. A home that has its notes here keeps them here until a fix moves them.
pub const OLD_NOTES_FILE: &str = "config/context.md";

pub struct Memory {
    pub backups: usize,
    /// Relative to the home.
    pub context_file: PathBuf,
    /// Whether the owner has chosen that file.
    pub is_context_file_chosen: bool,
    max_memory_limit: usize,
    max_user_limit: usize,
    pub keywords: Vec<Keywords>,
    pub stale_patterns: Vec<StalePattern>,
}

pub struct Keywords {
    pub skill: String,
    pub primary: Vec<String>,
    pub secondary: Vec<String>,
}

pub struct StalePattern {
    pub pattern: regex::Regex,
    pub label: String,
}

impl Memory {
    pub(super) fn resolve(file: &File, mut written: WrittenMemory) -> Result<Self> {
        let context_file = PathBuf::from(written.context_file.as_deref().unwrap_or(NOTES_FILE));
        let is_inside = context_file.components().all(|part| matches!(part, Component::Normal(_)));
        // In a backup it sits beside the memory files, under its own name.
        if !is_inside || context_file.file_name().is_none_or(|name| name == "MEMORY.md" || name == "USER.md") {
            return Err(file.error(&[Key("memory"), Key("context_file")], |key| {
                msg!("setting-not-in-home", "`{$key}` should be a file inside the home, such as memories/NOTES.md", key)
            }));
        }
        let mut keywords = Vec::new();
        // Of two skills that fit an entry equally well, the one written first is chosen.
        for skill in file.keys_under("memory", "keywords") {
            let words = written.keywords.remove(skill).unwrap_or_default();
            keywords.push(Keywords { skill: skill.clone(), primary: words.primary.0, secondary: words.secondary.0 });
        }
        let mut stale_patterns = Vec::new();
        for (index, pattern) in written.stale_patterns.into_iter().enumerate() {
            stale_patterns.push(StalePattern::compile(file, index, pattern)?);
        }
        let backups = written.backups.map_or(30, |backups| backups.0 as usize);
        Ok(Self {
            backups,
            context_file,
            is_context_file_chosen: written.context_file.is_some(),
            max_memory_limit: written.max_memory_limit.map_or(6600, |limit| limit.0 as usize),
            max_user_limit: written.max_user_limit.map_or(4125, |limit| limit.0 as usize),
            keywords,
            stale_patterns,
        })
    }

    /// Takes the old place of the notes file in a home that uses it: memory points there, or only that file exists.
    pub(super) fn find_notes(&mut self, home: &Home) {
        let files = Vec::from_iter(Target::BOTH.into_iter().filter_map(|target| home.memory(target).ok()));
        let is_named = |path| files.iter().any(|file| file.text.contains(path));
        if self.is_context_file_chosen || is_named(NOTES_FILE) {
            return;
        }
        if is_named(OLD_NOTES_FILE) || (home.path(OLD_NOTES_FILE).exists() && !home.path(NOTES_FILE).exists()) {
            self.context_file = OLD_NOTES_FILE.into();
        }
    }

    /// The highest limit that a fix gives a file.
    pub fn ceiling(&self, target: Target) -> usize {
        match target {
            Target::Memory => self.max_memory_limit,
            Target::User => self.max_user_limit,
        }
    }
}

impl StalePattern {
    fn compile(file: &File, index: usize, WrittenPattern { pattern, label }: WrittenPattern) -> Result<Self> {
        let error = match regex::Regex::new(&pattern) {
            Ok(compiled) => return Ok(Self { pattern: compiled, label: label.unwrap_or(pattern) }),
            Err(error) => error.to_string(),
        };
        let cause = error.lines().last().unwrap_or_default().replace("error: ", "");
        Err(file.error(&[Key("memory"), Key("stale_patterns"), Item(index), Key("pattern")], |key| {
            msg!(
                "setting-not-regex",
                "`{$key}` is not a regular expression ({$cause}): {$pattern}",
                key,
                cause,
                pattern
            )
        }))
    }
}
