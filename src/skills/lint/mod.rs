//! `skill-lint`: skills that are broken, unsafe or redundant.
//!
//! Each skill and its files are checked on their own and in parallel, and then the library as a whole.
//! The checks are in [`rules`].

mod context;
mod copies;
mod installed;
mod markdown;
mod remedies;
mod rules;
mod settled;
mod stake;
mod terms;

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::context::{File, Found, Lint, LintedSkill, Steps};
pub use self::remedies::repair_hint;
pub use self::rules::archives::ARCHIVE_ALSO_LIVE;
pub use self::rules::links::BROKEN as LINK_BROKEN;
use self::rules::{CHECKS, OF_RECORDS, RULES};
use crate::base::error::{Error, Result};
use crate::base::read;
use crate::finding::{Check, Finding, Rule, Severity};
use crate::hermes::library::{Library, SKILL_FILE};
use crate::hermes::version::Version;
use crate::job::{Context, Job, JobContext, Outcome};
use crate::messages::msg;
use crate::settings::Settings;

pub static JOB: Job = Job { name: "skill-lint", rules: &RULES, writes: false, reads_bodies: true, decide };

/// The rules whose findings are groups of skills that could be one.
pub static GROUPING: [&Rule; 2] = [&rules::overlap::OVERLAP, &rules::topics::SAME_TOPIC];

/// The extensions of what an agent reads as instructions, and of other files that hold text.
const PROSE: [&str; 4] = ["md", "markdown", "mdx", "txt"];
const CODE: [&str; 23] = [
    "", "bash", "cfg", "conf", "env", "go", "html", "ini", "js", "json", "key", "mjs", "pem", "ps1", "py", "rb", "sh",
    "sql", "toml", "ts", "xml", "yaml", "yml",
];

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    let (home, mut outcome) = (cx.home, Outcome::default());
    // Without the config, the external skills are unknown.
    outcome.readable(home.config(), &RULES);
    outcome.readable(home.provenance(), &RULES);
    // A run with other flags must not make the next usual one repeat itself.
    outcome.unchecked.extend(RULES.iter().filter(|rule| !cx.settings.is_on(rule)));

    check_all(&Lint::of_home(cx.context()), &mut outcome);
    // Judged on less than the whole, a finding may look milder than it is.
    for finding in &mut outcome.findings {
        if outcome.unchecked.contains(&finding.rule) {
            finding.continuity.near_band = u32::MAX;
        }
    }
    Ok(outcome)
}

/// What is open in the home, for a command that fixes it.
pub fn open_findings(cx: Context<'_>) -> Result<Vec<Finding>> {
    cx.home.config().and(cx.home.provenance()).map_err(Error::nothing_changed)?;
    let mut outcome = Outcome::default();
    check_all(&Lint::of_home(cx), &mut outcome);
    Ok(outcome.findings)
}

/// All that the rules on nested copies, archives and usage records can say, whatever the settings turn off.
pub fn check_records(cx: Context<'_>) -> Outcome {
    let lint = Lint { is_thorough: true, ..Lint::of_home(cx) };
    let mut outcome = Outcome::default();
    for check in OF_RECORDS {
        (check.run.library)(&lint, &mut outcome);
    }
    outcome
}

/// Checks the skills in and under `paths`, which belong to no home. Findings name files from `root`.
pub fn check_paths(paths: &[PathBuf], root: &Path, settings: &Settings) -> Result<Outcome> {
    let (mut library, mut trusted) = (Library::default(), Vec::new());
    for path in paths {
        let folder = if path.ends_with(SKILL_FILE) { path.with_file_name(".") } else { path.clone() };
        let dir = folder.canonicalize().ok().filter(|dir| dir.is_dir());
        let found = dir.as_deref().map(Library::scan).unwrap_or_default();
        if found.skills.is_empty() && found.faults.is_empty() && found.misnamed.is_empty() {
            return Err(no_skill_at(path));
        }
        library.absorb(found);
        trusted.extend(dir);
    }
    library.sort();
    library.skills.dedup_by(|a, b| a.dir == b.dir);
    let mut outcome = Outcome::default();
    check_all(&Lint::of_folders(&library, trusted, root, settings, &Version::UNKNOWN), &mut outcome);
    Ok(outcome)
}

fn no_skill_at(path: &Path) -> Error {
    let fault = match path.exists() {
        true => msg!("lint-path-has-no-skill", "holds no SKILL.md"),
        false => msg!("lint-path-missing", "does not exist"),
    };
    Error::new(fault).at(path).hint(msg!("lint-hint-name-a-folder", "name a skill's folder, or a folder of skills"))
}

fn check_all(lint: &Lint<'_>, outcome: &mut Outcome) {
    outcome.metric("skills", lint.skills.len());
    outcome.unreadable.extend(lint.library.unreadable().cloned());
    let checks: Vec<_> = CHECKS.iter().filter(|check| lint.settings.is_on(check.rule)).collect();
    let each: Vec<_> = lint.skills.par_iter().map(|skill| check_skill(lint, &checks, skill)).collect();
    for found in each {
        outcome.findings.extend(found.findings);
        outcome.unreadable.extend(found.unreadable);
    }
    for check in checks {
        (check.run.library)(lint, outcome);
    }
    rules::name_duplicate::blame_copied_folders(lint, &mut outcome.findings);
    stake::weigh(lint, &mut outcome.findings);
    // What was only worth a note is news again once it is worth acting on.
    for finding in outcome.findings.iter_mut().filter(|finding| finding.severity != Severity::Info) {
        finding.continuity.band = finding.continuity.band.max(1);
    }
    outcome.findings.sort_by_key(|finding| finding.impact);
}

fn applies(settings: &Settings, check: &Check<Steps>, skill: &LintedSkill<'_>) -> bool {
    let is_own = skill.status.origin.is_some() && !skill.status.is_vendored();
    // Selecting a rule that is on already asks for it on every skill.
    let is_widened = settings.lint.all_origins || (!check.rule.opt_in && settings.is_selected(check.rule));
    is_own || is_widened || !check.run.own_skills_only
}

fn check_skill(lint: &Lint<'_>, checks: &[&Check<Steps>], skill: &LintedSkill<'_>) -> Found {
    let steps: Vec<_> = checks.iter().filter(|it| applies(lint.settings, it, skill)).map(|it| &it.run).collect();
    let mut found = Found::default();
    if skill.fault.is_none() {
        let file = File::new(skill, Path::new(SKILL_FILE), &skill.text, skill.text.len() as u64, true);
        for step in &steps {
            settled::check_file(lint, step, &file, &mut found);
        }
    }
    // Each file is read, checked and dropped in turn.
    for whole in skill.support_files() {
        let extension = whole.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let is_prose = PROSE.contains(&extension.as_str());
        if !is_prose && !CODE.contains(&extension.as_str()) {
            continue;
        }
        let Some((text, bytes)) = read_support_file(whole, is_prose, &mut found) else { continue };
        let file = File::new(skill, whole.strip_prefix(&skill.dir).unwrap_or(whole), &text, bytes, is_prose);
        for step in &steps {
            settled::check_file(lint, step, &file, &mut found);
        }
    }
    found
}

/// Its text and its size; `None` if it holds no text.
fn read_support_file(path: &Path, is_prose: bool, found: &mut Found) -> Option<(String, u64)> {
    let bytes = match read::bytes(path, read::TEXT_LIMIT) {
        Ok(bytes) => bytes?,
        Err(error) => {
            let size = path.metadata().map_or(0, |metadata| metadata.len());
            // A data set may be as large as it likes; instructions that go unchecked are worth a word.
            if is_prose || size <= read::TEXT_LIMIT {
                found.unreadable.push(error);
            }
            return Some((String::new(), size));
        }
    };
    // A program or a database under a name without an extension.
    if !is_prose && bytes.iter().take(512).any(|byte| *byte == 0) {
        return None;
    }
    let size = bytes.len() as u64;
    Some((String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into()), size))
}
