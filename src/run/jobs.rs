//! The one way through, for a single job and for the round:
//! arguments → settings → read → decide → apply → report → deliver → remember.

use super::brief;
use super::delivery::{Destination, Dispatch, PendingDelivery};
use super::flags::{Clock, Common, Format, Reporting};
use super::home_run::{Form, HomeRun, Mode, Terms};
use super::own_chat::{self, OwnChat};
use crate::base::chat;
use crate::base::error::{Error, Result};
use crate::deliver::account::Account;
use crate::deliver::console;
use crate::hermes::Home;
use crate::hermes::locate::Location;
use crate::job::{Exit, Job, ROUND};
use crate::messages::{Lines, msg};
use crate::report::Report;
use crate::report::briefing::Answers;
use crate::report::seen::Reader;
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
        let dispatch = Dispatch { tool: self.tool, common: self.common, unfolded: self.reporting.shows_all() };
        let mut homes = match self.work_on_each_home() {
            Ok(homes) => homes,
            Err(error) if self.reporting.deliver == Some(Route::Hermes) => {
                let location = Location::at(self.common.home.clone().unwrap_or_default());
                return Exit::printed(self.tool, dispatch.print_failure(location, self.is_dry(), &error));
            }
            Err(error) => return Exit::failure(self.tool, &error),
        };
        let exit = dispatch.deliver(&mut homes);
        let reports = || homes.iter().map(|home| &home.run.report);
        let is_silent =
            exit == Exit::Done && !homes.iter().any(|home| home.run.speaks()) && self.common.format == Format::Text;
        if is_silent && console::is_watched() {
            console::warn(&Lines::from(match reports().map(|report| report.open().count()).sum() {
                0_usize => msg!("nothing-to-report", "nothing to report"),
                open if self.tool == ROUND => {
                    msg!("nothing-new-status", "nothing new; {$open} open, see `hermes-upkeep status`", open)
                }
                open => msg!("nothing-new", "nothing new; {$open} open, see --all", open),
            }));
        }
        if self.reporting.check && reports().any(Report::has_warning_or_error) { exit.max(Exit::Open) } else { exit }
    }

    fn mode(&self) -> Mode {
        if self.reporting.shows_all() {
            Mode::All
        } else if self.common.dry_run {
            Mode::Dry
        } else {
            Mode::Real
        }
    }

    fn is_dry(&self) -> bool {
        self.mode() != Mode::Real
    }

    fn form(&self, is_text: bool) -> Form {
        if self.tool != ROUND {
            Form::Job
        } else if is_text && self.mode() != Mode::All {
            Form::Briefing
        } else {
            Form::Round
        }
    }

    fn work_on_each_home(&self) -> Result<Vec<PendingDelivery>> {
        let clock = Clock::read()?;
        Ok(self.common.locations()?.into_iter().filter_map(|location| self.work_on(location, clock)).collect())
    }

    /// `None` for a profile that is left to its own chat.
    fn work_on(&self, location: Location, clock: Clock) -> Option<PendingDelivery> {
        let mut home = Home::new(location.clone());
        let found = location.check().map_err(|error| crate::history::with_way_back(&location, error));
        let settings = found.clone().and_then(|()| super::read_settings(&mut home, self.common));
        let delivery = match &settings {
            Ok(settings) => Some(settings.delivery.clone()),
            Err(_) => Settings::delivery_only(&home, self.common.config.as_deref()),
        };
        let route = self.reporting.deliver.or(delivery.as_ref().map(|it| it.route)).unwrap_or_default();

        let dry_run = self.is_dry();
        let by_hermes = route == Route::Hermes;
        let scheduled = self.reporting.scheduled || by_hermes;
        let is_mailed = route == Route::Email && !dry_run;
        let mut own_chat = None;
        if self.common.all_profiles && (by_hermes || chat::is_relayed()) {
            own_chat = self.common.location().ok().and_then(|reader| OwnChat::of(&location, &reader));
        }
        if own_chat.is_some() && (!by_hermes || dry_run || own_chat::has_own_schedule(&location, clock.now)) {
            return None;
        }
        let form = self.form(self.common.format == Format::Text || is_mailed || own_chat.is_some());
        let reader = if scheduled { Reader::Scheduled(route) } else { Reader::ByHand };
        let report = Report { language: console::language(), ..Report::new(self.tool, location, dry_run) };
        let mut run = HomeRun::new(report, Terms { clock, mode: self.mode(), form, reader });
        if found.is_ok() && (settings.is_ok() || scheduled) {
            run.begin(&home);
        }
        match settings {
            Ok(mut settings) => {
                let jobs = (self.configure)(&mut settings);
                run.work(&mut home, &settings, &jobs, self.common.all_profiles);
            }
            Err(error) => run.report.fail(self.tool, &error),
        }

        let unknown = || Error::new(msg!("email-without-settings", "cannot send email: the settings cannot be read"));
        let destination = match (own_chat, route) {
            (Some(chat), _) => {
                run.needs_no_confirmation();
                Destination::OwnChat(chat)
            }
            // Whoever asks `--check` wants its exit code.
            (None, Route::Hermes) if !self.reporting.check => Destination::Hermes,
            (None, Route::Email) if is_mailed => {
                Destination::Email(delivery.as_ref().ok_or_else(unknown).and_then(|it| Account::of(&it.email, &home)))
            }
            _ => Destination::Stdout,
        };
        Some(PendingDelivery {
            run,
            destination,
            answers: if by_hermes && form == Form::Briefing {
                brief::answers_in_chat(&home)
            } else {
                Answers::ByCommand
            },
            monitor: delivery.and_then(|it| it.ping_url).filter(|_| form != Form::Job && !dry_run),
        })
    }
}
