//! `hermes-upkeep status`: the briefing of all that is open.

use serde_json::{Value, json};

use super::survey::{Scope, Survey};
use crate::base::error::Result;
use crate::deliver::console;
use crate::finding::{Finding, FixKind};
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
        let mut document = report.to_json(command.common.json_language());
        document["items"] = items.iter().filter_map(|item| item_json(&survey, item, report)).collect();
        exit = exit.max(command.print(&report.location, Ok(Answer::new(Lines::default(), document))));
    }
    Ok(exit)
}

/// `None` if the item has no finding in this home.
pub fn item_json(survey: &Survey<'_>, item: &Item<'_>, home: &Report) -> Option<Value> {
    let language = survey.scope.command.common.json_language();
    let fingerprints: Vec<_> = item.in_home(&home.location)?.findings().map(Finding::fingerprint).collect();
    let fix = item.fix_summary().map(|summary| {
        json!({
            "summary": summary.render_in(language),
            "argv": survey.scope.home().argv(&[ROUND, "fix", "-y", &item.number.to_string()]),
            "kind": item.fix_kind(),
            "lossless": item.fix_kind() == Some(FixKind::Safe),
        })
    });
    Some(json!({
            "number": item.number,
            "title": item.title(3).render_in(language),
            "severity": item.worst.finding.severity,
            "fingerprints": fingerprints,
            "fix": fix,
            "reply": item.reply().map(|reply| reply.render_in(language)),
    }))
}
