//! The rules of `cron-audit`.

mod approval_waiting;
mod delivery;
mod failing;
mod invalid;
mod other_home;
mod scheduler;
mod script;
mod skill_missing;
mod upkeep_overdue;
mod vanished;

use super::Audit;
use crate::finding::{Check, Rule, rules_of};

/// In the order in which they run and are shown. Causes come before their effects, so that a later rule can leave
/// out what an earlier one has explained.
pub(super) const CHECKS: &[Check<fn(&mut Audit<'_>)>] = &[
    Check { rule: &scheduler::TICKER_DEAD, run: scheduler::check_ticker },
    Check { rule: &vanished::RULE, run: vanished::check },
    Check { rule: &invalid::RULE, run: invalid::check },
    Check { rule: &script::MISSING, run: script::check_missing },
    Check { rule: &script::UNRUNNABLE, run: script::check_unrunnable },
    Check { rule: &failing::RULE, run: failing::check },
    Check { rule: &delivery::FAILED, run: delivery::check_failed },
    Check { rule: &delivery::UNDELIVERED, run: delivery::check_undelivered },
    Check { rule: &skill_missing::RULE, run: skill_missing::check },
    Check { rule: &scheduler::OVERDUE, run: scheduler::check_overdue },
    Check { rule: &upkeep_overdue::RULE, run: upkeep_overdue::check },
    Check { rule: &other_home::RULE, run: other_home::check },
    Check { rule: &approval_waiting::RULE, run: approval_waiting::check },
];

pub(super) static RULES: [&Rule; CHECKS.len()] = rules_of(CHECKS);
