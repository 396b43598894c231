//! Skills that a job loads, and that Hermes will not find.

use crate::base::read;
use crate::base::text::{excerpt, operand, quote};
use crate::cron::audit::{Audit, about, name, subject};
use crate::finding::{Finding, Impact, Rule, Severity};
use crate::hermes::cron::Job;
use crate::hermes::{Home, yaml};
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "cron-skill-missing",
    severity: Severity::Warning,
    impact: Impact::Harm,
    title: "Cron jobs whose skill is missing",
    why: "Hermes runs the job without those instructions.",
    explanation: "A skill that the job loads is archived, disabled or gone. Hermes runs the job without it.",
    example: "The morning digest loads `news-sources`, which was merged into another skill.",
    ..Rule::USUAL
};

const BUNDLES: &str = "skill-bundles";

pub fn check(audit: &mut Audit<'_>) {
    for job in audit.active_jobs().into_iter().filter(|job| !job.is_no_agent()) {
        for skill in job.skills() {
            if let Some(finding) = fault(audit, job, &skill) {
                audit.raise(finding.identity(format!("{} {skill}", subject(job))).data("skill", &skill));
            }
        }
    }
}

/// `written` is the skill as the job spells it.
fn fault(audit: &mut Audit<'_>, job: &Job, written: &str) -> Option<Finding> {
    let (home, skill) = (audit.cx.home, excerpt(written, 60));
    if let Some(live) = home.library().iter().find(|live| live.answers_to(written)) {
        if !home.config_or_empty().disabled_skills(home.version(), None).contains(&live.name) {
            return None;
        }
        let message =
            msg!("cron-skill-disabled", "\"{$job}\" loads {$skill}, which is disabled", job = name(job), skill);
        let hint = msg!("cron-skill-disabled-hint", "take it out of `skills.disabled` in config.yaml");
        return Some(about(&RULE, job, message).hint(hint));
    }
    // A plugin's skills, named `plugin:name`, are not in the home.
    if is_bundle(home, written) || (written.contains(':') && !written.contains(['/', '\\'])) {
        return None;
    }
    let last = written.trim_end_matches("/SKILL.md").rsplit(['/', '\\']).next().unwrap_or(written);
    let archives = home.archives().unwrap_or_default();
    if let Some(archive) = archives.iter().find(|it| !it.empty && (it.name == last || it.folder == last)) {
        let message =
            msg!("cron-skill-archived", "\"{$job}\" loads {$skill}, which is archived", job = name(job), skill);
        let restore = home.command(&format!("curator-ctl restore {}", operand(&archive.name)));
        return Some(about(&RULE, job, message).hint_command(restore));
    }
    if !home.library().faults.is_empty() {
        audit.outcome.unreadable.extend(home.library().faults.iter().cloned());
        audit.outcome.unchecked.push(&RULE);
        return None;
    }
    let message = msg!("cron-skill-gone", "\"{$job}\" loads {$skill}, which does not exist", job = name(job), skill);
    Some(about(&RULE, job, message).hint_command(audit.hermes(
        "edit",
        job,
        &format!("--remove-skill={}", quote(written)),
    )))
}

/// Whether `name` is that of a bundle of skills, which a job may load as it would one skill.
fn is_bundle(home: &Home, name: &str) -> bool {
    let slug = |name: &str| name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    read::folder(&home.path(BUNDLES)).unwrap_or_default().iter().map(|entry| entry.path()).any(|path| {
        let fields = yaml::read_mapping(&path).unwrap_or_default();
        let named =
            fields.get("name").and_then(|name| name.as_str()).or(path.file_stem().and_then(|stem| stem.to_str()));
        named.is_some_and(|named| slug(named) == slug(name))
    })
}
