//! The work on one home: each job decides, its plan is applied, and what is new is sorted out.
//! Nothing is remembered until the report has been delivered.

use std::collections::HashSet;

use serde_json::Value;

use super::flags::Clock;
use crate::base::error::Result;
use crate::base::text::slashed;
use crate::change::{self, Audience, Plan, Writer};
use crate::cron::hermes_delivery::{DeliveryAttempt, HermesDelivery};
use crate::cron::run_history::{self, RunHistory};
use crate::deliver::console::{self, Progress};
use crate::finding::Finding;
use crate::finding::outbox::{self, Outbox};
use crate::hermes::Home;
use crate::job::{Job, JobContext, Outcome};
use crate::messages::{Message, msg};
use crate::registry;
use crate::report::Report;
use crate::report::list::Page;
use crate::report::seen::{Reader, Reported, State, Unconfirmed};
use crate::settings::{Route, Settings};
use crate::store::clock::{self, ClockCheck, RunTimes};

#[derive(Clone, Copy)]
pub struct Mode {
    pub clock: Clock,
    pub dry_run: bool,
    pub shows_all: bool,
    pub scheduled: bool,
    pub route: Route,
    /// Whether each job's metrics go under its name.
    pub is_round: bool,
}

impl Mode {
    fn reader(self) -> Reader {
        if self.scheduled { Reader::Scheduled(self.route) } else { Reader::ByHand }
    }
}

pub struct HomeRun {
    pub report: Report,
    /// Where the whole report was saved.
    pub saved: Option<String>,
    mode: Mode,
    /// `None` in a dry run, or where the home cannot be written. Its lock lasts until the report
    /// is remembered, so that a second copy of the job finds nothing new.
    writer: Option<Writer>,
    pending: Vec<Pending>,
    attempt: Option<DeliveryAttempt>,
}

/// What one job will have told the reader.
struct Pending {
    job: &'static Job,
    state: State,
    reported: Reported,
    notices: Vec<Finding>,
}

impl HomeRun {
    pub fn new(report: Report, mode: Mode) -> Self {
        Self { report, saved: None, mode, writer: None, pending: Vec::new(), attempt: None }
    }

    /// Takes the home's lock. A scheduled run is also recorded, even if its settings are wrong.
    pub fn begin(&mut self, home: &Home) {
        if self.mode.dry_run {
            return;
        }
        let _progress = Progress::start(&msg!("progress-lock", "waiting for another run"));
        match Writer::open(&home.root, self.mode.clock.lock_timeout) {
            Ok(writer) => self.writer = Some(writer),
            Err(error) => self.report.fail(
                self.report.tool,
                &error.with_consequence(msg!("nothing-changed-or-remembered", "nothing was changed or remembered")),
            ),
        }
        if let Err(error) = self.record_scheduled_run(home) {
            self.report.fail(self.report.tool, &error);
        }
    }

    fn record_scheduled_run(&mut self, home: &Home) -> Result<()> {
        let Some(writer) = self.writer.as_ref().filter(|_| self.mode.scheduled) else { return Ok(()) };
        let hermes = HermesDelivery::of(home, &registry::job_names());
        self.attempt =
            (self.mode.route == Route::Hermes).then(|| hermes.hand_over(self.report.tool, console::is_watched()));
        // For every job, run now or not: this run's result will replace the last in Hermes's record.
        for job in registry::job_names() {
            let mut state = State::load(&home.root, job, self.mode.reader());
            if state.settle(|attempt| hermes.arrived(attempt)) {
                writer.store(&self.mode.reader().path(job), &state)?;
            }
        }
        let mut history = RunHistory::load(&home.root);
        history.record_scheduled_run(self.report.tool, self.mode.clock.now);
        writer.store(run_history::FILE.as_ref(), &history)
    }

    pub fn work(&mut self, home: &mut Home, settings: &Settings, jobs: &[&'static Job]) {
        if !jobs.iter().any(|job| job.reads_bodies) {
            home.drop_bodies();
        }
        let clock_check = self.check_clock(home);
        // Jobs that only read are still worth running on a home that cannot be written.
        let can_write = self.writer.is_some() || self.mode.dry_run;
        for &job in jobs.iter().filter(|job| can_write || !job.writes) {
            let _progress = Progress::start(&Message::text(job.name));
            let mut state = State::load(&home.root, job.name, self.mode.reader());
            // A dry run has not yet asked whether the last report arrived.
            state.settle(|attempt| HermesDelivery::of(home, &registry::job_names()).arrived(attempt));
            let outcome = self.decide_and_apply(home, settings, job, clock_check, &state.reported.memo);
            self.mark_new(job, settings, outcome, state);
        }
        self.report.arrange();
        self.report.known = self.report.findings.extract_if(.., |it| !it.new && !self.mode.shows_all).collect();
        if let Some(writer) = self.writer.as_ref().filter(|_| self.report.speaks()) {
            // Only a convenience: whatever stops it will also stop `remember`, which says so.
            self.saved =
                writer.save_report(self.report.tool, &Page::whole(&self.report).plain(), self.mode.clock.now).ok();
        }
    }

    fn check_clock(&self, home: &Home) -> ClockCheck {
        let before = RunTimes::load(&home.root);
        let mut times = before;
        let check = times.check(self.mode.clock.now);
        if let Some(writer) = self.writer.as_ref().filter(|_| times != before) {
            // If this fails, the next run compares with an earlier one, and doubts more rather than less.
            writer.store(clock::FILE.as_ref(), &times).ok();
        }
        check
    }

    fn decide_and_apply(
        &mut self,
        home: &mut Home,
        settings: &Settings,
        job: &'static Job,
        clock_check: ClockCheck,
        memo: &Value,
    ) -> Result<Outcome> {
        let Mode { clock, dry_run, scheduled, .. } = self.mode;
        let decide = |home: &Home| {
            (job.decide)(&JobContext {
                home,
                settings,
                now: clock.now,
                clock: clock_check,
                job_names: &registry::job_names(),
                scheduled,
                dry_run,
                memo,
            })
        };
        let Some(writer) = self.writer.as_ref().filter(|_| job.writes) else {
            let mut outcome = decide(home)?;
            if let Some(library) = change::predict(home, &outcome.plan) {
                home.use_predicted_library(library);
            }
            outcome.findings.append(&mut outcome.plan.notices);
            return Ok(outcome);
        };
        if change::is_interrupted(&home.root)
            && let Err(error) = writer.recover(home, scheduled)
        {
            let Ok(mut outcome @ Outcome { urgent: Some(_), .. }) = decide(home) else { return Err(error) };
            outcome.urgent.iter().flatten().try_for_each(|folder| writer.add_folder(folder))?;
            outcome.unreadable.push(error);
            return Ok(Outcome { plan: Plan::default(), ..outcome });
        }
        let (plan, outcome, measured) = writer.change(home, Audience { job: Some(job.name), scheduled }, |home| {
            decide(home).map(|mut outcome| (std::mem::take(&mut outcome.plan), outcome))
        })?;
        self.report.verified.extend(measured.map(|measured| measured.describe(None)));
        Ok(Outcome { plan, ..outcome })
    }

    fn mark_new(&mut self, job: &'static Job, settings: &Settings, outcome: Result<Outcome>, state: State) {
        let root = self.report.location.root.clone();
        let failed = outcome.is_err();
        let mut outcome = outcome.unwrap_or_else(|error| Outcome { failures: vec![error], ..Outcome::default() });
        outcome.failures.iter().for_each(|error| self.report.fail(job.name, error));

        let waiting = Outbox::load(&root)
            .notices
            .into_iter()
            .filter(|notice| notice.job.as_ref().is_none_or(|name| name == job.name));
        let mut notices: Vec<_> = state
            .owed
            .iter()
            .cloned()
            .chain(waiting.map(|notice| notice.finding))
            .map(|stored| stored.into_finding(registry::rules()))
            .collect();
        outbox::refresh_hints(&mut notices, &outcome.findings, &self.report.location);
        let unreadable = outcome.unreadable.iter().map(|error| Finding::from_error(error, &root, job.name));
        let mut findings: Vec<_> = notices.iter().cloned().chain(unreadable).chain(outcome.findings).collect();
        let mut keys = HashSet::new();
        findings.retain(|finding| settings.wants(finding) && keys.insert(finding.key.clone()));

        let blind = outcome
            .unreadable
            .iter()
            .chain(&outcome.failures)
            .filter_map(|error| error.path.as_ref()?.strip_prefix(&root).ok());
        let blind: Vec<_> = blind.map(slashed).collect();
        let seen = state.reported.mark_new(&mut findings, |mark| {
            failed
                || outcome.unchecked.iter().any(|rule| rule.id == mark.rule)
                || mark
                    .path
                    .as_ref()
                    .is_some_and(|path| blind.iter().any(|above| std::path::Path::new(path).starts_with(above)))
        });
        let reported = Reported { seen, memo: outcome.memo.unwrap_or_else(|| state.reported.memo.clone()) };
        self.pending.push(Pending { job, state, reported, notices });

        self.report.findings.append(&mut findings);
        self.report.actions.append(&mut outcome.plan.actions);
        if self.mode.is_round {
            self.report.metrics.insert(job.name.to_owned(), outcome.metrics.into());
        } else {
            self.report.metrics = outcome.metrics;
        }
    }

    /// To be called once the report has been delivered.
    pub fn remember(&self) -> Result<()> {
        let Some(writer) = &self.writer else { return Ok(()) };
        let scheduled = self.mode.scheduled;
        for Pending { job, state, reported, notices } in &self.pending {
            if *reported != state.reported || !notices.is_empty() {
                let attempt = self.attempt.clone().filter(|_| self.report.speaks());
                let unconfirmed = attempt.map(|attempt| Unconfirmed {
                    attempt,
                    before: state.reported.clone(),
                    notices: notices.iter().map(crate::finding::StoredFinding::of).collect(),
                });
                let state = State { reported: reported.clone(), unconfirmed, owed: Vec::new(), has_one_reader: true };
                writer.store(&self.mode.reader().path(job.name), &state)?;
            }
        }
        let delivered: HashSet<_> =
            self.pending.iter().flat_map(|pending| &pending.notices).map(|notice| &notice.key).collect();
        writer.clear_outbox(|notice| delivered.contains(&notice.finding.key) && (scheduled || !notice.scheduled))
    }
}
