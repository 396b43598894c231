//! How the reader answers a briefing: with a reply in the chat, or with a command.

use super::Request;
use crate::base::secrets::mask;
use crate::base::text;
use crate::finding::FixKind;
use crate::job::WayBack;
use crate::messages::{Message, msg};
use crate::report::items::{Item, Member};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answers {
    /// In the chat, where Hermes has our skill.
    ByReply,
    /// In the chat, after `/upkeep`. Only an agent that has our skill can do a review.
    ByPlugin {
        has_skill: bool,
    },
    ByCommand,
    /// The numbers could not be stored, as in a dry run.
    NotYet,
}

impl Answers {
    pub(super) fn are_replies(self) -> bool {
        matches!(self, Self::ByReply | Self::ByPlugin { .. })
    }

    pub(super) fn reach_agent(self) -> bool {
        matches!(self, Self::ByReply | Self::ByPlugin { has_skill: true })
    }
}

impl Request<'_> {
    /// The words as the reader is to type them in the chat.
    pub(super) fn reply(&self, words: Message) -> Message {
        match self.answers {
            Answers::ByPlugin { .. } => Message::text(format!("/upkeep {}", words.render_in(self.language))),
            _ => words,
        }
    }

    pub(super) fn command(&self, arguments: &str) -> String {
        mask(&self.home.command(&format!("hermes-upkeep {arguments}"))).into_owned()
    }

    /// The reply that it suggests has the safe fixes and no others.
    pub(super) fn how_to_answer(&self, shown: &[Item<'_>]) -> Option<Message> {
        let safe = shown.iter().filter(|item| item.fix_kind() == Some(FixKind::Safe));
        let safe = safe.map(|item| item.number.to_string()).collect::<Vec<_>>().join(" ");
        let choice = shown.iter().find(|item| item.fix_kind() == Some(FixKind::Choice));
        let number = &choice.or(shown.first())?.number.to_string();
        if self.answers == Answers::NotYet {
            return Some(msg!(
                "briefing-answer-later",
                "To act on these: {$command}",
                command = self.command("status")
            ));
        }
        if !self.answers.are_replies() {
            return Some(if safe.is_empty() {
                let command = self.command(&format!("show {number}"));
                msg!("briefing-command-no-fix", "To look at one (then fix, ignore or snooze it): {$command}", command)
            } else {
                let command = self.command(&format!("fix {safe}"));
                msg!("briefing-command", "To fix what is safe (or show, ignore, snooze): {$command}", command)
            });
        }

        let show = self.reply(msg!("reply-words-show", "show {$number}", number));
        let ignore = self.reply(msg!("reply-words-ignore", "ignore {$number}", number));
        let fix = self.reply(Item::fix_reply(if safe.is_empty() { number } else { &safe }));
        Some(if !safe.is_empty() {
            msg!(
                "briefing-reply",
                "Reply \"{$fix}\" for what is safe, or \"{$show}\", \"{$ignore}\".",
                fix,
                show,
                ignore
            )
        } else if choice.is_some() {
            msg!(
                "briefing-reply-choice",
                "Reply \"{$show}\" to see the change, then \"{$fix}\" or \"{$ignore}\".",
                show,
                fix,
                ignore
            )
        } else {
            let snooze = self.reply(msg!("reply-words-snooze", "snooze {$number}", number));
            msg!("briefing-reply-no-fix", "Reply \"{$show}\", \"{$snooze}\" or \"{$ignore}\".", show, snooze, ignore)
        })
    }

    pub(super) fn how_to_undo(&self) -> Option<Message> {
        let way_back = WayBack::of(self.reports.iter().map(|report| (&report.location, report.change)))?;
        if !self.answers.are_replies() {
            let command = text::sanitize(&way_back.command());
            return Some(msg!("briefing-command-undo", "To take the archiving back: {$command}", command));
        }
        let reply = self.reply(way_back.reply(""));
        Some(msg!("briefing-reply-undo", "Reply \"{$reply}\" to take the archiving back.", reply))
    }

    /// With `example` as the skill, so that the command works as it stands.
    pub(super) fn how_to_keep(&self, example: Member<'_>) -> Message {
        let name = example.finding.label();
        let home = &example.report.location;
        if self.answers.are_replies() && home.root == self.home.root {
            let reply = self.reply(msg!("reply-words-keep", "keep {$name}", name = text::label(name, 80)));
            return msg!("briefing-reply-keep", "To keep one, reply \"{$reply}\".", reply);
        }
        let command = home.command(&format!("curator-ctl pin {}", text::operand(name)));
        msg!("briefing-command-keep", "To keep one: {$command}", command = mask(&command))
    }
}
