//! The audit's rules. A new one is a file here, and its line in [`CHECKS`].

mod blocked;
mod config;
mod conflict;
mod covered;
mod dead_reference;
mod duplicate;
mod format;
mod full;
mod notes;
mod pointer;
mod procedure;
mod secret;
mod stale;

pub use self::full::{RULE as FULL, cause as full_cause};
use super::Audit;
use super::held::Held;
use crate::base::text::excerpt;
use crate::finding::fix::{FixKind, Leave, Op};
use crate::finding::{Check, Finding, Fix, Rule, rules_of};
use crate::hermes::Home;
use crate::hermes::memory::Place;
use crate::memory::context::ContextNote;
use crate::memory::judge::Judged;
use crate::memory::{layout, relief};
use crate::messages::{Message, count, msg};

type Run = fn(&Audit<'_>) -> Vec<Finding>;

/// In the order of a report. They run from the last to the first, so each sees the findings of those below it.
pub const CHECKS: &[Check<Run>] = &[
    Check { rule: &full::RULE, run: full::check },
    Check { rule: &blocked::RULE, run: blocked::check },
    Check { rule: &secret::RULE, run: secret::check },
    Check { rule: &format::RULE, run: format::check },
    Check { rule: &notes::RULE, run: notes::check },
    Check { rule: &pointer::RULE, run: pointer::check },
    Check { rule: &conflict::RULE, run: conflict::check },
    Check { rule: &dead_reference::RULE, run: dead_reference::check },
    Check { rule: &duplicate::RULE, run: duplicate::check },
    Check { rule: &covered::WHOLLY, run: covered::check_wholly },
    Check { rule: &stale::RULE, run: stale::check },
    Check { rule: &config::RULE, run: config::check },
    Check { rule: &covered::PARTLY, run: covered::check_partly },
    Check { rule: &procedure::RULE, run: procedure::check },
];

pub static ALL: [&Rule; CHECKS.len()] = rules_of(CHECKS);

/// Those that cannot be checked while a skill is unreadable.
pub static NEED_SKILLS: [&Rule; 3] = [&covered::WHOLLY, &covered::PARTLY, &dead_reference::RULE];

/// How much of an entry, and of a line that bears on it, a message quotes.
const ENTRY_SHOWN: usize = 48;
const LINE_SHOWN: usize = 72;

impl Judged<'_> {
    /// Its start, for a message to quote.
    fn start(&self) -> String {
        excerpt(&self.entry.text, ENTRY_SHOWN)
    }

    /// A finding about it. It keeps its fingerprint while the entry is unchanged; the first release also hashed its `grounds`.
    fn finding(&self, rule: &'static Rule, message: Message, grounds: &str) -> Finding {
        let frees = layout::size(&self.entry.text);
        let identity = format!("{}\0{}\0", self.place.target.file_name(), self.entry.text);
        Finding::new(rule, self.place.to_string(), message)
            .identity(&identity)
            .former_identity(identity + grounds)
            .path(self.place.target.path())
            .line(self.entry.line)
            .opening(&self.entry.text)
            .data("frees", frees)
            .amount(frees as u64)
    }
}

/// Ends the finding's message with the characters that settling it frees.
fn with_gain(mut finding: Finding) -> Finding {
    let characters = count::characters(finding.amount);
    let gain = msg!("memory-frees", "frees {$characters}", characters);
    finding.in_short = finding.in_short.map(|message| message.then(gain.clone()));
    finding.message = finding.message.then(gain);
    finding
}

/// Gives the finding a fix that only `memory-tidy` makes, when it is named, and that command as the hint.
fn suggest(home: &Home, finding: Finding, summary: Message, op: Op) -> Finding {
    let words = ["memory-tidy", "--apply", &finding.short_fingerprint()];
    let suggestion = Fix::new(FixKind::Choice, summary, op).argv(home.argv(&words));
    Finding { suggestion: Some(suggestion), ..finding.hint_command(home.command(&words.join(" "))) }
}

/// `leave` names what says the same, if anything does.
fn suggest_removal(home: &Home, finding: Finding, place: Place, leave: Leave) -> Finding {
    suggest(home, finding, remove_summary(), Op::Remove { entries: id_at(home, place), leave })
}

fn suggest_note_removal(home: &Home, finding: Finding, note: &ContextNote, leave: Leave) -> Finding {
    suggest(home, finding, remove_summary(), Op::Remove { entries: vec![note.id()], leave })
}

fn suggest_move(home: &Home, finding: Finding, place: Place) -> Finding {
    suggest(home, finding, move_summary(), Op::Move { entries: id_at(home, place), topic: None })
}

fn id_at(home: &Home, place: Place) -> Vec<String> {
    Vec::from_iter(place.entry(home).map(|entry| relief::full_id(place.target, &entry.text)))
}

/// Offers the finding's suggestion as a safe fix, for one that takes no word out of the prompt.
fn proved(mut finding: Finding) -> Finding {
    finding.fix = finding.suggestion.take().map(|fix| Fix { kind: FixKind::Safe, ..fix });
    finding
}

/// Gives the finding the hint to rewrite its entry.
fn with_edit_hint(home: &Home, finding: Finding) -> Finding {
    let command = home.command(&format!("memory-tidy edit {}", finding.short_fingerprint()));
    finding.hint_command(command)
}

fn remove_summary() -> Message {
    msg!("memory-fix-remove", "remove this entry")
}

fn move_summary() -> Message {
    msg!("memory-fix-move", "move it to your notes file, word for word")
}
