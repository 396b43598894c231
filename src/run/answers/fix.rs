//! `hermes-upkeep fix`: applies the fixes of items as one change, and measures what it gained.

use std::collections::HashSet;

use super::survey::{Scope, Survey};
use crate::base::error::{Error, Result};
use crate::base::text;
use crate::draft;
use crate::hermes::Home;
use crate::job::{self, Answer, Context, Exit, Job, Proposal};
use crate::messages::{Lines, Message, msg};
use crate::registry;
use crate::report::items::{self, Item, Member};
use crate::report::{Report, Tracked};
use crate::run::by_hand::Command;
use crate::settings::Settings;

/// How many items the answer names.
const MOST_NAMED: usize = 8;
/// And how many of the findings that are still open.
const MOST_LEFT: usize = 3;

pub enum Choice<'a> {
    Numbers(&'a [String]),
    /// Every fix that loses nothing.
    All,
    /// Fingerprints, or their starts.
    Findings(&'a [String]),
}

pub fn run(command: Command<'_>, choice: Choice<'_>) -> Result<Exit> {
    let survey = Scope::of(command, matches!(choice, Choice::Numbers(_)))?.survey()?;
    let items = match choice {
        Choice::Numbers(words) => match survey.chosen(words) {
            Ok(items) => items,
            Err(exit) => return Ok(exit),
        },
        Choice::All => lossless_items(&survey),
        Choice::Findings(fingerprints) => by_fingerprint(&survey, fingerprints)?,
    };
    let home = survey.scope.home();
    if let Some(item) = items.iter().find(|item| item.fixes().next().is_none()) {
        let fault =
            msg!("fix-by-hand-only", "nothing was done, since this has no automatic fix: {$item}", item = name(item));
        return Ok(command.print(home, Err(Error::new(fault).hint(other_way(item)))));
    }
    if let Some(item) = items.iter().find(|item| survey.has_other_fix(item)) {
        return Ok(command.print(home, Err(survey.show_other_fix(item))));
    }
    if items.is_empty() {
        let nothing = msg!("fix-nothing", "Nothing that is open can be fixed without a decision.");
        return Ok(command.print(home, Ok(Answer::nothing_to_do(nothing))));
    }
    Ok(survey.each_home_of(&items, |home, settings, before, items| apply(&survey.scope, home, settings, before, items)))
}

/// The open items, each with only those of its findings whose fix loses nothing.
fn lossless_items<'a>(survey: &'a Survey<'_>) -> Vec<Item<'a>> {
    let narrowed = |mut item: Item<'a>| {
        item.members.retain(|member| member.finding.fix.as_ref().is_some_and(|fix| fix.is_safe()));
        Item::new(item.key, item.members)
    };
    items::of(&survey.reports.iter().collect::<Vec<_>>()).into_iter().filter_map(narrowed).collect()
}

/// An item for each finding. A notice, which is in no item of a briefing, can be named too.
fn by_fingerprint<'a>(survey: &'a Survey<'_>, wanted: &[String]) -> Result<Vec<Item<'a>>> {
    let open: Vec<_> = survey.reports.iter().flat_map(Report::open).map(|it| it.fingerprint()).collect();
    let open: Vec<_> = items::distinct(open.iter().map(String::as_str));
    let mut whole = HashSet::new();
    for start in wanted {
        let missing =
            msg!("fix-no-finding", "no open finding has the fingerprint {$start}", start = text::excerpt(start, 40));
        let home = Home::new(survey.scope.home().clone());
        whole.insert(job::by_prefix(&home, missing, start, &open, "hermes-upkeep status --format json")?);
    }
    let members = survey.reports.iter().flat_map(|report| report.open().map(move |finding| Member { report, finding }));
    let named = members.filter(|member| whole.contains(&member.finding.fingerprint()));
    Ok(named.filter_map(|member| Item::new(&member.finding.key, vec![member])).collect())
}

fn name(item: &Item<'_>) -> Message {
    if item.number == 0 { item.title(3) } else { item.heading() }
}

/// The findings of one home that are to be fixed.
pub struct Selection {
    keys: HashSet<String>,
    /// Those that find them.
    jobs: Vec<&'static Job>,
}

impl Selection {
    /// Those of `findings` that have a fix.
    pub fn of<'a>(findings: impl Iterator<Item = &'a Tracked>) -> Self {
        let findings: Vec<_> = findings.filter(|finding| finding.fix.is_some()).collect();
        let raises_one = |job: &&Job| findings.iter().any(|finding| job.rules.contains(&finding.rule));
        let jobs = registry::JOBS.iter().copied().filter(raises_one).collect();
        Self { keys: findings.iter().map(|finding| finding.key.clone()).collect(), jobs }
    }

    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// Finds them afresh in the home as `cx` has it, and plans their fixes.
    pub fn propose(&self, scope: &Scope<'_>, cx: Context<'_>) -> Result<Proposal> {
        let report = scope.look(cx, Some(&self.jobs));
        let chosen = report.open().filter(|it| self.keys.contains(&it.key) && it.fix.is_some());
        let findings: Vec<_> = chosen.map(|it| &it.finding).collect();
        draft::propose_fixes(cx, &findings)
    }
}

fn apply(
    scope: &Scope<'_>,
    home: &mut Home,
    settings: &Settings,
    before: &Report,
    items: &[Item<'_>],
) -> Result<Answer> {
    let command = scope.command;
    let selection = Selection::of(items.iter().flat_map(Item::findings));
    if selection.is_empty() {
        let mut answer = Answer::nothing_to_do(msg!("fix-nothing-here", "Nothing here has an automatic fix."));
        answer.text.append(not_fixed(items));
        return Ok(answer);
    }
    let names: Vec<_> = items.iter().flat_map(fixed_names).collect();
    let names = items::distinct(names.into_iter());
    let title = msg!("fix-title", "fix {$names}", names = items::short_names(&names, 3));
    let has_changed = std::cell::Cell::new(false);
    let mut answer = command.change(home, settings, |cx| {
        let mut proposal = selection.propose(scope, cx)?;
        has_changed.set(!proposal.plan.is_empty() && !command.common.dry_run);
        if !proposal.plan.is_empty() {
            proposal.plan.title = title.clone();
            proposal.done = done(items);
            proposal.done.append(proposal.remarks.clone());
        }
        Ok(Proposal { asks: true, may_run_unasked: false, ..proposal })
    })?;
    if !has_changed.get() {
        return Ok(answer);
    }

    home.refresh();
    // A fix may have moved the notes file.
    let settings = &crate::run::read_settings(home, command.common)?;
    let after = scope.look(Context { home, settings, now: command.clock.now }, None);
    let left: Vec<_> = after.open().filter(|finding| selection.keys.contains(&finding.key)).collect();
    answer.text.append(gain(before, &after));
    for finding in left.iter().take(MOST_LEFT) {
        answer.text.push(msg!("fix-left", "Not settled: {$finding}", finding = items::statement(finding)));
    }
    answer.text.append(not_fixed(items));
    let language = command.common.json_language();
    answer.add_json("fixed", selection.keys.len() - left.len());
    answer.add_json("still_open", Vec::from_iter(left.iter().map(|finding| finding.to_json_in(language))));
    answer.json["metrics"]["before"] = before.metrics.clone().into();
    answer.json["metrics"]["after"] = after.metrics.into();
    Ok(answer)
}

/// The names of the item's findings that have a fix.
fn fixed_names<'a>(item: &Item<'a>) -> Vec<&'a str> {
    items::distinct(item.findings().filter(|finding| finding.fix.is_some()).map(|finding| finding.listed_as()))
}

fn done(items: &[Item<'_>]) -> Lines {
    let mut lines = Lines::default();
    for item in items.iter().take(MOST_NAMED) {
        if let Some(fix) = item.fix_summary() {
            lines.push(msg!(
                "fix-done",
                "Done for {$names}: {$fix}",
                names = items::short_names(&fixed_names(item), 3),
                fix
            ));
        }
    }
    if items.len() > MOST_NAMED {
        lines.push(msg!("fix-done-more", "And {$more} more.", more = items.len() - MOST_NAMED));
    }
    lines
}

/// The parts of these items that have no fix, and what settles them instead.
fn not_fixed(items: &[Item<'_>]) -> Lines {
    let mut lines = Lines::default();
    for item in items.iter().take(MOST_NAMED) {
        let speakers = item.speakers();
        let unfixed = item.members.iter().filter(|member| {
            member.finding.fix.is_none() && speakers.iter().any(|speaker| speaker.key == member.finding.key)
        });
        let Some(rest) = Item::new(item.key, unfixed.copied().collect()) else { continue };
        let rest = Item { number: item.number, ..rest };
        lines.push(msg!("fix-no-fix", "No fix is sure to be right for this: {$title}", title = rest.title(2)));
        lines.push_indented(msg!("fix-no-fix-way", "→ {$way}", way = other_way(&rest)));
    }
    lines
}

fn other_way(item: &Item<'_>) -> Message {
    let finding = item.worst.finding;
    // A finding that was named by its fingerprint has no number to review.
    if item.number == 0 {
        return finding.hint.clone().unwrap_or_else(|| finding.rule.explanation());
    }
    let step = Item::step(finding);
    step.cloned().unwrap_or_else(|| {
        msg!("fix-needs-review", "somebody must read it: tell Hermes \"{$reply}\"", reply = item.review_reply())
    })
}

/// The figures that have changed, on one line.
fn gain(before: &Report, after: &Report) -> Lines {
    let pairs = before.figures.iter().zip(&after.figures).filter(|(was, now)| was != now);
    let changes = pairs.map(|(was, now)| msg!("fix-figure", "{$was} → {$now}", was, now)).reduce(Message::then);
    match changes {
        Some(changes) if before.figures.len() == after.figures.len() => {
            msg!("fix-measured", "Measured: {$changes}", changes).into()
        }
        _ => Lines::default(),
    }
}
