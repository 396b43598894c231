//! A reply to a briefing, as a person types it in a chat. The shipped skill and the plugin both hand their words to
//! `hermes-upkeep reply`, so what a reply means and who may give one are decided here and nowhere else.

pub mod grammar;
pub mod review;
pub mod sender;

use super::answers::Scope;
use super::by_hand::Command;
use crate::base::error::{Error, Result};
use crate::base::{chat, text};
use crate::change::undo_log;
use crate::hermes::Home;
use crate::hermes::locate::{self, Location};
use crate::messages::{Language, Message, msg};

/// Some platforms cut a message at 4,000 characters.
const MOST_CHARACTERS: usize = 3_600;
const LONGEST_LINE: usize = 600;

/// The change that a bare "undo" takes back: the last that a reply made, unless that is an undo or has been undone. A
/// message that arrives twice must not reach further back, and what was done at a terminal is not the chat's to undo.
pub fn change_to_undo(homes: &[Location]) -> Result<Option<u64>> {
    let mut by_reply = Vec::new();
    for home in homes {
        for entry in undo_log::entries(&home.root)? {
            let chain = entry.chain();
            let stands = chain.len() == 1;
            let own = chain.into_iter().filter(|change| undo_log::is_by_reply(&change.run));
            by_reply.extend(own.map(|change| (change.run, stands.then_some(change.number))));
        }
    }
    Ok(by_reply.into_iter().max().and_then(|(_, number)| number))
}

/// The profile of this name, if it may be shown in this chat.
pub fn profile(command: Command<'_>, name: &str) -> Result<Location> {
    let here = command.common.location()?;
    let mut homes = super::own_chat::shared_with(&here, locate::all(Some(&here.root))?);
    if let Some(at) = homes.iter().position(|home| home.profile_name().eq_ignore_ascii_case(name)) {
        return Ok(homes.remove(at));
    }
    let names: Vec<_> = homes.iter().map(Location::profile_name).collect();
    Err(Error::new(msg!(
        "reply-no-profile",
        "this chat has no profile named {$name}, only {$names}",
        name = text::label(name, 40),
        names = Message::some_of(&names, 10)
    )))
}

/// Those of the briefing's homes that have what a reply names. If none has, the main one, which will say so.
pub fn homes_with(scope: &Scope<'_>, has_it: impl Fn(&Home) -> bool) -> Vec<Location> {
    let mut homes = scope.homes.clone();
    homes.retain(|home| has_it(&Home::new(home.clone())));
    if homes.is_empty() { vec![scope.home().clone()] } else { homes }
}

/// An answer that fits one message. Its last line stays, since that says how to go on or how to undo.
pub fn fitted(answer: &str, language: Language) -> String {
    if answer.chars().count() <= MOST_CHARACTERS {
        return answer.to_owned();
    }
    let mut lines: Vec<_> = answer.lines().map(shortened).collect();
    let last = lines.pop_if(|line| !line.starts_with("```")).unwrap_or_default();
    let mut kept = String::new();
    let mut left_out = lines.len();
    for line in &lines {
        if kept.chars().count() + line.chars().count() + last.chars().count() > MOST_CHARACTERS {
            break;
        }
        kept += &format!("{line}\n");
        left_out -= 1;
    }
    if kept.lines().filter(|line| line.starts_with("```")).count() % 2 == 1 {
        kept += "```\n";
    }
    if left_out > 0 {
        let note =
            msg!("reply-cut", "… {$left_out} more lines. `hermes-upkeep` in a terminal shows them all.", left_out);
        kept += &format!("{}\n", note.render_in(language));
    }
    format!("{kept}{last}\n")
}

fn shortened(line: &str) -> String {
    if line.chars().count() > LONGEST_LINE { chat::shortened(line, LONGEST_LINE) } else { line.to_owned() }
}
