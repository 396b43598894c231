//! `upkeep/config.yaml`: its shape, and errors that name a setting and its line.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value};
use serde_path_to_error::Segment;

use super::backup::WrittenBackup;
use super::lenient::{Fault, Lenient, Positive, Texts};
use super::position::{self, Step};
use super::{Cost, Route, Security};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::hermes::yaml;
use crate::messages::{Language, Message, msg};

/// The settings as they are written, before defaults are filled in.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Written {
    pub deliver: Option<Route>,
    pub email: WrittenEmail,
    pub ping_url: Option<String>,
    pub language: Option<Language>,
    pub digest: Option<bool>,
    pub remind_after_days: Option<u64>,
    pub ignore: Vec<WrittenIgnore>,
    pub select: Texts,
    pub skip: Texts,
    pub hermes_version: Option<String>,
    pub curator: WrittenCurator,
    pub memory: WrittenMemory,
    pub backup: WrittenBackup,
    pub ledger: WrittenLedger,
    pub disk: WrittenDisk,
    pub index: WrittenIndex,
    pub cost: Cost,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenEmail {
    pub to: Texts,
    pub from: Texts,
    pub host: Option<String>,
    pub port: Option<Positive>,
    pub security: Option<Security>,
    pub user: Option<String>,
    pub password_env: Option<String>,
    pub password_file: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenIgnore {
    pub rule: String,
    pub subject: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenCurator {
    pub enabled: Option<bool>,
    pub interval_hours: Option<Positive>,
    pub stale_after_days: Option<Positive>,
    pub archive_after_days: Option<Positive>,
    pub prune_builtins: Option<bool>,
    pub archive_ttl_days: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenMemory {
    pub backups: Option<Positive>,
    pub context_file: Option<String>,
    pub max_memory_limit: Option<Positive>,
    pub max_user_limit: Option<Positive>,
    /// By skill.
    pub keywords: BTreeMap<String, WrittenKeywords>,
    pub stale_patterns: Vec<WrittenPattern>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenKeywords {
    pub primary: Texts,
    pub secondary: Texts,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WrittenPattern {
    pub pattern: String,
    pub label: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenDisk {
    pub large_mb: Option<u64>,
    pub many_outputs: Option<u64>,
    pub grew_mb: Option<u64>,
    pub low_mb: Option<u64>,
    pub full_within_days: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenLedger {
    pub keep_days: Option<u64>,
    pub keep_last: Option<u64>,
    pub max_bytes: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WrittenIndex {
    pub budget_bytes: Option<u64>,
}

#[derive(Default)]
pub struct File {
    path: PathBuf,
    fields: Map<String, Value>,
}

impl File {
    /// A missing file has no settings.
    pub fn open(path: PathBuf) -> Result<Self> {
        Ok(Self { fields: yaml::read_mapping(&path)?, path })
    }

    pub fn all(&self) -> Result<Written> {
        self.parse(self.fields.clone())
    }

    /// Only these top-level keys, so that a fault in another does not matter.
    pub fn only(&self, keys: &[&str]) -> Result<Written> {
        let mut fields = self.fields.clone();
        fields.retain(|key, _| keys.contains(&key.as_str()));
        self.parse(fields)
    }

    /// The keys under `section.key` in the order of the file.
    pub fn keys_under(&self, section: &str, key: &str) -> Vec<&String> {
        let mapping = self.fields.get(section).and_then(|section| section[key].as_object());
        mapping.into_iter().flat_map(Map::keys).collect()
    }

    fn parse(&self, fields: Map<String, Value>) -> Result<Written> {
        serde_path_to_error::deserialize(Lenient::new(fields.into())).map_err(|error| {
            let mut place = Vec::new();
            for segment in error.path() {
                match segment {
                    Segment::Map { key } => place.push(Step::Key(key)),
                    Segment::Seq { index } => place.push(Step::Item(*index)),
                    Segment::Enum { .. } | Segment::Unknown => {}
                }
            }
            if let Fault::MissingKey(key) = error.inner() {
                place.push(Step::Key(key));
            }
            let described = self.error(&place, |key| describe(error.inner(), key));
            match error.inner() {
                Fault::UnknownKey { known } => described.hint(suggest_key(&place, known)),
                _ => described,
            }
        })
    }

    /// An error about the setting at `place`. `message` is given its dotted name.
    pub fn error(&self, place: &[Step<'_>], message: impl FnOnce(String) -> Message) -> Error {
        let error = Error::damaged(&self.path, message(dotted(place))).hint(msg!("setting-hint", "correct that line"));
        let source = std::fs::read_to_string(&self.path).unwrap_or_default();
        Error { line: position::line_of(&source, place), ..error }
    }
}

/// What to write in place of the unknown key at the end of `place`.
fn suggest_key(place: &[Step<'_>], known: &[&str]) -> Message {
    if let Some((Step::Key(written), above)) = place.split_last()
        && let Some(meant) = text::nearest(written, known.iter().copied())
    {
        let meant = dotted(&[above, &[Step::Key(meant)]].concat());
        return msg!("setting-did-you-mean", "did you mean `{$meant}`?", meant);
    }
    msg!("setting-known-keys", "the settings there are {$known}", known = Message::some_of(known, known.len()))
}

/// `memory.stale_patterns.label`. The line says which item of a list is meant.
fn dotted(place: &[Step<'_>]) -> String {
    let mut keys = Vec::new();
    for step in place {
        if let Step::Key(key) = step {
            keys.push(text::excerpt(key, 80));
        }
    }
    keys.join(".")
}

fn describe(fault: &Fault, key: String) -> Message {
    match fault {
        Fault::NotFlag => msg!("setting-not-flag", "`{$key}` should be true or false", key),
        Fault::NotNumber { least } => {
            msg!("setting-not-number", "`{$key}` should be a whole number, {$least} or more", key, least = *least)
        }
        Fault::NotAmount => msg!("setting-not-amount", "`{$key}` should be a number such as 12.50", key),
        Fault::NotText => msg!("setting-not-text", "`{$key}` should be text", key),
        Fault::NotList => msg!("setting-not-list", "`{$key}` should be a list", key),
        Fault::NotMapping => msg!("setting-not-mapping", "`{$key}` should be a mapping", key),
        Fault::NotOneOf(names) => {
            let names = Message::some_of(names, names.len());
            msg!("setting-not-one-of", "`{$key}` should be one of {$names}", key, names)
        }
        Fault::UnknownKey { .. } => msg!("setting-unknown", "`{$key}` is not a setting", key),
        Fault::MissingKey(_) => msg!("setting-missing", "`{$key}` is missing", key),
        Fault::Other(cause) => msg!("setting-unreadable", "`{$key}` cannot be read: {$cause}", key, cause),
    }
}
