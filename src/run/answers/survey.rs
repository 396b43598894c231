//! What is open now in the homes of the last briefing, and which of it a number stands for.

use unicode_normalization::UnicodeNormalization;

use crate::base::error::{Error, Result};
use crate::base::{chat, text};
use crate::change::Writer;
use crate::deliver::console;
use crate::hermes::Home;
use crate::hermes::locate::{self, Location};
use crate::job::{Answer, Context, Exit, Job, ROUND};
use crate::messages::{Lines, msg};
use crate::registry;
use crate::report::Report;
use crate::report::briefing::{Answers, Briefing, Kind, Request};
use crate::report::items::{self, Item};
use crate::report::numbers::Numbers;
use crate::report::seen::Reader;
use crate::run::by_hand::Command;
use crate::run::home_run::{Form, HomeRun, Mode, Terms};
use crate::run::own_chat::{self, OwnChat};
use crate::run::{brief, read_settings};
use crate::settings::{Route, Settings};

/// The homes that an answer is about, and whose view of them it takes.
pub struct Scope<'a> {
    pub command: Command<'a>,
    pub homes: Vec<Location>,
    /// The home that keeps the numbers.
    pub keeper: Location,
    pub numbers: Numbers,
    has_numbers: bool,
}

impl<'a> Scope<'a> {
    /// All profiles if the last briefing had them all. Naming a profile narrows that. Only the profile that keeps the
    /// numbers does not, for a command that `has_numbers`, since a briefing's own commands may have to name it.
    pub fn of(command: Command<'a>, has_numbers: bool) -> Result<Self> {
        let common = command.common;
        let all = || locate::all(common.home.as_deref());
        let usual = common.location()?;
        // A root that only holds profiles keeps no numbers: its first profile does.
        let usual = match usual.check() {
            Ok(()) => usual,
            Err(error) => {
                all()?.into_iter().find(|home| common.profile.is_none() && home.check().is_ok()).ok_or(error)?
            }
        };
        let (keeper, numbers) = numbers_of(&usual);
        let is_named = common.profile.is_some() && !has_numbers;
        let is_all = common.all_profiles || (numbers.all_profiles && keeper.root == usual.root && !is_named);
        let language =
            common.lang.unwrap_or_else(|| Settings::language_only(&Home::new(usual.clone()), common.config.as_deref()));
        console::set_language(language);
        let is_for_chat =
            chat::is_relayed() || (!common.all_profiles && numbers.reader == Reader::Scheduled(Route::Hermes));
        let homes = match (is_all, is_for_chat) {
            (false, _) => vec![usual],
            (true, false) => all()?,
            (true, true) => own_chat::shared_with(&usual, all()?),
        };
        Ok(Self { command: Command { language: Some(language), ..command }, homes, keeper, numbers, has_numbers })
    }

    /// The home that the commands in an answer are to name.
    pub fn home(&self) -> &Location {
        if let [one] = &self.homes[..] { one } else { &self.keeper }
    }

    /// What these jobs find in one home; `None` for all the jobs of the round.
    pub fn look(&self, cx: Context<'_>, jobs: Option<&[&'static Job]>) -> Report {
        let round: Vec<_> = registry::JOBS.iter().copied().filter(|job| !cx.settings.skips(job.name)).collect();
        let terms =
            Terms { clock: self.command.clock, mode: Mode::All, form: Form::Briefing, reader: self.numbers.reader };
        HomeRun::new(empty_report(cx.home), terms).look(cx.home, cx.settings, jobs.unwrap_or(&round), self.has_numbers)
    }

    pub fn survey(self) -> Result<Survey<'a>> {
        let (mut reports, mut answers) = (Vec::new(), Answers::ByCommand);
        for location in &self.homes {
            let (mut home, is_main) = (Home::new(location.clone()), location.root == self.home().root);
            let settings = home.check().and_then(|()| read_settings(&mut home, self.command.common));
            self.command.language.into_iter().for_each(console::set_language);
            reports.push(match settings {
                Ok(settings) => {
                    self.look(Context { home: &home, settings: &settings, now: self.command.clock.now }, None)
                }
                Err(error) if is_main => return Err(error),
                Err(error) => {
                    let mut report = empty_report(location);
                    report.fail(ROUND, &error);
                    report
                }
            });
            if is_main && chat::is_relayed() {
                answers = brief::answers_in_chat(&home);
            }
        }
        Ok(Survey { scope: self, reports, answers })
    }
}

/// The numbers that hold in a home, and where they are kept. A profile that has never had numbers of its own shares
/// those of the briefing of all profiles, so that one number means one thing, unless it has a chat of its own.
fn numbers_of(home: &Location) -> (Location, Numbers) {
    let own = Numbers::load(&home.root);
    let others = if own.is_empty() { locate::all(Some(&home.root)).unwrap_or_default() } else { Vec::new() };
    let mut others = others.into_iter().map(|other| (Numbers::load(&other.root), other));
    let shared = others.find(|(numbers, keeper)| numbers.all_profiles && OwnChat::of(home, keeper).is_none());
    shared.map_or((home.clone(), own), |(numbers, keeper)| (keeper, numbers))
}

fn empty_report(home: &Location) -> Report {
    Report { language: console::language(), ..Report::new(ROUND, home.clone(), false) }
}

pub struct Survey<'a> {
    pub scope: Scope<'a>,
    /// One for each home.
    pub reports: Vec<Report>,
    answers: Answers,
}

impl Survey<'_> {
    pub fn briefing(&self, kind: Kind) -> Briefing {
        let (writer, mut numbers) = self.lock_numbers();
        let reports: Vec<_> = self.reports.iter().collect();
        let (language, now) = (console::language(), self.scope.command.clock.now);
        let request =
            Request { kind, reports: &reports, home: self.scope.home(), answers: self.answers, language, now };
        brief::write(request, &mut numbers, &self.scope.keeper, writer.as_ref())
    }

    /// Every open item, each with its number.
    pub fn all_items(&self) -> Result<Vec<Item<'_>>> {
        let (writer, mut numbers) = self.lock_numbers();
        let reports: Vec<_> = self.reports.iter().collect();
        let mut items = items::of(&reports);
        items.iter_mut().for_each(|item| numbers.give(item, &reports));
        if let Some(writer) = writer {
            brief::store_numbers(&writer, &self.scope.keeper, &numbers)?;
        }
        Ok(items)
    }

    /// Prints the answer of each home in which one of `items` is open, given its report and those items.
    pub fn each_home_of(
        &self,
        items: &[Item<'_>],
        work: impl Fn(&mut Home, &Settings, &Report, &[Item<'_>]) -> Result<Answer>,
    ) -> Exit {
        let items_in = |home: &Location| -> Vec<_> { items.iter().filter_map(|item| item.in_home(home)).collect() };
        let homes = self.scope.homes.iter().filter(|home| !items_in(home).is_empty()).cloned().collect();
        self.scope.command.each_home(homes, |home, settings| {
            let (items, none) = (items_in(home), empty_report(home));
            let report = self.reports.iter().find(|report| report.location.root == home.root);
            work(home, settings, report.unwrap_or(&none), &items)
        })
    }

    /// A home that cannot be written can still be looked at, so that is only a warning.
    fn lock_numbers(&self) -> (Option<Writer>, Numbers) {
        let Scope { command, keeper, .. } = &self.scope;
        let writer = (!command.common.dry_run).then(|| Writer::open(&keeper.root, command.clock.lock_timeout));
        let writer = writer.and_then(|opened| opened.inspect_err(|error| console::error(ROUND, error)).ok());
        let mut numbers = Numbers::load(&keeper.root);
        numbers.all_profiles |= self.reports.len() > 1;
        (writer, numbers)
    }

    /// The items that the user has named. If one is not open, that is said with what is, and nothing is to be done.
    pub fn chosen(&self, words: &[String]) -> std::result::Result<Vec<Item<'_>>, Exit> {
        self.find(words).map_err(|error| {
            let exit = self.scope.command.print(self.scope.home(), Err(error));
            console::warn(&Lines::from(msg!("answer-open-now", "Nothing was done. Open now:")));
            console::err(&self.briefing(Kind::Status).styled());
            exit
        })
    }

    pub fn has_other_fix(&self, item: &Item<'_>) -> bool {
        self.scope.numbers.has_other_fix(item)
    }

    /// The refusal that shows the item's fix as it is now. That is then the fix that its number stands for.
    pub fn show_other_fix(&self, item: &Item<'_>) -> Error {
        let (writer, mut numbers) = self.lock_numbers();
        let mut item = item.clone();
        numbers.give(&mut item, &Vec::from_iter(&self.reports));
        if let Some(Err(error)) = writer.map(|writer| brief::store_numbers(&writer, &self.scope.keeper, &numbers)) {
            return error;
        }
        let number = item.number.to_string();
        let fault = msg!(
            "fix-changed",
            "nothing was done, since the fix of {$number} has changed since it was shown. It is now: {$fix}",
            number = &number,
            fix = item.fix_summary().unwrap_or_else(|| item.title(3))
        );
        Error::new(fault).hint(msg!("fix-changed-hint", "to make that one, ask for \"fix {$number}\" again", number))
    }

    fn find(&self, words: &[String]) -> Result<Vec<Item<'_>>> {
        let open = items::of(&self.reports.iter().collect::<Vec<_>>());
        let numbers = &self.scope.numbers;
        let mut chosen = Vec::new();
        for number in parse_numbers(words)? {
            chosen.push(numbers.find(number, &open).ok_or_else(|| {
                Error::new(match (numbers.title(number), number.to_string()) {
                    (Some(title), number) => {
                        msg!(
                            "answer-outdated",
                            "{$number} is settled or ignored already. It was: {$title}",
                            number,
                            title
                        )
                    }
                    (None, number) => msg!("answer-unknown", "no item has the number {$number}", number),
                })
            })?);
        }
        Ok(chosen)
    }
}

/// Numbers as people type them on a phone: `1 2`, `1,2`, `#1` or `１、２`. Each is given once.
pub fn parse_numbers(words: &[String]) -> Result<Vec<u32>> {
    let typed: String = words.join(" ").nfkc().collect();
    let mut numbers = Vec::new();
    for word in typed.split([' ', ',', '、']).filter(|word| !word.is_empty()) {
        let not_a_number = |_| {
            Error::new(msg!(
                "answer-not-a-number",
                "\"{$word}\" is not the number of an item",
                word = text::label(word, 40)
            ))
        };
        let number = word.trim_start_matches('#').trim_end_matches(['.', '。']).parse().map_err(not_a_number)?;
        if !numbers.contains(&number) {
            numbers.push(number);
        }
    }
    if numbers.is_empty() {
        return Err(Error::new(msg!("answer-no-number", "no number was given")));
    }
    Ok(numbers)
}
