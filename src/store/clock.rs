//! Whether the clock can be trusted, judged by the times of earlier runs.
//!
//! A machine may start with its clock days or years off. A long pause looks the same as a clock that
//! is ahead, so a jump is believed only when a later run agrees with it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::time::{self, Time};
use crate::store;

pub const FILE: &str = "upkeep/clock.json";
/// The longest pause between two runs that needs no confirming: a monthly schedule, and a little more.
const USUAL_PAUSE_DAYS: u64 = 35;
/// Runs that are closer together than this are likely to share one wrong clock.
const CONFIRM_HOURS: u64 = 12;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct RunTimes {
    /// The time of the last run whose clock was trusted, to within an hour.
    trusted: Option<Time>,
    /// The time of a later run whose clock had jumped.
    jumped: Option<Time>,
}

/// How a run's time fits the earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClockCheck {
    /// There is no earlier run to compare with.
    FirstRun,
    Steady,
    /// It is before the last trusted time, or long after it.
    Jumped {
        from: Time,
    },
}

impl RunTimes {
    /// A damaged file is the same as none.
    pub fn load(root: &Path) -> Self {
        store::load(&root.join(FILE)).ok().flatten().unwrap_or_default()
    }

    pub fn has_run_lately(&self, now: Time) -> bool {
        self.trusted.max(self.jumped).is_some_and(|last| now - last <= time::days(USUAL_PAUSE_DAYS))
    }

    /// Judges `now`, and records it.
    pub fn check(&mut self, now: Time) -> ClockCheck {
        let Some(trusted) = self.trusted else {
            self.trusted = Some(now);
            return ClockCheck::FirstRun;
        };
        let is_usual = trusted - time::hours(1) <= now && now <= trusted + time::days(USUAL_PAUSE_DAYS);
        let since_jump = self.jumped.map(|jumped| now - jumped);
        let is_confirmed = since_jump.is_some_and(|span| time::hours(CONFIRM_HOURS) <= span && span <= time::days(400));
        if is_usual || is_confirmed {
            // Most runs then leave the file as it is.
            let trusted = if (now - trusted).abs() < time::hours(1) { trusted } else { now };
            *self = Self { trusted: Some(trusted), jumped: None };
            return ClockCheck::Steady;
        }
        if since_jump.is_none_or(|span| span.abs() >= time::hours(CONFIRM_HOURS)) {
            self.jumped = Some(now);
        }
        ClockCheck::Jumped { from: trusted }
    }
}

impl ClockCheck {
    /// The time by which old things expire: `now`, unless that may be too late.
    pub fn safe_time(self, now: Time) -> Time {
        match self {
            Self::Jumped { from } => from.min(now),
            Self::FirstRun | Self::Steady => now,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether each run, so many days after the first, is taken for a jump.
    fn jumps(days: &[f64]) -> Vec<bool> {
        let (mut times, start) = (RunTimes::default(), time::parse("2026-06-01").unwrap());
        let at = |days: &f64| start + chrono::TimeDelta::minutes((days * 1440.0) as i64);
        days.iter().map(|days| matches!(times.check(at(days)), ClockCheck::Jumped { .. })).collect()
    }

    #[test]
    fn a_wrong_clock_is_doubted_by_every_job_that_runs_under_it() {
        assert_eq!(jumps(&[0.0, 3650.0, 3650.01, 7.0]), [false, true, true, false]);
        assert_eq!(jumps(&[0.0, -10.0, 0.1]), [false, true, false]);
    }

    #[test]
    fn a_long_pause_is_believed_at_the_next_run() {
        assert_eq!(jumps(&[0.0, 200.0, 207.0, 214.0]), [false, true, false, false]);
        assert_eq!(jumps(&[3650.0, 0.0, 7.0]), [false, true, false]);
    }
}
