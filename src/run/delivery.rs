//! The end of a run: each home's report is sent, is remembered only if it got there, and the
//! monitor is told.

use std::io;

use super::flags::{Common, Format};
use super::home_run::HomeRun;
use crate::base::error::{Error, Result};
use crate::deliver::account::Account;
use crate::deliver::console::{self, Progress};
use crate::deliver::email_message::EmailMessage;
use crate::deliver::{email, ping};
use crate::hermes::locate::Location;
use crate::job::Exit;
use crate::messages::msg;
use crate::report::Report;
use crate::report::line::FindingLine;
use crate::report::list::{CHAT_MESSAGE, Page};
use crate::settings::PingUrl;

/// One home's work, ready to go.
pub struct PendingDelivery {
    pub run: HomeRun,
    pub destination: Destination,
    pub monitor: Option<PingUrl>,
}

pub enum Destination {
    Stdout,
    /// Hermes drops stderr after exit 0, and most of stdout after any other.
    Hermes,
    Email(Result<Account>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum DeliveryResult {
    Delivered,
    /// The reader closed the pipe, or stdout was closed from the start.
    Unwanted,
    Failed,
}

pub struct Dispatch<'a> {
    pub tool: &'static str,
    pub common: &'a Common,
    pub unfolded: bool,
}

impl Dispatch<'_> {
    pub fn deliver(&self, homes: &[PendingDelivery]) -> Exit {
        let speakers = homes.iter().filter(|home| home.run.report.speaks()).count();
        let mut mailed: Vec<(&Account, DeliveryResult)> = Vec::new();
        let mut monitors: Vec<(&PingUrl, bool)> = Vec::new();
        let mut exit = Exit::Done;
        for home in homes {
            let printed = self.print(home, CHAT_MESSAGE / speakers.max(1));
            let result = match &home.destination {
                Destination::Stdout | Destination::Hermes => printed,
                // Also on a quiet day, so that the settings are fixed before they are needed.
                Destination::Email(Err(error)) => self.undelivered(error.clone(), &[&home.run.report]),
                Destination::Email(Ok(account)) => {
                    let earlier = mailed.iter().find(|(other, _)| *other == account).map(|(_, result)| *result);
                    let result = earlier.unwrap_or_else(|| self.mail(account, homes));
                    mailed.push((account, result));
                    result
                }
            };
            let forgotten = result == DeliveryResult::Delivered && !self.remember(home);
            let troubled = forgotten || home.run.report.failures().next().is_some();
            if [printed, result].contains(&DeliveryResult::Failed)
                || (troubled && !matches!(home.destination, Destination::Hermes))
            {
                exit = Exit::Failed;
            }
            let failed = troubled || result != DeliveryResult::Delivered;
            match monitors.iter_mut().find(|(url, _)| Some(*url) == home.monitor.as_ref()) {
                Some((_, any_failed)) => *any_failed |= failed,
                None => monitors.extend(home.monitor.as_ref().map(|url| (url, failed))),
            }
        }
        for (url, failed) in monitors {
            ping::send(url, failed).unwrap_or_else(|error| console::error(self.tool, &error));
        }
        exit
    }

    /// Prints a failure as a report of its own, for Hermes to pass on.
    pub fn print_failure(&self, location: Location, dry_run: bool, error: &Error) -> io::Result<()> {
        let mut report = Report { language: console::language(), ..Report::new(self.tool, location, dry_run) };
        report.fail(self.tool, error);
        self.write(&report, CHAT_MESSAGE, None)
    }

    fn print(&self, PendingDelivery { run, destination, .. }: &PendingDelivery, budget: usize) -> DeliveryResult {
        let (report, saved) = (&run.report, run.saved.as_deref());
        if !matches!(destination, Destination::Hermes) {
            self.complain(report);
        }
        let written = match (destination, self.common.format) {
            (Destination::Hermes, _) | (_, Format::Json) => self.write(report, budget, saved),
            // Failures are on stderr already, and cron mails both streams together.
            (Destination::Stdout, _) => self.write(&report.without_failures(), budget, saved),
            (Destination::Email(_), _) => Ok(()),
        };
        match written {
            Ok(()) if report.speaks() && crate::base::sys::is_stdout_closed() => DeliveryResult::Unwanted,
            Ok(()) => DeliveryResult::Delivered,
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => DeliveryResult::Unwanted,
            Err(error) => self.undelivered(super::cannot_print(&error), &[report]),
        }
    }

    fn write(&self, report: &Report, budget: usize, saved: Option<&str>) -> io::Result<()> {
        match self.common.format {
            Format::Json => console::out_raw(format!("{}\n", report.to_json(self.common.json_language())).as_bytes()),
            Format::Text if !report.speaks() => Ok(()),
            Format::Text if self.unfolded => console::out(&Page::whole(report).styled()),
            Format::Text => console::out(&Page::folded(report, budget, saved).styled()),
        }
    }

    /// Sends one message for all the homes that use this account.
    fn mail(&self, account: &Account, homes: &[PendingDelivery]) -> DeliveryResult {
        let sharing =
            homes.iter().filter(|home| matches!(&home.destination, Destination::Email(Ok(other)) if other == account));
        let reports: Vec<_> = sharing.map(|home| &home.run.report).filter(|report| report.speaks()).collect();
        if reports.is_empty() {
            return DeliveryResult::Delivered;
        }
        let progress = Progress::start(&msg!("progress-email", "sending email"));
        let sent = email::send(account, &EmailMessage::of(self.tool, &reports));
        drop(progress);
        sent.map_or_else(|error| self.undelivered(error, &reports), |()| DeliveryResult::Delivered)
    }

    fn undelivered(&self, error: Error, reports: &[&Report]) -> DeliveryResult {
        let reports: Vec<_> = reports.iter().map(|it| it.without_failures()).filter(Report::speaks).collect();
        console::error(
            self.tool,
            &if reports.is_empty() {
                error
            } else {
                error.with_consequence(msg!("will-report-again", "the next run will report this again"))
            },
        );
        reports.iter().for_each(|report| console::err(&format!("\n{}", Page::whole(report).styled())));
        DeliveryResult::Failed
    }

    fn remember(&self, PendingDelivery { run, destination, .. }: &PendingDelivery) -> bool {
        let Err(error) = run.remember() else { return true };
        let error = error.with_consequence(msg!("will-be-repeated", "this report will be repeated"));
        let is_for_hermes = matches!((destination, self.common.format), (Destination::Hermes, Format::Text));
        if !is_for_hermes || self.print_failure(run.report.location.clone(), false, &error).is_err() {
            console::error(self.tool, &error);
        }
        false
    }

    /// Failures go to stderr on every run: cron sends no mail for a silent exit code.
    fn complain(&self, report: &Report) {
        for failure in report.failures() {
            let job = failure.failed_job.unwrap_or(self.tool);
            let mut whole = failure.clone();
            whole.path = failure.path.as_ref().map(|path| report.location.root.join(path).display().to_string());
            whole.subject = whole.path.clone().unwrap_or_else(|| report.location.root.display().to_string());
            let FindingLine { text, hint } = FindingLine::of(&whole, report.language);
            console::err(&format!("{job}: {text}\n{}", hint.map(|hint| format!("  → {hint}\n")).unwrap_or_default()));
        }
    }
}
