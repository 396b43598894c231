//! `restore --last-run`: finds what the last pass archived, whether it was ours or Hermes's.

use std::cmp::Reverse;

use chrono::TimeDelta;
use serde_json::json;

use super::restore::restore;
use crate::base::error::Result;
use crate::base::time::{self, Time};
use crate::hermes::archive::Archived;
use crate::hermes::{Home, curator_state};
use crate::job::{Context, Proposal};
use crate::messages::{Lines, count, msg};
use crate::skills::curator::archive_log::{Actor, ArchiveLog};

/// Hermes does not say which pass archived what. Its archives this close together are one pass's.
const SAME_PASS: TimeDelta = TimeDelta::minutes(2);

#[derive(Clone, Copy)]
struct Dated<'a> {
    archived: &'a Archived,
    at: Time,
    by_us: bool,
}

pub fn propose(cx: Context<'_>) -> Result<Proposal> {
    let mut log = ArchiveLog::load(cx.home)?;
    let pass = last_pass(cx.home, &log)?;
    let Some(&Dated { at, by_us, .. }) = pass.first() else {
        return Ok(Proposal::nothing_to_do(msg!(
            "commands-pass-restored",
            "Nothing to restore: none of what the last pass archived is still in the archive."
        )));
    };
    log.last_pass = Some(at);
    let mut chosen: Vec<_> = pass.iter().map(|dated| dated.archived).collect();
    chosen.sort_by_key(|archived| &archived.name);
    let mut proposal = restore(cx, log, &chosen)?;
    let who = if by_us { "curator-run" } else { "Hermes" };
    let heading = msg!(
        "commands-last-pass-was",
        "The last pass that archived anything was made by {$who} on {$day} ({$days} ago). Still in the archive: {$skills}.",
        who,
        day = time::day(at),
        days = count::days((cx.now - at).num_days()),
        skills = count::skills(chosen.len())
    );
    for lines in [&mut proposal.preview, &mut proposal.done] {
        let rest = std::mem::replace(lines, Lines::from(heading.clone()));
        lines.append(rest);
    }
    proposal.json.insert("pass".into(), json!({"at": time::iso(at), "by": who.to_lowercase()}));
    Ok(Proposal { asks: true, may_run_unasked: true, ..proposal })
}

/// What is still in the archive of the last pass, newest first.
fn last_pass<'a>(home: &'a Home, log: &ArchiveLog) -> Result<Vec<Dated<'a>>> {
    let mut all = Vec::new();
    for archived in home.archives()?.iter().filter(|archived| !archived.empty) {
        if let (Some(at), by) = log.when(home, archived)
            && by != Some(Actor::User)
        {
            all.push(Dated { archived, at, by_us: by.is_some() });
        }
    }
    // `hermes curator archive` leaves the same traces as a pass, except in the logs.
    let passes = curator_state::hermes_passes(&home.root);
    let in_a_pass = |dated: &Dated<'_>| dated.by_us || passes.iter().any(|pass| pass.contains(&dated.at));
    if log.last_pass.is_some() || all.iter().any(in_a_pass) {
        all.retain(in_a_pass);
    }
    all.sort_by_key(|dated| Reverse(dated.at));
    // The last pass stays the last even when all that it took has been restored.
    if log.last_pass >= all.first().map(|newest| newest.at) {
        all.retain(|dated| Some(dated.at) == log.last_pass);
        return Ok(all);
    }
    let mut passes = all.chunk_by(|newer, older| !older.by_us && newer.at - older.at <= SAME_PASS);
    Ok(passes.next().unwrap_or_default().to_vec())
}
