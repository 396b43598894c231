//! The curator's settings: ours, else Hermes's, else Hermes's defaults for its version.

use serde::Serialize;
use serde_json::Value;

use super::file::WrittenCurator;
use super::lenient::Positive;
use crate::base::text;
use crate::hermes::config::{self, Config};
use crate::hermes::value;
use crate::hermes::version::Version;
use crate::messages::{Message, msg};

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
    /// The values in Hermes's config that Hermes does not take as they were meant, and why.
    pub misread: Option<Message>,
}

/// A setting's value, and where it came from.
#[derive(Clone, Debug, Serialize)]
pub struct InForce {
    pub key: &'static str,
    pub value: Value,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub enum Source {
    #[serde(rename = "upkeep/config.yaml")]
    Ours,
    #[serde(rename = "config.yaml")]
    Hermes,
    #[serde(rename = "default")]
    Default,
}

impl Source {
    pub fn describe(self) -> Message {
        match self {
            Self::Ours => Message::text(super::FILE),
            Self::Hermes => Message::text(config::FILE),
            Self::Default => msg!("setting-source-default", "default"),
        }
    }
}

struct Layers<'a> {
    hermes: &'a Config,
    in_force: Vec<InForce>,
    misread: Vec<Message>,
}

impl Layers<'_> {
    fn pick<T: Copy + Into<Value>>(&mut self, key: &'static str, ours: Option<T>, theirs: Option<T>, default: T) -> T {
        let (value, source) = match (ours, theirs) {
            (Some(value), _) => (value, Source::Ours),
            (None, Some(value)) => (value, Source::Hermes),
            (None, None) => (default, Source::Default),
        };
        self.in_force.push(InForce { key, value: value.into(), source });
        value
    }

    fn flag(&mut self, key: &'static str, ours: Option<bool>, default: bool) -> bool {
        let written = self.hermes.get(key);
        if key.starts_with("curator.") && value::truthy(&written) && value::flag(&written) != Some(true) {
            self.misread.push(msg!(
                "setting-misread-flag",
                "`{$line}` is not a bare true or false, so Hermes takes it for true",
                line = self.line(key)
            ));
        }
        self.pick(key, ours, self.hermes.flag(key), default)
    }

    fn count(&mut self, key: &'static str, ours: Option<Positive>, default: u64) -> u64 {
        let written = self.hermes.get(key);
        if !written.is_null() && value::integer(&written).is_none() {
            self.misread.push(msg!(
                "setting-misread-number",
                "`{$line}` is not a number, so Hermes takes {$default}",
                line = self.line(key),
                default
            ));
        }
        self.pick(key, ours.map(|number| number.0), self.hermes.count(key), default)
    }

    /// The setting as Hermes's config has it.
    fn line(&self, key: &str) -> String {
        format!("{key}: {}", text::excerpt(&self.hermes.get(key).to_string(), 40))
    }
}

impl Curator {
    /// Whether Hermes's own pass may take a skill before the day on which ours would.
    pub fn hermes_may_archive_sooner(&self) -> bool {
        self.hermes_enabled && self.hermes_archive_after_days < self.archive_after_days
    }

    pub(super) fn resolve(ours: &WrittenCurator, hermes: &Config, version: &Version) -> Self {
        // With other defaults than Hermes's, each of us would undo the other's marks.
        let defaults = version.curator_defaults();
        let ttl = value::integer(&hermes.get("curator.archive_ttl_days")).and_then(|days| days.try_into().ok());
        let mut layers = Layers { hermes, in_force: Vec::new(), misread: Vec::new() };
        let section = hermes.get("curator");
        let enabled = hermes.get("curator.enabled");
        if value::truthy(&section) && !section.is_object() {
            layers.misread.push(msg!(
                "setting-misread-section",
                "`{$line}` is not `key: value` lines, so Hermes takes its defaults",
                line = layers.line("curator")
            ));
        }
        Self {
            enabled: layers.flag("curator.enabled", ours.enabled, true),
            hermes_enabled: enabled.is_null() || value::truthy(&enabled),
            hermes_archive_after_days: hermes
                .count("curator.archive_after_days")
                .unwrap_or(version.soonest_curator_defaults().archive_after_days),
            interval_hours: layers.count("curator.interval_hours", ours.interval_hours, 168),
            stale_after_days: layers.count(
                "curator.stale_after_days",
                ours.stale_after_days,
                defaults.stale_after_days,
            ),
            archive_after_days: layers.count(
                "curator.archive_after_days",
                ours.archive_after_days,
                defaults.archive_after_days,
            ),
            prune_builtins: layers.flag("curator.prune_builtins", ours.prune_builtins, defaults.prune_builtins),
            consolidate: layers.flag("curator.consolidate", None, false),
            archive_ttl_days: layers.pick("curator.archive_ttl_days", ours.archive_ttl_days, ttl, 0),
            snapshots: layers.flag("curator.backup.enabled", None, true),
            snapshots_kept: layers.count("curator.backup.keep", None, defaults.snapshots_kept),
            ledger: layers.flag("skills.ledger", None, true),
            force: false,
            if_due: false,
            in_force: layers.in_force,
            misread: layers.misread.into_iter().reduce(Message::then),
        }
    }
}
