//! Amounts with their nouns, to be passed to a message as one argument: `3 days`.

use super::{Message, msg};

pub fn blobs(n: impl TryInto<u64>) -> Message {
    msg!("count-blobs", "{$n} {$n ->\n[one] blob\n*[other] blobs\n}", n = amount(n))
}

pub fn characters(n: impl TryInto<u64>) -> Message {
    msg!("count-characters", "{$n} {$n ->\n[one] character\n*[other] characters\n}", n = amount(n))
}

pub fn days(n: impl TryInto<u64>) -> Message {
    msg!("count-days", "{$n} {$n ->\n[one] day\n*[other] days\n}", n = amount(n))
}

pub fn entries(n: impl TryInto<u64>) -> Message {
    msg!("count-entries", "{$n} {$n ->\n[one] entry\n*[other] entries\n}", n = amount(n))
}

pub fn errors(n: impl TryInto<u64>) -> Message {
    msg!("count-errors", "{$n} {$n ->\n[one] error\n*[other] errors\n}", n = amount(n))
}

pub fn files(n: impl TryInto<u64>) -> Message {
    msg!("count-files", "{$n} {$n ->\n[one] file\n*[other] files\n}", n = amount(n))
}

pub fn findings(n: impl TryInto<u64>) -> Message {
    msg!("count-findings", "{$n} {$n ->\n[one] finding\n*[other] findings\n}", n = amount(n))
}

pub fn hours(n: impl TryInto<u64>) -> Message {
    msg!("count-hours", "{$n} {$n ->\n[one] hour\n*[other] hours\n}", n = amount(n))
}

pub fn jobs(n: impl TryInto<u64>) -> Message {
    msg!("count-jobs", "{$n} {$n ->\n[one] job\n*[other] jobs\n}", n = amount(n))
}

pub fn messages(n: impl TryInto<u64>) -> Message {
    msg!("count-messages", "{$n} {$n ->\n[one] message\n*[other] messages\n}", n = amount(n))
}

pub fn notes(n: impl TryInto<u64>) -> Message {
    msg!("count-notes", "{$n} {$n ->\n[one] note\n*[other] notes\n}", n = amount(n))
}

pub fn rows(n: impl TryInto<u64>) -> Message {
    msg!("count-rows", "{$n} {$n ->\n[one] row\n*[other] rows\n}", n = amount(n))
}

pub fn skills(n: impl TryInto<u64>) -> Message {
    msg!("count-skills", "{$n} {$n ->\n[one] skill\n*[other] skills\n}", n = amount(n))
}

pub fn snapshots(n: impl TryInto<u64>) -> Message {
    msg!("count-snapshots", "{$n} {$n ->\n[one] snapshot\n*[other] snapshots\n}", n = amount(n))
}

pub fn uses(n: impl TryInto<u64>) -> Message {
    msg!("count-uses", "{$n} {$n ->\n[one] use\n*[other] uses\n}", n = amount(n))
}

pub fn warnings(n: impl TryInto<u64>) -> Message {
    msg!("count-warnings", "{$n} {$n ->\n[one] warning\n*[other] warnings\n}", n = amount(n))
}

fn amount(n: impl TryInto<u64>) -> u64 {
    n.try_into().unwrap_or_default()
}
