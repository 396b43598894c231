//! The tokens and the money of the last weeks: in all, by where they were spent, and for each conversation and cron job.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::base::error::Error;
use crate::base::text::excerpt;
use crate::base::time::{self, Time};
use crate::hermes::cron::Job;
use crate::hermes::cron_runs::ModelRun;
use crate::hermes::state_db::sessions::{self, Session, Spent};
use crate::job::{Context, Outcome};

const WEEKS: usize = 4;

pub struct Spending<'a> {
    /// The last seven days first. `None` where `state.db` does not tell.
    pub weeks: Option<[Week; WEEKS]>,
    /// Of the last seven days' sessions, how many have tokens and no price.
    pub unpriced_sessions: usize,
    /// Oldest first.
    pub conversations: Vec<Conversation>,
    /// Each job with a run on record, dearest first.
    pub jobs: Vec<JobSpending<'a>>,
    pub faults: Vec<Error>,
}

#[derive(Default)]
pub struct Week {
    pub total: Spent,
    /// No token is in two of these.
    pub purposes: BTreeMap<Purpose, Spent>,
    /// By platform, with the side tasks that came of its sessions.
    sources: BTreeMap<String, Spent>,
}

/// What tokens were spent on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// The conversations of a platform, or `cron`.
    Source(String),
    SideTask(String),
}

/// A chat or one run of a job, with the sessions that came of it.
pub struct Conversation {
    pub first: Session,
    pub spent: Spent,
    pub last_active: Time,
}

pub struct JobSpending<'a> {
    pub job: &'a Job,
    /// Each run of the last seven days.
    pub recent: Vec<Spent>,
    /// Each run of the weeks before.
    pub earlier: Vec<Spent>,
}

/// [`Spent`] in JSON.
#[derive(Serialize)]
pub struct SpentJson {
    #[serde(flatten)]
    parts: Spent,
    tokens: u64,
}

#[derive(Serialize)]
struct JobJson<'a> {
    id: Option<&'a str>,
    name: String,
    runs: usize,
    week: SpentJson,
}

impl From<Spent> for SpentJson {
    fn from(parts: Spent) -> Self {
        Self { parts, tokens: parts.tokens() }
    }
}

impl<'a> Spending<'a> {
    pub fn read(Context { home, now, .. }: Context<'a>) -> Self {
        let mut faults = Vec::new();
        let sessions = sessions::between(&home.root, now - time::days(7 * WEEKS as u64), now);
        let sessions = sessions.map_err(|error| faults.push(error)).ok().flatten();
        let audit = home.model_runs().map_err(|error| faults.push(error)).ok();
        let weeks = sessions.as_ref().map(|sessions| std::array::from_fn(|ago| Week::of(sessions, ago, now)));
        let recent = sessions.iter().flatten().filter(|it| weeks_ago(it.last_active, now) == 0).map(Session::spent);
        let unpriced_sessions = recent.filter(|spent| spent.tokens() > 0 && spent.usd.is_none()).count();
        let conversations = conversations(sessions.unwrap_or_default());

        let mut runs: HashMap<_, Vec<_>> = HashMap::new();
        for Conversation { first, spent, .. } in &conversations {
            runs.entry(first.job()).or_default().push((first.started, *spent));
        }
        let mut jobs = Vec::new();
        for job in home.cron_jobs().map_err(|error| faults.push(error)).unwrap_or_default() {
            let id = job.text("id").unwrap_or_default();
            let from_sessions = JobSpending::new(job, runs.get(&Some(id)).into_iter().flatten().copied(), now);
            let from_audit = JobSpending::new(job, audit.iter().flat_map(|runs| runs.of(id)).map(audited), now);
            // Only sessions have the cache and the price, but they can be deleted, or lack their tokens.
            let are_missing = from_audit.week().tokens() / 10 * 9 > from_sessions.week().tokens();
            jobs.push(if are_missing { from_audit } else { from_sessions });
        }
        jobs.retain(|job| !job.recent.is_empty());
        sort_dearest_first(&mut jobs, JobSpending::week);
        Self { weeks, unpriced_sessions, conversations, jobs, faults }
    }

    pub fn last_week(&self) -> Option<&Week> {
        self.weeks.as_ref()?.first()
    }

    pub fn add_metrics(&self, outcome: &mut Outcome) {
        outcome.metric("weeks", self.weeks.as_ref().map(|all| all.each_ref().map(|week| SpentJson::from(week.total))));
        outcome.metric("sources", self.last_week().map(|week| by_name(week.sources.iter())));
        outcome.metric("side_tasks", self.last_week().map(|week| by_name(week.side_tasks())));
        let jobs = self.jobs.iter().map(|it| JobJson {
            id: it.job.text("id"),
            name: excerpt(it.job.label(), 200),
            runs: it.recent.len(),
            week: it.week().into(),
        });
        outcome.metric("jobs", Vec::from_iter(jobs));
    }
}

fn by_name<'a>(all: impl Iterator<Item = (&'a String, &'a Spent)>) -> BTreeMap<&'a String, SpentJson> {
    all.map(|(name, spent)| (name, SpentJson::from(*spent))).collect()
}

impl Week {
    fn of(sessions: &[Session], weeks_ago: usize, now: Time) -> Self {
        let end = now - time::days(7 * weeks_ago as u64);
        let mut week = Self::default();
        for session in sessions {
            let share = share_between(session, end - time::days(7), end);
            let source = excerpt(&session.source, 64);
            add(&mut week.purposes, Purpose::Source(source.clone()), session.own.times(share));
            for (task, spent) in &session.tasks {
                add(&mut week.purposes, Purpose::SideTask(excerpt(task, 64)), spent.times(share));
            }
            add(&mut week.sources, source, session.spent().times(share));
        }
        week.total = week.sources.values().copied().sum();
        week
    }

    pub fn side_tasks(&self) -> impl Iterator<Item = (&String, &Spent)> {
        self.purposes.iter().filter_map(|(purpose, spent)| match purpose {
            Purpose::SideTask(task) => Some((task, spent)),
            Purpose::Source(_) => None,
        })
    }
}

fn add<K: Ord>(totals: &mut BTreeMap<K, Spent>, key: K, spent: Spent) {
    if spent.tokens() > 0 {
        let total = totals.entry(key).or_default();
        *total = total.plus(spent);
    }
}

/// Hermes keeps only a session's total, so that is spread evenly over the time in which it was active.
fn share_between(session: &Session, from: Time, to: Time) -> f64 {
    let seconds = (session.last_active - session.started).num_seconds();
    if seconds == 0 {
        let started = session.started.timestamp();
        return f64::from(from.timestamp() < started && started <= to.timestamp());
    }
    (session.last_active.min(to) - session.started.max(from)).num_seconds().max(0) as f64 / seconds as f64
}

impl<'a> JobSpending<'a> {
    fn new(job: &'a Job, runs: impl Iterator<Item = (Time, Spent)>, now: Time) -> Self {
        let mut spending = Self { job, recent: Vec::new(), earlier: Vec::new() };
        for (at, spent) in runs.filter(|(at, spent)| *at <= now && spent.tokens() > 0) {
            match weeks_ago(at, now) {
                0 => spending.recent.push(spent),
                1..WEEKS => spending.earlier.push(spent),
                _ => {}
            }
        }
        spending
    }

    pub fn week(&self) -> Spent {
        self.recent.iter().copied().sum()
    }
}

fn weeks_ago(at: Time, now: Time) -> usize {
    (now - at).num_weeks().max(0) as usize
}

fn audited(run: &ModelRun) -> (Time, Spent) {
    (run.at, Spent { input_tokens: run.prompt_tokens, output_tokens: run.completion_tokens, ..Spent::default() })
}

/// `sessions` are oldest first, so each comes after the one that it came of.
fn conversations(sessions: Vec<Session>) -> Vec<Conversation> {
    let mut conversations: Vec<Conversation> = Vec::new();
    let mut numbers: HashMap<String, usize> = HashMap::new();
    for session in sessions {
        let parent = session.parent.as_ref().and_then(|parent| numbers.get(parent));
        let number = parent.copied().unwrap_or(conversations.len());
        numbers.insert(session.id.clone(), number);
        if let Some(conversation) = conversations.get_mut(number) {
            conversation.spent = conversation.spent.plus(session.spent());
            conversation.last_active = conversation.last_active.max(session.last_active);
        } else {
            conversations.push(Conversation {
                spent: session.spent(),
                last_active: session.last_active,
                first: session,
            });
        }
    }
    conversations
}

/// By money where every one has a price, else by tokens.
pub fn sort_dearest_first<T>(items: &mut [T], spent: impl Fn(&T) -> Spent) {
    let are_priced = items.iter().all(|item| spent(item).usd.is_some());
    items.sort_by(|a, b| {
        let by_money = spent(b).usd.partial_cmp(&spent(a).usd).filter(|_| are_priced);
        by_money.unwrap_or(Ordering::Equal).then(spent(b).tokens().cmp(&spent(a).tokens()))
    });
}
