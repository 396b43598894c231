//! `disk-audit`: what is big in the home, what grew, and when the disk will be full. It deletes nothing.

mod history;
mod kind;
mod measure;
mod rules;

use serde::Serialize;

use self::history::History;
use self::measure::{Part, Sizes};
use crate::base::error::Result;
use crate::base::sys;
use crate::base::text::size;
use crate::job::{Answer, Context, Job, JobContext, Outcome};
use crate::messages::{Lines, Message, count, msg};

pub static JOB: Job = Job { name: "disk-audit", rules: rules::RULES, writes: false, reads_bodies: false, decide };

const PARTS_LISTED: usize = 15;

fn decide(cx: &JobContext<'_>) -> Result<Outcome> {
    let sizes = Sizes::of(&cx.home.root)?;
    let mut history = cx.recall::<History>();
    let mut outcome = Outcome::default();
    let growth = history.growth(cx, &sizes);
    let free = sys::free_bytes(&cx.home.root);
    outcome.findings.extend(free.and_then(|free| rules::low::check(cx, free, &sizes, growth.as_ref())));
    outcome.findings.extend(rules::large::check(cx, &sizes));
    outcome.findings.extend(growth.as_ref().and_then(|growth| rules::grew::check(cx, &sizes, growth)));
    if free.is_none() {
        outcome.unchecked.push(&rules::low::RULE);
    }
    history.add(cx, &sizes);
    outcome.remember(&history);
    outcome.metric("megabytes", sizes.bytes() / 1_000_000);
    Ok(outcome)
}

/// `disk-audit --sizes`
pub fn list(cx: Context<'_>) -> Result<Answer> {
    let sizes = Sizes::of(&cx.home.root)?;
    let free = sys::free_bytes(&cx.home.root);
    let total = size(sizes.bytes());
    let files = count::files(sizes.files());
    let mut heading = msg!("disk-total", "The home holds {$total} in {$files}", total, files);
    if let Some(free) = free {
        heading = heading.then(msg!("disk-free", "{$free} of the disk is free", free = size(free)));
    }
    let mut text = Lines::from(heading);
    for part in sizes.parts.iter().take(PARTS_LISTED).filter(|part| part.bytes > 0) {
        text.push_indented(Message::text(format!("{:>9}  {}", size(part.bytes), part.path)));
    }
    Ok(Answer::new(text, Listing { bytes: sizes.bytes(), files: sizes.files(), free_bytes: free, parts: &sizes.parts }))
}

#[derive(Serialize)]
struct Listing<'a> {
    bytes: u64,
    files: u64,
    free_bytes: Option<u64>,
    parts: &'a [Part],
}
