//! Where a skill came from: `.bundled_manifest`, `.hub/lock.json` and its usage record.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::library::Skill;
use super::usage::Usage;
use super::{curator_state, value};
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::messages::{Message, msg};

pub const HUB_LOCK: &str = "skills/.hub/lock.json";
const MANIFEST: &str = "skills/.bundled_manifest";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    Agent,
    User,
    Bundled,
    Hub,
    External,
}

impl Origin {
    /// One word, as a table shows it.
    pub fn message(self) -> Message {
        match self {
            Self::Agent => msg!("origin-agent", "agent"),
            Self::User => msg!("origin-user", "user"),
            Self::Bundled => msg!("origin-bundled", "bundled"),
            Self::Hub => msg!("origin-hub", "hub"),
            Self::External => msg!("origin-external", "external"),
        }
    }
}

/// As flags and JSON spell it.
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Agent => "agent",
            Self::User => "user",
            Self::Bundled => "bundled",
            Self::Hub => "hub",
            Self::External => "external",
        })
    }
}

#[derive(Clone, Debug)]
pub struct HubEntry {
    pub key: String,
    /// Relative to `skills/`, with `/` between its parts.
    pub install_path: String,
    pub content_hash: Option<String>,
    /// The files that were installed, as paths from its folder.
    pub files: Vec<String>,
}

impl HubEntry {
    pub fn new(key: String, record: &Value) -> Self {
        let path = record["install_path"].as_str().unwrap_or_default().replace('\\', "/");
        let is_absolute = path.starts_with('/') || path.contains(":/");
        let path = path.rsplit_once("/skills/").filter(|_| is_absolute).map_or(path.as_str(), |(_, inside)| inside);
        Self {
            key,
            install_path: path.trim().trim_start_matches("./").trim_matches('/').to_owned(),
            content_hash: record["content_hash"].as_str().map(str::to_owned),
            files: value::strings(&record["files"]).iter().map(|file| file.replace('\\', "/")).collect(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Provenance {
    pub bundled: BTreeSet<String>,
    /// By name: the hash of each bundled skill as it was installed.
    pub bundled_hashes: HashMap<String, String>,
    pub suppressed: BTreeSet<String>,
    /// Each hub entry under everything that it may be known by.
    hub: HashMap<String, HubEntry>,
}

impl Provenance {
    pub fn read(root: &Path) -> Result<Self> {
        let manifest = read::text(&root.join(MANIFEST), read::DATA_LIMIT)?.unwrap_or_default();
        let bundled =
            manifest.lines().filter_map(|line| line.split(':').next()).map(str::trim).filter(|name| !name.is_empty());
        let lock = root.join(HUB_LOCK);
        let installed = match read::json_object(&lock)?.remove("installed") {
            None | Some(Value::Null) => serde_json::Map::new(),
            Some(Value::Object(installed)) => installed,
            Some(_) => {
                return Err(Error::damaged(&lock, msg!("hub-lock-not-object", "`installed` should be a JSON object")));
            }
        };
        let mut hub = HashMap::new();
        for (key, record) in installed {
            let entry = HubEntry::new(key, &record);
            for alias in [&entry.key, &entry.install_path]
                .into_iter()
                .flat_map(|alias| [Some(alias.as_str()), alias.rsplit('/').next()])
                .flatten()
            {
                hub.entry(alias.to_owned()).or_insert_with(|| entry.clone());
            }
            hub.insert(entry.install_path.clone(), entry);
        }
        hub.remove("");
        let hashes = manifest.lines().filter_map(|line| line.split_once(':'));
        let bundled_hashes = hashes.map(|(name, hash)| (name.trim().to_owned(), hash.trim().to_owned())).collect();
        Ok(Self {
            bundled: bundled.map(str::to_owned).collect(),
            bundled_hashes,
            suppressed: curator_state::suppressed(root)?,
            hub,
        })
    }

    /// The hub's record of this skill, or of the skill that it came inside.
    pub fn hub_entry(&self, skill: &Skill) -> Option<&HubEntry> {
        let inside = skill.key.rmatch_indices('/').filter_map(|(at, _)| skill.key.get(..at));
        let by_path = std::iter::once(skill.key.as_str()).chain(inside);
        let mut at_path = by_path.filter_map(|path| self.hub.get(path).filter(|entry| entry.install_path == path));
        at_path.next().or_else(|| self.hub.get(&skill.name)).or_else(|| self.hub.get(&skill.folder))
    }

    /// Whether the hub still lists a skill that had this name and folder.
    pub fn has_hub_entry(&self, name: &str, dir: &str) -> bool {
        self.hub.contains_key(name) || self.hub.contains_key(dir.trim_start_matches("skills/"))
    }

    pub fn origin(&self, skill: &Skill, usage: &Usage) -> Origin {
        if skill.external {
            Origin::External
        } else if self.hub_entry(skill).is_some() {
            Origin::Hub
        } else if self.bundled.contains(&skill.name) || self.suppressed.contains(&skill.name) {
            Origin::Bundled
        } else if usage.made_by_agent(&skill.name) {
            Origin::Agent
        } else {
            Origin::User
        }
    }
}
