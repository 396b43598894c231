//! The number of each item that has been shown, and which findings it stood for.
//!
//! A number is never given to anything else, and answers only for the findings that were shown under it. So a reply to
//! an old message cannot hit the wrong thing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Report;
use super::items::{Item, Member};
use super::news::RoundMemo;
use super::seen::Reader;
use crate::finding::Fix;
use crate::messages::Message;
use crate::store;

pub const FILE: &str = "upkeep/items.json";
/// Past this many, those that were shown longest ago are dropped.
const MOST_KEPT: usize = 1000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Numbers {
    /// The highest that has been given.
    pub last: u32,
    /// Who got the last briefing. Replies see the home as it did.
    pub reader: Reader,
    /// Whether that briefing was of all profiles.
    pub all_profiles: bool,
    /// The keys of the items that a round had no room for, and that have not been shown since.
    pub waiting: BTreeSet<String>,
    items: Vec<Numbered>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Numbered {
    number: u32,
    key: String,
    title: Message,
    /// The keys of its findings, by profile.
    findings: BTreeMap<String, BTreeSet<String>>,
    /// The signature of each finding's fix when it was shown, or nothing for one that had none. See [`fix_key`].
    #[serde(default)]
    fixes: BTreeMap<String, Option<String>>,
}

fn fix_key(member: &Member<'_>) -> String {
    format!("{} {}", member.report.location.profile_name(), member.finding.key)
}

fn signature(member: &Member<'_>) -> Option<String> {
    member.finding.fix.as_ref().map(Fix::signature)
}

impl Numbered {
    fn is_of(&self, item: &Item<'_>) -> bool {
        self.key == item.key && item.members.iter().any(|member| self.has(member))
    }

    fn has(&self, member: &Member<'_>) -> bool {
        self.findings.get(member.report.location.profile_name()).is_some_and(|keys| keys.contains(&member.finding.key))
    }
}

impl Numbers {
    /// If the file is lost or damaged, the count goes on from the highest number that any reader has been shown.
    pub fn load(root: &Path) -> Self {
        store::load(&root.join(FILE)).ok().flatten().unwrap_or_else(|| {
            let last = Reader::ALL.into_iter().map(|reader| RoundMemo::load(root, reader).last_number).max();
            Self { last: last.unwrap_or(0), ..Self::default() }
        })
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// Numbers an item that is about to be shown. `reports` are those of all the homes that were looked at.
    pub fn give(&mut self, item: &mut Item<'_>, reports: &[&Report]) {
        let earlier = self.items.iter().rposition(|old| old.is_of(item)).map(|at| self.items.remove(at));
        let (number, mut findings, mut fixes) = match earlier {
            Some(earlier) => (earlier.number, earlier.findings, earlier.fixes),
            None => {
                self.last = self.last.saturating_add(1);
                (self.last, BTreeMap::new(), BTreeMap::new())
            }
        };
        findings.retain(|profile, _| reports.iter().all(|report| report.location.profile_name() != profile));
        for Member { report, finding } in &item.members {
            findings.entry(report.location.profile_name().to_owned()).or_default().insert(finding.key.clone());
        }
        fixes.retain(|key, _| {
            key.rsplit_once(' ')
                .is_some_and(|(profile, key)| findings.get(profile).is_some_and(|keys| keys.contains(key)))
        });
        fixes.extend(item.members.iter().map(|member| (fix_key(member), signature(member))));
        item.number = number;
        self.waiting.remove(item.key);
        self.items.push(Numbered { number, key: item.key.to_owned(), title: item.title(3), findings, fixes });
        self.items.drain(..self.items.len().saturating_sub(MOST_KEPT));
    }

    /// The item as it is now: those of its findings that are still open.
    pub fn find<'a>(&self, number: u32, open: &[Item<'a>]) -> Option<Item<'a>> {
        let numbered = self.items.iter().find(|item| item.number == number)?;
        let holders: Vec<_> = open.iter().filter(|item| item.members.iter().any(|it| numbered.has(it))).collect();
        // What is left of a settled item may be notes, which now stand under their own rules.
        if !holders.iter().any(|item| item.key == numbered.key || item.is_decision()) {
            return None;
        }
        let members = holders.iter().flat_map(|item| &item.members).filter(|member| numbered.has(member));
        Some(Item { number, ..Item::new(holders.first()?.key, members.copied().collect())? })
    }

    /// Whether a fix of this item is not the one that was shown under its number.
    pub fn has_other_fix(&self, item: &Item<'_>) -> bool {
        let Some(numbered) = self.items.iter().find(|numbered| numbered.number == item.number) else { return false };
        let mut with_fix = item.members.iter().filter(|member| member.finding.fix.is_some());
        with_fix.any(|member| numbered.fixes.get(&fix_key(member)).is_some_and(|shown| *shown != signature(member)))
    }

    /// The number under which the item was last shown.
    pub fn of(&self, item: &Item<'_>) -> Option<u32> {
        self.items.iter().rfind(|old| old.is_of(item)).map(|old| old.number)
    }

    /// What the number last stood for.
    pub fn title(&self, number: u32) -> Option<&Message> {
        self.items.iter().find(|item| item.number == number).map(|item| &item.title)
    }
}
