//! Writes the ledger anew from the decision on each line.

use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::retention::{self, RowDecision};
use crate::base::error::{Result, if_present};
use crate::base::{read, time};
use crate::change::{Lock, OWN_STAGING, Plan, Stage, Step};
use crate::hermes::Home;
use crate::hermes::gzip;
use crate::hermes::ledger::{Line, Lines};
use crate::job::Context;
use crate::ledger::dropped::HISTORY;

/// Replaced ledgers, each named `<stamp>-<bytes that were read of it>`.
pub const SET_ASIDE: &str = "upkeep/ledger-set-aside";

/// What the earlier files of dropped rows may take together.
const MOST_HISTORY_BYTES: u64 = 50_000_000;

/// The ledger as far as it was read, and what becomes of each line.
#[derive(Clone)]
pub struct DecidedLedger {
    pub path: PathBuf,
    pub length: u64,
    pub decisions: Arc<[RowDecision]>,
}

impl DecidedLedger {
    pub fn each(&self, mut visit: impl FnMut(&Line, RowDecision) -> io::Result<()>) -> io::Result<()> {
        let file = if_present(std::fs::File::open(&self.path))?;
        let lines = Lines::over(file.map(|file| file.take(self.length)), &self.path);
        lines.zip(self.decisions.iter()).try_for_each(|(line, decision)| {
            visit(&line.map_err(|error| io::Error::other(error.message.render()))?, *decision)
        })
    }

    pub fn count(&self, decision: RowDecision) -> usize {
        self.decisions.iter().filter(|it| **it == decision).count()
    }
}

/// A line as it is written out, with its line end.
pub fn written(line: &Line, decision: RowDecision) -> Cow<'_, [u8]> {
    match (decision == RowDecision::Reduced).then(|| retention::reduce(&line.row()?)).flatten() {
        Some(reduced) => Cow::Owned((reduced.encode() + "\n").into_bytes()),
        None if line.bytes.ends_with(b"\n") => Cow::Borrowed(&line.bytes),
        None => Cow::Owned([&line.bytes[..], b"\n"].concat()),
    }
}

/// What was written to a ledger after we had read it to replace it, with each row's id.
pub fn late_lines(home: &Home, old_ledgers: &[String]) -> Result<Vec<(Option<String>, Line)>> {
    let mut late = Vec::new();
    for name in old_ledgers {
        let Some(read) = name.rsplit('-').next().and_then(|bytes| bytes.parse().ok()) else { continue };
        late.extend(Lines::open(&home.path(SET_ASIDE).join(name), read)?.collect::<Result<Vec<_>>>()?);
    }
    Ok(late.into_iter().filter(|line| !line.is_blank()).map(|line| (line.row().map(|row| row.id), line)).collect())
}

pub fn rewrite(cx: Context<'_>, decided: &DecidedLedger, was: String, plan: &mut Plan) -> Result<()> {
    let source = Path::new(OWN_STAGING).join("ledger");
    let for_ledger = decided.clone();
    let for_history = decided.clone();
    let copy = |decided: &DecidedLedger, wanted: &[RowDecision], out: &mut dyn Write| {
        decided.each(
            |line, decision| if wanted.contains(&decision) { out.write_all(&written(line, decision)) } else { Ok(()) },
        )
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
    if decided.count(RowDecision::Dropped) > 0 {
        let at = Path::new(OWN_STAGING).join("history");
        let fill = move |out: &mut dyn Write| {
            let mut gzip = gzip::encoder(out);
            copy(&for_history, &[RowDecision::Dropped], &mut gzip).and_then(|()| gzip.finish().map(drop))
        };
        plan.stage(Stage::File { at: at.clone(), fill: Box::new(fill) });
        plan.rename(at, Path::new(HISTORY).join(format!("{stamp}.jsonl.gz")), None);
        expire_history(cx.home, plan)?;
    }
    let aside = Path::new(if cx.settings.ledger.free_now { OWN_STAGING } else { SET_ASIDE })
        .join(format!("{stamp}-{}", decided.length));
    plan.lock(Lock::Ledger);
    plan.step(Step::SwapLedger { source, length: decided.length, was, aside });
    Ok(())
}

fn expire_history(home: &Home, plan: &mut Plan) -> Result<()> {
    let mut bytes = 0;
    for name in read::names(&home.path(HISTORY))?.iter().rev() {
        let path = Path::new(HISTORY).join(name);
        bytes = home.path(&path).metadata().map_or(0, |file| file.len()).saturating_add(bytes);
        if bytes > MOST_HISTORY_BYTES {
            plan.discard(path, OWN_STAGING, None);
        }
    }
    Ok(())
}
