//! Says what pruning freed, if that is much.

use crate::base::{text, time};
use crate::finding::{Finding, Role, Rule, Severity};
use crate::hermes::ledger::FILE;
use crate::job::JobContext;
use crate::messages::{count, msg};

pub static PRUNED: Rule = Rule {
    id: "ledger-pruned",
    severity: Severity::Info,
    role: Role::Done,
    title: "Ledger pruned",
    why: "Those old changes can no longer be rolled back.",
    explanation: "Pruning freed 10 MB or more. The rows that were dropped are in `upkeep/ledger-history`, without their \
                  files' contents.",
    example: "The first run on a ledger that has grown for a year.",
    ..Rule::USUAL
};

const WORTH_TELLING: u64 = 10_000_000;

pub fn notice(cx: &JobContext<'_>, rows: usize, blobs: usize, freed: u64) -> Option<Finding> {
    if freed < WORTH_TELLING {
        return None;
    }
    let rows = msg!("ledger-count-old", "{$n} {$n ->\n[one] old row\n*[other] old rows\n}", n = rows);
    let blobs = count::blobs(blobs);
    let size = text::size(freed);
    let message = match (cx.dry_run, cx.settings.ledger.free_now) {
        (true, true) => {
            msg!("ledger-would-free", "removing {$rows} and {$blobs} would free {$size}", rows, blobs, size)
        }
        (true, false) => msg!(
            "ledger-would-free-later",
            "removing {$rows} and {$blobs} would free {$size} at the next run",
            rows,
            blobs,
            size
        ),
        (false, true) => msg!("ledger-frees", "removing {$rows} and {$blobs} frees {$size}", rows, blobs, size),
        (false, false) => {
            msg!("ledger-frees-later", "removing {$rows} and {$blobs} frees {$size} at the next run", rows, blobs, size)
        }
    };
    let finding = Finding::new(&PRUNED, ".curator_ledger.jsonl", message);
    Some(finding.identity(time::iso(cx.now)).path(FILE).data("bytes_freed", freed))
}
