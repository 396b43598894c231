//! `curator-ctl`: looking at and changing skills by hand, and undoing. Like a job, each command
//! gives an answer or a plan, and neither prints nor writes.

pub mod adopt;
pub mod archive;
pub mod layout;
pub mod listing;
mod names;
mod original_location;
pub mod pause;
pub mod pending;
pub mod pin;
pub mod purge;
pub mod records;
pub mod restore;
pub mod restore_last_run;
pub mod rollback;
pub mod snapshot;
mod snapshot_inventory;
pub mod snapshot_restore;
mod snapshot_trees;
pub mod status;
pub mod verify;
