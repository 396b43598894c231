//! `memory-tidy --target`: the fixes that need no decision, and then moves, until each file is down to a share of its limit.

use serde_json::{Value, json};

use super::reviewed::ReviewedPlan;
use super::{draft_of, propose};
use crate::base::error::Result;
use crate::finding::fix::memory::MemoryEdit;
use crate::hermes::memory::Target;
use crate::job::{Answer, Context, Proposal};
use crate::memory::audit::Audit;
use crate::memory::draft::Draft;
use crate::memory::relief::{self, ScopedEntry};
use crate::messages::msg;

pub fn propose(cx: Context<'_>, percent: usize, only: Option<Target>) -> Result<Proposal> {
    let (draft, _) = draft(cx, percent, only)?;
    let mut proposal = propose::proposal(&draft, cx.now)?;
    let result = draft.result()?;
    proposal.json.insert("plan".into(), json!(ReviewedPlan::of(&draft, &result)));
    proposal.json.insert("files".into(), propose::sizes(cx.home, &result));
    Ok(proposal)
}

/// In JSON it has all that a reviewer needs: the plan, and every entry with its id.
pub fn show(cx: Context<'_>, percent: usize, only: Option<Target>) -> Result<Answer> {
    let (draft, entries) = draft(cx, percent, only)?;
    let row = |entry: &ScopedEntry| {
        let id = relief::id(entry.place.target, &entry.text);
        json!({"id": id, "subject": entry.place.to_string(), "scope": entry.scope.name(), "text": entry.text})
    };
    let mut answer = propose::show(&draft)?;
    if let Value::Object(fields) = &mut answer.json {
        fields.insert("plan".into(), json!(ReviewedPlan::of(&draft, &draft.result()?)));
        fields.insert("entries".into(), entries.iter().map(row).collect());
    }
    Ok(answer)
}

fn draft(cx: Context<'_>, percent: usize, only: Option<Target>) -> Result<(Draft<'_>, Vec<ScopedEntry>)> {
    let audit = Audit::of_both_files(cx.home, cx.settings)?;
    let is_wanted = |target: Target| only.is_none_or(|only| only == target);
    let mut edits = Vec::new();
    for item in audit.open().filter(|item| item.needs_no_decision()) {
        let Some(edit) = item.edit() else { continue };
        let target = match edit {
            MemoryEdit::Reformat(target) => Some(*target),
            _ => edit.place().map(|place| place.target),
        };
        if target.map_or(only.is_none(), is_wanted) {
            edits.push((&item.finding, edit));
        }
    }
    let mut draft = draft_of(cx, &edits)?;
    let entries = relief::scoped_entries(cx.home, cx.settings, &audit.kept);
    let goals = Vec::from_iter(Target::BOTH.into_iter().filter(|&it| is_wanted(it)).map(|target| (target, percent)));
    relief::relieve(&mut draft, &entries, &goals)?;

    let result = draft.result()?;
    for (target, _) in goals {
        let used = result.chars(target) * 100 / target.limit(cx.home.config()?);
        if used > percent {
            draft.remarks.push(msg!(
                "memory-target-short",
                "{$file} stops at {$used}%, short of {$percent}%: the rest may be needed in any conversation. To see why: {$command}",
                file = target.file_name(),
                used,
                percent,
                command = cx.home.command("memory-audit --entries")
            ));
        }
    }
    Ok((draft, entries))
}
