//! What `curator-run` and `curator-ctl` share: who may be archived, and how that is planned.

pub mod archive_log;
pub mod archiving;
mod dependents;
pub mod holds;
pub mod inventory;
pub mod pass;
pub mod relied;
pub mod snapshots;
mod written;
