//! Hermes's `config.yaml`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::dotenv::{self, Dotenv};
use super::value;
use super::version::Version;
use super::yaml::{self, Fault};
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::messages::msg;

pub const FILE: &str = "config.yaml";
/// Where Hermes keeps copies of the config, named by reason and time.
const COPIES: &str = "backups/config";
/// Keys under `skills` that Hermes takes from the file itself, never from a copy.
const NEVER_FROM_A_COPY: [&str; 4] = ["disabled", "platform_disabled", "external_dirs", "create_dir"];

#[derive(Clone, Default)]
pub struct Config {
    fields: Value,
    env: Dotenv,
    pub repeated_key: Option<Fault>,
    /// The fields as the strict parser reads them, where that differs.
    strict: Option<Result<Value, Fault>>,
}

impl Config {
    pub fn read(path: &Path, env: Dotenv) -> Result<Self> {
        Self::parse(&read::text(path, read::DATA_LIMIT)?.unwrap_or_default(), path, env)
    }

    /// `path` is only for an error to name.
    pub fn parse(text: &str, path: &Path, env: Dotenv) -> Result<Self> {
        let (parsed, repeated_key, strict) = match yaml::parse_document(text.trim_start_matches('\u{feff}')) {
            Ok(document) => (Ok(document.value), document.repeated_key, document.strict),
            Err(fault) => (Err(fault), None, None),
        };
        Ok(Self { fields: yaml::mapping(path, parsed)?.into(), env, repeated_key, strict })
    }

    /// Fails where that Hermes cannot read the file at `path`, or may be unable to.
    pub fn as_read_by(&self, version: &Version, path: &Path) -> Result<Self> {
        if let Some(fault) = self.repeated_key.as_ref().filter(|_| version.may_have_strict_yaml()) {
            let message = msg!(
                "config-key-repeated",
                "is not valid YAML ({$fault}), so Hermes 0.22 or later ignores the file",
                fault = &fault.message
            );
            let hint = msg!("config-key-repeated-hint", "keep the key only once");
            return Err(Error::damaged(path, message).line(fault.line).hint(hint));
        }
        match self.strict.clone().filter(|_| version.has_strict_yaml()) {
            Some(strict) => Ok(Self { fields: yaml::mapping(path, strict)?.into(), ..self.clone() }),
            None => Ok(self.clone()),
        }
    }

    /// What Hermes goes by while it cannot read its config: the copy that it made when it last could.
    pub fn last_good(root: &Path, env: Dotenv, version: &Version) -> Option<Self> {
        let names = read::names(&root.join(COPIES)).ok()?;
        let path = root.join(COPIES).join(names.iter().rfind(|name| name.starts_with("config.yaml.good."))?);
        let mut config = Self::read(&path, env).ok()?.as_read_by(version, &path).ok()?;
        if let Some(Value::Object(skills)) = config.fields.get_mut("skills") {
            skills.retain(|key, _| !NEVER_FROM_A_COPY.contains(&key.as_str()));
        }
        Some(config)
    }

    /// The skills that are disabled everywhere, and those that are on `platform`.
    pub fn disabled_skills(&self, version: &Version, platform: Option<&str>) -> Vec<String> {
        let skills = value::at(&self.fields, "skills");
        let here = platform.map(|platform| &skills["platform_disabled"][platform]);
        let mut names = Vec::new();
        for list in std::iter::once(&skills["disabled"]).chain(here) {
            let unquoted = list.as_str().filter(|_| version.reads_quoted_lists()).and_then(python_list);
            names.extend(value::strings(unquoted.as_ref().unwrap_or(list)));
        }
        names.retain(|name| version.can_disable(name));
        names
    }

    /// As it is written, with no `${VAR}` expanded.
    pub fn whole(&self) -> &Value {
        &self.fields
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

/// A list as Python or JSON writes it, which unlike one of YAML has every name in quotes.
pub fn python_list(text: &str) -> Option<Value> {
    let items = text.trim().strip_prefix('[')?.strip_suffix(']')?;
    let is_literal = |item: &str| item.is_empty() || item.starts_with(['"', '\'']) || item.parse::<u64>().is_ok();
    items.split(',').map(str::trim).all(is_literal).then(|| yaml::parse(text.trim()).ok()).flatten()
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
