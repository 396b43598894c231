//! Which texts say much the same, without comparing all pairs.
//!
//! Sorting every sample brings its holders together. Each holder votes for the first, and a text is
//! then compared only with the few that it voted for most. The work is linear in the samples, also
//! when hundreds of texts are copies or share a template.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::shingles;

/// How many texts each is compared with.
const CANDIDATES: usize = 3;
/// Fewer shared samples than this, some twenty words, are a coincidence.
const FEWEST_SHARED: usize = 6;
/// This many samples in a row that the other text lacks are a passage, and not a changed word.
const PASSAGE: usize = 4;
/// About how much text there is to a sample.
const SAMPLE_BYTES: usize = 20;

/// How a text stands to the earlier one that it overlaps most. Sizes are estimates, in bytes.
#[derive(Clone, Copy)]
pub struct Link {
    pub earlier: usize,
    pub shared: usize,
    /// The passages that only the text has, and those that only the earlier one has.
    pub own: [usize; 2],
}

pub fn link(texts: &[&str]) -> Vec<Option<Link>> {
    let sampled: Vec<_> = texts.par_iter().map(|text| distinct_samples(text)).collect();
    // A posting is a sample in the high half and the number of its text in the low half, which sorts fast.
    let mut postings = Vec::with_capacity(sampled.iter().map(Vec::len).sum());
    for (samples, text) in sampled.iter().zip(0_u32..) {
        postings.extend(samples.iter().map(|&sample| u64::from(sample) << 32 | u64::from(text)));
    }
    postings.par_sort_unstable();

    let (mut holders, mut votes) = (FxHashMap::default(), vec![Vec::new(); texts.len()]);
    for run in postings.chunk_by(|a, b| a >> 32 == b >> 32) {
        let [first, later @ ..] = run else { continue };
        if !later.is_empty() {
            holders.insert((first >> 32) as u32, run.len() as u32);
        }
        for &posting in later {
            if let Some(votes) = votes.get_mut(posting as u32 as usize) {
                votes.push(*first as u32);
            }
        }
    }
    drop(postings);

    let best = |(votes, own): (Vec<u32>, &Vec<u32>)| {
        let cast = votes.len();
        favourites(votes).into_iter().find_map(|earlier| {
            let other = sampled.get(earlier).filter(|other| 2 * cast >= own.len().min(other.len()))?;
            let shared = overlap(own, other, &holders)?;
            let own = [own, other].map(|samples| own_passages(samples, &shared) * SAMPLE_BYTES);
            Some(Link { earlier, shared: shared.len() * SAMPLE_BYTES, own })
        })
    };
    votes.into_par_iter().zip(&sampled).map(best).collect()
}

/// In the order of the text.
fn distinct_samples(text: &str) -> Vec<u32> {
    let mut seen = FxHashSet::with_capacity_and_hasher(text.len() / 16, Default::default());
    let mut samples = Vec::with_capacity(text.len() / SAMPLE_BYTES);
    shingles::sample(text, |sample, _| samples.extend(seen.insert(sample).then_some(sample)));
    samples
}

fn favourites(mut votes: Vec<u32>) -> Vec<usize> {
    votes.sort_unstable();
    let mut tally: Vec<_> = votes.chunk_by(u32::eq).filter(|run| run.len() >= FEWEST_SHARED / 2).collect();
    tally.sort_by_key(|run| Reverse(run.len()));
    tally.iter().take(CANDIDATES).filter_map(|run| Some(*run.first()? as usize)).collect()
}

/// How many of `samples` are in passages that are not `shared`.
fn own_passages(samples: &[u32], shared: &FxHashSet<u32>) -> usize {
    samples.split(|sample| shared.contains(sample)).map(<[u32]>::len).filter(|run| *run >= PASSAGE).sum()
}

/// The samples that two texts share, if that is half of the shorter one and more than a template.
/// `holders` counts the texts that hold each sample, where several do.
fn overlap(a: &[u32], b: &[u32], holders: &FxHashMap<u32, u32>) -> Option<FxHashSet<u32>> {
    let (short, long) = if a.len() <= b.len() { (a, b) } else { (b, a) };
    if short == long {
        return (short.len() >= FEWEST_SHARED).then(|| short.iter().copied().collect());
    }
    // Many short texts may each be held against one long one, which must not cost its length each time.
    if long.len() > 20 * short.len() {
        return None;
    }
    let in_long: FxHashSet<_> = long.iter().copied().collect();
    let shared: FxHashSet<_> = short.iter().copied().filter(|sample| in_long.contains(sample)).collect();
    let is_most = |shared: usize, all: usize| shared >= FEWEST_SHARED && 2 * shared >= all;
    if !is_most(shared.len(), short.len()) {
        return None;
    }

    // The more texts hold the shared part, the less each must add for it to be a template: a third
    // of the text where three hold it, a tenth where ten do.
    let held_by = |sample: &u32| holders.get(sample).copied().unwrap_or(1) as usize;
    let mut spread: Vec<_> = shared.iter().map(held_by).collect();
    let crowd = *spread.select_nth_unstable(shared.len() / 2).1;
    let adds_enough = |samples: &[u32]| own_passages(samples, &shared) * crowd.min(30) >= samples.len();
    let is_template = match crowd {
        ..=2 => false,
        3 => adds_enough(short) && adds_enough(long),
        // The bare template adds nothing, and must not gather all that were made from it.
        _ => adds_enough(short) || adds_enough(long),
    };
    // Two texts on one template may still agree in what they add to it.
    let is_added = |sample: &&u32| 2 * held_by(sample) <= crowd;
    let agrees = || is_most(shared.iter().filter(is_added).count(), short.iter().filter(is_added).count());
    (!is_template || agrees()).then_some(shared)
}
