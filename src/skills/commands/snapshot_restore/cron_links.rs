//! When skills are merged, Hermes points cron jobs to the new one. Restoring the skills must point them back.

use crate::base::text::excerpt;
use crate::change::Plan;
use crate::hermes::edit::HermesEdit;
use crate::hermes::snapshot::{CRON_JOBS, Snapshot};
use crate::hermes::{Home, cron};
use crate::messages::{Message, msg};
use crate::skills::commands::records::Followed;

/// Gives a line for each job that is affected.
pub(super) fn relink(home: &Home, snapshot: &Snapshot, skills: &Followed, plan: &mut Plan) -> Vec<Message> {
    let Followed { back, gone: leaving } = skills;
    let saved = cron::read_jobs(&home.path(&snapshot.dir).join(CRON_JOBS)).unwrap_or_default();
    let last_part = |written: &String| written.rsplit('/').next().unwrap_or_default().to_owned();
    let mut lines = Vec::new();
    for job in home.cron_jobs().unwrap_or_default() {
        let earlier = saved.iter().find(|earlier| earlier.text("id") == job.text("id"));
        let (gone, mut skills): (Vec<_>, Vec<_>) =
            job.skills_in_order().into_iter().partition(|skill| leaving.contains(&last_part(skill)));
        let mut returning = earlier.map(cron::Job::skills_in_order).unwrap_or_default();
        returning.retain(|skill| !skills.contains(skill) && (!gone.is_empty() || back.contains(&last_part(skill))));
        returning.retain(|skill| !gone.contains(skill));
        skills.extend_from_slice(&returning);

        let name = excerpt(job.label(), 40);
        if let Some(edit) = HermesEdit::skills(home, job, skills).filter(|_| !returning.is_empty()) {
            let skills = Message::some_of(&returning, 5);
            lines.push(msg!("commands-job-relinked", "the cron job \"{$name}\" loads {$skills} again", name, skills));
            plan.ask_hermes(edit);
        } else if !gone.is_empty() {
            let skills = Message::some_of(&gone, 5);
            lines.push(msg!("commands-job-loses", "the cron job \"{$name}\" is left without {$skills}", name, skills));
        }
    }
    lines
}
