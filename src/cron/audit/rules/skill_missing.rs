//! Skills that a job loads, and that Hermes will not find.

use crate::base::read;
use crate::base::text::{excerpt, operand, quote};
use crate::cron::audit::{Audit, about, fix, name, subject};
use crate::finding::fix::{FixKind, Op};
use crate::finding::{Finding, Fix, Impact, Rule, Severity};
use crate::hermes::bundles::bundle;
use crate::hermes::cron::{self, Job};
use crate::hermes::edit::HermesEdit;
use crate::hermes::{Home, ledger, snapshot};
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "cron-skill-missing",
    severity: Severity::Warning,
    impact: Impact::Harm,
    title: "Cron jobs whose skill is missing",
    why: "Hermes runs the job without those instructions.",
    explanation: "A skill that the job loads is archived, disabled or gone. Hermes runs the job without it.",
    example: "The morning digest loads `news-sources`, which was merged into another skill.",
    fix: Some("give them their skill or the one that took its place, or else do without it"),
    ..Rule::USUAL
};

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
        let summary = msg!("cron-fix-switch-on", "switch {$skill} on", skill = excerpt(&live.name, 60));
        let fix = fix(HermesEdit::switch_on(home, &[&live.name]), summary);
        return Some(Finding { fix, ..about(&RULE, job, message).hint(hint) });
    }
    // A plugin's skills, named `plugin:name`, are not in the home.
    if bundle(home, written).is_some() || (written.contains(':') && !written.contains(['/', '\\'])) {
        return None;
    }
    let last = written.trim_end_matches("/SKILL.md").rsplit(['/', '\\']).next().unwrap_or(written);
    let archives = home.archives().unwrap_or_default();
    if let Some(archive) = archives.iter().find(|it| !it.empty && (it.name == last || it.folder == last)) {
        let message =
            msg!("cron-skill-archived", "\"{$job}\" loads {$skill}, which is archived", job = name(job), skill);
        let summary = msg!("cron-fix-restore", "restore {$skill}", skill = excerpt(&archive.name, 60));
        let fix = relink(home, job, written, last)
            .unwrap_or_else(|| Fix::new(FixKind::Choice, summary, Op::Restore { name: archive.name.clone() }));
        let restore = home.command(&format!("curator-ctl restore {}", operand(&archive.name)));
        return Some(Finding { fix: Some(fix), ..about(&RULE, job, message).hint_command(restore) });
    }
    if !home.library().faults.is_empty() {
        audit.outcome.unreadable.extend(home.library().faults.iter().cloned());
        audit.outcome.unchecked.push(&RULE);
        return None;
    }
    if !home.library().dangling.is_empty() || home.library().lacks_a_folder(&home.root, home.config_or_empty()) {
        let message = msg!(
            "cron-skill-out-of-reach",
            "\"{$job}\" loads {$skill}, which Hermes cannot find while a folder of skills is out of reach",
            job = name(job),
            skill
        );
        let hint = msg!("cron-skill-out-of-reach-hint", "mount the folder, or repair the link to it");
        return Some(about(&RULE, job, message).hint(hint));
    }
    let summary = msg!("cron-fix-drop-skill", "take {$skill} off its list", skill = &skill);
    let drop = HermesEdit::replace_skill(home, job, written, None).filter(|_| !may_be_found(home, job, written));
    let fix = relink(home, job, written, last).or_else(|| fix(drop, summary));
    let message = msg!("cron-skill-gone", "\"{$job}\" loads {$skill}, which does not exist", job = name(job), skill);
    let remove = audit.hermes("edit", job, &format!("--remove-skill={}", quote(written)));
    Some(Finding { fix, ..about(&RULE, job, message).hint_command(remove) })
}

/// Whether the job's last run suggests that Hermes has the skill where we do not look: the run loaded it, or it went
/// well although most of several skills seem to be gone.
fn may_be_found(home: &Home, job: &Job, written: &str) -> bool {
    let output = job.output_folder().map(|folder| home.path(folder)).and_then(|folder| {
        let newest = read::names(&folder).ok()?.into_iter().rfind(|name| name.ends_with(".md"))?;
        read::bytes(&folder.join(newest), read::TEXT_LIMIT).ok()?
    });
    let output = String::from_utf8_lossy(output.as_deref().unwrap_or_default());
    if output.contains(&format!("has invoked the \"{written}\" skill")) {
        return true;
    }
    let skills = job.skills();
    let gone = skills.iter().filter(|name| home.library().iter().all(|live| !live.answers_to(name))).count();
    job.text("last_status") == Some("ok")
        && !output.contains("could not be found")
        && gone > 1
        && gone * 2 > skills.len()
}

/// Gives the job the skill that took in the missing one, or the skills that it had before that merge was rolled back.
fn relink(home: &Home, job: &Job, written: &str, name: &str) -> Option<Fix> {
    let is_live = |name: &String| home.library().iter().any(|skill| skill.answers_to(name));
    let summary = |skills: &[String]| {
        msg!("cron-fix-relink", "have it load {$skills} instead", skills = Message::some_of(skills, 3))
    };
    if let Some(successor) = ledger::successor(home, name).filter(is_live) {
        let edit = HermesEdit::replace_skill(home, job, written, Some(&successor))?;
        return Some(Fix::in_hermes(FixKind::Choice, summary(&[successor]), edit));
    }
    let mut skills = job.skills_in_order();
    skills.retain(|skill| skill != written);
    for snapshot in snapshot::list(&home.root).ok()?.iter().rev() {
        let jobs = cron::read_jobs(&home.path(&snapshot.dir).join(snapshot::CRON_JOBS)).unwrap_or_default();
        let Some(earlier) = jobs.iter().find(|earlier| earlier.text("id") == job.text("id")) else { continue };
        let mut lost = earlier.skills_in_order();
        if lost.iter().any(|skill| skill == written) {
            continue;
        }
        lost.retain(|skill| is_live(skill) && !skills.contains(skill));
        let edit = HermesEdit::skills(home, job, [skills, lost.clone()].concat());
        return fix(edit.filter(|_| !lost.is_empty()), summary(&lost));
    }
    None
}
