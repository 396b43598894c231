//! `memories/MEMORY.md` and `memories/USER.md`.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::config::Config;
use super::value;
use crate::base::error::{Error, Result};
use crate::base::read;

pub const DELIMITER: &str = "\n§\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Target {
    Memory,
    User,
}

impl Target {
    pub const BOTH: [Self; 2] = [Self::Memory, Self::User];

    /// Takes `memory` for `MEMORY.md` too.
    pub fn parse(file: &str) -> Option<Self> {
        let names = [file, &format!("{file}.md")];
        Self::BOTH.into_iter().find(|target| names.iter().any(|name| name.eq_ignore_ascii_case(target.file_name())))
    }

    pub fn file_name(self) -> &'static str {
        match self {
            Self::Memory => "MEMORY.md",
            Self::User => "USER.md",
        }
    }

    /// Relative to the home.
    pub fn path(self) -> PathBuf {
        Path::new("memories").join(self.file_name())
    }

    pub fn limit_key(self) -> &'static str {
        match self {
            Self::Memory => "memory.memory_char_limit",
            Self::User => "memory.user_char_limit",
        }
    }

    /// The setting that switches the file off.
    fn enabled_key(self) -> &'static str {
        match self {
            Self::Memory => "memory.memory_enabled",
            Self::User => "memory.user_profile_enabled",
        }
    }

    /// Whether Hermes puts the file in the prompt.
    pub fn is_on(self, config: &Config) -> bool {
        config.flag(self.enabled_key()) != Some(false)
    }

    pub fn limit(self, config: &Config) -> usize {
        let default = if self == Self::Memory { 2200 } else { 1375 };
        config.count(self.limit_key()).map_or(default, |limit| limit as usize)
    }
}

/// `MEMORY.md#4`: the fourth entry as Hermes loads them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub target: Target,
    pub number: usize,
}

impl Place {
    /// Takes `memory#4` too.
    pub fn parse(text: &str) -> Option<Self> {
        let (file, number) = text.split_once('#')?;
        Some(Self { target: Target::parse(file)?, number: number.parse().ok()? })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.target.file_name(), self.number)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub text: String,
    /// Where it starts, from 1.
    pub line: usize,
}

#[derive(Clone, Debug, Default)]
pub struct MemoryFile {
    /// The file as it is on disk; `None` where there is none.
    pub bytes: Option<Vec<u8>>,
    /// The text with `\n` for line ends and without a BOM.
    pub text: String,
    /// As Hermes loads them: the nth of these is `FILE#n`.
    pub entries: Vec<Entry>,
    /// Exact repeats of an earlier entry, which Hermes drops.
    pub repeats: Vec<Entry>,
    /// Set when the file is not UTF-8. The entries are then a guess, and must not be written back.
    pub undecodable: Option<Error>,
}

impl MemoryFile {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(read::bytes(path, read::TEXT_LIMIT)?.map(|bytes| Self::parse(bytes, path)).unwrap_or_default())
    }

    pub fn parse(bytes: Vec<u8>, path: &Path) -> Self {
        let undecodable = read::decode(bytes.clone(), path).err();
        let text = read::universal_newlines(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned());
        let mut entries = Vec::new();
        let mut repeats = Vec::new();
        let mut seen = HashSet::new();
        let mut line = 1;
        for part in text.split(DELIMITER) {
            let body = value::strip(part);
            if !body.is_empty() {
                let blank = part.chars().take_while(|&c| value::is_space(c)).filter(|&c| c == '\n').count();
                let list = if seen.insert(body) { &mut entries } else { &mut repeats };
                list.push(Entry { text: body.to_owned(), line: line + blank });
            }
            line += part.matches('\n').count() + 2;
        }
        Self { bytes: Some(bytes), text, entries, repeats, undecodable }
    }

    /// What counts against the limit.
    pub fn chars(&self) -> usize {
        let each = self.entries.iter().map(|entry| entry.text.chars().count() + DELIMITER.chars().count());
        each.sum::<usize>().saturating_sub(DELIMITER.chars().count())
    }
}
