//! Finds thousands of short strings in megabytes of text, ignoring ASCII case.

use aho_corasick::{AhoCorasick, AhoCorasickKind};

/// The fastest automaton takes up to a kilobyte for each byte of the strings, so it is used only below this many.
const MOST_BYTES_FOR_DFA: usize = 20_000;

/// A set of strings to look for. Each is known by its position in the list that it was made from.
pub struct Search(Option<AhoCorasick>);

impl Search {
    pub fn new(needles: &[String]) -> Self {
        let is_small = needles.iter().map(String::len).sum::<usize>() <= MOST_BYTES_FOR_DFA;
        let kind = if is_small { AhoCorasickKind::DFA } else { AhoCorasickKind::ContiguousNFA };
        // Building fails only past billions of states. Nothing is found then, which only ever keeps an entry.
        Self(AhoCorasick::builder().ascii_case_insensitive(true).kind(Some(kind)).build(needles).ok())
    }

    /// The needles that `text` holds, in ascending order.
    pub fn find(&self, text: &[u8]) -> Vec<u32> {
        let Some(automaton) = &self.0 else { return Vec::new() };
        let mut found: Vec<u32> = automaton.find_overlapping_iter(text).map(|hit| hit.pattern().as_u32()).collect();
        found.sort_unstable();
        found.dedup();
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn needles_that_overlap_are_all_found_and_no_others() {
        let search = Search::new(&["rsync", "备份", "async", "sync"].map(String::from));
        assert_eq!(search.find("RSync做备份".as_bytes()), [0, 1, 3]);
    }
}
