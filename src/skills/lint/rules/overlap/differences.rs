//! What each of two overlapping skills has that the other lacks.

use std::path::PathBuf;

use super::groups::Link;
use crate::base::read;
use crate::hermes::tree;
use crate::language::compare::Wording;
use crate::skills::lint::context::LintedSkill;
use crate::skills::lint::terms::terms;

/// Whether all that two skills have in common is how they were made: each has more of its own than they share, in
/// its text or in pages beside it. With a third skill on the template, [`super::groups`] sees that by itself.
pub fn share_a_template(skill: &LintedSkill<'_>, earlier: &LintedSkill<'_>, link: Link) -> bool {
    let outweighs = |beside: [usize; 2]| link.own.iter().zip(beside).all(|(own, beside)| own + beside > link.shared);
    let size = |page: &PathBuf| page.metadata().map_or(0, |it| it.len() as usize);
    // The pages are read only if they are large enough to decide it.
    if outweighs([skill, earlier].map(|skill| pages(skill).map(size).sum())) {
        let [ours, theirs] = [skill, earlier].map(text_of_pages);
        if outweighs([own_lines(&ours, &theirs).len(), own_lines(&theirs, &ours).len()]) {
            return true;
        }
    }
    // With less of their own, it takes descriptions that are about different things.
    let about =
        |skill: &LintedSkill<'_>| terms(&format!("{} {}", skill.name, skill.header.description().unwrap_or_default()));
    let are_unlike = || {
        let (ours, theirs) = (about(skill), about(earlier));
        ours.len().min(theirs.len()) >= 3 && 3 * ours.iter().filter(|term| theirs.contains(term)).count() < ours.len()
    };
    link.own.iter().all(|own| 6 * own > link.shared) && are_unlike()
}

fn pages<'a>(skill: &'a LintedSkill<'_>) -> impl Iterator<Item = &'a PathBuf> {
    skill.support_files().iter().filter(|file| file.extension().is_some_and(|it| it == "md")).take(20)
}

/// The start of each, which is enough to tell two manuals apart.
fn text_of_pages(skill: &LintedSkill<'_>) -> String {
    let mut all = String::new();
    for text in pages(skill).filter_map(|page| read::text(page, read::TEXT_LIMIT).ok()?) {
        all += text.get(..text.floor_char_boundary(100_000)).unwrap_or_default();
    }
    all
}

/// The lines of `text` that are not in `other`, even with a word changed.
fn own_lines(text: &str, other: &str) -> String {
    Wording::of(other).missing_lines(text).join("\n")
}

/// Whether archiving `spare` would take from the agent a file, or more than a line or two, that `kept` lacks.
pub fn adds_something(spare: &LintedSkill<'_>, kept: &LintedSkill<'_>) -> bool {
    let is_in_kept = |file: &String| {
        let size = |skill: &LintedSkill<'_>| skill.dir.join(file).metadata().ok().map(|it| it.len());
        let hash = |skill: &LintedSkill<'_>| tree::hash_file(&skill.dir.join(file)).ok().flatten();
        size(spare) == size(kept) && hash(spare).is_some_and(|ours| Some(ours) == hash(kept))
    };
    !spare.own_files().iter().all(is_in_kept) || own_lines(spare.body(), kept.body()).len() * 8 > spare.body().len()
}
