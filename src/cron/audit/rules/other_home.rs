//! Jobs of ours that came along when a home was copied or moved, and still act on the old place.

use crate::base::text::quote;
use crate::cron::When;
use crate::cron::audit::{Audit, about, name};
use crate::cron::wrapper::{self, Fixed};
use crate::finding::{Impact, Rule, Severity};
use crate::hermes::Home;
use crate::hermes::cron::{self, Job};
use crate::job::ROUND;
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "upkeep-other-home",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "Upkeep that acts on another home",
    why: "This home goes unchecked, and the other one is changed.",
    explanation: "The script that `hermes-upkeep schedule` wrote for this job names another home, because this one was \
                  copied or moved. Installing the schedule again writes a script that acts on the home that it is in.",
    example: "A profile was cloned, and its weekly round still checks the original.",
    ..Rule::USUAL
};

pub fn check(audit: &mut Audit<'_>) {
    let home = audit.cx.home;
    for job in audit.active_jobs() {
        let script = job.script(&home.root).and_then(|path| cron::head(&path).ok().flatten()).unwrap_or_default();
        let Some(fixed) = wrapper::fixed(&script) else { continue };
        let Some(run) = wrapper::recognise(&script, audit.cx.job_names) else { continue };
        if fixed.home.canonicalize().ok() != home.root.canonicalize().ok() {
            let message = msg!(
                "cron-other-home",
                "\"{$job}\" acts on {$other}, not on this home",
                job = name(job),
                other = fixed.home.display()
            );
            audit.raise(about(&RULE, job, message).hint_command(reinstall(home, job, run.tool, &fixed)));
        }
    }
}

/// The command that installs the same schedule for this home.
fn reinstall(home: &Home, job: &Job, tool: &str, fixed: &Fixed) -> String {
    let mut command = "hermes-upkeep schedule hermes --install".to_owned();
    if tool != ROUND {
        command += &format!(" --job {tool}");
    }
    if let Some(when) = job.text("schedule.expr").and_then(|text| When::parse(text).ok())
        && when.is_read_alike_by_hermes()
    {
        command += &format!(" --at {}", quote(&when.cron()));
    }
    if let Some(file) = &fixed.config {
        let file = file.strip_prefix(&fixed.home).map_or_else(|_| file.clone(), |inside| home.path(inside));
        command += &format!(" --config {}", quote(&file.to_string_lossy()));
    }
    match fixed.all_profiles && home.profile.is_none() {
        true => format!("{command} --all-profiles --home {}", quote(&home.root.to_string_lossy())),
        false => home.command(&command),
    }
}
