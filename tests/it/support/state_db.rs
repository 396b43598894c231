//! A `state.db` with the columns of Hermes's that we read, for histories too long to have Hermes live through.

use chrono::{DateTime, Utc};
use rusqlite::{Connection, params};
use serde_json::json;

use super::Home;

const TABLES: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, source TEXT, system_prompt TEXT, parent_session_id TEXT,
        started_at REAL, input_tokens INTEGER, output_tokens INTEGER, cache_read_tokens INTEGER, estimated_cost_usd REAL,
        api_call_count INTEGER);
    CREATE TABLE IF NOT EXISTS session_model_usage (session_id TEXT, task TEXT, input_tokens INTEGER,
        estimated_cost_usd REAL, last_seen REAL);
    CREATE INDEX IF NOT EXISTS by_start ON sessions (started_at DESC);
    CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT,
        tool_calls TEXT, tool_name TEXT, timestamp REAL);";

pub struct StateDb {
    pub connection: Connection,
    now: DateTime<Utc>,
}

pub struct Session<'a> {
    connection: &'a Connection,
    id: String,
    at: f64,
}

impl Home {
    pub fn state_db(&self) -> StateDb {
        let connection = Connection::open(self.path("state.db")).unwrap();
        connection.execute_batch(TABLES).unwrap();
        StateDb { connection, now: self.now }
    }
}

impl StateDb {
    /// A conversation on `source`, that many days ago.
    pub fn session(&self, source: &str, days: f64) -> Session<'_> {
        self.add(format!("{source}_{days}"), source, days)
    }

    pub fn cron_run(&self, job: &str, days: f64) -> Session<'_> {
        self.add(format!("cron_{job}_20260101_{days}"), "cron", days)
    }

    /// A conversation on each of the last `days`, with ten requests.
    pub fn daily(&self, source: &str, days: u32) -> &Self {
        for day in (0..days).rev() {
            let session = self.session(source, f64::from(day) + 0.5);
            (0..10).for_each(|_| _ = session.say("user", "Hello").say("assistant", "Hello"));
        }
        self
    }

    fn add(&self, id: String, source: &str, days: f64) -> Session<'_> {
        let at = self.now.timestamp() as f64 - days * 86_400.0;
        let insert = "INSERT OR IGNORE INTO sessions (id, source, started_at) VALUES (?, ?, ?)";
        self.connection.execute(insert, params![id, source, at]).unwrap();
        Session { connection: &self.connection, id, at }
    }
}

impl Session<'_> {
    pub fn set(&self, column: &str, value: impl rusqlite::ToSql) -> &Self {
        self.connection
            .execute(&format!("UPDATE sessions SET {column} = ? WHERE id = ?"), params![value, self.id])
            .unwrap();
        self
    }

    /// Hermes's second count, for a side task or under the empty name. It was last added to `days` after the start.
    pub fn used(&self, task: &str, tokens: u32, usd: f64, days: f64) -> &Self {
        let values = params![self.id, task, tokens, usd, self.at + days * 86_400.0];
        self.connection.execute("INSERT INTO session_model_usage VALUES (?, ?, ?, ?, ?)", values).unwrap();
        self
    }

    pub fn say(&self, role: &str, content: &str) -> &Self {
        self.message(role, content, None)
    }

    pub fn call(&self, tool: &str, answer: &str) -> &Self {
        self.message("tool", answer, Some(tool))
    }

    pub fn load(&self, skill: &str) -> &Self {
        self.call("skill_view", &json!({"success": true, "name": skill, "content": "Steps"}).to_string())
    }

    fn message(&self, role: &str, content: &str, tool: Option<&str>) -> &Self {
        let insert = "INSERT INTO messages (session_id, role, content, tool_name, timestamp) VALUES (?, ?, ?, ?, ?)";
        self.connection.execute(insert, params![self.id, role, content, tool, self.at]).unwrap();
        self
    }
}
