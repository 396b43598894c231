//! Long skills: dear each time that they are loaded, and at last too long for Hermes to edit.

use crate::base::error::Result;
use crate::base::time::Time;
use crate::cost::{Audit, amounts};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::library::Skill;
use crate::hermes::usage::Activity;
use crate::messages::{Message, msg};
use crate::skills::loads::SkillLoads;
use crate::skills::status::SkillStatus;

pub static RULE: Rule = Rule {
    id: "cost-skill-load",
    impact: Impact::Cost,
    title: "Long skills that are loaded often",
    why: "Each load sends the whole of SKILL.md to the model.",
    explanation: "One of your own skills has over 20,000 characters, and its size times its loads is past \
                  `cost.skill_tokens` a week; or it is within a tenth of the 100,000 characters at which Hermes refuses \
                  edits. Have the agent move the parts that are seldom needed into `references/`.",
    example: "A skill of 99,900 characters is loaded 40 times a week.",
    shown: 3,
    ..Rule::USUAL
};

const LONG_CHARS: usize = 20_000;
const NEAR_LIMIT_CHARS: usize = 90_000;
/// Past this, `skill-too-large` speaks.
const LIMIT_CHARS: usize = 100_000;

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    let (cx, home) = (audit.cx, audit.cx.home);
    let (span, loads) = (audit.history().ok().and_then(|it| it.span()), SkillLoads::read(home).unwrap_or_default());
    if audit.history().is_err() {
        audit.outcome.unchecked.push(&RULE);
    }
    let mut found = Vec::new();
    for (skill, status) in home.library().iter().zip(SkillStatus::of_all(home)) {
        if skill.text.len() <= LONG_CHARS || skill.text.chars().count() <= LONG_CHARS {
            continue;
        }
        home.origin(skill)?;
        if !status.is_homemade() {
            continue;
        }
        let (chars, activity) = (skill.text.chars().count(), status.activity);
        let loads_a_week = match span {
            Some((since, _)) => loads.of(skill).iter().map(|loads| loads.whole.a_week(since, cx.now)).sum(),
            None => average_uses(&activity, cx.now),
        };
        let tokens = (amounts::tokens_in(skill.text.len()) as f64 * loads_a_week) as u64;
        found.push((skill, chars, activity.uses > 0, loads_a_week.round() as u64, tokens));
    }
    found.sort_by_key(|(.., tokens)| std::cmp::Reverse(*tokens));

    for (skill, chars, is_used, loads, tokens) in found {
        let name = &skill.name;
        let dear = msg!(
            "cost-skill-load",
            "{$name} has {$chars} characters and is loaded {$loads} times a week: about {$tokens} tokens",
            name,
            chars,
            loads,
            tokens = amounts::tokens(tokens)
        );
        let finding = |message| {
            finding(audit, skill, message)
                .amount(tokens)
                .data("chars", chars)
                .data("loads_a_week", loads)
                .data("tokens_a_week", tokens)
        };
        if !(NEAR_LIMIT_CHARS..=LIMIT_CHARS).contains(&chars) {
            audit.raise_from(finding(dear), tokens, cx.settings.cost.skill_tokens);
            continue;
        }
        let left = LIMIT_CHARS - chars;
        let mut message = msg!(
            "cost-skill-near-limit",
            "{$name} is {$left} characters from the size at which Hermes refuses edits",
            name,
            left
        );
        if tokens >= cx.settings.cost.skill_tokens {
            message = message.then(msg!(
                "cost-skill-loads-cost",
                "its loads cost about {$tokens} tokens a week",
                tokens = amounts::tokens(tokens)
            ));
        }
        let near = finding(message).identity(format!("{} near the limit", skill.key)).impact(Impact::Risk);
        audit.outcome.findings.push(if is_used { near } else { near.severity(Severity::Info).impact(Impact::Minor) });
    }
    Ok(())
}

fn finding(audit: &Audit<'_>, skill: &Skill, message: Message) -> Finding {
    let hint = msg!("cost-skill-load-hint", "ask the agent to move its seldom needed parts into references/");
    Finding::new(&RULE, &skill.name, message)
        .name(&skill.name)
        .identity(&skill.key)
        .path(audit.cx.home.relative(&skill.file()))
        .hint(hint)
}

/// Its uses a week since it was made, if it is still in use.
fn average_uses(activity: &Activity, now: Time) -> f64 {
    match activity.created.zip(activity.last_active) {
        Some((created, last)) if (now - last).num_days() <= 14 => {
            activity.uses as f64 * 7.0 / (now - created).num_days().max(7) as f64
        }
        _ => 0.0,
    }
}
