//! `memory-tidy`: turns the fixes of findings, or the user's own choices, into a plan.

pub mod by_hand;
pub mod choice;
mod propose;
pub mod reviewed;
pub mod target;
pub mod unmove;

pub use self::propose::nothing_to_change;
use super::audit;
use super::draft::{Action, Change, Draft};
use super::kept::Kept;
use super::layout::split_at_marks;
use super::relief;
use crate::base::error::Result;
use crate::finding::Finding;
use crate::finding::fix::memory::MemoryEdit;
use crate::job::{Context, Proposal};
use crate::messages::msg;

pub const TOOL: &str = "memory-tidy";

/// Adds the memory fixes to `proposal`, as one change to the files.
pub fn plan_fixes(cx: Context<'_>, edits: &[(&Finding, &MemoryEdit)], proposal: &mut Proposal) -> Result<()> {
    propose::add_to(proposal, &draft_of(cx, edits)?, cx.now)
}

fn draft_of<'a>(cx: Context<'a>, edits: &[(&Finding, &MemoryEdit)]) -> Result<Draft<'a>> {
    let mut draft = Draft::new(cx.home, cx.settings);
    let mut keepers = audit::keepers(cx.home)?;
    keepers.extend(edits.iter().filter_map(|(_, edit)| edit.keeper()));
    let (mut goals, mut moves) = (Vec::new(), Vec::new());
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
            MemoryEdit::Move(place) => moves.push((*place, finding.rule.id)),
            MemoryEdit::Relieve { target, percent } => goals.push((*target, *percent)),
            MemoryEdit::RemoveNote { text, .. } => draft.taken_notes.push((text.clone(), None)),
            MemoryEdit::Repoint => draft.repoints = true,
            MemoryEdit::Rewrite { place, text, replaced_by } => {
                let action = if replaced_by.is_some() { Action::Trim } else { Action::Edit };
                draft.change(*place, Change { becomes: split_at_marks(text), ..change(action) });
            }
        }
    }
    // Last, so that only what no other fix takes is moved, and no more of it than is still needed.
    for (place, reason) in moves {
        draft.move_entry(place, None, reason);
    }
    if !goals.is_empty() {
        let entries = relief::scoped_entries(cx.home, cx.settings, &Kept::load(cx.home)?);
        relief::relieve(&mut draft, &entries, &goals)?;
    }
    // The pointer can be longer than the one entry that it stands for. That must not stop the other fixes.
    if !draft.moves.is_empty() && draft.would_overflow()? {
        draft.moves.clear();
        draft
            .remarks
            .push(msg!("memory-no-room-for-pointer", "Nothing is moved, since there is no room for the pointer."));
    }
    Ok(draft)
}
