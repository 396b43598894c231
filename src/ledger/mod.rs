//! Hermes's ledger of skill changes: reading it, and keeping it small.

pub mod history;
pub mod prune;
