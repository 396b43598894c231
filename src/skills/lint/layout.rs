//! Where skills sit: under a name that something else has, inside themselves, or outside the home.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Lint, Subject, counting, links};
use crate::base::text::{quote, slashed, some_of};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::catalog::{self, Listing};
use crate::hermes::ledger;
use crate::hermes::library::{Library, Skill};

pub static NAME_DUPLICATE: Rule = Rule::new(
    "name-duplicate",
    Severity::Error,
    "Names that match two things",
    "A skill's name is also that of another skill, of another skill's folder, or of a stray `<name>.md`. Hermes \
     still lists it, but refuses to load it by that name. Hermes 0.22 does load it where one of the two is in an \
     earlier skills folder, or is an identical copy that is less deep; those are not reported there.",
);

pub static NESTED: Rule = Rule::new(
    "skill-nested",
    Severity::Error,
    "Skills copied inside themselves",
    "A skill holds a second skill of its own name, as a faulty rollback or `cp -r` leaves. Hermes lists both and \
     loads neither by name. A sub-skill with a name of its own is left alone.",
);

pub static OUTSIDE_TRUSTED: Rule = Rule::new(
    "outside-trusted",
    Severity::Warning,
    "Skills that resolve outside the skills folders",
    "Through a symlink, `SKILL.md` is outside `skills/` and `skills.external_dirs`. Hermes loads it with a security \
     warning in its log, and whoever can write there can instruct the agent.",
)
.shown(3);

pub fn check(lint: &Lint<'_>, findings: &mut Vec<Finding>) {
    let by_dir: FxHashMap<&Path, &Skill> = lint.library.iter().map(|skill| (skill.dir.as_path(), skill)).collect();
    let mut distinct = Vec::new();
    for subject in &lint.subjects {
        let skill = subject.skill;
        let mut above = skill.dir.ancestors().skip(1).filter_map(|dir| by_dir.get(dir));
        match above.find(|outer| outer.name == skill.name && resolved(outer) != resolved(skill)) {
            Some(outer) => findings.push(nested(lint, subject, outer)),
            None => distinct.push(subject),
        }
        findings.extend(outside(lint, subject));
    }
    findings.extend(duplicates(lint, &distinct));
    findings.extend(lint.library.dangling.iter().map(|link| dangling(lint, link)));
}

fn resolved(skill: &Skill) -> PathBuf {
    skill.file().canonicalize().unwrap_or_else(|_| skill.file())
}

fn word(path: &Path) -> String {
    quote(&path.to_string_lossy()).into_owned()
}

fn nested(lint: &Lint<'_>, inner: &Subject<'_>, outer: &Skill) -> Finding {
    let is_same = inner.skill.text == outer.text;
    let is_from_rollback =
        ledger::misplaced_copy(&outer.key).is_some_and(|inside| outer.dir.join(inside) == inner.skill.dir);
    let hint = match lint.home {
        Some(home) if (is_same || is_from_rollback) && !outer.external => home.command("curator-ctl repair"),
        _ => format!("keep one: diff -r {} {}", word(&outer.dir), word(&inner.skill.dir)),
    };
    if lint.version.resolves_shared_names() && inner.skill.fingerprint == outer.fingerprint {
        let message = "is a copy of the skill around it; once either is edited, Hermes loads neither by name";
        return inner.finding(&NESTED, 1, message).severity(Severity::Info).hint(hint).data("identical", true);
    }
    let kind = if is_same { "a copy" } else { "another version" };
    let message = format!("is {kind} of the skill around it, so Hermes loads neither by name");
    inner.finding(&NESTED, 1, message).hint(hint).data("identical", is_same)
}

fn duplicates(lint: &Lint<'_>, subjects: &[&Subject<'_>]) -> Vec<Finding> {
    let mut claims: BTreeMap<&str, Vec<PathBuf>> = BTreeMap::new();
    for skill in subjects.iter().map(|subject| subject.skill) {
        claims.entry(&skill.name).or_default().push(skill.file());
        if skill.folder != skill.name {
            claims.entry(&skill.folder).or_default().push(skill.file());
        }
    }
    for file in &lint.library.loose_files {
        let claim = file.file_stem().and_then(|stem| claims.get_mut(stem.to_str()?));
        claim.into_iter().for_each(|files| files.push(file.clone()));
    }
    let rivals = Rivals::new(lint);
    let clash = |subject: &&Subject<'_>| {
        if rivals.as_ref().is_some_and(|rivals| rivals.is_shadowed(subject.skill)) {
            return None;
        }
        let mut others = claims.remove(subject.skill.name.as_str()).filter(|files| files.len() > 1)?;
        others.retain(|file| rivals.as_ref().is_none_or(|rivals| rivals.blocks(file, subject.skill)));
        // Two links to one file are one skill to Hermes.
        let mut seen = FxHashSet::from_iter([resolved(subject.skill)]);
        others.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
        let others: Vec<_> = others.iter().map(|file| slashed(lint.shown(file))).collect();
        others.first()?;
        let message = format!("the name also matches {}, so Hermes refuses to load it", some_of(&others, 2));
        let finding = subject.finding(&NAME_DUPLICATE, subject.line_of("name"), message).identity(&subject.skill.name);
        Some(counting(finding, others.len()).hint("rename or remove one of them").data("others", others))
    };
    subjects.iter().filter(|subject| subject.offered).filter_map(clash).collect()
}

/// For a Hermes that settles some clashes: how it lists each `SKILL.md`, and that skill's precedence.
struct Rivals<'a> {
    library: &'a Library,
    by_file: FxHashMap<PathBuf, (Listing, u8)>,
}

impl<'a> Rivals<'a> {
    fn new(lint: &Lint<'a>) -> Option<Self> {
        let library = lint.library;
        let listings = lint.version.resolves_shared_names().then(|| catalog::listings(library, &lint.version))?;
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

fn outside(lint: &Lint<'_>, subject: &Subject<'_>) -> Option<Finding> {
    let file = Some(subject.skill).filter(|skill| skill.linked)?.file().canonicalize().ok()?;
    let dir = file.parent().filter(|dir| !lint.trusted.iter().any(|trusted| dir.starts_with(trusted)))?;
    let message = format!("resolves to {}, so Hermes loads it with a security warning", dir.display());
    let finding = subject.finding(&OUTSIDE_TRUSTED, 1, message).data("target", dir.to_string_lossy());
    let finding = finding.identity(format!("{}\0{}", subject.identity(), dir.display()));
    Some(finding.hint("if you trust that folder, add it to skills.external_dirs; else remove the link"))
}

fn dangling(lint: &Lint<'_>, link: &Path) -> Finding {
    let target = link.read_link().unwrap_or_default();
    let message = format!("is a link to {}, which is gone, so Hermes skips it", target.display());
    let finding = Finding::new(&links::BROKEN, link.file_name().unwrap_or_default().to_string_lossy(), message);
    finding.identity(slashed(lint.shown(link))).path(lint.shown(link)).hint(format!("rm {}", word(link)))
}
