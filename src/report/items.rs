//! Findings grouped into items. An item is one decision: the findings that share a cause, or else a rule.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::{Report, Tracked, grouped};
use crate::base::secrets::masked;
use crate::base::text;
use crate::finding::{Finding, Fix, FixKind, Impact, Review, Role, Rule, Severity};
use crate::hermes::locate::Location;
use crate::messages::{Message, count, msg};

/// How much of a name an item's title has room for.
const NAME_LENGTH: usize = 40;

#[derive(Clone, Copy)]
pub struct Member<'a> {
    /// That of its home.
    pub report: &'a Report,
    pub finding: &'a Tracked,
}

#[derive(Clone)]
pub struct Item<'a> {
    /// The cause or the rule.
    pub key: &'a str,
    /// The worst of the members, which speaks for them.
    pub worst: Member<'a>,
    /// Worst first.
    pub members: Vec<Member<'a>>,
    /// 0 until it has been given one.
    pub number: u32,
}

/// The items of these homes, with the most at stake first.
pub fn of<'a>(reports: &[&'a Report]) -> Vec<Item<'a>> {
    let mut keyed = Vec::new();
    for &report in reports {
        let wholes = report.open().filter_map(|finding| finding.cause.as_ref()).filter(|cause| !cause.is_part);
        let causes: HashSet<_> = wholes.map(|cause| cause.key.as_str()).collect();
        for finding in report.open().filter(|finding| finding.rule.role == Role::Decision) {
            let cause = finding.cause.as_ref().and_then(|cause| causes.get(cause.key.as_str()));
            keyed.push((cause.copied().unwrap_or(finding.rule.id), Member { report, finding }));
        }
    }
    rank(Item::each_of(keyed))
}

fn rank(mut items: Vec<Item<'_>>) -> Vec<Item<'_>> {
    items.sort_by_cached_key(|item| (stake(item.worst.finding), Reverse(item.amount())));
    // Five failing jobs must not crowd out a full memory: at each level, every rule has its turn before any has a second.
    let mut turns = HashMap::new();
    let mut ranked = Vec::new();
    for item in items {
        let level = stake(item.worst.finding);
        let turn = turns.entry((level, item.rule().id)).or_insert(0);
        *turn += 1;
        ranked.push(((level, *turn), item));
    }
    ranked.sort_by_key(|(place, _)| *place);
    ranked.into_iter().map(|(_, item)| item).collect()
}

/// Lower is more. Errors come first and notes last; among each, what is lost comes before what will be.
fn stake(finding: &Finding) -> (Severity, u8) {
    (finding.severity, finding.impact as u8)
}

impl<'a> Item<'a> {
    /// `None` without members.
    pub fn new(key: &'a str, mut members: Vec<Member<'a>>) -> Option<Self> {
        members.sort_by_key(|member| {
            (stake(member.finding), Reverse(member.finding.continuity.band), member.finding.status)
        });
        Some(Self { key, worst: *members.first()?, members, number: 0 })
    }

    /// An item for each key, in the order given.
    pub fn each_of(keyed: Vec<(&'a str, Member<'a>)>) -> Vec<Self> {
        let groups = grouped(keyed, |(key, _)| *key).into_iter();
        groups.filter_map(|(key, group)| Self::new(key, group.into_iter().map(|(_, it)| it).collect())).collect()
    }

    pub fn rule(&self) -> &'static Rule {
        self.worst.finding.rule
    }

    pub fn findings(&self) -> impl Iterator<Item = &'a Tracked> {
        self.members.iter().map(|member| member.finding)
    }

    /// Those that its title and the summary of its fix are about.
    pub fn speakers(&self) -> Vec<&'a Tracked> {
        let has_whole = self
            .findings()
            .any(|finding| !finding.is_part() && (finding.fix.is_some() || finding.rule.review.is_some()));
        self.findings().filter(|finding| !(has_whole && finding.is_part())).collect()
    }

    /// As much of it as is in one home.
    pub fn in_home(&self, home: &Location) -> Option<Self> {
        let members = self.members.iter().filter(|member| member.report.location.root == home.root);
        Some(Self { number: self.number, ..Self::new(self.key, members.copied().collect())? })
    }

    pub fn fixes(&self) -> impl Iterator<Item = &'a Fix> {
        self.findings().filter_map(|finding| finding.fix.as_ref())
    }

    /// That of its fixes together, if it has any.
    pub fn fix_kind(&self) -> Option<FixKind> {
        self.fixes().map(|fix| fix.kind).max()
    }

    pub fn review(&self) -> Option<Review> {
        self.rule().review
    }

    /// What the owner can answer to settle it.
    pub fn reply(&self) -> Option<Message> {
        if self.fix_kind().is_none() {
            return self.review().map(Review::reply);
        }
        Some(msg!("item-reply-fix", "fix {$number}", number = self.number.to_string()))
    }

    fn amount(&self) -> u64 {
        self.findings().fold(0, |sum, finding| sum.saturating_add(finding.amount))
    }

    pub fn is_error(&self) -> bool {
        self.worst.finding.severity == Severity::Error
    }

    /// Whether it asks something of the owner. A note does so only if something is at stake and it has a fix.
    pub fn is_decision(&self) -> bool {
        let is_worth_fixing = |finding: &Finding| finding.fix.is_some() && finding.impact != Impact::Minor;
        self.members.iter().any(|member| member.report.is_notable(member.finding) || is_worth_fixing(member.finding))
    }

    pub fn is_new(&self) -> bool {
        self.findings().any(Tracked::is_new)
    }

    /// The profiles that have it.
    pub fn profiles(&self) -> Vec<&'a str> {
        distinct(self.members.iter().map(|member| member.report.location.profile_name()))
    }

    /// What is wrong, with at most so many names, and with secrets masked.
    pub fn title(&self, most_names: usize) -> Message {
        let (worst, speakers) = (self.worst.finding, self.speakers());
        let count = distinct(speakers.iter().map(|finding| finding.key.as_str())).len();
        if count == 1 {
            return statement(worst);
        }
        if let Some(summary) = self.findings().find_map(|finding| finding.cause.as_ref()?.summary.as_ref()) {
            return msg!(
                "item-cause",
                "{$summary} ({$findings})",
                summary = masked(summary),
                findings = count::findings(count)
            );
        }
        let names = distinct(speakers.iter().map(|finding| finding.label()));
        if names.len() == 1 && worst.cause.is_some() {
            return statement(worst);
        }
        if names.len() == 1 || speakers.iter().any(|finding| finding.rule != worst.rule) {
            return msg!("item-and-more", "{$first} (and {$more} more)", first = statement(worst), more = count - 1);
        }
        listing(worst.rule, names.len(), short_names(&names, most_names))
    }

    /// `3. Its title`.
    pub fn heading(&self) -> Message {
        numbered(self.number, self.title(3))
    }

    /// What its fix would do, if it has one.
    pub fn fix_summary(&self) -> Option<Message> {
        let speakers = self.speakers();
        // A few fixes of one thing are each spelt out. Of more, the rule says what is done to them all.
        let is_one_thing = speakers.len() <= 3
            && self.profiles().len() == 1
            && distinct(speakers.iter().map(|it| it.label())).len() == 1;
        let fixes = speakers.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?)));
        let mut summaries = Vec::new();
        for (_, group) in grouped(fixes, |(it, _)| if is_one_thing { it.key.as_str() } else { it.rule.id }) {
            let Some(&(first, fix)) = group.first() else { continue };
            let are_alike = group.iter().all(|(other, its)| other.key == first.key && its.summary == fix.summary);
            let of_all = if are_alike { None } else { first.rule.fix() };
            summaries.push(masked(of_all.as_ref().unwrap_or(&fix.summary)));
        }
        summaries.dedup();
        summaries.into_iter().reduce(Message::then)
    }

    /// What to do by hand, where that is the same for all its findings or they have one cause.
    pub fn hint(&self) -> Option<&'a Message> {
        let worst = self.worst.finding;
        worst.hint.as_ref().filter(|_| worst.cause.is_some() || self.findings().all(|other| other.hint == worst.hint))
    }
}

pub fn numbered(number: u32, title: Message) -> Message {
    msg!("item-numbered", "{$number}. {$title}", number = number.to_string(), title)
}

/// One finding, with its subject.
pub fn statement(finding: &Finding) -> Message {
    let subject = text::label(finding.label(), 2 * NAME_LENGTH);
    let statement = masked(finding.in_short.as_ref().unwrap_or(&finding.message));
    if finding.name.is_some() && statement.render().contains(&subject) {
        return statement;
    }
    super::line::about(subject, statement)
}

/// `Skills archived (3): a, b and 1 more`.
pub fn listing(rule: &Rule, count: usize, names: Message) -> Message {
    msg!("item-listing", "{$title} ({$count}): {$names}", title = rule.title(), count, names)
}

pub fn short_name(name: &str) -> Message {
    Message::text(text::label(name, NAME_LENGTH))
}

pub fn short_names(names: &[&str], most: usize) -> Message {
    Message::first_of(names.iter().take(most).map(|name| short_name(name)).collect(), names.len())
}

/// Each once, in their order.
pub fn distinct<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    texts.filter(|text| seen.insert(*text)).collect()
}
