//! The curator's settings: ours, else Hermes's, else Hermes's defaults for its version.

use serde::Serialize;
use serde_json::Value;

use super::Section;
use crate::base::error::Result;
use crate::base::text;
use crate::hermes::config::Config;
use crate::hermes::value;
use crate::hermes::version::Version;

#[derive(Clone, Debug)]
pub struct Curator {
    pub enabled: bool,
    /// Whether Hermes runs its own pass too, which knows nothing of what we hold back.
    pub hermes_enabled: bool,
    /// The fewest idle days after which that pass may archive a skill.
    hermes_archive_after_days: u64,
    pub interval_hours: u64,
    pub stale_after_days: u64,
    pub archive_after_days: u64,
    pub prune_builtins: bool,
    pub consolidate: bool,
    /// 0 keeps archives for ever.
    pub archive_ttl_days: u64,
    pub snapshots: bool,
    pub snapshots_kept: u64,
    pub ledger: bool,
    /// `--force`
    pub force: bool,
    /// `--if-due`
    pub if_due: bool,
    pub in_force: Vec<InForce>,
    /// Each value in Hermes's config that Hermes does not take as it was meant, and why.
    pub misread: Vec<String>,
}

/// A setting's value, and where it came from.
#[derive(Clone, Debug, Serialize)]
pub struct InForce {
    pub key: &'static str,
    pub value: Value,
    pub source: &'static str,
}

struct Layers<'a> {
    hermes: &'a Config,
    in_force: Vec<InForce>,
    misread: Vec<String>,
}

impl Layers<'_> {
    fn pick<T: Copy + Into<Value>>(&mut self, key: &'static str, ours: Option<T>, theirs: Option<T>, default: T) -> T {
        let (value, source) = match (ours, theirs) {
            (Some(value), _) => (value, "upkeep/config.yaml"),
            (None, Some(value)) => (value, "config.yaml"),
            (None, None) => (default, "default"),
        };
        self.in_force.push(InForce { key, value: value.into(), source });
        value
    }

    fn flag(&mut self, key: &'static str, ours: Option<bool>, default: bool) -> bool {
        let written = self.hermes.get(key);
        if key.starts_with("curator.") && value::truthy(&written) && value::flag(&written) != Some(true) {
            self.note(key, "is not a bare true or false, so Hermes takes it for true");
        }
        self.pick(key, ours, self.hermes.flag(key), default)
    }

    fn count(&mut self, key: &'static str, ours: Option<u64>, default: u64) -> u64 {
        let written = self.hermes.get(key);
        if !written.is_null() && value::integer(&written).is_none() {
            self.note(key, &format!("is not a number, so Hermes takes {default}"));
        }
        self.pick(key, ours, self.hermes.count(key), default)
    }

    fn note(&mut self, key: &str, fault: &str) {
        let written = text::excerpt(&self.hermes.get(key).to_string(), 40);
        self.misread.push(format!("`{key}: {written}` {fault}"));
    }
}

impl Curator {
    /// Whether Hermes's own pass may take a skill before the day on which ours would.
    pub fn hermes_may_archive_sooner(&self) -> bool {
        self.hermes_enabled && self.hermes_archive_after_days < self.archive_after_days
    }

    pub(super) fn read(ours: &mut Section<'_>, hermes: &Config, version: &Version) -> Result<Self> {
        // With other defaults than Hermes's, each of us would undo the other's marks.
        let defaults = version.curator_defaults();
        let ttl = value::integer(&hermes.get("curator.archive_ttl_days")).and_then(|days| days.try_into().ok());
        let mut layers = Layers { hermes, in_force: Vec::new(), misread: Vec::new() };
        let (section, enabled) = (hermes.get("curator"), hermes.get("curator.enabled"));
        if value::truthy(&section) && !section.is_object() {
            layers.note("curator", "is not `key: value` lines, so Hermes takes its defaults");
        }
        Ok(Self {
            enabled: layers.flag("curator.enabled", ours.flag("enabled")?, true),
            hermes_enabled: enabled.is_null() || value::truthy(&enabled),
            hermes_archive_after_days: hermes
                .count("curator.archive_after_days")
                .unwrap_or(version.soonest_curator_defaults().archive_after_days),
            interval_hours: layers.count("curator.interval_hours", ours.number("interval_hours", 1)?, 168),
            stale_after_days: layers.count(
                "curator.stale_after_days",
                ours.number("stale_after_days", 1)?,
                defaults.stale_after_days,
            ),
            archive_after_days: layers.count(
                "curator.archive_after_days",
                ours.number("archive_after_days", 1)?,
                defaults.archive_after_days,
            ),
            prune_builtins: layers.flag(
                "curator.prune_builtins",
                ours.flag("prune_builtins")?,
                defaults.prune_builtins,
            ),
            consolidate: layers.flag("curator.consolidate", None, false),
            archive_ttl_days: layers.pick("curator.archive_ttl_days", ours.number("archive_ttl_days", 0)?, ttl, 0),
            snapshots: layers.flag("curator.backup.enabled", None, true),
            snapshots_kept: layers.count("curator.backup.keep", None, defaults.snapshots_kept),
            ledger: layers.flag("skills.ledger", None, true),
            force: false,
            if_due: false,
            in_force: layers.in_force,
            misread: layers.misread,
        })
    }
}
