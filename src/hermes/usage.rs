//! `skills/.usage.json`: who made each skill, when it was used, and its state.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;

use serde::Serialize;
use serde_json::{Map, Value};

use super::library::Skill;
use super::value;
use crate::base::error::Result;
use crate::base::read;
use crate::base::time::{self, Time};

pub const FILE: &str = "skills/.usage.json";

const TIMES: [&str; 5] = ["last_used_at", "last_viewed_at", "last_patched_at", "last_activity_at", "created_at"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Active,
    Stale,
    Archived,
}

impl State {
    fn of(value: &Value) -> Self {
        match value.as_str() {
            Some("stale") => Self::Stale,
            Some("archived") => Self::Archived,
            _ => Self::Active,
        }
    }
}

/// As flags and JSON spell it.
impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Active => "active",
            Self::Stale => "stale",
            Self::Archived => "archived",
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// Kept as JSON, so that fields which forks add survive our writes.
    pub records: Map<String, Value>,
    /// Keys of the form `category/name` or `plugin:name`, by their last part.
    qualified: HashMap<String, Vec<String>>,
}

/// What all the records of one skill say together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Activity {
    /// From the record under the skill's name, the only one that Hermes's curator reads.
    pub state: State,
    pub pinned: bool,
    pub locked: bool,
    /// Uses and views rise together, so this is the larger and not their sum.
    pub uses: u64,
    pub last_active: Option<Time>,
    pub created: Option<Time>,
    /// When the skill was made, if the curator has found that to be after all that its records say.
    pub written: Option<Time>,
    /// Its last load in `state.db`, where that has been asked.
    pub loaded: Option<Time>,
    /// The clock as Hermes's curator reads it, from that one record.
    pub own_clock: Option<Time>,
    /// A field that should hold a time and holds something else.
    pub bad_time: Option<&'static str>,
}

impl Activity {
    /// The time from which the skill counts as idle.
    pub fn clock(&self) -> Option<Time> {
        self.last_active.or(self.created).max(self.own_clock).max(self.written).max(self.loaded)
    }

    pub fn idle_days(&self, now: Time) -> Option<u64> {
        self.clock().map(|clock| (now - clock).num_days().max(0).unsigned_abs())
    }
}

impl Usage {
    pub fn read(path: &Path) -> Result<Self> {
        let records = read::json_object(path)?;
        let mut qualified: HashMap<_, Vec<_>> = HashMap::new();
        for key in records.keys() {
            if let Some((_, last)) = key.rsplit_once(['/', '\\', ':']) {
                qualified.entry(last.to_owned()).or_default().push(key.clone());
            }
        }
        Ok(Self { records, qualified })
    }

    pub fn record(&self, key: &str) -> Option<&Value> {
        self.records.get(key).filter(|record| record.is_object())
    }

    pub fn state(&self, key: &str) -> State {
        self.record(key).map(|record| State::of(&record["state"])).unwrap_or_default()
    }

    pub fn made_by_agent(&self, key: &str) -> bool {
        self.record(key).is_some_and(|record| record["created_by"] == "agent" || record["agent_created"] == true)
    }

    /// Every key under which Hermes may record this skill. Its name is the first, recorded or not.
    pub fn keys<'a>(&'a self, skill: &'a Skill) -> Vec<&'a str> {
        let mut keys = vec![skill.name.as_str()];
        keys.extend((skill.folder != skill.name).then_some(skill.folder.as_str()));
        let qualified = keys.iter().filter_map(|key| self.qualified.get(*key)).flatten();
        let ours: Vec<_> = qualified.filter(|key| skill.answers_to(key)).map(String::as_str).collect();
        [keys, ours].concat()
    }

    pub fn activity(&self, skill: &Skill) -> Activity {
        self.activity_under(&self.keys(skill))
    }

    pub fn activity_under(&self, keys: &[&str]) -> Activity {
        let mut all = Activity::default();
        let records =
            keys.iter().enumerate().filter_map(|(index, key)| Some((index == 0, self.records.get(*key)?.as_object()?)));
        for (is_own, record) in records {
            // What Hermes's curator reads of a record: ISO times only, and not `last_activity_at`.
            let mut uses = 0;
            let mut active = None;
            let mut created = None;
            for (field, value) in record.iter().filter(|(_, value)| value::truthy(value)) {
                match field.as_str() {
                    "state" if is_own => all.state = State::of(value),
                    "pinned" => all.pinned = true,
                    "locked" => all.locked = true,
                    "use_count" | "view_count" => uses = uses.max(value::integer(value).unwrap_or(0)),
                    _ => {}
                }
                let Some(field) = TIMES.into_iter().find(|known| known == field) else { continue };
                let iso = value.as_str().and_then(time::parse);
                let when = iso.or_else(|| time::from_json(value));
                all.bad_time = all.bad_time.or(when.is_none().then_some(field));
                if field == "created_at" {
                    (all.created, created) = (all.created.max(when), iso);
                } else {
                    all.last_active = all.last_active.max(when);
                    active = active.max(iso.filter(|_| field != "last_activity_at"));
                }
            }
            all.uses = all.uses.saturating_add(uses.unsigned_abs());
            if is_own {
                all.own_clock = active.or(created);
            }
        }
        all
    }
}

/// The record that Hermes writes for a skill that has none.
pub fn new_record(now: Time) -> Value {
    #[derive(Default, Serialize)]
    struct Record {
        archived_at: Option<String>,
        created_at: String,
        created_by: Option<String>,
        last_patched_at: Option<String>,
        last_used_at: Option<String>,
        last_viewed_at: Option<String>,
        patch_count: u64,
        pinned: bool,
        state: State,
        use_count: u64,
        view_count: u64,
    }
    serde_json::to_value(Record { created_at: time::iso(now), ..Record::default() }).unwrap_or_default()
}
