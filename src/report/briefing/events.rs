//! What the jobs have done, and notice of what they will do. These lines are never left out.

use super::{Kind, Request, Room};
use crate::base::text;
use crate::base::time::{self, Time};
use crate::finding::{Finding, Role, is_near};
use crate::messages::{Message, msg};
use crate::report::items::{self, Member};
use crate::report::list;

impl Request<'_> {
    pub(super) fn events(&self, room: Room) -> Vec<String> {
        let mut by_rule: Vec<Vec<Member<'_>>> = Vec::new();
        let mut due: Vec<(Time, Member<'_>)> = Vec::new();
        for &report in self.reports {
            for finding in report.open().filter(|finding| finding.rule.role != Role::Decision) {
                let member = Member { report, finding };
                match finding.due {
                    Some(at) if is_near(at, self.now) || self.kind == Kind::Everything => due.push((at, member)),
                    None if finding.new => match by_rule.iter_mut().find(|group| is_of_rule(group, finding)) {
                        Some(group) => group.push(member),
                        None => by_rule.push(vec![member]),
                    },
                    _ => {}
                }
            }
        }
        let mut lines: Vec<_> = by_rule.iter().filter_map(|group| self.event(group, room)).collect();
        if let [report] = self.reports {
            lines.extend(report.verified.iter().cloned().map(list::verified));
        }
        lines.extend(self.notice(due, room));
        lines.iter().map(|line| self.line(line)).collect()
    }

    fn name(&self, Member { report, finding }: Member<'_>) -> String {
        match self.has_several_homes() {
            true => format!("{} [{}]", finding.label(), report.location.profile_name()),
            false => finding.label().to_owned(),
        }
    }

    /// One finding in full, or several of one rule by name.
    fn event(&self, group: &[Member<'_>], room: Room) -> Option<Message> {
        let first = group.first()?;
        let mut what = self.statement(&items::statement(first.finding), room);
        if group.len() > 1 {
            let names: Vec<_> = group.iter().map(|member| self.name(*member)).collect();
            let names: Vec<_> = names.iter().map(String::as_str).collect();
            what = self.line(&items::listing(first.finding.rule, &names, room.archived));
        } else if self.has_several_homes() {
            what = format!("[{}] {what}", text::excerpt(first.report.location.profile_name(), 30));
        }
        let hint = first.finding.hint.as_ref().filter(|_| first.finding.rule.role == Role::Notice);
        Some(match hint {
            Some(hint) => Message::text(format!("{what} → {}", self.line(hint))),
            None => super::sentence(what),
        })
    }

    /// The skills that will be archived, the soonest first.
    fn notice(&self, mut due: Vec<(Time, Member<'_>)>, room: Room) -> Vec<Message> {
        due.sort_by_key(|(at, member)| (*at, member.finding.label()));
        let Some(&(first, soonest)) = due.first() else { return Vec::new() };
        let names: Vec<_> = due.iter().map(|(_, member)| self.name(*member)).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let (day, names) = (time::day(first), items::short_names(&names, room.archived));
        let notice = match due.iter().all(|(at, _)| time::day(*at) == day) {
            true => msg!("briefing-notice", "To be archived on {$day}, unless used: {$names}.", day, names),
            false => msg!("briefing-notice-from", "To be archived from {$day} on, unless used: {$names}.", day, names),
        };
        vec![notice, self.how_to_keep(soonest)]
    }
}

fn is_of_rule(group: &[Member<'_>], finding: &Finding) -> bool {
    group.first().is_some_and(|member| member.finding.rule == finding.rule)
}
