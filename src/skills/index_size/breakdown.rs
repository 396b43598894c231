//! `--breakdown`: where the index's bytes go, against use.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use serde_json::{Value, json};

use super::saving::Saving;
use super::{bar, cost, unused_skills};
use crate::base::error::Result;
use crate::base::text::{excerpt, operand, thousands};
use crate::base::time::Time;
use crate::hermes::index::{Index, View};
use crate::hermes::{Home, yaml};
use crate::messages::{Lines, Message, msg};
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
        let statuses: HashMap<_, _> =
            home.library().iter().map(|skill| &skill.dir).zip(SkillStatus::of_all(home)).collect();
        let mut tables: [BTreeMap<String, Share>; 3] = Default::default();
        for row in &index.rows {
            let Some(SkillStatus { origin, activity, .. }) = statuses.get(&row.skill.dir) else { continue };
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
            if let Some(share) = categories.get_mut(*category) {
                share.bytes += bytes;
            }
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

    pub fn text(&self, home: &Home, style: Style) -> Lines {
        if self.index.rows.is_empty() {
            return msg!("index-empty", "The index is empty.").into();
        }
        let bytes: usize = self.index.headings.iter().map(|(_, bytes)| bytes).sum();
        let headings = msg!("index-category-lines", "{$bytes} B are category lines", bytes);
        let mut lines = Lines::from(cost(home, self.index).then(headings));
        for (heading, shares) in [
            (msg!("index-by-category", "bytes skills   uses last used  category"), &self.categories),
            (msg!("index-by-origin", "bytes skills   uses last used  origin"), &self.origins),
            (msg!("index-by-skill", "bytes skills   uses last used  skill"), &self.skills),
        ] {
            lines.push_blank();
            lines.push_indented(heading);
            lines.append(table(shares, style));
        }
        lines.push_blank();
        lines.append(self.advice(home));
        lines
    }

    fn advice(&self, home: &Home) -> Lines {
        let Saving { idle, by_disabling, by_archiving } = &self.saving;
        if idle.is_empty() {
            return msg!(
                "index-nothing-to-cut",
                "Every skill is in use, new, pinned or in a cron job: there is nothing to cut."
            )
            .into();
        }
        let never = idle.iter().filter(|idle| idle.never_used).count();
        let mut lines = Lines::from(msg!(
            "index-advice-disable",
            "Disabling {$skills} ({$never} never used, {$idle} long idle) would save {$saved} B, leaving {$left} B.",
            skills = unused_skills(idle.len()),
            never,
            idle = idle.len() - never,
            saved = *by_disabling,
            left = self.index.bytes().saturating_sub(*by_disabling),
        ));
        if self.skills.iter().all(|skill| skill.uses == 0) {
            lines.push(msg!(
                "index-no-use-recorded",
                "No use of any skill is on record, so look through the list first."
            ));
        }
        let file = home.path("config.yaml");
        lines.push(msg!(
            "index-paste-list",
            "Put this in {$file}, under its `skills:` if it has one:",
            file = file.display()
        ));
        lines.push_block("\nskills:\n  disabled:\n");
        for name in &self.disabled {
            lines.push(Message::text(format!("    - {}", yaml::scalar(name))));
        }
        let archivable: Vec<_> = idle.iter().filter(|idle| idle.archivable).collect();
        if let Some(largest) = archivable.first() {
            lines.push_blank();
            lines.push(msg!(
                "index-advice-archive",
                "Or archive the {$number} that can be, to save {$bytes} B. The largest: {$command}",
                number = archivable.len(),
                bytes = *by_archiving,
                command = home.command(&format!("curator-ctl archive {}", operand(largest.name))),
            ));
        }
        lines
    }
}

fn table(shares: &[Share], style: Style) -> Lines {
    let most = if style.unfolded || shares.len() == ROWS + 1 { shares.len() } else { ROWS };
    let (shown, folded) = shares.split_at_checked(most).unwrap_or((shares, &[]));
    let largest = shares.first().map_or(0, |share| share.bytes);
    let mut lines = Lines::default();
    for share in shown {
        let figures = format!("{:>7} {:>6} {:>6}", thousands(share.bytes), share.skills, share.uses);
        let name = excerpt(&share.name, 64);
        let name = if style.bars { format!("{name:<28} {}", bar(share.bytes, largest, 18)) } else { name };
        lines.push(match (share.uses, share.idle_days) {
            (0, _) => msg!("index-row-never", "{$figures}     never  {$name}", figures, name),
            (_, None) => msg!("index-row-unknown", "{$figures}   unknown  {$name}", figures, name),
            (_, Some(days)) => {
                msg!("index-row-used", "{$figures} {$days} d ago  {$name}", figures, days = format!("{days:>3}"), name)
            }
        });
    }
    if !folded.is_empty() {
        let bytes = format!("{:>7}", thousands(folded.iter().map(|share| share.bytes).sum::<usize>()));
        lines.push(msg!(
            "index-rows-folded",
            "{$bytes} in {$number} more; --all lists them",
            bytes,
            number = folded.len()
        ));
    }
    lines
}
