//! Long skills: dear each time that they are loaded, and at last too long for Hermes to edit.

use crate::base::error::Result;
use crate::base::time::Time;
use crate::cost::{Audit, amounts};
use crate::finding::{Finding, Impact, Review, Rule, Severity};
use crate::hermes::Home;
use crate::hermes::library::Skill;
use crate::hermes::usage::Activity;
use crate::messages::{Message, msg};
use crate::skills::loads::SkillLoads;
use crate::skills::split::{self, LONG_CHARS, MOST_CHARS, NEAR_LIMIT_CHARS};
use crate::skills::status::SkillStatus;

pub static RULE: Rule = Rule {
    id: "cost-skill-load",
    impact: Impact::Cost,
    title: "Long skills that are loaded often",
    why: "Each load sends the whole of SKILL.md to the model.",
    explanation: "One of your own skills has over 20,000 characters, and its size times its loads is past \
                  `cost.skill_tokens` a week; or it is within a tenth of the 100,000 characters at which Hermes refuses \
                  edits. The fix moves whole sections, word for word, into `references/`.",
    example: "A skill of 99,900 characters is loaded 40 times a week.",
    fix: Some("split them, word for word"),
    review: Some(Review::Skills),
    shown: 3,
    ..Rule::USUAL
};

struct LongSkill<'a> {
    skill: &'a Skill,
    status: SkillStatus,
    chars: usize,
    loads_a_week: f64,
    /// Whether the loads are from recent conversations, and not a mean over the skill's life.
    is_counted: bool,
}

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    let home = audit.cx.home;
    let now = audit.cx.now;
    let span = audit.history().ok().and_then(|history| history.span());
    let loads = SkillLoads::read(home).unwrap_or_default();
    if audit.history().is_err() {
        audit.outcome.unchecked.push(&RULE);
    }
    let mut found = Vec::new();
    for (skill, status) in home.library().iter().zip(SkillStatus::of_all(home)) {
        if skill.text.len() <= LONG_CHARS || skill.text.chars().count() <= LONG_CHARS {
            continue;
        }
        home.origin(skill)?;
        let loads_a_week = match span {
            Some((since, _)) => loads.of(skill).iter().map(|loads| loads.whole.a_week(since, now)).sum(),
            None => average_uses(&status.activity, now),
        };
        if status.is_homemade() {
            let chars = skill.text.chars().count();
            found.push(LongSkill { skill, status, chars, loads_a_week, is_counted: span.is_some() });
        }
    }
    found.sort_by_key(|long| std::cmp::Reverse(long.tokens()));

    let least = audit.cx.settings.cost.skill_tokens;
    for long in found {
        if !(NEAR_LIMIT_CHARS..=MOST_CHARS).contains(&long.chars) {
            audit.raise_from(long.finding(home, long.what_it_costs()), long.tokens(), least);
            continue;
        }
        let near = long.finding(home, long.how_near_the_limit(least));
        let near = near.identity(format!("{} near the limit", long.skill.key)).impact(Impact::Risk);
        let is_used = long.status.activity.uses > 0;
        audit.outcome.findings.push(if is_used { near } else { near.severity(Severity::Info).impact(Impact::Minor) });
    }
    Ok(())
}

impl LongSkill<'_> {
    fn tokens(&self) -> u64 {
        self.tokens_a_week(self.skill.text.len())
    }

    fn tokens_a_week(&self, bytes: usize) -> u64 {
        (amounts::tokens_in(bytes) as f64 * self.loads_a_week) as u64
    }

    fn what_it_costs(&self) -> Message {
        let name = &self.skill.name;
        let chars = self.chars;
        let tokens = amounts::tokens(self.tokens());
        if self.is_counted {
            return msg!(
                "cost-skill-load",
                "{$name} has {$chars} characters and is loaded {$loads} times a week: about {$tokens} tokens",
                name,
                chars,
                loads = self.loads_a_week.round() as u64,
                tokens
            );
        }
        msg!(
            "cost-skill-load-ever",
            "{$name} has {$chars} characters and was loaded {$loads} times since it was made: on average about {$tokens} tokens a week",
            name,
            chars,
            loads = self.status.activity.uses,
            tokens
        )
    }

    fn how_near_the_limit(&self, least_tokens: u64) -> Message {
        let message = msg!(
            "cost-skill-near-limit",
            "{$name} is {$left} characters from the size at which Hermes refuses edits",
            name = &self.skill.name,
            left = MOST_CHARS - self.chars
        );
        if self.tokens() < least_tokens {
            return message;
        }
        let tokens = amounts::tokens(self.tokens());
        message.then(msg!("cost-skill-loads-cost", "its loads cost about {$tokens} tokens a week", tokens))
    }

    fn finding(&self, home: &Home, message: Message) -> Finding {
        let skill = self.skill;
        let finding = Finding::new(&RULE, &skill.name, message)
            .name(&skill.name)
            .identity(&skill.key)
            .path(home.relative(&skill.file()))
            .amount(self.tokens())
            .weekly_tokens(self.tokens())
            .data("chars", self.chars)
            .data("loads_a_week", self.loads_a_week.round() as u64)
            .data("tokens_a_week", self.tokens());
        let after = split::fix::text_after(home, skill, &self.status);
        let mut finding = split::fix::offer(finding, home, skill, &after);
        let saved = after.map_or(0, |text| self.tokens_a_week(skill.text.len().saturating_sub(text.len())));
        if let Some(fix) = finding.fix.as_mut().filter(|_| saved > 0) {
            let tokens = amounts::tokens(saved);
            fix.summary =
                msg!("cost-split-fix", "{$fix}, which saves up to {$tokens} tokens a week", fix = &fix.summary, tokens);
        }
        finding
    }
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
