//! The part of a change that the `hermes` program makes. It comes first, because it is the likeliest to fail.

use super::disk::Disk;
use super::undo_log;
use crate::base::error::{Error, Result};
use crate::base::text::quote;
use crate::base::time::Time;
use crate::hermes::edit::{HermesEdit, Progress};
use crate::hermes::{Home, program};
use crate::messages::{Message, msg};

/// Makes the edit unless it is made, and reads the file again to see that it is.
pub fn make(home: &Home, edit: &HermesEdit) -> Result<()> {
    let before = home.afresh();
    match edit.progress(&before)? {
        Progress::Made => return Ok(()),
        Progress::NotMade => {}
        Progress::ChangedOtherwise | Progress::JobGone => {
            let fault = msg!("hermes-edit-raced", "has just been changed by something else");
            return Err(Error::new(fault).at(&home.path(edit.file())).hint(run_again()));
        }
    }
    let arguments = edit.arguments(&before)?;
    let said = program::run(home, &arguments)?;
    if edit.progress(&home.afresh())? == Progress::Made {
        return Ok(());
    }
    let command: Vec<_> = arguments.iter().map(|word| quote(word)).collect();
    let fault = msg!("hermes-edit-failed", "`hermes` did not {$edit}: {$said}", edit = edit.describe(), said);
    Err(Error::new(fault).hint_command(home.hermes_command(&command.join(" "))))
}

/// Reverses those of `edits` that are made, for the change with this `title`. What cannot be reversed must not hold
/// up later changes, so it becomes a change of its own in the undo log. Gives what to say of that.
pub fn reverse(disk: &Disk, home: &Home, edits: &[HermesEdit], title: &Message, at: Time) -> Result<Option<Message>> {
    let mut left = Vec::new();
    for edit in edits.iter().rev() {
        let is_made = edit.progress(&home.afresh()).is_ok_and(|progress| progress == Progress::Made);
        if is_made && make(home, &edit.reversed()).is_err() {
            left.insert(0, edit.clone());
        }
    }
    if left.is_empty() {
        return Ok(None);
    }
    let edits = Message::list(left.iter().map(HermesEdit::describe));
    let number = undo_log::add_left_edits(disk, home, title.clone(), at, left)?;
    Ok(Some(msg!(
        "hermes-edit-left",
        "`hermes` could not take this back: {$edits}. Once it works again, run: {$command}",
        edits,
        command = home.command(&format!("hermes-upkeep undo {number}"))
    )))
}

pub fn run_again() -> Message {
    msg!("change-run-again", "run the command again")
}
