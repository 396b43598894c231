//! Hermes's scheduled jobs, and the record of our own scheduled runs.

pub mod audit;
pub mod run_history;
