//! Keeps a Hermes Agent home healthy. The binaries are the interface; this library is their body.
//!
//! Each module imports only from those that stand before it in `tests/it/source.rs`; `docs/architecture.md` says why.

mod base;
mod change;
mod cli;
mod cost;
mod cron;
mod deliver;
mod demo;
mod disk;
mod draft;
mod finding;
mod hermes;
mod history;
mod job;
mod language;
mod ledger;
mod memory;
mod messages;
#[cfg(test)]
mod properties;
mod registry;
mod report;
mod run;
mod schedule;
mod settings;
mod skills;
mod store;
mod stray;
mod tidy;
mod undo;

pub use cli::programs::main;
