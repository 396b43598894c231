//! Whether our plugin, which answers `/upkeep` in a chat, works in a home. `schedule` installs it, and `cron-audit`
//! watches it, since a plugin that Hermes does not load fails without a word.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Local, NaiveDateTime, TimeDelta};
use serde::{Deserialize, Serialize};

use crate::base::{read, text};
use crate::hermes::Home;
use crate::messages::{Message, msg};
use crate::store;

pub const NAME: &str = "hermes-upkeep";
pub const FOLDER: &str = "plugins/hermes-upkeep";
pub const RECORD: &str = "upkeep/shipped-plugin.json";
/// The file in [`FOLDER`] that has our program's path, and the flags that every reply needs.
pub const COMMAND: &str = "command.json";
pub const ENABLED: &str = "plugins.enabled";
pub const DISABLED: &str = "plugins.disabled";
const GATEWAY_PID: &str = "gateway.pid";

/// What `setup` wrote: each file's hash, by its name.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub files: BTreeMap<String, String>,
}

impl Record {
    pub fn load(home: &Home) -> Option<Self> {
        store::load(&home.path(RECORD)).ok().flatten()
    }
}

pub fn works(home: &Home) -> bool {
    Record::load(home).is_some() && fault(home).is_none()
}

/// Why the plugin that `setup` installed does not answer. `None` also where it installed none.
pub fn fault(home: &Home) -> Option<Message> {
    for (file, written) in &Record::load(home)?.files {
        match hash(home, file) {
            None => return Some(msg!("plugin-file-gone", "its {$file} is gone", file)),
            Some(hash) if hash != *written => {
                return Some(msg!("plugin-file-changed", "its {$file} was changed", file));
            }
            Some(_) => {}
        }
    }
    let config = home.config_or_empty();
    if !config.strings(ENABLED).contains(&NAME.into()) || config.strings(DISABLED).contains(&NAME.into()) {
        return Some(msg!("plugin-off", "it is switched off in config.yaml"));
    }
    let command = read::json(&home.path(FOLDER).join(COMMAND)).ok()??;
    let program = command.get(0)?.as_str()?;
    if !Path::new(program).is_file() {
        return Some(msg!("plugin-program-gone", "it runs {$program}, which is gone", program));
    }
    Some(msg!("plugin-not-loaded", "Hermes could not load it: {$cause}", cause = load_failure(home)?))
}

/// Whether a gateway is running that started before the plugin was last installed.
pub fn awaits_restart(home: &Home) -> bool {
    let started = changed_at(home.path(GATEWAY_PID)).or_else(|| changed_at(home.top().join(GATEWAY_PID)));
    started.is_some() && started < changed_at(home.path(RECORD))
}

/// That of one of the plugin's files, as it is now.
pub fn hash(home: &Home, file: &str) -> Option<String> {
    read::bytes(&home.path(FOLDER).join(file), read::TEXT_LIMIT).ok()?.map(text::sha256)
}

/// What Hermes logged when it failed to load this copy, if the gateway has not started afresh since.
fn load_failure(home: &Home) -> Option<String> {
    let log = read::bytes(&home.path("logs/errors.log"), read::DATA_LIMIT).ok()??;
    let log = String::from_utf8_lossy(&log);
    let (before, after) = log.rsplit_once(&format!("Failed to load plugin '{NAME}':"))?;
    let (logged, _) = NaiveDateTime::parse_and_remainder(before.lines().next_back()?, "%Y-%m-%d %H:%M:%S").ok()?;
    // A gateway loads its plugins a little before it writes its pid. The log's times have no fractions.
    let started = changed_at(home.path(GATEWAY_PID)).map(|time| time - TimeDelta::minutes(2));
    let installed = changed_at(home.path(RECORD)).map(|time| time - TimeDelta::seconds(1));
    (Some(logged) >= started.max(installed)).then(|| text::excerpt(after.lines().next().unwrap_or_default(), 120))
}

/// In local time, as in the log.
fn changed_at(file: PathBuf) -> Option<NaiveDateTime> {
    Some(DateTime::<Local>::from(file.metadata().ok()?.modified().ok()?).naive_local())
}
