//! The end of a briefing: what else is open, the news, and how to answer.

use super::{Kind, Request, Room};
use crate::base::secrets::masked;
use crate::messages::{Message, msg};
use crate::report::items::Item;
use crate::report::list;
use crate::report::news::NewsCount;
use crate::report::numbers::Numbers;

/// How much is said of an error that is no item, in characters.
const REMINDER: usize = 70;

impl Request<'_> {
    /// `left_out` would have been shown if there were room; `others` would not.
    pub(super) fn footer(
        &self,
        shown: &[Item<'_>],
        left_out: &[Item<'_>],
        others: &[Item<'_>],
        room: Room,
        numbers: &Numbers,
    ) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(errors) = self.errors_among(left_out, room, numbers) {
            lines.push(self.joined(&msg!("briefing-more-errors", "More errors: {$errors}.", errors)));
        }
        if let Some(errors) = self.errors_among(others, room, numbers) {
            lines.push(self.joined(&msg!("briefing-still-open", "Still open: {$errors}.", errors)));
        }

        let mut rest = Vec::from_iter(self.news());
        for report in self.reports.iter().filter(|report| report.dry_run && self.kind == Kind::Round) {
            rest.extend(list::intentions(&report.actions).iter().take(room.rows / 2).map(masked));
        }
        rest.extend(self.how_to_answer(shown));
        rest.extend(self.how_to_see_more(left_out.iter().chain(others).collect()));
        lines.extend(rest.iter().map(|line| self.line(line)));
        lines
    }

    /// The first few errors in brief, each with its number if it has been given one.
    fn errors_among(&self, items: &[Item<'_>], room: Room, numbers: &Numbers) -> Option<Message> {
        let errors: Vec<_> = items.iter().filter(|item| item.is_error()).collect();
        let mut named = Vec::new();
        for item in errors.iter().take(room.rows.min(3)) {
            let mut words = Vec::from_iter(numbers.of(item).map(|number| format!("({number})")));
            if self.has_several_homes() {
                words.push(self.tag(item.worst.report));
            }
            words.push(self.statement(&item.title(1), Room { statement: REMINDER, ..room }));
            named.push(Message::text(words.join(" ")));
        }
        let rest = errors.len() - named.len();
        let named = named.into_iter().reduce(Message::then)?;
        Some(if rest == 0 { named } else { named.then(msg!("briefing-other-errors", "and {$rest} more", rest)) })
    }

    fn news(&self) -> Option<Message> {
        let news = self.reports.iter().map(|report| report.news).fold(NewsCount::default(), NewsCount::plus);
        let news = Some(news).filter(|news| !news.is_empty())?.message();
        Some(if self.answers.are_replies() {
            let reply = self.reply(msg!("reply-words-news", "news"));
            msg!("briefing-news-reply", "Since last time: {$news}. For details: \"{$reply}\".", news, reply)
        } else {
            msg!("briefing-news", "Since last time: {$news} → {$command}", news, command = self.command("news"))
        })
    }

    fn how_to_see_more(&self, unshown: Vec<&Item<'_>>) -> Option<Message> {
        if unshown.is_empty() {
            return None;
        }
        let smaller = unshown.iter().filter(|item| !item.is_decision()).count();
        let undecided = unshown.len() - smaller;
        let mut counts = Vec::new();
        if undecided > 0 {
            counts.push(msg!("briefing-undecided", "{$undecided} more to decide", undecided));
        }
        if smaller > 0 {
            counts.push(msg!(
                "briefing-smaller",
                "{$smaller} smaller {$smaller ->\n[one] thing\n*[other] things\n}",
                smaller
            ));
        }
        let what = Message::list(counts);
        Some(if self.answers.are_replies() {
            let reply = self.reply(msg!("reply-words-status-all", "status all"));
            msg!("briefing-more-reply", "{$what}: \"{$reply}\".", what, reply)
        } else {
            msg!("briefing-more", "{$what}: {$command}", what, command = self.command("status --all"))
        })
    }
}
