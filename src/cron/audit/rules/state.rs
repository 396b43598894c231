//! Jobs whose record says one thing, while Hermes does another.

use crate::base::text::{excerpt, quote};
use crate::base::time;
use crate::cron::audit::{Audit, about, fix, name};
use crate::cron::runs;
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::cron::Job;
use crate::hermes::edit::HermesEdit;
use crate::hermes::value;
use crate::messages::{Message, msg};

pub static STOPPED: Rule = Rule {
    id: "cron-stopped",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Cron jobs that will not run again",
    why: "You did not stop the job, and nothing else says that it has stopped.",
    explanation: "A job that should repeat for ever is marked completed, or Hermes paused it by itself, or it has no \
                  next run, or its next run is far later than its schedule says.",
    example: "A job for 07:00, 15:00 and 23:00 was marked completed after its first run.",
    fix: Some("resume them"),
    ..Rule::USUAL
};

pub static RUNS_WHILE_PAUSED: Rule = Rule {
    id: "cron-runs-while-paused",
    impact: Impact::Harm,
    title: "Cron jobs that look paused and still run",
    why: "You think that it has stopped, and it goes on acting and spending.",
    explanation: "The job's state is `paused`, but `enabled` is true. Before 0.22, Hermes looks only at `enabled`.",
    example: "The agent paused a job by editing `jobs.json`, and it went on posting every hour.",
    fix: Some("pause them for good"),
    ..Rule::USUAL
};

pub fn check_stopped(audit: &mut Audit<'_>) {
    for job in audit.jobs.iter().filter(|job| job.text("id").is_some()) {
        if audit.has_raised(&super::invalid::RULE, job) {
            continue;
        }
        let finding = if job.is_active() { without_next_run(audit, job) } else { stopped_by_hermes(audit, job) };
        if let Some(finding) = finding {
            audit.raise(finding);
        }
    }
}

fn stopped_by_hermes(audit: &Audit<'_>, job: &Job) -> Option<Finding> {
    let home = audit.cx.home;
    let resume = fix(HermesEdit::resume(home, job), msg!("cron-fix-resume", "resume it"));
    let is_off = !job.is_enabled() || home.version().has_current_cron();
    if job.text("state") == Some("completed") && job.is_endless() && is_off {
        let message =
            msg!("cron-completed", "\"{$job}\" should repeat for ever, but is marked completed", job = name(job));
        let hint = match home.version().may_have_current_cron() {
            true => {
                msg!("cron-make-anew", "ask the agent to make \"{$job}\" anew, and to remove this one", job = name(job))
            }
            false => Message::text(audit.hermes("resume", job, "")),
        };
        return Some(Finding { fix: resume, ..about(&STOPPED, job, message).hint(hint) });
    }
    let (by, reason) = job.text("paused_reason")?.split_once(':')?;
    if !by.to_lowercase().starts_with("auto-") {
        return None;
    }
    let message = msg!(
        "cron-auto-paused",
        "Hermes paused \"{$job}\" by itself: {$reason}",
        job = name(job),
        reason = excerpt(reason, 100)
    );
    let hint = msg!("cron-fix-and-resume", "put that right, then {$resume}", resume = audit.hermes("resume", job, ""));
    // Hermes would pause a job that has nothing to run again.
    let has_work = job.text("script").is_some() || (!job.is_no_agent() && job.text("prompt").is_some());
    Some(Finding { fix: resume.filter(|_| has_work), ..about(&STOPPED, job, message).hint(hint) })
}

fn without_next_run(audit: &Audit<'_>, job: &Job) -> Option<Finding> {
    let now = audit.cx.now;
    if job.text("schedule.kind") == Some("once") {
        let due = time::from_json(value::at(&job.0, "schedule.run_at"))?;
        if job.time("next_run_at").or(job.time("last_run_at")).is_some() || now - due < time::hours(1) {
            return None;
        }
        let message = msg!(
            "cron-once-missed",
            "\"{$job}\" was to run once, on {$day}, and never will",
            job = name(job),
            day = time::day(due)
        );
        return Some(about(&STOPPED, job, message).hint_command(audit.hermes("run", job, "")));
    }
    if job.time("paused_at").is_some() && audit.cx.home.version().has_current_cron() {
        let message =
            msg!("cron-half-paused", "\"{$job}\" is listed as active, but Hermes takes it for paused", job = name(job));
        return Some(about(&STOPPED, job, message).hint_command(audit.hermes("resume", job, "")));
    }
    let message = match job.time("next_run_at") {
        // A scheduler that works gives such a job a time within a minute, if it can.
        None if audit.is_scheduler_down || job.0.get("next_run_at").is_none() => return None,
        None => msg!("cron-no-next-run", "\"{$job}\" has no next run", job = name(job)),
        // Hermes holds a job back on purpose until the provider's usage limit resets.
        Some(next) if next - now < time::days(2) || job.time("quota_hold_until").is_some() => return None,
        Some(next) if runs::times_due(job, now, next)? < 3 => return None,
        Some(next) => msg!(
            "cron-parked",
            "\"{$job}\" will not run until {$day}, though its schedule is `{$schedule}`",
            job = name(job),
            day = time::day(next),
            schedule = excerpt(&job.schedule(), 40)
        ),
    };
    let again = audit.hermes("edit", job, &format!("--schedule {}", quote(&job.schedule())));
    let hint = match job.text("last_error").is_some_and(|error| error.contains("croniter")) {
        true => msg!("cron-install-croniter", "install croniter in Hermes's environment, then {$again}", again),
        false => Message::text(again),
    };
    Some(about(&STOPPED, job, message).hint(hint))
}

pub fn check_runs_while_paused(audit: &mut Audit<'_>) {
    for job in audit.jobs.iter().filter(|job| job.is_enabled() && job.text("state") == Some("paused")) {
        let ran_since = job.time("paused_at").is_some_and(|paused| job.time("last_run_at") > Some(paused));
        if audit.cx.home.version().has_current_cron() && !ran_since {
            continue;
        }
        let message = msg!("cron-still-runs", "\"{$job}\" is marked paused, but still runs", job = name(job));
        let finding = about(&RUNS_WHILE_PAUSED, job, message).hint_command(audit.hermes("pause", job, ""));
        audit.raise(Finding { fix: audit.pause_fix(job), ..finding });
    }
}
