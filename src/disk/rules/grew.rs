//! A home that is growing fast.

use super::{MEGABYTE, about, bands};
use crate::base::text::size;
use crate::base::time;
use crate::disk::history::Growth;
use crate::disk::measure::Sizes;
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::job::JobContext;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "disk-grew",
    severity: Severity::Warning,
    impact: Impact::Cost,
    title: "The home is growing",
    why: "What grows unwatched fills the disk in the end.",
    explanation: "The home has grown by more than `disk.grew_mb` within five weeks. The finding names the part that grew \
                  most, and is new again each time the growth doubles.",
    example: "A job that runs every minute added 900 MB to `logs` in a week.",
    fix: Some("have Hermes delete the old ones, for good"),
    ..Rule::USUAL
};

pub fn check(cx: &JobContext<'_>, sizes: &Sizes, growth: &Growth) -> Option<Finding> {
    let limit = Some(cx.settings.disk.grew_mb.saturating_mul(MEGABYTE)).filter(|&limit| limit > 0)?;
    let (path, grown) = &growth.most;
    let part = sizes.parts.iter().find(|part| part.path == *path)?;
    let message = msg!(
        "disk-grew",
        "grew by {$grown} since {$day}, and the whole home by {$growth}, to {$total}",
        grown = size(*grown),
        day = time::day(growth.since),
        growth = size(growth.bytes),
        total = size(sizes.bytes())
    );
    let finding = Finding::new(&RULE, path, message).banded(growth.bytes as f64, &bands(limit), limit as f64 * 0.4)?;
    let finding = about(cx.home, finding, part).amount(growth.bytes);
    Some(finding.data("bytes_grown", growth.bytes).data("since", time::iso(growth.since)))
}
