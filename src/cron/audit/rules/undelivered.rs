//! Jobs whose words are sent nowhere.

use crate::base::text::{self, excerpt, quote};
use crate::cron::audit::{Audit, about, fix, name, subject};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::channels::{self, KEYWORDS, PLATFORMS, Reach};
use crate::hermes::cron::Job;
use crate::hermes::edit::HermesEdit;
use crate::messages::{Message, count, msg};

pub static RULE: Rule = Rule {
    id: "cron-undelivered",
    severity: Severity::Warning,
    impact: Impact::Harm,
    title: "Cron jobs that tell nobody",
    why: "What it says is only saved on disk.",
    explanation: "The job's target leads nowhere, such as `origin` with no chat and no home channel. `deliver: local` \
                  is usually meant, and is reported only when something is lost: the job fails, it is a `no_agent` job \
                  whose saved outputs hold messages, or it is one of ours. A script that only logs its work is a note. A job that sends only its failures nowhere \
                  is a note until it fails.",
    example: "A disk check made from the shell has said \"99% full\" twelve times, to nobody.",
    fix: Some("send them to your chat"),
    ..Rule::USUAL
};

pub fn check(audit: &mut Audit<'_>) {
    for job in audit.active_jobs() {
        if let Some(finding) =
            misspelt(audit, job).or_else(|| unheard(audit, job)).or_else(|| failures_unheard(audit, job))
        {
            audit.watch(finding);
        }
    }
}

fn unheard(audit: &Audit<'_>, job: &Job) -> Option<Finding> {
    let finding = retarget(audit, job, about(&RULE, job, why_unheard(audit, job)?));
    if !keeps_a_log(audit, job) {
        return Some(finding);
    }
    // It has a key of its own, so that it is news when the job has something to say after all.
    let note = Finding { fix: None, cause: None, ..finding }.identity(format!("{} log", subject(job)));
    Some(note.severity(Severity::Info).impact(Impact::Minor))
}

/// Whether what a working script saves locally is a record of its work, and no message. A script that watches
/// something is silent most of the time and then says a line or two, or else it says that something is wrong.
fn keeps_a_log(audit: &Audit<'_>, job: &Job) -> bool {
    const ALARMS: [&str; 13] = [
        "error:", "fatal", "failed", "warning", "alert", "% full", " is down", "⚠", "🚨", "失败", "错误", "警告",
        "告警",
    ];
    let is_local = audit.channels.reach(&job.targets(), job.origin()) == Reach::Local;
    if !is_local || job.has_failed() || audit.our_program(job).is_some() {
        return false;
    }
    let runs = audit.runs(job);
    let said: Vec<_> = runs.iter().filter_map(|run| run.words()).collect();
    let Some(latest) = said.first().map(|words| words.to_lowercase()) else { return false };
    let speaks_seldom = said.len() * 2 <= runs.len() && latest.lines().count() <= 2;
    !speaks_seldom && !ALARMS.iter().any(|alarm| latest.contains(alarm))
}

/// A target that names no platform. Once Hermes has tried it, the failed delivery says so.
fn misspelt(audit: &Audit<'_>, job: &Job) -> Option<Finding> {
    let (wrong, _) = correction(audit, job).filter(|_| job.delivery_error().is_none())?;
    let message = msg!(
        "cron-no-platform",
        "\"{$job}\" delivers to \"{$target}\", which is no platform of Hermes's",
        job = name(job),
        target = excerpt(&wrong, 40)
    );
    Some(retarget(audit, job, about(&RULE, job, message)))
}

/// The first target that names no platform, and all the targets with that one put right, if we can tell how.
fn correction(audit: &Audit<'_>, job: &Job) -> Option<(String, Option<String>)> {
    let mut targets = job.targets();
    let platform = |target: &str| target.split(':').next().unwrap_or_default().to_owned();
    let target = targets.iter_mut().find(|target| !audit.channels.knows(&platform(target)))?;
    let (wrong, written) = (target.clone(), platform(target));
    let near = text::nearest(&written.to_lowercase(), PLATFORMS.into_iter().chain(KEYWORDS));
    let near = near.filter(|near| strsim::damerau_levenshtein(near, &written.to_lowercase()) <= 2);
    let Some(near) = near else {
        // A plugin may have added a platform of that name.
        let is_a_name = written.starts_with(|c: char| c.is_ascii_alphabetic())
            && written.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
        let may_be_right = is_a_name && (wrong.contains(':') || !audit.cx.home.path(".env").exists());
        return (!may_be_right).then_some((wrong, None));
    };
    *target = target.replacen(&written, near, 1);
    Some((wrong, Some(targets.join(","))))
}

fn why_unheard(audit: &Audit<'_>, job: &Job) -> Option<Message> {
    let target = target(job);
    let found_nobody = audit.runs(job).first().is_some_and(|run| run.delivery.as_deref() == Some("not_configured"));
    Some(match audit.channels.reach(&job.targets(), job.origin()) {
        Reach::Somebody => return None,
        Reach::Local => return lost_locally(audit, job),
        // Once Hermes has tried, the failed delivery says it.
        _ if job.delivery_error().is_some() => return None,
        Reach::NoBotChat => msg!(
            "cron-no-bot-chat",
            "\"{$job}\" delivers to {$target}, but Hermes has no such bot chat",
            job = name(job),
            target
        ),
        // With no `.env`, the channels are in the gateway's environment, out of sight.
        _ if !audit.cx.home.path(".env").exists() && !found_nobody => return None,
        Reach::NoOrigin => msg!(
            "cron-no-origin",
            "\"{$job}\" delivers to origin, but came from no chat, and there is no home channel",
            job = name(job)
        ),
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

/// What is lost by delivering to `local`, failures apart.
fn lost_locally(audit: &Audit<'_>, job: &Job) -> Option<Message> {
    if audit.our_program(job).is_some_and(|run| !run.mails) {
        return Some(msg!(
            "cron-local-ours",
            "\"{$job}\" delivers to local, so nobody sees our reports",
            job = name(job)
        ));
    }
    let runs = audit.runs(job);
    let messages: Vec<_> = runs.iter().filter_map(|run| run.words()).filter(|_| job.is_no_agent()).collect();
    Some(msg!(
        "cron-local-messages",
        "\"{$job}\" delivers to local, so nobody saw its {$messages} (the latest: \"{$latest}\")",
        job = name(job),
        messages = count::messages(messages.len()),
        latest = excerpt(messages.first()?, 60)
    ))
}

fn failures_unheard(audit: &Audit<'_>, job: &Job) -> Option<Finding> {
    let reach = |targets: &[String]| audit.channels.reach(targets, job.origin());
    let (own, usual) = (job.targets_in("failure_deliver"), reach(&job.targets()));
    let for_failures = if own.is_empty() { usual.clone() } else { reach(&own) };
    let is_known_lost = !own.is_empty() && for_failures != Reach::Somebody && audit.cx.home.path(".env").exists();
    if for_failures != Reach::Local && !is_known_lost {
        return None;
    }
    let finding = if job.has_failed() {
        about(&RULE, job, msg!("cron-local-failing", "nobody is told that \"{$job}\" fails", job = name(job)))
    } else if usual == Reach::Somebody {
        let message = msg!("cron-failures-unheard", "nobody will be told if \"{$job}\" fails", job = name(job));
        let finding = about(&RULE, job, message).identity(format!("{} failures", subject(job))).impact(Impact::Risk);
        // `local` was asked for. Any other target was meant to work.
        if for_failures == Reach::Local { finding.severity(Severity::Info) } else { finding }
    } else {
        return None;
    };
    if own.is_empty() && !audit.cx.home.version().has_current_cron() {
        return Some(retarget(audit, job, finding));
    }
    let chat = if usual == Reach::Somebody { Some(job.targets().join(",")) } else { working_chat(audit, job) };
    let Some(chat) = chat else { return Some(finding.hint(set_home(audit, job, "--failure-deliver"))) };
    let summary = msg!("cron-fix-send-failures", "send its failures to {$chat}", chat = excerpt(&chat, 40));
    let fix = fix(HermesEdit::deliver_failures(audit.cx.home, job, &chat), summary);
    Some(Finding {
        fix,
        ..finding.hint_command(audit.hermes("edit", job, &format!("--failure-deliver {}", quote(&chat))))
    })
}

/// Adds the hint and the fix that send the job's words where somebody reads them.
pub fn retarget(audit: &Audit<'_>, job: &Job, finding: Finding) -> Finding {
    let is_usable = |targets: &String| {
        matches!(audit.channels.reach(&channels::targets(targets), job.origin()), Reach::Somebody | Reach::Local)
    };
    let corrected = correction(audit, job).and_then(|(_, targets)| targets).filter(is_usable);
    let Some(chat) = corrected.or_else(|| working_chat(audit, job)) else {
        return finding.hint(set_home(audit, job, "--deliver"));
    };
    let summary = msg!("cron-fix-send", "send it to {$chat}", chat = excerpt(&chat, 40));
    let fix = fix(HermesEdit::deliver(audit.cx.home, job, &chat), summary);
    Finding { fix, ..finding.hint_command(audit.hermes("edit", job, &format!("--deliver {}", quote(&chat)))) }
}

/// A home channel, else the chat in which the job was made, else the one that gets our reports. Never another job's,
/// which may be a group that should not read this one.
fn working_chat(audit: &Audit<'_>, job: &Job) -> Option<String> {
    let mut candidates = Vec::from_iter(audit.channels.first().map(str::to_owned));
    candidates
        .extend(job.origin().filter(|_| !job.targets().iter().any(|it| it == "origin")).map(|_| "origin".to_owned()));
    for ours in audit.active_jobs() {
        if ours.delivery_error().is_none() && audit.our_program(ours).is_some() {
            candidates.extend(audit.channels.destinations(ours));
        }
    }
    let tried = audit.channels.destinations(job);
    candidates.into_iter().find(|chat| {
        !tried.contains(chat) && audit.channels.reach(std::slice::from_ref(chat), job.origin()) == Reach::Somebody
    })
}

fn set_home(audit: &Audit<'_>, job: &Job, flag: &str) -> Message {
    let edit = audit.hermes("edit", job, &format!("{flag} all"));
    msg!("cron-set-home", "send /sethome in the chat that should get it, then {$edit}", edit)
}

pub fn target(job: &Job) -> String {
    excerpt(&job.targets().join(","), 40)
}
