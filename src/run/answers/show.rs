//! `hermes-upkeep show`: an item's evidence, and what its fix would change.

use super::Items;
use super::fix::Selection;
use super::status::item_json;
use super::survey::{Scope, Survey};
use crate::base::error::Result;
use crate::deliver::console;
use crate::job::{Answer, Context, Exit};
use crate::messages::{Line, Lines, msg};
use crate::report::Report;
use crate::report::items::Item;
use crate::report::line::FindingLine;
use crate::run::by_hand::Command;

/// How many findings of one item are listed without `--all`.
const MOST_LISTED: usize = 20;

pub fn run(command: Command<'_>, words: &[String], all: bool) -> Result<Exit> {
    let survey = Scope::of(command, true)?.survey()?;
    let items = match survey.chosen(words) {
        Ok(items) => items,
        Err(exit) => return Ok(exit),
    };
    Ok(survey.each_home_of(&items, |home, settings, report, items| {
        let cx = Context { home, settings, now: command.clock.now };
        let (mut text, mut documents) = (Lines::default(), Vec::new());
        for item in items {
            if !text.is_empty() {
                text.push_blank();
            }
            let answer = describe(&survey, cx, item, report, if all { usize::MAX } else { MOST_LISTED });
            text.append(answer.text);
            documents.push(answer.json);
        }
        Ok(Answer::new(text, Items { items: documents }))
    }))
}

fn describe(survey: &Survey<'_>, cx: Context<'_>, item: &Item<'_>, report: &Report, most: usize) -> Answer {
    let findings: Vec<_> = item.findings().collect();
    let mut text = Lines::from_iter([item.heading(), item.rule().why()]);
    text.push_blank();
    for finding in findings.iter().take(most) {
        let mut line = FindingLine::of(finding, console::language());
        line.hint.take_if(|_| finding.fix.is_some());
        text.0.push(Line::Report(format!("- {}\n", line.plain())));
    }
    if findings.len() > most {
        let command = survey.scope.home().command(&format!("hermes-upkeep show {} --all", item.number));
        text.push(msg!("show-more", "- and {$count} more: {$command}", count = findings.len() - most, command));
    }
    text.push_blank();

    let language = survey.scope.command.common.json_language();
    let mut answer = Answer::new(text, item_json(survey, item, report));
    answer.add_json("findings", Vec::from_iter(findings.iter().map(|finding| finding.to_json_in(language))));
    answer.add_json("preview", ());
    let text = &mut answer.text;
    let selection = Selection::of(findings.into_iter());
    if selection.is_empty() {
        text.push(item.rule().explanation());
        return answer;
    }
    match selection.propose(&survey.scope, cx) {
        Ok(proposal) => {
            let preview = crate::base::text::printable(&proposal.preview, language);
            text.push(msg!("show-fix", "What \"fix {$number}\" would do:", number = item.number.to_string()));
            text.append(proposal.preview);
            answer.add_json("preview", preview);
        }
        Err(error) => {
            text.push(msg!("show-cannot-fix", "It cannot be fixed now: {$reason}", reason = error.describe()))
        }
    }
    answer
}
