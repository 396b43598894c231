//! What the jobs have done, and notice of what they will do. These lines are never left out.

use super::{Kind, Request, Room};
use crate::base::chat;
use crate::base::time::{self, Time};
use crate::finding::{Role, is_near};
use crate::messages::{Message, msg};
use crate::report::items::{self, Item, Member};

impl Request<'_> {
    pub(super) fn events(&self, room: Room) -> Vec<String> {
        let mut done = Vec::new();
        let mut due: Vec<(Time, Member<'_>)> = Vec::new();
        for &report in self.reports {
            for finding in report.open().filter(|finding| finding.rule.role != Role::Decision) {
                let member = Member { report, finding };
                match finding.due {
                    Some(at) if is_near(at, self.now) || self.kind == Kind::Everything => due.push((at, member)),
                    None if finding.is_new() => done.push((finding.rule.id, member)),
                    _ => {}
                }
            }
        }
        let mut lines: Vec<_> = Item::each_of(done).iter().filter_map(|item| self.event(&item.members, room)).collect();
        lines.extend(self.how_to_undo().map(|line| self.line(&line)));
        lines.extend(self.notice(due, room).iter().map(|line| self.line(line)));
        lines
    }

    /// The first of their subjects, each with its profile where there are several.
    fn names(&self, members: &[Member<'_>], most: usize) -> Message {
        let mut names = Vec::new();
        for Member { report, finding } in members.iter().take(most) {
            let name = items::short_name(finding.listed_as());
            names.push(if self.has_several_homes() {
                msg!("briefing-in-profile", "{$name} [{$profile}]", name, profile = report.location.profile_name())
            } else {
                name
            });
        }
        Message::first_of(names, members.len())
    }

    /// One finding in full, or several of one rule by name.
    fn event(&self, group: &[Member<'_>], room: Room) -> Option<String> {
        let first = group.first()?;
        let mut what = self.statement(&items::statement(first.finding), room);
        if group.len() > 1 {
            what = self.line(&items::listing(first.finding.rule, group.len(), self.names(group, room.archived)));
        } else if self.has_several_homes() {
            what = format!("{} {what}", self.tag(first.report));
        }
        let hint = first.finding.hint.as_ref().filter(|_| first.finding.rule.role == Role::Notice);
        Some(match hint.and_then(|hint| chat::hint(hint, self.language)) {
            Some(hint) => format!("{what} → {hint}"),
            None => self.sentence(what),
        })
    }

    /// The skills that will be archived, the soonest first.
    fn notice(&self, mut due: Vec<(Time, Member<'_>)>, room: Room) -> Vec<Message> {
        due.sort_by_key(|(at, member)| (*at, member.finding.label()));
        let Some(&(first, soonest)) = due.first() else { return Vec::new() };
        let members: Vec<_> = due.iter().map(|(_, member)| *member).collect();
        let names = self.names(&members, room.archived);
        let day = time::day(first);
        let notice = if due.iter().all(|(at, _)| time::day(*at) == day) {
            msg!("briefing-notice", "To be archived on {$day}, unless used: {$names}.", day, names)
        } else {
            msg!("briefing-notice-from", "To be archived from {$day} on, unless used: {$names}.", day, names)
        };
        vec![notice, self.how_to_keep(soonest)]
    }
}
