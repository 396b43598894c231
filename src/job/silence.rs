//! The findings that the owner does not want to hear of, and so does not want fixed either.
//!
//! There are three ways to say so. The `ignore` setting names rules and subjects, and `hermes-upkeep ignore` or
//! `snooze` names items: [`Silence`] knows both. `memory-audit --keep` names entries, whose findings never leave the
//! audit of memory.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Context;
use crate::base::error::{Error, Result};
use crate::base::time::Time;
use crate::finding::{Finding, Mark, Severity};
use crate::messages::Message;
use crate::store;

pub const FILE: &str = "upkeep/ignored.json";

/// The filter of every command that chooses fixes without being told which.
pub struct Silence<'a> {
    cx: Context<'a>,
    ignored: Ignored,
}

impl<'a> Silence<'a> {
    pub fn of(cx: Context<'a>) -> Result<Self> {
        Ok(Self { cx, ignored: Ignored::load(&cx.home.root).map_err(Error::nothing_changed)? })
    }

    pub fn hides(&self, finding: &Finding) -> bool {
        !self.cx.settings.wants(finding) || self.ignored.silences(finding, self.cx.now)
    }
}

/// What was silenced with `hermes-upkeep ignore` or `snooze`.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Ignored {
    pub items: Vec<IgnoredItem>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct IgnoredItem {
    pub number: u32,
    pub title: Message,
    /// The end of a snooze.
    pub until: Option<Time>,
    /// Each finding by its key, as bad as it was then.
    findings: BTreeMap<String, (Severity, Mark)>,
}

impl IgnoredItem {
    pub fn is_in_force(&self, now: Time) -> bool {
        self.until.is_none_or(|until| now < until)
    }
}

impl Ignored {
    pub fn load(root: &Path) -> Result<Self> {
        Ok(store::load(&root.join(FILE))?.unwrap_or_default())
    }

    pub fn add(&mut self, number: u32, title: Message, until: Option<Time>, findings: &[&Finding]) {
        let findings: BTreeMap<_, _> =
            findings.iter().map(|it| (it.key.clone(), (it.severity, Mark::of(it)))).collect();
        self.forget(|key, _| findings.contains_key(key));
        self.items.push(IgnoredItem { number, title, until, findings });
    }

    /// Whether the finding has been silenced, and is no worse than it was.
    pub fn silences(&self, finding: &Finding, now: Time) -> bool {
        let in_force = self.items.iter().filter(|item| item.is_in_force(now));
        let mut marks = in_force.filter_map(|item| item.findings.get(&finding.key));
        marks.any(|(severity, mark)| finding.severity >= *severity && mark.covers(finding))
    }

    pub fn marks(&self) -> impl Iterator<Item = (&String, &Mark)> {
        self.items.iter().flat_map(|item| &item.findings).map(|(key, (_, mark))| (key, mark))
    }

    pub fn has(&self, finding: &Finding) -> bool {
        self.items.iter().any(|item| item.findings.contains_key(&finding.key))
    }

    /// Takes findings off the list, by key and mark, so that they are reported if they come back.
    pub fn forget(&mut self, is_over: impl Fn(&str, &Mark) -> bool) {
        for item in &mut self.items {
            item.findings.retain(|key, (_, mark)| !is_over(key, mark));
        }
        self.items.retain(|item| !item.findings.is_empty());
    }
}
