//! What Hermes's known faults leave behind. `verify` reports it, and `repair` fixes it.
//!
//! Most of it is found by the rules of `skill-lint`, and this only picks out what they say that `repair` settles.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::error::Result;
use crate::finding::fix::Op;
use crate::finding::{Finding, Fix, FixKind, Impact, Rule, Severity};
use crate::hermes::Home;
use crate::hermes::usage::{self, State};
use crate::job::Context;
use crate::messages::{Message, msg};
use crate::skills::lint::{self, ARCHIVE_ALSO_LIVE, repair_hint};

pub static CONTRADICTED: Rule = Rule {
    id: "record-contradicted",
    severity: Severity::Warning,
    impact: Impact::Risk,
    title: "Records that the folders contradict",
    why: "Hermes may skip such a skill, or bring it back unasked.",
    explanation: "A usage record or `.curator_suppressed` says that a live skill is archived, or that an archived one is \
                  not. Hermes's rollback leaves both behind. `curator-ctl repair` trusts the folders.",
    example: "Hermes rolled back the archiving of `gif-search`, and its record still says `archived`.",
    ..Rule::USUAL
};

/// What `repair` fixes, and the archives of live skills, which only `purge` takes.
pub fn find(cx: Context<'_>) -> Result<Vec<Finding>> {
    cx.home.config()?;
    let outcome = lint::check_records(cx);
    if let Some(error) = outcome.unreadable.into_iter().next() {
        return Err(error);
    }
    let mut findings = outcome.findings;
    findings.retain(|finding| is_repairable(cx.home, finding) || *finding.rule == ARCHIVE_ALSO_LIVE);
    findings.extend(contradicted_records(cx.home)?);
    Ok(findings)
}

pub fn is_repairable(home: &Home, finding: &Finding) -> bool {
    finding.hint == Some(repair_hint(home))
}

fn contradicted_records(home: &Home) -> Result<Vec<Finding>> {
    let usage = home.usage()?;
    let provenance = home.provenance()?;
    let mut findings = Vec::new();
    let live = BTreeSet::from_iter(home.library().iter().map(|skill| &skill.name));
    for name in BTreeSet::from_iter(home.library().local().map(|skill| &skill.name)) {
        if usage.state(name) == State::Archived || provenance.suppressed.contains(name) {
            let message = msg!("commands-recorded-archived", "is live, but recorded as archived");
            findings.push(contradiction(home, name, message, Op::MarkLive { name: name.clone() }));
        }
    }
    let archives = home.archives()?.iter().filter(|it| !it.empty && !live.contains(&it.name));
    for (name, archived) in BTreeMap::from_iter(archives.map(|it| (&it.name, it))) {
        let would_return = provenance.bundled.contains(name) && !provenance.suppressed.contains(name);
        if would_return || (usage.record(name).is_some() && usage.state(name) != State::Archived) {
            let message = msg!("commands-recorded-live", "is in the archive, but recorded as live");
            let op = Op::MarkArchived { name: name.clone(), at: archived.stamped };
            findings.push(contradiction(home, name, message, op));
        }
    }
    Ok(findings)
}

fn contradiction(home: &Home, name: &str, message: Message, op: Op) -> Finding {
    let fix = Fix::new(FixKind::Choice, msg!("commands-repair-fix", "repair it"), op);
    let finding = Finding::new(&CONTRADICTED, name, message).identity(format!("{name} {}", usage::FILE));
    finding.path(usage::FILE).hint(repair_hint(home)).fix(fix.argv(home.argv(&["curator-ctl", "repair"])))
}
