//! `home-backup`: keeps versions of all that the owner or the agent wrote, notices what is lost, and brings it back.

mod authors;
pub mod browse;
mod comparison;
pub mod erase;
mod findings;
mod judge;
mod loss;
mod merge;
pub mod news;
mod parts;
pub mod restore;
mod rules;
mod scan;
pub mod verify;
mod wanted;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use self::comparison::Comparison;
use self::loss::{Kind, Loss, OPEN_DAYS};
pub use self::rules::CHANGED;
use self::scan::{RECORDS, Scan};
use crate::base::error::{Error, Result};
use crate::base::text::slashed;
use crate::base::time::{self, Time};
use crate::change::{self, Writer, undo_log};
use crate::hermes::locate::Location;
use crate::hermes::{Home, cron};
use crate::job::{Context, Job, JobContext, Outcome};
use crate::messages::msg;
use crate::settings::Settings;
use crate::store::database::{Database, Expiry, Run, Update, copy};

/// It makes no plan: nothing of Hermes's changes, and each write to the history is whole by itself.
pub static JOB: Job = Job { name: "home-backup", rules: rules::ALL, writes: false, reads_bodies: false, decide };

/// How long the replaced versions of records and of `jobs.json` stay. Every use of a skill or run of a job makes one.
const RECORD_DAYS: u64 = 30;
/// Reading less than this again is quicker than storing the files' new stamps.
const WORTH_STAMPING_BYTES: u64 = 1 << 20;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Memo {
    /// The last run that the reader has been told of.
    run: Option<u32>,
    /// Likewise for the digest of changed skills, which a nightly run leaves to the round.
    digest: Option<u32>,
}

/// What has happened since the last run.
struct Survey {
    last: Run,
    scan: Scan,
    /// Those on record, and then the new ones.
    losses: Vec<Loss>,
}

impl Survey {
    fn of(cx: Context<'_>) -> Result<Self> {
        let database = Database::of(cx.home)?;
        let runs = database.runs()?;
        let scan = Scan::of(cx)?;
        let mut losses = database.losses()?;
        let new = match runs.last() {
            None => judge::before_first_run(cx)?,
            Some(_) if scan.has_only_newer_records() => Vec::new(),
            Some(&last) => judge::new_losses(cx, &Comparison::of(cx.home, last, &scan)?, &runs, &losses)?,
        };
        losses.extend(new);
        Ok(Self { last: runs.last().copied().unwrap_or_default(), scan, losses })
    }

    /// `safe_now` is never too late.
    fn into_update(self, cx: Context<'_>, made_good: &[Loss], safe_now: Time) -> Update {
        let number = self.last.number + 1;
        let backup = &cx.settings.backup;
        let new = self.losses.iter().filter(|loss| loss.run == number);
        let rows = new.chain(made_good).filter_map(|loss| {
            let is_kept = loss.is_reported || loss.is_of_wipe || !matches!(loss.kind, Kind::Gone);
            Some((loss.path.clone(), loss.good, is_kept, serde_json::to_string(loss).ok()?))
        });
        let is_worth_stamping = !self.scan.is_quiet() || self.scan.bytes_read_again > WORTH_STAMPING_BYTES;
        Update {
            run: Run { number, at: cx.now, last_change: undo_log::last_number(&cx.home.root).unwrap_or(0) },
            losses: rows.collect(),
            changed: self.scan.changed,
            gone: self.scan.gone,
            stamps: if is_worth_stamping { self.scan.stamps } else { Vec::new() },
            expiry: Expiry {
                before: safe_now - time::days(backup.keep_days),
                records: RECORDS.iter().chain(&[cron::FILE]).map(PathBuf::from).collect(),
                records_before: safe_now - time::days(RECORD_DAYS.min(backup.keep_days)),
                most_bytes: backup.max_bytes,
            },
        }
    }
}

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    // A folder that a change was moving would look lost.
    if change::is_interrupted(&cx.home.root) {
        outcome.unchecked.extend(rules::ALL);
        return Ok(outcome);
    }
    let now = cx.clock.safe_time(cx.now);
    let mut survey = Survey::of(Context { now, ..cx.context() })?;
    let memo = cx.recall::<Memo>();
    // However long its delivery takes, a loss stays open until the reader has heard of it.
    let is_owed = |loss: &Loss| memo.run.is_some_and(|told| loss.run > told);
    let mut recent = survey.losses.clone();
    recent.retain(|loss| !loss.is_made_good && (loss.is_within(2 * OPEN_DAYS, now) || is_owed(loss)));
    // Nothing can have come back, and nothing is to be said.
    if survey.scan.is_quiet() && recent.iter().all(|loss| !loss.is_reported && !matches!(loss.kind, Kind::Skill(_))) {
        recent.clear();
    }
    let (open, made_good) = loss::sort_out(cx.home, recent);
    outcome.findings = findings::of_losses(cx.home, &open, |loss| loss.is_within(OPEN_DAYS, now) || is_owed(loss));
    outcome.findings.extend(findings::of_stores(cx.context())?);
    let has_digest = cx.settings.is_on(&rules::CHANGED);
    if let Some(told) = memo.digest.filter(|_| has_digest)
        && let Some(news) = outcome.readable(news::since(cx.context(), told, false), &[&rules::CHANGED])
    {
        outcome.findings.extend(findings::of_news(cx.home, &news, survey.last.number));
    }

    // Only a write shows whether the copy can be written.
    if cx.dry_run {
        outcome.unchecked.push(&rules::NO_COPY);
    }
    outcome.unreadable.append(&mut survey.scan.unreadable);
    outcome.metric("files", survey.scan.files);
    outcome.metric("changed", survey.scan.changed.len() + survey.scan.gone.len());
    outcome.metric("left_out", Vec::from_iter(survey.scan.left_out.iter().map(|path| slashed(path))));
    let update = survey.into_update(cx.context(), &made_good, now);
    let version = update.run.number - u32::from(!update.is_run());
    outcome.metric("version", version);
    outcome.remember(&Memo { run: Some(version), digest: if has_digest { Some(version) } else { memo.digest } });
    outcome.history = Some(update);
    Ok(outcome)
}

/// Stores what the job has found, and brings the copy up to date. A failure hides none of the job's findings.
pub fn store(writer: &Writer, home: &Home, settings: &Settings, outcome: &mut Outcome) {
    let Some(update) = outcome.history.take() else { return };
    let stored = Database::of(home).and_then(|database| {
        let has_more = update.is_run() || !update.stamps.is_empty() || database.is_from_copy()?;
        if database.is_unusable() {
            writer.rebuild_history()?;
        }
        if has_more { writer.add_to_history(&update) } else { Ok(()) }
    });
    if let Err(error) = stored {
        outcome.failures.push(error.with_consequence(msg!("history-not-stored", "what has changed was not backed up")));
        // The run's number will be given again.
        outcome.memo = None;
    }
    if let Some(Err(error)) = settings.backup.copy.as_ref().map(|path| writer.copy_history(path)) {
        outcome.findings.push(findings::not_copied(&error));
    }
}

/// For the error that a home is not there.
pub fn with_way_back(home: &Location, error: Error) -> Error {
    if copy::find(&home.root).is_some() { error.hint_command(home.command("home-backup restore --all")) } else { error }
}
