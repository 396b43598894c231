//! Why a skill is not archived, although Hermes's own rules would archive it.

use crate::base::time::{self, Time};
use crate::messages::{Message, msg};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hold {
    InCreateDir,
    InExternalDir,
    Linked,
    /// Its `SKILL.md` is directly in `skills/`.
    AtTop,
    FolderNotUtf8,
    Locked,
    /// `spelling` is the name as `by` writes it.
    Loaded {
        by: UsedBy,
        spelling: String,
    },
    LoadedByHermes,
    FilesUsed {
        by: UsedBy,
    },
    /// A text that the agent goes by has its name.
    Named {
        by: UsedBy,
    },
    /// Such a text cannot be read.
    MayBeNamed {
        fault: Message,
    },
    /// A command of the agent's used its files.
    ScriptRun {
        at: Time,
    },
    /// Another skill, given by its name, refers to its files.
    ReferredTo {
        skill: String,
    },
    SharedWithProfile {
        profile: String,
    },
    LinkedFrom {
        skill: String,
    },
    /// Memory entries were removed because it says the same.
    CoversMemory {
        entries: usize,
    },
    SameName {
        folder: String,
    },
    Unreadable {
        fault: Message,
    },
    ContainsSkill {
        name: String,
    },
    NewerThanRecord {
        written: Time,
    },
    /// `state.db` has a load that the usage record lacks.
    LoadNotRecorded {
        loaded: Time,
    },
    LoadsUnknown,
    UsedUnderOtherName,
    PinnedUnderOtherName,
    BadTime {
        field: &'static str,
    },
}

/// Something that uses a skill.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UsedBy {
    /// By its name.
    CronJob(String),
    /// By its path.
    File(String),
}

impl Hold {
    /// A whole statement, in which "it" is the skill.
    pub fn message(&self) -> Message {
        match self {
            Self::InCreateDir => msg!("hold-create-dir", "it is in skills.create_dir, which has no archive"),
            Self::InExternalDir => msg!("hold-external-dir", "it is in skills.external_dirs, which others may share"),
            Self::Linked => msg!("hold-linked", "it is reached through a symlink, so others may share it"),
            Self::AtTop => msg!("hold-at-top", "its SKILL.md is in the skills folder itself"),
            Self::FolderNotUtf8 => msg!("hold-folder-not-utf8", "its folder's name is not UTF-8"),
            Self::Locked => msg!("hold-locked", "it is locked"),
            Self::Loaded { by: UsedBy::CronJob(job), spelling } => {
                msg!("hold-loaded-by-job", "the cron job {$job} loads it as {$spelling}", job, spelling)
            }
            Self::Loaded { by: UsedBy::File(file), spelling } => {
                msg!("hold-loaded-by-file", "{$file} loads it as {$spelling}", file, spelling)
            }
            Self::LoadedByHermes => msg!("hold-loaded-by-hermes", "Hermes's own code loads it"),
            Self::FilesUsed { by: UsedBy::CronJob(job) } => {
                msg!("hold-files-used-by-job", "the cron job {$job} uses files in its folder", job)
            }
            Self::FilesUsed { by: UsedBy::File(file) } => {
                msg!("hold-files-used-by-file", "{$file} uses files in its folder", file)
            }
            Self::Named { by: UsedBy::CronJob(job) } => msg!("hold-named-by-job", "the cron job {$job} names it", job),
            Self::Named { by: UsedBy::File(file) } => msg!("hold-named-by-file", "{$file} names it", file),
            Self::MayBeNamed { fault } => {
                msg!("hold-may-be-named", "a file that may name it cannot be read ({$fault})", fault)
            }
            Self::ScriptRun { at } => {
                msg!("hold-script-run", "the agent ran a command with its files on {$day}", day = time::day(*at))
            }
            Self::ReferredTo { skill } => msg!("hold-referred-to", "the skill {$skill} refers to its files", skill),
            Self::SharedWithProfile { profile } => {
                msg!("hold-shared-with-profile", "the profile {$profile} takes skills from its folder", profile)
            }
            Self::LinkedFrom { skill } => {
                msg!("hold-linked-from", "the skill at {$skill} is a link into its folder", skill)
            }
            Self::CoversMemory { entries } => msg!(
                "hold-covers-memory",
                "{$entries} memory {$entries ->\n[one] entry was\n*[other] entries were\n} removed because this skill says the same",
                entries = *entries
            ),
            Self::SameName { folder } => msg!("hold-same-name", "the skill at {$folder} has the same name", folder),
            Self::Unreadable { fault } => msg!("hold-unreadable", "its SKILL.md cannot be read ({$fault})", fault),
            Self::ContainsSkill { name } => {
                msg!("hold-contains-skill", "its folder holds the skill {$name}, which stays", name)
            }
            Self::NewerThanRecord { written } => msg!(
                "hold-newer-than-record",
                "it was written on {$day}, and its usage record is older",
                day = time::day(*written)
            ),
            Self::LoadNotRecorded { loaded } => msg!(
                "hold-load-not-recorded",
                "it was loaded on {$day}, which its usage record missed",
                day = time::day(*loaded)
            ),
            Self::LoadsUnknown => msg!("hold-loads-unknown", "state.db cannot be read, so it may be in use"),
            Self::UsedUnderOtherName => msg!("hold-used-under-other-name", "it is in use under another name"),
            Self::PinnedUnderOtherName => msg!("hold-pinned-under-other-name", "it is pinned under another name"),
            Self::BadTime { field } => {
                msg!("hold-bad-time", "`{$field}` in its usage record is not an ISO 8601 time", field)
            }
        }
    }
}
