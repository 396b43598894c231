//! Hermes's `config.yaml`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::dotenv::{self, Dotenv};
use super::{value, yaml};
use crate::error::Result;

pub const FILE: &str = "config.yaml";

#[derive(Clone, Default)]
pub struct Config {
    fields: Value,
    env: Dotenv,
}

impl Config {
    pub fn read(path: &Path, env: Dotenv) -> Result<Self> {
        Ok(Self { fields: yaml::read_mapping(path)?.into(), env })
    }

    /// The value under a dotted key, with `${VAR}` expanded if it is a string.
    pub fn get(&self, key: &str) -> Value {
        match value::at(&self.fields, key) {
            Value::String(text) => dotenv::expand(text, |name| self.env.lookup(name)).into(),
            other => other.clone(),
        }
    }

    pub fn flag(&self, key: &str) -> Option<bool> {
        value::flag(&self.get(key))
    }

    /// A number of 1 or more. Anything else means the default, as it does to Hermes.
    pub fn count(&self, key: &str) -> Option<u64> {
        value::integer(&self.get(key)).and_then(|number| number.try_into().ok()).filter(|&number| number > 0)
    }

    pub fn strings(&self, key: &str) -> Vec<String> {
        value::strings(value::at(&self.fields, key))
    }

    /// A path as people write it in a config file: with `~` and variables, relative to `base`.
    pub fn path(&self, text: &str, base: &Path) -> PathBuf {
        base.join(expand_path(text, |name| self.env.lookup(name)))
    }
}

/// Expands `~`, `$VAR` and `${VAR}`.
pub fn expand_path(text: &str, lookup: impl Fn(&str) -> Option<String>) -> PathBuf {
    let braced = dotenv::expand(text.trim(), &lookup);
    let mut parts = braced.split('$');
    let mut path = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let value = part.strip_suffix(rest).and_then(&lookup);
        path += &value.map_or_else(|| format!("${part}"), |value| value + rest);
    }
    let path = PathBuf::from(path);
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path,
    }
}
