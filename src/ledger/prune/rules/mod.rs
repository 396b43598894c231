//! The rules of `ledger-prune`. The ledger is read as a stream, so the job calls each check where it has the data.

pub mod pruned;
pub mod rows;
pub mod snapshots;

use crate::finding::Rule;

pub static RULES: &[&Rule] =
    &[&rows::MALFORMED, &rows::BLOB_MISSING, &snapshots::SNAPSHOTS_LARGE, &rows::PHANTOM, &pruned::PRUNED];
