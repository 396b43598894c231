//! Bytes, tokens and money, rounded for a person.

use super::spending::Purpose;
use crate::hermes::state_db::sessions::{REVIEW, Spent};
use crate::messages::{Message, msg};

/// Tokenizers differ, so whatever comes of this is an estimate.
pub fn tokens_in(bytes: usize) -> u64 {
    bytes.div_ceil(4) as u64
}

/// `4.5 KB`, `77 KB`. Like Hermes, it takes 1,024 bytes for one.
pub fn kilobytes(bytes: usize) -> String {
    if bytes < 1000 {
        return format!("{bytes} B");
    }
    let amount = bytes as f64 / 1024.0;
    if amount < 9.95 { format!("{amount:.1} KB") } else { format!("{amount:.0} KB") }
}

/// `950`, `12K`, `1.5M`.
pub fn tokens(number: u64) -> String {
    let units = [(1e9, "B"), (1e6, "M"), (1e3, "K")];
    let Some((size, unit)) = units.into_iter().find(|(size, _)| number as f64 >= size * 0.9995) else {
        return number.to_string();
    };
    let amount = number as f64 / size;
    if amount < 9.95 { format!("{amount:.1}{unit}") } else { format!("{amount:.0}{unit}") }
}

pub fn dollars(amount: f64) -> String {
    if amount < 0.005 { "<$0.01".to_owned() } else { format!("${amount:.2}") }
}

/// `60M tokens (40M cached, $12.30)`.
pub fn spent(spent: &Spent) -> Message {
    let mut details = Vec::new();
    if spent.cache_read_tokens > 0 {
        details.push(msg!("cost-cached", "{$tokens} cached", tokens = tokens(spent.cache_read_tokens)));
    }
    details.extend(spent.usd.map(|amount| Message::text(dollars(amount))));
    let tokens = tokens(spent.tokens());
    if details.is_empty() {
        return msg!("cost-tokens", "{$tokens} tokens", tokens);
    }
    msg!("cost-tokens-detailed", "{$tokens} tokens ({$details})", tokens, details = Message::list(details))
}

/// What amounts are compared by. Cached tokens cost little, so money is the better measure where it is known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Dollars,
    Tokens,
}

impl Unit {
    pub fn for_all(amounts: &[Spent]) -> Self {
        if amounts.iter().all(|spent| spent.usd.is_some()) { Self::Dollars } else { Self::Tokens }
    }

    pub fn of(self, spent: &Spent) -> f64 {
        match self {
            Self::Dollars => spent.usd.unwrap_or(0.0),
            Self::Tokens => spent.tokens() as f64,
        }
    }

    /// Less than this in a week is not worth the owner's time.
    pub fn least(self) -> f64 {
        match self {
            Self::Dollars => 5.0,
            Self::Tokens => 20e6,
        }
    }

    pub fn show(self, amount: f64) -> Message {
        match self {
            Self::Dollars => Message::text(dollars(amount)),
            Self::Tokens => spent(&Spent { input_tokens: amount as u64, ..Spent::default() }),
        }
    }
}

/// The value that `percent` of them do not pass.
pub fn percentile(amounts: &[f64], percent: usize) -> Option<f64> {
    let mut sorted = amounts.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get(sorted.len().checked_sub(1)? * percent / 100).copied()
}

pub fn purpose(purpose: &Purpose) -> Message {
    match purpose {
        Purpose::Source(name) => Message::text(name),
        Purpose::SideTask(task) if task == REVIEW => msg!("cost-task-review", "the background review"),
        Purpose::SideTask(task) => msg!("cost-task", "the side task {$task}", task),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_keep_two_or_three_digits() {
        assert_eq!([0, 999, 1_250, 9_990, 999_700, 60_520_320].map(tokens), ["0", "999", "1.2K", "10K", "1.0M", "61M"]);
        assert_eq!([0, 4_608, 78_848].map(kilobytes), ["0 B", "4.5 KB", "77 KB"]);
    }
}
