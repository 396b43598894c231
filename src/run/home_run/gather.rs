//! Gathers what the jobs found into one report: what is ignored, what is new, and the news.

use std::collections::HashSet;

use super::{Form, HomeRun};
use crate::base::error::Result;
use crate::cron::unchecked_profiles;
use crate::finding::{Finding, Rule};
use crate::hermes::Home;
use crate::job::silence::Ignored;
use crate::job::{Context, Outcome, ROUND};
use crate::registry;
use crate::report::news::{Baseline, News, RoundMemo};
use crate::report::seen::{Repeats, State};
use crate::report::{Status, Tracked};
use crate::run::pending::{Gaps, Pending};
use crate::settings::Settings;

impl HomeRun {
    /// What the owner has chosen to hear more of, and to hear no more of.
    pub(super) fn read_choices(&mut self, settings: &Settings) {
        self.report.selected.clone_from(&settings.select);
        match Ignored::load(&self.report.location.root) {
            Ok(ignored) => self.ignored = ignored,
            Err(error) => self.report.fail(self.report.tool, &error),
        }
    }

    /// Adds a job's outcome to the report.
    pub(super) fn take(
        &mut self,
        job: &'static str,
        rules: &[&Rule],
        settings: &Settings,
        outcome: Result<Outcome>,
        state: State,
    ) {
        let home = self.report.location.clone();
        let has_failed = outcome.is_err();
        let mut outcome = outcome.unwrap_or_else(|error| Outcome { failures: vec![error], ..Outcome::default() });
        outcome.failures.iter().for_each(|error| self.report.fail(job, error));
        let gaps = Gaps::of(&outcome, has_failed, &home.root);
        let mut pending = Pending::new(job, state, &home, &outcome.findings);

        let unreadable = outcome.unreadable.iter().map(|error| Finding::from_error(error, &home.root, job));
        let mut findings: Vec<_> = pending.notices.iter().cloned().chain(unreadable).chain(outcome.findings).collect();
        let mut keys = HashSet::new();
        findings.retain(|finding| settings.wants(finding) && keys.insert(finding.key.clone()));
        for finding in &mut findings {
            let fingerprint = finding.fingerprint();
            if let Some(fix) = finding.fix.as_mut().filter(|fix| fix.argv.is_empty()) {
                fix.argv = home.argv(&[ROUND, "fix", "-y", "--finding", &fingerprint]);
            }
        }

        let now = self.terms.clock.now;
        for (key, mark) in self.ignored.marks() {
            if rules.iter().any(|rule| rule.id == mark.rule) && !keys.contains(key) && !gaps.hide(mark) {
                self.no_longer_ignored.insert(key.clone());
            }
        }
        for finding in findings.extract_if(.., |it| !it.is_dormant() && self.ignored.silences(it, now)) {
            self.report.findings.push(Tracked { finding, status: Status::Ignored });
        }
        let mut findings = findings.into_iter().map(|finding| Tracked { finding, status: Status::New }).collect();

        let repeats = Repeats {
            now,
            is_briefing: self.terms.form == Form::Briefing,
            remind_after_days: settings.remind_after_days,
        };
        pending.mark_new(&mut findings, outcome.memo, repeats, &gaps);
        for finding in findings.iter_mut().filter(|finding| self.ignored.has(finding)) {
            finding.status = Status::New;
            self.no_longer_ignored.insert(finding.key.clone());
        }
        let mut new = findings.iter().filter(|finding| finding.is_new());
        self.report.must_be_sent |= new.any(|finding| pending.notices.iter().any(|owed| owed.key == finding.key));
        self.pending.push(pending);

        self.report.findings.append(&mut findings);
        self.report.figures.append(&mut outcome.figures);
        self.report.actions.append(&mut outcome.plan.actions);
        self.report.change = outcome.plan.number.or(self.report.change);
        if self.terms.form != Form::Job {
            self.report.metrics.insert(job.to_owned(), outcome.metrics.into());
        } else {
            self.report.metrics = outcome.metrics;
        }
    }

    /// What belongs to no one job: the profiles that were left out, and the news.
    pub(super) fn end_round(&mut self, home: &Home, settings: &Settings, all_profiles: bool) {
        let now = self.terms.clock.now;
        let state = self.state(home, ROUND);
        let mut memo = RoundMemo::of(&state);
        let findings = if all_profiles { Vec::new() } else { unchecked_profiles::check(home, now) };
        self.take(ROUND, registry::ROUND_RULES, settings, Ok(Outcome { findings, ..Outcome::default() }), state);
        self.report.metrics.shift_remove(ROUND);
        if self.terms.form != Form::Briefing {
            return;
        }
        if let Some(last) = &memo.last {
            self.report.news = News::since(Context { home, settings, now }, last, self.writer.is_some()).count();
        }
        let has_news = !self.report.news.is_empty();
        // The nightly backup remembers something for the same reader, without having said a word.
        let is_first = self.pending.iter().filter(|it| it.job != crate::history::JOB.name).all(Pending::is_first);
        self.report.must_be_sent |= is_first || (settings.digest && has_news);
        let last = memo.last.replace(Baseline::of(home, now, memo.last.as_ref()));
        if let Some(pending) = self.pending.last_mut().filter(|_| last.is_none()) {
            pending.if_silent.memo = memo.to_json();
        }
        if has_news {
            memo.before = last;
        }
        self.round_memo = Some(memo);
    }
}
