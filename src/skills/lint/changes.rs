//! A digest of the skills that were created, edited and removed since the last report.
//!
//! It compares contents, since Hermes 0.19 keeps no ledger and a later one may have it turned off.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Lint, Subject};
use crate::base::error::Result;
use crate::base::text::{self, count, excerpt, operand, slashed};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::origin::Origin;
use crate::hermes::{Home, tree, value};
use crate::job::{JobContext, Outcome};

pub static CHANGED: Rule = Rule::new(
    "skill-changed",
    Severity::Info,
    "Skills that changed",
    "What was created, edited and removed since the last report: in a weekly round, a weekly digest of what the \
     agent taught itself. The first run only takes note. Updates to bundled and hub skills are left out.",
)
.shown(10)
.opt_in();

#[derive(Default, Serialize, Deserialize)]
struct Memo {
    /// By name. `None` before the first run with the rule selected.
    skills: Option<BTreeMap<String, Version>>,
}

#[derive(Serialize, Deserialize)]
struct Version {
    digest: String,
    lines: usize,
    /// How often the agent has patched it.
    patches: i64,
    vendored: bool,
    dir: String,
}

pub fn check(lint: &Lint<'_>, cx: &JobContext<'_>, outcome: &mut Outcome) {
    // What cannot be read would look removed.
    let is_blind = outcome.unchecked.iter().any(|rule| rule.id == CHANGED.id) || !lint.library.faults.is_empty();
    if is_blind {
        return;
    }
    let versions = lint.subjects.par_iter().map(|it| Ok((it.skill.name.clone(), (version(cx.home, it)?, it))));
    let Some(now) = outcome.readable(versions.collect::<Result<BTreeMap<_, _>>>(), &[&CHANGED]) else { return };
    if let Some(mut before) = cx.recall::<Memo>().skills {
        let changed = now.iter().filter_map(|(name, (version, subject))| change(subject, before.remove(name), version));
        outcome.findings.extend(changed);
        outcome.findings.extend(before.iter().filter_map(|(name, version)| removal(cx.home, name, version)));
    }
    outcome.remember(&Memo { skills: Some(now.into_iter().map(|(name, (version, _))| (name, version)).collect()) });
}

fn version(home: &Home, subject: &Subject<'_>) -> Result<Version> {
    let skill = subject.skill;
    let mut listing = text::sha256(&skill.text);
    for file in skill.support_files() {
        let hash = tree::hash_file(file)?.unwrap_or_default();
        listing += &format!("\0{}\0{hash}", slashed(file.strip_prefix(&skill.dir).unwrap_or(file)));
    }
    let patches = home.usage()?.record(&skill.name).and_then(|record| value::integer(&record["patch_count"]));
    Ok(Version {
        digest: text::md5(listing),
        lines: skill.text.lines().count(),
        patches: patches.unwrap_or(0),
        vendored: subject.standing.is_vendored(),
        dir: slashed(subject.dir),
    })
}

fn change(subject: &Subject<'_>, before: Option<Version>, now: &Version) -> Option<Finding> {
    let (kind, message) = match before {
        None if now.vendored => return None,
        None => {
            let by = if subject.standing.origin == Some(Origin::Agent) { " by the agent" } else { "" };
            let about = subject.skill.frontmatter.description().map(|about| format!(": {}", excerpt(&about, 80)));
            ("created", format!("created{by}{}", about.unwrap_or_default()))
        }
        Some(before) => {
            let patches = now.patches.saturating_sub(before.patches);
            if before.digest == now.digest || (now.vendored && patches <= 0) {
                return None;
            }
            let by = if patches > 0 { format!(" by the agent {}", count(patches, "time")) } else { String::new() };
            let size = if before.lines == now.lines {
                String::new()
            } else {
                format!(", {} → {} lines", before.lines, now.lines)
            };
            ("edited", format!("edited{by}{size}"))
        }
    };
    let finding = subject.finding(&CHANGED, 1, message).identity(format!("{}\0{}", subject.skill.name, now.digest));
    Some(finding.data("change", kind))
}

fn removal(home: &Home, name: &str, last: &Version) -> Option<Finding> {
    let is_archived = home.archives().is_ok_and(|archives| archives.iter().any(|it| it.name == name && !it.empty));
    let message = if is_archived { "removed to the archive" } else { "removed, and not in the archive" };
    let finding = Finding::new(&CHANGED, name, message).path(&last.dir).data("change", "removed");
    let hint = is_archived.then(|| home.command(&format!("curator-ctl restore {}", operand(name))));
    (!last.vendored).then_some(Finding { hint: hint.map(Into::into), ..finding })
}
