//! The work on one home: each job decides, its plan is applied, and what is new is sorted out.
//! Nothing is remembered until the report has been delivered.

mod gather;

use std::collections::HashSet;

use serde_json::Value;

use super::flags::Clock;
use super::pending::Pending;
use crate::base::error::Result;
use crate::change::{self, Audience, Plan, Writer};
use crate::cron::hermes_delivery::{DeliveryAttempt, HermesDelivery};
use crate::cron::run_history::{self, RunHistory};
use crate::deliver::console::{self, Progress};
use crate::finding::{COMMON_RULES, Role};
use crate::hermes::Home;
use crate::job::silence::{self, Ignored};
use crate::job::{Job, JobContext, Outcome, ROUND};
use crate::messages::{Message, msg};
use crate::report::list::Page;
use crate::report::news::RoundMemo;
use crate::report::seen::{Reader, State};
use crate::report::{Report, briefing};
use crate::settings::{Route, Settings};
use crate::skills::curator::SKILL_ARCHIVED;
use crate::store::clock::{self, ClockCheck, RunTimes};
use crate::store::history;
use crate::{memory, registry};

/// Whether a run acts, and what it shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// It acts, shows what is new, and remembers that.
    Real,
    /// It shows what a real run would.
    Dry,
    /// A dry run that shows all that is open.
    All,
}

/// What the reader gets.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// One job's list.
    Job,
    /// The list of a round, in which each job's metrics go under its name.
    Round,
    Briefing,
}

/// The terms of one run.
#[derive(Clone, Copy)]
pub struct Terms {
    pub clock: Clock,
    pub mode: Mode,
    pub form: Form,
    pub reader: Reader,
}

pub struct HomeRun {
    pub report: Report,
    /// Where the whole report was saved.
    pub saved: Option<String>,
    pub terms: Terms,
    /// `None` in a dry run, or where the home cannot be written. Its lock lasts until the report
    /// is remembered, so that a second copy of the job finds nothing new.
    pub writer: Option<Writer>,
    pending: Vec<Pending>,
    attempt: Option<DeliveryAttempt>,
    ignored: Ignored,
    /// The keys of the ignored findings that are gone, or worse, or whose snooze has ended.
    no_longer_ignored: HashSet<String>,
    /// What the round itself will remember, if it sends a briefing.
    round_memo: Option<RoundMemo>,
}

impl HomeRun {
    pub fn new(report: Report, terms: Terms) -> Self {
        Self {
            report: Report { shows_all: terms.mode == Mode::All, ..report },
            saved: None,
            terms,
            writer: None,
            pending: Vec::new(),
            attempt: None,
            ignored: Ignored::default(),
            no_longer_ignored: HashSet::new(),
            round_memo: None,
        }
    }

    /// Takes the home's lock. A scheduled run is also recorded, even if its settings are wrong.
    pub fn begin(&mut self, home: &Home) {
        if self.terms.mode != Mode::Real {
            return;
        }
        let _progress = Progress::start(&msg!("progress-lock", "waiting for another run"));
        match Writer::open(&home.root, self.terms.clock.lock_timeout) {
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
        let Some(writer) = self.writer.as_ref().filter(|_| self.terms.reader.is_scheduled()) else { return Ok(()) };
        let hermes = HermesDelivery::of(home, &registry::job_names());
        if self.terms.reader == Reader::Scheduled(Route::Hermes) {
            self.attempt = Some(hermes.hand_over(self.report.tool, console::is_watched()));
        }
        // For every job, run now or not: this run's result will replace the last in Hermes's record.
        for job in registry::job_names().into_iter().chain([ROUND]) {
            let mut state = State::load(&home.root, job, self.terms.reader);
            if state.settle(|attempt| hermes.arrived(attempt)) {
                writer.store(&self.terms.reader.path(job), &state)?;
            }
        }
        let mut history = RunHistory::load(&home.root);
        history.record_scheduled_run(self.report.tool, self.terms.clock.now);
        writer.store(run_history::FILE.as_ref(), &history)
    }

    /// `all_profiles` says that the other profiles are being checked too.
    pub fn work(&mut self, home: &mut Home, settings: &Settings, jobs: &[&'static Job], all_profiles: bool) {
        if !jobs.iter().any(|job| job.reads_bodies) {
            home.drop_bodies();
        }
        let clock_check = self.check_clock(home);
        self.read_choices(settings);
        // Jobs that only read are still worth running on a home that cannot be written.
        let can_write = self.writer.is_some() || self.terms.mode != Mode::Real;
        for &job in jobs.iter().filter(|job| can_write || !job.writes) {
            let _progress = Progress::start(&Message::text(job.name));
            let state = self.state(home, job.name);
            let outcome = self.decide_and_apply(home, settings, job, clock_check, &state.reported.memo);
            self.take(job.name, job.rules, settings, outcome, state);
        }
        if self.terms.form != Form::Job {
            self.end_round(home, settings, all_profiles);
        }
        if let Some((writer, history)) = self.writer.as_ref().zip(history::to_store(home)) {
            // If this fails, the next run only has more to read.
            writer.store(history::FILE.as_ref(), history).ok();
        }
        self.report.arrange();
        if let Some(writer) = self.writer.as_ref().filter(|_| self.speaks()) {
            // Only a convenience: whatever stops it will also stop `remember`, which says so.
            self.saved =
                writer.save_report(self.report.tool, &Page::whole(&self.report).plain(), self.terms.clock.now).ok();
        }
    }

    /// Finds what is open in the home as it is, and not as it would be after the jobs had acted.
    /// With `looks_back` it also finds the changes that the last report told of.
    pub fn look(mut self, home: &Home, settings: &Settings, jobs: &[&'static Job], looks_back: bool) -> Report {
        let clock_check = self.check_clock(home);
        self.read_choices(settings);
        for &job in jobs {
            let _progress = Progress::start(&Message::text(job.name));
            let state = self.state(home, job.name);
            let memo =
                state.earlier_memo.as_ref().filter(|_| looks_back && !job.writes).unwrap_or(&state.reported.memo);
            let outcome = self.decide(home, settings, job, clock_check, memo).map(|mut outcome| {
                let planned = std::mem::take(&mut outcome.plan).notices;
                let archives = planned.into_iter().filter(|notice| *notice.rule == SKILL_ARCHIVED);
                outcome.findings.retain(|finding| !job.writes || finding.rule.role != Role::Done);
                outcome.findings.extend(archives.map(|archive| archive.due(self.terms.clock.now)));
                outcome
            });
            self.take(job.name, job.rules, settings, outcome, state);
        }
        self.report.arrange();
        self.report
    }

    /// For a report that we send ourselves, and so know to have arrived, though Hermes runs us.
    pub fn needs_no_confirmation(&mut self) {
        self.attempt = None;
    }

    /// Whether there is a message to send.
    pub fn speaks(&self) -> bool {
        match self.terms.form {
            Form::Briefing => briefing::is_called_for(&self.report, self.terms.clock.now),
            Form::Job | Form::Round => self.report.speaks(),
        }
    }

    fn state(&self, home: &Home, job: &str) -> State {
        let mut state = State::load(&home.root, job, self.terms.reader);
        // A dry run has not yet asked whether the last report arrived.
        state.settle(|attempt| HermesDelivery::of(home, &registry::job_names()).arrived(attempt));
        state
    }

    fn check_clock(&self, home: &Home) -> ClockCheck {
        let before = RunTimes::load(&home.root);
        let mut times = before;
        let check = times.check(self.terms.clock.now);
        if let Some(writer) = self.writer.as_ref().filter(|_| times != before) {
            // If this fails, the next run compares with an earlier one, and doubts more rather than less.
            writer.store(clock::FILE.as_ref(), &times).ok();
        }
        check
    }

    fn decide(&self, home: &Home, settings: &Settings, job: &Job, clock: ClockCheck, memo: &Value) -> Result<Outcome> {
        (job.decide)(&JobContext {
            home,
            settings,
            now: self.terms.clock.now,
            clock,
            job_names: &registry::job_names(),
            scheduled: self.terms.reader.is_scheduled(),
            is_briefing: self.terms.form == Form::Briefing,
            dry_run: self.terms.mode != Mode::Real,
            memo,
        })
    }

    fn decide_and_apply(
        &mut self,
        home: &mut Home,
        settings: &Settings,
        job: &'static Job,
        clock_check: ClockCheck,
        memo: &Value,
    ) -> Result<Outcome> {
        let scheduled = self.terms.reader.is_scheduled();
        let decide = |home: &Home| self.decide(home, settings, job, clock_check, memo);
        let Some(writer) = self.writer.as_ref().filter(|_| job.writes) else {
            let mut outcome = decide(home)?;
            if let Some(writer) = self.writer.as_ref().filter(|_| outcome.history.is_some()) {
                crate::history::store(writer, home, settings, &mut outcome);
                home.close_own_records();
            }
            if let Some(library) = change::predict(home, &outcome.plan) {
                home.use_predicted_library(library);
            }
            outcome.findings.append(&mut outcome.plan.notices);
            return Ok(outcome);
        };
        if change::is_interrupted(&home.root)
            && let Err(error) = writer.recover(home, scheduled)
        {
            // A backup cannot wait until the other change is settled.
            let is_backup = job.name == memory::backup::JOB.name;
            let Some(Ok(mut outcome)) = is_backup.then(|| decide(home)) else { return Err(error) };
            writer.keep(&outcome.plan.keeping)?;
            outcome.unreadable.push(error);
            return Ok(Outcome { plan: Plan::default(), ..outcome });
        }
        let (plan, outcome, measured) = writer.change(home, Audience { job: Some(job.name), scheduled }, |home| {
            decide(home).map(|mut outcome| (std::mem::take(&mut outcome.plan), outcome))
        })?;
        self.report.verified.extend(measured.map(|measured| measured.describe(None)));
        Ok(Outcome { plan, ..outcome })
    }

    /// To be called once the report has been delivered, or if there was none to deliver.
    /// `last_number` is the highest that an item of a briefing has had.
    pub fn remember(&mut self, was_sent: bool, last_number: u32) -> Result<()> {
        let Some(writer) = &self.writer else { return Ok(()) };
        if let (Some(memo), Some(pending)) = (self.round_memo.take(), self.pending.last_mut()) {
            pending.if_sent.memo = RoundMemo { last_number: last_number.max(memo.last_number), ..memo }.to_json();
        }
        for pending in &self.pending {
            pending.store(writer, self.terms.reader, was_sent, self.attempt.as_ref())?;
        }
        let delivered: HashSet<_> =
            self.pending.iter().flat_map(|pending| &pending.notices).map(|notice| &notice.key).collect();
        let scheduled = self.terms.reader.is_scheduled();
        writer.clear_outbox(|notice| delivered.contains(&notice.finding.key) && (scheduled || !notice.scheduled))?;

        // A single job may have been given flags that narrow what it finds, so only a round may end an `ignore`.
        let mut ignored = self.ignored.clone();
        ignored.forget(|key, mark| {
            let is_common = COMMON_RULES.iter().any(|rule| rule.id == mark.rule);
            self.no_longer_ignored.contains(key) || (is_common && self.report.ignored().all(|it| it.key != key))
        });
        if self.terms.form != Form::Job && ignored != self.ignored {
            writer.store(silence::FILE.as_ref(), &ignored)
        } else {
            Ok(())
        }
    }
}
