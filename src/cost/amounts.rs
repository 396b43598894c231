//! Bytes, tokens and money, rounded for a person.

use crate::hermes::state_db::sessions::Spent;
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
    match details.is_empty() {
        true => msg!("cost-tokens", "{$tokens} tokens", tokens),
        false => {
            msg!("cost-tokens-detailed", "{$tokens} tokens ({$details})", tokens, details = Message::list(details))
        }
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
