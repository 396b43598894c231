//! `hermes-upkeep status`: the briefing of all that is open.

use serde::Serialize;

use super::survey::{Scope, Survey};
use crate::base::error::Result;
use crate::deliver::console;
use crate::finding::{FixJson, Severity};
use crate::job::{Answer, Exit, ROUND};
use crate::messages::Lines;
use crate::report::Report;
use crate::report::briefing::Kind;
use crate::report::items::Item;
use crate::run::by_hand::Command;
use crate::run::flags::Format;

pub fn run(command: Command<'_>, all: bool) -> Result<Exit> {
    let survey = Scope::of(command, false)?.survey()?;
    if command.common.format == Format::Text {
        let briefing = survey.briefing(if all { Kind::Everything } else { Kind::Status });
        return Ok(Exit::printed(ROUND, console::out(&briefing.styled())));
    }
    let items = survey.all_items()?;
    let mut exit = Exit::Done;
    for report in &survey.reports {
        let mut answer = Answer::new(Lines::default(), report.to_json(command.common.json_language()));
        answer.add_json("items", Vec::from_iter(items.iter().filter_map(|item| item_json(&survey, item, report))));
        exit = exit.max(command.print(&report.location, Ok(answer)));
    }
    Ok(exit)
}

#[derive(Serialize)]
pub struct ItemJson {
    number: u32,
    title: String,
    severity: Severity,
    fingerprints: Vec<String>,
    fix: Option<FixJson>,
    reply: Option<String>,
}

/// `None` if the item has no finding in this home.
pub fn item_json(survey: &Survey<'_>, item: &Item<'_>, home: &Report) -> Option<ItemJson> {
    let language = survey.scope.command.common.json_language();
    let argv = survey.scope.home().argv(&[ROUND, "fix", "-y", &item.number.to_string()]);
    let fix = item.fix_summary().zip(item.fix_kind());
    Some(ItemJson {
        number: item.number,
        title: item.title(3).render_in(language),
        severity: item.worst.finding.severity,
        fingerprints: item.in_home(&home.location)?.findings().map(|it| it.fingerprint()).collect(),
        fix: fix.map(|(summary, kind)| FixJson::new(summary.render_in(language), argv, kind)),
        reply: item.reply().map(|reply| reply.render_in(language)),
    })
}
