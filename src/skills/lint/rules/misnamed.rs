//! Files that are meant as skills, under a name that Hermes does not look for.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::base::read;
use crate::base::text::slashed;
use crate::finding::fix::Op;
use crate::finding::{Check, Finding, Impact, Rule, Severity};
use crate::hermes::Home;
use crate::hermes::library::{FOLDER, SKILL_FILE, Skill};
use crate::job::Outcome;
use crate::messages::msg;
use crate::skills::lint::context::{Lint, Steps, with_fix};
use crate::skills::lint::copies::means_set_aside;
use crate::skills::lint::remedies::{FixKind, skill_fix};

static MISNAMED: Rule = Rule {
    id: "skill-file-misnamed",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Skills that Hermes does not find",
    why: "The agent is never told that such a skill exists.",
    explanation: "Hermes lists only a file that is called exactly `SKILL.md`, in a folder of its own. It passes over \
                  `skill.md`, `SKILLS.md`, `SKILL.md.txt` and `deploy.md`.",
    example: "`skills/ops/deploy/skill.md`",
    fix: Some("rename the files to SKILL.md"),
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &MISNAMED, run: Steps { library: check, ..Steps::NONE } };

fn check(lint: &Lint<'_>, outcome: &mut Outcome) {
    let dirs: FxHashSet<_> = lint.library.iter().map(|skill| skill.dir.as_path()).collect();
    let categories: FxHashSet<_> = dirs.iter().filter_map(|dir| dir.parent()).collect();
    let mut places = FxHashSet::default();
    let mut names = FxHashSet::default();
    for file in lint.library.misnamed.iter().chain(&lint.library.loose_files) {
        let Some(folder) = file.parent().filter(|folder| !folder.ancestors().any(|above| dirs.contains(above))) else {
            continue;
        };
        let is_near_miss = lint.library.misnamed.contains(file);
        let is_put_aside = lint.shown(folder).iter().any(|part| means_set_aside(&part.to_string_lossy()));
        if is_put_aside || !(is_near_miss || categories.contains(folder) || lint.shown(folder) == Path::new(FOLDER)) {
            continue;
        }
        let dir = if is_near_miss { folder.to_owned() } else { file.with_extension("") };
        let Ok(Some(bytes)) = read::bytes(file, read::TEXT_LIMIT) else { continue };
        let skill = Skill::new(folder, &dir, Ok(bytes));
        // Without a name and a description, `skills.md` is a list of them and `deploy.md` is a note.
        let has_header = skill.frontmatter.get("name").is_string() && skill.frontmatter.description().is_some();
        let is_meant = if is_near_miss {
            has_header || file.file_name().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_FILE))
        } else {
            has_header && skill.name == skill.folder && !lint.by_name.contains_key(skill.name.as_str())
        };
        // A `SKILL.md` in a folder of categories would make all of it one skill.
        if is_meant && !categories.contains(dir.as_path()) && places.insert(dir) {
            let is_taken = lint.by_name.contains_key(skill.name.as_str()) || !names.insert(skill.name.clone());
            outcome.findings.push(finding(lint, file, &skill, is_taken));
        }
    }
}

fn finding(lint: &Lint<'_>, file: &Path, skill: &Skill, is_taken: bool) -> Finding {
    let from = lint.shown(file);
    let to = lint.shown(&skill.dir).join(SKILL_FILE);
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let message =
        msg!("lint-misnamed", "its file is called {$name}, not SKILL.md, so Hermes never lists it", name = &*name);
    let summary = msg!("lint-fix-rename", "rename it to {$to}", to = slashed(&to));
    let finding =
        Finding::new(&MISNAMED, &skill.name, message).identity(slashed(from)).path(from).hint(summary.clone());
    if is_taken {
        // Another skill does its work, and renaming this one would keep both from loading.
        return finding
            .severity(Severity::Info)
            .impact(Impact::Minor)
            .hint(msg!("lint-hint-misnamed-twin", "another skill has its name; keep one"));
    }
    // Where the disk ignores case, the new name counts as taken.
    let is_ours = |home: &&Home| {
        let real_home = home.path(FOLDER).canonicalize().unwrap_or_default();
        from.starts_with(FOLDER)
            && file.canonicalize().is_ok_and(|it| it.starts_with(real_home))
            && !skill.file().exists()
    };
    let edit = Op::RenameFile { skill: skill.name.clone(), from: from.to_owned(), to };
    // Under any other name, the owner may have put it out of use on purpose.
    let kind = FixKind::safe_if(name.eq_ignore_ascii_case(SKILL_FILE));
    with_fix(finding, lint.home.filter(is_ours).map(|home| skill_fix(home, &skill.name, edit, summary, kind)))
}
