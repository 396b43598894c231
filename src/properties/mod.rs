//! What must hold for any input to the parsers. The seed is fixed, so that a failure repeats.

mod formats;
mod texts;
mod times;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// Mostly the pieces that mean something to a parser, which random characters would rarely spell.
/// `pieces` has `|` between them.
fn soup(pieces: &'static str) -> impl Strategy<Value = String> {
    let known = select(pieces.split('|').collect::<Vec<_>>()).prop_map(str::to_owned);
    let piece = prop_oneof![8 => known, 1 => any::<char>().prop_map(String::from)];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}
