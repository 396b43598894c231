//! `cost-audit`: what the home costs in tokens, set against what is used.

mod amounts;
pub mod breakdown;
pub mod prompt;
mod rules;
mod spending;

use self::prompt::Prompt;
use self::spending::Spending;
use crate::base::error::Result;
use crate::finding::{Check, Finding, Rule, rules_of};
use crate::hermes::state_db::history::History;
use crate::job::{Job, JobContext, Outcome};
use crate::messages::msg;
use crate::store;

pub static JOB: Job = Job { name: "cost-audit", rules: &RULES, writes: false, reads_bodies: true, decide };

static RULES: [&Rule; CHECKS.len()] = rules_of(CHECKS);

/// An error leaves its rule unchecked, and the others go on.
type Run = fn(&mut Audit<'_>) -> Result<()>;

const CHECKS: &[Check<Run>] = &[
    Check { rule: &rules::alarm::RULE, run: rules::alarm::check },
    Check { rule: &rules::side_task::RULE, run: rules::side_task::check },
    Check { rule: &rules::cron::RULE, run: rules::cron::check },
    Check { rule: &rules::skills_unused::RULE, run: rules::skills_unused::check },
    Check { rule: &rules::toolset_unused::RULE, run: rules::toolset_unused::check },
    Check { rule: &rules::skill_load::RULE, run: rules::skill_load::check },
    Check { rule: &rules::split_saving::RULE, run: rules::split_saving::check },
    Check { rule: &rules::prompt::RULE, run: rules::prompt::check },
];

/// What the checks share.
struct Audit<'a> {
    cx: &'a JobContext<'a>,
    prompt: Prompt,
    spending: Spending<'a>,
    outcome: Outcome,
}

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    let prompt = Prompt::measure(cx.context());
    let spending = Spending::read(cx.context());
    let figure = match spending.last_week().map(|week| week.total.tokens()) {
        Some(tokens @ 1..) => {
            msg!("cost-figure-week", "about {$tokens} tokens a week", tokens = amounts::tokens(tokens))
        }
        _ => prompt.figure(),
    };
    let mut outcome = Outcome { figures: vec![figure], ..Outcome::default() };
    outcome.metric("prompt", prompt.to_json());
    spending.add_metrics(&mut outcome);
    if !spending.faults.is_empty() {
        outcome.unchecked.extend([&rules::alarm::RULE, &rules::side_task::RULE]);
    }
    for (faults, rule) in [(&prompt.faults, &rules::prompt::RULE), (&spending.faults, &rules::cron::RULE)] {
        outcome.unreadable.extend(faults.iter().cloned());
        outcome.unchecked.extend((!faults.is_empty()).then_some(rule));
    }

    let mut audit = Audit { cx, prompt, spending, outcome };
    for check in CHECKS.iter().filter(|check| cx.settings.is_on(check.rule)) {
        let checked = (check.run)(&mut audit);
        audit.outcome.readable(checked, &[check.rule]);
    }
    Ok(audit.outcome)
}

impl<'a> Audit<'a> {
    fn history(&self) -> Result<&'a History> {
        store::history::of(self.cx.home)
    }

    /// The tokens a week that so many bytes cost, in each prompt of one platform or of all.
    fn tokens_a_week(&self, bytes: usize, platform: Option<&str>) -> u64 {
        let requests = self.history().map_or(0.0, |history| prompt::requests_a_week(history, platform, self.cx.now));
        (amounts::tokens_in(bytes) as f64 * requests) as u64
    }

    /// Raises a finding that is news when `value` reaches `least`, and again each time that it is four times as much.
    fn raise_from(&mut self, finding: Finding, value: u64, least: u64) {
        let least = least.max(1) as f64;
        let thresholds = [1.0, 4.0, 16.0, 64.0, 256.0].map(|times| times * least);
        // The margin is a share of the value, since the bands grow wider.
        self.outcome.findings.extend(finding.banded(value as f64, &thresholds, value as f64));
    }
}
