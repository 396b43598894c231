//! Skills that do not get the slash command of their name.

use rustc_hash::FxHashMap;

use crate::finding::{Check, Impact, Rule, Severity};
use crate::hermes::origin::Origin;
use crate::hermes::slash;
use crate::job::Outcome;
use crate::messages::msg;
use crate::skills::lint::context::{Lint, LintedSkill, Steps};

static TAKEN: Rule = Rule {
    id: "slash-command-taken",
    impact: Impact::Risk,
    title: "Skills that lose their slash command",
    why: "Typing the skill's command runs something else.",
    explanation: "Hermes makes `/name` of each skill's name, in lower case with hyphens. A command of its own wins, and \
                  then the skill whose path sorts first. Before 0.22 it also drops every letter that is not ASCII. The \
                  agent can still load the skill. It is a note where the command that wins only sets how the \
                  screen behaves.",
    example: "A skill is called `status`, or one is `my_notes` and another `my-notes`.",
    for_agent: true,
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &TAKEN, run: Steps { library: check, ..Steps::NONE } };

fn check(lint: &Lint<'_>, outcome: &mut Outcome) {
    let mut owners: FxHashMap<String, &LintedSkill<'_>> = FxHashMap::default();
    for skill in lint.offered_originals() {
        let command = slash::of_skill(&skill.name, lint.version);
        if command.is_empty() {
            continue;
        }
        let owner = *owners.entry(command.clone()).or_insert(skill);
        let message = if slash::is_core(&command, lint.version) {
            // Hermes has made a command of its own of what was its skill.
            if skill.status.origin == Some(Origin::Bundled) || skill.status.left_as_installed {
                continue;
            }
            msg!(
                "lint-command-is-core",
                "/{$command} runs Hermes's own command, and not this skill",
                command = &command
            )
        } else if owner.name != skill.name {
            msg!(
                "lint-command-taken",
                "/{$command} loads the skill {$owner}, and not this one",
                command = &command,
                owner = &owner.name
            )
        } else {
            continue;
        };
        let is_spare = skill.status.is_vendored() && !skill.status.is_in_use() && owner.status.is_vendored();
        let is_slight = is_spare || slash::is_about_the_screen(&command);
        let finding = skill.finding(&TAKEN, skill.line_of("name"), message).data("command", command);
        let finding =
            finding.hint(msg!("lint-hint-command-taken", "rename the skill, or ask the agent for it by name"));
        outcome.findings.push(if is_slight { finding.severity(Severity::Info) } else { finding });
    }
}
