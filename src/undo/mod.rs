//! `hermes-upkeep undo`: plans the reverse of an entry in the undo log, over whatever has been done since.

pub mod choice;
mod config;
mod files;
mod folders;
mod ledger;
mod merge;
mod records;

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::text::slashed;
use crate::base::time;
use crate::change::Plan;
use crate::change::restore::Past;
use crate::change::undo_log::{self, Entry, Record};
use crate::hermes::edit::{HermesEdit, Progress};
use crate::job::{Answer, Context, Proposal};
use crate::messages::{Lines, Message, msg};

const MOST_DETAILS: usize = 12;

/// The reverse of one change, while it is being worked out.
struct Reversal<'a> {
    cx: Context<'a>,
    entry: &'a Entry,
    record: &'a Record,
    plan: Plan,
    /// What is still to be made as it was, once the folders are back.
    past: Past,
    /// The names of the skills that come out of the archive.
    unarchived: HashSet<String>,
    /// Whether something was no longer where the change had put it.
    misses_a_folder: bool,
    /// What the plan does, a line each.
    details: Vec<Message>,
    /// What will not be as it was before the change.
    remarks: Vec<Message>,
}

/// A change in JSON.
#[derive(Serialize)]
struct Listed {
    number: u64,
    title: String,
    at: Option<String>,
}

/// Undoes the change with this number.
pub fn propose(cx: Context<'_>, number: u64) -> Result<Proposal> {
    let entry = find(cx, number)?;
    let record = entry.record.as_ref().map_err(|error| or_skip(cx, number, error.clone().nothing_changed()))?;
    if is_undone(&entry, number) {
        return Ok(already_undone(&entry, number));
    }
    let change = &describe(&entry, number);
    let plan = Plan::new(msg!("undo-title", "undo {$change}", change));
    let mut reversal = Reversal {
        cx,
        entry: &entry,
        record,
        plan,
        past: Past::new(),
        unarchived: HashSet::new(),
        misses_a_folder: false,
        details: Vec::new(),
        remarks: Vec::new(),
    };
    reversal.plan_all().map_err(|error| {
        or_skip(cx, number, error.with_consequence(msg!("undo-refused", "so {$change} was not undone", change)))
    })?;

    let Reversal { mut plan, mut details, remarks, .. } = reversal;
    if plan.is_empty() {
        details.push(msg!("undo-nothing-left", "nothing of it is left to reverse"));
    } else if details.is_empty() && remarks.is_empty() {
        details.push(msg!("undo-own-records", "only our own records change"));
    }
    plan.undoes = Some((record.title.clone(), entry.chain()));
    plan.action(if record.is_undo() { "redo" } else { "undo" }, record.title.render());
    let mut proposal = Proposal {
        plan,
        preview: msg!("undo-would", "Would undo {$change}:", change).into(),
        done: msg!("undo-did", "Undid {$change}:", change).into(),
        asks: true,
        ..Proposal::default()
    };
    if details.len() > MOST_DETAILS {
        let rest = details.split_off(MOST_DETAILS - 1).len();
        details.push(msg!("undo-more", "and {$rest} more", rest));
    }
    proposal.add_details(details.into_iter().chain(remarks));
    proposal.add_json("change", listed(&entry, number));
    Ok(proposal)
}

fn or_skip(cx: Context<'_>, number: u64, error: Error) -> Error {
    let command = cx.home.command(&format!("hermes-upkeep undo --skip {number}"));
    error.hint(msg!("undo-refused-hint", "to leave that change and reach the one before it, run: {$command}", command))
}

fn already_undone(entry: &Entry, number: u64) -> Proposal {
    let mut proposal = Proposal::nothing_to_do(msg!(
        "undo-already",
        "Change {$number} is already undone, by change {$by}. Nothing was changed.",
        number = number.to_string(),
        by = entry.number.to_string()
    ));
    proposal.json.insert("change".into(), json!(listed(entry, number)));
    proposal.json.insert("undone_by".into(), entry.number.into());
    proposal
}

/// Takes the change with this number out of the log, and leaves it as it is.
pub fn skip(cx: Context<'_>, number: u64) -> Result<Proposal> {
    let entry = find(cx, number)?;
    if is_undone(&entry, number) {
        return Ok(already_undone(&entry, number));
    }
    let change = &describe(&entry, number);
    let mut plan = Plan::new(msg!("undo-skip-title", "skip {$change}", change));
    entry.remove(&cx.home.root, &mut plan)?;
    plan.action("skip", slashed(&entry.folder()));
    Ok(Proposal {
        plan,
        preview: msg!("undo-would-skip", "Would keep {$change}, which `undo` could then no longer reverse", change)
            .into(),
        done: msg!("undo-skipped", "Kept {$change}. The next `undo` goes to the change before it.", change).into(),
        asks: true,
        json: [("change".to_owned(), json!(listed(&entry, number)))].into_iter().collect(),
        ..Proposal::default()
    })
}

pub fn nothing_to_undo() -> Proposal {
    let mut proposal = Proposal::nothing_to_do(msg!("undo-nothing", "Nothing to undo."));
    proposal.json.insert("change".into(), Value::Null);
    proposal
}

/// The changes in the order in which a bare `undo` takes them, and then the undos.
pub fn list(cx: Context<'_>) -> Result<Answer> {
    let entries = undo_log::entries(&cx.home.root)?.filter(|entry| !entry.record.as_ref().is_ok_and(Record::is_empty));
    let (changes, undos): (Vec<_>, Vec<_>) = entries.partition(choice::is_change);
    let mut text: Lines = if changes.is_empty() { nothing_to_undo().done } else { changes.iter().map(line).collect() };
    if !undos.is_empty() {
        text.push(msg!("undo-list-undos", "To make a change again, undo its undo by number:"));
        undos.iter().for_each(|entry| text.push_indented(line(entry)));
    }
    let [changes, undos] = [changes, undos].map(|all| Vec::from_iter(all.iter().map(|it| listed(it, it.number))));
    Ok(Answer::new(text, json!({"changes": changes, "undos": undos})))
}

fn line(entry: &Entry) -> Message {
    msg!(
        "undo-listed",
        "[{$number}] {$change}",
        number = entry.number.to_string(),
        change = describe(entry, entry.number)
    )
}

fn find(cx: Context<'_>, number: u64) -> Result<Entry> {
    choice::entry_for(cx.home, number)?.ok_or_else(|| choice::missing(cx.home, number))
}

/// Whether an odd number of undos have followed that change.
fn is_undone(entry: &Entry, number: u64) -> bool {
    entry.chain().iter().filter(|change| change.number > number).count() % 2 == 1
}

fn time_of(entry: &Entry, number: u64) -> Option<time::Time> {
    entry.record.as_ref().ok()?;
    entry.chain().into_iter().find(|change| change.number == number).map(|change| change.at)
}

fn title(entry: &Entry, number: u64) -> Message {
    match &entry.record {
        Ok(record) if record.is_undo() == is_undone(entry, number) => record.title.clone(),
        Ok(record) => msg!("undo-of", "undo {$title}", title = &record.title),
        Err(_) => msg!("undo-damaged", "a change whose record is damaged ({$path})", path = slashed(&entry.folder())),
    }
}

fn describe(entry: &Entry, number: u64) -> Message {
    let title = title(entry, number);
    let Some(at) = time_of(entry, number) else { return title };
    let time = at.with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M").to_string();
    msg!("undo-change", "\"{$title}\" of {$time}", title, time)
}

fn listed(entry: &Entry, number: u64) -> Listed {
    Listed { number, title: title(entry, number).render(), at: time_of(entry, number).map(time::iso) }
}

impl Reversal<'_> {
    fn plan_all(&mut self) -> Result<()> {
        self.record.locks.iter().for_each(|lock| self.plan.lock(lock.clone()));
        self.plan_hermes_edits()?;
        self.plan_moves()?;
        let rewritten = self.plan_files()?;
        self.plan_layout();
        self.restore(&rewritten)?;
        self.plan_usage()?;
        self.plan_curator_state()?;
        self.plan_pruning()?;
        self.plan_rows(&rewritten);
        Ok(())
    }

    fn plan_hermes_edits(&mut self) -> Result<()> {
        for made in self.record.hermes_edits.iter().rev() {
            let edit = made.reversed();
            match edit.progress(self.cx.home)? {
                Progress::Made => {}
                Progress::NotMade => {
                    self.details.push(edit.describe());
                    self.plan.ask_hermes(edit);
                }
                Progress::ChangedOtherwise | Progress::JobGone => self.leave_out(&edit),
            }
        }
        Ok(())
    }

    fn leave_out(&mut self, edit: &HermesEdit) {
        let edit = edit.describe();
        self.remarks.push(msg!(
            "undo-edit-overtaken",
            "left out, since it has been changed again or removed: {$edit}",
            edit
        ));
    }

    /// Why the undo is refused.
    fn refusal(&self, path: &Path, fault: Message) -> Error {
        Error::new(fault).at(&self.cx.home.path(path))
    }
}
