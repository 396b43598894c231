//! Jobs of ours that came along when a home was copied or moved, and still act on the old place.

use super::{Audit, about};
use crate::base::text::quote;
use crate::finding::{Rule, Severity};
use crate::hermes::cron::{self, Job};
use crate::job::ROUND;
use crate::schedule::{When, wrapper};

pub static OTHER_HOME: Rule = Rule::new(
    "upkeep-other-home",
    Severity::Error,
    "Upkeep that acts on another home",
    "The script that `hermes-upkeep schedule` wrote for this job names another home, because this one was copied or \
     moved. Installing the schedule again writes a script that acts on the home that it is in.",
);

pub fn check(audit: &mut Audit<'_>, job: &Job) {
    let home = audit.cx.home;
    let script = job.script(&home.root).and_then(|path| cron::head(&path).ok().flatten()).unwrap_or_default();
    let (Some(fixed), Some(run)) = (wrapper::fixed(&script), wrapper::run_by(job, home)) else { return };
    if fixed.home.canonicalize().ok() == home.root.canonicalize().ok() {
        return;
    }
    let mut command = "hermes-upkeep schedule hermes --install".to_owned();
    if run.tool != ROUND {
        command += &format!(" --job {}", run.tool);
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
    let hint = match fixed.all_profiles && home.profile.is_none() {
        true => format!("{command} --all-profiles --home {}", quote(&home.root.to_string_lossy())),
        false => home.command(&command),
    };
    audit.raise(about(&OTHER_HOME, job, &format!("acts on {}, not on this home", fixed.home.display())).hint(hint));
}
