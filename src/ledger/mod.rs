//! Hermes's ledger of skill changes: reading it, and keeping it small.

pub mod dropped;
pub mod history;
pub mod prune;
pub mod show;

use crate::messages::{Message, msg};

pub fn count_rows(n: usize) -> Message {
    msg!("ledger-count-rows", "{$n} {$n ->\n[one] ledger row\n*[other] ledger rows\n}", n)
}
