//! Bundled skills that Hermes no longer updates, only because a file was left in their folder.

use std::path::{Path, PathBuf};

use crate::base::text::slashed;
use crate::finding::fix::Op;
use crate::finding::{Check, Finding, Impact, Rule, Severity};
use crate::hermes::library::SKILL_FILE;
use crate::hermes::tree;
use crate::messages::msg;
use crate::skills::lint::context::{Found, Lint, LintedSkill, Steps, short_list, with_fix};
use crate::skills::lint::installed::{files_of, has_manifest_hash, is_litter};
use crate::skills::lint::remedies::{FixKind, skill_fix};

static FROZEN: Rule = Rule {
    id: "bundled-frozen",
    impact: Impact::Risk,
    title: "Bundled skills that no longer get updates",
    why: "One stray file makes Hermes take the skill for edited.",
    explanation: "Hermes updates a bundled skill only while its folder has the hash in `.bundled_manifest`. Here it would, \
                  but for files that were added. Before 0.22 `__pycache__` is enough. It is a note for a skill that is \
                  not used, or where the file may be the skill's own work. A skill that was really edited is left alone.",
    example: "Finder left a `.DS_Store` in `skills/productivity/maps`.",
    fix: Some("delete the stray files"),
    shown: 3,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &FROZEN, run: Steps { skill: check, ..Steps::NONE } };

/// A skill larger than this is not hashed again for each of its files.
const MOST_FILES: usize = 40;
const MOST_BYTES: u64 = 1 << 20;

fn check(lint: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    let Some((home, hash)) = lint.home.zip(skill.manifest_hash()) else { return };
    let Ok(mut files) = files_of(&skill.dir) else { return };
    files.retain(|file| !(lint.version.updates_despite_caches() && is_cache(file)));
    // An unused one is worth a word only for litter, which is found without reading anything.
    if !skill.status.is_in_use() && !files.iter().any(|file| is_litter(file)) {
        return;
    }
    let Some(strays) = strays(skill, &files, hash) else { return };
    let names: Vec<_> = strays.iter().map(|file| slashed(file)).collect();
    let message = msg!("lint-frozen", "Hermes skips its updates, only because of {$files}", files = short_list(&names));
    let finding = skill.finding(&FROZEN, 1, message).path(skill.shown_dir).data("files", &names);
    let finding = Finding { line: None, ..finding };

    // Python writes its caches again at the next use.
    let is_lasting = strays.iter().all(|file| is_leftover(file)) && !strays.iter().any(|file| is_cache(file));
    let finding = if is_lasting && skill.status.is_in_use() { finding } else { finding.severity(Severity::Info) };
    let fix = (strays.iter().all(|file| is_leftover(file)) && !skill.linked).then(|| {
        let files = strays.iter().map(|file| skill.shown_dir.join(file)).collect();
        let summary = msg!("lint-fix-delete", "delete {$files}", files = short_list(&names));
        let kind = FixKind::safe_if(strays.iter().all(|file| is_litter(file)));
        skill_fix(home, &skill.name, Op::RemoveFiles { skill: skill.name.clone(), files }, summary, kind)
    });
    found
        .findings
        .push(with_fix(finding.hint(msg!("lint-hint-frozen", "delete that, or move it out of the folder")), fix));
}

fn is_cache(file: &Path) -> bool {
    tree::is_cached(file) || file.extension().is_some_and(|it| it == "pyc" || it == "pyo")
}

/// Litter, or an editor's copy of a file.
fn is_leftover(file: &Path) -> bool {
    let name = file.to_string_lossy();
    is_litter(file)
        || is_cache(file)
        || ["~", ".swp", ".swo", ".bak", ".orig", ".tmp"].iter().any(|it| name.ends_with(it))
}

/// The files without which the skill has `hash`, if it does not have it with them.
fn strays(skill: &LintedSkill<'_>, files: &[PathBuf], hash: &str) -> Option<Vec<PathBuf>> {
    let fits_without = |strays: &[PathBuf]| {
        let rest: Vec<_> = files.iter().filter(|file| !strays.contains(file)).cloned().collect();
        has_manifest_hash(&skill.dir, &rest, hash).unwrap_or(false)
    };
    if files.len() < 2 || files.len() > 5000 || fits_without(&[]) {
        return None;
    }
    let (leftovers, others): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|file| is_leftover(file));
    if !leftovers.is_empty() && fits_without(&leftovers) {
        return Some(leftovers);
    }
    // What the agent has added on purpose is an edit.
    let bytes: u64 = others.iter().filter_map(|file| skill.dir.join(file).metadata().ok()).map(|it| it.len()).sum();
    if skill.status.patched || others.len() > MOST_FILES || bytes > MOST_BYTES {
        return None;
    }
    let unnamed =
        others.into_iter().filter(|file| !skill.text.contains(&slashed(file)) && file != Path::new(SKILL_FILE));
    unnamed.map(|file| [vec![file], leftovers.clone()].concat()).find(|strays| fits_without(strays))
}
