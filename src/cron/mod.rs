//! Hermes's scheduled jobs, and the record of our own scheduled runs.

pub mod audit;
pub mod hermes_delivery;
pub mod run_history;
mod when;
pub mod wrapper;

pub use self::when::When;
pub mod unchecked_profiles;
