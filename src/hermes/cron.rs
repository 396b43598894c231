//! `cron/jobs.json`. Hermes rewrites it without a lock, so it is only ever read here.

use std::path::Path;

use serde_json::Value;

use super::{read, value};
use crate::error::{Error, Result};

pub const FILE: &str = "cron/jobs.json";

/// One record, whatever its shape: an invalid one must not hide the others.
#[derive(Clone, Debug)]
pub struct Job(pub Value);

pub fn read_jobs(path: &Path) -> Result<Vec<Job>> {
    let jobs = match read::json(path)? {
        None => return Ok(Vec::new()),
        Some(Value::Object(mut file)) => file.remove("jobs").unwrap_or_else(|| Value::Array(Vec::new())),
        Some(bare) => bare,
    };
    match jobs {
        Value::Array(jobs) => Ok(jobs.into_iter().map(Job).collect()),
        _ => Err(Error::damaged(path, "should hold a list of jobs")),
    }
}

impl Job {
    /// A field under a dotted key, unless it is missing or blank.
    pub fn text(&self, key: &str) -> Option<&str> {
        value::at(&self.0, key).as_str().map(str::trim).filter(|text| !text.is_empty())
    }

    /// What the user calls it.
    pub fn label(&self) -> &str {
        self.text("name").or(self.text("id")).unwrap_or("(unnamed)")
    }

    /// The skills that it loads, as it spells them.
    pub fn skills(&self) -> Vec<String> {
        let mut skills = [value::strings(&self.0["skills"]), value::strings(&self.0["skill"])].concat();
        skills.sort();
        skills.dedup();
        skills
    }
}
