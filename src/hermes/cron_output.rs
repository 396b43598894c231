//! `cron/output/`: the document that Hermes saves for each run of a job.

use std::sync::LazyLock;

use chrono::NaiveDateTime;
use regex::Regex;

use super::Home;
use super::cron::Job;
use crate::base::error::Result;
use crate::base::read;
use crate::base::time::Time;

/// How many outputs of a job Hermes keeps, unless it is told otherwise.
const KEPT: usize = 50;
/// The answer comes after the prompt, which holds the whole text of the job's skills.
const SIZE_LIMIT: u64 = 1 << 20;
const CHARACTERS_KEPT: usize = 8000;
const MOST_HEADINGS: usize = 100;
const RESPONSE: &str = "\n## Response\n";

pub struct Output {
    /// When the run ended.
    pub at: Time,
    pub ending: Ending,
    /// The error of a script that gathers data for the model. Hermes passes it on to the model, and records `ok`.
    pub script_error: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    Said(String),
    Silent,
    Failed(String),
    /// The document cannot be read, or has a shape that we do not know.
    Unknown,
}

/// A job's saved outputs, newest first.
pub fn list(home: &Home, job: &Job) -> Result<Vec<Output>> {
    let Some(folder) = job.output_folder().map(|folder| home.path(folder)) else { return Ok(Vec::new()) };
    let zone = job.zone();
    let mut outputs = Vec::new();
    for name in read::names(&folder)?.iter().rev() {
        let written = NaiveDateTime::parse_from_str(name, "%Y-%m-%d_%H-%M-%S.md").ok();
        let Some(at) = written.and_then(|time| time.and_local_timezone(zone).single()) else { continue };
        let (ending, script_error) = match read::bytes(&folder.join(name), SIZE_LIMIT) {
            Ok(Some(bytes)) => {
                let saved = read::universal_newlines(String::from_utf8_lossy(&bytes).into_owned());
                let script_error = script_error(&saved, job).filter(|_| job.text("script").is_some());
                (ending(&saved, job, home.version().may_have_current_cron()), script_error)
            }
            _ => (Ending::Unknown, None),
        };
        outputs.push(Output { at: at.to_utc(), ending, script_error });
        if outputs.len() == KEPT {
            break;
        }
    }
    Ok(outputs)
}

/// Under the heading comes a rule and a script's words, or a prompt and the model's answer, or only a status.
fn ending(saved: &str, job: &Job, is_current: bool) -> Ending {
    let said = |words: &str| match words.trim() {
        words if words.is_empty() || is_silence(words, is_current) => Ending::Silent,
        words => Ending::Said(kept(words)),
    };
    if !saved.starts_with("# Cron Job:") {
        return said(saved);
    }
    let ends = ["\n---\n", "\n## Prompt\n"].map(|mark| saved.find(mark).unwrap_or(saved.len()));
    let (heading, body) = saved.split_at(ends[0].min(ends[1]));
    if let Some((_, status)) = saved.split_once("**Status:** ").filter(|_| heading.contains("**Status:** ")) {
        let (status, details) = status.split_once('\n').unwrap_or((status, ""));
        return match status.starts_with("silent") || status.starts_with("no_change") {
            true => Ending::Silent,
            false => Ending::Failed(kept(details.rsplit("**Scanner result:**").next().unwrap_or(details))),
        };
    }
    if let Some(words) = body.strip_prefix("\n---\n") {
        return said(words);
    }
    if heading.lines().next().is_some_and(|title| title.ends_with("(FAILED)")) {
        let error = body.rsplit_once("\n## Error\n").map_or("", |(_, error)| error);
        return Ending::Failed(kept(error.trim().trim_matches('`')));
    }
    match prompt_and_answer(body, job) {
        Some((_, answer)) => said(answer),
        None if heading.contains("wakeAgent=false") => Ending::Silent,
        None => Ending::Unknown,
    }
}

/// Splits at the heading that Hermes wrote. The prompt and the answer may each have one like it.
fn prompt_and_answer<'a>(body: &'a str, job: &Job) -> Option<(&'a str, &'a str)> {
    let splits =
        || body.match_indices(RESPONSE).filter_map(|(at, _)| body.get(..at).zip(body.get(at + RESPONSE.len()..)));
    // A current Hermes gives the length of the answer, which stands between two line ends.
    let has_stated_length = |(prompt, answer): &(&str, &str)| {
        let stated = prompt.lines().next_back().and_then(|line| line.strip_prefix("**Response Characters:** "));
        stated
            .and_then(|number| number.parse::<usize>().ok())
            .is_some_and(|it| answer.chars().count().checked_sub(2) == Some(it))
    };
    if let Some(split) = splits().take(MOST_HEADINGS).find(has_stated_length) {
        return Some(split);
    }
    // The job's own words come last in the prompt, after its skills and any earlier output.
    let own = job.text("prompt").unwrap_or_default().trim();
    if let Some(split) = splits().filter(|(prompt, _)| !own.is_empty() && prompt.trim_end().ends_with(own)).last() {
        return Some(split);
    }
    let first = splits().next()?;
    let may_be_quoted = !job.skills().is_empty() || own.contains(RESPONSE.trim()) || first.0.contains("```");
    if may_be_quoted { splits().last() } else { Some(first) }
}

/// The script's block is the last before the job's own prompt. An earlier one is quoted from another run.
fn script_error(saved: &str, job: &Job) -> Option<String> {
    let prompt = saved.split_once("\n## Prompt\n")?.1;
    let prompt = prompt_and_answer(prompt, job).map_or(prompt, |(prompt, _)| prompt);
    let block = prompt.rsplit_once("## Script Error\nThe data-collection script failed")?.1;
    let error = block.split("```").nth(1).unwrap_or_default();
    (!block.contains("\n## Script Output\n")).then(|| kept(error))
}

fn kept(text: &str) -> String {
    text.trim().chars().take(CHARACTERS_KEPT).collect()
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
