//! Finds thousands of short strings in megabytes of text, ignoring ASCII case.

use aho_corasick::Anchored;
use aho_corasick::automaton::Automaton;
use aho_corasick::dfa::DFA;
use aho_corasick::nfa::contiguous::NFA;

/// The fastest automaton takes up to a kilobyte for each byte of the strings, so it is used only below this many.
const MOST_BYTES_FOR_DFA: usize = 20_000;
/// Each step of an automaton waits for the one before. The processor can work on several parts of a text meanwhile.
const PARTS: usize = 4;

/// A set of strings to look for. Each is known by its position in the list that it was made from.
pub struct Search {
    /// Building fails only past billions of states. Nothing is found then, which only ever keeps an entry.
    automaton: Option<Kind>,
}

enum Kind {
    Fast(DFA),
    Small(NFA),
}

impl Search {
    pub fn new(needles: &[String]) -> Self {
        let automaton = match needles.iter().map(String::len).sum::<usize>() <= MOST_BYTES_FOR_DFA {
            true => DFA::builder().ascii_case_insensitive(true).prefilter(false).build(needles).map(Kind::Fast),
            false => NFA::builder().ascii_case_insensitive(true).prefilter(false).build(needles).map(Kind::Small),
        };
        Self { automaton: automaton.ok() }
    }

    /// The needles that `text` holds, in ascending order.
    pub fn find(&self, text: &[u8]) -> Vec<u32> {
        let mut found = match &self.automaton {
            Some(Kind::Fast(automaton)) => matches(automaton, text),
            Some(Kind::Small(automaton)) => matches(automaton, text),
            None => Vec::new(),
        };
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// Each part runs on into the next, far enough to finish any needle that starts in it.
fn matches(automaton: &impl Automaton, text: &[u8]) -> Vec<u32> {
    let Ok(start) = automaton.start_state(Anchored::No) else { return Vec::new() };
    let (mut states, length, mut found) = ([start; PARTS], text.len().div_ceil(PARTS), Vec::new());
    for offset in 0..text.len().min(length + automaton.max_pattern_len()) {
        for (part, state) in states.iter_mut().enumerate() {
            let Some(&byte) = text.get(part * length + offset) else { continue };
            *state = automaton.next_state(Anchored::No, *state, byte);
            if automaton.is_match(*state) {
                found.extend((0..automaton.match_len(*state)).map(|at| automaton.match_pattern(*state, at).as_u32()));
            }
        }
    }
    found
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
