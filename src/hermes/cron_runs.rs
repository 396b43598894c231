//! What Hermes records of each run of a cron job: how it ended, and what the model used.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::database::{self, Database};
use crate::base::error::Result;
use crate::base::read;
use crate::base::time::{self, Time};

pub const EXECUTIONS: &str = "cron/executions.db";
pub const USAGE_AUDIT: &str = "cron/usage_audit.jsonl";

/// Hermes never prunes the usage audit, so only this much of its end is read: about 50,000 runs.
const AUDIT_BYTES_READ: u64 = 16 << 20;

/// The records of all jobs.
#[derive(Debug)]
pub struct Runs<T> {
    by_job: BTreeMap<String, Vec<T>>,
}

/// One attempt to run a job, with or without a model. Hermes keeps the newest 1,000 of all jobs together.
#[derive(Clone, Debug)]
pub struct Execution {
    pub at: Time,
    pub status: Status,
    /// In Hermes's words.
    pub error: Option<String>,
    /// `delivered`, `queued`, `failed`, `not_configured`, `suppressed` (silent, or `local`) or `suppressed_acked`
    /// (a failure that was told before). Hermes 0.19 does not record it.
    pub delivery: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Running,
    Completed,
    Failed,
    /// Its process died before it said.
    Unknown,
}

/// One run that called a model. Hermes records these from 0.20 on.
#[derive(Clone, Debug)]
pub struct ModelRun {
    /// When it ended.
    pub at: Time,
    /// Cached ones included.
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
    pub is_silent: bool,
    pub error: Option<String>,
}

impl<T> Runs<T> {
    fn new(mut records: Vec<(String, T)>, at: fn(&T) -> Time) -> Self {
        records.sort_by_key(|(_, run)| at(run));
        let mut runs = Self { by_job: BTreeMap::new() };
        for (job, run) in records {
            runs.by_job.entry(job).or_default().push(run);
        }
        runs
    }

    /// Those of the job with this id, oldest first.
    pub fn of(&self, job: &str) -> &[T] {
        self.by_job.get(job).map_or(&[], Vec::as_slice)
    }
}

pub fn executions(root: &Path) -> Result<Runs<Execution>> {
    let records = Database::read(&root.join(EXECUTIONS), |database| {
        let mut records = Vec::new();
        let optional = database.columns("executions", &["started_at", "claimed_at", "error", "delivery_outcome"])?;
        database.each_row(&format!("SELECT job_id, status, {optional} FROM executions"), [], |row| {
            let text = |column| database::text(row, column);
            let Some((job, at)) = text(0).zip(text(2).or(text(3)).and_then(time::parse)) else { return };
            let status = match text(1) {
                Some("claimed" | "running") => Status::Running,
                Some("completed") => Status::Completed,
                Some("failed") => Status::Failed,
                Some("unknown") => Status::Unknown,
                // Later versions also book what was no run, such as one that was missed.
                _ => return,
            };
            let error = text(4).map(str::to_owned);
            let delivery = text(5).map(str::to_owned);
            records.push((job.to_owned(), Execution { at, status, error, delivery }));
        })?;
        Ok(records)
    })?;
    Ok(Runs::new(records.unwrap_or_default(), |run| run.at))
}

/// A line that is no record, as the last is while Hermes writes it, is passed over.
pub fn model_runs(root: &Path) -> Result<Runs<ModelRun>> {
    #[derive(Deserialize)]
    struct Line {
        ts: String,
        job_id: String,
        prompt_tokens: Option<u32>,
        completion_tokens: Option<u32>,
        response_silent: Option<bool>,
        error: Option<String>,
    }
    let bytes = read::tail(&root.join(USAGE_AUDIT), AUDIT_BYTES_READ)?;
    let mut records = Vec::new();
    for line in bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).split(|byte| *byte == b'\n') {
        let Ok(line) = serde_json::from_slice::<Line>(line) else { continue };
        let Some(at) = time::parse(&line.ts) else { continue };
        let run = ModelRun {
            at,
            prompt_tokens: line.prompt_tokens.unwrap_or(0).into(),
            completion_tokens: line.completion_tokens.unwrap_or(0).into(),
            is_silent: line.response_silent == Some(true),
            error: line.error,
        };
        records.push((line.job_id, run));
    }
    Ok(Runs::new(records, |run| run.at))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn executions_are_read_with_or_without_a_delivery() {
        for (more, value, delivery) in [("", "", None), (", delivery_outcome", ", 'failed'", Some("failed"))] {
            let home = tempfile::tempdir().unwrap();
            std::fs::create_dir(home.path().join("cron")).unwrap();
            let script = format!(
                "CREATE TABLE executions (job_id, status, claimed_at, started_at, error{more});
                 INSERT INTO executions VALUES ('a', 'failed', '2026-05-02T08:00:00+08:00', NULL, 'no credit'{value}),
                    ('a', 'completed', '2026-05-01', '2026-05-01', NULL{value}), ('b', 7, 'never', NULL, 1{value});"
            );
            rusqlite::Connection::open(home.path().join(EXECUTIONS)).unwrap().execute_batch(&script).unwrap();
            let runs = executions(home.path()).unwrap();
            let [first, last] = runs.of("a") else { panic!("{runs:?}") };
            assert_eq!((first.status, Some(first.at)), (Status::Completed, time::parse("2026-05-01")));
            assert_eq!((last.status, Some(last.at)), (Status::Failed, time::parse("2026-05-02")));
            assert_eq!((last.error.as_deref(), last.delivery.as_deref()), (Some("no credit"), delivery));
            assert!(runs.of("b").is_empty());
        }
    }

    #[test]
    fn a_torn_line_hides_no_other_run() {
        let home = tempfile::tempdir().unwrap();
        std::fs::create_dir(home.path().join("cron")).unwrap();
        let lines = r#"{"ts": "2026-05-02T00:00:00.1Z", "job_id": "a", "prompt_tokens": null, "error": "HTTP 402"}
            {"ts": "2026-05-03
            {"ts": "2026-05-01T00:00:00Z", "job_id": "a", "prompt_tokens": 9, "completion_tokens": 2, "response_silent": true}"#;
        std::fs::write(home.path().join(USAGE_AUDIT), lines).unwrap();
        let runs = model_runs(home.path()).unwrap();
        let [first, last] = runs.of("a") else { panic!("{runs:?}") };
        assert_eq!((first.prompt_tokens, first.completion_tokens, first.is_silent), (9, 2, true));
        assert_eq!((last.prompt_tokens, last.error.as_deref()), (0, Some("HTTP 402")));
    }
}
