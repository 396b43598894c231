//! Keeps a Hermes Agent home healthy. The binaries are the interface; this library is their body.
//!
//! ```text
//! arguments → settings → read the home → job decides → apply the plan → report → deliver → remember
//!    cli      settings      hermes          jobs           change       report   deliver    report
//! ```

mod change;
mod cli;
mod clock;
mod command;
mod ctl;
mod curator;
mod deliver;
mod demo;
mod error;
mod hermes;
mod jobs;
#[cfg(test)]
mod properties;
mod report;
mod schedule;
mod settings;
mod store;
mod sys;
mod text;
mod tidy;
mod time;

pub use cli::programs::Program;
