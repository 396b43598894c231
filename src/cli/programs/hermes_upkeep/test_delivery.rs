use serde_json::json;

use crate::base::error::{Error, Result};
use crate::base::text::{quote, sanitize, sanitize_lines};
use crate::cron::run_history::RunHistory;
use crate::deliver::account::Account;
use crate::deliver::email;
use crate::deliver::email_message::EmailMessage;
use crate::hermes::Home;
use crate::hermes::channels::{BOT_CHAT, Channels, Reach};
use crate::hermes::cron::Job;
use crate::job::{Answer, Context, Exit, ROUND};
use crate::report::list::Page;
use crate::run::by_hand;
use crate::run::flags::Common;
use crate::schedule::{hermes, wrapper};
use crate::settings::Route;

/// Send a test message the way that reports go, and say what happened
#[derive(clap::Args)]
#[command(after_help = "Example:\n  hermes-upkeep test-delivery --deliver email")]
pub struct Args {
    /// The route to try [default: the one that is configured or scheduled]
    #[arg(long, value_enum, value_name = "ROUTE", hide_possible_values = true)]
    deliver: Option<Route>,
}

impl Args {
    pub fn run(&self, common: &Common) -> Exit {
        by_hand::show(ROUND, common, |cx| self.answer(cx, common.dry_run))
    }

    fn answer(&self, cx: Context<'_>, dry_run: bool) -> Result<Answer> {
        let (home, route) = (cx.home, self.deliver.unwrap_or_else(|| usual_route(cx)));
        let page = Page {
            headline: format!("{ROUND}: test message"),
            sections: Vec::new(),
            footer: vec![format!("Reports on {} will arrive this way.", sanitize(&home.root.to_string_lossy()))],
        };
        let sent = if dry_run { "A real run would send" } else { "Sent" };
        let (text, to) = match route {
            Route::Stdout => {
                let caution = "The route is stdout: under cron it reaches you only by cron's own mail.";
                (format!("{}{caution}", page.plain()), "stdout".to_owned())
            }
            Route::Email => {
                let account = Account::of(&cx.settings.delivery.email, home)?;
                if !dry_run {
                    email::send(&account, &EmailMessage::new(&format!("[{ROUND}] Test message"), &[page]))?;
                }
                let to = account.recipients();
                (format!("{sent} a test message to {to} by {}.", account.carrier()), to)
            }
            Route::Hermes => {
                let targets = hermes_targets(home)?;
                if !dry_run {
                    targets.iter().try_for_each(|target| hermes::send(home, target, &page.plain()))?;
                }
                let to = targets.join(", ");
                (format!("{sent} a test message to {to} through Hermes."), to)
            }
        };
        Ok(Answer::new(sanitize_lines(&text), json!({"dry_run": dry_run, "route": route, "to": to})))
    }
}

fn usual_route(Context { home, settings, .. }: Context<'_>) -> Route {
    let installed = RunHistory::load(&home.root).duties.into_values().filter_map(|duty| Some(duty.installed?.route));
    let implied =
        [our_jobs(home).next().map(|_| Route::Hermes), settings.delivery.email.is_set().then_some(Route::Email)];
    let mut routes = [settings.delivery.route].into_iter().chain(installed).chain(implied.into_iter().flatten());
    routes.find(|route| *route != Route::Stdout).unwrap_or_default()
}

fn our_jobs(home: &Home) -> impl Iterator<Item = &Job> {
    let jobs = home.cron_jobs().unwrap_or_default().iter();
    jobs.filter(|job| job.is_active() && wrapper::run_by(job, home).is_some_and(|run| !run.mails))
}

/// Where our Hermes jobs deliver, spelt for `hermes send`.
fn hermes_targets(home: &Home) -> Result<Vec<String>> {
    home.cron_jobs()?;
    let (channels, mut targets) = (Channels::of(home), Vec::new());
    for job in our_jobs(home) {
        if channels.reach(&job.targets(), job.origin()) != Reach::Somebody {
            let error = Error::new(format!("the Hermes job {} reaches nobody", quote(job.label())));
            return Err(error.hint_command(home.command("cron-audit --all")));
        }
        let mut destinations = channels.destinations(job);
        destinations.retain(|target| !target.to_lowercase().starts_with(BOT_CHAT));
        if destinations.is_empty() {
            let error = Error::new("Hermes sends to a bot chat only from a job, so run the job to try it");
            let id = quote(job.text("id").unwrap_or(job.label()));
            return Err(error.hint_command(home.hermes_command(&format!("cron run {id}"))));
        }
        targets.extend(destinations);
    }
    targets.sort();
    targets.dedup();
    let none =
        || Error::new("no Hermes job runs us").hint_command(home.command("hermes-upkeep schedule hermes --install"));
    Some(targets).filter(|targets| !targets.is_empty()).ok_or_else(none)
}
