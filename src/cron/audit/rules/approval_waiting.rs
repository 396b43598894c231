//! Writes that the agent staged, and that nobody has answered.

use std::path::Path;
use std::time::UNIX_EPOCH;

use crate::base::text::{excerpt, quote};
use crate::base::time::{self, Time};
use crate::cron::audit::Audit;
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::pending::{self, Pending};
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "approval-waiting",
    severity: Severity::Warning,
    impact: Impact::Risk,
    title: "Changes that wait for your approval",
    why: "Hermes sends no reminder, and saves nothing until you answer.",
    explanation: "A write to a skill or to memory was staged over three days ago, and Hermes sends no reminder. Approve \
                  or reject it in a chat; `curator-ctl pending` shows what it would change.",
    example: "The agent asked to remember the VPN host last week, and the question scrolled away.",
    listed_by: Some("curator-ctl pending"),
    ..Rule::USUAL
};

const MAY_WAIT_DAYS: u64 = 3;

pub fn check(audit: &mut Audit<'_>) {
    let mut staged = Vec::new();
    for read in pending::list(&audit.cx.home.root) {
        staged.extend(audit.outcome.readable(read, &[]));
    }
    staged.sort_by_key(|write| write.created);
    for write in staged {
        let Some(created) = write.created.or_else(|| modified(&audit.cx.home.path(&write.path))) else { continue };
        if audit.cx.now - created <= time::days(MAY_WAIT_DAYS) {
            continue;
        }
        let (kind, id) = (write.subsystem, &*quote(&write.id));
        let message = msg!(
            "approval-has-waited",
            "has waited {$span}: {$summary}",
            span = audit.since(created),
            summary = summary(&write)
        );
        let hint = msg!("approval-hint", "/{$kind} approve {$id} or /{$kind} reject {$id}", kind, id);
        let finding = Finding::new(&RULE, &write.id, message).identity(format!("{kind} {id}"));
        audit.raise(finding.path(&write.path).data("subsystem", kind).hint(hint));
    }
}

fn summary(write: &Pending) -> Message {
    match (write.summary.as_str(), write.subsystem) {
        ("", "memory") => msg!("approval-to-memory", "a write to memory"),
        ("", _) => msg!("approval-to-skills", "a write to skills"),
        (summary, _) => Message::text(excerpt(summary, 100)),
    }
}

fn modified(path: &Path) -> Option<Time> {
    time::from_epoch(path.metadata().ok()?.modified().ok()?.duration_since(UNIX_EPOCH).ok()?.as_secs_f64())
}
