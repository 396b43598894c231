//! `cost-audit --all`: where the tokens go, on one screen.

use super::amounts;
use super::prompt::{Basis, Prompt, requests_a_week};
use super::spending::{Spending, Week, sort_dearest_first};
use crate::base::text::excerpt;
use crate::base::time;
use crate::hermes::state_db::sessions::Spent;
use crate::job::Context;
use crate::messages::{Lines, Message, msg};
use crate::store;

const ROWS: usize = 5;
const BAR_WIDTH: usize = 16;

pub fn of(cx: Context<'_>) -> Lines {
    let spending = Spending::read(cx);
    let mut lines = prompt(cx);
    lines.push_blank();
    match spending.last_week() {
        Some(week) => lines.append(last_week(&spending, week)),
        None => lines.push(msg!("cost-weeks-unknown", "Last 7 days: not known without Hermes's state.db")),
    }
    lines.append(jobs(&spending));
    lines.append(trend(cx, spending.weeks.as_ref().map_or(&[], |weeks| weeks)));
    lines.push_blank();
    lines
}

fn prompt(cx: Context<'_>) -> Lines {
    let prompt = Prompt::measure(cx);
    let figure = prompt.figure();
    let platform = &prompt.platform;
    let mut heading = msg!("cost-heading-prompt", "On {$platform}: {$figure}", platform, figure);
    let requests = store::history::of(cx.home).map_or(0.0, |it| requests_a_week(it, Some(platform), cx.now));
    if requests >= 1.0 {
        let tokens = amounts::tokens((amounts::tokens_in(prompt.bytes()) as f64 * requests) as u64);
        heading = heading.then(msg!("cost-heading-weekly", "about {$tokens} tokens a week", tokens));
    }
    let mut lines = Lines::from(heading);
    let largest = prompt.known().map(|(_, size)| size.bytes).max().unwrap_or(0);
    for (part, size) in &prompt.parts {
        let name = part.name();
        let label = match size.map(|size| size.basis) {
            Some(Basis::Measured) => name,
            Some(Basis::Recorded) => msg!("cost-label-recorded", "{$name} (in the last session)", name),
            Some(Basis::Estimated) => msg!("cost-label-estimated", "{$name} (estimated)", name),
            None => msg!("cost-label-unknown", "{$name} (not known)", name),
        };
        let amount = size.map_or_else(|| "?".to_owned(), |size| amounts::kilobytes(size.bytes));
        lines.push_indented(row(&amount, size.map_or(0, |size| size.bytes as u64), largest as u64, label));
    }
    lines
}

fn last_week(spending: &Spending<'_>, week: &Week) -> Lines {
    let mut heading =
        msg!("cost-heading-week", "Last 7 days, as Hermes recorded: {$spent}", spent = amounts::spent(&week.total));
    if week.total.usd.is_some() && spending.unpriced_sessions > 0 {
        let sessions = spending.unpriced_sessions;
        heading = heading.then(msg!("cost-unpriced", "sessions with no price: {$sessions}", sessions));
    }
    let mut purposes = Vec::from_iter(&week.purposes);
    sort_dearest_first(&mut purposes, |(_, spent)| **spent);
    let rows = Vec::from_iter(purposes.into_iter().map(|(purpose, spent)| (amounts::purpose(purpose), *spent)));
    table(heading, &rows)
}

fn jobs(spending: &Spending<'_>) -> Lines {
    let mut rows = Vec::new();
    for job in &spending.jobs {
        let name = excerpt(job.job.label(), 32);
        let runs = job.recent.len();
        let label = msg!("cost-label-job", "{$name}, {$runs} {$runs ->\n[one] run\n*[other] runs\n}", name, runs);
        rows.push((label, job.week()));
    }
    if rows.is_empty() { Lines::default() } else { table(msg!("cost-heading-jobs", "Cron jobs in those days"), &rows) }
}

fn trend(cx: Context<'_>, weeks: &[Week]) -> Lines {
    let mut rows = Vec::new();
    for (weeks_ago, spent) in
        weeks.iter().map(|week| week.total).enumerate().rev().skip_while(|(_, spent)| spent.tokens() == 0)
    {
        rows.push((Message::text(time::day(cx.now - time::days(7 * weeks_ago as u64))), spent));
    }
    if rows.len() < 2 {
        Lines::default()
    } else {
        table(msg!("cost-heading-trend", "Each week, by its last day"), &rows)
    }
}

fn table(heading: Message, rows: &[(Message, Spent)]) -> Lines {
    let mut lines = Lines::from(heading);
    let largest = rows.iter().map(|(_, spent)| spent.tokens()).max().unwrap_or(0);
    let mut shown: Vec<_> = rows.iter().take(ROWS).cloned().collect();
    if let Some(rest) = rows.get(ROWS..).filter(|rest| !rest.is_empty()) {
        let total = rest.iter().map(|(_, spent)| *spent).sum();
        shown.push((msg!("cost-label-rest", "{$number} more", number = rest.len()), total));
    }
    for (label, spent) in shown {
        let label = Message::list([label].into_iter().chain(spent.usd.map(|usd| Message::text(amounts::dollars(usd)))));
        lines.push_indented(row(&amounts::tokens(spent.tokens()), spent.tokens(), largest, label));
    }
    lines
}

/// The label comes last, where its width does not matter.
fn row(amount: &str, value: u64, largest: u64, label: Message) -> Message {
    let length = (value as f64 / largest.max(1) as f64 * BAR_WIDTH as f64).ceil() as usize;
    let columns = format!("{amount:>7} {:<BAR_WIDTH$}", "█".repeat(length.min(BAR_WIDTH)));
    msg!("cost-row", "{$columns} {$label}", columns, label)
}
