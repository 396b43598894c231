//! `curator-ctl ledger`, and finding a row by its id.

use serde_json::json;

use super::dropped::each_row_ever;
use crate::base::error::{Error, Result};
use crate::base::time::{self, Time};
use crate::hermes::Home;
use crate::hermes::ledger::{self, Row};
use crate::job::{Answer, Context, by_prefix};
use crate::messages::{Lines, Message, msg};

#[derive(Clone, Copy, Debug)]
pub enum Since {
    Hours(u64),
    Time(Time),
}

impl std::str::FromStr for Since {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let span = [('h', 1), ('d', 24), ('w', 168)]
            .into_iter()
            .find_map(|(unit, hours)| text.strip_suffix(unit)?.parse::<u64>().ok()?.checked_mul(hours));
        span.map(Self::Hours)
            .or_else(|| time::parse(text).map(Self::Time))
            .ok_or("write a span such as 12h, 7d or 2w, or a date such as 2026-05-01")
    }
}

#[derive(Clone, Debug, clap::Args)]
pub struct Filter {
    /// Only this skill's rows
    #[arg(long, value_name = "NAME")]
    skill: Option<String>,
    /// Only this actor's: curator, agent or user
    #[arg(long)]
    actor: Option<String>,
    /// Only from this long ago (12h, 7d, 2w) or this date
    #[arg(long, value_name = "WHEN")]
    since: Option<Since>,
    /// Also the rows that were pruned, which can no longer be rolled back
    #[arg(long)]
    pruned: bool,
}

pub(super) fn heading(row: &Row) -> Message {
    let time = row.time().map(|time| time.format("%Y-%m-%d %H:%M").to_string()).unwrap_or_default();
    let columns = format!("{}  {time}  {:<7}  {:<12}  {}", row.id, row.actor, row.action, row.skill);
    if let Some(other) = row.evidence["absorbed_into"].as_str() {
        return msg!("ledger-row-absorbed", "{$columns} (absorbed into {$other})", columns, other);
    }
    match row.evidence["rollback_target"].as_str() {
        Some(id) => msg!("ledger-row-undoes", "{$columns} (of {$id})", columns, id),
        None => Message::text(columns),
    }
}

/// Oldest first, so that the newest is nearest the prompt.
pub fn list(cx: Context<'_>, filter: &Filter) -> Result<Answer> {
    let since = filter.since.map(|since| match since {
        Since::Hours(hours) => cx.now - time::hours(hours),
        Since::Time(time) => time,
    });
    let mut text = Lines::default();
    let mut rows = Vec::new();
    let mut add = |row: Row, pruned: bool| {
        let fits = |wanted: &Option<String>, value: &str| wanted.as_ref().is_none_or(|wanted| wanted == value);
        if fits(&filter.skill, &row.skill) && fits(&filter.actor, &row.actor) && row.time() >= since {
            let line = heading(&row);
            text.push(if pruned { msg!("ledger-row-pruned", "{$line} [pruned]", line) } else { line });
            rows.push(json!({
                "id": row.id, "ts": row.ts, "actor": row.actor, "action": row.action, "skill": row.skill,
                "evidence": row.evidence, "pruned": pruned,
            }));
        }
    };
    if filter.pruned {
        each_row_ever(cx.home, add)?
    } else {
        ledger::rows(cx.home)?.try_for_each(|row| row.map(|row| add(row, false)))?
    }
    if rows.is_empty() {
        text.push(msg!("ledger-no-rows", "No rows."));
    }
    Ok(Answer::new(text, json!({"rows": rows})))
}

/// The row whose id starts with `wanted`. For a `pre-rollback` row, the `rollback` that followed it too.
pub fn find(home: &Home, wanted: &str) -> Result<(Row, Option<Row>)> {
    let mut found: Vec<(Row, Option<Row>)> = Vec::new();
    for row in ledger::rows(home)? {
        let row = row?;
        for (safety, rollback) in &mut found {
            let is_pair = safety.action == "pre-rollback" && row.action == "rollback";
            if is_pair && rollback.is_none() && safety.rollback_target() == row.rollback_target() {
                *rollback = Some(row.clone());
            }
        }
        // A handful is enough to say that a prefix is ambiguous.
        if row.id == wanted || (row.id.starts_with(wanted) && found.len() < 6) {
            found.push((row, None));
        }
    }
    let mut was_pruned = false;
    if found.is_empty() && !wanted.is_empty() {
        each_row_ever(home, |row, _| was_pruned |= row.id.starts_with(wanted))?;
    }
    if was_pruned {
        return Err(Error::new(msg!(
            "ledger-was-pruned",
            "row {$wanted} was pruned, and its contents with it",
            wanted
        ))
        .hint_command(home.command("curator-ctl ledger --pruned")));
    }
    let ids: Vec<_> = found.iter().map(|(row, _)| row.id.as_str()).collect();
    let missing = msg!("ledger-no-row", "there is no ledger row {$wanted}", wanted);
    let id = by_prefix(home, missing.clone(), wanted, &ids, "curator-ctl ledger")?;
    found.into_iter().rfind(|(row, _)| row.id == id).ok_or_else(|| Error::new(missing))
}
