//! Frontmatter that ends past the part of the file that Hermes's list of skills reads.

use crate::finding::{Check, Impact, Rule};
use crate::hermes::frontmatter::Frontmatter;
use crate::messages::msg;
use crate::skills::lint::context::{Found, Lint, LintedSkill, Steps};

static TOO_LONG: Rule = Rule {
    id: "frontmatter-too-long",
    impact: Impact::Risk,
    title: "Frontmatter too long for the list of skills",
    why: "The agent's list of skills shows it with no description.",
    explanation: "The `skills_list` tool reads the first 4,000 characters of `SKILL.md`. Where the frontmatter is not \
                  closed by then, it lists the skill by its folder's name, described as `---`, on every platform. The \
                  index in the prompt is not affected.",
    example: "The frontmatter lists a hundred tools, each with a sentence.",
    for_agent: true,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> =
    Check { rule: &TOO_LONG, run: Steps { own_skills_only: true, skill: check, ..Steps::NONE } };

const READ: usize = 4000;

fn check(_: &Lint<'_>, skill: &LintedSkill<'_>, found: &mut Found) {
    if skill.header.body <= READ || Frontmatter::parse(&skill.text.chars().take(READ).collect::<String>()).body > 0 {
        return;
    }
    let length = skill.text.get(..skill.header.body).unwrap_or_default().chars().count();
    let message = msg!(
        "lint-frontmatter-long",
        "its frontmatter has {$length} characters and `skills_list` reads 4,000, so it is listed with no description",
        length
    );
    let hint = msg!("lint-hint-frontmatter-long", "move the long fields below the frontmatter");
    found.findings.push(skill.finding(&TOO_LONG, 1, message).hint(hint));
}
