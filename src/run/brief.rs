//! Writes a briefing, with the numbers in it stored first: a reply may come at once.

use crate::base::chat;
use crate::base::error::Result;
use crate::change::Writer;
use crate::cron::plugin;
use crate::hermes::Home;
use crate::hermes::locate::Location;
use crate::report::briefing::{Answers, Briefing, Request};
use crate::report::numbers::{self, Numbers};
use crate::schedule;

use super::flags::Common;

/// Which of these homes keeps the numbers: the one that a reply without `--all-profiles` reaches, else the first.
pub fn keeper<'a>(common: &Common, mut homes: impl Iterator<Item = &'a Location>) -> usize {
    let usual = common.location().ok();
    usual.and_then(|usual| homes.position(|home| home.root == usual.root)).unwrap_or(0)
}

/// How a briefing can be answered in one of this home's chats.
pub fn answers_in_chat(home: &Home) -> Answers {
    let has_skill = schedule::skill::is_installed(home);
    match chat::replying() {
        // A reply has just arrived, so the next one can come the same way.
        Some("") => Answers::ByReply,
        Some(_) => Answers::ByPlugin { has_skill },
        None if plugin::works(home) => Answers::ByPlugin { has_skill },
        None if has_skill => Answers::ByReply,
        None => Answers::ByCommand,
    }
}

/// Stores the numbers if they differ from those on disk.
pub fn store_numbers(writer: &Writer, home: &Location, numbers: &Numbers) -> Result<()> {
    if *numbers == Numbers::load(&home.root) { Ok(()) } else { writer.store(numbers::FILE.as_ref(), numbers) }
}

/// `writer` is that of the `keeper` of the numbers. Without one, or if it fails, the briefing offers no answers.
pub fn write(request: Request<'_>, numbers: &mut Numbers, keeper: &Location, writer: Option<&Writer>) -> Briefing {
    let before = numbers.clone();
    let briefing = Briefing::write(&request, numbers);
    if writer.is_some_and(|writer| store_numbers(writer, keeper, numbers).is_ok()) || *numbers == before {
        return briefing;
    }
    *numbers = before;
    Briefing::write(&Request { answers: Answers::NotYet, ..request }, &mut numbers.clone())
}
