//! The tokens and the money that Hermes recorded for each session.

use std::collections::HashMap;
use std::path::Path;

use rusqlite::Row;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::time::Time;
use crate::hermes::database::{self, Database};

const SPENT: [&str; 6] = [
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "estimated_cost_usd",
    "actual_cost_usd",
];

#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    pub source: String,
    /// The session that delegated to it, or that it continues after a compression.
    pub parent: Option<String>,
    pub started: Time,
    pub spent: Spent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Spent {
    /// Without those that were read from the provider's cache or written to it.
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub cache_read_tokens: u64,
    pub cache_write_tokens: u64,
    /// Hermes stores a price that it does not know as 0.
    pub usd: Option<f64>,
}

impl Spent {
    pub fn tokens(&self) -> u64 {
        let parts = [self.input_tokens, self.output_tokens, self.cache_read_tokens, self.cache_write_tokens];
        parts.into_iter().fold(0, u64::saturating_add)
    }

    pub fn plus(self, other: Self) -> Self {
        self.combined(other, u64::saturating_add, |a, b| a + b)
    }

    fn combined(self, other: Self, tokens: fn(u64, u64) -> u64, money: fn(f64, f64) -> f64) -> Self {
        Self {
            input_tokens: tokens(self.input_tokens, other.input_tokens),
            output_tokens: tokens(self.output_tokens, other.output_tokens),
            cache_read_tokens: tokens(self.cache_read_tokens, other.cache_read_tokens),
            cache_write_tokens: tokens(self.cache_write_tokens, other.cache_write_tokens),
            usd: self.usd.into_iter().chain(other.usd).reduce(money),
        }
    }

    /// From the columns [`SPENT`], which come first. What the provider billed wins over Hermes's estimate.
    fn of(row: &Row<'_>) -> Self {
        let amount = |column| database::number(row, column).filter(|amount| *amount > 0.0);
        let tokens = |column| amount(column).unwrap_or(0.0) as u64;
        Self {
            input_tokens: tokens(0),
            output_tokens: tokens(1),
            cache_read_tokens: tokens(2),
            cache_write_tokens: tokens(3),
            usd: amount(5).or(amount(4)),
        }
    }
}

impl Session {
    /// The id of the cron job that it is a run of.
    pub fn job(&self) -> Option<&str> {
        self.id.strip_prefix("cron_")?.rsplitn(3, '_').nth(2)
    }
}

/// Those that started between two times, oldest first. `None` where there is no database.
pub fn between(root: &Path, from: Time, to: Time) -> Result<Option<Vec<Session>>> {
    let span = [from.timestamp(), to.timestamp() + 1];
    super::read(root, |database| {
        let by_model = spent_by_model(database, span)?;
        let columns = database.columns("sessions", &[&SPENT[..], &["source", "parent_session_id"]].concat())?;
        let query = format!(
            "SELECT {columns}, id, started_at FROM sessions WHERE started_at BETWEEN ? AND ? ORDER BY started_at"
        );
        let mut sessions = Vec::new();
        database.each_row(&query, span, |row| {
            let text = |column| database::text(row, column).map(str::to_owned);
            let Some((id, started)) = text(8).zip(database::time(row, 9)) else { return };
            let spent = Spent::of(row).combined(by_model.get(&id).copied().unwrap_or_default(), u64::max, f64::max);
            sessions.push(Session { id, source: text(6).unwrap_or_default(), parent: text(7), started, spent });
        })?;
        Ok(sessions)
    })
}

/// A second count for each session, which also has the calls for titles, summaries and pictures.
fn spent_by_model(database: &Database, span: [i64; 2]) -> Result<HashMap<String, Spent>> {
    let mut by_session: HashMap<String, Spent> = HashMap::new();
    if !database.has_column("session_model_usage", "session_id")? {
        return Ok(by_session);
    }
    let query = format!(
        "SELECT {}, session_id FROM session_model_usage
         WHERE session_id IN (SELECT id FROM sessions WHERE started_at BETWEEN ? AND ?)",
        database.columns("session_model_usage", &SPENT)?
    );
    database.each_row(&query, span, |row| {
        let spent = by_session.entry(database::text(row, 6).unwrap_or_default().to_owned()).or_default();
        *spent = spent.plus(Spent::of(row));
    })?;
    Ok(by_session)
}
