//! Groups of skills that say much the same, and which of each to keep.

mod differences;
mod groups;
mod shingles;

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::json;

use self::differences::{adds_something, share_a_template};
use crate::base::shell;
use crate::base::text::{self, excerpt, operand, quote};
use crate::finding::{Check, Finding, Impact, Review, Rule};
use crate::hermes::Home;
use crate::job::Outcome;
use crate::messages::{Message, count, msg};
use crate::skills::lint::context::{Lint, LintedSkill, Steps, news_when_more, with_fix};

pub static OVERLAP: Rule = Rule {
    id: "skills-overlap",
    impact: Impact::Cost,
    title: "Skills that say much the same",
    why: "Each is in every prompt, and a correction reaches only one.",
    explanation: "At least half of one skill's text is also in another, and that text is not a template that many \
                  share. Each is paid for in every prompt, and the agent's fixes reach only one. Move what is worth \
                  keeping into one, and archive the rest.",
    example: "The agent wrote `home-backup` by copying `save-home` and adding a step.",
    fix: Some("archive the ones that add nothing"),
    review: Some(Review::Skills),
    shown: 3,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &OVERLAP, run: Steps { library: check, ..Steps::NONE } };

/// How many skills of a group are spelt out in its message and its hint.
const NAMED: usize = 3;

fn check(lint: &Lint<'_>, outcome: &mut Outcome) {
    // Two of one name are `name-duplicate`, and a skill that is not offered costs nothing.
    let skills = lint.offered_originals();
    let links = groups::link(&skills.iter().map(|skill| skill.body()).collect::<Vec<_>>());
    let confirmed = |(skill, link): (&&LintedSkill<'_>, Option<groups::Link>)| {
        let (link, earlier) = (link?, skills.get(link?.earlier)?);
        (!share_a_template(skill, earlier, link)).then_some(link.earlier)
    };
    let links: Vec<_> = skills.par_iter().zip(links).map(confirmed).collect();

    // Every link leads to an earlier skill, whose group is settled by then.
    let (mut groups, mut group_of) = (vec![Vec::new(); skills.len()], Vec::new());
    for (skill, link) in skills.into_iter().zip(links) {
        let group = link.and_then(|earlier| group_of.get(earlier).copied()).unwrap_or(group_of.len());
        group_of.push(group);
        if let Some(members) = groups.get_mut(group) {
            members.push(skill);
        }
    }
    groups.retain(|members| members.len() > 1);
    groups.sort_by_key(|members| Reverse(members.len()));
    outcome.findings.par_extend(groups.into_par_iter().filter_map(|members| finding(lint, members)));
}

fn is_spare(skill: &LintedSkill<'_>) -> bool {
    skill.status.is_homemade() && !skill.status.is_wanted()
}

/// `None` where none of the group is the user's to archive.
fn finding(lint: &Lint<'_>, mut members: Vec<&LintedSkill<'_>>) -> Option<Finding> {
    // Not the one to keep, which changes with use.
    let identity = members.iter().map(|member| member.name.clone()).min()?;
    members.sort_by_key(|it| (is_spare(it), Reverse((it.status.activity.uses, it.body().len()))));
    let (keep, rest) = members.split_first()?;
    let spare: Vec<_> = rest.iter().copied().filter(|member| is_spare(member)).collect();
    let (share, passages) = shared(spare.first()?.body(), keep.body());

    let (kept, others) = (label(lint, keep), labels(lint, &spare, NAMED));
    let mut message = match spare.len() {
        1 => msg!("lint-overlap-pair", "keep {$kept}; it holds {$share}% of {$others}", kept, share, others),
        _ => msg!("lint-overlap-group", "keep {$kept}; it holds much of {$others}", kept, others),
    };
    if let Some((_, passage)) = passages.first() {
        message =
            msg!("lint-overlap-passage", "{$message}, as in “{$passage}”", message, passage = excerpt(passage, 60));
    }
    let is_whole = !spare.iter().any(|it| adds_something(it, keep));
    let fix = is_whole.then(|| lint.archive_fix(&spare, Some(&keep.name))).flatten();
    let hint = match lint.home {
        Some(home) if fix.is_some() => {
            let commands: Vec<_> =
                spare.iter().take(NAMED).map(|it| archive_command(home, &it.name, &keep.name)).collect();
            Message::text(shell::in_turn(&commands))
        }
        Some(home) => Message::text(merge_command(home, &spare, keep)),
        None => msg!("lint-hint-merge", "merge them"),
    };

    let at = keep.header.body + passages.first().map_or(0, |(at, _)| *at);
    let finding = keep.finding(&OVERLAP, text::line_at(keep.text.as_bytes(), at), message).identity(identity);
    let skills: Vec<_> = members.iter().map(|it| json!({"name": it.name, "uses": it.status.activity.uses})).collect();
    let passages: Vec<_> = passages.iter().map(|(_, passage)| excerpt(passage, 200)).collect();
    let finding = with_fix(finding.amount(spare.iter().map(|it| it.index_bytes() as u64).sum()), fix);
    let finding = news_when_more(finding, members.len()).hint(hint).data("keep", &keep.name);
    Some(finding.data("skills", skills).data("passages", passages))
}

fn label(lint: &Lint<'_>, skill: &LintedSkill<'_>) -> Message {
    // With no records, nothing is known to be unused.
    if lint.home.and_then(|home| home.usage().ok()).is_none_or(|usage| usage.records.is_empty()) {
        return Message::text(&skill.name);
    }
    msg!(
        "lint-skill-with-uses",
        "{$name} ({$uses})",
        name = &skill.name,
        uses = count::uses(skill.status.activity.uses)
    )
}

/// The first `most` of them with their uses, and how many more there are.
pub fn labels(lint: &Lint<'_>, skills: &[&LintedSkill<'_>], most: usize) -> Message {
    let named = Message::list(skills.iter().take(most).map(|skill| label(lint, skill)));
    match skills.len().saturating_sub(most) {
        0 => named,
        rest => msg!("lint-skills-and-more", "{$named} and {$rest} more", named, rest),
    }
}

pub fn merge_command(home: &Home, others: &[&LintedSkill<'_>], keep: &LintedSkill<'_>) -> String {
    let names = Vec::from_iter(others.iter().take(10).map(|skill| operand(&skill.name)));
    home.command(&format!("skill-tidy merge {} --into {}", names.join(" "), operand(&keep.name)))
}

fn archive_command(home: &Home, spare: &str, keep: &str) -> String {
    if spare.starts_with('-') || keep.starts_with('-') {
        return home.command(&format!("curator-ctl archive --absorbed-into={} {}", quote(keep), operand(spare)));
    }
    home.command(&format!("curator-ctl archive {} --absorbed-into {}", quote(spare), quote(keep)))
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
