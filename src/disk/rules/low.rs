//! A disk that is nearly full, or soon will be.

use super::MEGABYTE;
use crate::base::text::size;
use crate::base::time;
use crate::disk::history::Growth;
use crate::disk::measure::Sizes;
use crate::finding::{Finding, Impact, Lead, Rule, Severity};
use crate::job::JobContext;
use crate::messages::{count, msg};

pub static RULE: Rule = Rule {
    id: "disk-low",
    severity: Severity::Warning,
    impact: Impact::Risk,
    title: "The disk is filling up",
    why: "On a full disk Hermes cannot save conversations or memory.",
    explanation: "The home's disk has less than `disk.low_mb` free, or the home's growth would fill it within \
                  `disk.full_within_days`. It is an error at a quarter of either.",
    example: "2 GB are free, and the home grows by 1 GB a week.",
    ..Rule::USUAL
};

/// Over a shorter time, one download would pass for a rate.
const LEAST_DAYS: u64 = 3;

pub fn check(cx: &JobContext<'_>, free: u64, sizes: &Sizes, growth: Option<&Growth>) -> Option<Finding> {
    let limits = &cx.settings.disk;
    let growth = growth.filter(|growth| growth.bytes > 0 && cx.now - growth.since >= time::days(LEAST_DAYS));
    let per_day = growth.map(|growth| growth.bytes as f64 * 24.0 / (cx.now - growth.since).num_hours() as f64);
    let days_left = per_day.map(|per_day| free as f64 / per_day);
    // Each is 1 at its limit, and rises as the room runs out.
    let by_room = limits.low_mb.saturating_mul(MEGABYTE) as f64 / free.max(1) as f64;
    let by_time = days_left.map_or(0.0, |days| limits.full_within_days as f64 / days.max(0.01));

    let mut message = msg!("disk-low", "only {$free} is free", free = size(free));
    if let Some((per_day, days)) = per_day.zip(days_left).filter(|_| by_time >= 1.0) {
        let week = size((per_day * 7.0) as u64);
        let days = count::days(days.ceil() as u64);
        message = message.then(msg!("disk-full-in", "at {$week} a week, the home fills it in {$days}", week, days));
    }
    let hint = match sizes.parts.first() {
        Some(part) => msg!(
            "disk-low-hint",
            "free some space; the home's largest part is {$path} ({$size}): {$command}",
            path = &part.path,
            size = size(part.bytes),
            command = cx.home.command("disk-audit --sizes")
        ),
        None => msg!("disk-low-hint-plain", "free some space"),
    };
    let urgency = by_room.max(by_time);
    let finding = Finding::new(&RULE, "disk", message).lead(Lead::Title).banded(urgency, &[1.0, 4.0, 16.0], 0.25)?;
    let finding = if urgency >= 4.0 { finding.severity(Severity::Error) } else { finding };
    Some(finding.hint(hint).data("free_bytes", free).data("days_left", days_left.map(|days| days.ceil() as u64)))
}
