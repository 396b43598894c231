//! The tokens and the money that Hermes recorded for each session.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use rusqlite::Row;
use serde::Serialize;

use crate::base::error::Result;
use crate::base::time::Time;
use crate::hermes::database::{self, Database};

/// The side task that reads a conversation again, to update memory and skills. Hermes 0.19 does not record it.
pub const REVIEW: &str = "background_review";

const USAGE: &str = "session_model_usage";
const SPENT: [&str; 7] = [
    "input_tokens",
    "output_tokens",
    "cache_read_tokens",
    "cache_write_tokens",
    "estimated_cost_usd",
    "actual_cost_usd",
    "api_call_count",
];

#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    pub source: String,
    /// The session that delegated to it, or that it continues after a compression.
    pub parent: Option<String>,
    pub started: Time,
    /// Its last request to a model. A chat can go on for months.
    pub last_active: Time,
    /// On the conversation itself.
    pub own: Spent,
    /// On what Hermes does beside it, such as `background_review`, `compression` and `title_generation`.
    pub tasks: BTreeMap<String, Spent>,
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
    #[serde(skip)]
    pub requests: u64,
}

impl Spent {
    pub fn tokens(&self) -> u64 {
        let parts = [self.input_tokens, self.output_tokens, self.cache_read_tokens, self.cache_write_tokens];
        parts.into_iter().fold(0, u64::saturating_add)
    }

    pub fn plus(self, other: Self) -> Self {
        self.combined(other, u64::saturating_add, |a, b| a + b)
    }

    /// A share of it.
    pub fn times(self, share: f64) -> Self {
        let tokens = |tokens: u64, _| (tokens as f64 * share).round() as u64;
        Self { usd: self.usd.map(|usd| usd * share), ..self.combined(self, tokens, f64::max) }
    }

    fn combined(self, other: Self, tokens: impl Fn(u64, u64) -> u64, money: fn(f64, f64) -> f64) -> Self {
        Self {
            input_tokens: tokens(self.input_tokens, other.input_tokens),
            output_tokens: tokens(self.output_tokens, other.output_tokens),
            cache_read_tokens: tokens(self.cache_read_tokens, other.cache_read_tokens),
            cache_write_tokens: tokens(self.cache_write_tokens, other.cache_write_tokens),
            usd: self.usd.into_iter().chain(other.usd).reduce(money),
            requests: tokens(self.requests, other.requests),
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
            requests: tokens(6),
        }
    }
}

impl std::iter::Sum for Spent {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), Self::plus)
    }
}

impl Session {
    /// The id of the cron job that it is a run of.
    pub fn job(&self) -> Option<&str> {
        self.id.strip_prefix("cron_")?.rsplitn(3, '_').nth(2)
    }

    /// With its side tasks. Only the conversation's own requests are counted.
    pub fn spent(&self) -> Spent {
        Spent { requests: self.own.requests, ..self.own.plus(self.tasks.values().copied().sum()) }
    }
}

/// Those that were active between two times, oldest first. `None` where there is no database.
pub fn between(root: &Path, from: Time, to: Time) -> Result<Option<Vec<Session>>> {
    let span = [from.timestamp(), to.timestamp() + 1];
    super::read(root, |database| {
        let mut wanted = "started_at BETWEEN ?1 AND ?2".to_owned();
        if database.has_column(USAGE, "last_seen")? {
            wanted += &format!(" OR started_at < ?1 AND id IN (SELECT session_id FROM {USAGE} WHERE last_seen >= ?1)");
        }
        let mut by_session = usage(database, &wanted, span)?;
        let columns = database.columns("sessions", &[&SPENT[..], &["source", "parent_session_id"]].concat())?;
        let query = format!("SELECT {columns}, id, started_at FROM sessions WHERE {wanted} ORDER BY started_at");
        let mut sessions = Vec::new();
        database.each_row(&query, span, |row| {
            let text = |column| database::text(row, column).map(str::to_owned);
            let Some((id, started)) = text(9).zip(database::time(row, 10)) else { return };
            let Usage { mut tasks, last_seen } = by_session.remove(&id).unwrap_or_default();
            // Either count of the conversation itself can be incomplete.
            let own = Spent::of(row).combined(tasks.remove("").unwrap_or_default(), u64::max, f64::max);
            let last_active = last_seen.unwrap_or(started).min(to).max(started);
            let source = text(7).unwrap_or_default();
            sessions.push(Session { id, source, parent: text(8), started, last_active, own, tasks });
        })?;
        Ok(sessions)
    })
}

/// A second count for a session.
#[derive(Default)]
struct Usage {
    /// The conversation itself is under the empty name.
    tasks: BTreeMap<String, Spent>,
    last_seen: Option<Time>,
}

fn usage(database: &Database, wanted: &str, span: [i64; 2]) -> Result<HashMap<String, Usage>> {
    let mut by_session: HashMap<String, Usage> = HashMap::new();
    if !database.has_column(USAGE, "session_id")? {
        return Ok(by_session);
    }
    let columns = database.columns(USAGE, &[&SPENT[..], &["task", "last_seen"]].concat())?;
    let query = format!(
        "SELECT {columns}, session_id FROM {USAGE} WHERE session_id IN (SELECT id FROM sessions WHERE {wanted})"
    );
    database.each_row(&query, span, |row| {
        let usage = by_session.entry(database::text(row, 9).unwrap_or_default().to_owned()).or_default();
        let spent = usage.tasks.entry(database::text(row, 7).unwrap_or_default().to_owned()).or_default();
        *spent = spent.plus(Spent::of(row));
        usage.last_seen = usage.last_seen.max(database::time(row, 8));
    })?;
    Ok(by_session)
}
