//! `cron/`: jobs, their saved outputs and the ticker's heartbeat. Hermes rewrites `jobs.json`
//! without a lock, so it is only ever read here.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{channels, config, read, value};
use crate::error::{Error, IoContext, Result};
use crate::time::{self, Time};

pub const FILE: &str = "cron/jobs.json";
pub const HEARTBEAT: &str = "cron/ticker_heartbeat";
pub const SCRIPTS: &str = "scripts";
const OUTPUT: &str = "cron/output";
/// How many outputs of a job Hermes keeps.
const OUTPUTS_KEPT: usize = 50;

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

    pub fn time(&self, key: &str) -> Option<Time> {
        time::from_json(&self.0[key])
    }

    /// Neither paused nor finished.
    pub fn is_active(&self) -> bool {
        self.0.get("enabled").is_none_or(value::truthy) && !matches!(self.text("state"), Some("paused" | "completed"))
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
        matches!(self.text("last_status"), Some("error" | "blocked_config"))
    }

    pub fn delivery_error(&self) -> Option<&str> {
        let by_status = || self.text("last_error").unwrap_or("no reason was recorded");
        self.text("last_delivery_error").or((self.text("last_status") == Some("delivery_failed")).then(by_status))
    }

    /// Where its output goes; none is `local`.
    pub fn targets(&self) -> Vec<String> {
        self.targets_in("deliver")
    }

    pub fn targets_in(&self, key: &str) -> Vec<String> {
        channels::targets(&value::strings(&self.0[key]).join(","))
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

    /// What a `no_agent` job had to say in each of its saved outputs, newest first.
    pub fn messages(&self, root: &Path) -> Result<Vec<String>> {
        let Some(folder) = self.output_folder().map(|folder| root.join(folder)) else { return Ok(Vec::new()) };
        let mut messages = Vec::new();
        for name in read::names(&folder)?.iter().rev().filter(|name| name.ends_with(".md")).take(OUTPUTS_KEPT) {
            let saved = head(&folder.join(name))?.unwrap_or_default();
            messages.extend(message_in(&read::universal_newlines(saved)).map(str::to_owned));
        }
        Ok(messages)
    }
}

/// Enough of a script or an output to tell what it is, whatever its size or encoding.
pub fn head(path: &Path) -> Result<Option<String>> {
    let Some((file, _)) = read::open(path)? else { return Ok(None) };
    let mut bytes = Vec::new();
    file.take(1 << 16).read_to_end(&mut bytes).reading(path)?;
    Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
}

/// Under Hermes's heading, a run that spoke has a rule and then its words; any other has a status.
fn message_in(saved: &str) -> Option<&str> {
    let body = match saved.starts_with("# Cron Job:") {
        true => saved.split_once("\n---\n").filter(|(heading, _)| !heading.contains("**Status:**"))?.1.trim(),
        false => saved.trim(),
    };
    let is_marker = |line: &str| ["[SILENT]", "SILENT", "NO_REPLY", "NO REPLY"].contains(&&*line.trim().to_uppercase());
    let (first, last) = (body.lines().next()?, body.lines().next_back()?);
    (!is_marker(first) && !is_marker(last) && !first.to_uppercase().starts_with("[SILENT]")).then_some(body)
}

/// When the gateway last looked for due jobs; `None` if it never said.
pub fn heartbeat(root: &Path) -> Result<Option<Time>> {
    let text = head(&root.join(HEARTBEAT))?.unwrap_or_default();
    Ok(text.split_whitespace().next().and_then(|seconds| time::from_epoch(seconds.parse().ok()?)))
}
