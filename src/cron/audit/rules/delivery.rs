//! Jobs whose words reach nobody.

use super::failing::gist;
use crate::base::text::{excerpt, quote};
use crate::base::time;
use crate::cron::audit::{Audit, about, name};
use crate::finding::{Impact, Rule, Severity};
use crate::hermes::channels::{self, Reach};
use crate::hermes::cron::Job;
use crate::messages::{Message, count, msg};

pub static FAILED: Rule = Rule {
    id: "cron-delivery-failed",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Cron messages that did not arrive",
    why: "The job did its work, and nobody got the result.",
    explanation: "Hermes could not deliver the job's last message, though it may list the run as `ok`. The message is \
                  still in `cron/output/`.",
    example: "The bot was removed from the group that gets the report.",
    ..Rule::USUAL
};

pub static UNDELIVERED: Rule = Rule {
    id: "cron-undelivered",
    severity: Severity::Warning,
    impact: Impact::Harm,
    title: "Cron jobs that tell nobody",
    why: "What it says is only saved on disk.",
    explanation: "The job's target leads nowhere, such as `origin` with no chat and no home channel. `deliver: local` \
                  is usually meant, and is reported only when something is lost: the job fails, it is a `no_agent` job \
                  whose saved outputs hold messages, or it is one of ours.",
    example: "A disk check made from the shell has said \"99% full\" twelve times, to nobody.",
    ..Rule::USUAL
};

pub fn check_failed(audit: &mut Audit<'_>) {
    for job in audit.active_jobs() {
        let hint = match audit.channels.reach(&job.targets(), job.origin()) {
            Reach::Somebody => msg!(
                "cron-check-connection",
                "check the connection and the target, then {$run}",
                run = audit.hermes("run", job, "")
            ),
            _ => Message::text(retarget(audit, job)),
        };
        let (target, cause) = (target(job), gist(job.delivery_error().unwrap_or_default()));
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
        audit.watch(about(&FAILED, job, message).hint(hint), job.delivery_error().is_some());
    }
}

pub fn check_undelivered(audit: &mut Audit<'_>) {
    for job in audit.active_jobs() {
        let fault = why_unheard(audit, job);
        let is_open = fault.is_some();
        let finding = about(&UNDELIVERED, job, fault.unwrap_or(Message::text("")));
        audit.watch(finding.hint_command(retarget(audit, job)), is_open);
    }
}

fn why_unheard(audit: &mut Audit<'_>, job: &Job) -> Option<Message> {
    let target = target(job);
    Some(match audit.channels.reach(&job.targets(), job.origin()) {
        Reach::Somebody => return None,
        Reach::Local => return lost_locally(audit, job),
        Reach::NoOrigin => msg!(
            "cron-no-origin",
            "\"{$job}\" delivers to origin, but came from no chat, and there is no home channel",
            job = name(job)
        ),
        // Once Hermes has tried, the failed delivery says it.
        _ if job.delivery_error().is_some() => return None,
        Reach::NoBotChat => msg!(
            "cron-no-bot-chat",
            "\"{$job}\" delivers to {$target}, but Hermes has no such bot chat",
            job = name(job),
            target
        ),
        // With no `.env`, the channels are in the gateway's environment, out of sight.
        Reach::NoChannel(_) if !audit.cx.home.path(".env").exists() => return None,
        Reach::NoChannel(all) if all == "all" => {
            msg!("cron-all-no-channel", "\"{$job}\" delivers to all, but there is no home channel", job = name(job))
        }
        Reach::NoChannel(platform) => msg!(
            "cron-no-channel",
            "\"{$job}\" delivers to {$target}, but {$variable} is not set",
            job = name(job),
            target,
            variable = excerpt(&channels::variable(&platform), 40)
        ),
    })
}

/// What is lost by delivering to `local`, if anything is.
fn lost_locally(audit: &mut Audit<'_>, job: &Job) -> Option<Message> {
    let alerts = audit.channels.reach(&job.targets_in("failure_deliver"), job.origin()) == Reach::Somebody;
    if job.has_failed() && !alerts {
        return Some(msg!(
            "cron-local-failing",
            "\"{$job}\" delivers to local, so nobody is told that it fails",
            job = name(job)
        ));
    }
    if audit.our_program(job).is_some_and(|run| !run.mails) {
        return Some(msg!(
            "cron-local-ours",
            "\"{$job}\" delivers to local, so nobody sees our reports",
            job = name(job)
        ));
    }
    if !job.is_no_agent() {
        return None;
    }
    let messages = audit.outcome.readable(job.messages(audit.cx.home), &[&UNDELIVERED])?;
    let latest = excerpt(messages.first()?, 60);
    Some(msg!(
        "cron-local-messages",
        "\"{$job}\" delivers to local, so nobody saw its {$messages} (the latest: \"{$latest}\")",
        job = name(job),
        messages = count::messages(messages.len()),
        latest
    ))
}

fn retarget(audit: &Audit<'_>, job: &Job) -> String {
    audit.hermes("edit", job, &format!("--deliver {}", quote(audit.channels.first().unwrap_or("PLATFORM:CHAT_ID"))))
}

fn target(job: &Job) -> String {
    excerpt(&job.targets().join(","), 40)
}
