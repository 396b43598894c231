//! `hermes-upkeep undo`: plans the reverse of an entry in the undo log, over whatever has been done since.

mod detail;
mod files;
mod folders;
mod ledger;
mod merge;
mod records;

use std::path::Path;

use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::text::slashed;
use crate::base::time;
use crate::change::Plan;
use crate::change::undo_log::{self, Entry, Record};
use crate::hermes::edit::Progress;
use crate::job::{Answer, Context, Proposal};
use crate::messages::{Lines, Message, msg};

const MOST_DETAILS: usize = 12;

/// The reverse of one change, while it is being worked out.
struct Reversal<'a> {
    cx: Context<'a>,
    entry: &'a Entry,
    record: &'a Record,
    plan: Plan,
    /// What the plan does, a line each.
    details: Vec<Message>,
    /// What will not be as it was before the change.
    remarks: Vec<Message>,
}

/// Undoes the entry in `folder`.
pub fn propose(cx: Context<'_>, folder: &Path) -> Result<Proposal> {
    let entry = find(cx, folder)?;
    let or_skip = |error: Error| {
        let command = cx.home.command("hermes-upkeep undo --skip");
        error.hint(msg!(
            "undo-refused-hint",
            "to leave that change and reach the one before it, run: {$command}",
            command
        ))
    };
    let record = entry.record.as_ref().map_err(|error| or_skip(error.clone().nothing_changed()))?;
    let change = &name(record);
    let plan = Plan::undoing(msg!("undo-title", "undo {$change}", change));
    let mut reversal = Reversal { cx, entry: &entry, record, plan, details: Vec::new(), remarks: Vec::new() };
    reversal.plan_all().map_err(|error| {
        or_skip(error.with_consequence(msg!("undo-refused", "so {$change} was not undone", change)))
    })?;

    let Reversal { mut plan, mut details, remarks, .. } = reversal;
    if plan.is_empty() {
        details.push(msg!("undo-nothing-left", "nothing of it is left to reverse"));
    } else if details.is_empty() && remarks.is_empty() {
        details.push(msg!("undo-own-records", "only our own records change"));
    }
    // Last, so that an undo which stops half way can be run again.
    plan.step(entry.removal());
    plan.action("undo", record.title.render());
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
    for line in details.into_iter().chain(remarks) {
        proposal.preview.push_indented(line.clone());
        proposal.done.push_indented(line);
    }
    proposal.json.insert("change".into(), to_json(&entry));
    Ok(proposal)
}

/// Takes the entry in `folder` out of the log, and leaves its change as it is.
pub fn skip(cx: Context<'_>, folder: &Path) -> Result<Proposal> {
    let entry = find(cx, folder)?;
    let change = &describe(&entry);
    let mut plan = Plan::undoing(msg!("undo-skip-title", "skip {$change}", change));
    plan.step(entry.removal());
    plan.action("skip", slashed(folder));
    Ok(Proposal {
        plan,
        preview: msg!("undo-would-skip", "Would keep {$change}, which `undo` could then no longer reverse", change)
            .into(),
        done: msg!("undo-skipped", "Kept {$change}. The next `undo` goes to the change before it.", change).into(),
        asks: true,
        json: [("change".to_owned(), to_json(&entry))].into_iter().collect(),
        ..Proposal::default()
    })
}

pub fn nothing_to_undo() -> Proposal {
    let mut proposal = Proposal::nothing_to_do(msg!("undo-nothing", "Nothing to undo."));
    proposal.json.insert("change".into(), Value::Null);
    proposal
}

pub fn list(cx: Context<'_>) -> Result<Answer> {
    let entries: Vec<_> = undo_log::entries(&cx.home.root)?.collect();
    let text: Lines = if entries.is_empty() { nothing_to_undo().done } else { entries.iter().map(describe).collect() };
    Ok(Answer::new(text, json!({"changes": Vec::from_iter(entries.iter().map(to_json))})))
}

fn find(cx: Context<'_>, folder: &Path) -> Result<Entry> {
    let found = undo_log::entries(&cx.home.root)?.find(|entry| entry.folder == folder);
    found.ok_or_else(|| {
        let error = Error::new(msg!("undo-raced", "that change has just been undone by another command"));
        error.nothing_changed().hint_command(cx.home.command("hermes-upkeep undo --list"))
    })
}

fn name(record: &Record) -> Message {
    let time = record.at.with_timezone(&chrono::Local).format("%Y-%m-%d %H:%M").to_string();
    msg!("undo-change", "\"{$title}\" of {$time}", title = &record.title, time)
}

fn describe(entry: &Entry) -> Message {
    let damaged = |_| msg!("undo-damaged", "a change whose record is damaged ({$path})", path = slashed(&entry.folder));
    entry.record.as_ref().map_or_else(damaged, name)
}

fn to_json(entry: &Entry) -> Value {
    let record = entry.record.as_ref().ok();
    json!({"title": describe_title(entry).render(), "at": record.map(|record| time::iso(record.at))})
}

fn describe_title(entry: &Entry) -> Message {
    entry.record.as_ref().map_or_else(|_| describe(entry), |record| record.title.clone())
}

impl Reversal<'_> {
    fn plan_all(&mut self) -> Result<()> {
        self.record.locks.iter().for_each(|lock| self.plan.lock(lock.clone()));
        self.plan_hermes_edits()?;
        let moved = self.plan_moves()?;
        let rewritten = self.plan_files(&moved)?;
        self.plan_layout();
        self.plan_usage(&moved)?;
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
                Progress::ChangedOtherwise | Progress::JobGone => self.remarks.push(msg!(
                    "undo-edit-overtaken",
                    "left out, since it has been changed again or removed: {$edit}",
                    edit = edit.describe()
                )),
            }
        }
        Ok(())
    }

    /// Why the undo is refused.
    fn refusal(&self, path: &Path, fault: Message) -> Error {
        Error::new(fault).at(&self.cx.home.path(path))
    }
}
