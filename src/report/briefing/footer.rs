//! The end of a briefing: what else is open, the news, and how to answer.

use super::{Answers, Kind, Request, Room};
use crate::base::secrets::{mask, masked};
use crate::base::text;
use crate::finding::FixKind;
use crate::job::WayBack;
use crate::messages::{Message, count, msg};
use crate::report::items::{Item, Member};
use crate::report::news::NewsCount;
use crate::report::{grouped, list};

impl Request<'_> {
    /// `left_out` would have been shown if there were room; `others` would not.
    pub(super) fn footer(
        &self,
        shown: &[Item<'_>],
        left_out: &[Item<'_>],
        others: &[Item<'_>],
        room: Room,
    ) -> Vec<Message> {
        let mut lines = Vec::new();
        let (errors, smaller): (Vec<_>, Vec<_>) = left_out.iter().partition(|item| item.is_error());
        if !errors.is_empty() {
            lines.push(msg!("briefing-more-errors", "More errors: {$kinds}.", kinds = kinds(&errors, room.rows)));
        }
        let old_errors = others.iter().filter(|item| item.is_error()).count();
        if old_errors > 0 {
            lines.push(msg!("briefing-still-open", "Still open: {$errors}.", errors = count::errors(old_errors)));
        }
        if !smaller.is_empty() {
            let most = if self.kind == Kind::Status { room.rows } else { 3 };
            lines.push(msg!("briefing-also-open", "Also open: {$kinds}.", kinds = kinds(&smaller, most)));
        }
        lines.extend(self.news());
        let reports = self.reports.iter().filter(|report| report.dry_run && self.kind == Kind::Round);
        lines.extend(
            reports.flat_map(|report| list::intentions(&report.actions)).take(room.rows / 2).map(|line| masked(&line)),
        );
        lines.extend(self.how_to_answer(shown));
        let smaller = smaller.len() + others.len() - old_errors;
        lines.extend(self.how_to_see_more(smaller, errors.len() + old_errors));
        lines
    }

    fn news(&self) -> Option<Message> {
        let news = self.reports.iter().map(|report| report.news).fold(NewsCount::default(), NewsCount::plus);
        let news = Some(news).filter(|news| !news.is_empty())?.message();
        Some(match self.answers {
            Answers::ByReply => msg!("briefing-news-reply", "Since last time: {$news} (\"news\").", news),
            _ => msg!("briefing-news", "Since last time: {$news} → {$command}", news, command = self.command("news")),
        })
    }

    fn how_to_answer(&self, shown: &[Item<'_>]) -> Vec<Message> {
        let fixable = shown.iter().filter(|item| item.fix_kind() == Some(FixKind::Safe));
        let numbers = fixable.take(2).map(|item| item.number.to_string()).collect::<Vec<_>>().join(" ");
        let last = shown.last().map(|item| item.number.to_string());
        let mut lines = Vec::new();
        match (self.answers, last) {
            (Answers::NotYet, Some(_)) => {
                lines.push(msg!(
                    "briefing-answer-later",
                    "To act on these: {$command}",
                    command = self.command("status")
                ));
            }
            (Answers::ByReply, Some(last)) if numbers.is_empty() => {
                lines.push(msg!(
                    "briefing-reply-no-fix",
                    "Reply \"show {$last}\", \"ignore {$last}\" or \"snooze {$last}\".",
                    last
                ));
            }
            (Answers::ByReply, Some(last)) => {
                lines.push(msg!(
                    "briefing-reply",
                    "Reply \"fix {$numbers}\", \"show {$last}\", \"ignore {$last}\" or \"undo\".",
                    numbers,
                    last
                ));
            }
            (Answers::ByCommand, Some(last)) if numbers.is_empty() => {
                let command = self.command(&format!("show {last}"));
                lines.push(msg!("briefing-command-no-fix", "To see more (or ignore, snooze): {$command}", command));
            }
            (Answers::ByCommand, Some(_)) => {
                let command = self.command(&format!("fix {numbers}"));
                lines.push(msg!("briefing-command", "To fix (or show, ignore, snooze): {$command}", command));
            }
            (_, None) => {}
        }
        if let Some(way_back) = WayBack::of(self.reports.iter().map(|report| (&report.location, report.change))) {
            let number = way_back.number.to_string();
            lines.push(match self.answers {
                Answers::ByReply => {
                    msg!("briefing-reply-undo", "Reply \"undo {$number}\" to take the archiving back.", number)
                }
                _ => msg!(
                    "briefing-command-undo",
                    "To take the archiving back: {$command}",
                    command = text::sanitize(&way_back.command())
                ),
            });
        }
        lines
    }

    /// With `example` as the skill, so that the command works as it stands.
    pub(super) fn how_to_keep(&self, example: Member<'_>) -> Message {
        let name = text::label(example.finding.label(), 80);
        if self.answers == Answers::ByReply && example.report.location.root == self.home.root {
            return msg!("briefing-reply-keep", "To keep one, reply \"keep {$name}\".", name);
        }
        let command =
            example.report.location.command(&format!("curator-ctl pin {}", text::operand(example.finding.label())));
        msg!("briefing-command-keep", "To keep one: {$command}", command = mask(&command))
    }

    fn how_to_see_more(&self, smaller: usize, errors: usize) -> Option<Message> {
        let things =
            msg!("briefing-smaller", "{$smaller} smaller {$smaller ->\n[one] thing\n*[other] things\n}", smaller);
        let what = match (smaller, errors) {
            (0, 0) => return None,
            (0, _) => msg!("briefing-all-open", "All that is open"),
            _ => things,
        };
        Some(match self.answers {
            Answers::ByReply => msg!("briefing-more-reply", "{$what}: \"status\".", what),
            _ => msg!("briefing-more", "{$what}: {$command}", what, command = self.command("status --all")),
        })
    }

    fn command(&self, arguments: &str) -> String {
        mask(&self.home.command(&format!("hermes-upkeep {arguments}"))).into_owned()
    }
}

/// `Cron jobs that fail ×3, Broken links ×12`: how many findings each rule has.
fn kinds(items: &[&Item<'_>], most: usize) -> Message {
    let mut counts = Vec::new();
    for (_, group) in grouped(items, |item| item.rule().id) {
        counts.extend(group.first().map(|&item| (item, group.iter().map(|it| it.speakers().len()).sum::<usize>())));
    }
    let rest: usize = counts.iter().skip(most).map(|(_, count)| count).sum();
    let named = counts.iter().take(most).map(|(item, count)| match *count {
        1 => item.rule().title(),
        count => msg!("briefing-kind", "{$title} ×{$count}", title = item.rule().title(), count),
    });
    Message::list(named.chain((rest > 0).then(|| msg!("briefing-other-kinds", "others ×{$rest}", rest))))
}
