//! Findings grouped into items. An item is one decision: the findings that share a cause, or else a rule.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::stake::Stake;
use super::{Report, Tracked, grouped};
use crate::base::secrets::masked;
use crate::base::text;
use crate::finding::{Finding, Fix, FixKind, Lead, Review, Role, Rule, Severity};
use crate::hermes::locate::Location;
use crate::messages::{Message, msg};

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
    items.sort_by_cached_key(|item| (Stake::of(item.worst.finding), !item.is_new(), Reverse(item.amount())));
    // Many items of one rule must not crowd out all else, so each further one counts for less.
    let mut turns = HashMap::new();
    let mut ranked = Vec::new();
    for item in items {
        let turn = turns.entry(item.rule().id).or_insert(0);
        *turn += 1;
        ranked.push((Stake::of(item.worst.finding).in_turn(*turn), item));
    }
    ranked.sort_by_key(|(stake, _)| *stake);
    ranked.into_iter().map(|(_, item)| item).collect()
}

impl<'a> Item<'a> {
    /// `None` without members.
    pub fn new(key: &'a str, mut members: Vec<Member<'a>>) -> Option<Self> {
        // What is new comes before what the reader has heard, or an item would read the same week after week.
        members.sort_by_key(|Member { finding, .. }| {
            (
                finding.severity,
                finding.is_part(),
                !finding.is_new(),
                Stake::of(finding),
                Reverse(finding.continuity.band),
            )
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

    /// Those that its title and the summary of its fix are about. Its notes go along unsaid.
    pub fn speakers(&self) -> Vec<&'a Tracked> {
        let worst = self.worst.finding;
        let has_whole = !worst.is_part() && (worst.fix.is_some() || worst.rule.review.is_some());
        let speaks = |finding: &&Tracked| {
            let is_aside = finding.severity == Severity::Info && worst.severity != Severity::Info;
            !(has_whole && finding.is_part()) && (!is_aside || finding.fix.is_some())
        };
        self.findings().filter(speaks).collect()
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

    /// The one step that only the owner can take, for a finding that neither a fix nor the agent can settle.
    pub fn step(finding: &Finding) -> Option<&Message> {
        let is_for_agent = finding.rule.review.is_some() || finding.rule.for_agent || finding.presentation.needs_review;
        finding.hint.as_ref().filter(|_| !is_for_agent)
    }

    /// What the owner can answer to settle it. `None` where that takes a [step](Self::step) of their own.
    pub fn reply(&self) -> Option<Message> {
        if self.fix_kind().is_some() {
            return Some(Self::fix_reply(&self.number.to_string()));
        }
        (Self::step(self.worst.finding).is_none() && !self.is_only_to_know()).then(|| self.review_reply())
    }

    /// Whether it is a note about which nothing is to be done.
    pub fn is_only_to_know(&self) -> bool {
        !self.is_decision() && self.fix_kind().is_none() && self.review().is_none() && self.worst.finding.hint.is_none()
    }

    pub fn fix_reply(number: &str) -> Message {
        msg!("item-reply-fix", "fix {$number}", number)
    }

    /// The words that have the agent look into it.
    pub fn review_reply(&self) -> Message {
        match self.review() {
            Some(review @ Review::Memory) => review.reply(),
            _ => msg!("item-reply-review", "review {$number}", number = self.number.to_string()),
        }
    }

    fn amount(&self) -> u64 {
        self.findings().fold(0, |sum, finding| sum.saturating_add(finding.amount))
    }

    pub fn is_error(&self) -> bool {
        self.worst.finding.severity == Severity::Error
    }

    /// Whether it asks something of the owner. A note never does.
    pub fn is_decision(&self) -> bool {
        self.members.iter().any(|member| member.report.is_notable(member.finding))
    }

    /// A new note beside an old warning is no reason to show that again.
    pub fn is_new(&self) -> bool {
        self.members.iter().any(|member| member.finding.is_new() && member.report.is_notable(member.finding))
    }

    /// The profiles that have it.
    pub fn profiles(&self) -> Vec<&'a str> {
        distinct(self.members.iter().map(|member| member.report.location.profile_name()))
    }

    /// What is wrong: its worst finding in full, and at most so many names of the others. Secrets are masked.
    pub fn title(&self, most_names: usize) -> Message {
        let worst = self.worst.finding;
        let first = statement(worst);
        let speakers = self.speakers();
        let mut names = distinct(speakers.iter().map(|finding| finding.listed_as()));
        let summary = self.findings().find_map(|finding| finding.cause.as_ref()?.summary.as_ref());
        if let Some(summary) = summary.filter(|_| names.len() > 1) {
            return msg!(
                "item-cause",
                "{$summary}: {$names}",
                summary = masked(summary),
                names = short_names(&names, 3)
            );
        }
        names.retain(|name| *name != worst.listed_as());
        if !names.is_empty() {
            return msg!(
                "item-likewise",
                "{$first} (likewise {$names})",
                first,
                names = short_names(&names, most_names)
            );
        }
        let alike = speakers.iter().filter(|finding| finding.rule == worst.rule && finding.key != worst.key);
        match distinct(alike.map(|finding| finding.key.as_str())).len() {
            0 => first,
            more => msg!("item-and-more", "{$first} (and {$more} more)", first, more),
        }
    }

    /// `3. Its title`.
    pub fn heading(&self) -> Message {
        numbered(self.number, self.title(2))
    }

    /// What its fix would do, if it has one.
    pub fn fix_summary(&self) -> Option<Message> {
        let speakers = self.speakers();
        // A few fixes of one thing are each spelt out. Of more, the rule says what is done to them all.
        let is_one_thing = speakers.len() <= 3
            && self.profiles().len() == 1
            && distinct(speakers.iter().map(|it| it.label())).len() == 1;
        let mut fixes = Vec::from_iter(speakers.iter().filter_map(|finding| Some((finding, finding.fix.as_ref()?))));
        // Two rules may offer the same fix. The one that knows the greater gain tells of it.
        let mut by_gain = fixes.clone();
        by_gain.sort_by_key(|(finding, _)| finding.amount);
        let tellers = HashMap::<_, _>::from_iter(by_gain.iter().map(|(it, fix)| (fix.signature(), it.rule)));
        fixes.retain(|(finding, fix)| tellers.get(&fix.signature()) == Some(&finding.rule));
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
}

pub fn numbered(number: u32, title: Message) -> Message {
    msg!("item-numbered", "{$number}. {$title}", number = number.to_string(), title)
}

/// One finding, with its subject.
pub fn statement(finding: &Finding) -> Message {
    let subject = text::label(finding.label(), 2 * NAME_LENGTH);
    let statement = masked(finding.in_short.as_ref().unwrap_or(&finding.message));
    match finding.presentation.lead {
        Lead::Title => super::line::about(finding.rule.title(), statement),
        Lead::Subject if finding.name.is_none() || !statement.render().contains(&subject) => {
            super::line::about(Message::text(subject), statement)
        }
        Lead::Subject | Lead::Nothing => statement,
    }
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
