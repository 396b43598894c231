//! Jobs that were there at the last report, and are gone.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::base::text::slashed;
use crate::cron::audit::{Audit, name};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::{Home, cron, snapshot};
use crate::job::ROUND;
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "cron-jobs-vanished",
    severity: Severity::Error,
    impact: Impact::Loss,
    title: "Cron jobs that have gone",
    why: "A job that is gone no longer runs, and nothing says so.",
    explanation: "Recurring jobs with no repeat limit were there at the last report and are gone. It is an error when \
                  at least two, and at least half, went at once; fewer are a note, since they were probably removed on \
                  purpose.",
    example: "`jobs.json` was overwritten, and holds 1 job instead of 18.",
    ..Rule::USUAL
};

pub fn check(audit: &mut Audit<'_>) {
    if audit.cx.home.cron_jobs().is_err() {
        return;
    }
    // Ours are left to `upkeep-overdue`, which knows when they were removed on purpose.
    for job in audit.jobs.iter().filter(|job| job.is_endless() && !job.label().starts_with(ROUND)) {
        audit.after.endless.extend(job.text("id").map(|id| (id.to_owned(), name(job))));
    }
    let before = &audit.before.endless;
    let present: HashSet<_> = audit.jobs.iter().filter_map(|job| job.text("id")).collect();
    // A job that was made anew under its old name is no loss.
    let remade: HashSet<_> =
        audit.after.endless.iter().filter(|(id, _)| !before.contains_key(*id)).map(|(_, name)| name).collect();
    let (mut ids, mut names) = (Vec::new(), Vec::new());
    for (id, name) in before {
        if !present.contains(id.as_str()) && !remade.contains(name) {
            ids.push(id.as_str());
            names.push(name.as_str());
        }
    }
    if ids.is_empty() {
        return;
    }
    let message = msg!(
        "cron-jobs-lost",
        "lost {$lost} of its {$had} recurring {$had ->\n[one] job\n*[other] jobs\n}: {$names}",
        lost = ids.len(),
        had = before.len(),
        names = Message::some_of(&names, 5)
    );
    let mut finding =
        Finding::new(&RULE, "jobs.json", message).identity(ids.join(" ")).path(cron::FILE).part_of(cron::FILE);
    if ids.len() < 2 || ids.len() * 2 < before.len() {
        finding = finding.severity(Severity::Info).impact(Impact::Minor);
    }
    if let Some(copy) = newest_copy(audit.cx.home, &ids) {
        finding = finding.hint(msg!("cron-jobs-copy", "there is a copy in {$path}", path = slashed(&copy)));
    }
    audit.raise(finding.data("ids", ids).data("names", names));
}

/// The newest list of jobs in a snapshot that has any of these.
fn newest_copy(home: &Home, ids: &[&str]) -> Option<PathBuf> {
    let has_one = |path: &PathBuf| {
        cron::read_jobs(path).unwrap_or_default().iter().any(|job| job.text("id").is_some_and(|id| ids.contains(&id)))
    };
    let snapshots = snapshot::list(&home.root).unwrap_or_default().into_iter();
    snapshots.map(|it| home.path(it.dir).join(snapshot::CRON_JOBS)).filter(has_one).max()
}
