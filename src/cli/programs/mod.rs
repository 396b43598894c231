//! One module a program: its arguments, and the call that they lead to.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::CommandFactory;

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

            fn run(self, words: &[OsString]) -> ExitCode {
                match self {
                    $(Self::$name => super::parse::arguments::<$module::Args>(words).run().into(),)*
                }
            }

            fn name(self) -> String {
                match self {
                    $(Self::$name => stringify!($module).replace('_', "-"),)*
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
    HomeAudit => home_audit,
    CuratorCtl => curator_ctl,
    CuratorRun => curator_run,
    DiskAudit => disk_audit,
    HermesUpkeep => hermes_upkeep,
    HomeBackup => home_backup,
    LedgerPrune => ledger_prune,
    MemoryAudit => memory_audit,
    MemoryBackup => memory_backup,
    MemoryTidy => memory_tidy,
    SkillIndexSize => skill_index_size,
    SkillLint => skill_lint,
    SkillTidy => skill_tidy,
    CostAudit => cost_audit,
}

impl Program {
    /// Runs it with this process's arguments. `hermes-upkeep` also runs any other program whose name comes first.
    pub fn main(self) -> ExitCode {
        let words: Vec<_> = std::env::args_os().collect();
        if let (Self::HermesUpkeep, [_, rest @ ..]) = (self, words.as_slice())
            && let Some(named) =
                Self::ALL.iter().find(|program| rest.first().is_some_and(|word| *word == *program.name()))
        {
            return named.run(rest);
        }
        self.run(&words)
    }
}
