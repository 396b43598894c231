//! The part of a change that the `hermes` program makes. It comes first, because it is the likeliest to fail.

use crate::base::error::{Error, Result};
use crate::base::text::quote;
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
            return Err(Error::new(fault).at(&home.path(edit.file())).hint(super::journal::run_again()));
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

/// Reverses those of `edits` that are made. Gives what could not be reversed, which must not hold up later changes.
pub fn reverse(home: &Home, edits: &[HermesEdit]) -> Option<Message> {
    let mut left = Vec::new();
    for edit in edits.iter().rev() {
        let is_made = edit.progress(&home.afresh()).is_ok_and(|progress| progress == Progress::Made);
        if is_made && make(home, &edit.reversed()).is_err() {
            left.push(edit.describe());
        }
    }
    if left.is_empty() {
        return None;
    }
    Some(msg!("hermes-edit-left", "`hermes` could not take this back: {$edits}", edits = Message::list(left)))
}
