//! Skills under a name that something else has too.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::nested;
use crate::base::text::slashed;
use crate::finding::fix::Op;
use crate::finding::{Cause, Check, Finding, Fix, Impact, Rule, Severity};
use crate::hermes::catalog::{self, Listing};
use crate::hermes::library::{Library, Skill};
use crate::job::Outcome;
use crate::messages::{Message, count, msg};
use crate::skills::curator::holds;
use crate::skills::lint::context::{Lint, LintedSkill, Steps, news_when_more, with_fix};
use crate::skills::lint::copies::{adds_nothing, real_path, set_aside_folder};
use crate::skills::lint::remedies::FixKind;

static DUPLICATE: Rule = Rule {
    id: "name-duplicate",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Names that match two things",
    why: "The agent is offered a skill that it cannot load by name.",
    explanation: "A skill's name is also that of another skill, of another skill's folder, or of a stray `<name>.md`. \
                  Hermes still lists it, but refuses to load it by that name. Hermes 0.22 does load it where one of \
                  the two is in an earlier skills folder, or is an identical copy that is less deep; those are not \
                  reported there. A whole folder of copies is one finding.",
    example: "`skills/ops/deploy` was copied to `skills/old/deploy`.",
    fix: Some("move mere copies to where Hermes does not look, and rename the others"),
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &DUPLICATE, run: Steps { library: check, ..Steps::NONE } };

fn check(lint: &Lint<'_>, outcome: &mut Outcome) {
    let nested: FxHashSet<_> = nested::find(lint).into_iter().map(|(inner, _)| &inner.dir).collect();
    let skills: Vec<_> = lint.skills.iter().filter(|skill| !nested.contains(&skill.dir)).collect();
    let (mut claims, rivals) = (claims(lint, &skills), Rivals::new(lint));
    // For each copied folder, the names that it keeps from loading.
    let mut blocked: BTreeMap<PathBuf, Vec<&str>> = BTreeMap::new();
    for skill in skills {
        if !skill.is_offered || rivals.as_ref().is_some_and(|rivals| rivals.is_shadowed(skill)) {
            continue;
        }
        let Some(mut others) = claims.remove(skill.name.as_str()).filter(|files| files.len() > 1) else { continue };
        others.retain(|file| rivals.as_ref().is_none_or(|rivals| rivals.blocks(file, skill)));
        // Two links to one file are one skill to Hermes.
        let mut seen = FxHashSet::from_iter([real_path(skill.file())]);
        others.retain(|file| seen.insert(real_path(file.clone())));
        if others.is_empty() {
            continue;
        }
        let mut outside = 0;
        for file in others.iter().chain([&skill.file()]) {
            match lint.copies.folder_of(file) {
                Some(folder) => blocked.entry(folder.to_owned()).or_default().push(&skill.name),
                None => outside += 1,
            }
        }
        if outside > 1 {
            outcome.findings.push(finding(lint, skill, &others));
        }
    }
    for (folder, copies) in &lint.copies.folders {
        let mut names = blocked.remove(folder).unwrap_or_default();
        names.dedup();
        outcome.findings.extend(copied_folder(lint, folder, copies, &names));
    }
}

/// `names` are those that do not load because of it.
fn copied_folder(lint: &Lint<'_>, folder: &Path, copies: &[usize], names: &[&str]) -> Option<Finding> {
    let (shown, skills) = (slashed(lint.shown(folder)), count::skills(copies.len()));
    let pairs: Vec<_> = copies.iter().filter_map(|&copy| with_original(lint, copy)).collect();
    let is_external = pairs.iter().any(|(copy, _)| copy.external);
    let finding = |message| Finding::new(&DUPLICATE, &shown, message).path(&shown).data("skills", names);
    let finding = if !names.is_empty() {
        let message = msg!(
            "lint-copied-folder",
            "holds copies of other skills, so Hermes refuses to load {$skills} by name: {$names}",
            skills = count::skills(names.len()),
            names = Message::some_of(names, 3)
        );
        news_when_more(finding(message), names.len())
    } else if !is_external && pairs.iter().any(|(copy, _)| copy.is_offered) {
        let message = msg!(
            "lint-copied-folder-harmless",
            "holds copies of {$skills}; once one or its original is edited, Hermes loads neither by name",
            skills
        );
        finding(message).severity(Severity::Info).impact(Impact::Risk)
    } else {
        return None;
    };
    let hint = match is_external {
        true => msg!("lint-hint-external-copies", "take it out of skills.external_dirs, or remove the local copies"),
        false => msg!("lint-hint-move-copies", "move the folder out of the skills folder"),
    };
    let kind = FixKind::safe_if(pairs.iter().all(|(copy, original)| is_spare_copy(copy, original)));
    Some(with_fix(finding.hint(hint), lint.move_copies_fix(&shown, folder, kind)))
}

/// Leaves out what is said of a mere copy in a copied folder, and gives the rest there one cause.
pub fn blame_copied_folders(lint: &Lint<'_>, findings: &mut Vec<Finding>) {
    if lint.copies.folders.is_empty() || !lint.settings.is_on(&DUPLICATE) {
        return;
    }
    let copies = lint.copies.folders.values().flatten().filter_map(|&copy| with_original(lint, copy));
    let same = copies.filter(|(copy, original)| copy.fingerprint == original.fingerprint);
    let originals: FxHashMap<_, _> = same.map(|(copy, original)| (copy.shown_dir, original.shown_dir)).collect();
    let place = |finding: &Finding, path: PathBuf| (finding.rule.id, path, finding.line);
    let places: FxHashSet<_> = findings.iter().filter_map(|it| Some(place(it, it.path.as_ref()?.into()))).collect();
    findings.retain_mut(|finding| {
        let Some(path) = finding.path.as_ref().map(PathBuf::from) else { return true };
        let whole = lint.root.join(&path);
        let Some(folder) = lint.copies.folder_of(&whole) else { return true };
        let in_original = path.ancestors().find_map(|dir| Some(originals.get(dir)?.join(path.strip_prefix(dir).ok()?)));
        if in_original.is_some_and(|path| places.contains(&place(finding, path))) {
            return false;
        }
        let folder = slashed(lint.shown(folder));
        let summary = msg!("lint-cause-copied-folder", "{$folder} holds copies of other skills", folder = &folder);
        finding.cause = Some(Cause { is_part: false, key: format!("copied folder {folder}"), summary: Some(summary) });
        true
    });
}

fn with_original<'a, 'b>(lint: &'a Lint<'b>, copy: usize) -> Option<(&'a LintedSkill<'b>, &'a LintedSkill<'b>)> {
    lint.skills.get(copy).zip(lint.skills.get(*lint.copies.original_of.get(&copy)?))
}

/// Hermes updates a bundled skill in one place only, and we cannot tell which of two that is.
fn is_spare_copy(copy: &LintedSkill<'_>, original: &LintedSkill<'_>) -> bool {
    let is_clearly_the_copy =
        !copy.status.is_vendored() || copy.key.ends_with(&original.key) || set_aside_folder(copy).is_some();
    is_clearly_the_copy && copy.fingerprint == original.fingerprint && adds_nothing(&copy.dir, &original.dir)
}

/// Of two skills of one name, a mere copy goes. If both have text of their own, one gets another name.
fn settle_pair(lint: &Lint<'_>, name: &str) -> Option<Fix> {
    let copies = lint.copies.original_of.keys().filter_map(|&copy| with_original(lint, copy));
    let [(copy, original)] = copies.filter(|(copy, _)| copy.name == name).collect::<Vec<_>>()[..] else { return None };
    let is_spare = is_spare_copy(copy, original);
    if is_spare || set_aside_folder(copy).is_some() || adds_nothing(&copy.dir, &original.dir) {
        return lint.move_copies_fix(name, &copy.dir, FixKind::safe_if(is_spare));
    }
    // Where the folder has a name of its own, that is the natural one.
    let mut pair = [copy, original];
    pair.sort_by_key(|skill| skill.folder == skill.name);
    pair.into_iter().find_map(|skill| rename(lint, skill))
}

fn rename(lint: &Lint<'_>, skill: &LintedSkill<'_>) -> Option<Fix> {
    let (home, holds) = lint.home.zip(lint.holds.as_ref())?;
    let category = skill.category().rsplit('/').next().filter(|it| *it != skill.name).unwrap_or("my");
    let name = if skill.folder == skill.name { format!("{category}-{}", skill.name) } else { skill.folder.clone() };
    let is_taken = lint.skills.iter().any(|other| other.dir != skill.dir && other.answers_to(&name));
    let is_valid = name.len() <= 64 && name.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '_');
    let can_move = !skill.dir.with_file_name(&name).exists()
        && holds::inside(home, skill).next().is_none()
        && holds.tied_to_its_place(skill, |_| false).is_none()
        && !holds.dependents.names_by_path(skill);
    let can_edit = skill.status.check_editable(skill).is_ok() && skill.header.fault.is_none();
    if is_taken || !is_valid || !can_edit || !(can_move || name == skill.folder) {
        return None;
    }
    let dir = skill.shown_dir.to_owned();
    let summary =
        msg!("lint-fix-rename-skill", "rename the one in {$dir} to {$name}", dir = slashed(&dir), name = &name);
    Some(Fix::new(FixKind::Choice, summary, Op::RenameSkill { dir, name }))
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
    let fix = (others.len() == 1).then(|| settle_pair(lint, &skill.name)).flatten();
    with_fix(news_when_more(finding, others.len()).hint(hint).data("others", others), fix)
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
