//! Skills that do one job in different words.
//!
//! Two skills are alike if what they say of themselves (name, description, tags) has the same rare terms, and their
//! texts bear that out. Lines that both have count for nothing: they are a template, or else `skills-overlap`.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::overlap;
use crate::finding::{Check, Finding, Impact, Review, Rule, Severity};
use crate::hermes::value;
use crate::job::Outcome;
use crate::messages::{count, msg};
use crate::skills::lint::context::{Lint, LintedSkill, Steps};
use crate::skills::lint::terms::{Weights, likeness, own_terms, terms};

pub static SAME_TOPIC: Rule = Rule {
    id: "skills-same-topic",
    severity: Severity::Info,
    impact: Impact::Cost,
    title: "Skills that may be on one topic",
    why: "The agent loads one, and misses what the others have learned.",
    explanation: "Skills of your own have the same rare words, in their names and descriptions and in their texts. \
                  Only a reader can tell whether they do one job, so this is a note, and material for \"clean up \
                  skills\".",
    example: "The agent wrote `blog-publish`, `post-to-blog` and `hugo-blog-release` in three different weeks.",
    review: Some(Review::Skills),
    shown: 3,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &SAME_TOPIC, run: Steps { library: check, ..Steps::NONE } };

/// The least likeness of two skills' heads, of their texts, and of both added up.
const HEADS: f32 = 0.2;
const TEXTS: f32 = 0.12;
const TOGETHER: f32 = 0.55;
/// A term that more heads have is no lead, and each skill is compared with only its nearest few. So work is linear.
const MOST_HOLDERS: usize = 40;
const NEAREST: usize = 8;
/// The texts are compared for so many pairs, those whose heads are most alike.
const MOST_PAIRS: usize = 200;
/// How many texts are read to learn which terms are common, and how many bytes of each text count.
const SAMPLE: usize = 80;
const READ: usize = 4000;

fn check(lint: &Lint<'_>, outcome: &mut Outcome) {
    let skills = lint.offered_originals();
    let mut pairs = alike(&skills);
    pairs.sort_by(|a, b| b.2.total_cmp(&a.2));
    for group in groups(&pairs) {
        outcome
            .findings
            .extend(finding(lint, group.iter().filter_map(|&number| skills.get(number).copied()).collect()));
    }
}

fn head(skill: &LintedSkill<'_>) -> Vec<u64> {
    let tags = ["metadata.hermes.tags", "tags"].map(|key| value::strings(skill.header.get(key)).join(" ")).join(" ");
    let about: String = skill.header.description().unwrap_or_default().chars().take(400).collect();
    terms(&format!("{0} {0} {about} {tags}", skill.name))
}

fn start_of<'a>(skill: &'a LintedSkill<'_>) -> &'a str {
    skill.body().get(..skill.body().floor_char_boundary(READ)).unwrap_or_default()
}

/// Pairs of the owner's skills, by their places in `skills`, with their likeness.
fn alike(skills: &[&LintedSkill<'_>]) -> Vec<(usize, usize, f32)> {
    let heads: Vec<_> = skills.par_iter().map(|skill| head(skill)).collect();
    let weights = Weights::of(&heads);
    let vectors: Vec<_> = heads.par_iter().map(|head| weights.vector(head)).collect();
    let mut holders: FxHashMap<u64, Vec<(usize, f32)>> = FxHashMap::default();
    for (number, (vector, _)) in vectors.iter().zip(skills).enumerate().filter(|(_, (_, it))| it.status.is_homemade()) {
        vector.iter().for_each(|(term, weight)| holders.entry(*term).or_default().push((number, *weight)));
    }
    let nearest = |(number, vector): (usize, &FxHashMap<u64, f32>)| {
        let mut scores: FxHashMap<usize, f32> = FxHashMap::default();
        for (term, weight) in vector {
            let others =
                holders.get(term).filter(|all| all.len() <= MOST_HOLDERS && all.iter().any(|it| it.0 == number));
            for (other, theirs) in others.into_iter().flatten().filter(|(other, _)| *other > number) {
                *scores.entry(*other).or_default() += weight * theirs;
            }
        }
        let mut near: Vec<_> = scores.into_iter().filter(|(_, score)| *score >= HEADS).collect();
        near.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        near.into_iter().take(NEAREST).map(move |(other, score)| (number, other, score))
    };
    let mut candidates: Vec<_> = vectors.par_iter().enumerate().flat_map_iter(nearest).collect();
    candidates.sort_by(|a, b| b.2.total_cmp(&a.2));
    candidates.truncate(MOST_PAIRS);
    if candidates.is_empty() {
        return candidates;
    }

    let sample: Vec<_> =
        skills.par_iter().step_by(skills.len().div_ceil(SAMPLE)).map(|it| terms(start_of(it))).collect();
    let weights = Weights::of(&sample);
    let confirmed = |(first, second, heads): (usize, usize, f32)| {
        let (a, b) = (skills.get(first)?, skills.get(second)?);
        if are_parted_on_purpose(a, b) {
            return None;
        }
        let [terms_a, terms_b] = own_terms([start_of(a), start_of(b)]);
        let texts = likeness(&weights.vector(&terms_a), &weights.vector(&terms_b));
        let are_two_tools = has_own_subject(a, &terms_a, &terms_b) && has_own_subject(b, &terms_b, &terms_a);
        let has_text = terms_a.len().min(terms_b.len()) >= 8;
        (has_text && !are_two_tools && texts >= TEXTS && heads + texts >= TOGETHER).then_some((
            first,
            second,
            heads + texts,
        ))
    };
    candidates.into_par_iter().filter_map(confirmed).collect()
}

/// One is inside the other, or each tells the agent of the other.
fn are_parted_on_purpose(a: &LintedSkill<'_>, b: &LintedSkill<'_>) -> bool {
    a.dir.starts_with(&b.dir) || b.dir.starts_with(&a.dir) || (a.text.contains(&b.name) && b.text.contains(&a.name))
}

/// Whether a word of the skill's name runs through its text, and hardly occurs in the other's: `obsidian`, `codex`.
fn has_own_subject(skill: &LintedSkill<'_>, own: &[u64], other: &[u64]) -> bool {
    let count = |text: &[u64], term: &u64| text.iter().filter(|it| *it == term).count();
    terms(&skill.name).iter().any(|term| count(own, term) >= 5 * count(other, term).max(1))
}

/// Joins two groups where at least half of the pairs between them are alike, so that no chain leads from one topic
/// to another. `pairs` has the most alike first.
fn groups(pairs: &[(usize, usize, f32)]) -> Vec<Vec<usize>> {
    let is_alike: FxHashSet<_> = pairs.iter().flat_map(|&(a, b, _)| [(a, b), (b, a)]).collect();
    let mut group_of: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for &(a, b, _) in pairs {
        let [first, second] = [a, b].map(|skill| group_of.get(&skill).cloned().unwrap_or_else(|| vec![skill]));
        let links = first.iter().flat_map(|a| second.iter().filter(|b| is_alike.contains(&(*a, **b))));
        if first != second && 2 * links.count() >= first.len() * second.len() {
            let joined = [first, second].concat();
            group_of.extend(joined.iter().map(|&skill| (skill, joined.clone())));
        }
    }
    let mut groups: Vec<_> = group_of.into_values().collect();
    groups.sort_by_key(|group| (Reverse(group.len()), group.first().copied()));
    groups.dedup();
    groups
}

fn finding(lint: &Lint<'_>, mut members: Vec<&LintedSkill<'_>>) -> Option<Finding> {
    let identity = members.iter().map(|member| member.name.clone()).min()?;
    members.sort_by_key(|it| Reverse((it.status.is_wanted(), it.status.activity.uses, it.body().len())));
    let (keep, rest) = members.split_first()?;
    let bytes: usize = rest.iter().map(|member| member.index_bytes()).sum();
    let message = msg!(
        "lint-same-topic",
        "{$skills} use many of the same words, and may do one job: {$names}",
        skills = count::skills(members.len()),
        names = overlap::labels(lint, &members, 4)
    );
    let hint = msg!("lint-hint-same-topic", "if they do, merge them into {$keep}", keep = &keep.name);
    let finding = keep.finding(&SAME_TOPIC, 1, message).identity(identity).hint(hint).amount(bytes as u64);
    let skills = members.iter().map(|skill| Member {
        name: &skill.name,
        uses: skill.status.activity.uses,
        index_bytes: skill.index_bytes(),
        bytes: skill.text.len(),
    });
    Some(finding.data("keep", &keep.name).data("skills", Vec::from_iter(skills)))
}

#[derive(Serialize)]
struct Member<'a> {
    name: &'a str,
    uses: u64,
    index_bytes: usize,
    bytes: usize,
}
