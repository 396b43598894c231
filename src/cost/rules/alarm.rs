//! A conversation or a week that costs far more than is usual in this home, or more than its budget.

use crate::base::error::Result;
use crate::base::text::{excerpt, quote};
use crate::base::time::{self, Time};
use crate::cost::Audit;
use crate::cost::amounts::{self, Unit, percentile};
use crate::cost::spending::{Conversation, SpentJson, Week};
use crate::finding::{Finding, Impact, Rule};
use crate::hermes::state_db::sessions::Spent;
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "cost-spending",
    impact: Impact::Harm,
    title: "Spending far above the usual",
    why: "Nothing else tells you before the bill does.",
    explanation: "The last seven days cost three times the usual week, or one conversation cost three times what the \
                  dearer ones do. The excess is at least $5, or 20M tokens where there is no price. It is also raised \
                  when the week is over `cost.weekly_usd` or `cost.weekly_tokens`.",
    example: "The agent was stuck in a loop overnight, and one chat cost $145 in a home that spends $3 a week.",
    for_agent: true,
    ..Rule::USUAL
};

/// With fewer, nothing is usual yet.
const LEAST_CONVERSATIONS: usize = 5;
const LEAST_WEEKS: usize = 2;
const MOST_JUDGED: usize = 5;

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    let Some([week, earlier @ ..]) = &audit.spending.weeks else { return Ok(()) };
    let earlier = Vec::from_iter(earlier.iter().filter(|week| week.total.tokens() > 0));
    let mut findings = Vec::from_iter(dear_conversation(audit, &earlier));
    // Such a conversation explains its week, and is the more useful of the two to hear of.
    if findings.is_empty() {
        findings.extend(dear_week(audit, week, &earlier));
    }
    let budget = &audit.cx.settings.cost;
    let dollars = over_budget(audit, week, Unit::Dollars, budget.weekly_usd);
    findings.extend(dollars.or_else(|| over_budget(audit, week, Unit::Tokens, budget.weekly_tokens as f64)));
    audit.outcome.findings.extend(findings);
    Ok(())
}

fn finding(kind: &str, spent: Spent, message: Message) -> Finding {
    let finding = Finding::new(&RULE, "spending", message).standing_alone().identity(kind).cause("spending", None);
    finding
        .amount(spent.tokens())
        .weekly_tokens(spent.tokens())
        .data("kind", kind)
        .data("spent", SpentJson::from(spent))
}

/// The dearest of those that stand out.
fn dear_conversation(audit: &Audit<'_>, earlier: &[&Week]) -> Option<Finding> {
    let now = audit.cx.now;
    let mut recent = Vec::new();
    for conversation in &audit.spending.conversations {
        let unit = Unit::for_all(&[conversation.spent]);
        let size = unit.of(&conversation.spent) / unit.least();
        // A chat that has gone on for weeks is dear only for being long.
        if size >= 1.0 && is_recent(conversation, now) && now - conversation.first.started <= time::days(14) {
            recent.push((size, conversation));
        }
    }
    recent.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    recent.into_iter().take(MOST_JUDGED).find_map(|(_, conversation)| standing_out(audit, conversation, earlier))
}

/// Since the last weekly round, with a day to spare.
fn is_recent(conversation: &Conversation, now: Time) -> bool {
    now - conversation.last_active <= time::days(8)
}

fn standing_out(audit: &Audit<'_>, conversation: &Conversation, earlier: &[&Week]) -> Option<Finding> {
    let Conversation { first, spent, .. } = conversation;
    let unit = Unit::for_all(&[*spent]);
    let amount = unit.of(spent);

    // Thousands of short cron runs say nothing of what a chat costs.
    let mut alike = Vec::from_iter(&audit.spending.conversations);
    alike.retain(|it| it.first.job() == first.job() && it.first.id != first.id && unit.of(&it.spent) > 0.0);
    if alike.iter().filter(|it| !is_recent(it, audit.cx.now)).count() >= LEAST_CONVERSATIONS {
        alike.retain(|it| !is_recent(it, audit.cx.now));
    }
    let others = Vec::from_iter(alike.iter().map(|it| unit.of(&it.spent)));
    let usual = percentile(&others, 50)?;
    let usual_week = percentile(&Vec::from_iter(earlier.iter().map(|week| unit.of(&week.total))), 50).unwrap_or(0.0);
    // Two others that came near it make it a habit.
    let is_habit = others.iter().filter(|other| **other * 3.0 > amount).count() >= 2;
    if others.len() < LEAST_CONVERSATIONS || is_habit || amount < usual_week / 2.0 || amount - usual < unit.least() {
        return None;
    }

    let home = audit.cx.home;
    let day = time::day(first.started);
    let job = home
        .cron_jobs()
        .unwrap_or_default()
        .iter()
        .find(|job| first.job().is_some_and(|id| job.text("id") == Some(id)));
    let what = match job {
        Some(job) => msg!("cost-one-run", "A run of \"{$job}\" on {$day}", job = excerpt(job.label(), 40), day),
        None => {
            msg!("cost-one-chat", "A {$source} conversation begun on {$day}", source = excerpt(&first.source, 32), day)
        }
    };
    let message = msg!(
        "cost-dear-conversation",
        "{$what} cost {$amount}, where {$usual} is usual",
        what,
        amount = unit.show(amount),
        usual = unit.show(usual)
    );
    let open = home.hermes_command(&format!("--resume {}", quote(&first.id)));
    let hint = msg!("cost-dear-conversation-hint", "see what it was doing: {$open}", open);
    finding("conversation", *spent, message).identity(&first.id).data("session", &first.id).hint(hint).into()
}

fn dear_week(audit: &Audit<'_>, week: &Week, earlier: &[&Week]) -> Option<Finding> {
    let totals = Vec::from_iter(earlier.iter().chain([&week]).map(|week| week.total));
    let unit = Unit::for_all(&totals);
    let amount = unit.of(&week.total);
    // The mean, so that a home whose weeks go up and down is not alarmed at each rise.
    let usual = earlier.iter().map(|week| unit.of(&week.total)).sum::<f64>() / earlier.len() as f64;
    if earlier.len() < LEAST_WEEKS || amount - usual < unit.least() {
        return None;
    }
    let message = msg!(
        "cost-dear-week",
        "The last 7 days cost {$amount}, where {$usual} is usual",
        amount = unit.show(amount),
        usual = unit.show(usual)
    );
    explained(audit, finding("week", week.total, message), week, unit).banded(amount / usual, &[3.0, 12.0, 48.0], 1.0)
}

fn over_budget(audit: &Audit<'_>, week: &Week, unit: Unit, budget: f64) -> Option<Finding> {
    if budget <= 0.0 {
        return None;
    }
    let amount = unit.of(&week.total);
    let message = msg!(
        "cost-over-budget",
        "The last 7 days cost {$amount}, over your budget of {$budget}",
        amount = unit.show(amount),
        budget = unit.show(budget)
    );
    explained(audit, finding("budget", week.total, message), week, unit).banded(
        amount / budget,
        &[1.0, 2.0, 4.0, 8.0],
        0.1,
    )
}

/// Adds where the most went, and the way to see the rest.
fn explained(audit: &Audit<'_>, mut finding: Finding, week: &Week, unit: Unit) -> Finding {
    if let Some((purpose, spent)) = week.purposes.iter().max_by(|(_, a), (_, b)| unit.of(a).total_cmp(&unit.of(b))) {
        let amount = unit.show(unit.of(spent));
        let most = msg!("cost-most", "{$amount} went on {$purpose}", amount, purpose = amounts::purpose(purpose));
        finding.message = finding.message.then(most);
    }
    finding.hint_look(audit.cx.home.command("cost-audit --all"))
}
