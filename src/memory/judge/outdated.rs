//! Entries that a cron job or a setting, as it is now, contradicts.

use std::ops::Range;

use serde_json::Value;

use super::note::Note;
use super::repeat::is_about_the_past;
use super::signs::Cues;
use crate::hermes::cron::Job;
use crate::hermes::{Home, value};
use crate::language::clauses::negates;
use crate::language::literal::{Kind, occurs};
use crate::language::quantity::{Quantity, quantities};
use crate::language::words::{Script, fold, is_chinese, mentions, words};

const JOB: Cues = Cues("cron|cronjob|job|定时任务");
const RUNS: Cues = Cues("发|推送|运行");
const EVERY: Cues = Cues("every|每|每隔");
const ZONE: Cues = Cues("utc|gmt|local time|北京时间|当地时间");
const STOPPED: Cues = Cues("paused|pause|disabled|stopped|off|停|关");
const HERMES: Cues = Cues("hermes|config.yaml");
const MODEL: Cues = Cues("default model|main model|primary model|current model|默认模型|主模型|当前模型");
const ASSIGNS: Cues = Cues("is set to|set to|is|=|:|：|设置为|设为|是|为");
const WEEKDAYS: [&str; 8] = ["sun", "mon", "tue", "wed", "thu", "fri", "sat", "sun"];
/// The length of the id that Hermes gives a job.
const JOB_ID: usize = 12;

/// What is so now.
pub enum Fact {
    Schedule { job: String, schedule: String },
    Paused { job: String },
    NoSuchJob { id: String },
    Setting { key: String, value: String },
}

/// The first sentence of `note` that no longer holds, and why.
pub fn outdated(home: &Home, note: &Note) -> Option<(Range<usize>, Fact)> {
    let present = note.sentences.iter().filter(|span| !is_about_the_past(note.at(span)));
    present.into_iter().find_map(|span| {
        let fact = against_jobs(home, note, span).or_else(|| against_settings(home, note, span))?;
        Some((span.clone(), fact))
    })
}

fn against_jobs(home: &Home, note: &Note, span: &Range<usize>) -> Option<Fact> {
    let (jobs, sentence) = (home.cron_jobs().ok().filter(|jobs| !jobs.is_empty())?, note.at(span));
    let named: Vec<&Job> = jobs.iter().filter(|job| names(note, sentence, job)).collect();
    let [job] = named[..] else {
        return missing_job(home, jobs, note, span).filter(|_| named.is_empty());
    };
    let claims = note.claims.iter().filter(|claim| claim.sentence == *span);
    let stated: Vec<&Quantity> = claims.flat_map(|claim| claim.values()).filter(|it| is_timing(note, it)).collect();
    if !job.is_active() {
        let says_it_runs = !stated.is_empty() && !STOPPED.any(&note.lower) && job.text("state") != Some("completed");
        return says_it_runs.then(|| Fact::Paused { job: job.label().to_owned() });
    }
    let expression = job.text("schedule.expr").filter(|_| job.text("schedule.kind") == Some("cron"));
    let differs = match (expression, written_expression(sentence)) {
        (Some(actual), Some(written)) => !actual.split_whitespace().eq(written),
        _ => {
            let actual = timings(job, note);
            let actual = quantities(&actual, &words(&actual));
            stated.iter().any(|own| {
                let mut alike = stated.iter().filter(|other| other.measures_as(own));
                actual.iter().any(|it| it.measures_as(own))
                    && !alike.any(|it| actual.iter().any(|that| it.agrees(that)))
            })
        }
    };
    let minutes = || value::integer(value::at(&job.0, "schedule.minutes")).map(|minutes| format!("every {minutes}m"));
    let schedule = expression.map(str::to_owned).or_else(minutes)?;
    differs.then(|| Fact::Schedule { job: job.label().to_owned(), schedule })
}

/// A job called "backup" is meant only where the entry speaks of jobs, or of its running.
fn names(note: &Note, sentence: &str, job: &Job) -> bool {
    let by_name = job.text("name").map(fold).is_some_and(|name| {
        let size: usize = words(&name).iter().map(|word| if word.script == Script::Letters { 2 } else { 1 }).sum();
        // 早报任务…, 早报每天…发送.
        let is_subject = sentence
            .strip_prefix(&name)
            .is_some_and(|rest| rest.starts_with("任务") || (rest.starts_with('每') && RUNS.any(rest)));
        mentions(sentence, &name) && (size >= 4 || (size >= 2 && (is_subject || JOB.any(&note.lower))))
    });
    by_name || job.text("id").is_some_and(|id| id.len() >= 6 && mentions(sentence, id))
}

/// An id such as Hermes gives a job, after a word for one. With several profiles it may be another's.
fn missing_job(home: &Home, jobs: &[Job], note: &Note, span: &Range<usize>) -> Option<Fact> {
    let ids = note.literals.iter().filter(|literal| literal.kind == Kind::Id && span.contains(&literal.span.start));
    let mut ids = ids.filter(|literal| {
        let (id, before) = (note.at(&literal.span), note.at(&(span.start..literal.span.start)));
        id.len() == JOB_ID
            && id.bytes().all(|byte| byte.is_ascii_hexdigit())
            && id.contains(char::is_alphabetic)
            && JOB.any(before)
            && !jobs.iter().any(|job| job.text("id") == Some(id))
    });
    let id = note.at(&ids.next()?.span).to_owned();
    (!home.top().join("profiles").exists()).then_some(Fact::NoSuchJob { id })
}

/// Whether the amount is a time of day, a weekday, or an interval after "every".
fn is_timing(note: &Note, amount: &Quantity) -> bool {
    let measures = |text: &str| quantities(text, &words(text)).iter().any(|like| like.measures_as(amount));
    measures("08:00 monday")
        || (measures("5 min") && EVERY.closing(note.at(&(0..amount.span.start)).trim_end()).is_some())
}

/// The five fields of a cron expression in `sentence`.
fn written_expression(sentence: &str) -> Option<Vec<&str>> {
    let is_field = |c: char| c.is_ascii_digit() || "*/,- ".contains(c);
    let mut runs = sentence
        .split(|c| !is_field(c))
        .map(|run| Vec::from_iter(run.trim_matches([',', ' ', '-']).split_whitespace()));
    runs.find(|fields| fields.len() == 5 && fields.contains(&"*"))
}

/// When the job runs, in words that [`quantities`] reads, as far as it is simple and can be compared with `note`.
fn timings(job: &Job, note: &Note) -> String {
    if let Some(minutes) = value::integer(value::at(&job.0, "schedule.minutes")) {
        return format!("{minutes} min");
    }
    let fields = Vec::from_iter(job.text("schedule.expr").unwrap_or_default().split_whitespace());
    let [minute, hour, _, _, weekday] = fields[..] else { return String::new() };
    match (minute.strip_prefix("*/"), hour.strip_prefix("*/")) {
        (Some(minutes), _) => return format!("{minutes} min"),
        (_, Some(hours)) => return format!("{hours} h"),
        // The scheduler may keep another time than the one that the entry gives.
        _ if ZONE.any(&note.lower) => return String::new(),
        _ => {}
    }
    let numbers =
        |field: &str| field.split(',').map(str::parse::<u8>).collect::<Result<Vec<_>, _>>().unwrap_or_default();
    // A server in China often keeps UTC, and its owner does not say so.
    let keeps_utc = job.text("next_run_at").is_none_or(|time| time.ends_with("+00:00") || time.ends_with('Z'));
    let shifts: &[u8] = if keeps_utc && is_chinese(note.text) { &[0, 8] } else { &[0] };
    let mut timings = Vec::new();
    for (hour, shift) in
        numbers(hour).into_iter().take(24).flat_map(|hour| shifts.iter().map(move |shift| (hour, shift)))
    {
        timings.extend(
            numbers(minute).into_iter().take(60).map(|minute| format!("{}:{minute:02}", (hour % 24 + shift) % 24)),
        );
    }
    if shifts.len() == 1 {
        timings
            .extend(numbers(weekday).into_iter().filter_map(|day| Some((*WEEKDAYS.get(usize::from(day))?).to_owned())));
    }
    timings.join(" ; ")
}

fn against_settings(home: &Home, note: &Note, span: &Range<usize>) -> Option<Fact> {
    let (config, sentence) = (home.config().ok()?, note.at(span));
    if negates(sentence) {
        return None;
    }
    let keys = note.literals.iter().filter(|literal| literal.kind == Kind::Code && span.contains(&literal.span.start));
    for literal in keys {
        let (written, after) = (note.at(&literal.span), note.at(&(literal.span.end..span.end)));
        // A bare `timeout_seconds` may be any program's.
        let by_last_part = || config.only_key_ending_in(written).filter(|_| HERMES.any(&note.lower));
        let Some(key) = Some(written.to_owned()).filter(|key| key.contains('.')).or_else(by_last_part) else {
            continue;
        };
        if let Some(value) = differing(&config.get(&key), after) {
            return Some(Fact::Setting { key, value });
        }
    }
    // Only at the start, or it is the model or the timezone of some other program.
    let opening =
        sentence.trim_start_matches("the ").trim_start_matches("hermes").trim_start_matches(['\'', 's', ' ', '的']);
    let is_first = note.sentences.first() == Some(span) || HERMES.any(&note.lower);
    if let Some(after) = ["timezone", "时区"].iter().find_map(|name| opening.strip_prefix(name)).filter(|_| is_first)
    {
        let zone = config.get("timezone").as_str()?.to_owned();
        // Only two names of the form `Europe/Lisbon` can be compared.
        let differs = zone.contains('/') && assigned(after)?.contains('/') && !note.lower.contains(&fold(&zone));
        return differs.then(|| Fact::Setting { key: "timezone".into(), value: zone });
    }
    let after = opening.strip_prefix(MODEL.opening(opening).filter(|_| is_first)?)?;
    let key = if config.get("model").is_string() { "model" } else { "model.default" };
    let model = config.get(key).as_str()?.to_owned();
    let bare = |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    let (stated, actual) = (assigned(after)?, bare(model.rsplit('/').next()?));
    let is_same = bare(sentence).contains(&actual) || actual.contains(&bare(stated.rsplit('/').next()?));
    (!is_same && stated.contains(|c: char| c.is_ascii_digit() || c == '-'))
        .then(|| Fact::Setting { key: key.into(), value: model })
}

/// The value that `text` begins by assigning: `: 40`, ` is set to "high"`.
fn assigned(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(['`', ' ']);
    let rest = text.strip_prefix(ASSIGNS.opening(text)?)?.trim_start_matches([' ', '`', '"', '\'']);
    let value =
        rest.split(|c: char| !c.is_ascii_alphanumeric() && !"._-/:~".contains(c)).next()?.trim_end_matches(['.', ':']);
    Some(value).filter(|value| !value.is_empty())
}

/// The setting's value, if `text` assigns it another of its kind and nowhere gives the right one.
fn differing(actual: &Value, text: &str) -> Option<String> {
    let (stated, shown) = (assigned(text)?, actual.as_str().map_or_else(|| actual.to_string(), str::to_owned));
    let differs = match actual {
        Value::Bool(flag) => value::flag(&stated.into()).is_some_and(|stated| stated != *flag),
        Value::Number(_) => stated.parse::<f64>().is_ok() && !text.replace(',', "").contains(&shown),
        // After "is" may come any word: "model.default is where the model is chosen".
        Value::String(_) => !shown.is_empty() && (!text.starts_with(" is ") || text.starts_with(" is set to ")),
        _ => false,
    };
    (differs && !occurs(text, &fold(&shown))).then_some(shown)
}
