//! Hermes's scheduled jobs, and the record of our own scheduled runs.

pub mod audit;
mod cause;
pub mod hermes_delivery;
pub mod plugin;
pub mod run_history;
pub mod runs;
mod when;
pub mod why;
pub mod wrapper;

pub use self::when::When;
pub mod unchecked_profiles;
