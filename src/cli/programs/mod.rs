//! One module a program: its arguments, and the call that they lead to.

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

mod cron_audit;
mod curator_ctl;
mod curator_run;
mod hermes_upkeep;
mod ledger_prune;
mod memory_audit;
mod memory_backup;
mod memory_tidy;
mod skill_index_size;
mod skill_lint;

macro_rules! programs {
    ($($name:ident => $module:ident,)*) => {
        /// One of the toolkit's binaries.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Program {
            $($name,)*
        }

        impl Program {
            pub(crate) const ALL: &[Self] = &[$(Self::$name,)*];

            /// Runs it with this process's arguments.
            pub fn main(self) -> ExitCode {
                match self {
                    $(Self::$name => $module::Args::parse().run().into(),)*
                }
            }

            pub(crate) fn command(self) -> clap::Command {
                match self {
                    $(Self::$name => $module::Args::command(),)*
                }
            }
        }
    };
}

programs! {
    CronAudit => cron_audit,
    CuratorCtl => curator_ctl,
    CuratorRun => curator_run,
    HermesUpkeep => hermes_upkeep,
    LedgerPrune => ledger_prune,
    MemoryAudit => memory_audit,
    MemoryBackup => memory_backup,
    MemoryTidy => memory_tidy,
    SkillIndexSize => skill_index_size,
    SkillLint => skill_lint,
}
