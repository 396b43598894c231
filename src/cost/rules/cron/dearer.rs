//! A job whose runs cost much more than they did.

use super::{about, name};
use crate::cost::amounts;
use crate::cost::spending::JobSpending;
use crate::finding::Finding;
use crate::hermes::state_db::sessions::Spent;
use crate::messages::msg;

/// With the finding, how much more than usual the last seven days cost.
pub fn check(spending: &JobSpending<'_>) -> Option<(Finding, Spent)> {
    let job = name(spending.job);
    let runs = spending.recent.len() as f64;
    let hint = msg!("cost-cron-dearer-hint", "look at what changed: its prompt, skills or model, or what it reads");
    let finding = |message| about(spending.job, Some(spending), "dearer", message).hint(hint.clone());

    if let Some((was, is)) = doubled(spending, |spent| Some(spent.tokens() as f64)) {
        let before = amounts::tokens(was as u64);
        let now = amounts::tokens(is as u64);
        let message = msg!(
            "cost-cron-dearer",
            "a run of \"{$job}\" now takes {$now} tokens, up from {$before}",
            job,
            now,
            before
        );
        let usd = doubled(spending, |spent| spent.usd).map(|(was, is)| (is - was) * runs);
        let more = Spent { input_tokens: ((is - was) * runs) as u64, usd, ..Spent::default() };
        return Some((finding(super::with_cost(message, Some(spending))), more));
    }
    let (was, is) = doubled(spending, |spent| spent.usd)?;
    let before = amounts::dollars(was);
    let now = amounts::dollars(is);
    let message =
        msg!("cost-cron-pricier", "a run of \"{$job}\" now costs {$now}, up from {$before}", job, now, before);
    Some((
        finding(super::with_cost(message, Some(spending))),
        Spent { usd: Some((is - was) * runs), ..Spent::default() },
    ))
}

/// The usual run before and the usual run now, if that is twice as much. One long run is no trend.
fn doubled(spending: &JobSpending<'_>, amount: fn(&Spent) -> Option<f64>) -> Option<(f64, f64)> {
    let earlier: Vec<_> = spending.earlier.iter().filter_map(amount).collect();
    let recent: Vec<_> = spending.recent.iter().filter_map(amount).collect();
    if earlier.len() < 2 {
        return None;
    }
    // The later half of the week, so that a change in its middle is seen now and not a week on.
    let latest = recent.get((recent.len() / 2).min(recent.len().saturating_sub(3))..)?;
    let was = amounts::percentile(&earlier, 50)?;
    let is = amounts::percentile(latest, 50)?;
    (is >= was * 2.0).then_some((was, is))
}
