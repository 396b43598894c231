//! Groups of skills that say much the same, and which of each to keep.

mod groups;
mod shingles;

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::json;

use super::{Lint, Subject, counting};
use crate::base::text::{self, count, excerpt, operand, quote, some_of};
use crate::finding::{Finding, Rule, Severity};

pub static OVERLAP: Rule = Rule::new(
    "skills-overlap",
    Severity::Warning,
    "Skills that say much the same",
    "At least half of one skill's text is also in another, and that text is not a template that many share. Each \
     is paid for in every prompt, and the agent's fixes reach only one. Move what is worth keeping into one, and \
     archive the rest.",
)
.shown(3);

/// How many skills of a group are spelt out in its message and its hint.
const NAMED: usize = 3;

pub fn check(lint: &Lint<'_>) -> Vec<Finding> {
    // Two of one name are `name-duplicate`, and a skill that is not offered costs nothing.
    let mut names = FxHashSet::default();
    let subjects: Vec<_> = lint.subjects.iter().filter(|it| it.offered && names.insert(&it.skill.name)).collect();
    let links = groups::link(&subjects.iter().map(|subject| body(subject)).collect::<Vec<_>>());

    // Every link leads to an earlier skill, whose group is settled by then.
    let (mut groups, mut group_of) = (vec![Vec::new(); subjects.len()], Vec::new());
    for (subject, link) in subjects.into_iter().zip(links) {
        let group = link.and_then(|earlier| group_of.get(earlier).copied()).unwrap_or(group_of.len());
        group_of.push(group);
        groups.get_mut(group).into_iter().for_each(|members| members.push(subject));
    }
    groups.retain(|members| members.len() > 1);
    groups.sort_by_key(|members| Reverse(members.len()));
    groups.into_par_iter().filter_map(|members| finding(lint, members)).collect()
}

fn body<'a>(subject: &Subject<'a>) -> &'a str {
    subject.skill.text.get(subject.skill.frontmatter.body..).unwrap_or_default()
}

fn is_spare(subject: &Subject<'_>) -> bool {
    subject.standing.is_homemade() && !subject.standing.is_wanted()
}

/// `None` where none of the group is the user's to archive.
fn finding(lint: &Lint<'_>, mut members: Vec<&Subject<'_>>) -> Option<Finding> {
    // Not the one to keep, which changes with use.
    let identity = members.iter().map(|member| &member.skill.name).min()?;
    members.sort_by_key(|it| (is_spare(it), Reverse((it.standing.activity.uses, body(it).len()))));
    let (keep, rest) = members.split_first()?;
    let spare: Vec<_> = rest.iter().filter(|member| is_spare(member)).collect();
    let (share, passages) = shared(body(spare.first()?), body(keep));

    let label = |member: &Subject<'_>| match lint.home {
        Some(_) => format!("{} ({})", member.skill.name, count(member.standing.activity.uses, "use")),
        None => member.skill.name.clone(),
    };
    let others = some_of(&spare.iter().map(|member| label(member)).collect::<Vec<_>>(), NAMED);
    let example = passages.first().map(|(_, passage)| format!(", as in “{}”", excerpt(passage, 60)));
    let extent = if spare.len() == 1 { format!("{share}% of") } else { "much of".to_owned() };
    let message = format!("keep {}; it holds {extent} {others}{}", label(keep), example.unwrap_or_default());
    let hint = lint.home.map_or("merge them".to_owned(), |home| {
        let archive = |member: &&&Subject<'_>| {
            let (spare, keep) = (&member.skill.name, &keep.skill.name);
            home.command(&match spare.starts_with('-') || keep.starts_with('-') {
                true => format!("curator-ctl archive --absorbed-into={} {}", quote(keep), operand(spare)),
                false => format!("curator-ctl archive {} --absorbed-into {}", quote(spare), quote(keep)),
            })
        };
        spare.iter().take(NAMED).map(archive).collect::<Vec<_>>().join(" && ")
    });

    let at = keep.skill.frontmatter.body + passages.first().map_or(0, |(at, _)| *at);
    let finding = keep.finding(&OVERLAP, text::line_at(keep.skill.text.as_bytes(), at), message).identity(identity);
    let skills = members.iter().map(|it| json!({"name": it.skill.name, "uses": it.standing.activity.uses}));
    let passages = passages.iter().map(|(_, passage)| excerpt(passage, 200));
    let finding = counting(finding, members.len()).hint(hint).data("keep", keep.skill.name.as_str());
    Some(finding.data("skills", skills.collect::<Vec<_>>()).data("passages", passages.collect::<Vec<_>>()))
}

/// The percentage of `spare` that is in `kept`, and the longest such passages with their offsets there.
fn shared<'a>(spare: &str, kept: &'a str) -> (usize, Vec<(usize, &'a str)>) {
    let (mut in_spare, mut samples) = (FxHashSet::default(), Vec::new());
    shingles::sample(spare, |sample, _| _ = in_spare.insert(sample));
    shingles::sample(kept, |sample, at| samples.push((sample, at)));
    let runs = samples.split(|(sample, _)| !in_spare.contains(sample));
    let mut spans: Vec<_> = runs.filter_map(|run| Some(run.first()?.1..run.last()?.1)).collect();
    spans.sort_by_key(|span| Reverse(span.len()));
    let passages = spans.into_iter().take(3).filter_map(|span| {
        // From the start of the line, so that a secret is not parted from what marks it as one.
        let start = kept.get(..kept.floor_char_boundary(span.start))?.rfind('\n').map_or(0, |at| at + 1);
        let end = kept.ceil_char_boundary(span.end);
        Some((start, kept.get(start..kept.get(end..)?.find('\n').map_or(kept.len(), |at| end + at))?))
    });
    let both: FxHashSet<_> = samples.iter().filter(|(sample, _)| in_spare.contains(sample)).map(|it| it.0).collect();
    (100 * both.len() / in_spare.len().max(1), passages.collect())
}
