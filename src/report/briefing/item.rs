//! One item of a briefing: what is wrong, and then the reply or the step that settles it.

use super::{Answers, Request, Room};
use crate::base::chat;
use crate::finding::{Impact, Review};
use crate::messages::{Message, msg};
use crate::report::items::{self, Item};

impl Request<'_> {
    pub(super) fn item(&self, label: &str, item: &Item<'_>, room: Room) -> Vec<String> {
        let mut what = self.what_is_wrong(item, room);
        if self.has_several_homes() {
            what = format!("[{}] {what}", self.line(&self.profiles_of(item)));
        }
        let mut lines = vec![format!("{label} {what}")];
        if !item.is_only_to_know() {
            lines.extend(self.remedy(item, room));
        }
        lines
    }

    fn what_is_wrong(&self, item: &Item<'_>, room: Room) -> String {
        let worst = item.worst.finding;
        let first = items::statement(worst);
        // A loss, a failure or a cost speaks for itself. A risk does so only if it goes on to say what follows.
        let needs_reason =
            worst.impact == Impact::Risk && item.fix_kind().is_none() && !first.render().contains(", so ");
        let whole = self.line(&first);
        let mut what = self.line(&item.title(room.names));
        if let Some(others) = what.strip_prefix(&whole) {
            what = self.statement(&first, room) + others;
        }
        if needs_reason {
            self.joined(&msg!("item-what-and-why", "{$what}. {$why}", what, why = item.rule().why()))
        } else {
            self.sentence(what)
        }
    }

    fn profiles_of(&self, item: &Item<'_>) -> Message {
        let profiles = item.profiles();
        if profiles.len() == self.reports.len() && profiles.len() > 2 {
            return msg!("item-all-profiles", "all {$count} profiles", count = profiles.len());
        }
        items::short_names(&profiles, 4)
    }

    /// Only a fix that settles the whole item is called "Fix:".
    fn remedy(&self, item: &Item<'_>, room: Room) -> Vec<String> {
        let Some(summary) = item.fix_summary() else { return vec![self.without_fix(item)] };
        let fix = self.statement(&summary, room);
        let speakers = item.speakers();
        let all = speakers.len();
        let fixed = speakers.iter().filter(|finding| finding.fix.is_some()).count();
        if item.worst.finding.fix.is_none() {
            let part = msg!("item-fix-part", "Fix, for a part of this: {$fix}.", fix);
            return vec![self.without_fix(item), self.joined(&part)];
        }
        let line = if fixed < all {
            msg!("item-fix-some", "Fix, for {$fixed} of {$all}: {$fix}.", fixed, all, fix)
        } else if item.review() == Some(Review::Memory) {
            msg!("item-fix-or-review", "Fix: {$fix}. Or tell Hermes \"{$reply}\".", fix, reply = item.review_reply())
        } else {
            msg!("item-fix", "Fix: {$fix}.", fix)
        };
        vec![self.joined(&line)]
    }

    fn without_fix(&self, item: &Item<'_>) -> String {
        let worst = item.worst.finding;
        let is_for_owner = Item::step(worst).is_some() || (item.review().is_none() && !self.answers.reach_agent());
        // A hint may be a command, so it is given whole or not at all.
        if is_for_owner && let Some(hint) = worst.hint.as_ref().and_then(|hint| chat::hint(hint, self.language)) {
            return self.joined(&if worst.presentation.needs_review {
                msg!("item-look", "To find the cause: {$hint}", hint)
            } else {
                msg!("item-step", "To do: {$hint}", hint)
            });
        }
        let reply = item.review_reply();
        self.line(&if self.answers.reach_agent() {
            msg!("item-review", "Reply \"{$reply}\", and Hermes will propose what to do.", reply)
        } else if self.answers == Answers::NotYet {
            msg!("item-review-later", "Hermes can look into it, and propose what to do.")
        } else {
            let command = self.command(&format!("reply review {}", item.number));
            msg!("item-review-command", "Ask your agent to run this and follow it: {$command}", command)
        })
    }
}
