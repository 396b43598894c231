//! Two texts that are alike because they say different things in the same frame.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::words::{Script, Word, words};

/// Pairs, each word beside its opposite.
const OPPOSITES: &str = "enable disable on off true false before after above below min max minimum maximum \
    include exclude allow deny public private first last start stop 开 关 前 后 高 低 增 减 启 停 公 私";

static OPPOSITE_WORDS: LazyLock<Vec<Word>> = LazyLock::new(|| words(OPPOSITES));

/// Words measured so that one English word counts as two ideographs, numbers or words of grammar.
fn size<'a>(words: impl IntoIterator<Item = &'a Word>) -> usize {
    words.into_iter().map(|word| if word.script == Script::Letters && word.meaningful { 2 } else { 1 }).sum()
}

fn says_something(word: &Word) -> bool {
    word.meaningful && word.script != Script::Digits
}

fn same<'a>(a: impl Iterator<Item = &'a Word>, b: impl Iterator<Item = &'a Word>) -> usize {
    size(a.zip(b).take_while(|(a, b)| a.key == b.key).map(|(a, _)| a))
}

/// The runs of `words` that say something which `other` does not, and how much each says.
fn foreign(words: &[Word], other: &[Word]) -> Vec<(Range<usize>, usize)> {
    let known: FxHashSet<u64> = other.iter().map(|word| word.root).collect();
    let mut end = 0;
    let runs = words.chunk_by(|a, b| known.contains(&a.root) == known.contains(&b.root)).filter_map(|run| {
        end += run.len();
        let said = size(run.iter().filter(|word| says_something(word) && !known.contains(&word.root)));
        (said > 0).then_some((end - run.len()..end, said))
    });
    runs.collect()
}

/// Whether `other` repeats `text` word for word but for at most so many `places`, which it
/// fills differently: "deploy to staging on Friday", "deploy to production on Friday".
///
/// The filling may be a synonym. Without a dictionary that cannot be told from a different
/// value, and keeping an entry is the cheaper mistake.
pub fn substitutes(text: &[Word], other: &[Word], places: usize) -> bool {
    /// The size of a value, and of the least frame around it. A frame on one side only must be longer.
    const SLOT: Range<usize> = 2..5;
    const FRAME: usize = 6;
    let fits = |slot: &Range<usize>, filling: Range<usize>| {
        let before = same(text.get(..slot.start)?.iter().rev(), other.get(..filling.start)?.iter().rev());
        let after = same(text.get(slot.end..)?.iter(), other.get(filling.end..)?.iter());
        let (slot_words, filling_words) = (text.get(slot.clone())?, other.get(filling)?);
        let frame = before + after;
        let framed = match (before, after) {
            _ if frame < 3 => false,
            _ if size(text) == frame + size(slot_words) && size(other) == frame + size(filling_words) => true,
            (0, _) => slot.start == 0 && frame > FRAME,
            (_, 0) => slot.end == text.len() && frame > FRAME,
            _ => frame >= FRAME,
        };
        (framed && SLOT.contains(&size(filling_words.iter().filter(|word| says_something(word))))).then_some(())
    };
    let ours = foreign(text, other);
    let fillings = || (0..other.len()).flat_map(|start| (1..SLOT.end).map(move |length| start..start + length));
    ours.len() <= places
        && ours
            .iter()
            .any(|(slot, said)| SLOT.contains(said) && fillings().any(|filling| fits(slot, filling).is_some()))
}

/// Whether `text` follows `other` in its wording, and does not merely share its words.
pub fn parallel(text: &[Word], other: &[Word]) -> bool {
    let pairs = |words: &[Word]| words.array_windows().map(|[a, b]| (a.key, b.key)).collect::<FxHashSet<_>>();
    let ours = pairs(text);
    text.len() <= 4 || 5 * ours.intersection(&pairs(other)).count() >= 2 * ours.len()
}

/// Whether one has a word where the other has only its opposite: "tag before merging", "tag after merging".
pub fn opposes(text: &[Word], other: &[Word]) -> bool {
    let sides =
        |words: &[Word], pair: &[Word; 2]| pair.each_ref().map(|side| words.iter().any(|it| it.key == side.key));
    OPPOSITE_WORDS.as_chunks().0.iter().any(|pair| {
        matches!(
            (sides(text, pair), sides(other, pair)),
            ([true, false], [false, true]) | ([false, true], [true, false])
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_slot_filled_differently() {
        let contrast = |a, b| substitutes(&words(a), &words(b), 1);
        assert!(contrast("Prefers dark themes", "Prefers light themes"));
        assert!(contrast("nightly builds deploy to staging", "The nightly builds deploy to production."));
        assert!(contrast("周报发给财务负责人审核", "周报发给销售负责人审核"));
        assert!(!contrast("nightly builds deploy to staging", "Staging receives the build each night."));
    }

    #[test]
    fn opposites_in_one_place() {
        assert!(opposes(&words("tag before merging"), &words("Always tag after merging.")));
        assert!(!opposes(&words("tag before merging"), &words("Tag before merging, and push after.")));
    }
}
