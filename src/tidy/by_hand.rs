//! `memory-tidy remove`, `move`, `merge`, `edit` and `unmove`: changes to entries that the user names.

use super::names;
use crate::base::error::{Error, Result};
use crate::draft::Draft;
use crate::finding::fix::{ChosenBy, Leave, Op};
use crate::job::{Context, Proposal};
use crate::memory::audit::Audit;
use crate::memory::judge::{Coverage, Judged, Verdict, repeats};
use crate::memory::relief::full_id;
use crate::messages::msg;

pub enum Request<'a> {
    /// `skill` is one that says the same, where the audit did not see that.
    Remove {
        skill: Option<&'a str>,
    },
    Move {
        topic: Option<&'a str>,
    },
    /// Puts `text`, or else the entries one after another, in the place of the first.
    Merge {
        text: Option<&'a str>,
    },
    /// Rewrites an entry as `text`, or else as what its skill lacks.
    Edit {
        text: Option<&'a str>,
    },
}

/// The id of each, once. By its id an entry is found again, even if the numbers have shifted.
pub fn look_up(audit: &Audit<'_>, names: &[String]) -> Result<Vec<String>> {
    let mut ids = Vec::new();
    for name in names {
        let id = names::id(audit, name)?;
        if !ids.contains(&id) {
            ids.push(id);
        }
    }
    Ok(ids)
}

pub fn text<'a>(audit: &'a Audit<'_>, id: &str) -> &'a str {
    names::text(audit, id).unwrap_or_default()
}

pub fn propose(cx: Context<'_>, audit: &Audit<'_>, ids: &[String], request: Request<'_>) -> Result<Proposal> {
    let mut ops = Vec::new();
    match request {
        Request::Remove { skill } => {
            let named = skill.map(|name| names::skill(cx.home, name)).transpose()?;
            for id in ids {
                let leave = named.clone().unwrap_or_else(|| found_leave(audit, id));
                ops.push(Op::Remove { entries: vec![id.clone()], leave });
            }
        }
        Request::Move { topic } => ops.push(Op::Move { entries: ids.to_vec(), topic: topic.map(str::to_owned) }),
        Request::Merge { text } => ops.push(merge(audit, ids, text)?),
        Request::Edit { text } => {
            for id in ids {
                ops.push(edit(audit, id, text)?);
            }
        }
    }
    let mut draft = Draft::new(cx);
    for op in &ops {
        draft.apply(op, ChosenBy::Hand)?;
    }
    draft.propose_or_say_nothing_changes()
}

pub fn unmove(cx: Context<'_>, audit: &Audit<'_>, wanted: &[String]) -> Result<Proposal> {
    let mut draft = Draft::new(cx);
    // This reads the notes file, and so says why if that cannot be done.
    draft.apply(&Op::Repoint, ChosenBy::Hand)?;
    let mut notes = Vec::new();
    for name in wanted {
        for id in names::notes(audit, name)? {
            if !notes.contains(&id) {
                notes.push(id);
            }
        }
    }
    draft.apply(&Op::Unmove { notes }, ChosenBy::Hand)?;
    draft.remarks.push(msg!("memory-unmove-kept", "What comes back is kept: no fix moves it again."));
    draft.propose()
}

fn judged<'a>(audit: &'a Audit<'_>, id: &str) -> Option<&'a Judged<'a>> {
    audit.judged.iter().find(|judged| full_id(judged.place.target, &judged.entry.text) == id)
}

fn coverage<'a>(audit: &'a Audit<'_>, id: &str) -> Option<&'a Coverage> {
    match &judged(audit, id)?.verdict {
        Some(Verdict::Covered(coverage) | Verdict::PartlyCovered(coverage)) => Some(coverage),
        _ => None,
    }
}

/// What says all or part of the entry, even if the user has silenced that finding.
fn found_leave(audit: &Audit<'_>, id: &str) -> Leave {
    if let Some(Verdict::Duplicate { of, .. }) = judged(audit, id).and_then(|judged| judged.verdict.as_ref()) {
        return of.entry(audit.home).map(|keeper| Leave::repeat_of(&keeper.text)).unwrap_or_default();
    }
    coverage(audit, id).map(Coverage::leave).unwrap_or_default()
}

fn merge(audit: &Audit<'_>, ids: &[String], given: Option<&str>) -> Result<Op> {
    if ids.len() < 2 {
        let fault = msg!("memory-merge-one", "both names stand for one entry");
        return Err(Error::new(fault).hint(msg!("memory-merge-one-hint", "name two different entries")));
    }
    let mut parts: Vec<&str> = Vec::new();
    for entry in ids.iter().map(|id| text(audit, id)) {
        if !parts.iter().any(|part| repeats(part, entry)) {
            parts.retain(|part| !repeats(entry, part));
            parts.push(entry);
        }
    }
    let text = given.map_or_else(|| parts.join("\n"), str::to_owned);
    Ok(Op::Rewrite { entries: ids.to_vec(), text, leave: Leave::default() })
}

fn edit(audit: &Audit<'_>, id: &str, given: Option<&str>) -> Result<Op> {
    let coverage = coverage(audit, id);
    let remainder = coverage.map(|coverage| coverage.remainder.as_str()).filter(|remainder| !remainder.is_empty());
    let Some(text) = given.or(remainder) else {
        let fault = msg!("memory-no-remainder", "that entry is not partly covered, so it has no remainder");
        return Err(Error::new(fault).hint(msg!("memory-no-remainder-hint", "give the new text instead")));
    };
    let leave = coverage.map(Coverage::leave).unwrap_or_default();
    Ok(Op::Rewrite { entries: vec![id.to_owned()], text: text.to_owned(), leave })
}
