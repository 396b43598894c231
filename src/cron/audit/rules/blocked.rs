//! Wording for which Hermes refuses to run a job.

use crate::base::read;
use crate::base::text::{excerpt, quote};
use crate::cron::audit::{Audit, about, name, subject};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::cron::Job;
use crate::hermes::library::Skill;
use crate::hermes::{bundles, threat};
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "cron-blocked",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Cron jobs that Hermes blocks for a phrase",
    why: "The job cannot run until the phrase is reworded.",
    explanation: "Before each run, Hermes searches the job's prompt and its skills for four phrases that injected \
                  instructions use, and blocks the run even where the phrase is innocent. In a chat the same skill \
                  loads as usual.",
    example: "A skill says not to tell the user that a deploy is done before it is.",
    ..Rule::USUAL
};

/// Whether this is the error that Hermes records for such a run.
pub fn is_block(error: &str) -> bool {
    error.contains("matches threat pattern")
}

pub fn check(audit: &mut Audit<'_>) {
    let home = audit.cx.home;
    for job in audit.active_jobs().into_iter().filter(|job| !job.is_no_agent()) {
        if let Some((phrase, _)) = job.text("prompt").and_then(threat::cron_block) {
            let message = msg!(
                "cron-prompt-blocked",
                "Hermes blocks \"{$job}\" because its prompt says \"{$phrase}\"",
                job = name(job),
                phrase
            );
            let hint = msg!("cron-prompt-blocked-hint", "ask the agent to reword the job's prompt");
            audit.raise(about(&RULE, job, message).hint(hint));
        }
        for written in job.skills().iter().flat_map(|name| bundles::members(home, name)) {
            let skill = home.library().iter().find(|skill| skill.answers_to(&written));
            if let Some(finding) = skill.and_then(|skill| in_skill(audit, job, skill)) {
                audit.raise(finding);
            }
        }
    }
}

fn in_skill(audit: &Audit<'_>, job: &Job, skill: &Skill) -> Option<Finding> {
    let (home, file) = (audit.cx.home, skill.file());
    if home.config_or_empty().disabled_skills(home.version(), None).contains(&skill.name) {
        return None;
    }
    let (phrase, line) = threat::cron_block(&read::text(&file, read::TEXT_LIMIT).ok()??)?;
    let message = msg!(
        "cron-skill-blocks",
        "Hermes blocks \"{$job}\" because the skill {$skill} says \"{$phrase}\"",
        job = name(job),
        skill = excerpt(&skill.name, 60),
        phrase
    );
    let hint = msg!(
        "cron-skill-blocks-hint",
        "reword line {$line} of {$file}",
        line = line.to_string(),
        file = quote(&file.to_string_lossy()).into_owned()
    );
    let finding = about(&RULE, job, message).identity(format!("{} {}", subject(job), skill.name));
    let finding = finding.path(home.relative(&file)).line(line).cause(format!("cron blocked by {}", skill.name), None);
    Some(finding.data("skill", &skill.name).hint(hint))
}
