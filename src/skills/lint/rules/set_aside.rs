//! Skills that were moved out of the way, to a folder that Hermes still scans.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::text::slashed;
use crate::finding::{Check, Finding, Impact, Rule};
use crate::job::Outcome;
use crate::messages::{Message, count, msg};
use crate::skills::lint::context::{Lint, LintedSkill, Steps, news_when_more, with_fix};
use crate::skills::lint::copies::set_aside_folder;

static SET_ASIDE: Rule = Rule {
    id: "skill-set-aside",
    impact: Impact::Cost,
    title: "Skills put aside that are still offered",
    why: "The agent may follow a skill that you meant to retire.",
    explanation: "A folder such as `_archive`, `.disabled`, `old` or `deploy.bak` holds skills. Hermes passes over \
                  only `.archive` and a few folders of tools, so these skills are still in every prompt.",
    example: "`mv skills/ops/deploy skills/.disabled/`",
    fix: Some("move them to the archive, which Hermes does not scan"),
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &SET_ASIDE, run: Steps { library: check, ..Steps::NONE } };

fn check(lint: &Lint<'_>, outcome: &mut Outcome) {
    let mut by_folder: BTreeMap<&Path, Vec<&LintedSkill<'_>>> = BTreeMap::new();
    for (number, skill) in lint.skills.iter().enumerate() {
        // A copy is `name-duplicate`.
        let is_copy = lint.copies.original_of.contains_key(&number) || lint.copies.folder_of(&skill.dir).is_some();
        if let Some(folder) = set_aside_folder(skill).filter(|_| skill.is_offered && !is_copy) {
            by_folder.entry(folder).or_default().push(skill);
        }
    }
    outcome.findings.extend(by_folder.into_iter().map(|(folder, skills)| finding(lint, folder, &skills)));
}

fn finding(lint: &Lint<'_>, folder: &Path, skills: &[&LintedSkill<'_>]) -> Finding {
    let names: Vec<_> = skills.iter().map(|skill| skill.name.as_str()).collect();
    let message = msg!(
        "lint-set-aside",
        "Hermes scans this folder too, and still offers {$skills} from it: {$names}",
        skills = count::skills(names.len()),
        names = Message::some_of(&names, 3)
    );
    let folder = lint.shown(folder);
    let hint = msg!("lint-hint-set-aside", "move the folder out of the skills folder, or into its .archive");
    let finding = Finding::new(&SET_ASIDE, slashed(folder), message).path(folder).hint(hint).data("skills", &names);
    let finding = finding.amount(skills.iter().map(|skill| skill.index_bytes() as u64).sum());
    with_fix(news_when_more(finding, names.len()), lint.archive_fix(skills, None))
}
