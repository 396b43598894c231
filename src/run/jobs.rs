//! The one way through, for a single job and for the round:
//! arguments → settings → read → decide → apply → report → deliver → remember.

use super::delivery::{Destination, Dispatch, PendingDelivery};
use super::flags::{Clock, Common, Format, Reporting};
use super::home_run::{HomeRun, Mode};
use crate::base::error::{Error, Result};
use crate::deliver::account::Account;
use crate::deliver::console;
use crate::finding::Severity;
use crate::hermes::Home;
use crate::hermes::locate::Location;
use crate::job::{Exit, Job, ROUND};
use crate::report::Report;
use crate::settings::{Route, Settings};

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
        let dispatch = Dispatch { tool: self.tool, format: self.common.format, unfolded: self.reporting.shows_all() };
        let parcels = match self.parcels() {
            Ok(parcels) => parcels,
            Err(error) if self.reporting.deliver == Some(Route::Hermes) => {
                let location = Location::at(self.common.home.clone().unwrap_or_default());
                let mut report = Report::new(self.tool, location, self.is_dry());
                report.fail(self.tool, &error);
                return Exit::printed(self.tool, dispatch.print_alone(&report));
            }
            Err(error) => return Exit::failure(self.tool, &error),
        };
        let exit = dispatch.deliver(&parcels);
        let reports = || parcels.iter().map(|parcel| &parcel.home_run.report);
        if exit == Exit::Done
            && !reports().any(Report::speaks)
            && self.common.format == Format::Text
            && console::is_watched()
        {
            console::err(&match reports().map(|report| report.open).sum() {
                0_usize => "nothing to report\n".to_owned(),
                open => format!("nothing new; {open} open, see --all\n"),
            });
        }
        let is_open = |report: &Report| report.findings.iter().any(|finding| finding.severity != Severity::Info);
        if self.reporting.check && reports().any(is_open) { exit.max(Exit::Open) } else { exit }
    }

    fn is_dry(&self) -> bool {
        self.common.dry_run || self.reporting.shows_all()
    }

    fn parcels(&self) -> Result<Vec<PendingDelivery>> {
        let clock = Clock::read()?;
        Ok(self.common.locations()?.into_iter().map(|location| self.parcel(location, clock)).collect())
    }

    fn parcel(&self, location: Location, clock: Clock) -> PendingDelivery {
        let (mut home, file) = (Home::new(location.clone()), self.common.config.as_deref());
        let found = location.check();
        let settings = found.clone().and_then(|()| super::read_settings(&mut home, file));
        let delivery =
            settings.as_ref().map(|it| it.delivery.clone()).ok().or_else(|| Settings::delivery_only(&home, file));
        let route = self.reporting.deliver.or(delivery.as_ref().map(|it| it.route)).unwrap_or_default();

        let (dry_run, by_hermes, is_round) = (self.is_dry(), route == Route::Hermes, self.tool == ROUND);
        let (shows_all, scheduled) = (self.reporting.shows_all(), self.reporting.scheduled || by_hermes);
        let mode = Mode { clock, dry_run, shows_all, scheduled, route, is_round };
        let mut home_run = HomeRun::new(Report::new(self.tool, location, dry_run), mode);
        if found.is_ok() && (settings.is_ok() || scheduled) {
            home_run.begin(&home);
        }
        match settings {
            Ok(mut settings) => {
                let jobs = (self.configure)(&mut settings);
                home_run.work(&mut home, &settings, &jobs);
            }
            Err(error) => home_run.report.fail(self.tool, &error),
        }

        let unknown = || Error::new("cannot send email: the settings cannot be read");
        let way = match route {
            // Whoever asks `--check` wants its exit code.
            Route::Hermes if !self.reporting.check => Destination::Hermes,
            Route::Email if !dry_run => {
                Destination::Email(delivery.as_ref().ok_or_else(unknown).and_then(|it| Account::of(&it.email, &home)))
            }
            _ => Destination::Stdout,
        };
        PendingDelivery { home_run, way, monitor: delivery.and_then(|it| it.ping_url).filter(|_| is_round && !dry_run) }
    }
}
