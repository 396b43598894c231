//! `cron/`: jobs, their saved outputs and the ticker's heartbeat. Hermes rewrites `jobs.json`
//! without a lock, so it is only ever read here.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::locate::Location;
use super::{Home, channels, config, value};
use crate::base::error::{Error, IoContext, Result};
use crate::base::read;
use crate::base::time::{self, Time};
use crate::messages::msg;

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
    let jobs = match read::json(path).or_else(|damage| read_leniently(path).map(Some).ok_or(damage))? {
        None => return Ok(Vec::new()),
        Some(Value::Object(mut file)) => file.remove("jobs").unwrap_or_else(|| Value::Array(Vec::new())),
        Some(bare) => bare,
    };
    match jobs {
        Value::Array(jobs) => Ok(jobs.into_iter().map(Job).collect()),
        Value::Object(by_id) => Ok(by_id.into_iter().filter_map(|(id, job)| with_id(id, job)).collect()),
        _ => Err(Error::damaged(path, msg!("jobs-file-not-list", "should hold a list of jobs"))),
    }
}

/// Hermes also takes a raw line end or tab inside a string.
fn read_leniently(path: &Path) -> Option<Value> {
    let text = read::text(path, read::TEXT_LIMIT).ok()??;
    let (mut json, mut in_string, mut escaped) = (String::new(), false, false);
    for c in text.trim_start_matches('\u{feff}').chars() {
        if in_string && c < ' ' {
            json += &format!("\\u{:04x}", u32::from(c));
        } else {
            json.push(c);
        }
        in_string ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
    }
    serde_json::from_str(&json).ok()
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

/// `hermes gateway VERB`, for the gateway that runs this home's jobs.
pub fn gateway_command(home: &Home, verb: &str) -> String {
    let top = Home::new(Location::at(home.top().to_owned()));
    let is_shared = (home.version().has_one_gateway() || top.version().has_one_gateway())
        && home.config_or_empty().flag("gateway.standalone") != Some(true);
    if is_shared { &top } else { home }.hermes_command(&format!("gateway {verb}"))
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

    /// In Hermes's words.
    pub fn delivery_error(&self) -> Option<&str> {
        let by_status = || self.text("last_error").unwrap_or("delivery_failed");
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
    pub fn messages(&self, home: &Home) -> Result<Vec<String>> {
        let Some(folder) = self.output_folder().map(|folder| home.path(folder)) else { return Ok(Vec::new()) };
        let mut messages = Vec::new();
        for name in read::names(&folder)?.iter().rev().filter(|name| name.ends_with(".md")).take(OUTPUTS_KEPT) {
            let saved = head(&folder.join(name))?.unwrap_or_default();
            let saved = read::universal_newlines(saved);
            let message = message_in(&saved).filter(|text| !is_silence(text, home.version().may_have_current_cron()));
            messages.extend(message.map(str::to_owned));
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
    Some(body).filter(|body| !body.is_empty())
}

/// Whether Hermes holds a message back: its first or last line is a mark, or it starts with one in brackets.
/// A current Hermes also knows Chinese marks, and overlooks punctuation around a mark.
fn is_silence(message: &str, is_current: bool) -> bool {
    static PUNCTUATION: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"^[\p{P}--[\[\]]]+|[\p{P}--[\[\]]]+$").ok());
    let mut marks = vec!["[SILENT]", "SILENT", "NO_REPLY", "NO REPLY"];
    if is_current {
        marks.extend(["[静默]", "静默", "[沉默]", "沉默"]);
    }
    let is_mark = |text: &str| {
        let bare = match PUNCTUATION.as_ref().filter(|_| is_current) {
            Some(punctuation) => punctuation.replace_all(text.trim(), ""),
            None => text.into(),
        };
        marks.contains(&bare.split_whitespace().collect::<Vec<_>>().join(" ").as_str())
    };
    let message = message.to_uppercase();
    marks.iter().any(|mark| mark.starts_with('[') && message.starts_with(mark))
        || [Some(&*message), message.lines().next(), message.lines().next_back()].into_iter().flatten().any(is_mark)
}

/// When the gateway last looked for due jobs; `None` if it never said.
pub fn heartbeat(root: &Path) -> Result<Option<Time>> {
    let text = head(&root.join(HEARTBEAT))?.unwrap_or_default();
    Ok(text.split_whitespace().next().and_then(|seconds| time::from_epoch(seconds.parse().ok()?)))
}
