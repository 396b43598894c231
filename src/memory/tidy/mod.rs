//! `memory-tidy`: turns the fixes of findings, or the user's own choices, into a plan.

pub mod by_hand;
pub mod choice;
mod propose;

pub use self::propose::nothing_to_change;
use super::audit;
use super::draft::{Action, Change, Draft};
use super::layout::split_at_marks;
use crate::base::error::Result;
use crate::finding::Finding;
use crate::finding::fix::memory::MemoryEdit;
use crate::job::{Context, Proposal};
use crate::messages::msg;

pub const TOOL: &str = "memory-tidy";

/// Adds the memory fixes to `proposal`, as one change to the files.
pub fn plan_fixes(cx: Context<'_>, edits: &[(&Finding, &MemoryEdit)], proposal: &mut Proposal) -> Result<()> {
    propose::add_to(proposal, &draft_of(cx, edits), cx.now)
}

fn draft_of<'a>(cx: Context<'a>, edits: &[(&Finding, &MemoryEdit)]) -> Draft<'a> {
    let mut draft = Draft::new(cx.home, cx.settings);
    let mut keepers = audit::keepers(cx.home);
    keepers.extend(edits.iter().filter_map(|(_, edit)| edit.keeper()));
    for (finding, edit) in edits {
        if let Some(place) = edit.place().filter(|place| keepers.contains(place)) {
            draft.remarks.push(msg!(
                "memory-keeper-stays",
                "{$place} stays, since a duplicate of it was removed",
                place = place.to_string()
            ));
            continue;
        }
        let change =
            |action| Change { replaced_by: edit.replacement().cloned(), ..Change::new(action, finding.rule.id) };
        match edit {
            MemoryEdit::Reformat(target) => drop(draft.reformatted.insert(*target)),
            MemoryEdit::Remove { place, .. } => draft.change(*place, change(Action::Remove)),
            MemoryEdit::Move(place) => draft.change(*place, change(Action::Move)),
            MemoryEdit::Rewrite { place, text, replaced_by } => {
                let action = if replaced_by.is_some() { Action::Trim } else { Action::Edit };
                draft.change(*place, Change { becomes: split_at_marks(text), ..change(action) });
            }
        }
    }
    draft
}
