//! `--breakdown`: where the index's bytes go, against use.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use serde_json::{Value, json};

use super::saving::Saving;
use super::{bar, cost};
use crate::base::error::Result;
use crate::base::text::{count, excerpt, operand, sanitize, thousands};
use crate::base::time::Time;
use crate::hermes::index::{Index, View};
use crate::hermes::{Home, yaml};
use crate::settings::Settings;
use crate::skills::status::SkillStatus;

/// How many rows of a table are shown without `--all`.
const ROWS: usize = 10;

#[derive(Clone, Copy)]
pub struct Style {
    pub bars: bool,
    pub unfolded: bool,
}

pub struct Breakdown<'a> {
    index: &'a Index<'a>,
    categories: Vec<Share>,
    origins: Vec<Share>,
    skills: Vec<Share>,
    saving: Saving<'a>,
    /// What `skills.disabled` would be, with the names that it has now.
    disabled: Vec<String>,
}

/// The lines of one or more skills.
#[derive(Default, Serialize)]
struct Share {
    name: String,
    bytes: usize,
    skills: usize,
    uses: u64,
    /// Since the latest use of any of them.
    idle_days: Option<u64>,
}

impl<'a> Breakdown<'a> {
    pub fn of(home: &'a Home, settings: &Settings, now: Time, view: &View, index: &'a Index<'a>) -> Result<Self> {
        let saving = Saving::of(home, settings, now, view, index)?;
        let standings: HashMap<_, _> =
            home.library().iter().map(|skill| &skill.dir).zip(SkillStatus::of_all(home)).collect();
        let mut tables: [BTreeMap<String, Share>; 3] = Default::default();
        for row in &index.rows {
            let Some(SkillStatus { origin, activity, .. }) = standings.get(&row.skill.dir) else { continue };
            let origin = origin.map(|origin| origin.to_string()).unwrap_or_default();
            for (table, name) in tables.iter_mut().zip([row.skill.category().to_owned(), origin, row.name.clone()]) {
                let share = table.entry(name.clone()).or_insert_with(|| Share { name, ..Share::default() });
                share.bytes += row.bytes;
                share.skills += 1;
                share.uses = share.uses.saturating_add(activity.uses);
                share.idle_days =
                    share.idle_days.into_iter().chain(activity.idle_days(now).filter(|_| activity.uses > 0)).min();
            }
        }
        let [categories, ..] = &mut tables;
        for (category, bytes) in &index.headings {
            categories.get_mut(*category).into_iter().for_each(|share| share.bytes += bytes);
        }
        let [categories, origins, skills] = tables.map(|table| {
            let mut shares: Vec<_> = table.into_values().collect();
            shares.sort_by_key(|share| Reverse(share.bytes));
            shares
        });
        let mut disabled = home.config()?.disabled_skills(home.version(), None);
        disabled.extend(saving.idle.iter().map(|idle| idle.name.to_owned()));
        disabled.sort();
        Ok(Self { index, categories, origins, skills, saving, disabled })
    }

    pub fn json(&self) -> Value {
        json!({
            "metrics": {"bytes": self.index.bytes(), "entries": self.index.rows.len(), "tokens": self.index.tokens()},
            "categories": self.categories,
            "origins": self.origins,
            "skills": self.skills,
            "unused": self.saving.idle,
            "saving": {"disable": self.saving.by_disabling, "archive": self.saving.by_archiving},
            "disabled": self.disabled,
        })
    }

    pub fn text(&self, home: &Home, style: Style) -> String {
        if self.index.rows.is_empty() {
            return "The index is empty.\n".to_owned();
        }
        let tables = [("category", &self.categories), ("origin", &self.origins), ("skill", &self.skills)];
        let tables = tables.map(|(kind, shares)| table(kind, shares, style)).join("\n");
        let headings = thousands(self.index.headings.iter().map(|(_, bytes)| bytes).sum::<usize>());
        format!("{}; {headings} B are category lines\n\n{tables}\n{}", cost(self.index), self.advice(home))
    }

    fn advice(&self, home: &Home) -> String {
        let Saving { idle, by_disabling, by_archiving } = &self.saving;
        if idle.is_empty() {
            return "Every skill is in use, new, pinned or in a cron job: there is nothing to cut.\n".to_owned();
        }
        let never = idle.iter().filter(|idle| idle.never_used).count();
        let mut text = format!(
            "Disabling {} ({never} never used, {} long idle) would save {} B, leaving {} B.\n",
            count(idle.len(), "unused skill"),
            idle.len() - never,
            thousands(*by_disabling),
            thousands(self.index.bytes().saturating_sub(*by_disabling)),
        );
        if self.skills.iter().all(|skill| skill.uses == 0) {
            text += "No use of any skill is on record, so look through the list first.\n";
        }
        let config = sanitize(&home.path("config.yaml").to_string_lossy());
        text += &format!("Put this in {config}, under its `skills:` if it has one:\n\nskills:\n  disabled:\n");
        text.extend(self.disabled.iter().map(|name| format!("    - {}\n", sanitize(&yaml::scalar(name)))));
        let archivable: Vec<_> = idle.iter().filter(|idle| idle.archivable).collect();
        if let Some(largest) = archivable.first() {
            let command = sanitize(&home.command(&format!("curator-ctl archive {}", operand(largest.name))));
            let (number, bytes) = (archivable.len(), thousands(*by_archiving));
            text += &format!("\nOr archive the {number} that can be, to save {bytes} B. The largest: {command}\n");
        }
        text
    }
}

fn table(kind: &str, shares: &[Share], style: Style) -> String {
    let most = if style.unfolded || shares.len() == ROWS + 1 { shares.len() } else { ROWS };
    let (shown, folded) = shares.split_at_checked(most).unwrap_or((shares, &[]));
    let largest = shares.first().map_or(0, |share| share.bytes);
    let mut text = format!("{:>7} {:>6} {:>6} {:>9}  {kind}\n", "bytes", "skills", "uses", "last used");
    for share in shown {
        let last = match (share.uses, share.idle_days) {
            (0, _) => "never".to_owned(),
            (_, None) => "unknown".to_owned(),
            (_, Some(days)) => format!("{days} d ago"),
        };
        let (bytes, name) = (thousands(share.bytes), sanitize(&excerpt(&share.name, 64)));
        let name = if style.bars { format!("{name:<28} {}", bar(share.bytes, largest, 18)) } else { name };
        text += &format!("{bytes:>7} {:>6} {:>6} {last:>9}  {name}\n", share.skills, share.uses);
    }
    if !folded.is_empty() {
        let bytes = thousands(folded.iter().map(|share| share.bytes).sum::<usize>());
        text += &format!("{bytes:>7} in {} more; --all lists them\n", folded.len());
    }
    text
}
