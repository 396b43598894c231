//! The rules of `cron-audit`.

mod approval_waiting;
mod blocked;
mod delivery;
pub(super) mod failed_earlier;
pub(super) mod failing;
pub(super) mod hidden_failure;
mod invalid;
pub(super) mod missed;
mod other_home;
mod plugin;
mod same_line;
mod scheduler;
mod script;
mod skill_missing;
mod state;
mod twice;
mod undelivered;
mod upkeep_overdue;
mod vanished;
mod workdir;

use super::Audit;
use crate::finding::{Check, Rule, rules_of};

/// In the order in which they run and are shown. Causes come before their effects, so that a later rule can leave
/// out what an earlier one has explained.
pub(super) const CHECKS: &[Check<fn(&mut Audit<'_>)>] = &[
    Check { rule: &scheduler::PAUSED, run: scheduler::check_paused },
    Check { rule: &scheduler::TICKER_DEAD, run: scheduler::check_ticker },
    Check { rule: &vanished::RULE, run: vanished::check },
    Check { rule: &invalid::RULE, run: invalid::check },
    Check { rule: &state::STOPPED, run: state::check_stopped },
    Check { rule: &state::RUNS_WHILE_PAUSED, run: state::check_runs_while_paused },
    Check { rule: &script::MISSING, run: script::check_missing },
    Check { rule: &script::UNRUNNABLE, run: script::check_unrunnable },
    Check { rule: &blocked::RULE, run: blocked::check },
    Check { rule: &failing::RULE, run: failing::check },
    Check { rule: &hidden_failure::RULE, run: hidden_failure::check },
    Check { rule: &failed_earlier::RULE, run: failed_earlier::check },
    Check { rule: &delivery::RULE, run: delivery::check },
    Check { rule: &undelivered::RULE, run: undelivered::check },
    Check { rule: &skill_missing::RULE, run: skill_missing::check },
    Check { rule: &workdir::RULE, run: workdir::check },
    Check { rule: &scheduler::OVERDUE, run: scheduler::check_overdue },
    Check { rule: &missed::RULE, run: missed::check },
    Check { rule: &same_line::RULE, run: same_line::check },
    Check { rule: &twice::RULE, run: twice::check },
    Check { rule: &upkeep_overdue::RULE, run: upkeep_overdue::check },
    Check { rule: &other_home::RULE, run: other_home::check },
    Check { rule: &plugin::RULE, run: plugin::check },
    Check { rule: &approval_waiting::RULE, run: approval_waiting::check },
];

/// The rules that read a job's saved outputs.
pub(super) static NEED_RUNS: [&Rule; 4] =
    [&same_line::RULE, &hidden_failure::RULE, &failed_earlier::RULE, &undelivered::RULE];

pub(super) static RULES: [&Rule; CHECKS.len()] = rules_of(CHECKS);
