//! Skills that have been archived, by this pass or by another.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::error::Result;
use crate::base::text::{operand, slashed};
use crate::base::time::{self, Time};
use crate::finding::{Finding, Role, Rule, Severity};
use crate::job::JobContext;
use crate::messages::{Message, msg};
use crate::skills::curator::archive_log::{Actor, ArchiveLog};
use crate::skills::curator::pass::Verdict;

pub static RULE: Rule = Rule {
    id: "skill-archived",
    severity: Severity::Warning,
    role: Role::Done,
    title: "Skills archived",
    why: "The agent no longer sees an archived skill; nothing is deleted.",
    explanation: "A skill was moved to `skills/.archive`, by `curator-run` or by Hermes, and is no longer offered to \
                  the agent. Nothing is deleted: `curator-ctl restore NAME` brings it back, and `restore --last-run` a \
                  whole pass.",
    example: "`gif-finder` was unused for 120 days, and its notice ran out.",
    shown: 8,
    listed_by: Some("curator-ctl list-archived"),
    ..Rule::USUAL
};

/// With nothing remembered, our own archives of this many days are reported again.
const RECENT_DAYS: u64 = 30;

/// The archives that the reader knows of, by folder, with their times.
pub type Known = BTreeMap<String, Option<Time>>;

/// This pass moves the skill to `dir`.
pub fn by_this_pass(cx: &JobContext<'_>, verdict: &Verdict<'_>, dir: &Path) -> Finding {
    let days = verdict.idle_days(cx);
    let message = match cx.dry_run {
        true => msg!("archived-dry-run", "would archive, unused for {$days}", days),
        false => msg!("archived-now", "archived, unused for {$days}", days),
    };
    let finding = finding(cx, &verdict.skill.name, dir, Some(cx.now), message);
    // There is nothing to restore yet.
    let finding = if cx.dry_run { finding.hint_command(verdict.pin_command(cx)) } else { finding };
    finding.data("by", "curator-run").data("origin", verdict.origin)
}

/// What was archived since the last report by Hermes, or by a run of ours that had another reader.
/// Brings `known` up to date.
pub fn by_others(cx: &JobContext<'_>, known: &mut Option<Known>) -> Result<Vec<Finding>> {
    let log = ArchiveLog::load(cx.home)?;
    let (mut known_now, mut findings) = (Known::new(), Vec::new());
    for archive in cx.home.archives()?.iter().filter(|archive| !archive.empty) {
        let dir = slashed(&archive.dir);
        let (at, by) = log.when(cx.home, archive);
        let before = known.as_ref().and_then(|known| known.get(&dir).copied());
        let is_news = match before {
            Some(known_at) => known_at.is_some() && at > known_at,
            None if known.is_some() => true,
            None => by.is_some() && at > Some(cx.now - time::days(RECENT_DAYS)),
        };
        if is_news && by != Some(Actor::User) {
            let who = if by.is_some() { "curator-run" } else { "Hermes" };
            let message = match at {
                Some(at) => msg!("archived-by-on", "archived by {$who} on {$day}", who, day = time::day(at)),
                None => msg!("archived-by", "archived by {$who}", who),
            };
            findings.push(finding(cx, &archive.name, &archive.dir, at, message).data("by", who.to_lowercase()));
        }
        known_now.insert(dir, at.max(before.flatten()));
    }
    *known = Some(known_now);
    Ok(findings)
}

fn finding(cx: &JobContext<'_>, name: &str, dir: &Path, at: Option<Time>, message: Message) -> Finding {
    let identity = format!("{name} {}", at.map(time::iso).unwrap_or_default());
    let restore = cx.home.command(&format!("curator-ctl restore {}", operand(name)));
    Finding::new(&RULE, name, message).identity(identity).path(dir).hint_command(restore)
}
