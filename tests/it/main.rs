//! The binaries, run as a user would run them, on scratch homes. One test program, to link once.
#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::print_stderr)]

mod support;

mod backup;
mod briefing;
mod clock;
mod cost;
mod crash;
mod cron;
mod ctl;
mod curator;
mod delivery;
mod disk;
mod docs;
mod history;
mod hostile;
mod index;
mod launcher;
mod lint;
mod loss_fixes;
mod losses;
mod memory;
mod pending;
mod ported;
mod prune;
mod reply;
mod rollback;
mod round;
mod saved;
mod schedule;
mod secrets;
mod sequences;
mod setup;
mod shipped_skill;
mod skill_tidy;
mod snapshot;
mod source;
mod stored;
mod stray;
mod together;
mod undo;
mod undo_with_hermes;
mod version;
mod wheel;
