//! Writes that the agent staged, and that nobody has answered.

use std::path::Path;
use std::time::UNIX_EPOCH;

use super::Audit;
use crate::base::text::{excerpt, quote};
use crate::base::time::{self, Time};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::pending;

pub static WAITING: Rule = Rule::new(
    "approval-waiting",
    Severity::Warning,
    "Changes that wait for your approval",
    "A write to a skill or to memory was staged over three days ago, and Hermes sends no reminder. Approve or reject \
     it in a chat; `curator-ctl pending` shows what it would change.",
)
.listed_by("curator-ctl pending");

const PATIENCE_DAYS: u64 = 3;

pub fn check(audit: &mut Audit<'_>) {
    let staged = pending::list(&audit.cx.home.root).into_iter();
    let mut staged: Vec<_> = staged.filter_map(|read| audit.outcome.readable(read, &[])).collect();
    staged.sort_by_key(|write| write.created);
    for write in staged {
        let created = write.created.or_else(|| modified(&audit.cx.home.path(&write.path)));
        let Some(created) = created.filter(|created| audit.cx.now - *created > time::days(PATIENCE_DAYS)) else {
            continue;
        };
        let (kind, id) = (write.subsystem, quote(&write.id));
        let summary =
            if write.summary.is_empty() { format!("a write to {kind}") } else { excerpt(&write.summary, 100) };
        let finding = Finding::new(&WAITING, &write.id, format!("has waited {}: {summary}", audit.since(created)));
        let hint = format!("/{kind} approve {id} or /{kind} reject {id}");
        audit.raise(finding.identity(format!("{kind} {id}")).path(&write.path).data("subsystem", kind).hint(hint));
    }
}

fn modified(path: &Path) -> Option<Time> {
    time::from_epoch(path.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs_f64())
}
