//! `ledger-prune`: bounds the ledger and its blobs.
//!
//! Some Hermes versions append without a lock and re-use old blobs. So the replaced ledger and the
//! removed blobs are only set aside: the next run takes back what turned out to be needed.

mod blobs;
mod checks;
mod retention;

use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

pub use self::blobs::Blobs;
pub use self::checks::Checks;
use self::retention::{Retention, RowDecision};
use crate::base::error::Result;
use crate::base::text::{self, count};
use crate::base::{read, time};
use crate::change::{BLOB_STAGING, Lock, OWN_STAGING, Plan, Stage, Step};
use crate::finding::{Finding, Rule, Severity};
use crate::hermes::Home;
use crate::hermes::gzip;
use crate::hermes::ledger::{self, BLOBS_SET_ASIDE, FILE, Line, Lines, Row};
use crate::job::{Job, JobContext, Outcome};
use crate::store::clock::ClockCheck;

pub static JOB: Job = Job {
    name: "ledger-prune",
    rules: &[&checks::MALFORMED, &checks::BLOB_MISSING, &checks::SNAPSHOTS_LARGE, &checks::PHANTOM, &PRUNED],
    writes: true,
    reads_bodies: false,
    decide,
};

static PRUNED: Rule = Rule::new(
    "ledger-pruned",
    Severity::Info,
    "Ledger pruned",
    "Pruning freed 10 MB or more. The rows that were dropped are in `upkeep/ledger-history`, without their files' contents.",
);

const WORTH_TELLING: u64 = 10_000_000;
/// Dropped rows, a gzipped file for each run.
const HISTORY: &str = "upkeep/ledger-history";
/// Replaced ledgers, each named `<stamp>-<bytes that were read of it>`.
const SET_ASIDE: &str = "upkeep/ledger-set-aside";

/// The ledger as far as it was read, and what becomes of each line.
#[derive(Clone)]
struct Judged {
    path: PathBuf,
    length: u64,
    fates: Arc<[RowDecision]>,
}

impl Judged {
    fn each(&self, mut visit: impl FnMut(&Line, RowDecision) -> io::Result<()>) -> io::Result<()> {
        let file = crate::base::error::if_present(std::fs::File::open(&self.path))?;
        let lines = Lines::over(file.map(|file| file.take(self.length)), &self.path);
        lines.zip(self.fates.iter()).try_for_each(|(line, fate)| visit(&line.map_err(io::Error::other)?, *fate))
    }

    fn count(&self, fate: RowDecision) -> usize {
        self.fates.iter().filter(|it| **it == fate).count()
    }
}

/// A line as it is written out, with its line end.
fn written(line: &Line, fate: RowDecision) -> Cow<'_, [u8]> {
    match (fate == RowDecision::Reduced).then(|| retention::reduce(&line.row()?)).flatten() {
        Some(reduced) => Cow::Owned((reduced.encode() + "\n").into_bytes()),
        None if line.bytes.ends_with(b"\n") => Cow::Borrowed(&line.bytes),
        None => Cow::Owned([&line.bytes[..], b"\n"].concat()),
    }
}

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    try_prune(cx).map_err(|error| error.with_consequence("nothing was pruned"))
}

fn try_prune(cx: &JobContext<'_>) -> Result<Outcome> {
    let (home, mut outcome, mut plan) = (cx.home, Outcome::default(), Plan::new("prune the ledger"));
    home.config()?;
    let old_ledgers = read::names(&home.path(SET_ASIDE))?;
    let mut late = late_lines(home, &old_ledgers)?;
    let (mut retention, mut hasher, mut length) = (Retention::default(), Sha256::new(), 0);
    for line in Lines::open(&home.path(FILE), 0)? {
        let line = line?;
        let row = line.row();
        late.retain(|(id, other)| {
            other.bytes != line.bytes && (id.is_none() || id.as_ref() != row.as_ref().map(|row| &row.id))
        });
        retention.add(&line, row.as_ref());
        hasher.update(&line.bytes);
        length += line.bytes.len() as u64;
    }
    let safe_time = safe_time(cx, retention.newest());
    let judged =
        Judged { path: home.path(FILE), length, fates: retention.decide(home, &cx.settings.ledger, safe_time)?.into() };
    drop(retention);

    // Listed after the ledger was read: a row's blobs are written before it, so none can seem missing.
    let (mut blobs, mut checks, mut new_length, mut number) = (Blobs::list(home)?, Checks::default(), 0, 0);
    let (dropped, reduced) = (judged.count(RowDecision::Dropped), judged.count(RowDecision::Reduced));
    let rewrites = dropped + reduced > 0;
    let looked = judged.each(|line, fate| {
        if matches!(fate, RowDecision::Kept | RowDecision::Reduced) {
            number = if rewrites { number + 1 } else { line.number };
            let line = Line { number, bytes: written(line, fate).into_owned() };
            blobs.name(&line.bytes);
            checks.look_at(&line, line.row().as_ref(), &blobs);
            new_length += line.bytes.len() as u64;
        }
        Ok(())
    });
    crate::base::error::IoContext::reading(looked, &judged.path)?;
    late.iter().for_each(|(_, line)| blobs.name(&line.bytes));
    // With no ledger at all, it is likelier to have been lost than that no blob is wanted.
    let (unnamed, blob_bytes) = if judged.path.exists() { blobs.unnamed(home, cx.now) } else { (Vec::new(), 0) };
    let (new_length, blobs_removed) = (if rewrites { new_length } else { length }, unnamed.len());

    // Before the swap, which carries them over, so that they are back even if it is refused.
    for (_, line) in &late {
        plan.lock(Lock::Ledger);
        plan.append(FILE, String::from_utf8_lossy(line.bytes.trim_ascii_end()).into_owned());
    }
    if rewrites {
        rewrite(cx, &judged, hex::encode(hasher.finalize()), &mut plan)?;
        let changes = [("drop", dropped), ("shorten", reduced)].into_iter().filter(|(_, rows)| *rows > 0);
        changes.for_each(|(action, rows)| plan.action(action, count(rows, "ledger row")));
    }
    old_ledgers.iter().for_each(|name| plan.discard(Path::new(SET_ASIDE).join(name), OWN_STAGING, None));
    settle_blobs(cx, &blobs, unnamed, new_length, &mut plan)?;

    let (rows, freed) =
        (judged.fates.len() - judged.count(RowDecision::Blank), blob_bytes + length.saturating_sub(new_length));
    if freed >= WORTH_TELLING {
        let (verb, when) = (
            if cx.dry_run { "would free" } else { "frees" },
            if cx.settings.ledger.free_now { "" } else { " at the next run" },
        );
        let message = format!(
            "removing {} and {} {verb} {}{when}",
            count(dropped, "old row"),
            count(blobs_removed, "blob"),
            text::size(freed)
        );
        plan.notices.push(
            Finding::new(&PRUNED, ".curator_ledger.jsonl", message)
                .identity(time::iso(cx.now))
                .path(FILE)
                .data("bytes_freed", freed),
        );
    }
    outcome.findings = checks.findings(home);
    let large = outcome.readable(checks::snapshots(home), &[&checks::SNAPSHOTS_LARGE]);
    outcome.findings.extend(large.flatten());
    outcome.metric("rows_before", rows);
    outcome.metric("rows_after", rows - dropped + late.len());
    outcome.metric("blobs_removed", blobs_removed);
    outcome.metric("bytes_freed", freed);
    Ok(Outcome { plan, ..outcome })
}

/// The time by which rows age. In a first run only the newest row can show that the clock is years ahead.
fn safe_time(cx: &JobContext<'_>, newest_row: Option<time::Time>) -> time::Time {
    match newest_row {
        Some(newest) if cx.clock == ClockCheck::FirstRun && cx.now - newest > time::days(365) => newest,
        _ => cx.clock.safe_time(cx.now),
    }
}

/// What was written to a ledger after we had read it to replace it, with each row's id.
fn late_lines(home: &Home, old_ledgers: &[String]) -> Result<Vec<(Option<String>, Line)>> {
    let mut late = Vec::new();
    for name in old_ledgers {
        let Some(read) = name.rsplit('-').next().and_then(|bytes| bytes.parse().ok()) else { continue };
        late.extend(Lines::open(&home.path(SET_ASIDE).join(name), read)?.collect::<Result<Vec<_>>>()?);
    }
    Ok(late.into_iter().filter(|line| !line.is_blank()).map(|line| (line.row().map(|row| row.id), line)).collect())
}

fn rewrite(cx: &JobContext<'_>, judged: &Judged, was: String, plan: &mut Plan) -> Result<()> {
    let (source, for_ledger, for_history) = (Path::new(OWN_STAGING).join("ledger"), judged.clone(), judged.clone());
    let copy = |judged: &Judged, wanted: &[RowDecision], out: &mut dyn Write| {
        judged.each(|line, fate| if wanted.contains(&fate) { out.write_all(&written(line, fate)) } else { Ok(()) })
    };
    plan.stage(Stage::File {
        at: source.clone(),
        fill: Box::new(move |out| copy(&for_ledger, &[RowDecision::Kept, RowDecision::Reduced], out)),
    });
    let earlier = [read::names(&cx.home.path(HISTORY))?, read::names(&cx.home.path(SET_ASIDE))?].concat();
    let stamp = time::stamp_after(
        cx.now,
        earlier.iter().filter_map(|name| name.get(..15).filter(|it| time::from_stamp(it).is_some())).max(),
    );
    if judged.count(RowDecision::Dropped) > 0 {
        let at = Path::new(OWN_STAGING).join("history");
        let fill = move |out: &mut dyn Write| {
            let mut gzip = gzip::encoder(out);
            copy(&for_history, &[RowDecision::Dropped], &mut gzip).and_then(|()| gzip.finish().map(drop))
        };
        plan.stage(Stage::File { at: at.clone(), fill: Box::new(fill) });
        plan.rename(at, Path::new(HISTORY).join(format!("{stamp}.jsonl.gz")), None);
    }
    let aside = Path::new(if cx.settings.ledger.free_now { OWN_STAGING } else { SET_ASIDE })
        .join(format!("{stamp}-{}", judged.length));
    plan.lock(Lock::Ledger);
    plan.step(Step::SwapLedger { source, length: judged.length, was, aside });
    Ok(())
}

fn settle_blobs(
    cx: &JobContext<'_>,
    blobs: &Blobs,
    unnamed: Vec<String>,
    late_from: u64,
    plan: &mut Plan,
) -> Result<()> {
    let (expiring, has_old) = (Path::new(BLOB_STAGING).join("expiring"), read::exists(&cx.home.path(BLOBS_SET_ASIDE))?);
    if has_old {
        plan.rename(BLOBS_SET_ASIDE, &expiring, None);
    }
    if !unnamed.is_empty() {
        plan.action("remove", count(unnamed.len(), "unused blob"));
    } else if !has_old {
        return Ok(());
    }
    let aside = if cx.settings.ledger.free_now { expiring.clone() } else { BLOBS_SET_ASIDE.into() };
    plan.lock(Lock::Ledger);
    plan.step(Step::SettleBlobs { expiring, take_back: blobs.to_take_back(), aside, unnamed, late_from });
    Ok(())
}

/// Every row that the home has had, oldest first: those that were dropped, then the ledger's.
pub fn each_row_ever(home: &Home, mut visit: impl FnMut(Row, bool)) -> Result<()> {
    for name in read::names(&home.path(HISTORY))? {
        let path = home.path(HISTORY).join(name);
        let gzip = read::open(&path)?.map(|(file, _)| flate2::read::MultiGzDecoder::new(file));
        Lines::over(gzip, &path).rows().try_for_each(|row| row.map(|row| visit(row, true)))?;
    }
    ledger::rows(home)?.try_for_each(|row| row.map(|row| visit(row, false)))
}
