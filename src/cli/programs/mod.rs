//! One module a program: its arguments, and the call that they lead to.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::CommandFactory;

use super::parse::arguments;
use crate::job::Exit;

mod cost_audit;
mod cron_audit;
mod curator_ctl;
mod curator_run;
mod disk_audit;
mod hermes_upkeep;
mod home_audit;
mod home_backup;
mod ledger_prune;
mod memory_audit;
mod memory_backup;
mod memory_tidy;
mod skill_index_size;
mod skill_lint;
mod skill_tidy;

/// One of the toolkit's programs.
struct Program {
    /// Its name, with `_` for `-`.
    module: &'static str,
    command: fn() -> clap::Command,
    run: fn(&[OsString]) -> Exit,
}

macro_rules! programs {
    ($($module:ident,)*) => {
        const PROGRAMS: &[Program] = &[$(Program {
            module: stringify!($module),
            command: $module::Args::command,
            run: |words| arguments::<$module::Args>(words).run(),
        },)*];
    };
}

programs! {
    cost_audit,
    cron_audit,
    curator_ctl,
    curator_run,
    disk_audit,
    hermes_upkeep,
    home_audit,
    home_backup,
    ledger_prune,
    memory_audit,
    memory_backup,
    memory_tidy,
    skill_index_size,
    skill_lint,
    skill_tidy,
}

/// Runs the program whose name is this process's first argument, or else `hermes-upkeep`.
pub fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().collect();
    let rest = words.get(1..).unwrap_or_default();
    for program in PROGRAMS {
        if rest.first().is_some_and(|word| *word == *program.module.replace('_', "-")) {
            return (program.run)(rest).into();
        }
    }
    arguments::<hermes_upkeep::Args>(&words).run().into()
}

/// The arguments of every program.
fn commands() -> impl Iterator<Item = clap::Command> {
    PROGRAMS.iter().map(|program| (program.command)())
}
