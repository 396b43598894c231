//! Skills under a name that something else has too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::nested::{self, real_path};
use crate::base::text::slashed;
use crate::finding::{Check, Finding, Impact, Rule, Severity};
use crate::hermes::catalog::{self, Listing};
use crate::hermes::library::{Library, Skill};
use crate::job::Outcome;
use crate::messages::{Message, msg};
use crate::skills::lint::context::{Lint, LintedSkill, Steps, news_when_more};

static DUPLICATE: Rule = Rule {
    id: "name-duplicate",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Names that match two things",
    why: "The agent is offered a skill that it cannot load by name.",
    explanation: "A skill's name is also that of another skill, of another skill's folder, or of a stray `<name>.md`. \
                  Hermes still lists it, but refuses to load it by that name. Hermes 0.22 does load it where one of \
                  the two is in an earlier skills folder, or is an identical copy that is less deep; those are not \
                  reported there.",
    example: "`skills/ops/deploy` was copied to `skills/old/deploy`.",
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &DUPLICATE, run: Steps { library: check, ..Steps::NONE } };

fn check(lint: &Lint<'_>, outcome: &mut Outcome) {
    let nested: FxHashSet<_> = nested::find(lint).into_iter().map(|(inner, _)| &inner.dir).collect();
    let skills: Vec<_> = lint.skills.iter().filter(|skill| !nested.contains(&skill.dir)).collect();
    let (mut claims, rivals) = (claims(lint, &skills), Rivals::new(lint));
    for skill in skills {
        if !skill.is_offered || rivals.as_ref().is_some_and(|rivals| rivals.is_shadowed(skill)) {
            continue;
        }
        let Some(mut others) = claims.remove(skill.name.as_str()).filter(|files| files.len() > 1) else { continue };
        others.retain(|file| rivals.as_ref().is_none_or(|rivals| rivals.blocks(file, skill)));
        // Two links to one file are one skill to Hermes.
        let mut seen = FxHashSet::from_iter([real_path(skill.file())]);
        others.retain(|file| seen.insert(real_path(file.clone())));
        if !others.is_empty() {
            outcome.findings.push(finding(lint, skill, &others));
        }
    }
}

/// For each name, the files that Hermes may take it to mean.
fn claims<'a>(lint: &Lint<'_>, skills: &[&'a LintedSkill<'_>]) -> BTreeMap<&'a str, Vec<PathBuf>> {
    let mut claims: BTreeMap<&str, Vec<PathBuf>> = BTreeMap::new();
    for skill in skills {
        claims.entry(&skill.name).or_default().push(skill.file());
        if skill.folder != skill.name {
            claims.entry(&skill.folder).or_default().push(skill.file());
        }
    }
    for file in &lint.library.loose_files {
        if let Some(files) = file.file_stem().and_then(|stem| claims.get_mut(stem.to_str()?)) {
            files.push(file.clone());
        }
    }
    claims
}

fn finding(lint: &Lint<'_>, skill: &LintedSkill<'_>, others: &[PathBuf]) -> Finding {
    let others: Vec<_> = others.iter().map(|file| slashed(lint.shown(file))).collect();
    let files = Message::some_of(&others, 2);
    let message = msg!("lint-name-duplicate", "the name also matches {$files}, so Hermes refuses to load it", files);
    let finding = skill.finding(&DUPLICATE, skill.line_of("name"), message).identity(&skill.name);
    let hint = msg!("lint-hint-rename-one", "rename or remove one of them");
    news_when_more(finding, others.len()).hint(hint).data("others", others)
}

/// For a Hermes that settles some clashes: how it lists each `SKILL.md`, and that skill's precedence.
struct Rivals<'a> {
    library: &'a Library,
    by_file: FxHashMap<PathBuf, (Listing, u8)>,
}

impl<'a> Rivals<'a> {
    fn new(lint: &Lint<'a>) -> Option<Self> {
        let library = lint.library;
        let listings = lint.version.resolves_shared_names().then(|| catalog::listings(library, lint.version))?;
        let by_file = library.iter().zip(listings).map(|(it, listing)| (it.file(), (listing, library.precedence(it))));
        Some(Self { library, by_file: by_file.collect() })
    }

    fn is_shadowed(&self, skill: &Skill) -> bool {
        matches!(self.by_file.get(&skill.file()), Some((Listing::Shadowed, _)))
    }

    /// Whether `file`, which has the name of `skill`, keeps it from loading.
    fn blocks(&self, file: &Path, skill: &Skill) -> bool {
        let Some(&(listing, precedence)) = self.by_file.get(&skill.file()) else { return true };
        if let Some((_, theirs)) = self.by_file.get(file) {
            return listing != Listing::ByName && *theirs == precedence;
        }
        let mut later_folders = self.library.create_dir.iter().chain(&self.library.external_dirs);
        skill.external || !later_folders.any(|dir| file.starts_with(dir))
    }
}
