//! `cron/`: jobs, their saved outputs and the ticker's heartbeat. Hermes rewrites `jobs.json`
//! without a lock, so it is only ever read here.

use std::io::Read;
use std::path::{Path, PathBuf};

use chrono::{DateTime, FixedOffset, Offset, Utc};
use serde_json::Value;

use super::{config, platforms, value};
use crate::base::error::{Error, IoContext, Result};
use crate::base::read;
use crate::base::time::{self, Time};
use crate::messages::msg;

pub const FILE: &str = "cron/jobs.json";
pub const HEARTBEAT: &str = "cron/ticker_heartbeat";
pub const SCRIPTS: &str = "scripts";
const OUTPUT: &str = "cron/output";

/// One record, whatever its shape: an invalid one must not hide the others.
#[derive(Clone, Debug)]
pub struct Job(pub Value);

pub fn read_jobs(path: &Path) -> Result<Vec<Job>> {
    let Some(file) = read::json(path).or_else(|damage| read_leniently(path).map(Some).ok_or(damage))? else {
        return Ok(Vec::new());
    };
    jobs_in(file).ok_or_else(|| Error::damaged(path, msg!("jobs-file-not-list", "should hold a list of jobs")))
}

pub fn jobs_in(file: Value) -> Option<Vec<Job>> {
    let jobs = match file {
        Value::Object(mut file) => file.remove("jobs").unwrap_or_else(|| Value::Array(Vec::new())),
        bare => bare,
    };
    match jobs {
        Value::Array(jobs) => Some(jobs.into_iter().map(Job).collect()),
        Value::Object(by_id) => Some(by_id.into_iter().filter_map(|(id, job)| with_id(id, job)).collect()),
        _ => None,
    }
}

/// Hermes also takes a raw line end or tab inside a string.
fn read_leniently(path: &Path) -> Option<Value> {
    let text = read::text(path, read::TEXT_LIMIT).ok()??;
    let mut json = String::new();
    let mut in_string = false;
    let mut escaped = false;
    for c in text.trim_start_matches('\u{feff}').chars() {
        if in_string && c < ' ' {
            json += &format!("\\u{:04x}", u32::from(c));
        } else {
            json.push(c);
        }
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
    }
    read::parse_json(json.as_bytes())
}

/// A job's own id wins over its key.
fn with_id(key: String, mut job: Value) -> Option<Job> {
    let fields = job.as_object_mut()?;
    if !fields.get("id").is_some_and(value::truthy) {
        fields.insert("id".to_owned(), key.into());
    }
    Some(Job(job))
}

/// Whether the file has its jobs by id instead of in a list.
pub fn is_keyed(path: &Path) -> bool {
    read::json_object(path)
        .is_ok_and(|file| file.get("jobs").and_then(Value::as_object).is_some_and(|it| !it.is_empty()))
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

    /// The skills in the order in which Hermes loads them. `skill` is the older field.
    pub fn skills_in_order(&self) -> Vec<String> {
        value::strings(&self.0[if value::truthy(&self.0["skills"]) { "skills" } else { "skill" }])
    }

    pub fn time(&self, key: &str) -> Option<Time> {
        time::from_json(&self.0[key])
    }

    /// Neither paused nor finished.
    pub fn is_active(&self) -> bool {
        self.is_enabled() && !matches!(self.text("state"), Some("paused" | "completed"))
    }

    /// Whether it runs until somebody removes it. Any other job deletes itself when it is done.
    pub fn is_endless(&self) -> bool {
        let times = value::integer(value::at(&self.0, "repeat.times")).or(value::integer(&self.0["repeat"]));
        matches!(self.text("schedule.kind"), Some("cron" | "interval")) && times.is_none_or(|times| times <= 0)
    }

    /// Whether its script's output is the message, with no model in between.
    pub fn is_no_agent(&self) -> bool {
        value::truthy(&self.0["no_agent"])
    }

    pub fn has_failed(&self) -> bool {
        let is_no_failure = |status: &str| {
            ["ok", "success", "cancelled"].contains(&&*status.to_lowercase()) || status.starts_with("delivery_")
        };
        !self.text("last_status").is_none_or(is_no_failure)
    }

    /// In Hermes's words.
    pub fn delivery_error(&self) -> Option<&str> {
        let by_status = || self.text("last_error").unwrap_or("delivery_failed");
        self.text("last_delivery_error").or((self.text("last_status") == Some("delivery_failed")).then(by_status))
    }

    /// Where its output goes; none is `local`.
    pub fn targets(&self) -> Vec<String> {
        self.targets_in("deliver")
    }

    /// Where Hermes says that a run has failed.
    pub fn failure_targets(&self) -> Vec<String> {
        Some(self.targets_in("failure_deliver")).filter(|own| !own.is_empty()).unwrap_or_else(|| self.targets())
    }

    pub fn targets_in(&self, key: &str) -> Vec<String> {
        platforms::targets(&value::strings(&self.0[key]).join(","))
    }

    /// The platform of the chat in which it was made.
    pub fn origin(&self) -> Option<&str> {
        self.text("origin.platform").filter(|_| value::truthy(value::at(&self.0, "origin.chat_id")))
    }

    /// Where Hermes looks for its script.
    pub fn script(&self, root: &Path) -> Option<PathBuf> {
        Some(root.join(SCRIPTS).join(config::expand_path(self.text("script")?, |_| None)))
    }

    /// The folder of its saved outputs, relative to the home.
    pub fn output_folder(&self) -> Option<PathBuf> {
        let id = self.text("id").filter(|id| !id.contains(['/', '\\']) && !id.starts_with('.'))?;
        Some(Path::new(OUTPUT).join(id))
    }

    /// Whether its switch is on, whatever its state says.
    pub fn is_enabled(&self) -> bool {
        self.0.get("enabled").is_none_or(value::truthy)
    }

    /// How many runs Hermes has counted.
    pub fn run_count(&self) -> Option<u64> {
        value::integer(value::at(&self.0, "repeat.completed"))?.try_into().ok()
    }

    /// The offset of the user's zone, in which its schedule and the names of its outputs are written.
    pub fn zone(&self) -> FixedOffset {
        let times = ["last_run_at", "next_run_at", "created_at"].into_iter().filter_map(|key| self.text(key));
        let first = times.filter_map(|text| DateTime::parse_from_rfc3339(text).ok()).next();
        first.map_or(Utc.fix(), |time| *time.offset())
    }

    /// Its schedule as `hermes cron` takes it; empty unless it recurs.
    pub fn schedule(&self) -> String {
        match value::integer(value::at(&self.0, "schedule.minutes")) {
            Some(minutes) => format!("every {minutes}m"),
            None => self.text("schedule.expr").unwrap_or_default().to_owned(),
        }
    }
}

/// Enough of a script or an output to tell what it is, whatever its size or encoding.
pub fn head(path: &Path) -> Result<Option<String>> {
    let Some((file, _)) = read::open(path)? else { return Ok(None) };
    let mut bytes = Vec::new();
    file.take(1 << 16).read_to_end(&mut bytes).reading(path)?;
    Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
}

/// When the gateway last looked for due jobs; `None` if it never said.
pub fn heartbeat(root: &Path) -> Result<Option<Time>> {
    let text = head(&root.join(HEARTBEAT))?.unwrap_or_default();
    Ok(text.split_whitespace().next().and_then(|seconds| time::from_epoch(seconds.parse().ok()?)))
}
