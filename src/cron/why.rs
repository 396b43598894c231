//! `cron-audit why`: one job's recent runs, what each said, where that went, and why the owner heard nothing.

use serde_json::{Value, json};

use super::audit::{JOB, subject, why_command};
use super::cause::Cause;
use super::runs::{self, Run};
use crate::base::error::{Error, Result};
use crate::base::text::{self, excerpt};
use crate::base::time::{self, Time};
use crate::finding::Finding;
use crate::hermes::Home;
use crate::hermes::channels::{Channels, Reach};
use crate::hermes::cron::Job;
use crate::hermes::cron_output::Ending;
use crate::job::{Answer, Context, JobContext};
use crate::messages::{Language, Lines, Message, msg};
use crate::store::clock::ClockCheck;

const RUNS_SHOWN: usize = 10;

/// `language` is that of the JSON.
pub fn answer(cx: Context<'_>, wanted: &str, job_names: &[&'static str], language: Language) -> Result<Answer> {
    let job = find(cx.home.cron_jobs()?, wanted)?;
    let all = runs::of(cx.home, job)?;
    let channels = Channels::of(cx.home);
    let places: Vec<_> = all.iter().enumerate().map(|(index, run)| place(&channels, job, run, index == 0)).collect();
    let findings = findings_about(cx, job, job_names)?;
    let reason = reason(job, &all, &places, &findings);

    let this_command = why_command(cx.home, job);
    let mut text = Lines::from(heading(job));
    text.push(reason.clone());
    for finding in &findings {
        text.push_blank();
        text.push(finding.message.clone());
        let is_of_use = |hint: String| hint != this_command && text::pastable(&hint).is_some();
        if let Some(hint) = finding.hint.clone().filter(|hint| is_of_use(hint.render())) {
            text.push_indented(msg!("why-hint", "→ {$hint}", hint));
        }
    }
    if !all.is_empty() {
        text.push_blank();
        text.push(msg!("why-runs", "Recent runs, newest first:"));
    }
    let mut listed = Vec::new();
    for (run, place) in all.iter().zip(&places).take(RUNS_SHOWN) {
        let (result, words) = result(job, run);
        let at = local(job, run.at);
        text.push_indented(match place.describe() {
            Some(place) => msg!("why-run-sent", "{$at}  {$words} → {$place}", at, words = &words, place),
            None => msg!("why-run", "{$at}  {$words}", at, words = &words),
        });
        let said = words.render_in(language);
        listed.push(json!({"at": time::iso(run.at), "result": result, "text": said, "delivery": place.name()}));
    }
    if let Some(folder) = job.output_folder().map(|folder| cx.home.path(folder)).filter(|folder| folder.is_dir()) {
        text.push(msg!("why-folder", "The whole outputs are in {$folder}", folder = folder.display()));
    }
    let findings: Vec<_> = findings.iter().map(|finding| finding.to_json_in(language)).collect();
    let (id, name, reason) = (subject(job), job.label(), reason.render_in(language));
    Ok(Answer::new(text, json!({"id": id, "name": name, "reason": reason, "runs": listed, "findings": findings})))
}

pub fn has_job(home: &Home, wanted: &str) -> bool {
    home.cron_jobs().is_ok_and(|jobs| find(jobs, wanted).is_ok())
}

/// By its id, else its name, else the start of its id or a part of its name.
fn find<'a>(jobs: &'a [Job], wanted: &str) -> Result<&'a Job> {
    let lower = wanted.to_lowercase();
    let ways: [&dyn Fn(&Job) -> bool; 3] =
        [&|job| job.text("id") == Some(wanted), &|job| job.label().to_lowercase() == lower, &|job| {
            subject(job).starts_with(wanted) || job.label().to_lowercase().contains(&lower)
        }];
    let listed = |jobs: &[&Job]| {
        let names: Vec<_> = jobs.iter().map(|job| format!("{} ({})", excerpt(job.label(), 40), subject(job))).collect();
        Message::some_of(&names, 10)
    };
    let wanted = excerpt(wanted, 60);
    for fits in ways {
        match jobs.iter().filter(|job| fits(job)).collect::<Vec<_>>()[..] {
            [] => {}
            [job] => return Ok(job),
            ref several => {
                let fault =
                    msg!("why-ambiguous", "\"{$wanted}\" could be any of {$jobs}", wanted, jobs = listed(several));
                return Err(Error::new(fault).hint(msg!("why-ambiguous-hint", "give the job's id")));
            }
        }
    }
    let hint = match jobs.is_empty() {
        true => msg!("why-no-jobs", "this home has no cron jobs"),
        false => msg!("why-jobs-are", "the jobs are {$jobs}", jobs = listed(&Vec::from_iter(jobs))),
    };
    Err(Error::new(msg!("why-no-such-job", "there is no cron job \"{$wanted}\"", wanted)).hint(hint))
}

/// What the audit finds about the job, and about the scheduler that runs it.
fn findings_about(cx: Context<'_>, job: &Job, job_names: &[&'static str]) -> Result<Vec<Finding>> {
    let Context { home, settings, now } = cx;
    let (clock, memo) = (ClockCheck::FirstRun, &Value::Null);
    let cx =
        JobContext { home, settings, now, clock, job_names, scheduled: false, dry_run: true, is_briefing: false, memo };
    let mut findings = (JOB.decide)(&cx)?.findings;
    findings.retain(|finding| finding.subject == subject(job) || (finding.subject == "ticker" && job.is_active()));
    Ok(findings)
}

fn heading(job: &Job) -> Message {
    let schedule = job.text("schedule_display").map_or_else(|| job.schedule(), str::to_owned);
    let (name, id, schedule, target) = (excerpt(job.label(), 60), subject(job), excerpt(&schedule, 60), target(job));
    match job.time("next_run_at").filter(|_| job.is_active()).map(|next| local(job, next)) {
        Some(next) => {
            msg!(
                "why-job-due",
                "\"{$name}\" ({$id}): `{$schedule}`, to {$target}, next due {$next}",
                name,
                id,
                schedule,
                target,
                next
            )
        }
        None => msg!("why-job", "\"{$name}\" ({$id}): `{$schedule}`, to {$target}", name, id, schedule, target),
    }
}

/// In the zone of the job's schedule.
fn local(job: &Job, time: Time) -> String {
    time.with_timezone(&job.zone()).format("%Y-%m-%d %H:%M").to_string()
}

fn target(job: &Job) -> String {
    if job.targets().is_empty() { "local".to_owned() } else { excerpt(&job.targets().join(","), 60) }
}

/// How the run ended, as JSON spells it and in words.
fn result(job: &Job, run: &Run) -> (&'static str, Message) {
    if let Some((_, cause)) = run.hidden_error(job) {
        return (
            "failed",
            msg!("why-failed-under-ok", "failed, though listed as ok: {$cause}", cause = cause.describe()),
        );
    }
    match &run.ending {
        Ending::Said(words) => ("said", msg!("why-said", "said \"{$words}\"", words = excerpt(words, 80))),
        Ending::Silent => ("silent", msg!("why-silent", "had nothing to say")),
        Ending::Failed(error) => {
            ("failed", msg!("why-failed", "failed: {$cause}", cause = Cause::of_run(job, error).describe()))
        }
        Ending::Unknown => ("unknown", msg!("why-not-kept", "ran; what it said was not kept")),
    }
}

/// Where a run's words went.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    NothingToSend,
    Delivered,
    Queued,
    Lost,
    /// It was not sent: the target is `local`, or leads nowhere.
    OnlySaved,
    /// A failure of which Hermes had told before.
    HeldBack,
    NotRecorded,
}

fn place(channels: &Channels, job: &Job, run: &Run, is_newest: bool) -> Place {
    let targets = if run.error().is_some() { job.failure_targets() } else { job.targets() };
    let (reach, is_last) = (channels.reach(&targets, job.origin()), is_newest && runs::is_latest(job, run));
    match run.delivery.as_deref() {
        Some("delivered") => Place::Delivered,
        Some("queued") => Place::Queued,
        Some("failed") => Place::Lost,
        Some("suppressed_acked") => Place::HeldBack,
        _ if run.ending == Ending::Silent => Place::NothingToSend,
        Some("suppressed") if run.ending == Ending::Unknown && reach != Reach::Local => Place::NothingToSend,
        Some(_) => Place::OnlySaved,
        None if is_last && job.delivery_error().is_some() => Place::Lost,
        None if reach == Reach::Local => Place::OnlySaved,
        None if is_last && reach == Reach::Somebody => Place::Delivered,
        None => Place::NotRecorded,
    }
}

impl Place {
    fn name(self) -> &'static str {
        match self {
            Self::NothingToSend => "none",
            Self::Delivered => "delivered",
            Self::Queued => "queued",
            Self::Lost => "failed",
            Self::OnlySaved => "saved",
            Self::HeldBack => "held-back",
            Self::NotRecorded => "unknown",
        }
    }

    fn describe(self) -> Option<Message> {
        Some(match self {
            Self::NothingToSend => return None,
            Self::Delivered => msg!("why-delivered", "delivered"),
            Self::Queued => msg!("why-queued", "queued for delivery"),
            Self::Lost => msg!("why-lost", "delivery failed"),
            Self::OnlySaved => msg!("why-only-saved", "only saved"),
            Self::HeldBack => msg!("why-held-back", "not sent again"),
            Self::NotRecorded => msg!("why-not-recorded", "delivery not recorded"),
        })
    }
}

/// The answer in one sentence: the first thing, on the way from the scheduler to the chat, that stops the job's words.
fn reason(job: &Job, runs: &[Run], places: &[Place], findings: &[Finding]) -> Message {
    let has = |ids: &[&str]| findings.iter().any(|finding| ids.contains(&finding.rule.id));
    let silent = places.iter().take_while(|place| **place == Place::NothingToSend).count();
    let target = target(job);
    if !job.is_active() && !has(&["cron-runs-while-paused"]) {
        return match job.text("state") {
            Some("completed") => msg!("why-is-completed", "You hear nothing because it has finished."),
            _ => msg!("why-is-paused", "You hear nothing because it is paused."),
        };
    }
    if has(&["cron-scheduler-paused", "cron-ticker-dead", "cron-invalid", "cron-stopped", "cron-overdue"]) {
        return msg!("why-not-run", "You hear nothing because Hermes is not running it.");
    }
    if job.time("last_run_at").is_none() && runs.is_empty() {
        return msg!("why-not-yet", "You have heard nothing because it has not run yet.");
    }
    if job.has_failed() || has(&["cron-fails-under-ok"]) {
        return msg!("why-it-fails", "You got no result because its last run failed.");
    }
    if job.delivery_error().is_some() || places.first() == Some(&Place::Lost) {
        return msg!("why-delivery-fails", "You heard nothing because its message did not reach {$target}.", target);
    }
    if target == "local" {
        return msg!("why-local", "You hear nothing because it delivers to local, which only saves the output.");
    }
    match places.first() {
        Some(Place::NothingToSend) => msg!(
            "why-nothing-to-say",
            "You heard nothing because its last {$silent ->\n[one] run\n*[other] {$silent} runs\n} had nothing to say.",
            silent
        ),
        Some(Place::Delivered) => {
            msg!("why-was-delivered", "Its last message was delivered. Look in {$target}.", target)
        }
        _ if has(&["cron-undelivered"]) => {
            msg!("why-nowhere", "You hear nothing because {$target} leads nowhere.", target)
        }
        _ => msg!("why-unknown", "It ran, and Hermes has no record of where its last message went."),
    }
}
