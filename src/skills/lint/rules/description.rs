//! The description, by which the agent chooses a skill.

use crate::base::secrets;
use crate::base::text::excerpt;
use crate::finding::{Check, Impact, Review, Rule, Severity};
use crate::hermes::index::{DESCRIPTION_LIMIT, LONGEST_DESCRIPTION, description_limit};
use crate::messages::msg;
use crate::skills::lint::context::{Found, Lint, LintedSkill, Steps};
use crate::skills::lint::terms::terms;

static MISSING: Rule = Rule {
    id: "description-missing",
    impact: Impact::Risk,
    title: "Skills without a description",
    why: "A skill is rarely chosen by its name alone.",
    explanation: "The index shows only the skill's name, so the agent has nothing else to choose it by.",
    example: "The frontmatter has `name: deploy` and nothing else.",
    review: Some(Review::Skills),
    ..Rule::USUAL
};

static CUT: Rule = Rule {
    id: "description-cut",
    severity: Severity::Info,
    title: "Descriptions that the index cuts short",
    why: "The agent chooses a skill by the first 57 characters.",
    explanation: "Of a description over 60 characters the agent sees the first 57. It is reported where that cuts off \
                  the only words that say when to use the skill; selecting the rule lists every cut. Past 1,024 \
                  characters it is a warning, since Hermes then refuses the agent's patches.",
    review: Some(Review::Skills),
    example: "`A calm and thorough session that goes through things step by step. Use when a plan needs testing.`",
    shown: 0,
    ..Rule::USUAL
};

pub const CHECK_MISSING: Check<Steps> =
    Check { rule: &MISSING, run: Steps { own_skills_only: true, skill: check_missing, ..Steps::NONE } };
pub const CHECK_CUT: Check<Steps> =
    Check { rule: &CUT, run: Steps { own_skills_only: true, skill: check_cut, ..Steps::NONE } };

/// Ways to say when a skill is for.
const TRIGGERS: [&str; 16] = [
    "use when",
    "use this",
    "use for",
    "use it",
    "use if",
    "use after",
    "use before",
    "used when",
    "when the user",
    "when you",
    "whenever",
    "trigger",
    "触发",
    "当用户",
    "适用",
    "时使用",
];

fn check_missing(_: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    if skill.header.fields.is_object() && skill.header.description().is_none_or(|text| text.is_empty()) {
        let message = msg!("lint-no-description", "the agent sees only its name");
        let hint = msg!("lint-hint-add-description", "add `description:` with what it is for, in 60 characters");
        found.findings.push(skill.finding(&MISSING, skill.line_of("description"), message).hint(hint));
    }
}

/// Whether the words that the agent does see are about the same as the trigger.
fn is_implied(skill: &LintedSkill<'_>, whole: &str, kept: usize, trigger: &str) -> bool {
    let seen = terms(&format!("{} {}", skill.name, whole.chars().take(kept).collect::<String>()));
    let first = terms(trigger.split_inclusive(['.', '。']).next().unwrap_or_default());
    let shared = first.iter().filter(|term| seen.contains(term)).count();
    shared >= 2 || (shared == 1 && first.len() <= 3)
}

fn check_cut(lint: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    let whole = skill.header.description().unwrap_or_default();
    let length = whole.chars().count();
    let limit = lint.home.map_or(DESCRIPTION_LIMIT, description_limit);
    // Three dots follow what is left of it.
    let kept = limit - 3;
    if length <= limit || (!skill.is_offered && length <= LONGEST_DESCRIPTION) {
        return;
    }
    let finding = |message| skill.finding(&CUT, skill.line_of("description"), message);
    let lost = lost_trigger(&whole, kept).filter(|trigger| !is_implied(skill, &whole, kept, trigger));
    if lost.is_none() && length <= LONGEST_DESCRIPTION && !lint.settings.is_selected(&CUT) {
        return;
    }
    let finding = if length > LONGEST_DESCRIPTION {
        finding(msg!(
            "lint-description-too-long",
            "at {$length} characters, Hermes refuses the agent's patches",
            length
        ))
        .severity(Severity::Warning)
    } else if let Some(trigger) = lost {
        let trigger = excerpt(trigger, 60);
        finding(msg!("lint-trigger-cut", "the agent never sees when to use it: “{$trigger}”", trigger))
    } else {
        // Masked before it is cut, since half a secret would not be recognised.
        let start: String = secrets::mask(&whole).chars().take(kept).collect();
        finding(msg!("lint-description-cut", "the agent sees only “{$start}...”", start = excerpt(&start, kept)))
    };
    let finding = match lost {
        Some(_) => finding.impact(Impact::Cost).hint(msg!("lint-hint-trigger-first", "put the trigger first")),
        None => finding.hint(msg!("lint-hint-shorten", "shorten it to 60 characters")),
    };
    found.findings.push(finding.data("chars", length).data("trigger_cut", lost.is_some()));
}

/// The description from where it says when to use the skill, if the index cuts that off.
fn lost_trigger(description: &str, kept: usize) -> Option<&str> {
    let cut = description.char_indices().nth(kept)?.0;
    let lower = description.to_ascii_lowercase();
    let start = TRIGGERS.iter().filter_map(|trigger| lower.find(trigger)).min()?;
    // A trigger that begins in the last few characters is cut before it says anything.
    description.get(start..).filter(|_| start + 16 > cut)
}
