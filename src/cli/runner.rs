//! The one way through, for a single job and for the round:
//! arguments → settings → read → decide → apply → report → deliver → remember.

use super::Exit;
use super::flags::{Clock, Common, Format, Reporting};
use super::shift::{Mode, Shift};
use crate::deliver::console;
use crate::error::Result;
use crate::hermes::Home;
use crate::hermes::locate::Location;
use crate::jobs::Job;
use crate::report::render::{CHAT_MESSAGE, Item, Page};
use crate::report::{ROUND, Report, Severity};
use crate::settings::Settings;

pub struct Run<'a> {
    pub tool: &'static str,
    pub common: &'a Common,
    pub reporting: &'a Reporting,
    /// Lays the program's own flags over a home's settings, and chooses the jobs.
    pub configure: &'a dyn Fn(&mut Settings) -> Vec<&'static Job>,
}

/// Runs one job, with `adjust` laying its own flags over the settings.
pub fn job(job: &'static Job, common: &Common, reporting: &Reporting, adjust: impl Fn(&mut Settings)) -> Exit {
    let configure = |settings: &mut Settings| {
        adjust(settings);
        vec![job]
    };
    Run { tool: job.name, common, reporting, configure: &configure }.go()
}

impl Run<'_> {
    pub fn go(&self) -> Exit {
        self.try_go().unwrap_or_else(|error| Exit::failure(self.tool, &error))
    }

    fn try_go(&self) -> Result<Exit> {
        let clock = Clock::read()?;
        let shifts: Vec<_> = self.common.locations()?.into_iter().map(|location| self.shift(location, clock)).collect();
        let speakers = shifts.iter().filter(|shift| shift.report.speaks()).count();
        let mut exit = shifts.iter().map(|shift| self.verdict(&shift.report)).max().unwrap_or(Exit::Done);
        for shift in &shifts {
            self.complain(&shift.report);
            if let Err(error) = self.print(shift, CHAT_MESSAGE / speakers.max(1)) {
                if error.kind() != std::io::ErrorKind::BrokenPipe {
                    console::err(&Page::whole(&shift.report).styled());
                }
                return Ok(exit.max(Exit::printed(self.tool, Err(error))));
            }
            if let Err(error) = shift.remember() {
                exit = Exit::failure(self.tool, &error.so("this report will be repeated"));
            }
        }
        if speakers == 0 && self.common.format == Format::Text && console::is_watched() {
            console::err(&match shifts.iter().map(|shift| shift.report.open).sum() {
                0_usize => "nothing to report\n".to_owned(),
                open => format!("nothing new; {open} open, see --all\n"),
            });
        }
        Ok(exit)
    }

    fn shift(&self, location: Location, clock: Clock) -> Shift {
        let mut home = Home::new(location.clone());
        let settings = location.check().and_then(|()| Settings::read(&home, self.common.config.as_deref()));
        let shows_all = self.reporting.shows_all();
        let dry_run = self.common.dry_run || shows_all;
        let mode =
            Mode { clock, dry_run, shows_all, scheduled: self.reporting.scheduled, is_round: self.tool == ROUND };
        let mut shift = Shift::new(Report::new(self.tool, location, dry_run), mode);
        match settings {
            Ok(mut settings) => {
                let jobs = (self.configure)(&mut settings);
                shift.work(&mut home, &settings, &jobs);
            }
            Err(error) => shift.fail(self.tool, &error),
        }
        shift
    }

    fn verdict(&self, report: &Report) -> Exit {
        if report.failures().next().is_some() {
            Exit::Failed
        } else if self.reporting.check && report.findings.iter().any(|finding| finding.severity != Severity::Info) {
            Exit::Open
        } else {
            Exit::Done
        }
    }

    /// Failures go to stderr on every run: cron sends no mail for a silent exit code.
    fn complain(&self, report: &Report) {
        for failure in report.failures() {
            let job = failure.data.get("job").and_then(|job| job.as_str()).unwrap_or(self.tool);
            let mut whole = failure.clone();
            whole.path = failure.path.as_ref().map(|path| report.location.root.join(path).display().to_string());
            whole.subject = whole.path.clone().unwrap_or_else(|| report.location.root.display().to_string());
            let Item { text, hint } = Item::of(&whole);
            console::err(&format!("{job}: {text}\n{}", hint.map(|hint| format!("  → {hint}\n")).unwrap_or_default()));
        }
    }

    fn print(&self, shift: &Shift, budget: usize) -> std::io::Result<()> {
        if self.common.format == Format::Json {
            return console::out_raw(format!("{}\n", shift.report.to_json()).as_bytes());
        }
        // Failures are on stderr already, and cron mails both streams together.
        let report = shift.report.without_failures();
        match (report.speaks(), self.reporting.shows_all()) {
            (false, _) => Ok(()),
            (true, true) => console::out(&Page::whole(&report).styled()),
            (true, false) => console::out(&Page::folded(&report, budget, shift.saved.as_deref()).styled()),
        }
    }
}
