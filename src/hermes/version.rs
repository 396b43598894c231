//! Which Hermes runs in a home, and all that differs between versions. No other file compares versions.

use std::fmt;
use std::path::Path;

use super::config::{self, Config};
use super::state_db;
use crate::base::read;
use crate::messages::{Message, msg};

const GATEWAY_STATE: &str = "gateway_state.json";
const PROMPT_SNAPSHOT: &str = ".skills_prompt_snapshot.json";
/// The locks on skills and on the ledger.
pub const LOCKS: &str = "skills/.locks";

/// Versions that treat a home alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Generation {
    V19,
    V20,
    V22,
}

impl Generation {
    const ALL: [Self; 3] = [Self::V19, Self::V20, Self::V22];

    fn name(self) -> &'static str {
        match self {
            Self::V19 => "0.19",
            Self::V20 => "0.20",
            Self::V22 => "0.22",
        }
    }
}

/// What is known of the Hermes that runs in a home.
#[derive(Clone, Debug)]
pub struct Version {
    /// It is this one, or if not `is_certain` perhaps a later one.
    generation: Generation,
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

    /// The newest version that any file shows, since an update leaves the old marks until each file is next written.
    pub fn detect(root: &Path, config: &Config) -> Self {
        let field = |file: &str, key: &str| read::json_object(&root.join(file)).ok()?.remove(key);
        let mut marks = Vec::new();
        if let Some(number) = config.count("_config_version") {
            // Only an update raises it, so the running code may be later.
            let version = Self::from_counter(number, [33, 38, 44], config::FILE);
            marks.push(Self { is_certain: version.generation == Generation::V22, ..version });
        }
        if root.join(LOCKS).is_dir() {
            marks.push(Self { generation: Generation::V22, is_certain: true, number: None, source: Some(LOCKS) });
        }
        if let Some(number) = field(PROMPT_SNAPSHOT, "version").and_then(|version| version.as_u64()) {
            marks.push(Self::from_counter(number, [1, 2, 4], PROMPT_SNAPSHOT));
        }
        if let Ok(Some(number)) = state_db::schema_version(root) {
            marks.push(Self::from_counter(number, [22, 26, 31], state_db::FILE));
        }
        if let Some(number) = field(GATEWAY_STATE, "code_version") {
            marks.extend(number.as_str().and_then(|number| Self::parse(number, GATEWAY_STATE)));
        }
        let newest = marks.into_iter().max_by_key(|mark| (mark.generation, mark.is_certain));
        newest.filter(|mark| mark.is_certain || mark.generation > Generation::V19).unwrap_or(Self::UNKNOWN)
    }

    /// From a version number such as `0.22.2`.
    pub fn parse(number: &str, source: &'static str) -> Option<Self> {
        let number = number.trim().trim_start_matches('v');
        let mut parts = number.split('.').map(|part| part.parse::<u32>().ok());
        let generation = match (parts.next()??, parts.next()??) {
            // YAML reads an unquoted 0.20 as 0.2.
            (0, 0..=9) => return None,
            (0, 10..=19) => Generation::V19,
            (0, 20) => Generation::V20,
            _ => Generation::V22,
        };
        Some(Self {
            generation,
            is_certain: true,
            number: Some(number.chars().take(40).collect()),
            source: Some(source),
        })
    }

    /// From a counter that Hermes raises now and then. `known` has its value in each generation.
    fn from_counter(number: u64, known: [u64; 3], source: &'static str) -> Self {
        let reached = Generation::ALL.into_iter().zip(known).rfind(|(_, first)| number >= *first);
        let (generation, first) = reached.unwrap_or((Generation::V19, number));
        let is_certain = number == first || generation == Generation::V22;
        Self { generation, is_certain, number: None, source: Some(source) }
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
            None if self.is_certain && !self.is_current() => Message::text(self.generation.name()),
            None => msg!("version-or-later", "{$number} or later", number = self.generation.name()),
        }
    }

    fn is_current(&self) -> bool {
        self.generation == Generation::V22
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
        self.is_current()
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
