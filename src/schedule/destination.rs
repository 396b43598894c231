//! Where the reports that are scheduled on a home go, so that a test message can go the same way.

use crate::base::error::{Error, Result};
use crate::base::text::quote;
use crate::cron::run_history::RunHistory;
use crate::cron::wrapper;
use crate::hermes::Home;
use crate::hermes::channels::{BOT_CHAT, Channels, Reach};
use crate::hermes::cron::Job;
use crate::job::{Context, ROUND};
use crate::messages::msg;
use crate::registry;
use crate::settings::Route;

/// The route that is configured, else one that is scheduled, else one that is set up.
pub fn usual_route(Context { home, settings, .. }: Context<'_>) -> Route {
    let mut routes = vec![settings.delivery.route];
    for tool in RunHistory::load(&home.root).tools.into_values() {
        routes.extend(tool.installed.map(|installed| installed.route));
    }
    if !our_jobs(home).is_empty() {
        routes.push(Route::Hermes);
    }
    if settings.delivery.email.is_set() {
        routes.push(Route::Email);
    }
    routes.into_iter().find(|route| *route != Route::Stdout).unwrap_or_default()
}

/// Where our Hermes jobs deliver, spelt for `hermes send`.
pub fn hermes_targets(home: &Home) -> Result<Vec<String>> {
    home.cron_jobs()?;
    let channels = Channels::of(home);
    let mut targets = Vec::new();
    for job in our_jobs(home) {
        if channels.reach(&job.targets(), job.origin()) != Reach::Somebody {
            let error = Error::new(msg!(
                "test-job-reaches-nobody",
                "the Hermes job {$job} reaches nobody",
                job = quote(job.label())
            ));
            return Err(error.hint_command(home.command("cron-audit --all")));
        }
        let mut destinations = channels.destinations(job);
        destinations.retain(|target| !target.to_lowercase().starts_with(BOT_CHAT));
        if destinations.is_empty() {
            let error = Error::new(msg!(
                "test-bot-chat",
                "Hermes sends to a bot chat only from a job, so run the job to try it"
            ));
            let id = quote(job.text("id").unwrap_or(job.label()));
            return Err(error.hint_command(home.hermes_command(&format!("cron run {id}"))));
        }
        targets.extend(destinations);
    }
    if targets.is_empty() {
        let error = Error::new(msg!("test-no-hermes-job", "no Hermes job runs us"));
        return Err(error.hint_command(home.command("hermes-upkeep schedule hermes --install")));
    }
    targets.sort();
    targets.dedup();
    Ok(targets)
}

/// Where the Hermes job that runs the round delivers, paused or not, if a message can be sent there.
pub fn chats_of_round(home: &Home) -> Option<Vec<String>> {
    let job_names = registry::job_names();
    let mut jobs = home.cron_jobs().ok()?.iter();
    let job = jobs.find(|job| wrapper::run_by(job, home, &job_names).is_some_and(|run| run.tool == ROUND))?;
    let channels = Channels::of(home);
    let mut chats = channels.destinations(job);
    chats.retain(|chat| channels.reach(std::slice::from_ref(chat), None) == Reach::Somebody);
    (!chats.is_empty()).then_some(chats)
}

/// The active jobs that run one of our programs and leave the delivery to Hermes.
pub fn our_jobs(home: &Home) -> Vec<&Job> {
    let job_names = registry::job_names();
    let is_ours = |job: &&Job| wrapper::run_by(job, home, &job_names).is_some_and(|run| !run.mails);
    home.cron_jobs().unwrap_or_default().iter().filter(|job| job.is_active()).filter(is_ours).collect()
}
