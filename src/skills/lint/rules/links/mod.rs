//! Files that a skill sends the agent to, and that are not there.

mod mend;
mod targets;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use crate::base::read;
use crate::base::text::slashed;
use crate::finding::{Check, Finding, Impact, Review, Rule, Severity};
use crate::job::Outcome;
use crate::messages::msg;
use crate::skills::lint::context::{File, Found, Lint, MOST_PER_FILE, Steps, news_when_more, short_list, with_fix};

pub static BROKEN: Rule = Rule {
    id: "link-broken",
    impact: Impact::Harm,
    title: "Links to files that are not there",
    why: "The agent looks for the file, fails, and has to guess.",
    explanation: "`SKILL.md`, or a page of the skill, links to or names a file of its own that does not exist. A path \
                  such as `scripts/build.sh` counts only where it plainly means the skill's folder and not some \
                  project's. It is a note for a page that `SKILL.md` never names, and for a symlink that leads nowhere, \
                  whose disk may only be unmounted.",
    example: "`See references/ports.md`, and that file was never written.",
    fix: Some("mend the links"),
    review: Some(Review::Skills),
    shown: 3,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> =
    Check { rule: &BROKEN, run: Steps { own_skills_only: true, file: check, library: check_symlinks, ..Steps::NONE } };

fn check(lint: &Lint<'_>, file: &File<'_>, found: &mut Found) {
    if !file.is_skill_file() && !is_page(file) {
        return;
    }
    let (dir, own) = (&file.skill.dir, file.skill.own_files());
    let folder = dir.join(file.path).with_file_name("");
    // The agent asks for a file by its path from the skill's folder, and a person by that from the page.
    let is_there = |target: &str| {
        [dir, &folder]
            .iter()
            .any(|base| base.join(target).exists() || read::broken_link(base, target.as_ref()).is_some())
    };
    let mut seen = FxHashSet::default();
    let mut broken = targets::find(lint, file, own);
    broken.retain(|(_, target)| {
        seen.insert(target.clone()) && !is_there(target) && !targets::is_made_later(file, target)
    });
    broken.truncate(MOST_PER_FILE);
    if file.is_skill_file() {
        found.findings.extend(broken.iter().map(|(at, target)| finding(lint, file, *at, target)));
    } else {
        found.findings.extend(page_finding(lint, file, &broken));
    }
}

/// A template's links are those of what is made from it, and a README is for the skill's repository.
fn is_page(file: &File<'_>) -> bool {
    let is_named = || file.skill.body().contains(&slashed(file.path));
    let is_elsewhere = ["templates", "assets", "examples"].iter().any(|folder| file.path.starts_with(folder));
    file.path.extension().is_some_and(|it| it == "md")
        && (file.path.starts_with("references") || (!is_elsewhere && is_named()))
}

fn finding(lint: &Lint<'_>, file: &File<'_>, at: usize, target: &str) -> Finding {
    let message = msg!("lint-link-broken", "sends the agent to {$target}, which does not exist", target);
    let finding =
        file.finding(&BROKEN, at, target, message).hint(mend::hint(lint, file, target)).data("target", target);
    with_fix(finding, mend::fix(lint, file, &[target]))
}

/// A page has usually lost all its files at once, when its skill was merged into this one.
fn page_finding(lint: &Lint<'_>, file: &File<'_>, broken: &[(usize, String)]) -> Option<Finding> {
    let (at, first) = broken.first()?;
    let targets: Vec<_> = broken.iter().map(|(_, target)| target.as_str()).collect();
    let message = match targets.len() {
        1 => return Some(by_reach(file, finding(lint, file, *at, first))),
        _ => msg!(
            "lint-links-broken",
            "sends the agent to {$targets}, which do not exist",
            targets = short_list(&targets)
        ),
    };
    let finding = file.finding(&BROKEN, *at, first, message).hint(mend::hint(lint, file, first)).data("target", first);
    let finding = with_fix(finding.data("targets", &targets), mend::fix(lint, file, &targets));
    Some(by_reach(file, news_when_more(finding, targets.len())))
}

fn by_reach(page: &File<'_>, finding: Finding) -> Finding {
    let name = page.path.file_name().unwrap_or_default().to_string_lossy();
    if page.skill.body().contains(&*name) { finding } else { finding.severity(Severity::Info).impact(Impact::Minor) }
}

/// Links into one folder that is gone are one finding.
fn check_symlinks(lint: &Lint<'_>, outcome: &mut Outcome) {
    let mut by_place: BTreeMap<PathBuf, Vec<&Path>> = BTreeMap::new();
    for link in &lint.library.dangling {
        let target = link.with_file_name(link.read_link().unwrap_or_default());
        let gone = target.ancestors().take_while(|above| !above.exists()).last().unwrap_or(&target);
        let real = gone.parent().and_then(|parent| parent.canonicalize().ok()).zip(gone.file_name());
        by_place.entry(real.map_or(gone.to_owned(), |(parent, name)| parent.join(name))).or_default().push(link);
    }
    for (gone, links) in by_place {
        let names: Vec<_> = links.iter().map(|link| link.file_name().unwrap_or_default().to_string_lossy()).collect();
        let (Some(link), Some(name)) = (links.first(), names.first()) else { continue };
        let (gone, links) = (gone.display().to_string(), short_list(&names));
        let message = msg!(
            "lint-symlink-broken",
            "{$gone} is not there, so Hermes skips what links to it: {$links}",
            gone = &gone,
            links
        );
        let hint =
            msg!("lint-hint-symlink", "put back or mount {$gone}; if it is gone for good, remove the links", gone);
        let finding = Finding::new(&BROKEN, name.as_ref(), message).severity(Severity::Info).impact(Impact::Minor);
        outcome.findings.push(finding.identity(slashed(lint.shown(link))).path(lint.shown(link)).hint(hint));
    }
}
