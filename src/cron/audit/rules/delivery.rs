//! Messages that Hermes tried to deliver, and did not.

use super::undelivered::{retarget, target};
use crate::base::text::excerpt;
use crate::base::time;
use crate::cron::audit::{Audit, about, name, subject};
use crate::cron::cause::{Cause, Known};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::channels::{self, Reach};
use crate::hermes::cron::Job;
use crate::hermes::value;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "cron-delivery-failed",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Cron messages that did not arrive",
    why: "The job did its work, and nobody got the result.",
    explanation: "Hermes could not deliver the job's last message, though it may list the run as `ok`. The message is \
                  still in `cron/output/`. It is a warning if only an earlier message was lost, or if the platform did \
                  not confirm the last one.",
    example: "The bot was removed from the group that gets the report.",
    fix: Some("send them to a chat that works"),
    ..Rule::USUAL
};

pub fn check(audit: &mut Audit<'_>) {
    for job in audit.active_jobs() {
        let told =
            job.delivery_error().and(job.time("last_run_at")).or(audit.before.undelivered.get(subject(job)).copied());
        audit.after.undelivered.extend(told.map(|at| (subject(job).to_owned(), at)));
        let finding = match job.delivery_error() {
            Some(error) if is_about_an_old_target(audit, job, error) => None,
            Some(error) => Some(failed(audit, job, error)),
            None => failed_earlier(audit, job).or_else(|| unconfirmed(audit, job)),
        };
        if let Some(finding) = finding {
            audit.watch(finding);
        }
    }
}

/// Hermes keeps the error until the next run, even when the job has been given another target.
fn is_about_an_old_target(audit: &Audit<'_>, job: &Job, error: &str) -> bool {
    let after = |words: &str| Some(error.split_once(words)?.1.split([' ', '\'']).next()?.to_lowercase());
    let targets: Vec<_> = job.targets().iter().map(|target| target.to_lowercase()).collect();
    if let Some(tried) = after("deliver=") {
        return !targets.join(",").starts_with(&tried);
    }
    let Some(tried) = after("delivery to ").filter(|it| it.contains(':')).or_else(|| after("platform '")) else {
        return false;
    };
    let (platform, chat) = tried.split_once(':').unwrap_or((&tried, ""));
    let may_be_it = |target: &String| match target.split_once(':') {
        // Hermes turns a channel's name into its id, so the chats cannot be compared.
        Some((own, _)) => own == platform,
        None if target == platform && job.origin() != Some(platform) => {
            let home_chat = audit.cx.home.env().ok().and_then(|env| env.get(&channels::variable(platform)));
            home_chat
                .is_none_or(|own| chat.is_empty() || chat.split(':').next() == own.to_lowercase().split(':').next())
        }
        None => [platform, "origin", "all"].contains(&target.as_str()),
    };
    !targets.iter().any(may_be_it)
}

fn failed(audit: &mut Audit<'_>, job: &Job, error: &str) -> Finding {
    let known = Cause::of_delivery(error);
    let (target, cause) = (target(job), known.describe());
    let message = match job.time("last_run_at").map(time::day) {
        Some(day) => msg!(
            "cron-not-reached-on",
            "\"{$job}\" did not reach {$target} on {$day}: {$cause}",
            job = name(job),
            target,
            day,
            cause
        ),
        None => {
            msg!("cron-not-reached", "\"{$job}\" did not reach {$target}: {$cause}", job = name(job), target, cause)
        }
    };
    let mut finding = audit.by_cause(about(&RULE, job, message), &known.identity());
    if known.known == Some(Known::NoTarget) || audit.channels.reach(&job.targets(), job.origin()) != Reach::Somebody {
        return retarget(audit, job, finding);
    }
    // With several targets, the others may work.
    if matches!(known.known, Some(Known::ChatGone | Known::PlatformOff)) && job.targets().len() == 1 {
        finding = retarget(audit, job, finding);
    }
    if let Some(shared @ (Known::PlatformOff | Known::TokenRefused | Known::PlatformDown)) = known.known {
        let platform = audit.channels.destinations(job).concat();
        let platform = excerpt(platform.split(':').next().unwrap_or_default(), 20);
        let key = format!("cron delivery {platform} {}", known.identity());
        let summary = msg!(
            "cron-lost-together",
            "Cron jobs do not reach {$platform} because {$cause}",
            platform,
            cause = shared.describe()
        );
        finding = finding.cause(key, Some(summary));
    }
    let run = audit.hermes("run", job, "");
    let remedy = known.known.and_then(|known| known.remedy(audit.cx.home, &run));
    finding.hint(
        remedy
            .unwrap_or_else(|| msg!("cron-check-connection", "check the connection and the target, then {$run}", run)),
    )
}

/// Any later run, even a silent one, clears the error from the job's record.
fn failed_earlier(audit: &Audit<'_>, job: &Job) -> Option<Finding> {
    let (runs, since) = (audit.runs(job), audit.recent_since(job));
    let lost: Vec<_> = runs.iter().filter(|run| run.at > since && run.delivery.as_deref() == Some("failed")).collect();
    let last = lost.first()?.at;
    let message = msg!(
        "cron-lost-earlier",
        "\"{$job}\" did not reach {$target} {$times ->\n[one] on\n*[other] {$times} times, last on\n} {$day}",
        job = name(job),
        target = target(job),
        times = lost.len(),
        day = time::day(last)
    );
    let finding = about(&RULE, job, message).identity(format!("{} earlier", subject(job)));
    // A report since then has seen the error itself, and told of it.
    let was_told = audit.before.undelivered.get(subject(job)).is_some_and(|told| last <= *told);
    (!was_told).then(|| finding.severity(Severity::Warning).hint_look(audit.why(job)))
}

fn unconfirmed(audit: &Audit<'_>, job: &Job) -> Option<Finding> {
    let targets = Some(value::strings(&job.0["last_delivery_unverified"])).filter(|targets| !targets.is_empty())?;
    let message = msg!(
        "cron-unconfirmed",
        "the last message of \"{$job}\" may not have arrived: {$target} did not confirm it",
        job = name(job),
        target = excerpt(&targets.join(","), 40)
    );
    let finding = about(&RULE, job, message).identity(format!("{} unconfirmed", subject(job)));
    Some(finding.severity(Severity::Warning).impact(Impact::Risk).hint_look(audit.why(job)))
}
