//! Work that Hermes does beside the conversations, and that costs more than they do.

use crate::base::error::Result;
use crate::cost::Audit;
use crate::cost::amounts::{self, Unit};
use crate::cost::spending::{Purpose, SpentJson};
use crate::finding::fix::Op;
use crate::finding::{Finding, Fix, FixKind, Impact, Rule};
use crate::hermes::edit::HermesEdit;
use crate::hermes::state_db::sessions::REVIEW;
use crate::hermes::{Home, value};
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "cost-side-task",
    impact: Impact::Cost,
    title: "Side tasks that cost more than the chat",
    why: "They run unseen, on the main model unless you choose another.",
    explanation: "One side task, such as the background review or compression, took at least half of the last seven \
                  days, and at least $5, or 20M tokens where there is no price.",
    example: "The background review reads each long chat again, and is four fifths of the bill.",
    fix: Some("run the background review less often"),
    ..Rule::USUAL
};

/// Each starts a review after so many turns or tool calls. 0 is never.
const INTERVALS: [&str; 2] = ["memory.nudge_interval", "skills.creation_nudge_interval"];
const USUAL_INTERVAL: i64 = 10;
const LONGER_INTERVAL: i64 = 30;

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    let home = audit.cx.home;
    let Some(week) = audit.spending.last_week() else { return Ok(()) };
    for (task, spent) in week.side_tasks() {
        let unit = Unit::for_all(&[*spent, week.total]);
        let amount = unit.of(spent);
        let percent = amount * 100.0 / unit.of(&week.total);
        let message = msg!(
            "cost-side-task",
            "In 7 days {$task} cost {$amount}, {$percent}% of all that was spent",
            task = amounts::purpose(&Purpose::SideTask(task.clone())),
            amount = unit.show(amount),
            percent = percent.round() as u64
        );
        let key = format!("auxiliary.{task}");
        let hint =
            msg!("cost-side-task-hint", "give it a cheaper `provider` and `model` under {$key} in config.yaml", key);
        let mut finding =
            Finding::new(&RULE, task, message).standing_alone().hint(hint).data("spent", SpentJson::from(*spent));
        finding = finding.amount(spent.tokens()).weekly_tokens(spent.tokens());
        if task == REVIEW {
            let slower = too_short(home)?;
            if slower.is_empty() || home.config()?.flag("auxiliary.background_review.enabled") == Some(false) {
                // The owner has chosen, and the last seven days may be from before that.
                audit.outcome.findings.push(finding.dormant());
                continue;
            }
            finding.fix = review_less_often(home, &slower);
        }
        // 1 is where both its share and its amount are enough.
        let size = (percent / 50.0).min(amount / unit.least());
        audit.outcome.findings.extend(finding.banded(size, &[1.0], 0.4));
    }
    Ok(())
}

fn too_short(home: &Home) -> Result<Vec<&'static str>> {
    let config = home.config()?;
    let is_short =
        |key: &&str| (1..LONGER_INTERVAL).contains(&value::integer(&config.get(key)).unwrap_or(USUAL_INTERVAL));
    Ok(INTERVALS.into_iter().filter(is_short).collect())
}

fn review_less_often(home: &Home, keys: &[&str]) -> Option<Fix> {
    let mut ops = Vec::new();
    for key in keys {
        ops.push(Op::Hermes { edit: HermesEdit::setting(home, key, LONGER_INTERVAL.into())? });
    }
    let summary = msg!(
        "cost-fix-review",
        "run it only every {$steps} steps; the agent then learns less by itself",
        steps = LONGER_INTERVAL
    );
    Some(Fix { summary, argv: Vec::new(), kind: FixKind::Choice, ops })
}
