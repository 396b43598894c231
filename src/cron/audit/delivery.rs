//! Jobs that fail, and jobs whose words reach nobody.

use super::{Audit, about};
use crate::base::text::{count, excerpt, quote};
use crate::base::time;
use crate::finding::{Rule, Severity};
use crate::hermes::channels::{self, Reach};
use crate::hermes::cron::Job;
use crate::schedule::wrapper;

pub static FAILING: Rule = Rule::new(
    "cron-failing",
    Severity::Error,
    "Cron jobs that fail",
    "The job's last run ended in an error. It is reported once, and again only if it fails after three good weeks.",
);

pub static DELIVERY_FAILED: Rule = Rule::new(
    "cron-delivery-failed",
    Severity::Error,
    "Cron messages that did not arrive",
    "Hermes could not deliver the job's last message, though it may list the run as `ok`. The message is still in \
     `cron/output/`.",
);

pub static UNDELIVERED: Rule = Rule::new(
    "cron-undelivered",
    Severity::Warning,
    "Cron jobs that tell nobody",
    "The job's target leads nowhere, such as `origin` with no chat and no home channel. `deliver: local` is usually \
     meant, and is reported only when something is lost: the job fails, it is a `no_agent` job whose saved outputs \
     hold messages, or it is one of ours.",
);

/// `script_is_sound` is false if the rules about scripts have found fault with this one.
pub fn check(audit: &mut Audit<'_>, job: &Job, script_is_sound: bool) {
    let reach = audit.channels.reach(&job.targets(), job.origin());
    check_run(audit, job, script_is_sound);
    check_delivery(audit, job, &reach);
    check_target(audit, job, reach);
}

fn check_run(audit: &mut Audit<'_>, job: &Job, script_is_sound: bool) {
    let error = job.text("last_error").or(job.text("last_status")).unwrap_or_default();
    let is_explained =
        !script_is_sound && ["Script not found", "Blocked: script"].iter().any(|it| error.starts_with(it));
    let hint = match job.output_folder().map(|folder| audit.cx.home.path(folder)).filter(|folder| folder.is_dir()) {
        Some(folder) => format!("read its last output in {}", quote(&folder.to_string_lossy())),
        None => format!("mend it, then {}", audit.hermes("run", job, "")),
    };
    let finding = about(&FAILING, job, &format!("failed{}: {}", on_day(job), gist(error)));
    audit.watch(finding.hint(hint), job.has_failed() && !is_explained);
}

fn check_delivery(audit: &mut Audit<'_>, job: &Job, reach: &Reach) {
    let hint = match reach {
        Reach::Somebody => format!("mend the connection or the target, then {}", audit.hermes("run", job, "")),
        _ => retarget(audit, job),
    };
    let cause = job.delivery_error();
    let fault = format!("did not reach {}{}: {}", target(job), on_day(job), gist(cause.unwrap_or_default()));
    audit.watch(about(&DELIVERY_FAILED, job, &fault).hint(hint), cause.is_some());
}

fn check_target(audit: &mut Audit<'_>, job: &Job, reach: Reach) {
    let fault = match reach {
        Reach::Somebody => return,
        Reach::Local => loss(audit, job).map(|loss| format!("delivers to local, so nobody {loss}")),
        Reach::NoOrigin => Some("delivers to origin, but came from no chat, and there is no home channel".to_owned()),
        Reach::NoBotChat if job.delivery_error().is_some() => None,
        Reach::NoBotChat => Some(format!("delivers to {}, but Hermes has no such bot chat", target(job))),
        // Once Hermes has tried, the failed delivery says it. With no `.env`, the channels
        // are in the gateway's environment, out of sight.
        Reach::NoChannel(_) if job.delivery_error().is_some() || !audit.cx.home.path(".env").exists() => None,
        Reach::NoChannel(all) if all == "all" => Some("delivers to all, but there is no home channel".to_owned()),
        Reach::NoChannel(platform) => {
            Some(format!("delivers to {}, but {} is not set", target(job), excerpt(&channels::variable(&platform), 40)))
        }
    };
    let finding = about(&UNDELIVERED, job, fault.as_deref().unwrap_or_default());
    audit.watch(finding.hint(retarget(audit, job)), fault.is_some());
}

fn retarget(audit: &Audit<'_>, job: &Job) -> String {
    audit.hermes("edit", job, &format!("--deliver {}", quote(audit.channels.first().unwrap_or("PLATFORM:CHAT_ID"))))
}

fn target(job: &Job) -> String {
    excerpt(&job.targets().join(","), 40)
}

fn on_day(job: &Job) -> String {
    job.time("last_run_at").map(|time| format!(" on {}", time::day(time))).unwrap_or_default()
}

/// What is lost by delivering to `local`, after "nobody".
fn loss(audit: &mut Audit<'_>, job: &Job) -> Option<String> {
    let alerts = audit.channels.reach(&job.targets_in("failure_deliver"), job.origin()) == Reach::Somebody;
    if job.has_failed() && !alerts {
        return Some("is told that it fails".to_owned());
    }
    if wrapper::run_by(job, audit.cx.home).is_some_and(|run| !run.mails) {
        return Some("sees our reports".to_owned());
    }
    let saved = job.is_no_agent().then(|| job.messages(audit.cx.home))?;
    let messages = audit.outcome.readable(saved, &[&UNDELIVERED])?;
    let latest = excerpt(messages.first()?, 60);
    Some(format!("saw its {} (the latest: \"{latest}\")", count(messages.len(), "message")))
}

/// An error on one line. A traceback says what went wrong at its end.
fn gist(error: &str) -> String {
    let stderr = error.split("\nstdout:\n").next().unwrap_or(error);
    let last = stderr.lines().next_back().filter(|_| stderr.contains("Traceback (most recent call last)"));
    excerpt(last.unwrap_or(&error.replace("\nstderr:\n", ": ").replace("\nstdout:\n", ": ")), 120)
}
