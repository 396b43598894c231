//! What each part of a home is, and the safe way to bound it.

use std::path::Path;

use serde_json::Value;

use crate::base::read;
use crate::base::shell;
use crate::base::text::quote;
use crate::finding::{Fix, FixKind};
use crate::hermes::edit::HermesEdit;
use crate::hermes::library::BULKY;
use crate::hermes::{Home, value};
use crate::messages::{Message, msg};

const OUTPUTS_KEPT: u64 = 50;
const CRON_RUNS: &str = "cron/executions.db";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `state.db`, with its journal.
    Conversations,
    /// What an update or a repair left beside `state.db`.
    DatabaseCopies,
    SessionFiles,
    StateSnapshots,
    UpdateBackups,
    Checkpoints,
    Logs,
    Cache,
    /// One cron job's saved outputs.
    CronOutput,
    CronUsage,
    /// `cron/executions.db`, with its journal.
    CronRuns,
    Skills,
    /// A repository or installed packages inside a skill.
    Environment,
    SkillArchive,
    SkillSnapshots,
    LedgerBlobs,
    MemoryCopies,
    Pending,
    Upkeep,
    /// What Hermes works from, and cannot make again: its jobs, its memory, its logins.
    InUse,
    /// The programs, runtimes and models that Hermes has installed for itself.
    Installed,
    /// The home folder that the agent's commands have in a container or a profile.
    AgentHome,
    /// Anything else at the top of the home, which may well be the user's own work.
    Other,
}

/// How to keep a part small.
pub struct Remedy {
    pub hint: Message,
    pub fix: Option<Fix>,
}

impl Kind {
    /// The kind of the entry `name` in `folder`, if it is a part of its own.
    pub fn of(folder: &Path, name: &str, is_folder: bool, within: Self) -> Option<Self> {
        Some(match (folder.as_os_str().as_encoded_bytes(), name) {
            (b"", _) => Self::at_top(name, is_folder),
            (b"skills", ".archive") => Self::SkillArchive,
            (b"skills", ".curator_backups") => Self::SkillSnapshots,
            (b"cron", "usage_audit.jsonl") => Self::CronUsage,
            (b"cron", "executions.db" | "executions.db-wal" | "executions.db-shm") => Self::CronRuns,
            (b"memories", _) if name.contains(".bak") => Self::MemoryCopies,
            _ if is_folder && within == Self::Skills && BULKY.contains(&name) => Self::Environment,
            _ if is_folder && folder == Path::new("cron/output") => Self::CronOutput,
            _ => return None,
        })
    }

    fn at_top(name: &str, is_folder: bool) -> Self {
        match name {
            "state.db" | "state.db-wal" | "state.db-shm" | "state.db-journal" => Self::Conversations,
            _ if name.starts_with("state.db.") => Self::DatabaseCopies,
            _ if [".db", ".db-wal", ".db-shm"].iter().any(|end| name.ends_with(end)) => Self::InUse,
            _ if !is_folder => Self::Other,
            "cron" | "memories" | "scripts" | "plugins" | "hooks" | "platforms" | "pairing" | "whatsapp" => Self::InUse,
            "installs" | "tools" | "node" | "runtimes" | "models" | "bin" | "venv" | ".venv" | ".hermes-runtime" => {
                Self::Installed
            }
            "browser-profile" | "browser-profiles" | "browser_profiles" => Self::InUse,
            "home" => Self::AgentHome,
            "sessions" => Self::SessionFiles,
            "state-snapshots" => Self::StateSnapshots,
            "backups" => Self::UpdateBackups,
            "checkpoints" => Self::Checkpoints,
            "logs" => Self::Logs,
            "skills" => Self::Skills,
            ".curator_backups" => Self::LedgerBlobs,
            "pending" => Self::Pending,
            "upkeep" => Self::Upkeep,
            _ if name.ends_with("cache") => Self::Cache,
            _ => Self::Other,
        }
    }

    /// For a kind whose files count as one part.
    pub fn shared_path(self) -> Option<&'static str> {
        match self {
            Self::Conversations => Some("state.db"),
            Self::CronRuns => Some(CRON_RUNS),
            Self::DatabaseCopies => Some("state.db.*"),
            Self::MemoryCopies => Some("memories/*.bak*"),
            _ => None,
        }
    }

    /// Follows "4 GB of".
    pub fn describe(self) -> Message {
        match self {
            Self::Conversations => msg!("disk-kind-conversations", "stored conversations"),
            Self::DatabaseCopies => msg!("disk-kind-database-copies", "old copies of the conversation database"),
            Self::SessionFiles => msg!("disk-kind-sessions", "transcripts and request dumps"),
            Self::StateSnapshots => msg!("disk-kind-state-snapshots", "snapshots of Hermes's databases and settings"),
            Self::UpdateBackups => msg!("disk-kind-backups", "backups of the home"),
            Self::Checkpoints => msg!("disk-kind-checkpoints", "checkpoints of project files"),
            Self::Logs => msg!("disk-kind-logs", "logs"),
            Self::Cache => msg!("disk-kind-cache", "cached files"),
            Self::CronOutput => msg!("disk-kind-cron-output", "saved outputs of one cron job"),
            Self::CronUsage => msg!("disk-kind-cron-usage", "records of the cron jobs' tokens"),
            Self::CronRuns => msg!("disk-kind-cron-runs", "records of the cron jobs' runs"),
            Self::InUse => msg!("disk-kind-in-use", "files that Hermes works from"),
            Self::Skills => msg!("disk-kind-skills", "skills' files, which every snapshot packs again"),
            Self::Environment => msg!("disk-kind-environment", "installed packages or a repository inside a skill"),
            Self::SkillArchive => msg!("disk-kind-archive", "archived skills"),
            Self::SkillSnapshots => msg!("disk-kind-skill-snapshots", "snapshots of the skills"),
            Self::LedgerBlobs => msg!("disk-kind-blobs", "old versions of skills' files"),
            Self::MemoryCopies => msg!("disk-kind-memory-copies", "Hermes's copies of the memory files"),
            Self::Pending => msg!("disk-kind-pending", "writes that wait for approval"),
            Self::Upkeep => msg!("disk-kind-upkeep", "hermes-upkeep's own records"),
            Self::Installed => msg!("disk-kind-installed", "programs and models that Hermes installed for itself"),
            Self::AgentHome => msg!("disk-kind-agent-home", "files in the home folder of the agent's commands"),
            Self::Other => msg!("disk-kind-other", "files that nothing cleans up"),
        }
    }

    pub fn remedy(self, home: &Home) -> Remedy {
        if self.has_no_spare_copy(home) {
            let hint =
                msg!("disk-hint-last-copies", "Hermes would delete none of it; for room, move it to another disk");
            return Remedy { hint, fix: None };
        }
        let hermes = |arguments: &str| Message::text(home.hermes_command(arguments));
        let ours = |command| Message::text(home.command(command));
        let hint = match self {
            Self::Conversations | Self::SessionFiles => prune_conversations(home),
            // Hermes makes such a copy when it finds the file damaged, so the newest need not be the best.
            Self::DatabaseCopies | Self::MemoryCopies => {
                msg!(
                    "disk-hint-copies",
                    "they may be the only copy of what Hermes has lost; for room, move them to another disk"
                )
            }
            Self::StateSnapshots => {
                msg!("disk-hint-state-snapshots", "to keep the newest two, type `/snapshot prune 2` in `hermes`")
            }
            Self::UpdateBackups if self.setting(home).is_none() => {
                msg!("disk-hint-backups", "Hermes deletes the older ones at its next update")
            }
            Self::UpdateBackups => hermes("config set updates.backup_keep 1"),
            Self::Checkpoints => hermes(&prune_checkpoints(home)),
            Self::Logs => msg!("disk-hint-logs", "delete the old ones; Hermes rotates only its own main logs"),
            Self::Cache => msg!("disk-hint-cache", "with Hermes stopped, delete the old files that you do not need"),
            Self::CronOutput => {
                msg!("disk-hint-cron-output", "delete the old ones; Hermes trims them only when the job runs again")
            }
            Self::CronUsage => msg!("disk-hint-cron-usage", "move it away; Hermes starts a new one"),
            Self::CronRuns => msg!(
                "disk-hint-cron-runs",
                "to give back its unused room, with Hermes stopped: {$command}",
                command = format!("sqlite3 {} VACUUM", quote(&home.path(CRON_RUNS).to_string_lossy()))
            ),
            Self::InUse => msg!("disk-hint-in-use", "keep it; move out only large files that you put there yourself"),
            Self::Skills => msg!("disk-hint-skills", "move large data files out of the skills' folders"),
            Self::Environment => {
                msg!("disk-hint-environment", "keep it outside the skills folder, and name its new place in the skill")
            }
            Self::SkillArchive => ours("curator-ctl purge --days 180"),
            Self::SkillSnapshots => hermes("config set curator.backup.keep 1"),
            Self::LedgerBlobs => msg!("disk-hint-blobs", "lower `ledger.keep_days` in upkeep/config.yaml"),
            Self::Pending => ours("curator-ctl pending"),
            Self::Upkeep => {
                msg!("disk-hint-upkeep", "to keep fewer old versions, lower backup.keep_days or backup.max_mb")
            }
            Self::Installed => msg!("disk-hint-installed", "keep it; Hermes runs from these files"),
            Self::AgentHome => {
                msg!(
                    "disk-hint-agent-home",
                    "keep it, since it holds the logins of the agent's tools; its .cache folder can go"
                )
            }
            Self::Other => msg!("disk-hint-other", "see whether you still need it"),
        };
        let setting = self.setting(home);
        let hint = match (self, &setting) {
            (Self::CronOutput, Some(_)) => hermes(&format!("config set cron.output_retention {OUTPUTS_KEPT}")),
            _ => hint,
        };
        // The setting can be undone, but not what Hermes deletes because of it.
        let fix = |(key, value, summary)| {
            Some(Fix::in_hermes(FixKind::Choice, summary, HermesEdit::setting(home, key, value)?))
        };
        Remedy { hint, fix: setting.and_then(fix) }
    }

    /// Whether it is a kind of backup of which keeping only the newest would free nothing.
    fn has_no_spare_copy(self, home: &Home) -> bool {
        let count = |folder: &str, prefix: &str| {
            read::names(&home.path(folder)).unwrap_or_default().iter().filter(|name| name.starts_with(prefix)).count()
        };
        match self {
            // The setting leaves the backups that were made by hand alone.
            Self::UpdateBackups => count("backups", "pre-update-") <= 1,
            Self::StateSnapshots => count("state-snapshots", "") <= 2,
            Self::SkillSnapshots => count("skills/.curator_backups", "") <= 1,
            _ => false,
        }
    }

    /// The setting that has Hermes bound it, if that is not in force: its key, its value, and what it does.
    fn setting(self, home: &Home) -> Option<(&'static str, Value, Message)> {
        let config = home.config().ok()?;
        match self {
            Self::Conversations | Self::SessionFiles if !prunes_conversations(home) => {
                let days = retention_days(home);
                let summary = msg!(
                    "disk-fix-conversations",
                    "have Hermes delete, for good, conversations over {$days} days old",
                    days
                );
                Some(("sessions.auto_prune", true.into(), summary))
            }
            Self::Checkpoints if config.flag("checkpoints.auto_prune") == Some(false) => {
                let summary = msg!("disk-fix-checkpoints", "have Hermes delete old checkpoints, for good");
                Some(("checkpoints.auto_prune", true.into(), summary))
            }
            Self::UpdateBackups if config.count("updates.backup_keep") != Some(1) => {
                let summary = msg!("disk-fix-backups", "have Hermes keep one backup from its next update on");
                Some(("updates.backup_keep", 1.into(), summary))
            }
            Self::CronOutput => {
                let kept = value::integer(&config.get("cron.output_retention"))?;
                let summary = msg!(
                    "disk-fix-cron-output",
                    "have Hermes keep each job's newest {$kept} outputs",
                    kept = OUTPUTS_KEPT
                );
                (!(1..=OUTPUTS_KEPT as i64).contains(&kept))
                    .then(|| ("cron.output_retention", OUTPUTS_KEPT.into(), summary))
            }
            _ => None,
        }
    }

    /// The size up to which Hermes lets it grow on purpose.
    pub fn allowance(self, home: &Home) -> u64 {
        match self {
            Self::Checkpoints => {
                let megabytes = home.config_or_empty().count("checkpoints.max_total_size_mb").unwrap_or(500);
                // It is trimmed once a day, so it may be somewhat over.
                megabytes.saturating_mul(1_500_000)
            }
            _ => 0,
        }
    }
}

fn retention_days(home: &Home) -> u64 {
    home.config_or_empty().count("sessions.retention_days").unwrap_or(90)
}

/// Beside a running gateway, a current Hermes refuses these commands, and an older one may damage the database.
fn prune_conversations(home: &Home) -> Message {
    let days = retention_days(home);
    let mut compact = vec![home.hermes_command("sessions optimize")];
    if home.version().has_optimize_storage() {
        compact.push(home.hermes_command("sessions optimize-storage"));
    }
    msg!(
        "disk-hint-conversations",
        "stop the gateway; to delete conversations older than {$days} days: {$prune}; then {$compact}",
        days,
        prune = home.hermes_command(&format!("sessions prune --older-than {days}")),
        compact = shell::in_turn(&compact)
    )
}

/// The bare command ignores the owner's settings, and deletes the checkpoints of any project that it cannot find.
fn prune_checkpoints(home: &Home) -> String {
    let mut command = "checkpoints prune --keep-orphans".to_owned();
    for (flag, key) in
        [("--retention-days", "checkpoints.retention_days"), ("--max-size-mb", "checkpoints.max_total_size_mb")]
    {
        // Here 0 means no limit.
        if let Some(number) = value::integer(&home.config_or_empty().get(key)) {
            command += &format!(" {flag} {}", number.max(0));
        }
    }
    command
}

/// Whether Hermes deletes old conversations by itself.
pub fn prunes_conversations(home: &Home) -> bool {
    home.config_or_empty().flag("sessions.auto_prune").unwrap_or(home.version().prunes_sessions_by_default())
}
