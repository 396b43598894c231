//! Finds thousands of short strings in megabytes of text, ignoring ASCII case.
//!
//! An automaton of that many strings takes longer to build than this takes to run, and then
//! waits on one table look-up after another. Here each position is tested on its own.

use rustc_hash::FxHashMap;

/// The shortest string that can be found, in bytes.
pub const SHORTEST: usize = 4;

const BITS: u32 = 16;
const BLOCK: usize = 256;

/// A set of strings to look for.
pub struct Sieve {
    needles: Vec<String>,
    /// Whether some needle's last four bytes hash here. The last, because ideographs all begin alike.
    likely: Box<[u8; 1 << BITS]>,
    by_ending: FxHashMap<u32, Vec<Tail>>,
}

/// A needle's last eight bytes, folded. Many words share four (`tion`), and this tells them apart
/// without following a pointer.
struct Tail {
    id: u32,
    bytes: u64,
    /// The bits that the needle is long enough to have.
    mask: u64,
}

/// The last eight bytes of `text`, folded, with the very last the highest.
fn tail(text: &[u8]) -> u64 {
    let short = || text.iter().fold(0, |tail, &byte| tail >> 8 | u64::from(byte) << 56);
    text.last_chunk().map_or_else(short, |bytes| u64::from_le_bytes(*bytes)) | 0x2020_2020_2020_2020
}

/// Four bytes with ASCII case folded. It folds some other bytes together too, which only costs a check.
fn fold(bytes: [u8; SHORTEST]) -> u32 {
    u32::from_le_bytes(bytes) | 0x2020_2020
}

fn slot(ending: u32) -> usize {
    (ending.wrapping_mul(0x9e37_79b1) >> (32 - BITS)) as usize
}

impl Sieve {
    /// A needle is known by its position in `needles`.
    pub fn new(needles: Vec<String>) -> Self {
        let mut likely = Box::new([0; 1 << BITS]);
        let mut by_ending: FxHashMap<u32, Vec<Tail>> = FxHashMap::default();
        for (id, needle) in (0..).zip(&needles) {
            if let Some(ending) = needle.as_bytes().last_chunk().copied().map(fold) {
                let mask = u64::MAX << (8 * 8_usize.saturating_sub(needle.len()));
                by_ending.entry(ending).or_default().push(Tail { id, bytes: tail(needle.as_bytes()) & mask, mask });
                if let Some(flag) = likely.get_mut(slot(ending)) {
                    *flag = 1;
                }
            }
        }
        Self { needles, likely, by_ending }
    }

    /// The needles that `text` holds, in ascending order.
    pub fn find(&self, text: &[u8]) -> Vec<u32> {
        let mut found = Vec::new();
        let mut suspects = [0_u8; BLOCK];
        for start in (0..text.len()).step_by(BLOCK) {
            let block = text.get(start..text.len().min(start + BLOCK + SHORTEST - 1)).unwrap_or_default();
            // Every position is written and only a likely one kept, so there is no branch to mispredict.
            let mut count = 0;
            for (offset, bytes) in block.array_windows().enumerate() {
                if let Some(suspect) = suspects.get_mut(count % BLOCK) {
                    *suspect = offset as u8;
                }
                count += usize::from(self.likely.get(slot(fold(*bytes))).copied().unwrap_or(0));
            }
            for &offset in suspects.iter().take(count) {
                let head = text.get(..start + usize::from(offset) + SHORTEST).unwrap_or_default();
                let bytes = tail(head);
                for known in self.by_ending.get(&((bytes >> 32) as u32)).map_or(&[][..], Vec::as_slice) {
                    if bytes & known.mask == known.bytes && self.ends(head, known.id) {
                        found.push(known.id);
                    }
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    fn ends(&self, text: &[u8], id: u32) -> bool {
        self.needles.get(id as usize).is_some_and(|needle| {
            let tail = text.get(text.len().saturating_sub(needle.len())..);
            tail.is_some_and(|tail| tail.eq_ignore_ascii_case(needle.as_bytes()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_needles_at_every_offset_and_nothing_else() {
        let sieve = Sieve::new(["rsync", "备份", "async", "nginx"].map(String::from).to_vec());
        for padding in 0..2 * BLOCK {
            let text = format!("{}RSync做备份", " ".repeat(padding));
            assert_eq!(sieve.find(text.as_bytes()), [0, 1], "after {padding} bytes");
        }
    }
}
