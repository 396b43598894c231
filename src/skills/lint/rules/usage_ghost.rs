//! Usage records of skills that are not there.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::read;
use crate::finding::fix::Op;
use crate::finding::{Check, Finding, Rule, Severity};
use crate::hermes::shipped;
use crate::hermes::usage::{self, State};
use crate::job::Outcome;
use crate::messages::msg;
use crate::skills::curator::archive_log::ArchiveLog;
use crate::skills::lint::context::{Lint, Steps};
use crate::skills::lint::remedies::{FixKind, repair_hint, skill_fix};

static USAGE_GHOST: Rule = Rule {
    id: "usage-ghost",
    severity: Severity::Info,
    title: "Usage records without a skill",
    why: "It matters only if the name is used again.",
    explanation: "`skills/.usage.json` has a record for a skill that is neither live nor archived. A new skill of that \
                  name would inherit its age and its pin. `curator-ctl repair` removes such records.",
    example: "A skill's folder was deleted by hand.",
    fix: Some("drop the records"),
    shown: 0,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &USAGE_GHOST, run: Steps { library: check, ..Steps::NONE } };

fn check(lint: &Lint<'_>, outcome: &mut Outcome) {
    let Some(home) = lint.home else { return };
    let Some(usage) = outcome.readable(home.usage(), &[&USAGE_GHOST]) else { return };
    let Some(archives) = outcome.readable(home.archives(), &[&USAGE_GHOST]) else { return };
    // A skill that could not be read, or is behind a link that leads nowhere, may be the one that a record is for.
    if home.config().is_err() || lint.may_lack_skills() || lint.library.unreadable().next().is_some() {
        return outcome.unchecked.push(&USAGE_GHOST);
    }

    let Some(log) = outcome.readable(ArchiveLog::load(home), &[&USAGE_GHOST]) else { return };
    let mut archived: FxHashSet<_> = archives.iter().flat_map(|it| [it.name.as_str(), &it.folder]).collect();
    archived.extend(archives.iter().filter_map(|it| log.get(it)).flat_map(|entry| &entry.along).map(String::as_str));
    let is_there = |name: &str| lint.by_name.contains_key(name) || archived.contains(name);
    // `plugin:name` is a plugin's skill, which is not in the library.
    let has_skill =
        |key: &str| key.contains(':') || is_there(key) || key.rsplit(['/', '\\']).next().is_some_and(is_there);
    let is_pinned = |key: &str| usage.activity_under(&[key]).pinned;
    let is_bundled = |key: &str| home.provenance().is_ok_and(|it| it.bundled.contains(key));
    // Hermes leaves the record of each skill that an update drops, and of each archive that it purges.
    let is_left_by_hermes = |key: &str| {
        let is_usual = shipped::has_shipped(key) || is_bundled(key) || usage.state(key) == State::Archived;
        is_usual && !is_pinned(key) && !lint.wants_everything(&USAGE_GHOST)
    };
    let keys: Vec<_> = usage.records.keys().filter(|key| !has_skill(key) && !is_left_by_hermes(key)).collect();
    if keys.is_empty() {
        return;
    }
    let text = read::text(&home.path(usage::FILE), read::DATA_LIMIT).ok().flatten().unwrap_or_default();
    let lines = lines_of_keys(&text);
    for key in keys {
        let message = msg!("lint-usage-ghost", "a new skill of this name would inherit the record");
        let line = lines.get(key.as_str()).copied().unwrap_or(1);
        let finding = Finding::new(&USAGE_GHOST, key, message).path(usage::FILE).line(line);
        // A bundled skill may come back with an update, and a key with a slash may be a plugin's.
        let hint = if is_pinned(key) || is_bundled(key) || key.contains('/') || usage.record(key).is_none() {
            msg!("lint-hint-ghost", "bring the skill back, or drop its record")
        } else {
            repair_hint(home)
        };
        let summary = msg!("lint-fix-drop-record", "drop the usage record of {$key}", key);
        let fix = skill_fix(home, key, Op::DropRecord { name: key.to_owned() }, summary, FixKind::Choice);
        outcome.findings.push(finding.hint(hint).fix(fix));
    }
}

/// The line on which each record starts, in the file as Hermes writes it.
fn lines_of_keys(text: &str) -> FxHashMap<&str, usize> {
    let mut lines = FxHashMap::default();
    for (number, line) in (1..).zip(text.lines()) {
        if let Some(key) = line.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix("\": {")) {
            lines.insert(key, number);
        }
    }
    lines
}
