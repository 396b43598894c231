//! Which skills and tools the conversations have used. Gigabytes are summed up once; later, only the new messages.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use rusqlite::Row;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::platform_of;
use crate::base::error::Result;
use crate::base::read;
use crate::base::time::{self, Time};
use crate::hermes::database::{self, Database};
use crate::hermes::library;

/// Few enough that a writer which must wait for us hardly does.
const ROWS_AT_ONCE: u32 = 2000;
const DAYS_COUNTED: u32 = 28;
/// A model can make up any number of names.
const NAMES_KEPT: usize = 10_000;
const FILES_KEPT: usize = 200;
/// The tools with which the agent runs a script.
const RUNNING_TOOLS: [&str; 2] = ["terminal", "execute_code"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// The id and the time of the last message that was read.
    last_read: Option<(i64, Option<Time>)>,
    /// By the name under which each was loaded. These outlive the conversations, which Hermes prunes.
    pub skills: BTreeMap<String, Loads>,
    /// By platform. What belongs to none is under the empty name.
    pub platforms: BTreeMap<String, Traffic>,
    /// When a command last had each path below a skills folder. `None` where the commands were not read.
    #[serde(default)]
    command_paths: Option<BTreeMap<String, Time>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loads {
    /// The last time that any of its files was loaded.
    pub last: Time,
    /// Loads of its `SKILL.md`.
    pub whole: Tally,
    /// Reads of its other files, by their paths in it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Tally>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Traffic {
    pub first: Time,
    pub last: Time,
    /// The model's answers, each of which cost a whole prompt.
    pub requests: Tally,
    /// When each tool was last called.
    pub tools: BTreeMap<String, Time>,
}

/// A count for each of the last days on which something happened, by the day's number since 1970.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally(BTreeMap<i64, u32>);

impl Loads {
    fn at(last: Time) -> Self {
        Self { last, whole: Tally::default(), files: BTreeMap::new() }
    }
}

impl Tally {
    fn add(&mut self, at: Time) {
        let count = self.0.entry(day_number(at)).or_default();
        *count = count.saturating_add(1);
        if self.0.len() > DAYS_COUNTED as usize {
            self.0.pop_first();
        }
    }

    /// The average over the last four weeks, or over the weeks `since` the records began.
    pub fn a_week(&self, since: Time, now: Time) -> f64 {
        let today = day_number(now);
        let days = (today - day_number(since) + 1).clamp(7, DAYS_COUNTED.into());
        let total: f64 = self.0.range(today - days + 1..=today).map(|(_, count)| f64::from(*count)).sum();
        total * 7.0 / days as f64
    }
}

fn day_number(time: Time) -> i64 {
    time.timestamp().div_euclid(86_400)
}

impl History {
    /// This history, with what Hermes has recorded since.
    pub fn brought_up_to_date(&self, root: &Path) -> Result<Self> {
        let read = super::read(root, |database| {
            let mut history = if self.continues_in(database)? { self.clone() } else { self.begun_anew() };
            while history.read_more(database)? {}
            Ok(history)
        })?;
        Ok(read.unwrap_or_else(|| self.begun_anew()))
    }

    /// The first and the last message.
    pub fn span(&self) -> Option<(Time, Time)> {
        let all = || self.platforms.values();
        all().map(|traffic| traffic.first).min().zip(all().map(|traffic| traffic.last).max())
    }

    /// When a command of the agent's last had a path into the skill at `key`, such as `ops/backup`.
    pub fn last_command_in(&self, key: &str) -> Option<Time> {
        let folder = format!("{key}/");
        let paths = self.command_paths.as_ref()?.range(folder.clone()..);
        paths.take_while(|(path, _)| path.starts_with(&folder)).map(|(_, at)| *at).max()
    }

    /// Whether this is still the database that was read, and not a new one or an older copy.
    fn continues_in(&self, database: &Database) -> Result<bool> {
        let Some((id, at)) = self.last_read else { return Ok(false) };
        if self.command_paths.is_none() {
            return Ok(false);
        }
        let mut continues = false;
        database.each_row("SELECT id, timestamp FROM messages WHERE id >= ? ORDER BY id LIMIT 1", [id], |row| {
            continues = row.get(0) != Ok(id) || database::time(row, 1) == at;
        })?;
        Ok(continues)
    }

    /// Nothing is counted twice, and no load is forgotten.
    fn begun_anew(&self) -> Self {
        let mut skills = self.skills.clone();
        skills.values_mut().for_each(|loads| *loads = Loads::at(loads.last));
        Self { skills, command_paths: Some(self.command_paths.clone().unwrap_or_default()), ..Self::default() }
    }

    /// Tells whether there was more.
    fn read_more(&mut self, database: &Database) -> Result<bool> {
        let calls = database.columns("messages", &["tool_calls"])?;
        let query = format!(
            "SELECT id, timestamp, (SELECT source FROM sessions WHERE sessions.id = session_id), role, tool_name,
                CASE WHEN role = 'assistant' THEN {calls}
                     WHEN role = 'user' OR coalesce(tool_name, 'skill_view') = 'skill_view' THEN content END
             FROM messages WHERE id > ? ORDER BY id LIMIT {ROWS_AT_ONCE}"
        );
        let before = self.last_read;
        database.each_row(&query, [before.map_or(i64::MIN, |(id, _)| id)], |row| self.add(row))?;
        // In a damaged table the ids may not rise.
        Ok(self.last_read.map(|(id, _)| id) > before.map(|(id, _)| id))
    }

    fn add(&mut self, row: &Row<'_>) {
        let (Ok(id), at) = (row.get(0), database::time(row, 1)) else { return };
        self.last_read = Some((id, at));
        let Some(at) = at else { return };
        let text = |column| database::text(row, column).unwrap_or_default();
        let platform = platform_of(text(2)).unwrap_or_default();
        let role = text(3);
        let tool = text(4);
        let content = text(5);

        let new = || Traffic { first: at, last: at, requests: Tally::default(), tools: BTreeMap::new() };
        let traffic = self.platforms.entry(platform.to_owned()).or_insert_with(new);
        (traffic.first, traffic.last) = (traffic.first.min(at), traffic.last.max(at));
        match role {
            "assistant" => {
                traffic.requests.add(at);
                names_in_json(content).for_each(|tool| traffic.add_call(&tool, at));
                self.add_commands(content, at);
            }
            "tool" => {
                traffic.add_call(tool, at);
                if let Some((skill, is_whole)) = viewed_skill(content) {
                    self.add_load(&skill, at, is_whole, viewed_file(content));
                }
            }
            "user" => announced_skills(content).into_iter().for_each(|skill| self.add_load(skill, at, true, None)),
            _ => {}
        }
    }

    fn add_commands(&mut self, calls: &str, at: Time) {
        let paths = self.command_paths.get_or_insert_default();
        for path in skill_paths(calls) {
            if paths.len() < NAMES_KEPT || paths.contains_key(&path) {
                let last = paths.entry(path).or_insert(at);
                *last = at.max(*last);
            }
        }
    }

    fn add_load(&mut self, skill: &str, at: Time, is_whole: bool, file: Option<String>) {
        if self.skills.len() >= NAMES_KEPT && !self.skills.contains_key(skill) {
            return;
        }
        let loads = self.skills.entry(skill.to_owned()).or_insert(Loads::at(at));
        loads.last = loads.last.max(at);
        if is_whole {
            loads.whole.add(at);
        } else if let Some(file) = file.filter(|file| loads.files.len() < FILES_KEPT || loads.files.contains_key(file))
        {
            loads.files.entry(file).or_default().add(at);
        }
    }
}

impl Traffic {
    fn add_call(&mut self, tool: &str, at: Time) {
        let is_name = (1..=64).contains(&tool.len()) && tool.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if let Some(last) = self.tools.get_mut(tool) {
            *last = at.max(*last);
        } else if is_name && self.tools.len() < NAMES_KEPT {
            self.tools.insert(tool.to_owned(), at);
        }
    }

    /// Whether it tells what is never used: it began `days` ago, and did not stop soon after.
    pub fn covers((first, last): (Time, Time), days: u64, now: Time) -> bool {
        now - first >= time::days(days) - time::hours(1) && last.min(now) - first >= time::days(days) * 2 / 3
    }
}

/// The value of each key `name`, also in JSON that was cut short. Inside a string, the quotes would be escaped.
fn names_in_json(json: &str) -> impl Iterator<Item = String> {
    static NAME: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#""name": ?("(?:[^"\\]|\\.)+")"#).ok());
    let found = NAME.iter().flat_map(move |name| name.captures_iter(json));
    found.filter_map(|found| serde_json::from_str::<String>(found.get(1)?.as_str()).ok()).filter(|it| it.len() <= 256)
}

/// The paths below a skills folder in the commands among a message's tool calls, each with `/` at its end.
/// To read a `SKILL.md` is not to run anything.
fn skill_paths(calls: &str) -> Vec<String> {
    static PATH: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"(?-u:\b)skills/+([^\s"'`;|&<>(){}*,:]{1,200})"#).ok());
    let mut paths = Vec::new();
    if !calls.contains(library::FOLDER) {
        return paths;
    }
    let calls: Vec<Value> = read::parse_json(calls.as_bytes()).unwrap_or_default();
    for call in calls.iter().map(|call| call.get("function").unwrap_or(call)) {
        if !RUNNING_TOOLS.iter().any(|tool| call["name"] == *tool) {
            continue;
        }
        let inner: Option<Value> = call["arguments"].as_str().and_then(|json| read::parse_json(json.as_bytes()));
        let arguments = inner.as_ref().unwrap_or(&call["arguments"]);
        for key in ["command", "code", "workdir"] {
            let text = arguments[key].as_str().unwrap_or_default().replace('\\', "/").replace("//", "/");
            let found = PATH.iter().flat_map(|path| path.captures_iter(&text)).filter_map(|found| found.get(1));
            let used = found.map(|path| path.as_str()).filter(|path| !path.ends_with(library::SKILL_FILE));
            paths.extend(used.map(|path| format!("{}/", path.trim_end_matches('/'))));
        }
    }
    paths
}

/// The skill that an answer of `skill_view` gives, and whether that is its `SKILL.md` in full.
fn viewed_skill(answer: &str) -> Option<(String, bool)> {
    if !answer.contains(r#""success": true"#) && !answer.contains(r#""success":true"#) {
        return None;
    }
    Some((names_in_json(answer).next()?, !answer.contains(r#""file":"#)))
}

/// The file that an answer of `skill_view` gives. Asked for it again, a current Hermes only says that it is unchanged.
fn viewed_file(answer: &str) -> Option<String> {
    let (_, rest) = answer.split_once(r#""file":"#).filter(|_| !answer.contains(r#""dedup":"#))?;
    let file: String = serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()?;
    (file.len() <= 256).then(|| file.trim_start_matches("./").to_owned())
}

/// The skills that a slash command, a bundle, a channel or a cron job put into a user's message.
fn announced_skills(message: &str) -> Vec<&str> {
    static NOTE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let note = r#"\[(?:IMPORTANT|SYSTEM): The [a-zA-Z ]*"([^"\n]+)" (?:stacked )?skill"#;
        Regex::new(&format!(r"{note}(?: bundle[^\n]*\s+(?:Bundle: [^\n]*\n)?Skills loaded: ([^\n]*))?")).ok()
    });
    let mut names = Vec::new();
    for found in NOTE.iter().flat_map(|note| note.captures_iter(message)) {
        match found.get(2) {
            Some(bundled) => names.extend(bundled.as_str().split(", ")),
            None => names.extend(found.get(1).map(|name| name.as_str())),
        }
    }
    names.retain(|name| (1..=256).contains(&name.len()));
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_view_that_succeeded_is_a_load() {
        for (answer, load) in [
            (r#"{"success": true, "name": "\u5929\u6c14", "content": "cut sho"#, Some(("天气", true))),
            (r#"{"content":"{\"name\": \"x\", \"file\": 1}","name":"a b","success":true}"#, Some(("a b", true))),
            (r#"{"success": true, "name": "ops/a", "file": "references/x.md"}"#, Some(("ops/a", false))),
            (r#"{"success": false, "name": "a", "error": "{\"success\": true}"}"#, None),
        ] {
            assert_eq!(viewed_skill(answer), load.map(|(name, is_whole)| (name.to_owned(), is_whole)), "{answer}");
        }
    }

    #[test]
    fn each_skill_of_a_message_is_found() {
        let two = "[IMPORTANT: The \"a\" skill is on.]\nsteps\n[SYSTEM: The user chose the \"b\" skill, so go.]";
        let bundle = "[IMPORTANT: The user chose the \"x\" skill bundle, so go.]\n\nBundle: x\nSkills loaded: c, d\n";
        assert_eq!(announced_skills(two), ["a", "b"]);
        assert_eq!(announced_skills(bundle), ["c", "d"]);
        assert!(announced_skills("Is the \"a\" skill any good?\nSkills loaded: a").is_empty());
    }
}
