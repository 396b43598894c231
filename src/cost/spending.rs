//! The tokens and the money of the last weeks: in all, by where they were spent, and for each cron job.

use std::cmp::Ordering;
use std::collections::{BTreeMap, HashMap};

use serde_json::{Map, Value, json};

use crate::base::error::Error;
use crate::base::text::excerpt;
use crate::base::time::{self, Time};
use crate::hermes::cron::Job;
use crate::hermes::cron_runs::ModelRun;
use crate::hermes::state_db::sessions::{self, Session, Spent};
use crate::job::Context;

const WEEKS: usize = 4;

pub struct Spending<'a> {
    /// The last seven days first. `None` where `state.db` does not tell.
    pub weeks: Option<[Spent; WEEKS]>,
    /// In the last seven days, dearest first.
    pub sources: Vec<(String, Spent)>,
    /// Of the last seven days' sessions, how many have tokens and no price.
    pub unpriced_sessions: usize,
    /// Each job with a run on record, dearest first.
    pub jobs: Vec<JobSpending<'a>>,
    pub faults: Vec<Error>,
}

pub struct JobSpending<'a> {
    pub job: &'a Job,
    /// Each run of the last seven days.
    pub recent: Vec<Spent>,
    /// Each run of the weeks before.
    pub earlier: Vec<Spent>,
}

impl<'a> Spending<'a> {
    pub fn read(Context { home, now, .. }: Context<'a>) -> Self {
        let mut faults = Vec::new();
        let sessions = sessions::between(&home.root, now - time::days(7 * WEEKS as u64), now);
        let sessions = sessions.map_err(|error| faults.push(error)).ok().flatten();
        let audit = home.model_runs().map_err(|error| faults.push(error)).ok();
        let jobs = home.cron_jobs().map_err(|error| faults.push(error)).unwrap_or_default();

        let (mut weeks, mut sources) = ([Spent::default(); WEEKS], BTreeMap::<String, Spent>::new());
        let mut unpriced_sessions = 0;
        for Session { source, started, spent, .. } in sessions.iter().flatten() {
            let weeks_ago = weeks_ago(*started, now);
            if let Some(week) = weeks.get_mut(weeks_ago) {
                *week = week.plus(*spent);
            }
            if weeks_ago == 0 && spent.tokens() > 0 {
                let total = sources.entry(source.chars().take(64).collect()).or_default();
                *total = total.plus(*spent);
                unpriced_sessions += usize::from(spent.usd.is_none());
            }
        }
        let mut sources = Vec::from_iter(sources);
        sort_dearest_first(&mut sources, |(_, spent)| *spent);

        let by_job = runs_by_job(sessions.as_deref().unwrap_or_default());
        let mut with_runs = Vec::new();
        for job in jobs {
            let id = job.text("id").unwrap_or_default();
            let from_sessions = JobSpending::new(job, by_job.get(id).into_iter().flatten().copied(), now);
            let from_audit = JobSpending::new(job, audit.iter().flat_map(|runs| runs.of(id)).map(audited), now);
            // Only sessions have the cache and the price, but they can be deleted, or lack their tokens.
            let are_missing = from_audit.week().tokens() / 10 * 9 > from_sessions.week().tokens();
            with_runs.push(if are_missing { from_audit } else { from_sessions });
        }
        with_runs.retain(|job| !job.recent.is_empty());
        sort_dearest_first(&mut with_runs, JobSpending::week);
        Self { weeks: sessions.map(|_| weeks), sources, unpriced_sessions, jobs: with_runs, faults }
    }

    pub fn to_json(&self) -> Map<String, Value> {
        let sources: Map<_, _> = self.sources.iter().map(|(name, spent)| (name.clone(), spent_json(spent))).collect();
        let job = |it: &JobSpending<'_>| json!({"id": it.job.text("id"), "name": excerpt(it.job.label(), 200), "runs": it.recent.len(), "week": spent_json(&it.week())});
        Map::from_iter([
            ("weeks".to_owned(), json!(self.weeks.map(|weeks| weeks.each_ref().map(spent_json)))),
            ("sources".to_owned(), json!(self.weeks.map(|_| sources))),
            ("jobs".to_owned(), self.jobs.iter().map(job).collect()),
        ])
    }
}

impl<'a> JobSpending<'a> {
    fn new(job: &'a Job, runs: impl Iterator<Item = (Time, Spent)>, now: Time) -> Self {
        let (mut recent, mut earlier) = (Vec::new(), Vec::new());
        for (at, spent) in runs.filter(|(at, spent)| *at <= now && spent.tokens() > 0) {
            match weeks_ago(at, now) {
                0 => recent.push(spent),
                1..WEEKS => earlier.push(spent),
                _ => {}
            }
        }
        Self { job, recent, earlier }
    }

    pub fn week(&self) -> Spent {
        self.recent.iter().copied().fold(Spent::default(), Spent::plus)
    }
}

pub fn spent_json(spent: &Spent) -> Value {
    let mut fields = json!(spent);
    if let Some(fields) = fields.as_object_mut() {
        fields.insert("tokens".to_owned(), spent.tokens().into());
    }
    fields
}

fn weeks_ago(at: Time, now: Time) -> usize {
    (now - at).num_weeks().max(0) as usize
}

fn audited(run: &ModelRun) -> (Time, Spent) {
    (run.at, Spent { input_tokens: run.prompt_tokens, output_tokens: run.completion_tokens, ..Spent::default() })
}

/// By the job's id. A run includes the sessions that came of it. `sessions` are oldest first.
fn runs_by_job(sessions: &[Session]) -> HashMap<&str, Vec<(Time, Spent)>> {
    let mut by_job: HashMap<&str, Vec<(Time, Spent)>> = HashMap::new();
    let mut run_of: HashMap<&str, (&str, usize)> = HashMap::new();
    for session in sessions {
        if let Some(&(job, number)) = session.parent.as_deref().and_then(|parent| run_of.get(parent)) {
            if let Some((_, spent)) = by_job.get_mut(job).and_then(|runs| runs.get_mut(number)) {
                *spent = spent.plus(session.spent);
            }
            run_of.insert(&session.id, (job, number));
        } else if let Some(job) = session.job() {
            let runs = by_job.entry(job).or_default();
            run_of.insert(&session.id, (job, runs.len()));
            runs.push((session.started, session.spent));
        }
    }
    by_job
}

/// By money where every one has a price, else by tokens.
fn sort_dearest_first<T>(items: &mut [T], spent: impl Fn(&T) -> Spent) {
    let are_priced = items.iter().all(|item| spent(item).usd.is_some());
    items.sort_by(|a, b| {
        let (a, b) = (spent(a), spent(b));
        let by_money = b.usd.zip(a.usd).filter(|_| are_priced).map_or(Ordering::Equal, |(b, a)| b.total_cmp(&a));
        by_money.then(b.tokens().cmp(&a.tokens()))
    });
}
