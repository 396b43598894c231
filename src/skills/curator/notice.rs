//! The notice that a scheduled run gives before it archives a skill, and when it has run out.

use std::collections::BTreeMap;

use crate::base::time::{self, Time};
use crate::hermes::library::Skill;
use crate::hermes::usage::Activity;
use crate::job::JobContext;
use crate::store::clock::ClockCheck;

/// Under a week, so that a weekly job which starts a little early does not wait for a second one.
const NOTICE_DAYS: u64 = 6;
/// A notice that is dated further ahead than this was given by a wrong clock, and is given again.
const FURTHEST_AHEAD_DAYS: u64 = 60;
/// After a longer pause the clock is as likely to be wrong, so archiving waits for the next run.
const LONGEST_PAUSE_DAYS: u64 = 180;

/// A notice lapses if the skill is used, or if the day that it gave no longer holds.
pub fn id(cx: &JobContext<'_>, skill: &Skill, activity: &Activity) -> String {
    let idle_since = activity.clock().map(time::iso).unwrap_or_default();
    format!("{} {idle_since} {}", skill.name, cx.settings.curator.archive_after_days)
}

pub struct Notices<'a> {
    /// When each was first delivered, by [`id`].
    given: &'a BTreeMap<String, Time>,
    now: Time,
    /// If so, this run neither starts a notice's six days nor ends them.
    clock_is_in_doubt: bool,
}

impl<'a> Notices<'a> {
    pub fn new(cx: &JobContext<'_>, given: &'a BTreeMap<String, Time>) -> Self {
        let has_jumped = match cx.clock {
            ClockCheck::Jumped { from } => cx.now < from || cx.now - from > time::days(LONGEST_PAUSE_DAYS),
            ClockCheck::FirstRun | ClockCheck::Steady => false,
        };
        Self { given, now: cx.now, clock_is_in_doubt: cx.scheduled && (has_jumped || is_behind_hermes(cx)) }
    }

    fn given_at(&self, id: &str) -> Option<Time> {
        self.given.get(id).copied().filter(|at| *at - self.now <= time::days(FURTHEST_AHEAD_DAYS))
    }

    /// The first time at which the skill may be archived.
    pub fn runs_out(&self, id: &str) -> Time {
        let end = self.given_at(id).unwrap_or(self.now) + time::days(NOTICE_DAYS);
        if self.clock_is_in_doubt { end.max(self.now + time::days(1)) } else { end }
    }

    /// What to remember once a report with the notices `shown` has been delivered.
    pub fn after_showing(&self, shown: impl Iterator<Item = String>) -> BTreeMap<String, Time> {
        if self.clock_is_in_doubt {
            return self.given.clone();
        }
        let mut given = BTreeMap::new();
        for id in shown {
            let at = self.given_at(&id).unwrap_or(self.now);
            given.insert(id, at);
        }
        given
    }
}

/// Whether Hermes has recorded the use of a skill at a time that has not come yet.
fn is_behind_hermes(cx: &JobContext<'_>) -> bool {
    let Ok(usage) = cx.home.usage() else { return false };
    let mut uses = usage.records.values().filter_map(|record| time::from_json(&record["last_used_at"]));
    uses.any(|used| time::hours(24) < used - cx.now && used - cx.now <= time::days(FURTHEST_AHEAD_DAYS))
}
