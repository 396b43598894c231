//! The briefing: a few numbered decisions and a few lines more, short enough to read on a phone.

mod answers;
mod events;
mod footer;
mod item;

use std::cmp::Reverse;

use clap::builder::styling::Style;

pub use self::answers::Answers;
use super::Report;
use super::items::{self, Item};
use super::numbers::Numbers;
use super::stake::Stake;
use crate::base::time::Time;
use crate::base::{chat, text};
use crate::finding::{Finding, Role, is_near};
use crate::hermes::locate::Location;
use crate::messages::{Language, Message, count, msg};

/// In characters.
const LONGEST: usize = 1500;
const MOST_ITEMS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// What a round sends: the items that are new, and then those for which an earlier briefing had no room.
    Round,
    /// All that is open, as far as it fits.
    Status,
    /// Every item, however long that is.
    Everything,
}

pub struct Request<'a> {
    pub kind: Kind,
    pub reports: &'a [&'a Report],
    /// The home that keeps the numbers, in which commands are to be given.
    pub home: &'a Location,
    pub answers: Answers,
    pub language: Language,
    pub now: Time,
}

/// How much detail there is room for.
#[derive(Clone, Copy)]
struct Room {
    items: usize,
    /// How long a statement may be, in characters.
    statement: usize,
    /// How many names an item gives.
    names: usize,
    /// How many are named of the skills that were archived, or will be.
    archived: usize,
    /// How many profiles have a line of figures, and how many errors are named that are no item.
    rows: usize,
}

impl Room {
    const PLENTY: Self = Self { items: usize::MAX, statement: 400, names: 5, archived: usize::MAX, rows: usize::MAX };

    /// From the most to the least. Detail goes before an item does.
    fn choices() -> impl Iterator<Item = Self> {
        let most = Self { items: MOST_ITEMS, statement: 240, names: 2, archived: 40, rows: 12 };
        let less = Self { statement: 180, archived: 12, rows: 6, ..most };
        let least = Self { statement: 130, names: 1, archived: 3, rows: 3, ..most };
        [most, less].into_iter().chain((0..=MOST_ITEMS).rev().map(move |items| Self { items, ..least }))
    }
}

/// Whether a round has reason to send a briefing. Notes and news go along with one, and are no reason.
pub fn is_called_for(report: &Report, now: Time) -> bool {
    let is_reason = |finding: &Finding| match finding.rule.role {
        Role::Decision => report.is_notable(finding),
        Role::Done => true,
        Role::Notice => finding.due.is_none_or(|due| is_near(due, now)),
    };
    report.must_be_sent
        || report.shown().any(|finding| is_reason(finding))
        || (report.dry_run && !report.actions.is_empty())
}

/// All its text is safe to print.
#[derive(Default)]
pub struct Briefing {
    pub headline: String,
    /// Under the headline.
    pub figures: Vec<String>,
    /// The lines of each item.
    pub items: Vec<Vec<String>>,
    /// What was done, what will be, what else is open and how to answer.
    pub footer: Vec<String>,
    /// What is wrong with the first item, or else the first thing that was done.
    pub gist: Option<String>,
}

impl Briefing {
    /// The items that it shows get their numbers in `numbers`.
    pub fn write(request: &Request<'_>, numbers: &mut Numbers) -> Self {
        let is_wanted = |item: &Item<'_>| match request.kind {
            Kind::Round => item.is_decision() && (item.is_new() || numbers.waiting.contains(item.key)),
            Kind::Status => item.is_decision(),
            Kind::Everything => true,
        };
        let (wanted, others): (Vec<_>, Vec<_>) = items::of(request.reports).into_iter().partition(is_wanted);
        if request.kind == Kind::Everything {
            return request.lay_out(wanted, &others, Room::PLENTY, numbers);
        }
        if request.kind == Kind::Round {
            numbers.waiting = wanted.iter().map(|item| item.key.to_owned()).collect();
        }
        let before = numbers.clone();
        let mut briefing = Self::default();
        for room in Room::choices() {
            numbers.clone_from(&before);
            briefing = request.lay_out(wanted.clone(), &others, room, numbers);
            if briefing.fits() {
                break;
            }
        }
        // Only a very long path to the home gets this far. A command that was cut would be worse than none.
        while !briefing.fits() && briefing.footer.pop().is_some() {}
        briefing
    }

    fn fits(&self) -> bool {
        self.plain().chars().count() <= LONGEST
    }

    pub fn plain(&self) -> String {
        self.text(Style::new())
    }

    /// With colour codes, for a stream that strips them where they are not wanted.
    pub fn styled(&self) -> String {
        self.text(Style::new().bold())
    }

    fn text(&self, bold: Style) -> String {
        let head = [vec![format!("{bold}{}{bold:#}", self.headline)], self.figures.clone()].concat();
        let items = self.items.iter().map(|lines| lines.join("\n   ")).collect();
        let parts = [head, items, self.footer.clone()].map(|lines: Vec<String>| lines.join("\n"));
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
    }
}

impl Request<'_> {
    fn lay_out(&self, mut shown: Vec<Item<'_>>, others: &[Item<'_>], room: Room, numbers: &mut Numbers) -> Briefing {
        let left_out = shown.split_off(shown.len().min(room.items));
        shown.iter_mut().for_each(|item| numbers.give(item, self.reports));
        let events = self.events(room);
        // A chat that shows Markdown counts a list up from its first number, whatever the later lines say.
        let is_list = shown.is_sorted_by(|one, next| one.number.checked_add(1) == Some(next.number));
        let label = |number| if is_list { format!("{number}.") } else { format!("({number})") };
        let mut footer = events.clone();
        footer.extend(self.footer(&shown, &left_out, others, room, numbers));
        Briefing {
            headline: self.line(&self.headline(&shown, others)),
            figures: self.figures(room),
            items: shown.iter().map(|item| self.item(&label(item.number), item, room)).collect(),
            gist: shown.first().map(|item| self.statement(&item.title(3), room)).or(events.into_iter().next()),
            footer,
        }
    }

    fn headline(&self, shown: &[Item<'_>], others: &[Item<'_>]) -> Message {
        let count = shown.iter().filter(|item| item.is_decision()).count();
        let headline = if count > 0 {
            msg!(
                "briefing-headline",
                "Hermes upkeep: {$count} {$count ->\n[one] thing\n*[other] things\n} to decide",
                count
            )
        } else if self.reports.iter().any(|report| report.lacks_failures) {
            msg!("briefing-incomplete", "Hermes upkeep: not everything could be checked")
        } else if others.iter().any(Item::is_decision) {
            msg!("briefing-nothing-new", "Hermes upkeep: nothing new to decide")
        } else {
            msg!("briefing-nothing", "Hermes upkeep: nothing to decide")
        };
        match shown.len() - count {
            0 => headline,
            notes => msg!("briefing-and-notes", "{$headline}, and {$notes}", headline, notes = count::notes(notes)),
        }
    }

    /// A message whose secrets are masked already, as a line.
    fn line(&self, message: &Message) -> String {
        chat::line(message, self.language)
    }

    /// A message whose arguments are lines already.
    fn joined(&self, message: &Message) -> String {
        message.render_in(self.language)
    }

    fn sentence(&self, what: String) -> String {
        self.joined(&msg!("briefing-sentence", "{$what}.", what))
    }

    /// `[work]`, before what is said of that profile.
    fn tag(&self, report: &Report) -> String {
        format!("[{}]", self.line(&Message::text(text::label(report.location.profile_name(), 30))))
    }

    /// A line, cut to fit, and without the stop at its end.
    fn statement(&self, message: &Message, room: Room) -> String {
        chat::shortened(self.line(message).trim_end_matches(['.', '。']), room.statement)
    }

    fn has_several_homes(&self) -> bool {
        self.reports.len() > 1
    }

    fn figures(&self, room: Room) -> Vec<String> {
        let mut reports = self.reports.to_vec();
        if reports.len() > room.rows {
            // Those with the least at stake lose their lines.
            reports.sort_by_cached_key(|report| {
                let greatest = report.open().map(|finding| Stake::of(finding)).min();
                (greatest.is_none(), greatest, Reverse(report.open().count()))
            });
        }
        let unlisted = reports.split_off(reports.len().min(room.rows));
        let mut lines = Vec::new();
        for report in reports {
            let figures: Vec<_> = report.figures.iter().map(|figure| self.line(figure)).collect();
            let figures = figures.join(" · ");
            if self.has_several_homes() || report.location.profile.is_some() {
                lines.push(format!("{} {figures}", self.tag(report)).trim_end().to_owned());
            } else if !figures.is_empty() {
                lines.push(figures);
            }
        }
        if !unlisted.is_empty() {
            let names: Vec<_> = unlisted.iter().map(|report| report.location.profile_name()).collect();
            let names = items::short_names(&names, 3);
            lines.push(self.line(&msg!("briefing-more-profiles", "Also checked: {$names}", names)));
        }
        lines
    }
}
