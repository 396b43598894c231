//! The end of a run: each home's report goes its way, is remembered only if it got there, and the
//! monitor is told.

use std::io;

use super::flags::Format;
use super::home_run::HomeRun;
use crate::base::error::{Error, Result};
use crate::deliver::account::Account;
use crate::deliver::console::{self, Progress};
use crate::deliver::email_message::EmailMessage;
use crate::deliver::{email, ping};
use crate::job::Exit;
use crate::report::Report;
use crate::report::render::{CHAT_MESSAGE, Item, Page};
use crate::settings::PingUrl;

/// One home's work, ready to go.
pub struct PendingDelivery {
    pub home_run: HomeRun,
    pub way: Destination,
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

pub struct Dispatch {
    pub tool: &'static str,
    pub format: Format,
    pub unfolded: bool,
}

impl Dispatch {
    pub fn deliver(&self, parcels: &[PendingDelivery]) -> Exit {
        let speakers = parcels.iter().filter(|parcel| parcel.home_run.report.speaks()).count();
        let mut letters: Vec<(&Account, DeliveryResult)> = Vec::new();
        let mut monitors: Vec<(&PingUrl, bool)> = Vec::new();
        let mut exit = Exit::Done;
        for parcel in parcels {
            let printed = self.print(parcel, CHAT_MESSAGE / speakers.max(1));
            let fate = match &parcel.way {
                Destination::Stdout | Destination::Hermes => printed,
                // Also on a quiet day, so that the settings are mended before they are needed.
                Destination::Email(Err(error)) => self.undelivered(error.clone(), &[&parcel.home_run.report]),
                Destination::Email(Ok(account)) => {
                    let earlier = letters.iter().find(|(other, _)| *other == account).map(|(_, fate)| *fate);
                    let fate = earlier.unwrap_or_else(|| self.mail(account, parcels));
                    letters.push((account, fate));
                    fate
                }
            };
            let forgotten = fate == DeliveryResult::Delivered && !self.remember(parcel);
            let troubled = forgotten || parcel.home_run.report.failures().next().is_some();
            if [printed, fate].contains(&DeliveryResult::Failed)
                || (troubled && !matches!(parcel.way, Destination::Hermes))
            {
                exit = Exit::Failed;
            }
            let failed = troubled || fate != DeliveryResult::Delivered;
            match monitors.iter_mut().find(|(url, _)| Some(*url) == parcel.monitor.as_ref()) {
                Some((_, any_failed)) => *any_failed |= failed,
                None => monitors.extend(parcel.monitor.as_ref().map(|url| (url, failed))),
            }
        }
        for (url, failed) in monitors {
            ping::send(url, failed).unwrap_or_else(|error| console::error(self.tool, &error));
        }
        exit
    }

    /// A report that belongs to no home's work, failures included.
    pub fn print_alone(&self, report: &Report) -> io::Result<()> {
        self.write(report, CHAT_MESSAGE, None)
    }

    fn print(&self, PendingDelivery { home_run, way, .. }: &PendingDelivery, budget: usize) -> DeliveryResult {
        let (report, saved) = (&home_run.report, home_run.saved.as_deref());
        if !matches!(way, Destination::Hermes) {
            self.complain(report);
        }
        let written = match (way, self.format) {
            (Destination::Hermes, _) | (_, Format::Json) => self.write(report, budget, saved),
            // Failures are on stderr already, and cron mails both streams together.
            (Destination::Stdout, _) => self.write(&report.without_failures(), budget, saved),
            (Destination::Email(_), _) => Ok(()),
        };
        match written {
            Ok(()) if report.speaks() && crate::base::sys::is_stdout_closed() => DeliveryResult::Unwanted,
            Ok(()) => DeliveryResult::Delivered,
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => DeliveryResult::Unwanted,
            Err(error) => self.undelivered(Error::new(format!("cannot print: {error}")), &[report]),
        }
    }

    fn write(&self, report: &Report, budget: usize, saved: Option<&str>) -> io::Result<()> {
        match self.format {
            Format::Json => console::out_raw(format!("{}\n", report.to_json()).as_bytes()),
            Format::Text if !report.speaks() => Ok(()),
            Format::Text if self.unfolded => console::out(&Page::whole(report).styled()),
            Format::Text => console::out(&Page::folded(report, budget, saved).styled()),
        }
    }

    /// Sends one message for all the homes that use this account.
    fn mail(&self, account: &Account, parcels: &[PendingDelivery]) -> DeliveryResult {
        let sharing =
            parcels.iter().filter(|parcel| matches!(&parcel.way, Destination::Email(Ok(other)) if other == account));
        let reports: Vec<_> = sharing.map(|parcel| &parcel.home_run.report).filter(|report| report.speaks()).collect();
        if reports.is_empty() {
            return DeliveryResult::Delivered;
        }
        let progress = Progress::start("sending email");
        let sent = email::send(account, &EmailMessage::of(self.tool, &reports));
        drop(progress);
        sent.map_or_else(|error| self.undelivered(error, &reports), |()| DeliveryResult::Delivered)
    }

    fn undelivered(&self, error: Error, reports: &[&Report]) -> DeliveryResult {
        let reports: Vec<_> = reports.iter().map(|it| it.without_failures()).filter(Report::speaks).collect();
        console::error(
            self.tool,
            &if reports.is_empty() { error } else { error.with_consequence("the next run will report this again") },
        );
        reports.iter().for_each(|report| console::err(&format!("\n{}", Page::whole(report).styled())));
        DeliveryResult::Failed
    }

    fn remember(&self, PendingDelivery { home_run, way, .. }: &PendingDelivery) -> bool {
        let Err(error) = home_run.remember() else { return true };
        let error = error.with_consequence("this report will be repeated");
        let mut postscript = Report::new(self.tool, home_run.report.location.clone(), false);
        postscript.fail(self.tool, &error);
        if !matches!((way, self.format), (Destination::Hermes, Format::Text)) || self.print_alone(&postscript).is_err()
        {
            console::error(self.tool, &error);
        }
        false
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
}
