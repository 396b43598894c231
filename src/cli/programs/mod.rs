//! One module a program: its arguments, and the call that they lead to.

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::deliver::console;
use crate::messages::Language;

mod cost_audit;
mod cron_audit;
mod curator_ctl;
mod curator_run;
mod disk_audit;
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
            // Inlined, the `match` leaves one arm in each binary, which then links no other program.
            #[inline(always)]
            pub fn main(self) -> ExitCode {
                match self {
                    $(Self::$name => {
                        #[inline(never)]
                        fn main() -> ExitCode {
                            parse::<$module::Args>().run().into()
                        }
                        main()
                    })*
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

/// Also applies `--lang` at once, so that an error before the settings are read is in that language.
fn parse<Args: Parser>() -> Args {
    let matches = Args::command().get_matches();
    if let Some(&language) = matches.get_one::<Language>("lang") {
        console::set_language(language);
    }
    Args::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

programs! {
    CronAudit => cron_audit,
    CuratorCtl => curator_ctl,
    CuratorRun => curator_run,
    DiskAudit => disk_audit,
    HermesUpkeep => hermes_upkeep,
    LedgerPrune => ledger_prune,
    MemoryAudit => memory_audit,
    MemoryBackup => memory_backup,
    MemoryTidy => memory_tidy,
    SkillIndexSize => skill_index_size,
    SkillLint => skill_lint,
    CostAudit => cost_audit,
}
