//! The end of a run: each home's report is sent, is remembered only if it got there, and the
//! monitor is told.

use std::io;

use super::brief;
use super::flags::{Common, Format};
use super::home_run::{Form, HomeRun};
use super::own_chat::OwnChat;
use crate::base::error::{Error, Result};
use crate::deliver::account::Account;
use crate::deliver::console::{self, Progress};
use crate::deliver::email_message::EmailMessage;
use crate::deliver::{email, ping};
use crate::hermes::locate::Location;
use crate::job::Exit;
use crate::messages::msg;
use crate::report::briefing::{self, Answers, Kind, Request};
use crate::report::line::FindingLine;
use crate::report::list::{CHAT_MESSAGE, Page};
use crate::report::numbers::Numbers;
use crate::report::{Report, Status, Tracked};
use crate::settings::PingUrl;

/// One home's work, ready to go.
pub struct PendingDelivery {
    pub run: HomeRun,
    pub destination: Destination,
    pub monitor: Option<PingUrl>,
    pub answers: Answers,
}

pub enum Destination {
    Stdout,
    /// Hermes drops stderr after exit 0, and most of stdout after any other.
    Hermes,
    /// Hermes runs us for another profile, whose chat gets all that we print.
    OwnChat(OwnChat),
    Email(Result<Account>),
}

impl Destination {
    fn is_chat(&self) -> bool {
        matches!(self, Self::Hermes | Self::OwnChat(_))
    }

    fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Stdout, Self::Stdout) | (Self::Hermes, Self::Hermes) => true,
            (Self::Email(Ok(one)), Self::Email(Ok(other))) => one == other,
            _ => false,
        }
    }
}

/// What became of one home's report.
#[derive(Clone, Copy)]
struct Receipt {
    result: DeliveryResult,
    /// False if there was nothing to say.
    was_sent: bool,
    /// The highest number that an item of a briefing has had.
    last_number: u32,
}

impl Receipt {
    const SILENT: Self = Self { result: DeliveryResult::Delivered, was_sent: false, last_number: 0 };
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum DeliveryResult {
    Delivered,
    /// It did not arrive, and no more is to be said: the reader closed the pipe, say.
    Dropped,
    Failed,
}

pub struct Dispatch<'a> {
    pub tool: &'static str,
    pub common: &'a Common,
    pub unfolded: bool,
}

impl Dispatch<'_> {
    pub fn deliver(&self, homes: &mut [PendingDelivery]) -> Exit {
        let speakers = homes.iter().filter(|home| home.run.speaks()).count();
        let printed: Vec<_> = homes.iter().map(|home| self.print(home, CHAT_MESSAGE / speakers.max(1))).collect();
        let mut receipts: Vec<Receipt> = Vec::new();
        for (home, &result) in homes.iter().zip(&printed) {
            let is_fellow = |other: &&PendingDelivery| other.destination.is_same_as(&home.destination);
            let earlier = homes.iter().zip(&receipts).find(|(other, _)| is_fellow(other));
            receipts.push(match (&home.destination, earlier) {
                // Also on a quiet day, so that the settings are fixed before they are needed.
                (Destination::Email(Err(error)), _) => {
                    Receipt { result: self.undelivered(error.clone(), &[&home.run.report]), ..Receipt::SILENT }
                }
                (Destination::OwnChat(_), _) => self.send_together(&home.destination, &[home]),
                _ if !self.is_sent_together(home) => {
                    Receipt { result, was_sent: home.run.report.speaks(), last_number: 0 }
                }
                (_, Some((_, receipt))) => *receipt,
                (_, None) => self.send_together(&home.destination, &homes.iter().filter(is_fellow).collect::<Vec<_>>()),
            });
        }

        let mut monitors: Vec<(PingUrl, bool)> = Vec::new();
        let mut exit = Exit::Done;
        for ((home, printed), receipt) in homes.iter_mut().zip(printed).zip(receipts) {
            let result = receipt.result;
            let forgotten = result == DeliveryResult::Delivered && !self.remember(home, receipt);
            let troubled = forgotten || home.run.report.open().any(Tracked::is_failure);
            if [printed, result].contains(&DeliveryResult::Failed) || (troubled && !home.destination.is_chat()) {
                exit = Exit::Failed;
            }
            let failed = troubled || result != DeliveryResult::Delivered;
            match monitors.iter_mut().find(|(url, _)| Some(url) == home.monitor.as_ref()) {
                Some((_, any_failed)) => *any_failed |= failed,
                None => monitors.extend(home.monitor.clone().map(|url| (url, failed))),
            }
        }
        for (url, failed) in monitors {
            ping::send(&url, failed).unwrap_or_else(|error| console::error(self.tool, &error));
        }
        exit
    }

    /// Prints a failure as a report of its own, for Hermes to pass on.
    pub fn print_failure(&self, location: Location, dry_run: bool, error: &Error) -> io::Result<()> {
        let mut report = Report { language: console::language(), ..Report::new(self.tool, location, dry_run) };
        report.fail(self.tool, error);
        self.write(&report, CHAT_MESSAGE, None)
    }

    /// Whether one message goes out for all the homes that have this one's destination.
    fn is_sent_together(&self, home: &PendingDelivery) -> bool {
        let is_briefing = home.run.terms.form == Form::Briefing && self.common.format == Format::Text;
        is_briefing || matches!(home.destination, Destination::Email(_))
    }

    /// Prints what is printed for each home apart.
    fn print(&self, home: &PendingDelivery, budget: usize) -> DeliveryResult {
        let (report, saved) = (&home.run.report, home.run.saved.as_deref());
        if !home.destination.is_chat() {
            self.complain(report);
        }
        let written = match (&home.destination, self.common.format) {
            (Destination::OwnChat(_), _) => return DeliveryResult::Delivered,
            (_, Format::Text) if self.is_sent_together(home) => return DeliveryResult::Delivered,
            // Failures are on stderr already, and cron mails both streams together.
            (Destination::Stdout, Format::Text) => self.write(&report.without_failures(), budget, saved),
            _ => self.write(report, budget, saved),
        };
        self.result_of_printing(written, &[report])
    }

    fn result_of_printing(&self, written: io::Result<()>, reports: &[&Report]) -> DeliveryResult {
        let has_spoken = reports.iter().any(|report| report.speaks() || report.must_be_sent);
        match written {
            Ok(()) if has_spoken && crate::base::sys::is_stdout_closed() => DeliveryResult::Dropped,
            Ok(()) => DeliveryResult::Delivered,
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => DeliveryResult::Dropped,
            Err(error) => self.undelivered(super::cannot_print(&error), reports),
        }
    }

    fn write(&self, report: &Report, budget: usize, saved: Option<&str>) -> io::Result<()> {
        match self.common.format {
            Format::Json => console::out_json(&report.to_json(self.common.json_language())),
            Format::Text if !report.speaks() => Ok(()),
            Format::Text if self.unfolded => console::out(&Page::whole(report).styled()),
            Format::Text => console::out(&Page::folded(report, budget, saved).styled()),
        }
    }

    fn send_together(&self, destination: &Destination, homes: &[&PendingDelivery]) -> Receipt {
        let locations = homes.iter().map(|home| &home.run.report.location);
        let Some(keeper) = homes.get(brief::keeper(self.common, locations)) else { return Receipt::SILENT };
        let terms = keeper.run.terms;
        let home = &keeper.run.report.location;
        let reports = homes.iter().map(|home| match destination {
            Destination::Stdout => home.run.report.without_failures(),
            _ => home.run.report.clone(),
        });
        let reports: Vec<_> = reports.collect();
        let mut reports: Vec<_> = reports.iter().collect();
        if terms.form != Form::Briefing {
            reports.retain(|report| report.speaks());
            let result = match (destination, reports.first()) {
                (Destination::Email(Ok(account)), Some(_)) => {
                    self.mail(account, &EmailMessage::of(self.tool, &reports), &reports)
                }
                (Destination::OwnChat(chat), Some(report)) => {
                    self.post(chat, home, &Page::folded(report, CHAT_MESSAGE, keeper.run.saved.as_deref()).plain())
                }
                _ => return Receipt::SILENT,
            };
            return Receipt { result, was_sent: true, last_number: 0 };
        }
        if !reports.iter().any(|report| briefing::is_called_for(report, terms.clock.now)) {
            return Receipt::SILENT;
        }

        let language = keeper.run.report.language;
        let request = Request {
            kind: Kind::Round,
            reports: &reports,
            home,
            answers: keeper.answers,
            language,
            now: terms.clock.now,
        };
        let mut numbers = Numbers::load(&home.root);
        numbers.reader = terms.reader;
        numbers.all_profiles = homes.len() > 1;
        let briefing = brief::write(request, &mut numbers, home, keeper.run.writer.as_ref());
        let result = match destination {
            Destination::Email(Ok(account)) => {
                self.mail(account, &EmailMessage::of_briefing(self.tool, &briefing), &reports)
            }
            Destination::OwnChat(chat) => self.post(chat, home, &briefing.plain()),
            _ => self.result_of_printing(console::out(&briefing.styled()), &reports),
        };
        Receipt { result, was_sent: true, last_number: numbers.last }
    }

    fn mail(&self, account: &Account, message: &EmailMessage, reports: &[&Report]) -> DeliveryResult {
        let progress = Progress::start(&msg!("progress-email", "sending email"));
        let sent = email::send(account, message);
        drop(progress);
        sent.map_or_else(|error| self.undelivered(error, reports), |()| DeliveryResult::Delivered)
    }

    /// If it fails, the chat that we print to is told that, and nothing of the report.
    fn post(&self, chat: &OwnChat, home: &Location, text: &str) -> DeliveryResult {
        let Err(error) = chat.send(home, text) else { return DeliveryResult::Delivered };
        let fault = msg!(
            "own-chat-undelivered",
            "profile {$profile} has its own chat, and its report could not be sent there: {$cause}",
            profile = home.profile_name(),
            cause = error.describe()
        );
        match self.print_failure(home.clone(), false, &Error { hint: error.hint, ..Error::new(fault) }) {
            Ok(()) => DeliveryResult::Dropped,
            Err(_) => DeliveryResult::Failed,
        }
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

    fn remember(&self, PendingDelivery { run, destination, .. }: &mut PendingDelivery, receipt: Receipt) -> bool {
        let Err(error) = run.remember(receipt.was_sent, receipt.last_number) else { return true };
        let error = error.with_consequence(msg!("will-be-repeated", "this report will be repeated"));
        let is_for_hermes = destination.is_chat() && self.common.format == Format::Text;
        if !is_for_hermes || self.print_failure(run.report.location.clone(), false, &error).is_err() {
            console::error(self.tool, &error);
        }
        false
    }

    /// Failures go to stderr on every run: cron sends no mail for a silent exit code.
    fn complain(&self, report: &Report) {
        for failure in report.open() {
            let Status::Failure(job) = failure.status else { continue };
            let mut whole = failure.finding.clone();
            whole.path = failure.path.as_ref().map(|path| report.location.root.join(path).display().to_string());
            whole.subject = whole.path.clone().unwrap_or_else(|| report.location.root.display().to_string());
            let FindingLine { text, hint } = FindingLine::of(&whole, report.language);
            console::err(&format!("{job}: {text}\n{}", hint.map(|hint| format!("  → {hint}\n")).unwrap_or_default()));
        }
    }
}
