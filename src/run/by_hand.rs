//! Commands that a person gives by name: they show something, or propose a change and make it.
//! They have no seen-state, and always answer.

use std::io::IsTerminal;

use serde::Serialize;
use serde_json::{Map, Value};

use super::flags::{Clock, Common, Format};
use crate::base::error::{Error, Result};
use crate::change::{self, Action, Audience, Measured, Writer};
use crate::deliver::console::{self, Progress};
use crate::finding::outbox::Outbox;
use crate::finding::{Finding, FindingJson};
use crate::hermes::Home;
use crate::hermes::locate::Location;
use crate::job::{Answer, Context, Exit, Proposal, ROUND, UndoJson, WayBack};
use crate::messages::{Language, Line, Lines, Message, msg};
use crate::registry;
use crate::report::line::FindingLine;
use crate::report::list;
use crate::settings::Settings;

/// One command, as it was given.
#[derive(Clone, Copy)]
pub struct Command<'a> {
    pub tool: &'static str,
    pub common: &'a Common,
    /// `-y`
    pub yes: bool,
    pub clock: Clock,
    /// The language of all its answers, where each home is not to choose its own.
    pub language: Option<Language>,
}

/// Answers a question about each selected home.
pub fn show(tool: &'static str, common: &Common, answer: impl Fn(Context<'_>) -> Result<Answer>) -> Exit {
    Command::run(tool, common, false, |command| {
        let now = command.clock.now;
        Ok(command.each_home(common.locations()?, |home, settings| answer(Context { home, settings, now })))
    })
}

/// Makes the change that `propose` plans, in each selected home. It is called more than once, and
/// must propose the same again unless the home has changed.
pub fn change(
    tool: &'static str,
    common: &Common,
    yes: bool,
    propose: impl Fn(Context<'_>) -> Result<Proposal>,
) -> Exit {
    Command::run(tool, common, yes, |command| {
        Ok(command.each_home(common.locations()?, |home, settings| command.change(home, settings, &propose)))
    })
}

impl<'a> Command<'a> {
    /// Prints the error, if `work` ends in one.
    pub fn run(tool: &'static str, common: &'a Common, yes: bool, work: impl FnOnce(Self) -> Result<Exit>) -> Exit {
        let done = Clock::read().and_then(|clock| work(Self { tool, common, yes, clock, language: None }));
        done.unwrap_or_else(|error| Exit::failure(tool, &error))
    }

    /// Prints each home's answer, and then the one way back from all that was changed. A home that fails does not
    /// stop the others.
    pub fn each_home(self, locations: Vec<Location>, work: impl Fn(&mut Home, &Settings) -> Result<Answer>) -> Exit {
        let are_several = locations.len() > 1;
        let mut exit = Exit::Done;
        let mut changes = Vec::new();
        for location in &locations {
            let mut home = Home::new(location.clone());
            let settings = home.check().and_then(|()| super::read_settings(&mut home, self.common));
            self.language.into_iter().for_each(console::set_language);
            let mut answer = settings.and_then(|settings| work(&mut home, &settings));
            if are_several && let Ok(answer) = &mut answer {
                answer.text.0.insert(0, Line::Plain(Message::text(format!("== {}", home.profile_name()))));
            }
            changes.push((location, answer.as_ref().ok().and_then(|answer| answer.change)));
            exit = exit.max(self.print(&home, answer));
        }
        if let (Some(way_back), Format::Text) = (WayBack::of(changes), self.common.format) {
            exit = exit.max(Exit::printed(self.tool, console::say(&way_back.line().into())));
        }
        exit
    }

    pub fn print(self, home: &Location, answer: Result<Answer>) -> Exit {
        let answer = answer.unwrap_or_else(|error| {
            let finding = Finding::from_error(&error, &home.root, self.tool).to_json_in(self.common.json_language());
            let mut answer = Answer::new(Lines::default(), Map::new());
            answer.add_json("findings", [finding]);
            Answer { exit: Exit::failure(self.tool, &error), ..answer }
        });
        let printed = match self.common.format {
            Format::Text => console::say(&answer.text),
            Format::Json => {
                let fields = answer.json.as_object();
                console::out_json(&Document { schema: 1, tool: self.tool, home: &home.root.to_string_lossy(), fields })
            }
        };
        answer.exit.max(Exit::printed(self.tool, printed))
    }

    /// Makes the change that `propose` plans in one home.
    pub fn change(
        self,
        home: &mut Home,
        settings: &Settings,
        propose: impl Fn(Context<'_>) -> Result<Proposal>,
    ) -> Result<Answer> {
        let propose = |home: &Home| propose(Context { home, settings, now: self.clock.now });
        if self.common.dry_run {
            return Ok(self.rehearse(home, &propose(home)?));
        }
        // An interrupted change is settled first, since the proposal depends on how it ends.
        let recovered = if change::is_interrupted(&home.root) { self.recover(home)? } else { Vec::new() };
        // No lock is held while a person thinks, so what they agreed to is checked again afterwards.
        let agreed = if self.yes { None } else { consent(&propose(home)?)? };
        let _progress = Progress::start(&Message::text(self.tool));
        let writer = Writer::open(&home.root, self.clock.lock_timeout)?;
        if !self.yes {
            home.refresh();
        }
        let (plan, proposal, measured) = writer.change(home, Audience::default(), |home| {
            let mut proposal = propose(home)?;
            if !self.yes && needs_consent(&proposal) && agreed.as_ref() != Some(&proposal.preview) {
                let error =
                    Error::new(msg!("changed-while-asked", "the home changed while you were asked; nothing was done"));
                return Err(error.hint(msg!("hint-run-again", "run the command again")));
            }
            proposal.plan.record_for_undo(self.clock.now);
            Ok((std::mem::take(&mut proposal.plan), proposal))
        })?;
        let proposal = Proposal { plan, ..proposal };
        let mut text = proposal.done.clone();
        // The answers to a briefing are read on a phone, where an index that has not changed is not worth a line.
        if let Some(measured) = measured.filter(|it| self.tool != ROUND || it.bytes != it.bytes_before) {
            text.push(list::verified(measured.describe(proposal.index_before_archive)));
        }
        let document = self.document(home, &proposal, measured, &recovered);
        Ok(Answer { change: proposal.plan.number, ..Answer::new(text, document) })
    }

    fn rehearse(self, home: &Home, proposal: &Proposal) -> Answer {
        let mut text = proposal.done.clone();
        if !proposal.plan.is_empty() {
            text = proposal.preview.clone();
            text.push(msg!("dry-run", "Dry run: nothing was changed."));
        }
        Answer::new(text, self.document(home, proposal, None, &[]))
    }

    /// Recovers an interrupted change and tells the person at hand, rather than the next report.
    fn recover(self, home: &mut Home) -> Result<Vec<Finding>> {
        let writer = Writer::open(&home.root, self.clock.lock_timeout)?;
        writer.recover(home, false)?;
        let notices = Outbox::load(&home.root).notices.into_iter().filter(|notice| notice.job.is_none());
        let findings: Vec<_> = notices.map(|notice| notice.finding.into_finding(registry::rules())).collect();
        for finding in &findings {
            console::err(&format!("{}: {}\n", self.tool, FindingLine::of(finding, console::language()).text));
        }
        writer.clear_outbox(|notice| notice.job.is_none() && !notice.scheduled)?;
        Ok(findings)
    }

    fn document<'p>(
        self,
        home: &Location,
        proposal: &'p Proposal,
        index: Option<Measured>,
        findings: &[Finding],
    ) -> ChangeJson<'p> {
        ChangeJson {
            dry_run: self.common.dry_run,
            findings: findings.iter().map(|it| it.to_json_in(self.common.json_language())).collect(),
            actions: &proposal.plan.actions,
            metrics: ChangeMetrics { index },
            undo: WayBack::of([(home, proposal.plan.number)]).map(|way_back| way_back.json()),
            more: &proposal.json,
        }
    }
}

/// What every command prints as JSON.
#[derive(Serialize)]
struct Document<'a> {
    schema: u32,
    tool: &'a str,
    home: &'a str,
    #[serde(flatten)]
    fields: Option<&'a Map<String, Value>>,
}

/// The fields of a command that changes something.
#[derive(Serialize)]
struct ChangeJson<'a> {
    dry_run: bool,
    findings: Vec<FindingJson>,
    actions: &'a [Action],
    metrics: ChangeMetrics,
    undo: Option<UndoJson>,
    #[serde(flatten)]
    more: &'a Map<String, Value>,
}

#[derive(Serialize)]
struct ChangeMetrics {
    index: Option<Measured>,
}

fn needs_consent(proposal: &Proposal) -> bool {
    let is_excused = proposal.may_run_unasked && !std::io::stdin().is_terminal();
    proposal.asks && !is_excused && !proposal.plan.is_empty()
}

/// The preview that the person agreed to, if they had to be asked.
pub fn consent(proposal: &Proposal) -> Result<Option<Lines>> {
    if !needs_consent(proposal) {
        return Ok(None);
    }
    ask(&proposal.preview).map(|()| Some(proposal.preview.clone()))
}

/// Shows what is about to be done. Anything but a yes is an error.
pub fn ask(preview: &Lines) -> Result<()> {
    console::warn(preview);
    match console::confirm() {
        Some(true) => Ok(()),
        Some(false) => Err(Error::new(msg!("declined", "nothing was changed"))),
        None => {
            let fault = msg!("needs-yes", "nothing was changed: this needs a yes, and there is no terminal to ask on");
            Err(Error::new(fault).hint(msg!("hint-add-yes", "add -y")))
        }
    }
}
