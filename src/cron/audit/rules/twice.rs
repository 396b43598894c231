//! One job that two profiles both run.

use serde_json::Value;

use super::scheduler::missed;
use crate::base::text::quote;
use crate::cron::audit::{Audit, about, name, subject};
use crate::cron::runs;
use crate::finding::{Finding, Impact, Rule};
use crate::hermes::cron::{self, Job};
use crate::hermes::{Home, channels, locate, value};
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "cron-runs-twice",
    impact: Impact::Cost,
    title: "Cron jobs that two profiles both run",
    why: "The work is done, paid for and sent twice.",
    explanation: "Another profile runs a job with the same schedule, prompt, skills and script, and sends it to the same \
                  chat. The two also have the same name, or run at the same times. The fix keeps the job of the default \
                  profile, or else of the first profile by name, and pauses the others.",
    example: "A profile was cloned with its jobs, and the morning digest now arrives twice.",
    fix: Some("pause the copies"),
    ..Rule::USUAL
};

pub fn check(audit: &mut Audit<'_>) {
    let (home, now, jobs) = (audit.cx.home, audit.cx.now, audit.active_jobs());
    if jobs.is_empty() {
        return;
    }
    let is_running = |job: &&Job| job.is_active() && missed(job, now).is_none();
    let mut is_other_first = true;
    for location in locate::all(Some(home.top())).unwrap_or_default() {
        if location.root == home.root {
            is_other_first = false;
            continue;
        }
        let other = Home::new(location);
        for job in jobs.iter().copied().filter(is_running) {
            let mut theirs = other.cron_jobs().unwrap_or_default().iter().filter(is_running);
            let Some(twin) = theirs.find(|twin| is_same(home, job, &other, twin)) else { continue };
            // Each of our own jobs looks after the home that it is in.
            if audit.has_raised(&RULE, job) || audit.our_program(job).is_some() {
                continue;
            }
            let profile = other.profile_name();
            let message =
                msg!("cron-twice", "\"{$job}\" also runs in the profile {$profile}", job = name(job), profile);
            let (first, pause) = match is_other_first {
                true => (twin, audit.hermes("pause", job, "")),
                false => (job, other.hermes_command(&format!("cron pause {}", quote(subject(twin))))),
            };
            let finding = about(&RULE, job, message).cause(format!("cron twice {}", subject(first)), None);
            // Only one of the two has a fix, so that fixing both leaves a job running.
            let fix = audit.pause_fix(job).filter(|_| is_other_first);
            audit.raise(Finding { fix, ..finding.data("profile", profile).hint_command(pause) });
        }
    }
}

fn is_same(home: &Home, job: &Job, other: &Home, twin: &Job) -> bool {
    let fields = ["prompt", "script", "workdir"];
    if job.schedule().is_empty()
        || job.schedule() != twin.schedule()
        || fields.iter().any(|field| job.text(field) != twin.text(field))
        || job.skills() != twin.skills()
        // A cloned job keeps its name, though its times may drift.
        || (job.label() != twin.label() && !runs::fire_together(job, twin))
    {
        return false;
    }
    let script = |home: &Home, job: &Job| cron::head(&job.script(&home.root)?).ok()?;
    let (text, chats) = (script(home, job), chats(home, job));
    // With no chat in common, a job may be meant for its own profile: its memory, its files.
    let is_own_work = chats.is_empty() && text.as_ref().is_none_or(|text| text.contains("HERMES_HOME"));
    !is_own_work && text == script(other, twin) && chats == self::chats(other, twin)
}

/// The job's targets, with each home channel spelt out.
fn chats(home: &Home, job: &Job) -> Vec<String> {
    let spell = |target: String| {
        if target.eq_ignore_ascii_case(channels::BOT_CHAT) {
            return format!("{target}:{}", home.profile_name());
        }
        let in_env = home.env().ok().and_then(|env| env.get(&channels::variable(&target))).map(Value::from);
        let chat =
            in_env.unwrap_or_else(|| home.config_or_empty().get(&format!("platforms.{target}.home_channel.chat_id")));
        if chat.is_null() { target } else { format!("{target}:{}", value::display(&chat)) }
    };
    channels::Channels::of(home).destinations(job).into_iter().map(spell).collect()
}
