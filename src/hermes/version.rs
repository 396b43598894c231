//! All that differs between versions of Hermes. No other file compares versions.

use std::fmt;

use crate::messages::{Message, msg};

/// The locks on skills and on the ledger.
pub const LOCKS: &str = "skills/.locks";

/// Versions that treat a home alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Generation {
    V19,
    V20,
    V22,
    /// Its changes first came out in 0.22.6.
    V23,
    /// It is treated like the last one that we know.
    Newer,
}

impl Generation {
    fn name(self) -> &'static str {
        match self {
            Self::V19 => "0.19",
            Self::V20 => "0.20",
            Self::V22 => "0.22",
            Self::V23 | Self::Newer => "0.23",
        }
    }
}

/// What is known of the Hermes that runs in a home.
#[derive(Clone, Debug)]
pub struct Version {
    /// It is this one, or if not `is_certain` perhaps a later one.
    pub(super) generation: Generation,
    is_certain: bool,
    /// The whole version number, where something gives it.
    number: Option<String>,
    /// The file that shows it; `None` where nothing does.
    pub source: Option<&'static str>,
}

/// What Hermes's curator does where `config.yaml` says nothing.
#[derive(Clone, Copy, Debug)]
pub struct CuratorDefaults {
    pub stale_after_days: u64,
    pub archive_after_days: u64,
    pub prune_builtins: bool,
    pub snapshots_kept: u64,
}

impl Version {
    pub const UNKNOWN: Self = Self { generation: Generation::V19, is_certain: false, number: None, source: None };

    /// What a file without a version number shows.
    pub(super) fn shown_by(source: &'static str, generation: Generation, is_certain: bool) -> Self {
        Self { generation, is_certain, number: None, source: Some(source) }
    }

    /// From a version number such as `0.22.2`.
    pub fn parse(number: &str, source: &'static str) -> Option<Self> {
        let number = number.trim().trim_start_matches('v');
        let mut parts = number.split(|c: char| !c.is_ascii_digit()).map(|part| part.parse::<u32>().ok());
        let generation = match (parts.next()??, parts.next()??, parts.next().flatten().unwrap_or(0)) {
            // YAML reads an unquoted 0.20 as 0.2, and some builds are named by their date.
            (0, 0..=9, _) | (2000.., _, _) => return None,
            (0, 10..=19, _) => Generation::V19,
            (0, 20, _) => Generation::V20,
            (0, 21, _) | (0, 22, 0..=5) => Generation::V22,
            (0, 22 | 23, _) => Generation::V23,
            _ => Generation::Newer,
        };
        Some(Self {
            generation,
            is_certain: true,
            number: Some(number.chars().take(40).collect()),
            source: Some(source),
        })
    }

    /// If not, it may be any version from the one shown on.
    pub fn is_certain(&self) -> bool {
        self.is_certain
    }

    /// Its number, as far as that is known.
    pub fn message(&self) -> Message {
        match &self.number {
            Some(number) => Message::text(number),
            None if self.source.is_none() => msg!("version-unknown", "unknown"),
            None if self.is_newer_than_known() => msg!("version-newer", "newer than 0.23.5"),
            None if self.is_certain && !self.is_current() => Message::text(self.generation.name()),
            None => msg!("version-or-later", "{$number} or later", number = self.generation.name()),
        }
    }

    /// Whether it is 0.22 or later.
    fn is_current(&self) -> bool {
        self.generation >= Generation::V22
    }

    /// If so, what we work out about its prompt is an estimate.
    pub fn is_newer_than_known(&self) -> bool {
        self.generation == Generation::Newer
    }

    /// Whether its index has no descriptions of categories, and no heading over a single skill.
    pub fn folds_index(&self) -> bool {
        self.generation >= Generation::V23
    }

    /// Whether it has the ten tools such as `browser_click`, whose work `browser_exec` took over.
    pub fn has_single_step_browser_tools(&self) -> bool {
        self.generation < Generation::V23
    }

    /// Whether a cron job may be able to deliver to `room:ID@PROFILE`.
    pub fn may_have_rooms(&self) -> bool {
        self.generation >= Generation::V23 || self.number.is_none() && self.may_have_current_cron()
    }

    /// Whether a memory provider may be a Python package, with no folder in `plugins/`.
    pub fn may_load_providers_from_packages(&self) -> bool {
        self.generation > Generation::V19 || !self.is_certain
    }

    /// Whether `plugins.disabled` also switches off a memory provider.
    pub fn can_disable_memory_provider(&self) -> bool {
        self.is_current()
    }

    /// In doubt: the longer waits, more snapshots, and bundled skills left alone.
    pub fn curator_defaults(&self) -> CuratorDefaults {
        if self.is_current() {
            return self.soonest_curator_defaults();
        }
        CuratorDefaults {
            stale_after_days: 30,
            archive_after_days: 90,
            prune_builtins: self.is_certain,
            snapshots_kept: 5,
        }
    }

    /// The defaults of whichever Hermes this may be that archives soonest, so that we promise no more time than it gives.
    pub fn soonest_curator_defaults(&self) -> CuratorDefaults {
        if self.is_certain && !self.is_current() {
            return self.curator_defaults();
        }
        CuratorDefaults { stale_after_days: 14, archive_after_days: 30, prune_builtins: false, snapshots_kept: 2 }
    }

    /// Whether a bundled skill that was never used starts its clock anew when the curator first sees it.
    pub fn restarts_unseen_bundled_skills(&self) -> bool {
        self.is_current() || !self.is_certain
    }

    /// Whether it deletes old conversations unless `sessions.auto_prune` says not to.
    pub fn prunes_sessions_by_default(&self) -> bool {
        self.generation == Generation::V22
    }

    /// Whether `hermes sessions optimize-storage` exists, which also shrinks the search index.
    pub fn has_optimize_storage(&self) -> bool {
        self.is_current()
    }

    /// Whether Hermes takes the locks in [`LOCKS`].
    pub fn locks_skills(&self) -> bool {
        self.is_current()
    }

    /// Whether its snapshots leave out the ledger, the archive and the locks, and its rollback leaves those
    /// in place. An older rollback deletes whatever the snapshot lacks. `None` where it could be either.
    pub fn snapshots_omit_history(&self) -> Option<bool> {
        self.is_certain.then(|| self.is_current())
    }

    /// Whether it scans only the folder of `skills/_org/` that is named as active.
    pub fn scans_only_active_org(&self) -> bool {
        self.generation == Generation::V20
    }

    /// Whether its walk passes over `.curator_backups` and `.locks`.
    pub fn skips_its_own_folders(&self) -> bool {
        self.is_current()
    }

    /// Whether it settles which of two skills of one name is loaded, as [`super::catalog`] describes.
    pub fn resolves_shared_names(&self) -> bool {
        self.is_current()
    }

    /// Whether `requires_apps` and `session_platforms` hide a skill.
    pub fn checks_apps_and_session_platforms(&self) -> bool {
        self.is_current()
    }

    /// Whether `termux` and `android` are platforms to it.
    pub fn knows_termux(&self) -> bool {
        !self.is_current()
    }

    /// Whether `kanban` in `platform_toolsets` makes the home a kanban environment.
    pub fn finds_kanban_by_platform(&self) -> bool {
        self.is_current()
    }

    /// Whether any mount of a container runtime, and not only the root, makes it think that it is in a container.
    pub fn takes_any_mount_for_a_container(&self) -> bool {
        !self.is_current()
    }

    /// Whether a list of disabled skills may be written as a string, as `hermes config set` writes it.
    pub fn reads_quoted_lists(&self) -> bool {
        self.is_current()
    }

    pub fn config_set_keeps_comments(&self) -> bool {
        self.is_current()
    }

    pub fn can_disable(&self, skill: &str) -> bool {
        !self.is_current() || skill != "hermes-agent"
    }

    /// Whether its YAML parser is the one that refuses a repeated key and takes `y` and `n` for booleans.
    pub fn has_strict_yaml(&self) -> bool {
        self.is_current()
    }

    pub fn may_have_strict_yaml(&self) -> bool {
        self.is_current() || !self.is_certain
    }

    /// Whether it falls back to its last good copy of a config that it cannot read.
    pub fn keeps_last_good_config(&self) -> bool {
        self.is_current()
    }

    /// Whether it has the threat patterns that let more innocent notes through.
    pub fn has_narrow_threat_patterns(&self) -> bool {
        self.is_current()
    }

    /// Whether it reads a memory file that has a BOM, or blank space beside a `§`, like any other.
    pub fn accepts_loose_memory_layout(&self) -> bool {
        self.is_current()
    }

    /// Whether a memory file that is not UTF-8 keeps the other one out of the prompt too.
    pub fn loads_both_memory_files_or_neither(&self) -> bool {
        !self.is_current()
    }

    /// Whether it has the tools of 0.22, such as `cronjob_manage` for `cronjob`. `None` where it could have either.
    pub fn has_renamed_tools(&self) -> Option<bool> {
        self.is_certain.then(|| self.is_current())
    }

    /// Whether it has the slash commands of 0.22, and keeps any letter in a skill's. `None` where that is unknown.
    pub fn has_current_commands(&self) -> Option<bool> {
        self.is_certain.then(|| self.is_current())
    }

    /// Whether it updates a bundled skill in which Python has left its caches.
    pub fn updates_despite_caches(&self) -> bool {
        self.is_current() || !self.is_certain
    }

    /// Whether it loads the owner's `SOUL.md` even where a threat pattern matches.
    pub fn trusts_own_persona(&self) -> bool {
        self.is_current()
    }

    pub fn reads_agents_override(&self) -> bool {
        self.is_current()
    }

    /// Whether it may have `skills.auto_load`.
    pub fn may_have_auto_load(&self) -> bool {
        self.generation > Generation::V19 || !self.is_certain
    }

    /// Whether its index lists the skills in `skills.create_dir`.
    pub fn lists_create_dir(&self) -> bool {
        self.is_current()
    }

    /// Whether it may keep skills in `skills.create_dir`.
    pub fn may_have_create_dir(&self) -> bool {
        self.is_current() || !self.is_certain
    }

    /// Whether it may have tools that we have not heard of.
    pub fn may_have_other_tools(&self) -> bool {
        self.is_current()
    }

    /// Whether its cron may know `bot-chat`, home channels in `config.yaml`, jobs keyed by id, and more marks of silence.
    pub fn may_have_current_cron(&self) -> bool {
        self.is_current() || !self.is_certain
    }

    /// Whether it is known to have `failure_deliver`, to keep a job that is marked paused from running, and to
    /// refuse to resume a completed one.
    pub fn has_current_cron(&self) -> bool {
        self.is_current()
    }

    /// Whether the gateway of the default profile runs the jobs of every profile.
    pub fn has_one_gateway(&self) -> bool {
        self.is_current()
    }
}

/// As JSON spells it.
impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message().render())
    }
}
