//! Reverses what a change set in Hermes's records. Counts and times that have moved on stay.

use serde_json::{Value, json};

use super::{Reversal, merge};
use crate::base::error::Result;
use crate::base::{read, time};
use crate::change::undo_log::UsageChange;
use crate::change::{Lock, Step};
use crate::hermes::curator_state;
use crate::messages::{Message, msg};

fn is_archived(record: Option<&Value>) -> bool {
    record.is_some_and(|record| record["state"] == "archived")
}

/// What the record should become; `None` for no record.
fn reversed(change: &UsageChange, now: Option<&Value>) -> Option<Value> {
    match (&change.after, now) {
        (None, None) => Some(change.before.clone()),
        (Some(after), Some(now)) if change.is_new && now == after => None,
        (Some(after), Some(now)) => Some(merge::json(&change.before, after, now)),
        (None, Some(_)) | (Some(_), None) => now.cloned(),
    }
}

impl Reversal<'_> {
    pub(super) fn plan_usage(&mut self) -> Result<()> {
        if self.record.usage.is_empty() {
            return Ok(());
        }
        let usage = self.cx.home.usage()?;
        let mut names = Vec::new();
        for change in &self.record.usage {
            let key = &change.key;
            let now = usage.records.get(key);
            let mut wanted = reversed(change, now);
            let comes_back = self.unarchived.contains(key);
            if comes_back {
                self.refuse_second_skill(key)?;
                // Its clock restarts, as after `curator-ctl restore`, or the next pass would take it again.
                if let Some(record) = wanted.as_mut().and_then(Value::as_object_mut) {
                    record.insert("state".into(), json!("active"));
                    record.insert("last_viewed_at".into(), json!(time::iso(self.cx.now)));
                }
            } else if self.misses_a_folder && is_archived(now) != is_archived(wanted.as_ref()) {
                // The state follows the folder, which may be one of those that were not moved back.
                let is_live = self.live_folder(key).is_some();
                if is_live == is_archived(wanted.as_ref()) {
                    continue;
                }
            }
            if wanted.as_ref() != now {
                self.plan.lock(Lock::Skill(key.clone()));
                self.plan.replace_record(usage, key, wanted);
                names.push(key);
            }
        }
        if self.record.moves.is_empty() && !names.is_empty() {
            let names = Message::some_of(&names, 5);
            self.details.push(msg!("undo-records", "put back the usage record of {$names}", names));
        }
        Ok(())
    }

    /// The folder of a skill of this name that is live and stays so.
    fn live_folder(&self, name: &str) -> Option<&std::path::Path> {
        let named = self.cx.home.library().local().filter(|skill| skill.name == name);
        named.map(|skill| self.cx.home.relative(&skill.dir)).find(|dir| !self.plan.vacates(dir))
    }

    fn refuse_second_skill(&self, name: &str) -> Result<()> {
        let Some(dir) = self.live_folder(name) else { return Ok(()) };
        let fault =
            msg!("undo-name-taken", "is a newer skill named {$name}, and Hermes could load neither of two", name);
        Err(self.refusal(dir, fault))
    }

    pub(super) fn plan_curator_state(&mut self) -> Result<()> {
        let home = self.cx.home;
        for field in &self.record.fields {
            if read::json_object(&home.path(&field.path))?.get(&field.name) == Some(&field.after) {
                let set = [(field.name.clone(), field.before.clone())].into_iter().collect();
                self.plan.step(Step::Fields { path: field.path.clone(), set });
                let value = field.before.to_string();
                self.details.push(msg!("undo-field", "set `{$name}` back to {$value}", name = &field.name, value));
            }
        }
        if self.record.suppressed.is_empty() {
            return Ok(());
        }
        let suppressed = curator_state::suppressed(&home.root)?;
        for (name, is_on) in self.record.suppressed.iter().filter(|(name, is_on)| suppressed.contains(name) == *is_on) {
            self.plan.suppress(name, !is_on);
        }
        Ok(())
    }
}
