//! `skill-lint`: skills that are broken, unsafe or redundant.
//!
//! Each skill is checked on its own and in parallel ([`header`], [`needs`], [`content`], [`hub`]),
//! and then the library as a whole ([`layout`], [`overlap`], [`records`], [`changes`]).

mod changes;
mod content;
pub mod fix;
mod header;
mod hidden;
mod hub;
mod injection;
mod layout;
mod links;
mod markdown;
mod needs;
mod overlap;
mod portability;
mod records;

pub use self::layout::NESTED;
pub use self::records::{ARCHIVE_ALSO_LIVE, ARCHIVE_EMPTY, USAGE_GHOST};
use super::status::SkillStatus;
use crate::base::error::{Error, Result};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::frontmatter::Frontmatter;
use crate::hermes::index::{Offer, View};
use crate::hermes::library::{self, Library, SKILL_FILE, Skill};
use crate::hermes::origin::Origin;
use crate::hermes::version::Version;
use crate::hermes::{Home, config};
use crate::job::{Job, JobContext, Outcome};
use crate::settings::Settings;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub static JOB: Job = Job { name: "skill-lint", rules: RULES, writes: false, reads_bodies: true, decide };

static RULES: &[&Rule] = &[
    &content::SECRET,
    &injection::PHRASE,
    &hidden::CHARACTERS,
    &hub::MODIFIED,
    &layout::OUTSIDE_TRUSTED,
    &layout::NAME_DUPLICATE,
    &layout::NESTED,
    &header::FRONTMATTER_INVALID,
    &header::FRONTMATTER_MISSING,
    &CONFIG_KEY_REPEATED,
    &needs::CONDITION_UNKNOWN,
    &needs::ENV_MISSING,
    &needs::COMMAND_MISSING,
    &header::DESCRIPTION_MISSING,
    &header::NAME_INVALID,
    &content::TOO_LARGE,
    &links::BROKEN,
    &overlap::OVERLAP,
    &records::ARCHIVE_EMPTY,
    &changes::CHANGED,
    &header::DESCRIPTION_CUT,
    &needs::RELATED_MISSING,
    &records::ARCHIVE_ALSO_LIVE,
    &records::USAGE_GHOST,
    &header::NAME_MISMATCH,
    &portability::SECTIONS_MISSING,
    &portability::SPEC,
];

static CONFIG_KEY_REPEATED: Rule = Rule::new(
    "config-key-repeated",
    Severity::Warning,
    "Repeated keys in Hermes's config",
    "`config.yaml` has a key twice. Hermes 0.19 uses the last one and loses all that is under the first. Hermes 0.22 \
     ignores the whole file, so there, and where the version is unknown, it is reported as `file-unreadable`.",
);

/// What only a skill's author should mend.
static STYLE: &[&Rule] = &[
    &header::FRONTMATTER_MISSING,
    &header::DESCRIPTION_MISSING,
    &header::DESCRIPTION_CUT,
    &header::NAME_INVALID,
    &header::NAME_MISMATCH,
    &content::TOO_LARGE,
    &links::BROKEN,
    &needs::RELATED_MISSING,
    &portability::SECTIONS_MISSING,
    &portability::SPEC,
];

/// One run over a library.
struct Lint<'a> {
    settings: &'a Settings,
    /// `None` for skills that were named by path.
    home: Option<&'a Home>,
    version: Version,
    library: &'a Library,
    /// Paths are shown from here.
    root: &'a Path,
    /// The folders that skills are expected to stay inside.
    trusted: Vec<PathBuf>,
    subjects: Vec<Subject<'a>>,
    /// Each skill under its name and under its folder's.
    by_name: FxHashMap<&'a str, &'a Skill>,
}

struct Subject<'a> {
    skill: &'a Skill,
    /// As this Hermes reads it.
    frontmatter: &'a Frontmatter,
    standing: SkillStatus,
    /// It is in the index: not disabled, nor for another platform.
    offered: bool,
    /// Its folder, as reports show it.
    dir: &'a Path,
}

/// What the checks of one skill came to.
#[derive(Default)]
struct Found {
    findings: Vec<Finding>,
    unreadable: Vec<Error>,
}

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    let (home, mut outcome) = (cx.home, Outcome::default());
    // Without the config, the external skills are unknown.
    outcome.readable(home.config(), RULES);
    outcome.readable(home.provenance(), RULES);
    outcome.readable(home.env(), &[&needs::ENV_MISSING]);
    outcome.readable(home.usage(), &[&needs::ENV_MISSING, &records::USAGE_GHOST, &changes::CHANGED]);
    // A run with other flags must not make the next usual one repeat itself.
    outcome.unchecked.extend(RULES.iter().filter(|rule| !cx.settings.is_on(rule)));

    let lint = Lint::of_home(home, cx.settings);
    lint.check(&mut outcome);
    if let Some(fault) = home.config().ok().and_then(|config| config.repeated_key.as_ref()) {
        let message = format!("{}, so Hermes uses only the last value", fault.message);
        let finding = Finding::new(&CONFIG_KEY_REPEATED, config::FILE, message).path(config::FILE).line(fault.line);
        outcome.findings.push(finding.hint("keep the key only once"));
    }
    records::check(&lint, home, &mut outcome);
    changes::check(&lint, cx, &mut outcome);
    // Judged on less than the whole, a finding may look milder than it is.
    for finding in &mut outcome.findings {
        if outcome.unchecked.iter().any(|rule| rule.id == finding.rule.id) {
            finding.near_band = u32::MAX;
        }
    }
    Ok(outcome)
}

/// Checks the skills in and under `paths`, which belong to no home. Findings name files from `root`.
pub fn check_paths(paths: &[PathBuf], root: &Path, settings: &Settings) -> Result<Outcome> {
    let (mut library, mut trusted) = (Library::default(), Vec::new());
    for path in paths {
        let folder = if path.ends_with(SKILL_FILE) { path.with_file_name(".") } else { path.clone() };
        let dir = folder.canonicalize().ok().filter(|dir| dir.is_dir());
        let found = dir.as_deref().map(Library::scan).unwrap_or_default();
        if found.skills.is_empty() && found.faults.is_empty() {
            let fault = if path.exists() { "holds no SKILL.md" } else { "does not exist" };
            return Err(Error::new(fault).at(path).hint("name a skill's folder, or a folder of skills"));
        }
        library.absorb(found);
        trusted.extend(dir);
    }
    library.sort();
    library.skills.dedup_by(|a, b| a.dir == b.dir);
    let standing = SkillStatus { origin: Some(Origin::User), ..SkillStatus::default() };
    let standings = vec![standing; library.skills.len()];
    let mut outcome = Outcome::default();
    Lint { trusted, ..Lint::new(settings, Version::UNKNOWN, &library, root, standings, |_| true) }.check(&mut outcome);
    Ok(outcome)
}

impl<'a> Lint<'a> {
    fn new(
        settings: &'a Settings,
        version: Version,
        library: &'a Library,
        root: &'a Path,
        standings: Vec<SkillStatus>,
        is_offered: impl Fn(&Skill) -> bool,
    ) -> Self {
        let subjects = library.iter().zip(standings).map(|(skill, standing)| Subject {
            skill,
            frontmatter: skill.frontmatter.as_read_by(&version),
            standing,
            offered: is_offered(skill),
            dir: skill.dir.strip_prefix(root).unwrap_or(&skill.dir),
        });
        let by_name = library.iter().flat_map(|skill| [(skill.folder.as_str(), skill), (&skill.name, skill)]).collect();
        Self {
            settings,
            home: None,
            library,
            root,
            trusted: Vec::new(),
            subjects: subjects.collect(),
            by_name,
            version,
        }
    }

    fn of_home(home: &'a Home, settings: &'a Settings) -> Self {
        let (library, view) = (home.library(), View::default());
        let offer = Offer::new(home, &view);
        let local = home.path(library::FOLDER).canonicalize().ok();
        Self {
            home: Some(home),
            trusted: local
                .into_iter()
                .chain(library.create_dir.clone())
                .chain(library.external_dirs.iter().cloned())
                .collect(),
            ..Self::new(settings, home.version().clone(), library, &home.root, SkillStatus::of_all(home), |skill| {
                offer.includes(skill)
            })
        }
    }

    fn check(&self, outcome: &mut Outcome) {
        outcome.metric("skills", self.subjects.len());
        outcome.unreadable.extend(self.library.unreadable().cloned());
        let each: Vec<_> = self.subjects.par_iter().map(|subject| self.check_one(subject)).collect();
        for found in each {
            outcome.findings.extend(found.findings);
            outcome.unreadable.extend(found.unreadable);
        }
        layout::check(self, &mut outcome.findings);
        if self.settings.is_on(&overlap::OVERLAP) {
            outcome.findings.extend(overlap::check(self));
        }
        // What was only worth a note is news again once it is worth acting on.
        for finding in outcome.findings.iter_mut().filter(|finding| finding.severity != Severity::Info) {
            finding.band = finding.band.max(1);
        }
        outcome.findings.sort_by_key(|finding| !header::hides_trigger(finding));
    }

    fn check_one(&self, subject: &Subject<'_>) -> Found {
        let mut found = Found::default();
        if subject.skill.fault.is_none() {
            header::check(subject, &mut found.findings);
            needs::check(self, subject, &mut found.findings);
            portability::check(self, subject, &mut found.findings);
        }
        content::check(self, subject, &mut found);
        hub::check(self, subject, &mut found);
        found.findings.retain(|finding| self.applies(finding.rule, subject));
        found
    }

    fn applies(&self, rule: &Rule, subject: &Subject<'_>) -> bool {
        let is_own = subject.standing.origin.is_some() && !subject.standing.is_vendored();
        let everywhere = || self.settings.lint.all_origins || (!rule.opt_in && self.settings.is_selected(rule));
        self.settings.is_on(rule) && (is_own || !STYLE.iter().any(|style| style.id == rule.id) || everywhere())
    }

    fn shown<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.root).unwrap_or(path)
    }
}

impl Subject<'_> {
    /// A finding at a line of `SKILL.md`.
    fn finding(&self, rule: &'static Rule, line: usize, message: impl Into<crate::messages::Message>) -> Finding {
        Finding::new(rule, &self.skill.name, message)
            .identity(self.identity())
            .path(self.dir.join(SKILL_FILE))
            .line(line)
    }

    /// A finding at a line of one of its files. `what` tells it from others of that rule and file.
    fn finding_in(&self, rule: &'static Rule, file: &Path, line: usize, what: &str, message: String) -> Finding {
        let identity = format!("{}\0{}\0{what}", self.identity(), file.display());
        self.finding(rule, line, message).identity(identity).path(self.dir.join(file))
    }

    /// Two skills may have one name, but not one folder.
    fn identity(&self) -> String {
        self.dir.display().to_string()
    }

    /// The frontmatter's lines, fences included, each with its number.
    fn header_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.skill.text.get(..self.skill.frontmatter.body).unwrap_or_default().lines())
    }

    /// The line of the frontmatter that sets `key`, the least indented if several do; else the first.
    fn line_of(&self, key: &str) -> usize {
        let sets = |line: &str| line.trim_start().strip_prefix(key).is_some_and(|rest| rest.starts_with(':'));
        let indent = |line: &str| line.len() - line.trim_start().len();
        let setting = self.header_lines().filter(|(_, line)| sets(line)).min_by_key(|(_, line)| indent(line));
        let mention = || self.header_lines().find(|(_, line)| line.contains(key));
        setting.or_else(mention).map_or(1, |(number, _)| number)
    }

    /// A fault that breaks someone else's skill is worth knowing, but is theirs to mend.
    fn theirs_to_mend(&self, finding: Finding) -> Finding {
        if self.standing.is_vendored() { finding.severity(Severity::Info) } else { finding }
    }
}

/// Makes a finding about several things news again when there are more of them.
fn counting(finding: Finding, number: usize) -> Finding {
    Finding { band: number.try_into().unwrap_or(u32::MAX), ..finding }
}
