//! Parts of the home that take much room.

use super::{MEGABYTE, about, bands};
use crate::base::text::size;
use crate::disk::kind::{self, Kind};
use crate::disk::measure::{Part, Sizes};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::job::JobContext;
use crate::messages::{count, msg};

pub static RULE: Rule = Rule {
    id: "disk-large",
    severity: Severity::Warning,
    impact: Impact::Cost,
    title: "Large files and folders",
    why: "They fill the disk, and slow every backup and update.",
    explanation: "A part of the home is over `disk.large_mb`, or one cron job has saved more than `disk.many_outputs` \
                  outputs. The hint gives the safe way to bound that part. It is only a note for files that are not \
                  Hermes's or that Hermes needs. So it is for conversations that Hermes prunes already, until they \
                  reach four times the limit.",
    example: "`state.db` holds 7.8 GB, because Hermes deletes no conversation unless `sessions.auto_prune` is on.",
    fix: Some("have Hermes delete the old ones, for good"),
    ..Rule::USUAL
};

pub fn check(cx: &JobContext<'_>, sizes: &Sizes) -> Vec<Finding> {
    // `snapshots-large` reports those.
    let parts = sizes.parts.iter().filter(|part| part.kind != Kind::SkillSnapshots);
    parts.filter_map(|part| check_part(cx, part)).collect()
}

fn check_part(cx: &JobContext<'_>, part: &Part) -> Option<Finding> {
    let home = cx.home;
    let limits = &cx.settings.disk;
    let share = |amount: u64, limit: u64| if limit == 0 { 0.0 } else { amount as f64 / limit as f64 };
    let limit = match limits.large_mb {
        0 => 0,
        megabytes => megabytes.saturating_mul(MEGABYTE).max(part.kind.allowance(home)),
    };
    let by_size = share(part.bytes, limit);
    let by_number = if part.kind == Kind::CronOutput { share(part.files, limits.many_outputs) } else { 0.0 };

    let size = size(part.bytes);
    let what = part.kind.describe();
    let message = match by_number > by_size {
        true => msg!("disk-many", "{$files} ({$size}) of {$what}", files = count::files(part.files), size, what),
        false => msg!("disk-large", "{$size} of {$what}", size, what),
    };
    let finding = Finding::new(&RULE, &part.path, message).banded(by_size.max(by_number), &bands(1), 0.2)?;
    let is_expected = match part.kind {
        Kind::Other | Kind::InUse | Kind::Installed | Kind::AgentHome => true,
        Kind::Conversations => kind::prunes_conversations(home) && by_size < 4.0,
        _ => false,
    };
    let finding = finding.severity(if is_expected { Severity::Info } else { Severity::Warning });
    Some(about(home, finding, part).amount(part.bytes).data("bytes", part.bytes).data("files", part.files))
}
