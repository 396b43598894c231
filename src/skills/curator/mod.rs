//! The curator: who may be archived and how that is planned, and `curator-run`, which makes Hermes's pass without Hermes.

pub mod archive_log;
pub mod archiving;
pub mod dependents;
mod hold;
pub mod holds;
mod mass;
pub mod mentions;
mod notice;
pub mod pass;
mod record;
pub mod relied;
mod rules;
mod run;
pub mod snapshots;
pub mod written;

pub use self::rules::archived::RULE as SKILL_ARCHIVED;
pub use self::rules::stale::is_notice_ignored;
use crate::job::Job;

pub static JOB: Job =
    Job { name: "curator-run", rules: rules::ALL, writes: true, reads_bodies: false, decide: run::decide };
